class Regions:
    """A value under 2**31 for each square metre, 0 at first. Rectangles include their edges."""

    def __len__(self) -> int:
        """How many branches it holds, counting any that are no longer used and not yet swept away."""

    def __bool__(self) -> bool:
        """Whether any value is not 0."""

    def get(self, x: int, y: int) -> int: ...
    @property
    def values(self) -> int:
        """A bit for each value under 31 that is anywhere in it."""

    def paint(self, west: int, south: int, east: int, north: int, value: int) -> None: ...
    def patches(
        self, west: int, south: int, east: int, north: int, limit: int
    ) -> list[tuple[int, int, int, int, int]]:
        """All that is not 0 in an area, as rectangles with their values. Raises OverflowError past `limit`."""

    def nearest(self, value: int, x: int, y: int, radius_m: int) -> tuple[int, int] | None: ...
    def sample(self, west: int, south: int, step_m: int, columns: int, rows: int) -> bytes:
        """The value in the middle of each cell of a grid, a row at a time from `south`."""

    def digest(self) -> int: ...
    def dump(self) -> bytes:
        """Little-endian words: the root, and then each branch's four children. The top bit marks a leaf."""

    def load(self, data: bytes) -> None: ...
