"""`build`, for any kind that has the trait `Built`."""

import re

from oldgrowth import Act, NotMeant, Physical, Position, Refusal, Sound, System, Text, days
from oldgrowth.systems import notices
from oldgrowth.systems.carpentry.sawing import PLANK, spend_planks
from oldgrowth.systems.carpentry.siting import Plan, check_way_left, find_site
from oldgrowth.systems.carpentry.upkeep import Built, set_wear
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.fire import Flammable
from oldgrowth.systems.notices import Inscribable
from oldgrowth.toolkit import (
    BEARINGS,
    DIRECTION_WORDS,
    amount,
    capitalise,
    check_free,
    count_of_kind,
    kinds_with,
    listed,
    open_ground,
    report,
    spellings,
    where,
    words_in,
)

system = System("raising")
system.use(notices.system)
system.happening("siting")
_NEWSWORTHY_PLANKS = 6
_AFTERTHOUGHT = re.compile(
    r" (?:with|from|using|out of|over|across|a?round|beside|near|here)\b.*", re.IGNORECASE
)

system.kind(
    "signpost",
    Physical,
    Fixed,
    Flammable,
    Built,
    Inscribable,
    aliases=["sign", "post"],
    height=2.2,
    weight=30,
    burn_ticks=3,
    once_built="To put words on it, type write WORDS on signpost.",
)


def _designs(act: Act) -> str:
    kinds = kinds_with(act.actor, Built).items()
    costs = [f"{count_of_kind(act.actor, kind, 1)} ({defaults['planks']})" for kind, defaults in kinds]
    return f"From planks you can build {listed(costs, 'or')}. You have {amount(act.actor, PLANK) or 'none'}."


@system.verb("build|erect {design}", "build", design=Text())
def build(act: Act, design: str = "") -> None:
    """Build something of planks, on open ground: build hut, or build fence north. Bare, it lists what you can."""
    if not design:
        return act.tell("{designs}", designs=_designs(act))
    return _raise(act, *_understood(act, design))


@build.validate
def _is_known(act: Act, design: str = "") -> None:
    if design:
        _understood(act, design)


def _understood(act: Act, design: str) -> tuple[str, str | None]:
    """The kind, and which way."""
    words = [
        word for word in words_in(_AFTERTHOUGHT.sub("", design)) if word not in ("a", "an", "the", "my", "to")
    ]
    wind = DIRECTION_WORDS[words.pop()] if words and DIRECTION_WORDS.get(words[-1]) in BEARINGS else None
    for kind, defaults in kinds_with(act.actor, Built).items():
        names = spellings(
            " ".join([kind, defaults.get("noun", ""), *defaults.get("aliases", ()), "wooden small new"])
        )
        if words and {*words} <= names and words[-1] not in ("wooden", "small", "new"):
            return kind, wind
    raise NotMeant("You don't know how to build that. {designs}", designs=_designs(act))


def _raise(act: Act, kind: str, wind: str | None) -> None:
    builder, defaults = act.actor, kinds_with(act.actor, Built)[kind]
    check_free(act)
    if (found := open_ground(builder)) is None:
        raise Refusal("You can build only out of doors, on open ground.")
    plan = Plan(kind, *found, wind, defaults["planks"])
    act.happen("siting", plan=plan)
    spend_planks(act, plan.planks, capitalise(count_of_kind(builder, kind, 1)))
    if plan.point is None:
        find_site(act, plan, defaults)
    state = {**plan.state, "owner": builder.name, "built_at": act.tick, "planks": plan.planks}
    thing = act.spawn(kind, Position(plan.zone.name, plan.point), **state)
    check_way_left(act, plan, thing)
    act.involve(thing=thing)
    set_wear(act, thing, 0)
    what = count_of_kind(builder, kind, 1)
    act.notify("{Actor} {build} {what}.", Sound("hammering", 72), unless=[builder], what=what)
    act.tell("You build {what}, {where}.", what=what, where=where(builder, thing))
    if advice := thing.get("once_built"):
        act.tell("{advice}", advice=advice)
    _make_news(act, kind, plan.planks >= _NEWSWORTHY_PLANKS)


def _make_news(act: Act, kind: str, is_large: bool) -> None:
    name, noun = act.actor.label, count_of_kind(act.actor, kind, 1).partition(" ")[2]
    sublines = (
        "Still Standing at Time of Going to Press",
        "No Two Angles Alike, Say Admirers",
        "Woodworm Delighted",
    )
    report(
        act,
        f"build {kind}",
        f"{name} Builds {noun.title()}",
        act.random.choice(sublines),
        letter=f"about the {noun} that {name} has put up, just where I liked there not to be one",
        importance=8 if is_large else 3,
        lasts=days(60 if is_large else 2),
        about=[name, noun],
    )


system.synonym("make|craft|construct|raise|create {design}", "build {design}")
system.synonym("put up {design}", "build {design}")
system.synonym("make|craft|crafting|recipes|construct", "build")
