"""From `maps/*.tmx` to tile zones."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from oldgrowth.engine.act import Act
from oldgrowth.entities.moving import admitted
from oldgrowth.errors import Refusal, StateError, WorldError
from oldgrowth.language.plain import plain_line
from oldgrowth.language.templates import render
from oldgrowth.state.painting import CEILING, GROUND
from oldgrowth.state.positions import check_name
from oldgrowth.worldfiles.tmx import Cell, Drawing, Marker, cells_of, is_true, read_tmx


@dataclass(frozen=True)
class TileMap:
    name: str
    columns: int
    rows: int
    walls: list[tuple[int, int, int, int, str]]
    places: dict[str, dict[str, Any]]
    warps: dict[str, str]
    prose: dict[str, str]
    is_outdoors: bool

    def draw(self, act: Act) -> None:
        """Does nothing if the zone is as this file last left it, so that builders' changes outlive a reload."""
        zone, drawn = act.find(self.name), xxh3_64_hexdigest(orjson.dumps(self))
        if zone is None or zone.get("drawn") == drawn:
            return
        whole = 0, 0, self.columns - 1, self.rows - 1
        old = 0, 0, max(self.columns, zone.columns) - 1, max(self.rows, zone.rows) - 1
        floor, roof = ([] if self.is_outdoors else [(*whole, paint)] for paint in ("floor", "roof"))
        act._scope.journal.paint(zone.number, GROUND, old, [*floor, *self.walls])
        act._scope.journal.paint(zone.number, CEILING, old, roof)
        state = {"columns": self.columns, "rows": self.rows, "places": self.places, "warps": self.warps}
        for key, value in {**state, **self.prose, "drawn": drawn}.items():
            setattr(zone, key, value)
        for number in act._scope.table.within(zone.number, *old, act._scope.table.load(zone.number)) or ():
            point = act._scope.table.point(number)
            if point is not None and (point[0] >= self.columns or point[1] >= self.rows):
                raise StateError(
                    f"the map has shrunk, and {act._scope.state.name_of(number)} would be off it; move it first"
                )

    def check_warps(self, act: Act) -> None:
        for at, target in self.warps.items():
            try:
                if act.find(target.partition("#")[0]):
                    admitted(act._scope, target)
            except (Refusal, StateError) as error:
                reason = render(error.template, error.values, None) if isinstance(error, Refusal) else error
                raise StateError(f"the warp at {at} leads nowhere: {reason}") from None


def read_maps(files: Mapping[str, bytes]) -> tuple[dict[str, TileMap | None], list[str]]:
    """Each map by name, or None for one that is refused; and the mistakes."""
    drawings: dict[str, Drawing | None] = {}
    paths, mistakes = {}, []
    for path in files:
        folder, file = posixpath.split(path)
        if folder == "maps" and file.lower().endswith(".tmx"):
            name = file[:-4]
            try:
                paths[check_name(name)] = path
                drawings[name] = None
                drawings[name] = read_tmx(path, files)
            except (WorldError, StateError) as error:
                mistakes.append(plain_line(f"{path}: {error}"))
    maps: dict[str, TileMap | None] = dict.fromkeys(drawings)
    for name, drawing in drawings.items():
        try:
            maps[name] = drawing and _tile_map(name, drawing, drawings)
        except WorldError as error:
            mistakes.append(plain_line(f"{paths[name]}: {error}"))
    return maps, mistakes


def _tile_map(name: str, drawing: Drawing, drawings: Mapping[str, Drawing | None]) -> TileMap:
    def on_map(cells: list[Cell]) -> list[Cell]:
        shifted = ((column - drawing.origin[0], row - drawing.origin[1]) for column, row in cells)
        return [
            (column, row)
            for column, row in shifted
            if 0 <= column < drawing.columns and 0 <= row < drawing.rows
        ]

    places: dict[str, dict[str, Any]] = {}
    warps, walls = dict[str, str](), set(on_map(list(drawing.walls)))
    for marker in drawing.markers:
        cells = on_map(list(cells_of(marker))) if marker.name or marker.type == "warp" else []
        if marker.type == "warp":
            if not cells:
                raise WorldError(f'the warp "{marker.name}" is off the map')
            warps |= {f"{column},{row}": _destination(name, marker, drawings) for column, row in cells}
            walls.difference_update(cells)  # a door is often drawn in the wall
        if cells and marker.name:
            places.setdefault(marker.name, _place(marker, cells, walls))
    prose: dict[str, str] = {
        key: drawing.properties[key] for key in ("title", "description") if key in drawing.properties
    }
    is_outdoors = is_true(drawing.properties.get("outdoors"))
    return TileMap(name, drawing.columns, drawing.rows, _runs(walls), places, warps, prose, is_outdoors)


def _place(marker: Marker, cells: list[Cell], walls: set[Cell]) -> dict[str, Any]:
    """Its point is the open tile that is nearest to its middle."""
    (left, top), (right, bottom) = cells[0], cells[-1]
    point = min(
        cells, key=lambda c: (c in walls, abs(2 * c[0] - left - right) + abs(2 * c[1] - top - bottom))
    )
    area = {"area": (left, top, right, bottom)} if len(cells) > 1 and marker.type != "warp" else {}
    return {"point": point, "description": marker.properties.get("description", ""), **area}


def _destination(name: str, warp: Marker, drawings: Mapping[str, Drawing | None]) -> str:
    """`dest_map` may also be a room, or open ground."""
    what, properties = f'the warp "{warp.name}"' if warp.name else "a warp", warp.properties
    target = posixpath.basename(properties.get("dest_map", "")).removesuffix(".tmx") or name
    if "dest_x" not in properties and "dest_y" not in properties and target not in drawings:
        return target
    try:
        x, y = (float(properties[key]) for key in ("dest_x", "dest_y"))
        x, y = int(x), int(y)
    except (KeyError, ValueError, OverflowError):
        raise WorldError(f"{what} needs the properties dest_x and dest_y, in whole tiles") from None
    left, top = far.origin if (far := drawings.get(target)) else (0, 0)
    if x < left or y < top:
        raise WorldError(f"{what} leads to {x},{y}, which is off the map {target}")
    return f"{target}#{x - left},{y - top}"


def _runs(walls: set[Cell]) -> list[tuple[int, int, int, int, str]]:
    """Walls as strips, each within a row."""
    runs = []
    in_rows = enumerate(sorted(walls, key=lambda cell: cell[::-1]))
    for (_, row), run in groupby(in_rows, lambda entry: (entry[1][0] - entry[0], entry[1][1])):
        columns = [column for _, (column, _) in run]
        runs.append((columns[0], row, columns[-1], row, "wall"))
    return runs
