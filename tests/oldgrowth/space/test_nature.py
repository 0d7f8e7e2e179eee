from collections import Counter

import pytest

from oldgrowth import days, hours, years
from oldgrowth.calendar import season_of
from oldgrowth.space.nature import daylight, grass_at, weather_at
from oldgrowth.systems.fire import MAX_FIRE_SPREAD
from oldgrowth.testing import Simulation
from tests.support import build


@pytest.fixture
def moor(field):
    build(field, '@set field hour=null weather=""')
    return field


def events_in(world, ticks):
    before = world._engine.state.position
    world.wait(ticks)
    return world._engine.state.position - before


def test_a_year_has_its_seasons_and_writes_nothing(moor):
    zone, digest, skies, light, differing = moor.find("field"), moor.digest, Counter(), Counter(), 0
    for _ in range(years(1) // hours(1)):
        assert events_in(moor, hours(1)) == 0
        skies[season_of(moor.tick), weather_at(zone, 1000, 1000)] += 1
        light[season_of(moor.tick)] += daylight(zone)
        differing += weather_at(zone, 1000, 1000) != weather_at(zone, 1000, 90_000)
    assert moor.digest == digest
    assert {season for season, sky in skies if sky == "snow"} == {"winter"}
    assert {sky for _, sky in skies} == {"clear", "cloudy", "rain", "storm", "snow", "fog"}
    assert skies["summer", "clear"] > skies["autumn", "clear"]
    assert light["summer"] > 1.4 * light["winter"]
    assert differing > 1000


@pytest.mark.parametrize(("verb", "word"), [("mow", "mown"), ("trample", "trampled")])
def test_grass_that_is_laid_low_grows_back(field, verb, word):
    zone = field.find("field")
    field.wait(days(35))
    field.do("bubba", verb)
    assert word in field.do("bubba", "look").text
    assert field.do("bubba", verb).outcome == "refused"
    heights = []
    for _ in range(8):
        heights.append(grass_at(zone, 1000, 1000).height_mm)
        assert events_in(field, days(5)) == 0
    assert heights[0] < 50 < heights[1] < heights[2] < heights[3]
    assert grass_at(zone, 1000, 1000) == grass_at(zone, 1050, 1000)


def test_a_scythe_mows_wider_and_sand_not_at_all(field):
    build(field, "@spawn scythe at bubba", "@paint sand over field#0,0 field#9,9", "@move alice field#5,5")
    field.do("bubba", "mow")
    assert [grass_at(field.find("field"), x, 1000).state for x in (1005, 1006)] == ["mown", ""]
    assert field.do("alice", "mow").text == "There is no grass here."


def test_the_sea_carries_what_floats_ever_more_cheaply(field):
    build(field, "@paint sea over field#2000,0 field#1048575,1048575")
    build(
        field,
        "@spawn log as raft at field#500000,500000 rot_days=100000",
        "@spawn sword as sunk at field#500000,500000",
    )
    field.wait(30)
    assert field.find("raft").position != field.find("sunk").position
    assert str(field.find("sunk").position) == "field#500000,500000"
    field.wait(days(5))
    assert events_in(field, days(10)) == 10


def test_a_river_carries_a_log_round_its_bends_and_under_its_bridge_to_the_sea():
    world = Simulation("woodland")
    build(world, "@spawn log as raft at forest#4700,4690")
    world.wait(hours(4))
    assert 5200 < world.find("raft").position.point[0] < 6500
    world.wait(hours(6))
    assert world.find("raft").position.point[0] >= 6499


def test_a_flood_floats_a_ball_and_leaves_it_on_the_shore(field):
    build(field, "@spawn ball as it at field#1020,1000", "@paint river over field#1010,990 field#1040,1010")
    field.wait(30)
    assert field.find("it").position.point[0] == 1041
    assert events_in(field, days(9)) == 0


@pytest.fixture
def tinderbox(field):
    build(field, "@scatter tree 4000 over field#1005,900 field#1200,1100", "@spawn torch at bubba")
    assert field.do("bubba", "burn tree").outcome == "done"
    return field


def test_fire_spreads_as_far_as_its_limit(tinderbox):
    assert "Burning trees and other trees" in tinderbox.do("alice", "look").text
    tinderbox.wait(hours(5))
    assert 30 < len(tinderbox.all("stump")) == 4000 - len(tinderbox.all("tree")) <= MAX_FIRE_SPREAD


def test_rain_puts_a_fire_out(tinderbox):
    tinderbox.wait(7)
    build(tinderbox, "@set field weather=rain")
    assert "a burning tree goes out" in tinderbox.wait(1).heard["alice"]
    assert events_in(tinderbox, hours(5)) == 0
    assert len(tinderbox.all("tree")) == 4000
    assert tinderbox.do("bubba", "burn scorched tree").text == "The scorched tree is too wet to catch."


def test_animals_wander_and_then_cost_nothing(field):
    build(field, "@spawn deer as doe at field#1000,1100", "@spawn dragon as smaug at field#1000,1100,80")
    build(field, "@scatter squirrel 100000 over field#5000,5000 field#9000,9000")
    assert 0 < events_in(field, days(1)) <= 8
    assert str(field.find("doe").position) != "field#1000,1100"
    assert field.find("smaug").position.point[2] == 80
    assert events_in(field, years(1)) == 0


def test_a_deer_bolts_and_a_squirrel_climbs_when_someone_comes(field):
    build(
        field, "@scatter deer 1 over field#1000,1060 field#1000,1060", "@spawn tree as oak at field#1005,1050"
    )
    build(field, "@scatter squirrel 1 over field#1002,1045 field#1002,1045")
    field.do("bubba", "north 40")
    field.wait(4)
    assert field.all("deer")[0].position.point[1] > 1100
    assert str(field.all("squirrel")[0].position) == "oak#climbing"
    assert "out of reach" in field.do("bubba", "lift squirrel").text
    build(field, "@spawn axe at bubba")
    assert "tumbles to the ground" in field.do("bubba", "fell tree").text
