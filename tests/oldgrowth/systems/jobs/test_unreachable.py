import pytest

from oldgrowth import days
from tests.oldgrowth.systems.jobs.village import ANN, GATHER

BUSHES = [f"berry_bush at field#{1005 + n},1000 regrow_ticks=10" for n in range(3)]
BARN = "stockpile as barn at field#900,1000 type=food"
MOATS = {
    "water": [
        "@paint lake over field#980,1020 field#1060,1060",
        "@paint grass over field#990,1030 field#1050,1050",
    ],
    "walls": [
        *(f"@spawn wall at field#1020,{y} width=81 depth=1 height=3" for y in (1020, 1060)),
        *(f"@spawn wall at field#{x},1040 width=1 depth=41 height=3" for x in (980, 1060)),
    ],
}


def island(village, moat, *things):
    town = village(GATHER, *things)
    town.build(*MOATS[moat])
    town.spawn(ANN)
    return town


@pytest.mark.parametrize("moat", MOATS)
@pytest.mark.parametrize("piles", [2, 6, 40])
def test_one_failure_teaches_that_every_stockpile_on_an_island_is_out_of_reach(village, moat, piles):
    cut_off = [f"stockpile at field#{1000 + n},1040 type=food" for n in range(piles)]
    town = island(village, moat, *BUSHES, BARN, *cut_off)
    town.wait(days(1))
    assert town.verbs("refused") == ["work"]
    assert len(town.kinds_in("barn")) >= 5 and len(town.kinds_in("ann")) <= 1


def test_a_thicket_on_an_island_does_not_keep_her_from_the_bushes_beyond(village):
    town = island(village, "water", "berry_bush at field#1000,900", BARN)
    town.build("@scatter berry_bush 100 over field#992,1032 field#1048,1048")
    town.wait(days(1))
    assert len(town.verbs("refused")) == 1 and len(town.kinds_in("barn")) >= 4


@pytest.mark.parametrize(
    ("moat", "remedy", "ticks"),
    [
        ("water", "@paint bridge over field#1000,1020 field#1001,1030", 500),
        ("walls", "@move ann field#1010,1045", 500),
        ("walls", "@destroy {wall}", 500),
    ],
)
def test_the_lesson_is_explained_and_lapses_once_there_is_a_way(village, moat, remedy, ticks):
    things = ["stockpile as pile at field#1000,1040 type=food", "berry_bush at field#1000,1010"]
    town = island(village, moat, *things)
    town.wait(600)
    assert "all round field#1000,1040" in town.thoughts()
    if remedy.startswith("@move"):
        town.spawn("berry_bush at field#1010,1044")
    town.build(remedy.format(wall=next((wall.name for wall in town.all("wall")), "")))
    town.wait(ticks)
    assert town.kinds_in("pile")
