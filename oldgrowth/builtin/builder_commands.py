"""What any system needs to offer a builder's command: `@name ...`, with entities named exactly."""

import inspect
from collections.abc import Callable
from functools import wraps

from oldgrowth.engine.act import Act
from oldgrowth.entities.entity import Entity
from oldgrowth.errors import Refusal, StateError
from oldgrowth.language.arguments import Arguments
from oldgrowth.language.english import suggestion
from oldgrowth.language.grammar import Text
from oldgrowth.rules.records import Verb
from oldgrowth.rules.system import System
from oldgrowth.state.positions import ADMIN

Command = Callable[[Act, Arguments], None]


def builder_command(system: System, usage: str) -> Callable[[Command], Verb]:
    """What the state will not take is the builder's mistake, so it is a refusal and not a crash."""
    word = usage.split()[0]

    def declare(rule: Command) -> Verb:
        @wraps(rule)
        def apply(act: Act, arguments: str = "") -> None:
            try:
                rule(act, Arguments(arguments, usage))
            except StateError as error:
                reason = str(error) if str(error).endswith((".", "?")) else f"{error}."
                raise Refusal("Not done: {reason}", reason=reason) from None

        apply.__doc__ = f"\n{inspect.getdoc(rule) or word}\n  {usage}"
        return system.verb(f"{word} {{arguments}}", word, name=word, role="builder", arguments=Text())(apply)

    return declare


def entity_named(act: Act, name: str, role: str = "thing") -> Entity:
    thing = act.find(name) or (act.actor if name == "me" else _place_of(act) if name == "here" else None)
    if thing is None:
        state = act._scope.state
        hint = suggestion(name, map(state.name_of, sorted(state.given)))
        raise Refusal("There is nothing named '{name}'.{hint}", name=name, hint=hint)
    if thing.name == ADMIN:
        raise Refusal("The admin zone is the engine's own, and cannot be changed.")
    act.involve(**{role: thing})
    return thing


def _place_of(act: Act) -> Entity | None:
    if (place := act.actor.place) is None:
        raise Refusal("You are nowhere, so there is no here.")
    return act.find(place.holder)


def position_named(act: Act, text: str) -> str:
    """A position as typed, in which `here` and `me` may stand for names."""
    name, mark, rest = text.partition("#")
    if name not in ("here", "me") or act.find(name):
        return text
    if name == "me":
        return act.actor.name + mark + rest
    place = _place_of(act)
    return f"{place.name}#{rest}" if place and mark else str(act.actor.place)


def check_whole_numbers(entity: Entity, *keys: str, least: int = 0, most: int | None = None) -> None:
    """For a trait's `check`: each of these keys must be a whole number within those bounds."""
    for key in keys:
        value = entity.get(key)
        if type(value) is not int or value < least or (most is not None and value > most):
            bounds = f"{least:,} or more" if most is None else f"from {least:,} to {most:,}"
            raise Refusal("{key} must be a whole number, {bounds}.", key=key, bounds=bounds)


def check_kinds(entity: Entity, *keys: str) -> None:
    """For a trait's `check`: each of these keys must name a kind."""
    for key in keys:
        entity._scope.rulebook.definition(entity.get(key))
