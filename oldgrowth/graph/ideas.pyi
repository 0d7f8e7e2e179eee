from collections.abc import Iterable, Sequence
from typing import Any, TypeVar, final

from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.senses import Annotation

_A = TypeVar("_A", bound=Annotation)

class Idea:
    """A node of the graph. This base has no links, and answers to no name."""

    @property
    def number(self) -> int:
        """An entity's number, and 0 for any other idea."""

    @property
    def label(self) -> str:
        """What prose calls it, without an article: `red box`."""

    @property
    def is_proper(self) -> bool:
        """Whether its label takes no article."""

    def has(self, trait: type) -> bool: ...
    def answers_to(self, words: frozenset[str]) -> bool:
        """Whether a player could name it by all of these lower-case words."""

    def links(self, path: Path, retriever: Retriever) -> Iterable[Link]:
        """Where a search that came here by `path` can go next."""

    def annotations(self, link: Link, path: Path, retriever: Retriever) -> tuple[Annotation, ...]:
        """What it says about a link from, to or by way of itself, along which `path` is about to go on."""

    def seen_through(self, annotations: Sequence[Annotation]) -> Idea | None:
        """How it looks through these annotations, the nearest to it first. None: it cannot be seen."""

@final
class Link:
    source: Idea
    target: Idea
    relation: str
    distance_m: float
    way: str  # a direction, if it has one
    via: Idea | None  # something that stands in the link, such as a door, and may annotate it
    annotations: tuple[Annotation, ...]  # its own, before any idea adds more

    def __init__(
        self,
        source: Idea,
        target: Idea,
        relation: str,
        distance_m: float = 0,
        *,
        way: str = "",
        via: Idea | None = None,
        annotations: Iterable[Annotation] = (),
    ) -> None: ...

@final
class Path:
    """The way from a search's `start` to `target`."""

    start: Idea
    target: Idea
    seen: Idea  # the target as it looks from the start
    before: Path | None  # this path, less its last link
    link: Link | None  # the last link
    length: int
    distance_m: float
    annotations: tuple[Annotation, ...]
    senses: int  # those that get all the way
    damping_db: int
    is_carried: bool  # it stays within what its start holds
    is_disguised: bool
    memo: dict[Any, Any]  # shared by the whole search, for annotators to keep what they work out

    @property
    def links(self) -> list[Link]: ...
    def of(self, annotation: type[_A]) -> list[_A]:
        """Its annotations of one class, from the start onward."""
