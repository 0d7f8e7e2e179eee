"""What has been built weathers, until it is mended. At the worst it is tumbledown, and then it stays so."""

from oldgrowth import Act, Entity, Refusal, Sound, System, Trait, days, within_reach
from oldgrowth.systems import peace
from oldgrowth.systems.carpentry.sawing import PLANK, spend_planks
from oldgrowth.systems.homecoming import inform
from oldgrowth.systems.peace import is_safe, trusts
from oldgrowth.toolkit import (
    APPROACH_M,
    approach,
    capitalise,
    check_whole_numbers,
    count_of_kind,
    date_of,
    render,
)

system = System("upkeep")
system.use(peace.system)

# Each stage: how many times `weather_days` it is in coming, what can be seen, and what its owner is told.
_STAGES = {
    "weathered": (1, "Sun and rain have turned it grey.", "has weathered grey"),
    "rickety": (5, "It creaks, and leans a little.", "has grown rickety, and wants mending"),
    "tumbledown": (12, "It is falling to bits, and anyone may dismantle it.", "is tumbledown"),
}
_SCORCHED = "scorched"


@system.trait
class Built(Trait):
    """A kind with this can be built, from so many `planks`. One that a player built has an `owner`, and weathers."""

    planks: int = 1
    weather_days: int = 20
    once_built: str = ""  # what its builder is told
    owner: str = ""
    built_at: int = 0
    wear: int = 0  # how many stages it has come through

    def check(self, entity: Entity) -> None:
        check_whole_numbers(entity, "planks", "weather_days", "built_at", "wear")

    def lost(self, act: Act, entity: Entity) -> None:
        act.cancel(weather_further, entity)

    def describe(self, entity: Entity) -> str | None:
        if not entity.owner:
            return None
        built = f"{capitalise(entity.owner)} built it on {date_of(entity.built_at).partition(', ')[2]}."
        return " ".join(filter(None, [built, _STAGES[stage][1] if (stage := _stage(entity)) else ""]))


def _stage(thing: Entity) -> str:
    stages = ["", *_STAGES]
    return stages[min(int(thing.wear), len(_STAGES))]


def set_wear(act: Act, thing: Entity, wear: int) -> None:
    thing.wear = wear
    thing.condition = _stage(thing)
    act.cancel(weather_further, thing)
    if wear < len(_STAGES) and thing.weather_days:
        act.after(days(thing.weather_days) * list(_STAGES.values())[wear][0], weather_further, thing)
    act.happen("weathering", thing=thing)


system.happening("weathering", "thing")


def _tell_owner(act: Act, thing: Entity, news: str) -> None:
    """`{what}` is `your hut`. They are told now if they are about, and otherwise when they come back."""
    owner = act.find(thing.owner) if thing.owner else None
    if owner is not None and owner != act.actor:
        what = f"your {thing.get('noun') or thing.kind.replace('_', ' ')}"
        text = render(news, {"actor": act.actor, "what": what}, owner)
        act.tell("{text}", to=owner, text=text)
        inform(act, owner, "{text}", text=text)


@system.timer()
def weather_further(act: Act, thing: Entity) -> None:
    set_wear(act, thing, thing.wear + 1)
    _tell_owner(act, thing, f"{{What}} {_STAGES[_stage(thing)][2]}.")


def check_owner(act: Act, thing: Entity) -> None:
    """Refuses anyone but its owner, and those whom the owner trusts."""
    if not trusts(act.find(thing.owner) if thing.owner else None, act.actor):
        raise Refusal("{Thing} {be} not yours.", thing=thing)


def _needs_mending(thing: Entity) -> bool:
    return bool(thing.wear or thing.get("condition") == _SCORCHED)


@system.verb(
    "mend|repair|fix {thing}",
    thing=within_reach(Built, range_m=APPROACH_M, prefer=lambda _, it: _needs_mending(it)),
)
def mend(act: Act, thing: Entity) -> None:
    """Make something that has weathered as good as new, whoever built it. It takes a plank or a few."""
    if not _needs_mending(thing):
        raise Refusal("{Thing} {need} no mending.")
    if "burning" in thing.traits:
        raise Refusal("{Thing} {be} on fire!")
    spend_planks(act, max(1, thing.planks * thing.wear // 6), "Mending it")
    approach(act, thing)
    act.notify("{Actor} {mend} {thing}.", Sound("hammering", 72))
    set_wear(act, thing, 0)
    _tell_owner(act, thing, "{Actor} mended {what}.")


@system.verb(
    "dismantle|demolish {thing}",
    "take|pull|tear down {thing}",
    thing=within_reach(Built, range_m=APPROACH_M, prefer=lambda actor, thing: thing.owner == actor.name),
)
def dismantle(act: Act, thing: Entity) -> None:
    """Take down something of yours, or anything tumbledown. You get half of its planks back."""
    if not thing.owner or thing.wear < len(_STAGES):
        check_owner(act, thing)
    approach(act, thing)
    act.notify("{Actor} {take} {thing} apart.", Sound("splintering wood", 72))
    if saved := thing.planks // 2:
        act.spawn(PLANK, act.actor, quantity=saved)
        act.tell("You save {planks}.", planks=count_of_kind(thing, PLANK, saved))
    act.destroy(thing)


@system.offer("burn", Built)
def guard_against_arson(act: Act, thing: Entity) -> None:
    if thing == act.roles["fuel"] and thing.owner != act.actor.name and is_safe(thing):
        raise Refusal("This is a safe place, and nobody burns what others have built here.")


@system.when("burn", Built, role="fuel")
def tell_of_arson(act: Act, thing: Entity) -> None:
    _tell_owner(act, thing, "{Actor} set fire to {what}.")


@system.when("destruction", Built, role="thing")
def tell_of_its_end(act: Act, thing: Entity) -> None:
    by_verb = {"blaze": "{What} burnt down.", dismantle.name: "{Actor} took {what} apart."}
    _tell_owner(act, thing, by_verb.get(act.verb, "{What} is gone."))


system.synonym("destroy|break|remove|smash {thing}", "dismantle {thing}")
