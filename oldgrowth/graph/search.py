"""The one traversal."""

from collections import deque
from collections.abc import Iterator
from typing import TypeVar

from oldgrowth.graph.ideas import ALL_SENSES, Annotation, Idea, Link
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.limits import MAX_PATH_LINKS, MAX_PATHS

A = TypeVar("A", bound=Annotation)


class Path:
    """The way from a search's start to `target`. `ideas` is all that it visits, in order."""

    __slots__ = ("annotations", "distance_m", "ideas", "link", "senses", "target")

    def __init__(
        self,
        ideas: tuple[Idea, ...],
        link: Link | None = None,
        distance_m: float = 0.0,
        annotations: tuple[Annotation, ...] = (),
        senses: int = ALL_SENSES,
    ) -> None:
        self.ideas = ideas
        self.target = ideas[-1]
        self.link = link
        self.distance_m = distance_m
        self.annotations = annotations
        self.senses = senses

    def of(self, annotation: type[A]) -> list[A]:
        """Its annotations of one class, from the start onward."""
        return [found for found in self.annotations if isinstance(found, annotation)]


def search(start: Idea, retriever: Retriever) -> Iterator[Path]:
    """Yields a path to each idea that the retriever keeps, fewest links first."""
    wanted, range_m, tests, _, _ = retriever
    queue = deque([Path((start,))])
    budget = MAX_PATHS
    while queue:
        path = queue.popleft()
        here = path.target
        for test in tests:
            if not test(here):
                break
        else:
            yield path
        if budget <= 0 or len(path.ideas) > MAX_PATH_LINKS:
            continue
        for link in here.links(path, retriever):
            there = link.target
            distance_m = path.distance_m + link.distance_m
            if distance_m > range_m or there in path.ideas:
                continue
            added = here.annotations(link, path, retriever) + there.annotations(link, path, retriever)
            senses = path.senses
            for annotation in added:
                senses &= ~annotation.blocks
            if senses & wanted or not wanted:
                queue.append(Path((*path.ideas, there), link, distance_m, path.annotations + added, senses))
                budget -= 1
                if budget == 0:
                    break
