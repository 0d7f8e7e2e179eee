from collections.abc import Sequence

from oldgrowth.state.positions import Area, Point

def nearest_in(area: Area, point: Sequence[int]) -> tuple[int, int]: ...
def apart_m(a: Sequence[int], b: Sequence[int]) -> int:
    """Along the ground, to the nearest metre."""

def gap_m(point: Point | None, area: Area | None) -> int:
    """0 if either is missing, as in a room."""

def area_round(a: Sequence[int], b: Sequence[int], margin_m: int) -> Area: ...
def overlap(a: Area, b: Area) -> bool: ...
def common_part(a: Area, b: Area) -> Area: ...
def part_way(start: Point, end: Sequence[int], share: int, whole: int) -> Point:
    """The square metre that a straight walk has reached."""
