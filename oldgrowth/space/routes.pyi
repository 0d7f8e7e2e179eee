from collections.abc import Iterable, Sequence

from oldgrowth.state.regions import Regions

class Terrain:
    """Where one can walk: within `bounds`, off the `solids`, and off each surface whose bit is in `barred`.

    Areas are (west, south, east, north), edges included. The point that a walker starts from is never in the way.
    """

    def __init__(
        self, ground: Regions, barred: int, solids: Iterable[Sequence[int]], bounds: Sequence[int]
    ) -> None: ...
    def first_block(self, start: Sequence[int], end: Sequence[int]) -> tuple[int, int] | None:
        """The first square metre that stops a straight walk."""

    def route(
        self, start: Sequence[int], area: Sequence[int], most_squares: int
    ) -> list[tuple[int, int]] | None:
        """The corners of a way into an area, and its end. None: the search found none within its limit."""
