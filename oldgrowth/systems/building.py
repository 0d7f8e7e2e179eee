"""Builders' commands. They name entities exactly, wherever they are, and each is an event like any other."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from oldgrowth import Act, Entity, Ground, Place, Player, Refusal, Room, System
from oldgrowth.builtin import surveying
from oldgrowth.builtin.builder_commands import builder_command, entity_named, position_named
from oldgrowth.builtin.moderation import ban
from oldgrowth.engine.intentions import may_use
from oldgrowth.engine.operations import behaviour_of, check_free_for_player, kind_of, rules_of
from oldgrowth.entities.upkeep import check_types, models_of
from oldgrowth.language.arguments import Arguments
from oldgrowth.language.compass import OPPOSITES
from oldgrowth.language.english import suggestion
from oldgrowth.space.bodies import footing
from oldgrowth.space.views import look_around
from oldgrowth.state.journal import check_key
from oldgrowth.state.positions import ADMIN

__all__ = ["system"]

system = System("building")
system.use(surveying.system)
_STANDING = ("roles", "banned", "muted")  # of a player, which only the operator may set


@builder_command(system, "@spawn KIND [as NAME] [at POSITION] [key=value ...]")
def spawn(act: Act, arguments: Arguments) -> None:
    """Make a thing, by default where you stand."""
    kind = arguments.word()
    name = position = None
    for _ in range(2):
        if arguments.take("as"):
            name = arguments.phrase("at")
        elif arguments.take("at"):
            position = position_named(act, arguments.phrase("as"))
    defaults, behaviour = rules_of(act.actor).definition(kind)
    values = _fitted(act, models_of(defaults, behaviour), arguments.pairs())
    if position is None and not behaviour.encloses:
        if act.actor.position is None:
            raise Refusal("You are nowhere, so say where it goes: at POSITION.")
        position = str(footing(act.actor))
    if name is not None and Player in behaviour.classes:
        check_free_for_player(act.actor, name)
    thing = act.spawn(kind, position, name, **values)
    act.check(thing)
    act.involve(thing=thing)
    hints = _hints(values, models_of(defaults, behaviour))
    act.tell(
        "Made {name}{where}.{hints}",
        hints=hints,
        name=thing.name,
        where=f" at {thing.position}" if thing.position else "",
    )
    act.notify("{A thing} {appear}.", source=thing, unless=[act.actor])


@builder_command(system, "@set NAME key=value ...")
def set_(act: Act, arguments: Arguments) -> None:
    """Change a thing's state. Values are JSON, or bare words."""
    thing = entity_named(act, arguments.phrase())
    defaults = kind_of(thing).defaults
    models = models_of(defaults, behaviour_of(thing))
    values = _fitted(act, models, arguments.pairs())
    hints = _hints([key for key in values if thing.get(key) is None], models)
    if not values:
        raise arguments.misuse()
    for each in behaviour_of(thing).traits:
        each.settle(act, thing)
    for key, value in values.items():
        setattr(thing, key, value)
    act.check(thing)
    act.tell("Set {keys} on {name}.{hints}", hints=hints, keys=", ".join(values), name=thing.name)


@builder_command(system, "@move NAME POSITION")
def move(act: Act, arguments: Arguments) -> None:
    """Put a thing somewhere else."""
    thing = entity_named(act, arguments.word())
    arguments.take("to")
    position = position_named(act, arguments.phrase())
    arguments.end()
    act.notify("{Thing} {vanish}.", source=thing, unless=[act.actor, thing])
    act.move(thing, position, force=True)
    act.happen("displacement", thing=thing)
    act.notify("{A thing} {appear}.", source=thing, unless=[act.actor, thing])
    if thing != act.actor and thing.has(Player):
        act.tell("The world turns, and you are somewhere else.", to=thing)
    act.tell("Moved {name} to {position}.", name=thing.name, position=thing.position)


@builder_command(system, "@destroy NAME")
def destroy(act: Act, arguments: Arguments) -> None:
    """Remove a thing for good. What it held is left behind."""
    thing = entity_named(act, arguments.phrase())
    arguments.end()
    if thing == act.actor or (thing.has(Player) and thing.connected):
        raise Refusal("{name} is being played just now.", name=thing.name)
    _check_not_player(act, thing)
    act.notify("{Thing} {vanish}.", source=thing, unless=[act.actor])
    act.tell("Destroyed {name}.", name=thing.name)
    act.destroy(thing)


@builder_command(system, "@scatter KIND COUNT over ZONE#X,Y ZONE#X,Y")
def scatter(act: Act, arguments: Arguments) -> None:
    """Strew many things of a kind over a rectangle of open ground."""
    kind, count = arguments.word(), arguments.word()
    if not re.fullmatch(r"-?([0-9]{1,18}|[0-9]{1,3}([,_][0-9]{3}){1,5})", count) or not arguments.take(
        "over"
    ):
        raise arguments.misuse()
    corner, opposite = position_named(act, arguments.word()), position_named(act, arguments.phrase())
    arguments.end()
    if Player in rules_of(act.actor).definition(kind)[1].classes:
        raise Refusal("Players cannot be scattered.")
    number = int(count.replace(",", ""))
    act.scatter(kind, number, corner, opposite)
    act.tell("Scattered {count} of {kind}.", count=f"{number:,}", kind=kind)


@builder_command(system, "@paint GROUND over ZONE#X,Y ZONE#X,Y")
def paint(act: Act, arguments: Arguments) -> None:
    """Give a rectangle a ground or a ceiling.

    Grounds: grass, road, sand, sea, river, lake, earth, rock, floor, wall, bridge, path.
    Ceilings: sky, roof, cave.
    """
    ground = arguments.phrase("over").lower().removesuffix(" ceiling")
    if not arguments.take("over"):
        raise arguments.misuse()
    corner, opposite = position_named(act, arguments.word()), position_named(act, arguments.phrase())
    arguments.end()
    act.paint(ground, corner, opposite)
    act.tell("Painted {ground} from {corner} to {opposite}.", ground=ground, corner=corner, opposite=opposite)


@builder_command(system, "@trait NAME +TRAIT -TRAIT")
def trait(act: Act, arguments: Arguments) -> None:
    """Give a thing traits, or take them away."""
    thing, edits = entity_named(act, arguments.word()), arguments.words()
    if not edits or any(edit[:1] not in ("+", "-") for edit in edits):
        raise arguments.misuse()
    if "-player" in edits:
        _check_not_player(act, thing)
    for edit in edits:
        (act.add_trait if edit[0] == "+" else act.remove_trait)(thing, edit[1:])
    act.check(thing)
    act.tell("{name} now has: {traits}.", name=thing.name, traits=", ".join(thing.traits) or "no traits")


@builder_command(system, "@exit ROOM DIRECTION ROOM")
def exit_(act: Act, arguments: Arguments) -> None:
    """Join two rooms, both ways."""
    here, way, there = _two_rooms(act, arguments)
    _open_exit(here, way, there)
    _open_exit(there, OPPOSITES[way], here)
    act.tell("{a} now leads {way} to {b}, and back.", a=here.name, way=way, b=there.name)


@builder_command(system, "@oneway ROOM DIRECTION ROOM")
def oneway(act: Act, arguments: Arguments) -> None:
    """Join one room to another, with no way back."""
    here, way, there = _two_rooms(act, arguments)
    _open_exit(here, way, there)
    act.tell("{a} now leads {way} to {b}.", a=here.name, way=way, b=there.name)


@builder_command(system, "@unexit ROOM DIRECTION")
def unexit(act: Act, arguments: Arguments) -> None:
    """Take away an exit, and the way back."""
    here, way = entity_named(act, arguments.word()), arguments.direction()
    arguments.end()
    if way not in here.get("exits", ()):
        raise Refusal("{name} has no exit {way}.", name=here.name, way=way)
    there, back = act.find(here.exits[way]), OPPOSITES[way]
    for room, gone in ((here, way), (there, back)):
        if room is not None and (gone == way or room.get("exits", {}).get(back) == here.name):
            room.exits = {other: target for other, target in room.exits.items() if other != gone}
            act.notify("The way {way} closes.", source=room, unless=[act.actor], way=gone)
    act.tell("{name} no longer leads {way}.", name=here.name, way=way)


@builder_command(system, "@dig DIRECTION NAME")
def dig(act: Act, arguments: Arguments) -> None:
    """Make a room beside this one, in the same zone, with a way there and back."""
    here, way, name = entity_named(act, "here", "other"), arguments.direction(), arguments.phrase()
    arguments.end()
    if not here.has(Room):
        raise Refusal(
            "{name} is not a room. Make one with @spawn room as NAME, and a gate that leads to it.",
            name=here.name,
        )
    there = act.spawn("room", here.holder, name)
    _open_exit(here, way, there)
    _open_exit(there, OPPOSITES[way], here)
    act.involve(thing=there)
    act.tell("Made {name}, {way} from here.", name=name, way=way)
    act.notify("A way opens {way}.", unless=[act.actor], way=way)


@builder_command(system, "@describe NAME TEXT")
def describe(act: Act, arguments: Arguments) -> None:
    """Write what a thing, or here, looks like. All the rest of the line is the description."""
    thing = entity_named(act, arguments.word())
    thing.description = arguments.rest()
    act.tell("Described {name}.", name=thing.name)


@builder_command(system, "@goto NAME")
def goto(act: Act, arguments: Arguments) -> None:
    """Go at once to a place or a position, or to where a thing is."""
    typed = position_named(act, arguments.phrase())
    arguments.end()
    if "#" in typed:
        position = typed
    elif (thing := entity_named(act, typed)).has(Ground):
        raise Refusal("Say where in it: {name}#X,Y.", name=thing.name)
    else:
        position = thing.name if thing.has(Place) else str(thing.place or footing(thing))
    if act.actor.name == ADMIN:
        raise Refusal("The operator has no body to go anywhere.")
    act.notify("{Actor} {vanish}.", unless=[act.actor])
    act.move(act.actor, position, force=True)
    act.happen("displacement", thing=act.actor)
    act.notify("{Actor} {appear}.", unless=[act.actor])
    look_around(act)


def _hints(keys: Iterable[str], models: Mapping[str, Any]) -> str:
    """A key that no rule knows is allowed, but is as likely a slip."""
    near = {
        key: suggestion(key, [*models, "scenery"], 0.75) for key in keys if key not in (*models, "scenery")
    }
    return "".join(f" No trait of it has the key {key}.{hint}" for key, hint in near.items() if hint)


def _check_not_player(act: Act, thing: Entity) -> None:
    if thing.has(Player) and not may_use(act.actor, ban):
        raise Refusal("{name} is a player; only an admin can do that.", name=thing.name)


def _two_rooms(act: Act, arguments: Arguments) -> tuple[Entity, str, Entity]:
    here, way = entity_named(act, arguments.word()), arguments.direction()
    there = entity_named(act, arguments.phrase(), "other")
    arguments.end()
    for room in (here, there):
        if not room.has(Room):
            raise Refusal("{name} is not a room.", name=room.name)
    return here, way, there


def _open_exit(room: Entity, way: str, other: Entity) -> None:
    if way in room.exits:
        raise Refusal("{name} already has an exit {way}.", name=room.name, way=way)
    room.exits = {**room.exits, way: other.name}


def _fitted(act: Act, models: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The values as state will hold them. Bare words stand for a list where one is expected."""
    fitted = {}
    for key, value in values.items():
        if check_key(key) in ("traits", "connected", "at") or (key in _STANDING and act.actor.name != ADMIN):
            raise Refusal("{key} cannot be set like this.", key=key)
        fitted[key] = (
            value.split() if isinstance(value, str) and isinstance(models.get(key), tuple) else value
        )
    check_types(models, fitted)
    return fitted
