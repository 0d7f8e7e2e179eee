"""Rules, as a system declares them: kinds, traits, verbs, timers, offers and handlers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from oldgrowth.engine.traits import Trait
from oldgrowth.errors import WorldError
from oldgrowth.language.grammar import Pattern, Slot

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act

Rule = Callable[..., None]
R = TypeVar("R", bound=Rule)
T = TypeVar("T", bound=type[Trait])


@dataclass(frozen=True)
class KindRule:
    name: str
    traits: tuple[type[Trait], ...]
    extends: str | None
    state: Mapping[str, Any]


@dataclass(eq=False)
class Verb:
    name: str
    apply: Rule
    patterns: tuple[Pattern, ...]
    slots: Mapping[str, Slot]
    role: str | None
    check: Rule | None = None

    def validate(self, rule: R) -> R:
        """Decorates a rule that may refuse the intention before it is offered. State is frozen for it."""
        self.check = rule
        return rule


@dataclass(frozen=True, eq=False)
class TimerRule:
    name: str
    apply: Rule
    priority: int = 0
    every: int = 0
    trait: type[Trait] | None = None
    decides: bool = False


@dataclass(frozen=True)
class Reaction:
    """An offer or a handler: what things with a trait do about a verb."""

    verb: str
    trait: type[Trait]
    apply: Rule


@dataclass(frozen=True)
class Declaration:
    """Something that a world starts with. It is applied once, and its key is kept for ever."""

    key: str
    apply: Callable[["Act"], object]
    where: str


@dataclass(eq=False)
class System:
    """A set of rules that belong together. A system's module makes one and declares its rules on it."""

    name: str
    _used: list["System"] = field(default_factory=list, init=False, repr=False)
    _rules: list[object] = field(default_factory=list, init=False, repr=False)

    def use(self, *systems: "System") -> None:
        self._used += systems

    def trait(self, trait: T) -> T:
        """Decorates a trait, so that builders can add it by name. A kind's traits need no decorating."""
        self._rules.append(trait)
        return trait

    def kind(self, name: str, /, *traits: type[Trait], extends: str | None = None, **state: Any) -> None:
        self._rules.append(KindRule(name, traits, extends, state))

    def verb(
        self, *patterns: str, name: str | None = None, role: str | None = None, **slots: Slot
    ) -> Callable[[Rule], Verb]:
        """Decorates `rule(act, **slots)`. Its docstring is its help. With no pattern, only rules can use it."""

        def declare(rule: Rule) -> Verb:
            verb = Verb(name or rule.__name__, rule, tuple(Pattern(p, slots) for p in patterns), slots, role)
            self._rules.append(verb)
            return verb

        return declare

    def timer(self, *, priority: int = 0) -> Callable[[Rule], TimerRule]:
        """Decorates `rule(act, owner, *args)`, for `act.after`. In one tick, higher priorities go first."""
        return lambda rule: self._timer(TimerRule(rule.__name__, rule, priority))

    def every(self, ticks: int, trait: type[Trait], *, priority: int = 0) -> Callable[[Rule], TimerRule]:
        """Decorates `rule(act, entity)`, which each entity with the trait does every so many ticks."""
        return lambda rule: self._timer(TimerRule(rule.__name__, rule, priority, ticks, trait))

    def decides(self, ticks: int, trait: type[Trait], *, priority: int = 0) -> Callable[[Rule], TimerRule]:
        """As `every`, but the rule sees the tick's frozen state, and can only call `act.intend`."""
        return lambda rule: self._timer(TimerRule(rule.__name__, rule, priority, ticks, trait, True))

    def offer(self, verb: str, trait: type[Trait]) -> Callable[[R], R]:
        """Decorates `rule(act, entity)`: its say in an intention that involves it, or happens in it."""
        return lambda rule: self._react(Offer(verb, trait, rule), rule)

    def on(self, verb: str, trait: type[Trait]) -> Callable[[R], R]:
        """Decorates `rule(act, entity, notification)`: what it does when it perceives the verb."""
        return lambda rule: self._react(Handler(verb, trait, rule), rule)

    def _timer(self, timer: TimerRule) -> TimerRule:
        if timer.trait is not None and (type(timer.every) is not int or timer.every < 1):
            raise WorldError(f"{timer.name} must repeat after a whole number of ticks, 1 or more")
        self._rules.append(timer)
        return timer

    def _react(self, reaction: Reaction, rule: R) -> R:
        self._rules.append(reaction)
        return rule


class Offer(Reaction):
    pass


class Handler(Reaction):
    pass


def declared_rules(system: System, seen: list[System] | None = None) -> list[object]:
    """The rules of a system and of all that it uses, each once, the used ones first."""
    seen = [] if seen is None else seen
    if system in seen:
        return []
    seen.append(system)
    return [rule for used in system._used for rule in declared_rules(used, seen)] + system._rules
