"""Small things that everyone tries: waiting, listening, touching, knocking, and asking what a thing is for."""

from oldgrowth import (
    Act,
    Entity,
    Idea,
    Living,
    Refusal,
    Sound,
    System,
    can_hear,
    in_sight,
    provides,
    within_reach,
)
from oldgrowth.toolkit import (
    APPROACH_M,
    GLANCE,
    WATERS,
    capitalise,
    date_of,
    is_wet,
    list_things,
    listed,
    sight_of,
    surface_at,
    uses_of,
    zone_of,
)

__all__ = ["system"]

system = System("pastimes")
system.small_deeds("knock")
_EARSHOT_M = 20
_MOST_HEARD = 4
# What a tool with each trait is for, since no verb names it.
_TOOLS = {"chops": "fell tree", "digs": "dig", "mows": "mow", "flame": "burn something", "key": "unlock door"}


@system.verb("wait|rest|z")
def pass_time(act: Act) -> None:
    """Do nothing for a moment. Time passes by itself in any case."""
    act.tell("Time passes, as it would have anyway. It is {date}.", date=date_of(act.tick))


@system.verb("listen")
def listen_around(act: Act) -> None:
    """Notice what can be heard. A place may say, in its key `sounds`."""
    actor, heard = act.actor, []
    place = actor.place and act.find(actor.place.holder)
    if place and place.get("sounds"):
        heard.append(place.sounds)
    if found := zone_of(actor):
        zone, (x, y, _) = found
        about = ((x + dx, y + dy) for dx in (-15, 0, 15) for dy in (-15, 0, 15) if min(x + dx, y + dy) >= 0)
        heard += ["Rain is coming down."] * (is_wet(*found) and surface_at(zone, x, y) not in WATERS)
        heard += ["There is water near."] * any(surface_at(zone, *point) in WATERS for point in about)
    near = act.search(can_hear(_EARSHOT_M) & sight_of(actor) & provides(Living) & GLANCE)
    if others := [path.target for path in near if path.target != actor][:_MOST_HEARD]:
        heard.append(f"You can hear {list_things(others)} breathing.")
    act.tell("{heard}", heard=" ".join(heard) or "All is quiet.")


@system.verb("smell|sniff", "smell|sniff {thing}", thing=in_sight())
def sniff(act: Act, thing: Idea | None = None) -> None:
    """Smell the air, or a thing. Either may say how, in its key `odour`."""
    source = thing or (act.actor.place and act.find(act.actor.place.holder))
    odour = source.get("odour") if isinstance(source, Entity) else None
    usual = "{Thing} {smell} much as you would expect." if thing else "You smell nothing out of the ordinary."
    act.tell("{odour}" if odour else usual, odour=odour)


@system.verb("knock on|at {thing}", thing=within_reach(range_m=APPROACH_M))
def knock(act: Act, thing: Entity) -> None:
    """Knock on a door, for whoever is behind it to hear."""
    if thing.has(Living):
        raise Refusal("{Thing} would not thank you for it.")
    act.notify("{Actor} {knock} on {thing}.", Sound("knocking", 70))
    for room in filter(None, [act.find(thing.get("inside", ""))]):
        act.notify("Somebody knocks at the door.", source=room, unless=[act.actor])


@system.verb("use {thing}", thing=in_sight())
def what_for(act: Act, thing: Idea) -> None:
    """Ask what can be done with something."""
    name = thing.label if thing.is_proper else thing.label.split(" of ")[0].split()[-1]
    uses = [use.replace("{thing}", name) for use in uses_of(act, thing)]
    if isinstance(thing, Entity):
        is_movable = "fixed" not in thing.traits and not thing.has(Living) and thing.holder != act.actor
        uses = [use for use in uses if is_movable or not use.startswith("get ")]
        uses = [*(use for trait, use in _TOOLS.items() if trait in thing.traits), *uses]
    act.tell("You might try: {uses}.", uses=listed([*dict.fromkeys(uses), f"examine {name}"], "or"))


@system.verb("exits")
def list_exits(act: Act) -> None:
    """Say where each way out leads."""
    place = act.actor.place and act.find(act.actor.place.holder)
    if not (place and place.get("exits")):
        return act.tell("You can walk in any direction. Type places for where you might go.")
    beyond = {way: act.find(to.partition("#")[0]) for way, to in place.exits.items()}
    lines = [
        f"  {way}: {capitalise(far.label if far.is_proper else far.name)}"
        for way, far in beyond.items()
        if far
    ]
    return act.tell("{lines}", lines="\n".join(["Exits:", *lines]))


system.synonym("enter {place}", "go to {place}")
system.synonym("knock", "knock on door")
system.synonym("knock {thing}", "knock on {thing}")
system.synonym("listen to|at {thing}", "listen")
system.synonym("wait {how}", "wait")
system.synonym("touch|feel|search {thing}", "examine {thing}")
system.synonym("search", "look")
system.synonym("search around|here|room|area", "look")
system.hint(
    "sleep|nap|lie", "You need no sleep. When you quit, your character sleeps safely where it stands."
)
system.help_page("seeing", verbs=["list_exits", "listen_around", "sniff"])
system.help_page("things", verbs=["what_for", "knock"])
system.help_page("body", verbs=["pass_time"])
