"""Ideas, the links between them, and what can be said about a link."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

if TYPE_CHECKING:
    from oldgrowth.graph.retrievers import Retriever
    from oldgrowth.graph.search import Path

# Senses, as bits.
REACH = 1
SIGHT = 2
SOUND = 4
ALL_SENSES = REACH | SIGHT | SOUND

# The relations of containment. A system may invent others.
HOLDER = "holder"
CONTENTS = "contents"


class Idea:
    """A node of the graph. This base has no links, and answers to no name."""

    __slots__ = ()

    @property
    def label(self) -> str:
        """What prose calls it, without an article: `red box`."""
        return "something"

    @property
    def is_proper(self) -> bool:
        """Whether its label takes no article."""
        return True

    @property
    def words(self) -> frozenset[str]:
        """The lower-case words by which a player may name it."""
        return frozenset()

    def has(self, trait: type) -> bool:
        return isinstance(self, trait)

    def links(self, path: "Path", retriever: "Retriever") -> Iterable["Link"]:
        """Where a search that came here by `path` can go next."""
        return ()

    def annotations(self, link: "Link", path: "Path", retriever: "Retriever") -> tuple["Annotation", ...]:
        """What it has to say about a link from or to itself, by which `path` is about to go on."""
        return ()


class Concept(Idea):
    """An idea with no body, such as a memory."""

    def __init__(self, label: str) -> None:
        self._label = label

    @property
    def label(self) -> str:
        return self._label

    @property
    def words(self) -> frozenset[str]:
        return frozenset(self._label.casefold().split())

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._label == other._label

    def __hash__(self) -> int:
        return hash(self._label)


class Link:
    __slots__ = ("distance_m", "relation", "source", "target")

    def __init__(self, source: Idea, target: Idea, relation: str, distance_m: float = 0.0) -> None:
        self.source = source
        self.target = target
        self.relation = relation
        self.distance_m = distance_m


@dataclass(frozen=True, slots=True)
class Sound:
    """A noise. `text` is what it sounds like: `a crash`. It carries twice as far for every 6 decibels."""

    text: str
    decibels: int = 60

    @property
    def range_m(self) -> int:
        return 1 << (self.decibels - 30) // 6 if self.decibels >= 30 else 0

    def template(self) -> str:
        return f"You hear {self.text} {{direction}}."


@dataclass(frozen=True, slots=True)
class Speech(Sound):
    """A sound whose `text` is a whole template: `{Actor} {say}, "{words}"`."""

    def template(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Notification:
    """Something that happened, as it leaves its source or as it reaches a receiver."""

    verb: str
    sight: str | None
    sound: Sound | None
    roles: Mapping[str, object]


class Annotation:
    """A fact about a link. Subclass it to stop senses there, or to change what passes."""

    blocks: ClassVar[int] = 0
    # Why a hand is stopped. `barrier` is the idea that gave the annotation, and `thing` what was wanted.
    reason: ClassVar[str] = "{Barrier} {be} in the way."

    def __init__(self, barrier: Idea) -> None:
        self.barrier = barrier

    def alter(self: Self, notification: Notification) -> Notification:
        return notification
