"""A world's rules, gathered from its systems, checked, and indexed for the engine."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from oldgrowth.errors import StateError
from oldgrowth.language.english import listed, suggestion
from oldgrowth.language.grammar import Pattern
from oldgrowth.language.naming import checked_prose
from oldgrowth.log import events
from oldgrowth.rules.behaviour import Behaviour
from oldgrowth.rules.editions import FIRST
from oldgrowth.rules.records import (
    Activity,
    Contribution,
    Declaration,
    DeedInvariant,
    Handler,
    Happening,
    HelpPage,
    Hint,
    Invariant,
    KindRule,
    Offer,
    Part,
    Reaction,
    Reader,
    Refrain,
    Reservation,
    Rewording,
    SmallDeed,
    Synonym,
    TimerRule,
    Verb,
    Watcher,
)
from oldgrowth.rules.system import System, declared_rules, is_stock_line, swapped_traits
from oldgrowth.rules.tables import Projection
from oldgrowth.rules.traits import Trait
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.journal import check_key
from oldgrowth.state.positions import Position, check_name
from oldgrowth.state.values import freeze

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act
    from oldgrowth.entities.entity import Entity

T = TypeVar("T")
P = TypeVar("P", Synonym, Hint)
_NEEDING_NO_INDEX = (
    *(Reader, Contribution, Activity, Happening, Reservation, SmallDeed),
    *(DeedInvariant, HelpPage, Hint, Refrain, Rewording, Synonym),
)
_PERCEIVED_INPUTS = (events.JOIN, events.CONNECT, events.DISCONNECT)


def _fail(act: "Act", *_: object) -> None:
    raise StateError(f"the rules no longer have a timer {act.verb!r}")


_UNKNOWN_TIMER = TimerRule("", _fail)


class Definition(NamedTuple):
    """A kind as the log holds it: data alone."""

    extends: tuple[str, ...]
    defaults: Mapping[str, Any]


class Arrival(NamedTuple):
    at: Callable[["Act"], "Position | Entity | str"]
    carrying: Sequence[str]


class Rulebook:
    """What is wrong is left out, and listed in `mistakes`. A rulebook with any must not run a world.

    `warnings` lists what is probably wrong, but which the world's edition lets it run with.
    """

    def __init__(
        self,
        system: System,
        declarations: Sequence[Declaration] = (),
        arrival: Arrival | None = None,
        files: Mapping[str, bytes] = {},
        edition: int = FIRST,
    ) -> None:
        self.edition, self._system = edition, system
        self.files = files  # the data files of the world, by their paths in its folder
        self.name = system.name
        self.declarations = declarations
        self.arrival = arrival
        self.mistakes: list[str] = []
        self.warnings: list[str] = []
        self.places: dict[tuple[str, str], str] = {}  # the `file:line` of each rule, by its sort and name
        self.traits: dict[str, Trait] = {}
        self.verbs: dict[str, Verb] = {}
        self.timers: dict[str, TimerRule] = {}
        self.kinds: dict[str, Definition] = {}
        self.invariants: dict[str, Invariant] = {}
        self.projections: dict[str, Projection] = {}
        self.parts: dict[str, list[Part]] = {}  # by verb or happening
        self._offers: list[Reaction] = []
        self._handlers: list[Reaction] = []
        self._kind_rules: dict[str, KindRule] = {}
        self._behaviours: dict[tuple[str, ...], Behaviour] = {}
        self.watchers: dict[str, Watcher] = {}  # by verb
        self.data: dict[str, Any] = {}  # what each reader made of the files
        self._rules, self._swapped = declared_rules(system, edition), swapped_traits(system, edition)
        self._gather(self._rules)
        # By first word. The most exacting pattern goes first; among equals, the world's own before stock.
        # Those that are always on come last, since a new one must take no line from a world.
        self.grammar: dict[str, list[tuple[Pattern, Verb]]] = {}
        patterns = [(pattern, verb) for verb in reversed(self.verbs.values()) for pattern in verb.patterns]
        for pattern, verb in sorted(
            patterns, key=lambda entry: (entry[1].is_always_on, -entry[0].fixed_words)
        ):
            for word in pattern.first_words:
                self.grammar.setdefault(word, []).append((pattern, verb))
        # By their openings. A world's own come before stock; those of one file stay in their order.
        self.synonyms, self.hints = _by_opening(self.declared(Synonym)), _by_opening(self.declared(Hint))
        for synonym, where in self.declared(Synonym):
            word = synonym.meaning.partition(" ")[0]
            if (
                word.isalpha()
                and word not in self.grammar
                and word not in self.synonyms
                and not is_stock_line(where)
            ):
                self.warnings.append(
                    f"{where}: no command starts with {word!r}.{suggestion(word, self.grammar)}"
                )
        self.rewordings = [rule.reword for rule, _ in reversed(self.declared(Rewording))]
        self.refrains = {rule.sight: rule.then for rule, _ in self.declared(Refrain)}
        self.deed_invariants = [rule for rule, _ in self.declared(DeedInvariant)]
        for rule, _ in self._rules:
            if isinstance(rule, Reader):
                self.data[rule.name] = rule.read(self)
        self._behaviours.clear()  # a reader may have added to what they are made from
        self.small_deeds = frozenset(rule.verb for rule, _ in self.declared(SmallDeed))
        self.offered_verbs = frozenset(offer.verb for offer in self._offers)
        self.handled_verbs = frozenset(handler.verb for handler in self._handlers)

    def contributions(self, reader: str) -> list[tuple[object, str]]:
        """What was contributed to a reader, each with its `file:line`."""
        return [(rule.value, where) for rule, where in self.declared(Contribution) if rule.reader == reader]

    def declared(self, sort: type[T]) -> list[tuple[T, str]]:
        """The rules of one class, each with its `file:line`."""
        return [(rule, where) for rule, where in self._rules if isinstance(rule, sort)]

    def reactions(self) -> tuple[Sequence[Reaction], Sequence[Reaction]]:
        """The offers, and the handlers."""
        return self._offers, self._handlers

    def add(self, rule: Offer | Handler | Watcher) -> None:
        """For a reader: a rule that a file calls for."""
        self._add(rule, "")

    def in_edition(self, edition: int) -> "Rulebook":
        """The rules that the same world would have, if it named another edition."""
        return Rulebook(self._system, files=self.files, edition=edition)

    def complain(self, text: str, mistake_from: int) -> None:
        """A mistake in a world of that edition or a later one, and a warning in an earlier."""
        (self.mistakes if self.edition >= mistake_from else self.warnings).append(text)

    def behaviour(self, names: tuple[str, ...]) -> Behaviour:
        """A trait that these rules no longer know does nothing."""
        found = self._behaviours.get(names)
        if found is None:
            traits = [self.traits[name] for name in names if name in self.traits]
            replaced = [old for old, new in self._swapped.items() if new in map(type, traits)]
            found = self._behaviours[names] = Behaviour(
                traits, self.timers.values(), self._offers, self._handlers, replaced
            )
        return found

    def verb(self, wanted: Verb | str) -> Verb:
        if isinstance(wanted, Verb):
            return wanted
        if wanted not in self.verbs:
            raise StateError(f"there is no verb {wanted!r}.{suggestion(str(wanted), self.verbs)}")
        return self.verbs[wanted]

    def timer(self, name: str) -> TimerRule:
        """History tried under other rules can hold a timer that they lack. It fails when it fires."""
        return self.timers.get(name, _UNKNOWN_TIMER)

    def definition(self, kind: str) -> tuple[Mapping[str, Any], Behaviour]:
        """The defaults and the behaviour of a kind of which more may be made."""
        if kind not in self.kinds:
            raise StateError(f"there is no kind {kind!r}.{suggestion(kind, self.kinds)}")
        defaults = self.kinds[kind].defaults
        return defaults, self.behaviour(defaults[TRAITS])

    @contextmanager
    def _blaming(self, where: str) -> Iterator[None]:
        try:
            yield
        except StateError as error:
            self.mistakes.append(f"{where}: {error}")

    def _gather(self, rules: list[tuple[object, str]]) -> None:
        kinds_at: dict[str, str] = {}
        for rule, where in sorted(
            rules, key=lambda entry: isinstance(entry[0], KindRule) and entry[0].amends
        ):
            with self._blaming(where):
                self._add(rule, where)
                if isinstance(rule, KindRule):
                    kinds_at[rule.name] = where
        for name, where in kinds_at.items():
            with self._blaming(where):
                self.kinds[name] = self._define(self._kind_rules[name], ())
        self._check_reactions(rules)

    def _check_reactions(self, rules: list[tuple[object, str]]) -> None:
        offered = [*self.verbs, *self.timers]
        perceived = [
            *offered,
            *_PERCEIVED_INPUTS,
            *(handler.apply.__name__ for handler in self._handlers),
            *(rule.verb for rule, _ in rules if isinstance(rule, Activity)),
        ]
        happenings = {rule.name: rule.roles for rule, _ in rules if isinstance(rule, Happening)}
        for rule, where in rules:
            known = offered if isinstance(rule, Offer) else perceived
            if isinstance(rule, Part):
                known = [*offered, *_PERCEIVED_INPUTS, *happenings]
                roles = ["actor", *happenings.get(rule.verb, ())]
                if rule.verb in happenings and rule.verb not in offered and rule.role not in roles:
                    self.mistakes.append(
                        f"{where}: {rule.verb} has no role {rule.role!r}, only {listed(roles)}"
                    )
                elif rule.verb in self.verbs and rule.role not in (
                    roles := [*roles, *self.verbs[rule.verb].slots]
                ):
                    self.warnings.append(
                        f"{where}: {rule.verb} has no slot {rule.role!r}, only {listed(roles)}"
                    )
            named = [rule.verb] if isinstance(rule, Reaction | SmallDeed) else []
            for verb in rule.verbs if isinstance(rule, DeedInvariant | HelpPage) else named:
                if verb not in known and not (isinstance(rule, HelpPage) and is_stock_line(where)):
                    self.mistakes.append(f"{where}: there is no verb {verb!r}.{suggestion(verb, known)}")

    def _add(self, rule: object, where: str) -> None:
        if isinstance(rule, Verb):
            self._add_verb(rule, where)
        elif isinstance(rule, TimerRule):
            if rule.trait is not None:
                self._add_trait(rule.trait, where)
                if type(rule.every) is not int or rule.every < 1:
                    raise StateError(f"{rule.name} must repeat after a whole number of ticks, 1 or more")
            self._claim(self.timers, "timer", _check_verb_name(rule.name), rule, where)
        elif isinstance(rule, KindRule):
            for trait in rule.traits:
                if not (isinstance(trait, type) and issubclass(trait, Trait)):
                    raise StateError(f"{trait!r} is not a trait; pass a subclass of Trait")
                with self._blaming(where):  # the kind is still known, or all that uses it would be blamed too
                    self._add_trait(trait, where)
            if rule.amends:
                self._amend(rule)
            else:
                self._claim(self._kind_rules, "kind", check_name(rule.name), rule, where)
        elif isinstance(rule, Offer | Handler):
            self._add_trait(rule.trait, where)
            (self._offers if isinstance(rule, Offer) else self._handlers).append(rule)
        elif isinstance(rule, Part):
            self._add_trait(rule.trait, where)
            self.parts.setdefault(rule.verb, []).append(rule)
        elif isinstance(rule, Invariant):
            self._claim(self.invariants, "invariant", rule.name, rule, where)
        elif isinstance(rule, Projection):
            self._claim(self.projections, "projection", rule.name, rule, where)
        elif isinstance(rule, Watcher):
            self._claim(self.watchers, "watcher", rule.verb, rule, where)
        elif not isinstance(rule, _NEEDING_NO_INDEX):
            self._add_trait(rule, where)

    def _add_verb(self, verb: Verb, where: str) -> None:
        other = self.verbs.get(_check_verb_name(verb.name))
        if other is not None and other.is_always_on != verb.is_always_on:
            if verb.is_always_on:
                return
            del self.verbs[verb.name]
        self._claim(self.verbs, "verb", verb.name, verb, where)

    def _add_trait(self, trait: object, where: str) -> None:
        if not (isinstance(trait, type) and issubclass(trait, Trait)):
            raise StateError(f"{trait!r} is not a trait; pass a subclass of Trait")
        if type(self.traits.get(trait.name)) is not trait:
            self._claim(self.traits, "trait", trait.name, trait(), where)

    def _claim(self, registry: dict[str, T], sort: str, name: str, rule: T, where: str) -> None:
        if name in registry:
            other = self.places[sort, name]
            raise StateError(
                f"two {sort}s are named {name!r}; rename one"
                + (f". The other is at {other}." if other else "")
            )
        registry[name], self.places[sort, name] = rule, where

    def _amend(self, amendment: KindRule) -> None:
        rule = self._kind_rule(amendment.name)
        more = {"traits": rule.traits + amendment.traits, "state": {**rule.state, **amendment.state}}
        self._kind_rules[rule.name] = replace(rule, **more)  # type: ignore[arg-type]

    def _kind_rule(self, name: str) -> KindRule:
        if name not in self._kind_rules:
            raise StateError(f"there is no kind {name!r}.{suggestion(name, self._kind_rules)}")
        return self._kind_rules[name]

    def _define(self, rule: KindRule, children: tuple[str, ...]) -> Definition:
        if rule.name in children:
            raise StateError(f"the kind {rule.name!r} extends itself")
        parent = Definition((), {TRAITS: ()})
        if rule.extends is not None:
            extends, defaults = self._define(self._kind_rule(rule.extends), (*children, rule.name))
            parent = Definition((rule.extends, *extends), defaults)
        state: dict[str, Any] = {}
        for trait in rule.traits:
            state |= trait.defaults
        traits = dict.fromkeys([*parent.defaults[TRAITS], *(trait.name for trait in rule.traits)])
        state = {**state, **parent.defaults, **rule.state, TRAITS: tuple(traits)}
        state = {check_key(key): value for key, value in state.items()}
        return Definition(parent.extends, freeze(checked_prose(state)))


def _by_opening(declared: list[tuple[P, str]]) -> dict[str, list[P]]:
    found: dict[str, list[P]] = {}
    files = [list(rules) for _, rules in groupby(declared, lambda each: each[1].rpartition(":")[0])]
    for rule, _ in (each for rules in reversed(files) for each in rules):
        for opening in rule.phrase.openings:
            found.setdefault(opening, []).append(rule)
    return found


def _check_verb_name(name: object) -> str:
    """A verb's or a timer's name is all that tells its events from others in the audit trail."""
    if not isinstance(name, str) or name.split() != [name]:
        raise StateError(f"{name!r} cannot name a verb or a timer; use one word")
    if name in events.INPUT_VERBS:
        raise StateError(
            f"the engine's own events are named {name!r}; give this another with name=, "
            "which does not change what players type"
        )
    return name
