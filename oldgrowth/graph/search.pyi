from collections.abc import Iterator

from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever

def search(start: Idea, retriever: Retriever) -> Iterator[Path]:
    """Yields a path to each idea that the retriever keeps, fewest links first."""
