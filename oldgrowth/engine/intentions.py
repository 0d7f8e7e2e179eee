"""Intentions, and the steps that a verb's intention goes through."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.moving import around
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.senses import Notification
from oldgrowth.rules.system import Rule, Verb
from oldgrowth.state.journal import ANYTHING
from oldgrowth.state.state import ADMIN_NUMBER, Timer

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act


@dataclass(slots=True)
class Intention:
    origin: str
    actor: int
    verb: str
    run: Callable[["Act"], None]
    cause: int | None = None
    line: str | None = None
    meant: str | None = None
    timer: Timer | None = None
    depth: int = 0  # how many notifications in a row led to it
    otherwise: "Intention | None" = None  # follows it if it is refused, or crashes


def may_use(actor: Entity, verb: Verb) -> bool:
    if verb.role is None or actor.number == ADMIN_NUMBER:
        return True
    roles = actor.get("roles", ())
    return verb.role in roles or "admin" in roles


def perform(act: "Act", verb: Verb, args: Mapping[str, Any]) -> None:
    """Validates, offers and applies a verb whose arguments are known to be within the actor's scope."""
    act.verb = verb.name
    for name, value in args.items():
        slot = verb.slots.get(name)
        if isinstance(value, Idea):
            act.involve(**{name: value})
        else:
            act.roles[name] = value
            if slot is not None and not slot.is_writing:
                act._args[name] = value
    if verb.check is not None:
        verb.check(act, **args)
    act._scope.journal.writable = ANYTHING
    if verb.name in act._scope.rulebook.offered_verbs:
        offer(act)
        args = {name: act.roles[name] for name in args}
    watcher = act._scope.rulebook.watchers.get(verb.name)
    if watcher is None:
        return verb.apply(act, **args)
    with watcher.watch(act):
        verb.apply(act, **args)


def offer(act: "Act") -> None:
    """Gives a say to the actor and the things named, and then to all that the actor is inside."""
    involved = [role for role in act.roles.values() if isinstance(role, Entity)]
    for entity in dict.fromkeys(involved + around(act.actor)):
        for rule in act._scope.behaviour(entity.number).offers.get(act.verb, ()):
            rule(act, entity)


def queued(verb: Verb, args: Mapping[str, Any]) -> Callable[["Act"], None]:
    """A verb that a rule queued. The world may have moved on since, so its arguments are checked again."""

    def run(act: "Act") -> None:
        if not may_use(act.actor, verb):
            raise Refusal("Only a {role} can do that.", role=verb.role)
        for name, value in args.items():
            if isinstance(value, Entity) and not value.exists:
                raise Refusal("It is no longer there.")
            if name in verb.slots:
                verb.slots[name].validate(act.actor, value, verb.name)
        perform(act, verb, args)

    return run


def handling(rule: Rule, notification: Notification) -> Callable[["Act"], None]:
    def run(act: "Act") -> None:
        act._scope.journal.writable = act.actor.number
        rule(act, act.actor, notification)

    return run
