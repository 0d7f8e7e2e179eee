"""What any system needs to offer a builder's command: `@name ...`, with entities named exactly."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from oldgrowth.engine.act import Act
from oldgrowth.entities.entity import Entity
from oldgrowth.errors import Refusal, StateError
from oldgrowth.language.arguments import Arguments
from oldgrowth.language.english import suggestion
from oldgrowth.language.grammar import Text
from oldgrowth.language.naming import PROSE_KEYS
from oldgrowth.rules.behaviour import Behaviour
from oldgrowth.rules.system import System, Verb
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

        apply.__doc__ = f"{rule.__doc__}\n\n{usage}"
        return system.verb(f"{word} {{arguments}}", word, name=word, role="builder", arguments=Text())(apply)

    return declare


def entity_named(act: Act, name: str, role: str = "thing") -> Entity:
    thing = act.actor if name == "me" and act.find(name) is None else act.find(name)
    if thing is None:
        state = act._scope.state
        hint = suggestion(name, map(state.name_of, sorted(state.given)))
        raise Refusal("There is nothing named '{name}'.{hint}", name=name, hint=hint)
    if thing.name == ADMIN:
        raise Refusal("The admin zone is the engine's own, and cannot be changed.")
    act.involve(**{role: thing})
    return thing


def models_of(defaults: Mapping[str, Any], behaviour: Behaviour) -> dict[str, Any]:
    """For each key that rules know, a value of the type that they expect there."""
    of_traits = {key: value for trait in behaviour.traits for key, value in trait.defaults.items()}
    return {**of_traits, **defaults, **PROSE_KEYS}


def check_kinds(entity: Entity, *keys: str) -> None:
    """For a trait's `check`: each of these keys must name a kind."""
    for key in keys:
        entity._scope.rulebook.definition(entity.get(key))
