"""The forest: a million trees between the hills and the sea, with the town in their midst."""

from collections.abc import Iterator, Sequence

from oldgrowth import HEAT, Act, Entity, Position, Retriever, provides
from oldgrowth.systems.forestry import Standing
from oldgrowth.systems.peace import Haven

from .world import world

OUTSIDE_THE_GATE = "forest#5000,4997"

Area = tuple[int, int, int, int]  # west, south, east and north


def corners(area: Area) -> tuple[str, str]:
    return f"forest#{area[0]},{area[1]}", f"forest#{area[2]},{area[3]}"


world.ground(
    "forest",
    aliases=["wood", "woods"],
    title="the Old Forest",
    description="The trunks go up like pillars, and the ground is soft with many autumns.",
    odour="Leaf mould, resin, and a thread of woodsmoke.",
    sounds="The wind is going through the tops of the trees.",
    scenery={
        "forest|wood|woods": "It goes on for days in every direction but east. There is enough for a hut.",
        "trunks|pillars|branches|leaves|canopy|bark": "They close overhead like a roof. An axe would fell one.",
        "ground|grass|earth|soil|floor": "Soft, and easy to dig. Where people often walk, it wears into a path.",
        "mushrooms|flowers|moss|birds": "They are getting on with their own affairs.",
    },
)

world.amend("tree", description="![It was here long before you](tree.svg), and it is in no hurry.")
world.amend("stump", description="![An axe did this](stump.svg).")
world.kind(
    "oak", extends="tree", aliases=["tree"], height=24, description="Its bark is as deeply folded as a field."
)
world.kind(
    "birch", extends="tree", aliases=["tree"], height=15, description="White, slender, and never quite still."
)
world.kind("pine", extends="tree", aliases=["tree"], height=28, description="It smells of resin, and creaks.")

TOWN = (4940, 4995, 5060, 5110)
COMMONS = (4880, 4850, 5120, 4994)
SOUTH_ROAD = (4995, 3000, 5005, 4999)
COAST_ROAD = (5000, 4947, 6400, 4957)
WEST_TRACK = (4300, 4948, 5000, 4956)
WATER_MEADOWS = (0, 4650, 6400, 4750)
MERE = (4080, 4840, 4320, 5080)
RING = (4960, 2940, 5040, 3020)
CRAG = (5560, 5380, 5760, 5560)
INN = (5003, 4925, 5035, 4950)
_OPEN = (TOWN, COMMONS, SOUTH_ROAD, COAST_ROAD, WEST_TRACK, WATER_MEADOWS, MERE, RING, CRAG)


def _without(area: Area, clearings: Sequence[Area]) -> Iterator[Area]:
    """An area as rectangles, less the clearings."""
    west, south, east, north = area
    if west > east or south > north:
        return
    for index, (left, low, right, high) in enumerate(clearings):
        if left <= east and west <= right and low <= north and south <= high:
            low, high = max(low, south), min(high, north)
            below, above = (west, south, east, low - 1), (west, high + 1, east, north)
            for part in (below, above, (west, low, left - 1, high), (right + 1, low, east, high)):
                yield from _without(part, clearings[index + 1 :])
            return
    yield area


def _strew(area: Area, clearings: Sequence[Area], **per_hectare: float) -> None:
    for part in _without(area, clearings):
        hectares = (part[2] - part[0] + 1) * (part[3] - part[1] + 1) / 10_000
        for kind, density in per_hectare.items():
            if count := round(density * hectares):
                world.scatter(kind, f"{kind} at {part[0]},{part[1]}", count, over=corners(part))


_strew((0, 0, 6399, 4649), _OPEN, oak=40, birch=65, deer=0.2, squirrel=0.4)
_strew((0, 4650, 6399, 5799), _OPEN, oak=80, birch=25)
_strew((0, 4650, 6399, 5799), (*_OPEN, (4850, 4850, 5150, 5150)), deer=0.3, squirrel=0.8)
_strew((0, 5800, 6399, 15999), _OPEN, pine=95, birch=10, boulder=0.3, deer=0.1, squirrel=0.4)
_strew(COMMONS, (SOUTH_ROAD, COAST_ROAD, WEST_TRACK, INN), tree=130)
world.scatter("tree", "west of the gate", 3, over=corners((4990, 4992, 4995, 4996)))
world.scatter("tree", "east of the gate", 3, over=corners((5005, 4992, 5010, 4996)))

world.thing(
    "gate",
    "town-gate",
    at="forest#5000,5000",
    adjectives=["town"],
    leads_to="gatehouse",
    traits=[Haven],
    safe_m=40,
    scenery={"leaves of oak": "Each is a foot thick, and neither has been shut since the hinges rusted."},
    description="![Two leaves of black oak](gate.svg) in a high stone wall. They stand open: you can enter.",
)
world.kind("town_wall", extends="wall", height=6, description="Grey stone, patched by every generation.")
world.paint("wall", "town", over=corners((4951, 5001, 5049, 5099)))
world.thing("town_wall", "southwest-wall", at="forest#4974,5000", width=49, depth=1)
world.thing("town_wall", "southeast-wall", at="forest#5026,5000", width=49, depth=1)
world.thing("town_wall", "west-wall", at="forest#4950,5050", width=1, depth=99)
world.thing("town_wall", "east-wall", at="forest#5050,5050", width=1, depth=99)
world.thing("town_wall", "north-wall", at="forest#5000,5100", width=101, depth=1)


def edge_of_the_wood(act: Act) -> Position | str:
    """Outside the gate; or, once the trees there have been felled, by the nearest that still stands."""
    gate = act.find("town-gate")
    if gate is not None:
        for path in act.search(Retriever(HEAT, 2000) & provides(Standing), gate):
            if path.distance_m <= 11:
                break
            if isinstance(path.target, Entity) and (place := path.target.place) and place.point:
                return Position(place.holder, (place.point[0], place.point[1] + 2, 0))
    return OUTSIDE_THE_GATE


world.arrival(edge_of_the_wood, carrying=["axe", "shovel"])
