"""The sorts of intention. Each says how it is validated and applied; `cycle` takes them all through the steps."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from oldgrowth.engine.confinement import check_confinement
from oldgrowth.entities.entity import Entity
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.senses import Notification
from oldgrowth.log.events import FOLLOW_UP, TIMER
from oldgrowth.rules.records import Rule, TimerRule, Verb
from oldgrowth.state.journal import ANYTHING, NOTHING
from oldgrowth.state.state import ADMIN_NUMBER, Timer

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act
    from oldgrowth.engine.series import Series

FROZEN = "frozen_by_admin"  # a player's key: whatever verb of theirs would change anything is refused


class Intention:
    origin = FOLLOW_UP
    may_change = ANYTHING  # or NOTHING, or the number of one entity
    is_offered = False
    cause: int | None = None
    line: str | None = None
    meant: str | None = None
    timer: Timer | None = None
    depth = 0  # how many notifications in a row led to it
    series: "Series | None" = None
    portions: Mapping[str, int] = {}  # for each role that is part of a stack, how many

    def __init__(self, actor: int, verb: str) -> None:
        self.actor, self.verb = actor, verb

    def validate(self, act: "Act") -> None:
        """Raises Refusal unless it can go ahead."""

    def apply(self, act: "Act") -> None:
        """Runs its rule."""

    def review(self, act: "Act") -> None:
        """Raises Refusal if the actor may not make the changes that have been made."""


def may_use(actor: Entity, verb: Verb) -> bool:
    return verb.role is None or actor.number == ADMIN_NUMBER or is_open_to(actor.get("roles", ()), verb)


def is_open_to(roles: tuple[str, ...], verb: Verb) -> bool:
    return verb.role is None or verb.role in roles or "admin" in roles


class VerbIntention(Intention):
    """A verb with its arguments. They become the act's roles, where an offer may change them."""

    is_offered = True
    _rule: Verb
    _args: Mapping[str, Any]
    _is_frozen = False

    def validate(self, act: "Act") -> None:
        verb = self._rule
        act.verb = verb.name
        for name, value in self._args.items():
            if isinstance(value, Idea):
                act.involve(**{name: value})
            else:
                act.roles[name] = value
                if name in verb.slots and not verb.slots[name].is_writing:
                    act._args[name] = value
        if verb.check is not None:
            verb.check(act, **self._args)

    def apply(self, act: "Act") -> None:
        verb, args, rulebook = self._rule, self._args, act._scope.rulebook
        if self.portions or verb.name in rulebook.offered_verbs:
            args = {name: act.roles[name] for name in args}
        watcher = rulebook.watchers.get(verb.name)
        self._is_frozen = act.actor.get(FROZEN)
        if watcher is None:
            verb.apply(act, **args)
        else:
            with watcher.watch(act):
                verb.apply(act, **args)

    def review(self, act: "Act") -> None:
        if self._is_frozen and act._scope.journal.changes:
            raise Refusal("An admin has frozen you. You can look and talk, but not move or change anything.")
        if self._rule.role == "builder":
            check_confinement(act)


class Queued(VerbIntention):
    """A verb that a rule queued. The world may have moved on since, so its arguments are checked again."""

    def __init__(self, actor: int, verb: Verb, args: Mapping[str, Any]) -> None:
        self.actor, self.verb, self._rule, self._args = actor, verb.name, verb, args

    def validate(self, act: "Act") -> None:
        verb = self._rule
        if not may_use(act.actor, verb):
            raise Refusal("Only a {role} can do that.", role=verb.role)
        for name, value in self._args.items():
            if isinstance(value, Entity) and not value.exists:
                raise Refusal("It is no longer there.")
            if name in verb.slots:
                verb.slots[name].validate(act.actor, value, verb.name)
        VerbIntention.validate(self, act)


class Firing(Intention):
    """A timer that is due. One that only decides sees the tick's frozen state."""

    origin = TIMER
    timer: Timer

    def __init__(self, timer: Timer, rule: TimerRule) -> None:
        self.actor, self.verb, self.cause, self.timer = timer.owner, timer.name, timer.cause, timer
        self._rule, self.is_offered = rule, not rule.decides
        self.may_change = NOTHING if rule.decides else ANYTHING

    def validate(self, act: "Act") -> None:
        if self.is_offered or not self.timer.every:  # its owner may be gone by the end, as a burnt tree is
            act._place = act.actor.place
        if not self.timer.every:  # it is spent, whatever comes of it
            act._scope.journal.drop_timer(self.timer)

    def apply(self, act: "Act") -> None:
        self._rule.apply(act, act.actor, *self.timer.args)


class Handling(Intention):
    """An entity's answer to what it perceived. It may change only itself."""

    def __init__(self, receiver: int, rule: Rule, notification: Notification, depth: int) -> None:
        self.actor, self.verb, self.may_change, self.depth = receiver, rule.__name__, receiver, depth
        self._rule, self._notification = rule, notification

    def apply(self, act: "Act") -> None:
        self._rule(act, act.actor, self._notification)


class Task(Intention):
    """A piece of a system's own work, which no player could ask for."""

    def __init__(self, actor: Entity, verb: str, rule: Callable[["Act"], None]) -> None:
        self.actor, self.verb, self._rule = actor.number, verb, rule

    def apply(self, act: "Act") -> None:
        self._rule(act)
