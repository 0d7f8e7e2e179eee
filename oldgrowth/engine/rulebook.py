"""A world's rules, gathered from its systems, checked, and indexed for the engine."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from oldgrowth.engine.rules import (
    Declaration,
    Handler,
    KindRule,
    Offer,
    Reaction,
    Rule,
    System,
    TimerRule,
    Verb,
    declared_rules,
)
from oldgrowth.engine.traits import Living, Trait
from oldgrowth.errors import StateError, WorldError
from oldgrowth.language.english import suggestion
from oldgrowth.language.grammar import Pattern
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.journal import check_key
from oldgrowth.state.positions import check_name
from oldgrowth.state.values import freeze

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act

T = TypeVar("T")


def _fail(act: "Act", *_: object) -> None:
    raise StateError(f"the rules no longer have a timer {act.verb!r}")


_UNKNOWN_TIMER = TimerRule("", _fail)


class Definition(NamedTuple):
    """A kind as the log holds it: data alone."""

    extends: tuple[str, ...]
    defaults: Mapping[str, Any]


class Behaviour:
    """What one combination of traits does, worked out once."""

    def __init__(self, traits: Sequence[Trait], rulebook: "Rulebook") -> None:
        self.traits = traits
        self.classes = frozenset(base for trait in traits for base in type(trait).__mro__)
        self.encloses = any(trait.encloses for trait in traits)
        self.links_contents = all(trait.links_contents for trait in traits)
        self.wears = Living in self.classes
        self.linkers = self._hooks("links")
        self.reverse_linkers = self._hooks("links_from")
        self.annotators = self._hooks("annotate")
        self.worn_annotators = self._hooks("annotate_wearer")
        self.admitters = self._hooks("admit")
        self.may_disguise = any(trait.may_disguise for trait in traits)
        self.bends_searches = self.may_disguise or any(
            type(trait).links is not Trait.links and not trait.links_are_private for trait in traits
        )
        self.repeats = [timer for timer in rulebook.timers.values() if timer.trait in self.classes]
        self.offers = self._by_verb(rulebook.offers)
        self.handlers = self._by_verb(rulebook.handlers)

    def _hooks(self, name: str) -> list[Callable[..., Any]]:
        return [getattr(t, name) for t in self.traits if getattr(type(t), name) is not getattr(Trait, name)]

    def _by_verb(self, reactions: Sequence[Reaction]) -> dict[str, list[Rule]]:
        rules: dict[str, list[Rule]] = {}
        for reaction in reactions:
            if reaction.trait in self.classes:
                rules.setdefault(reaction.verb, []).append(reaction.apply)
        return rules


class Rulebook:
    def __init__(
        self,
        system: System,
        declarations: Sequence[Declaration] = (),
        arrive: Callable[["Act", str], None] | None = None,
    ) -> None:
        self.name = system.name
        self.declarations = declarations
        self.arrive = arrive
        self.traits: dict[str, Trait] = {}
        self.verbs: dict[str, Verb] = {}
        self.timers: dict[str, TimerRule] = {}
        self.offers: list[Reaction] = []
        self.handlers: list[Reaction] = []
        self._kinds: dict[str, KindRule] = {}
        self._behaviours: dict[tuple[str, ...], Behaviour] = {}
        for rule in declared_rules(system):
            self._add(rule)
        self.kinds = {name: self._define(rule, ()) for name, rule in self._kinds.items()}
        self.offered_verbs = frozenset(offer.verb for offer in self.offers)
        self.handled_verbs = frozenset(handler.verb for handler in self.handlers)
        # By first word. The most exacting pattern goes first; among equals, the world's own before stock.
        self.grammar: dict[str, list[tuple[Pattern, Verb]]] = {}
        patterns = [(pattern, verb) for verb in reversed(self.verbs.values()) for pattern in verb.patterns]
        for pattern, verb in sorted(patterns, key=lambda entry: -entry[0].fixed_words):
            for word in pattern.first_words:
                self.grammar.setdefault(word, []).append((pattern, verb))

    def behaviour(self, names: tuple[str, ...]) -> Behaviour:
        """A trait that these rules no longer know does nothing."""
        found = self._behaviours.get(names)
        if found is None:
            traits = [self.traits[name] for name in names if name in self.traits]
            found = self._behaviours[names] = Behaviour(traits, self)
        return found

    def timer(self, name: str) -> TimerRule:
        """An undo can bring back a timer that the rules have since dropped. It fails when it fires."""
        return self.timers.get(name, _UNKNOWN_TIMER)

    def definition(self, kind: str) -> tuple[Mapping[str, Any], Behaviour]:
        """The defaults and the behaviour of a kind of which more may be made."""
        if kind not in self.kinds:
            raise StateError(f"there is no kind {kind!r}.{suggestion(kind, self.kinds)}")
        defaults = self.kinds[kind].defaults
        return defaults, self.behaviour(defaults[TRAITS])

    def _add(self, rule: object) -> None:
        if isinstance(rule, Verb):
            _claim(self.verbs, rule.name, rule, "verb")
        elif isinstance(rule, TimerRule):
            _claim(self.timers, rule.name, rule, "timer")
            self._add(rule.trait)
        elif isinstance(rule, KindRule):
            _claim(self._kinds, rule.name, rule, "kind")
            for trait in rule.traits:
                self._add(trait)
        elif isinstance(rule, Offer | Handler):
            (self.offers if isinstance(rule, Offer) else self.handlers).append(rule)
            self._add(rule.trait)
        elif isinstance(rule, type) and issubclass(rule, Trait):
            if type(self.traits.get(rule.name)) is not rule:
                _claim(self.traits, rule.name, rule(), "trait")
        elif rule is not None:
            raise WorldError(f"{rule!r} is not a trait; pass a subclass of Trait")

    def _define(self, rule: KindRule, children: tuple[str, ...]) -> Definition:
        if rule.name in children:
            raise WorldError(f"the kind {rule.name!r} extends itself")
        parent = Definition((), {TRAITS: ()})
        if rule.extends is not None:
            if rule.extends not in self._kinds:
                hint = suggestion(rule.extends, self._kinds)
                raise WorldError(f"the kind {rule.name!r} extends {rule.extends!r}, which is no kind.{hint}")
            extends, defaults = self._define(self._kinds[rule.extends], (*children, rule.name))
            parent = Definition((rule.extends, *extends), defaults)
        state: dict[str, Any] = {}
        for trait in rule.traits:
            state |= trait.defaults
        traits = dict.fromkeys([*parent.defaults[TRAITS], *(trait.name for trait in rule.traits)])
        state = {**state, **parent.defaults, **rule.state, TRAITS: tuple(traits)}
        try:
            check_name(rule.name)
            return Definition(parent.extends, freeze({check_key(key): state[key] for key in state}))
        except StateError as error:
            raise WorldError(f"the kind {rule.name!r}: {error}") from None


def _claim(registry: dict[str, T], name: str, rule: T, what: str) -> None:
    if name in registry:
        raise WorldError(f"two {what}s are named {name!r}; rename one")
    registry[name] = rule
