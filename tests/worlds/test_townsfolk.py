"""The woodland's town, left to itself."""

from collections import Counter

from oldgrowth import days, hours
from oldgrowth.log.chronicle import STORY
from oldgrowth.systems.jobs.catalogue import jobs_of
from oldgrowth.systems.jobs.needs import need_of
from oldgrowth.testing import Simulation


def test_the_town_feeds_itself_for_a_year_and_neither_strips_the_forest_nor_piles_things_up():
    town = Simulation("woodland")
    engine, citizens = town._engine, town.all("citizen")
    trees, entities = engine.state.table.count(engine.state.kinds["tree"].id), len(engine.state.table)
    begun, failures, headlines, hungriest = Counter(), [], set(), 0
    for _ in range(days(120) // hours(4)):
        for event in engine.advance(hours(4)).events:
            begun[event.args.get("job")] += event.verb == "begin"
            failures += [event] * (event.outcome != "done")
            headlines.update(event.args.get(STORY, ())[3:4])
        hungriest = max(hungriest, *(need_of(citizen, "hunger") for citizen in citizens))

    assert len(citizens) == 12 and all(citizen.exists for citizen in citizens)
    assert hungriest < 80
    assert [each for each in failures if each.verb != "drink"] == []
    assert len(failures) < 3  # a cask is shared, so another may get to the last of it first
    never = {
        name
        for name, job in jobs_of(citizens[0]).items()
        if not (begun[name] or job.alarms or job.needs_posting)
    }
    assert never <= {"Forage", "Thin the Gallery"}
    stumps, standing = len(town.all("stump")), engine.state.table.count(engine.state.kinds["tree"].id)
    assert 10 < stumps < 50 and standing + len(town.all("sapling")) >= trees - 10  # a winter
    assert len(town.all("food")) < 40 and len(town.all("log")) < 16
    assert len(engine.state.table) - entities < 200
    assert len(headlines) > 100
    assert 30 < len(town.all("poem")) <= 42


def test_the_town_lives_off_the_hedges_when_its_stores_are_robbed():
    town = Simulation("woodland")
    for store in ("berry-stall", "bread-rack", "smokehouse"):
        for thing in [*town.find(store).contents, town.find(store)]:
            assert town.do("admin", f"@destroy {thing.name}").outcome == "done"
    town.wait(days(4))
    assert "Reduced to Grazing" in town.do("admin", "read newspaper").text
    assert max(need_of(citizen, "hunger") for citizen in town.all("citizen")) < 100


def test_a_player_can_have_a_tree_felled_and_gets_hit_back_for_a_blow():
    town = Simulation("woodland")
    assert town.do("bubba", "post fell a tree").outcome == "done"
    town.wait(hours(8))
    assert "Tree Felled on Request" in town.do("bubba", "read newspaper").text
    for name in ("bubba", "osric"):
        town.do("admin", f"@move {name} forest#4940,4941")
    town.do("bubba", "hit osric")
    assert "Osric Thrupp hits you" in town.wait(2).heard["bubba"]
