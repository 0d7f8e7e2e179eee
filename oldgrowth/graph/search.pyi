from collections.abc import Iterator
from typing import Any

from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever

def search(start: Idea, retriever: Retriever, memo: dict[Any, Any] | None = None) -> Iterator[Path]:
    """Yields a path to each idea that the retriever keeps, fewest links first. All the paths share `memo`."""
