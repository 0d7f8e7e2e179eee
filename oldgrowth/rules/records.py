"""A record for each sort of rule that a system can declare."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from oldgrowth.language.grammar import Pattern, Phrase, Slot
from oldgrowth.rules.traits import Trait

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act
    from oldgrowth.rules.rulebook import Rulebook

Rule = Callable[..., None]
R = TypeVar("R", bound=Rule)


@dataclass(frozen=True)
class KindRule:
    name: str
    traits: tuple[type[Trait], ...]
    extends: str | None
    state: Mapping[str, Any]
    amends: bool = False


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

    @property
    def is_stock(self) -> bool:
        return self._module.startswith("oldgrowth.")

    @property
    def is_always_on(self) -> bool:
        """Whether it is one of our session, builder or admin verbs, which give way to a world's own."""
        return self.is_stock if self.role else self._module.startswith("oldgrowth.builtin.")

    @property
    def _module(self) -> str:
        return getattr(self.apply, "__module__", None) or ""

    def needs(self) -> list[str]:
        """The arguments that its rule has no default for."""
        _, *parameters = inspect.signature(self.apply).parameters.values()
        return [p.name for p in parameters if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]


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


class Offer(Reaction):
    pass


class Handler(Reaction):
    pass


@dataclass(frozen=True)
class Part(Reaction):
    """What a thing with the trait does once a deed is done, if it has this role in it."""

    role: str


@dataclass(frozen=True)
class Happening:
    """Something that rules announce in the middle of a deed, such as a death, and that `when` can wait for."""

    name: str
    roles: tuple[str, ...]


@dataclass(frozen=True)
class Activity:
    """The verb of intentions that a system queues by itself. Handlers may wait for it."""

    verb: str


@dataclass(frozen=True)
class Reservation:
    """A key of state that a system sets and deletes for its own ends, on entities of any kind."""

    key: str
    system: str


@dataclass(frozen=True)
class SmallDeed:
    """A verb that a stranger in a crowd need not be told of each time."""

    verb: str


@dataclass(frozen=True)
class Invariant:
    name: str
    check: Callable[[Any], object]


@dataclass(frozen=True)
class DeedInvariant:
    name: str
    check: Callable[[Any], object]
    verbs: tuple[str, ...]  # or none, for every verb and timer


@dataclass(frozen=True)
class Synonym:
    phrase: Phrase
    meaning: str


@dataclass(frozen=True)
class Hint:
    phrase: Phrase
    text: str
    is_stock: bool
    is_whole: bool  # or it is for a line that merely starts thus


@dataclass(frozen=True)
class Rewording:
    reword: Callable[[Any, str, str], str | None]


@dataclass(frozen=True)
class HelpPage:
    names: tuple[str, ...]
    text: str
    verbs: tuple[str, ...]


@dataclass(frozen=True)
class Refrain:
    sight: str
    then: str


@dataclass(frozen=True)
class Watcher:
    """Stands by while a verb is applied: `watch(act)` is a context manager, so it sees before and after."""

    verb: str
    watch: Callable[["Act"], AbstractContextManager[None]]


@dataclass(frozen=True)
class Reader:
    """Turns a world's data files into rules, once all others are gathered.

    `read(rulebook)` reports to `rulebook.mistakes`, may call `rulebook.add`, and its result is kept as
    `rulebook.data[name]`.
    """

    name: str
    read: Callable[["Rulebook"], object]


@dataclass(frozen=True)
class Contribution:
    """Something for the reader of that name to take into account, such as a new element of its format."""

    reader: str
    value: object


@dataclass(frozen=True)
class Declaration:
    """Something that a world starts with. It is applied once, and its key is kept for ever."""

    key: str
    apply: Callable[["Act"], object]
    where: str
    needs: str | None = None  # the key of one that must come first
    is_repeated: bool = False  # it is applied with every change of rules, and sees for itself what is new
    spec: Mapping[str, Any] | None = field(default=None, compare=False)  # what it says; see `engine.merging`
