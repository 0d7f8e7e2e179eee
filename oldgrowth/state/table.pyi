from collections.abc import Sequence

from oldgrowth.state.positions import Point

PAGE_ENTITIES: int

class Table:
    """Entities by number. Holder 0 is nowhere. A number that is not in the table raises KeyError."""

    def __len__(self) -> int: ...
    def define_kind(self, kind: int, salt: int, is_person: bool = False) -> None:
        """`salt` stands for the kind in the digest, which so does not depend on how kinds are numbered."""

    def add(self, number: int, kind: int, born: int, holder: int, point: Point | None) -> None: ...
    def remove(self, number: int) -> None: ...
    def move(self, number: int, holder: int, point: Point | None) -> None: ...
    def set_kind(self, number: int, kind: int) -> None: ...
    def set_touched(self, number: int, touched: bool) -> None: ...
    def set_marks(self, number: int, which: int, marks: int) -> None:
        """Of the marks `which`, it now has just `marks`."""

    def is_person(self, number: int) -> bool: ...
    def scatter(self, first: int, count: int, kind: int, holder: int, area: Sequence[int], seed: int) -> None:
        """Adds `count` untouched records, numbered from `first`."""

    def strays(self, first: int, count: int, kind: int, holder: int, area: Sequence[int], seed: int) -> int:
        """How many records of a scatter are no longer as it left them."""

    def remove_range(self, first: int, count: int) -> None: ...
    def kind(self, number: int) -> int:
        """0 if there is no such entity."""

    def born(self, number: int) -> int: ...
    def holder(self, number: int) -> int: ...
    def point(self, number: int) -> Point | None: ...
    def count(self, kind: int) -> int: ...
    def load(self, holder: int) -> int:
        """How many things it holds, with or without coordinates."""

    def inside(self, holder: int, kinds: bytes | None = None, marks: int = 0) -> list[int]:
        """What it holds without coordinates, by number."""

    def near(
        self,
        holder: int,
        point: Point,
        radius_m: float,
        limit: int,
        touched: bool,
        kinds: bytes | None = None,
        marks: int = 0,
    ) -> list[tuple[float, int]]:
        """The (distance, number) of the `limit` nearest touched, or untouched, things; sorted."""

    def within(
        self,
        holder: int,
        west: int,
        south: int,
        east: int,
        north: int,
        limit: int,
        touched: bool | None = None,
        kinds: bytes | None = None,
        marks: int = 0,
    ) -> list[int] | None:
        """What stands in a rectangle, edges included, by number. None: more than `limit` things do."""

    def count_people(
        self, holder: int, point: Point | None, radius_m: int, limit: int, needing: int, without: int = 0
    ) -> int:
        """How many, up to `limit`, have one of the marks `needing` (unless that is 0) and none of `without`."""

    def density(self, holder: int, west: int, south: int, step_m: int, columns: int, rows: int) -> list[int]:
        """How many things stand in each cell of a grid, a row at a time from `south`."""

    def digest(self) -> int: ...
    def used_pages(self) -> list[int]: ...
    def take_dirty_pages(self) -> list[int]:
        """The pages written since the last call."""

    def numbers(self, page: int, kinds: bytes | None = None, only_touched: bool = False) -> list[int]: ...
    def dump_page(self, page: int) -> bytes: ...
    def load_page(self, page: int, data: bytes) -> None: ...
