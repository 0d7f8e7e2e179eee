import random

import pytest

from oldgrowth.limits import WORLD_SIZE_M
from oldgrowth.state.regions import Regions

LAST = WORLD_SIZE_M - 1


def test_a_uniform_area_costs_almost_nothing():
    regions = Regions()
    regions.paint(0, 0, LAST, LAST, 3)
    assert (len(regions), regions.get(LAST, 0)) == (0, 3)
    regions.paint(7, 7, 7, 7, 1)
    assert len(regions) == 20
    regions.paint(0, 0, 9, 9, 3)
    assert len(regions.dump()) == 4


def test_a_long_coast_costs_little():
    regions = Regions()
    regions.paint(6501, 3, 900_001, 900_001, 3)
    assert len(regions.dump()) < 20_000


@pytest.mark.parametrize("seed", range(20))
def test_regions_agree_with_a_plain_grid(seed):
    dice, regions, grid, side = random.Random(seed), Regions(), {}, 40
    origin = dice.choice([0, 1000, WORLD_SIZE_M // 2 - 20, WORLD_SIZE_M - side])
    cells = [(x, y) for x in range(origin, origin + side) for y in range(origin, origin + side)]
    for _ in range(30):
        (west, east), (south, north) = (sorted(origin + dice.randrange(side) for _ in "ab") for _ in "xy")
        value = dice.randrange(4)
        regions.paint(west, south, east, north, value)
        grid |= {(x, y): value for x in range(west, east + 1) for y in range(south, north + 1)}
    assert [regions.get(*cell) for cell in cells] == [grid.get(cell, 0) for cell in cells]

    x, y = dice.choice(cells)
    squares = [(a - x) ** 2 + (b - y) ** 2 for (a, b), value in grid.items() if value == 2]
    found = regions.nearest(2, x, y, 100)
    assert (found and (found[0] - x) ** 2 + (found[1] - y) ** 2) == min(squares, default=None)

    repainted, loaded = Regions(), Regions()
    for patch in regions.patches(0, 0, LAST, LAST, 10_000):
        repainted.paint(*patch)
    loaded.load(regions.dump())
    assert repainted.digest() == loaded.digest() == regions.digest()
    assert repainted.dump() == regions.dump()
    repainted.paint(x, y, x, y, 9)
    assert repainted.digest() != regions.digest()
