"""Builders' commands. They name entities exactly, wherever they are, and each is an event like any other."""

import re
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from oldgrowth import Act, Entity, Player, Refusal, Room, StateError, System, Text
from oldgrowth.engine.inputs import check_new_player
from oldgrowth.engine.rulebook import Behaviour
from oldgrowth.engine.rules import Verb
from oldgrowth.language.arguments import Arguments
from oldgrowth.language.compass import DIRECTION_WORDS, OPPOSITES
from oldgrowth.language.english import suggestion
from oldgrowth.language.naming import PROSE_KEYS
from oldgrowth.space.places import footing
from oldgrowth.state.journal import check_key
from oldgrowth.state.positions import ADMIN

__all__ = ["system"]

system = System("building")
_TYPE_NAMES: list[tuple[tuple[type, ...], str]] = [
    ((bool,), "true or false"),
    ((int, float), "a number"),
    ((str,), "text"),
    ((list, tuple), "a list"),
    ((dict,), "a JSON object"),
]


def _command(usage: str) -> Callable[[Callable[[Act, Arguments], None]], Verb]:
    """Declares `@name ...`. What the state will not take is the builder's mistake, so it is a refusal."""
    word = usage.split()[0]

    def declare(rule: Callable[[Act, Arguments], None]) -> Verb:
        @wraps(rule)
        def apply(act: Act, arguments: str = "") -> None:
            try:
                rule(act, Arguments(arguments, usage))
            except StateError as error:
                reason = str(error) if str(error).endswith((".", "?")) else f"{error}."
                raise Refusal("Not done: {reason}", reason=reason) from None

        apply.__doc__ = f"{rule.__doc__}\n\n{usage}"
        return system.verb(f"{word} {{arguments}}", word, name=word[1:], role="builder", arguments=Text())(
            apply
        )

    return declare


@_command("@spawn KIND [as NAME] [at POSITION] [key=value ...]")
def spawn(act: Act, arguments: Arguments) -> None:
    """Make a thing, by default where you stand."""
    kind = arguments.word()
    name = position = None
    for _ in range(2):
        if arguments.take("as"):
            name = arguments.phrase("at")
        elif arguments.take("at"):
            position = arguments.phrase("as")
    defaults, behaviour = act._scope.rulebook.definition(kind)
    values = _fitted(act, defaults, behaviour, arguments.pairs())
    if position is None and not behaviour.encloses:
        if act.actor.position is None:
            raise Refusal("You are nowhere, so say where it goes: at POSITION.")
        position = str(footing(act.actor))
    if name is not None and Player in behaviour.classes:
        check_new_player(act._scope, name)
    thing = act.spawn(kind, position, name, **values)
    act.check(thing)
    act.involve(thing=thing)
    act.tell("Made {name}{where}.", name=thing.name, where=f" at {thing.position}" if thing.position else "")
    act.notify("{A thing} {appear}.", source=thing, tell_actor=False)


@_command("@set NAME key=value ...")
def set_(act: Act, arguments: Arguments) -> None:
    """Change a thing's state. Values are JSON, or bare words."""
    thing = _named(act, arguments.phrase())
    defaults = act._scope.state.kind_of(thing.number).defaults
    values = _fitted(act, defaults, act._scope.behaviour(thing.number), arguments.pairs())
    if not values:
        raise arguments.misuse()
    for key, value in values.items():
        setattr(thing, key, value)
    act.check(thing)
    act.tell("Set {keys} on {name}.", keys=", ".join(values), name=thing.name)


@_command("@move NAME POSITION")
def move(act: Act, arguments: Arguments) -> None:
    """Put a thing somewhere else."""
    thing = _named(act, arguments.word())
    arguments.take("to")
    position = arguments.phrase()
    arguments.end()
    act.notify("{Thing} {vanish}.", source=thing, tell_actor=False)
    act.move(thing, position)
    act.notify("{A thing} {appear}.", source=thing, tell_actor=False)
    act.tell("Moved {name} to {position}.", name=thing.name, position=thing.position)


@_command("@destroy NAME")
def destroy(act: Act, arguments: Arguments) -> None:
    """Remove a thing for good. What it held is left behind."""
    thing = _named(act, arguments.phrase())
    arguments.end()
    if thing == act.actor or (thing.has(Player) and thing.connected):
        raise Refusal("{name} is being played just now.", name=thing.name)
    act.notify("{Thing} {vanish}.", source=thing, tell_actor=False)
    act.tell("Destroyed {name}.", name=thing.name)
    act.destroy(thing)


@_command("@scatter KIND COUNT over ZONE#X,Y ZONE#X,Y")
def scatter(act: Act, arguments: Arguments) -> None:
    """Strew many things of a kind over a rectangle of open ground."""
    kind, count = arguments.word(), arguments.word()
    if not re.fullmatch(r"-?([0-9]{1,18}|[0-9]{1,3}([,_][0-9]{3}){1,5})", count) or not arguments.take(
        "over"
    ):
        raise arguments.misuse()
    corner, opposite = arguments.word(), arguments.phrase()
    arguments.end()
    if Player in act._scope.rulebook.definition(kind)[1].classes:
        raise Refusal("Players cannot be scattered.")
    number = int(count.replace(",", ""))
    act.scatter(kind, number, corner, opposite)
    act.tell("Scattered {count} of {kind}.", count=f"{number:,}", kind=kind)


@_command("@trait NAME +TRAIT -TRAIT")
def trait(act: Act, arguments: Arguments) -> None:
    """Give a thing traits, or take them away."""
    thing, edits = _named(act, arguments.word()), arguments.words()
    if not edits or any(edit[:1] not in ("+", "-") for edit in edits):
        raise arguments.misuse()
    for edit in edits:
        (act.add_trait if edit[0] == "+" else act.remove_trait)(thing, edit[1:])
    act.check(thing)
    act.tell("{name} now has: {traits}.", name=thing.name, traits=", ".join(thing.traits) or "no traits")


@_command("@exit ROOM DIRECTION ROOM")
def exit_(act: Act, arguments: Arguments) -> None:
    """Join two rooms, both ways."""
    here = _named(act, arguments.word())
    direction = DIRECTION_WORDS.get(arguments.word().lower())
    there = _named(act, arguments.phrase(), "other")
    arguments.end()
    if direction is None:
        raise Refusal("A direction is one of: {directions}.", directions=", ".join(OPPOSITES))
    for room, way, other in ((here, direction, there), (there, OPPOSITES[direction], here)):
        if not room.has(Room):
            raise Refusal("{name} is not a room.", name=room.name)
        if way in room.exits:
            raise Refusal("{name} already has an exit {way}.", name=room.name, way=way)
        room.exits = {**room.exits, way: other.name}
    act.tell("{a} now leads {direction} to {b}, and back.", a=here.name, direction=direction, b=there.name)


def _named(act: Act, name: str, role: str = "thing") -> Entity:
    thing = act.actor if name == "me" and act.find(name) is None else act.find(name)
    if thing is None:
        state = act._scope.state
        hint = suggestion(name, map(state.name_of, sorted(state.given)))
        raise Refusal("There is nothing named '{name}'.{hint}", name=name, hint=hint)
    if thing.name == ADMIN:
        raise Refusal("The admin zone is the engine's own, and cannot be changed.")
    act.involve(**{role: thing})
    return thing


def _fitted(
    act: Act, defaults: Mapping[str, Any], behaviour: Behaviour, values: Mapping[str, Any]
) -> dict[str, Any]:
    """The values, once each is known to be of the type that rules expect under its key."""
    models = {
        **{k: v for trait in behaviour.traits for k, v in trait.defaults.items()},
        **defaults,
        **PROSE_KEYS,
    }
    fitted = {}
    for key, value in values.items():
        if check_key(key) in ("traits", "connected", "at") or (key == "roles" and act.actor.name != ADMIN):
            raise Refusal("{key} cannot be set like this.", key=key)
        model = models.get(key)
        if isinstance(model, tuple) and isinstance(value, str):
            value = value.split()
        if model is not None and _type_name(value) != _type_name(model):
            raise Refusal("{key} must be {type}.", key=key, type=_type_name(model))
        if (
            key in (*PROSE_KEYS, "roles")
            and isinstance(value, list)
            and any(type(v) is not str for v in value)
        ):
            raise Refusal("{key} must be a list of words.", key=key)
        fitted[key] = value
    return fitted


def _type_name(value: object) -> str:
    return next((name for kinds, name in _TYPE_NAMES if isinstance(value, kinds)), "null")
