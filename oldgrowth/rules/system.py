"""`System`, on which rules are declared: kinds, traits, verbs, timers, offers and handlers."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from oldgrowth.errors import WorldError
from oldgrowth.language.grammar import Pattern, Phrase, Slot
from oldgrowth.rules.editions import FIRST, check_edition
from oldgrowth.rules.records import (
    Activity,
    Contribution,
    DeedInvariant,
    Handler,
    Happening,
    HelpPage,
    Hint,
    Invariant,
    KindRule,
    Offer,
    Part,
    R,
    Reaction,
    Reader,
    Refrain,
    Reservation,
    Rewording,
    Rule,
    SmallDeed,
    Synonym,
    TimerRule,
    Verb,
)
from oldgrowth.rules.tables import Projection, projection_of
from oldgrowth.rules.traits import Trait

T = TypeVar("T", bound=type[Trait])
C = TypeVar("C", bound=Callable[[Any], object])
W = TypeVar("W", bound=Callable[[Any, str, str], str | None])
X = TypeVar("X")
_PACKAGE = str(Path(__file__).parent.parent)


def caller() -> str:
    """`file:line` of the world file that is declaring something just now."""
    frame = sys._getframe(1)
    while (
        frame.f_code.co_filename.startswith(_PACKAGE) and frame.f_code.co_name != "<module>" and frame.f_back
    ):
        frame = frame.f_back
    file = frame.f_code.co_filename
    return f"{file.rpartition('>/')[2].replace(_PACKAGE, 'oldgrowth')}:{frame.f_lineno}"


def is_stock_line(where: str) -> bool:
    """Whether a rule's `file:line` is in the engine, and not in a world."""
    return where.startswith("oldgrowth/")


@dataclass(eq=False)
class System:
    """A set of rules that belong together. A system's module makes one and declares its rules on it."""

    name: str
    _used: list[tuple["System", int]] = field(default_factory=list, init=False, repr=False)
    _stand_ins: dict["System", "System"] = field(default_factory=dict, init=False, repr=False)
    _rules: list[tuple[object, str]] = field(default_factory=list, init=False, repr=False)

    def use(self, *systems: "System", from_edition: int = FIRST, instead_of: "System | None" = None) -> None:
        """Takes in other systems, but not for a world whose edition is before `from_edition`.

        With `instead_of`, the one system given takes the place of that one, wherever it would be used.
        """
        for system in [*systems, instead_of or self]:
            if not isinstance(system, System):
                raise WorldError(
                    f"use() takes systems, such as stock.system, and not {type(system).__name__}"
                )
        if instead_of is not None:
            if len(systems) != 1:
                raise WorldError("use() takes just one system when it is given instead_of")
            self._stand_ins[instead_of] = systems[0]
        self._used += [(system, check_edition(from_edition)) for system in systems]

    def reserve(self, *keys: str) -> None:
        """Names keys that this system's rules keep for themselves, so that `check` warns others off them."""
        for key in keys:
            self._add(Reservation(key, self.name))

    def small_deeds(self, *verbs: str) -> None:
        """Names verbs and timers whose silent notifications may be summed up for strangers in a busy crowd."""
        for verb in verbs:
            self._add(SmallDeed(verb))

    def refrain(self, sight: str, then: str = "") -> None:
        """For a sight that timers repeat in one neighbourhood: it is told once, and then as `then` at intervals."""
        self._add(Refrain(sight, then))

    def synonym(self, phrase: str, meaning: str) -> None:
        """Another way to put a command, tried if a line fits no verb: `synonym("grab {thing}", "get {thing}")`."""
        compiled = Phrase(phrase)
        if strays := set(re.findall(r"\{(\w+)\}", meaning)) - compiled.slots:
            raise WorldError(f"the phrase {phrase!r} has no slot {{{min(strays)}}} for its meaning to use")
        self._add(Synonym(compiled, meaning))

    def hint(self, phrase: str, text: str) -> None:
        """The answer to just that line, if nothing can be made of it; or to any that starts so, but with no verb."""
        is_stock = is_stock_line(caller())
        self._add(Hint(Phrase(phrase), text, is_stock, True))
        self._add(Hint(Phrase(f"{phrase} {{rest_}}"), text, is_stock, False))

    def rewording(self, rule: W) -> W:
        """Decorates `rule(actor, word, rest)`, for a line that starts with no verb's word: it gives a line, or None."""
        self._add(Rewording(rule))
        return rule

    def help_page(self, topic: str, text: str = "", verbs: Sequence[str] = ()) -> None:
        """A page for `help TOPIC`. Put `|` between its names. A later page of that topic adds verbs, or new text."""
        if not topic.strip("| ") or isinstance(verbs, str) or not isinstance(text, str):
            raise WorldError('a help page has a topic, its text, and a list of verbs, as in verbs=["fish"]')
        self._add(HelpPage(tuple(topic.lower().split("|")), inspect.cleandoc(text), tuple(verbs)))

    def trait(self, trait: T) -> T:
        """Decorates a trait, so that builders can add it by name. A kind's traits need no decorating."""
        return self._add(trait)

    def kind(self, name: str, /, *traits: type[Trait], extends: str | None = None, **state: Any) -> str:
        return self._add(KindRule(name, traits, extends, state)).name

    def amend(self, kind: str, /, *traits: type[Trait], **state: Any) -> None:
        """Gives more traits, or other defaults, to a kind that is declared elsewhere."""
        self._add(KindRule(kind, traits, None, state, amends=True))

    def verb(
        self, *patterns: str, name: str | None = None, role: str | None = None, **slots: Slot
    ) -> Callable[[Rule], Verb]:
        """Decorates `rule(act, **slots)`, whose docstring is its help. With no pattern, it is for rules alone."""
        compiled = tuple(Pattern(pattern, slots) for pattern in patterns)
        return lambda rule: self._add(Verb(name or rule.__name__, rule, compiled, slots, role))

    def timer(self, *, name: str | None = None, priority: int = 0) -> Callable[[Rule], TimerRule]:
        """Decorates `rule(act, owner, *args)`, for `act.after`. In one tick, higher priorities go first."""
        return lambda rule: self._add(TimerRule(name or rule.__name__, rule, priority))

    def every(
        self, ticks: int, trait: type[Trait], *, name: str | None = None, priority: int = 0
    ) -> Callable[[Rule], TimerRule]:
        """Decorates `rule(act, entity)`, which each entity with the trait does every so many ticks."""
        return lambda rule: self._add(TimerRule(name or rule.__name__, rule, priority, ticks, trait))

    def decides(
        self, ticks: int, trait: type[Trait], *, name: str | None = None, priority: int = 0
    ) -> Callable[[Rule], TimerRule]:
        """As `every`, but the rule sees the tick's frozen state, and can only call `act.intend`."""
        return lambda rule: self._add(TimerRule(name or rule.__name__, rule, priority, ticks, trait, True))

    def offer(self, verb: str, trait: type[Trait]) -> Callable[[R], R]:
        """Decorates `rule(act, entity)`: its say in an intention that involves it, or happens in it."""
        return lambda rule: self._react(Offer(verb, trait, rule), rule)

    def on(self, verb: str, trait: type[Trait]) -> Callable[[R], R]:
        """Decorates `rule(act, entity, notification)`: what it does when it perceives the verb."""
        return lambda rule: self._react(Handler(verb, trait, rule), rule)

    def when(self, verb: str, trait: type[Trait], *, role: str = "actor") -> Callable[[R], R]:
        """Decorates `rule(act, entity)`, run in the deed, after its rule, for the one who has that role in it."""
        return lambda rule: self._react(Part(verb, trait, rule, role), rule)

    def happening(self, name: str, *roles: str) -> None:
        """Names something that this system's rules announce with `act.happen`."""
        self._add(Happening(name, roles))

    def invariant(self, rule: C) -> C:
        """Decorates `rule(world)`, which must hold after every event. It fails by returning False, or by an assert."""
        self._add(Invariant(rule.__name__, rule))
        return rule

    def invariant_of(self, *verbs: str) -> Callable[[C], C]:
        """Decorates `rule(made)`, of the net count of each kind that a deed made. If it fails, so does the deed."""

        if not all(isinstance(verb, str) for verb in verbs):
            raise WorldError(
                "invariant_of takes the names of verbs, or empty brackets: @world.invariant_of()"
            )

        def declare(rule: C) -> C:
            self._add(DeedInvariant(rule.__name__, rule, verbs))
            return rule

        return declare

    def projection(
        self, columns: Mapping[str, type], *, key: str | Sequence[str], name: str | None = None
    ) -> Callable[[Rule], Projection]:
        """Decorates `fold(rows, event)`, which is given every event, and keeps the SQL table `world_NAME`."""
        return lambda fold: self._add(projection_of(name or fold.__name__, columns, key, fold))

    def _add(self, rule: X) -> X:
        self._rules.append((rule, caller()))
        return rule

    def _react(self, reaction: Reaction, rule: R) -> R:
        self._add(reaction)
        return rule


def declare(system: System, rule: Reader | Contribution | Activity) -> None:
    """For the rules that a world file has no need of."""
    system._add(rule)


def declared_rules(root: System, edition: int) -> list[tuple[object, str]]:
    """The rules of a system and of all that it uses, each once and with its place, the used ones first."""
    stand_ins, swapped = _stand_ins(root, edition), swapped_traits(root, edition)
    rules = [rule for system in _in_order(root, edition, stand_ins, []) for rule in system._rules]
    return [(_with_traits(rule, swapped), where) for rule, where in rules] if swapped else rules


def swapped_traits(root: System, edition: int) -> dict[type[Trait], type[Trait]]:
    """Each trait of a system that has been replaced, with the one that takes its place."""
    stand_ins = _stand_ins(root, edition)
    theirs = {trait.name: trait for new in stand_ins.values() for trait in _traits_of(new)}
    return {trait: theirs.get(trait.name, trait) for old in stand_ins for trait in _traits_of(old)}


def _stand_ins(root: System, edition: int) -> dict[System, System]:
    return {old: new for system in _in_order(root, edition, {}, []) for old, new in system._stand_ins.items()}


def _in_order(
    system: System, edition: int, stand_ins: Mapping[System, System], seen: list[System]
) -> list[System]:
    system = stand_ins.get(system, system)
    if system in seen:
        return []
    seen.append(system)
    used = [each for each, from_edition in system._used if from_edition <= edition]
    return [*(inner for each in used for inner in _in_order(each, edition, stand_ins, seen)), system]


def _traits_of(system: System) -> list[type[Trait]]:
    return [rule for rule, _ in system._rules if isinstance(rule, type) and issubclass(rule, Trait)]


def _with_traits(rule: object, swapped: Mapping[type[Trait], type[Trait]]) -> object:
    """A stock kind that has a trait of a replaced system gets the stand-in's trait of that name."""
    if isinstance(rule, KindRule):
        traits = (swapped.get(trait, trait) if isinstance(trait, type) else trait for trait in rule.traits)
        return replace(rule, traits=tuple(traits))
    if isinstance(rule, Reaction) and isinstance(rule.trait, type):
        return replace(rule, trait=swapped.get(rule.trait, rule.trait))
    return swapped.get(rule, rule) if isinstance(rule, type) else rule
