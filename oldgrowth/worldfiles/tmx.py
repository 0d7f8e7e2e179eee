"""Reading Tiled's files: as much of TMX as says where the walls, the named places and the warps are."""

import base64
import binascii
import posixpath
import sys
import zlib
from array import array
from collections.abc import Iterator, Mapping
from math import isfinite
from typing import NamedTuple
from xml.etree.ElementTree import Element

import zstandard

from oldgrowth.errors import WorldError
from oldgrowth.limits import MAX_MAP_TILES
from oldgrowth.worldfiles.markup import parse_xml

Cell = tuple[int, int]
Properties = dict[str, str]

_FLIPS = 0xF0000000
_WALL_PROPERTIES = ("collision", "collides", "collide", "solid", "blocked", "wall")
_MAX_GROUP_DEPTH = 32


class Marker(NamedTuple):
    """An object. Its edges are in tiles, and need not be whole."""

    name: str
    type: str
    left: float
    top: float
    right: float
    bottom: float
    properties: Properties


class Drawing(NamedTuple):
    """An infinite map's cells may be negative, and `origin` is then its top left."""

    origin: Cell
    columns: int
    rows: int
    walls: set[Cell]
    markers: list[Marker]
    properties: Properties


def is_true(value: str | None) -> bool:
    return (value or "").strip().lower() in ("true", "1", "yes")


def read_tmx(path: str, files: Mapping[str, bytes]) -> Drawing:
    """Raises WorldError with the cause, for the caller to put the file's name to."""
    root = parse_xml(files[path], "map")
    if (orientation := root.get("orientation", "orthogonal")) not in ("orthogonal", "isometric"):
        raise WorldError(f"{orientation[:40]} maps are not supported; make it orthogonal")
    return _Reader(path, root, files).drawing()


def _number(element: Element, name: str, default: float | None = None) -> float:
    text = element.get(name)
    if text is None and default is None:
        raise WorldError(f"<{element.tag}> has no {name}")
    try:
        value = float(text if text is not None else default or 0)
    except ValueError:
        value = float("nan")
    if not isfinite(value):
        raise WorldError(f"the {name} of <{element.tag}> is {str(text)[:40]!r}, which is not a number")
    return value


def _size(element: Element, name: str, default: int | None = None) -> int:
    if (value := _number(element, name, default)) < 1 or value != int(value):
        raise WorldError(f"the {name} of <{element.tag}> must be a whole number, 1 or more")
    return int(value)


def _properties(element: Element) -> Properties:
    found = element.iterfind("properties/property")
    return {
        each.get("name", "").strip().lower(): each.get("value", each.text or "").strip() for each in found
    }


class _Reader:
    def __init__(self, path: str, root: Element, files: Mapping[str, bytes]) -> None:
        self.path, self.root, self.files = path, root, files
        self.is_infinite = is_true(root.get("infinite"))
        self.tile_width, self.tile_height = _size(root, "tilewidth", 1), _size(root, "tileheight", 1)
        if root.get("orientation") == "isometric":  # whose objects are measured in tile heights both ways
            self.tile_width = self.tile_height
        self.solid: set[int] = set()
        self.walls: set[Cell] = set()
        self.bounds: tuple[int, int, int, int] | None = None
        self.markers: list[Marker] = []

    def drawing(self) -> Drawing:
        if not self.is_infinite:
            self._cover(0, 0, _size(self.root, "width"), _size(self.root, "height"))
        for tileset in self.root.iterfind("tileset"):
            self._read_tileset(tileset)
        self._read_layers(self.root, False, 0)
        if self.bounds is None:
            raise WorldError("the map is empty; draw something in it")
        left, top, right, bottom = self.bounds
        return Drawing(
            (left, top), right - left, bottom - top, self.walls, self.markers, _properties(self.root)
        )

    def _cover(self, column: int, row: int, columns: int, rows: int) -> None:
        """Tiles keep the numbers that Tiled shows, unless some of those are negative."""
        left, top, right, bottom = self.bounds or (0, 0, column + columns, row + rows)
        left, top = min(left, column), min(top, row)
        right, bottom = max(right, column + columns), max(bottom, row + rows)
        self.bounds = left, top, right, bottom
        if (right - left) * (bottom - top) > MAX_MAP_TILES:
            raise WorldError(
                f"the map is {right - left:,} by {bottom - top:,}; it may have {MAX_MAP_TILES:,} tiles at most"
            )

    def _external(self, source: str, what: str, tag: str) -> Element:
        """By its path from the map; or by its name alone, since maps are often copied without their folders."""
        source, folder = source.replace("\\", "/"), posixpath.dirname(self.path)
        paths = (
            posixpath.normpath(posixpath.join(folder, each)) for each in (source, posixpath.basename(source))
        )
        if not source.lower().endswith((".tsx", ".tx")):
            raise WorldError(
                f'{what} "{source}" is not XML; save it from Tiled as .{"tsx" if tag == "tileset" else "tx"}'
            )
        if (path := next((path for path in paths if path in self.files), None)) is None:
            raise WorldError(f'{what} "{source}" is missing from maps/ and {what}s/; put it beside the map')
        try:
            return parse_xml(self.files[path], tag)
        except WorldError as error:
            raise WorldError(f'{what} "{source}": {error}') from None

    def _read_tileset(self, tileset: Element) -> None:
        first = _size(tileset, "firstgid", 1)
        if source := tileset.get("source"):
            tileset = self._external(source, "tileset", "tileset")
        for tile in tileset.iterfind("tile"):
            properties = _properties(tile)
            is_barred = any(
                properties.get(key, "").lower() in ("false", "0") for key in ("walkable", "passable")
            )
            if is_barred or any(is_true(properties.get(key)) for key in _WALL_PROPERTIES):
                self.solid.add(first + int(_number(tile, "id")))

    def _read_layers(self, parent: Element, are_walls: bool, depth: int) -> None:
        if depth > _MAX_GROUP_DEPTH:
            raise WorldError(f"layer groups may be nested {_MAX_GROUP_DEPTH} deep at most")
        for layer in parent:
            name = layer.get("name", "")
            is_walls = are_walls or name.strip().lower() in ("collision", "collisions")
            try:
                if layer.tag == "layer":
                    self._read_tiles(layer, is_walls)
                elif layer.tag == "objectgroup":
                    for each in layer.iterfind("object"):
                        self._read_object(each, is_walls)
            except WorldError as error:
                raise WorldError(f'layer "{name}": {error}') from None
            if layer.tag == "group":
                self._read_layers(layer, is_walls, depth + 1)

    def _read_tiles(self, layer: Element, is_walls: bool) -> None:
        if (data := layer.find("data")) is None:
            raise WorldError("it has no <data>")
        for part in data.findall("chunk") if self.is_infinite else [data]:
            sized = part if self.is_infinite else layer if layer.get("width") else self.root
            left, top = (int(_number(sized, axis, 0)) for axis in "xy")
            columns, rows = _size(sized, "width"), _size(sized, "height")
            self._cover(left, top, columns, rows)
            gids = _gids(data, part, columns * rows)
            if len(gids) != columns * rows:
                count = f"{len(gids):,}" if len(gids) < columns * rows else "more"
                raise WorldError(f"{columns} by {rows} needs {columns * rows:,} tiles, and it has {count}")
            for index, gid in enumerate(gids) if is_walls or self.solid else ():
                if gid & ~_FLIPS and (is_walls or gid & ~_FLIPS in self.solid):
                    self.walls.add((left + index % columns, top + index // columns))

    def _read_object(self, element: Element, is_walls: bool) -> None:
        properties = _properties(element)
        if source := element.get("template"):
            base = self._external(source, "template", "template").find("object")
            if base is not None:
                properties, element = (
                    _properties(base) | properties,
                    Element("object", base.attrib | element.attrib),
                )
        left, top = _number(element, "x", 0) / self.tile_width, _number(element, "y", 0) / self.tile_height
        wide, deep = (
            _number(element, "width", 0) / self.tile_width,
            _number(element, "height", 0) / self.tile_height,
        )
        if element.get("gid"):  # a tile object hangs from its bottom left
            top -= deep or 1
        kind = element.get("type") or element.get("class") or ""
        marker = Marker(
            element.get("name", "").strip(),
            kind.strip().lower(),
            left,
            top,
            left + wide,
            top + deep,
            properties,
        )
        if is_walls:
            self.walls.update(cells_of(marker))
        else:
            self.markers.append(marker)


def cells_of(marker: Marker) -> Iterator[Cell]:
    """Those whose middles it covers; or, if it is too small for that, the one that its own middle is in."""
    spans = []
    for low, high in ((marker.left, marker.right), (marker.top, marker.bottom)):
        span = range(int(-((0.5 - low) // 1)), int(-((0.5 - high) // 1)))
        spans.append(span or range(int((low + high) / 2 // 1), int((low + high) / 2 // 1) + 1))
    if (spans[0].stop - spans[0].start) * (spans[1].stop - spans[1].start) > MAX_MAP_TILES:
        raise WorldError(f'the object "{marker.name}" is larger than any map')
    return ((column, row) for row in spans[1] for column in spans[0])


def _gids(data: Element, part: Element, expected: int) -> "array[int] | list[int]":
    encoding, compression, text = data.get("encoding"), data.get("compression") or None, part.text or ""
    try:
        if encoding is None:
            return [int(tile.get("gid", "0")) for tile in part.iterfind("tile")]
        if encoding == "csv":
            return [int(gid) for gid in text.replace(",", " ").split()]
    except ValueError:
        raise WorldError("it has a tile that is not a number") from None
    if encoding != "base64" or compression not in (None, "gzip", "zlib", "zstd"):
        raise WorldError(f"the encoding {(compression or encoding)[:40]!r} is not one of Tiled's")
    try:
        packed, most = base64.b64decode("".join(text.split()), validate=True), 4 * expected + 4
        if compression == "zstd":
            packed = zstandard.ZstdDecompressor().stream_reader(packed).read(most)
        elif compression:
            packed = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, most)
        gids = array("I", packed)
    except (binascii.Error, ValueError, zlib.error, zstandard.ZstdError):
        raise WorldError(f"its {compression or encoding} data is damaged") from None
    if sys.byteorder == "big":
        gids.byteswap()
    return gids
