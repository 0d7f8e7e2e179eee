"""The surroundings, drawn in text with north at the top."""

from collections.abc import Sequence

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import veil_over
from oldgrowth.graph.ideas import Path
from oldgrowth.language.compass import BEARINGS
from oldgrowth.rules.traits import Living, Player
from oldgrowth.space.bodies import Gateway, Pitfall, Solid, footprint
from oldgrowth.space.ground import Tiles, bounds_of, zone_of
from oldgrowth.space.nature import painting_of
from oldgrowth.space.seen import visible_things
from oldgrowth.space.views import glance
from oldgrowth.space.ways import warps_of
from oldgrowth.state.painting import SURFACES
from oldgrowth.state.positions import Area, Point

_STEP_M = 4
_COLUMNS, _ROWS = 31, 17
_GROUNDS = dict(zip(SURFACES, ".=:~~~,^_#H-", strict=True))
_THIN = (
    "path",
    "road",
    "river",
    "bridge",
    "wall",
)  # drawn wherever they touch a cell, and not only its middle
_TALL_M = 3


def chart(viewer: Entity, step_m: int | None = None) -> list[str]:
    """Lines of text, with a key at the end. Empty if the viewer can see nothing to draw."""
    return chart_of(viewer, glance(viewer), step_m)


def chart_of(viewer: Entity, seen: Sequence[Path], step_m: int | None = None) -> list[str]:
    if veil_over(viewer) is not None:
        return []
    if (found := zone_of(viewer)) is None:
        return _rooms(viewer)
    zone, point = found
    sheet = _Sheet(zone, point, 1 if zone.has(Tiles) else step_m or _STEP_M)
    sheet.draw_ground()
    sheet.draw_things(seen)
    return sheet.lines()


class _Sheet:
    def __init__(self, zone: Entity, middle: Point, step_m: int) -> None:
        self.zone, self.middle, self.step_m = zone, middle, step_m
        self.west, self.south = (
            at - cells // 2 * step_m - step_m // 2
            for at, cells in zip(middle, (_COLUMNS, _ROWS), strict=False)
        )
        if zone.has(Tiles):  # as much of the map as will fit
            self.west = max(0, min(self.west, zone.columns - _COLUMNS))
            self.south = max(0, min(self.south, zone.rows - _ROWS))
        self.cells: dict[tuple[int, int], tuple[str, str]] = {}  # each one's sign, and what that means

    def mark(self, area: Area, sign: str, meaning: str) -> None:
        west, south, east, north = (
            (edge - origin) // self.step_m
            for edge, origin in zip(area, (self.west, self.south) * 2, strict=True)
        )
        for column in range(max(west, 0), min(east + 1, _COLUMNS)):
            for row in range(max(south, 0), min(north + 1, _ROWS)):
                self.cells[column, row] = sign, meaning

    def draw_ground(self) -> None:
        ground, step_m = painting_of(self.zone).ground, self.step_m
        _, _, last_x, last_y = bounds_of(self.zone)
        values = ground.sample(self.west, self.south, step_m, _COLUMNS, _ROWS)
        crowds = self.zone._scope.table.density(
            self.zone.number, self.west, self.south, step_m, _COLUMNS, _ROWS
        )
        for index, value in enumerate(values):
            row, column = divmod(index, _COLUMNS)
            x, y = self.west + column * step_m + step_m // 2, self.south + row * step_m + step_m // 2
            if 0 <= x <= last_x and 0 <= y <= last_y:
                surface = SURFACES[value]
                for thin in _THIN if step_m > 1 else ():
                    surface = (
                        thin
                        if ground.nearest(SURFACES.index(thin), x, y, (step_m - 1) // 2 or 1)
                        else surface
                    )
                is_wooded = surface == "grass" and crowds[index] and self._has_scattered(x, y)
                self.cells[column, row] = is_wooded or (
                    _GROUNDS[surface],
                    "water" if _GROUNDS[surface] == "~" else surface,
                )
        for warp in warps_of(self.zone):
            if warp.area:
                self.mark(warp.area, ">", "way out")

    def _has_scattered(self, x: int, y: int) -> tuple[str, str] | None:
        """Woods are part of the lie of the land, and are drawn farther than single trees are told apart."""
        scope = self.zone._scope
        near = scope.table.near(self.zone.number, (x, y, 0), self.step_m * 0.75, 1, False)
        is_tall = near and Entity(scope, near[0][1]).get("height", 0) >= _TALL_M
        return ("T", "tree") if is_tall else None

    def draw_things(self, seen: Sequence[Path]) -> None:
        marks = []
        for thing in visible_things(seen):
            place = thing.place
            if (
                place
                and place.point
                and place.holder == self.zone.name
                and (thing.holder == self.zone or thing.has(Living))
            ):
                rank, sign, meaning = _sign(thing)
                x, y, _ = place.point
                marks.append(
                    (rank, footprint(thing, place.point) if thing.has(Solid) else (x, y, x, y), sign, meaning)
                )
        for _, area, sign, meaning in sorted(marks):
            self.mark(area, sign, meaning)
        self.mark((*self.middle[:2], *self.middle[:2]), "@", "you")

    def lines(self) -> list[str]:
        rows = range(_ROWS) if self.zone.has(Tiles) else reversed(range(_ROWS))
        drawn = [
            " ".join(self.cells.get((column, row), " ")[0] for column in range(_COLUMNS)).rstrip()
            for row in rows
        ]
        drawn = [line for line in drawn if line]
        indent = min(len(line) - len(line.lstrip()) for line in drawn)
        key = [
            f"{sign} {meaning}"
            for sign, meaning in sorted(dict(self.cells.values()).items(), key=lambda k: k[1] != "you")
        ]
        scale = "one tile" if self.zone.has(Tiles) else f"{self.step_m:,} m"
        return [*(line[indent:] for line in drawn), "  ".join(key), f"North is up, and each sign is {scale}."]


def _sign(thing: Entity) -> tuple[int, str, str]:
    """Where two things share a cell, the one of higher rank is drawn."""
    if thing.has(Living):
        return (
            (6, "P", "person")
            if thing.has(Player) or thing.is_proper or thing.get("jobs")
            else (5, "a", "animal")
        )
    if thing.has(Gateway):
        return 4, ">", "way out"
    if thing.has(Pitfall):
        return 3, "o", "hole"
    if thing.has(Solid):
        return 2, "#", "wall"
    return (0, "T", "tree") if thing.get("height", 0) >= _TALL_M else (1, "*", "something")


def _rooms(viewer: Entity) -> list[str]:
    """The room, and a stroke for each exit."""
    room = viewer.place and viewer.find(viewer.place.holder)
    exits = room.get("exits", {}) if room else {}
    if not exits:
        return []
    grid = [[" "] * 9 for _ in range(5)]
    grid[2][4] = "@"
    for way, (east, north) in BEARINGS.items():
        if way in exits:
            grid[2 - north][4 + 2 * east] = (
                "|" if not east else "-" if not north else "/" if east == north else "\\"
            )
            grid[2 - 2 * north][4 + 4 * east] = "o"
    others = [way for way in exits if way not in BEARINGS]
    lines = [line for row in grid if (line := "".join(row).rstrip())]
    return [*lines, "@ you  o beyond an exit" + (f"  (also {', '.join(others)})" if others else "")]
