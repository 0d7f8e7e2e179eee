"""What covers a zone: its ground, its ceiling, and when its grass was last cut.

A stroke, as the log holds it, is `{layer, area, patches}`: the area is wiped, and then each patch
`[west, south, east, north, value]` is painted. The same form says what was there before.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from oldgrowth.errors import StateError
from oldgrowth.limits import MAX_PAINT_PATCHES
from oldgrowth.state.positions import Area
from oldgrowth.state.regions import Regions

GROUND, CEILING, CUT = LAYERS = ("ground", "ceiling", "cut")
# Checkpoints hold the places of names in these, so new ones go at the end.
SURFACES = (
    "grass",
    "road",
    "sand",
    "sea",
    "river",
    "lake",
    "earth",
    "rock",
    "floor",
    "wall",
    "bridge",
    "path",
)
CEILINGS = ("sky", "roof", "cave")
_NAMES = {GROUND: SURFACES, CEILING: CEILINGS}

Patch = Sequence[Any]


class Painting:
    def __init__(self) -> None:
        self.ground, self.ceiling, self.cut = Regions(), Regions(), Regions()

    def __bool__(self) -> bool:
        return bool(self.ground or self.ceiling or self.cut)

    def layer(self, name: str) -> Regions:
        return {GROUND: self.ground, CEILING: self.ceiling, CUT: self.cut}[name]

    def apply(self, stroke: Mapping[str, Any]) -> None:
        regions, names = self.layer(stroke["layer"]), _NAMES.get(stroke["layer"])
        west, south, east, north = stroke["area"]
        regions.paint(west, south, east, north, 0)
        for west, south, east, north, value in stroke["patches"]:
            regions.paint(west, south, east, north, names.index(value) if names else value)

    def stroke_over(self, layer: str, area: Area) -> dict[str, Any]:
        """The stroke that would paint an area as it is now."""
        west, south, east, north = area
        try:
            patches = self.layer(layer).patches(west, south, east, north, MAX_PAINT_PATCHES)
        except OverflowError:
            raise StateError(
                f"one stroke may cover {MAX_PAINT_PATCHES:,} patches at most; paint it in parts"
            ) from None
        names = _NAMES.get(layer)
        named = [(*patch[:4], names[patch[4]]) for patch in patches] if names else patches
        return {"layer": layer, "area": tuple(area), "patches": tuple(named)}

    def shows(self, stroke: Mapping[str, Any]) -> bool:
        """Whether an area is as a stroke left it."""
        fresh = Painting()
        fresh.apply(stroke)
        layer, area = stroke["layer"], stroke["area"]
        return fresh.stroke_over(layer, area) == self.stroke_over(layer, area)


# What a zone has until it is painted. Nothing writes to it.
BLANK = Painting()
