import dataclasses
from pathlib import Path

import pytest

from oldgrowth.testing import Simulation
from projections.catalogue import PROJECTIONS
from projections.sql import catch_up
from tests.support import eventually, write_world

STORY = """
    bubba: fell tree
    bubba: dig
    alice: fell tree
    alice: cut up fallen tree
    alice: get log
    admin: @set oak:100 height=1.0 age=1e20 marks={"b": null}
    admin: @set oak:100 height=24
    admin: @destroy oak:101
    wait 300
"""
# The town makes its news, and is then cleared, so that weeks of rot cost nothing.
EPILOGUE = "".join(f"    admin: @destroy {each.name}\n" for each in Simulation("woodland").all("citizen"))
EPILOGUE += "    wait 70000\n"
SCENES = [*STORY.strip().splitlines(), EPILOGUE]
STORY += EPILOGUE


def dump(cli):
    return [
        cli.sql(f"SELECT t::text FROM {table} t ORDER BY 1")
        for table in ("things", "audit", "chronicle", "projection_cursors")
    ]


def test_plain_sql_finds_all_stumps_as_the_world_has_them(cli):
    cli.play(STORY, "woodland")
    stumps = cli.sql("SELECT name, kind, position, state FROM things WHERE kind = 'stump' ORDER BY number")
    assert stumps == [tuple(row.values()) for row in cli.rows("state", "--kind", "stump")]
    assert len(stumps) == len(cli.rows("audit", "--verb", "fell")) >= 2
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text()
    queries = page.partition("```sql")[2].partition("```")[0].split(";")[:-1]
    assert [bool(cli.sql(query)) for query in queries] == [True] * 3


def test_things_holds_what_was_touched_and_not_the_untouched_forest(cli):
    cli.play(STORY, "woodland")
    x, y = map(int, cli.last("state", "oak:100")["position"].partition("#")[2].split(","))
    trees = cli.sql("SELECT name, holder, x, y, state->'height' FROM things WHERE kind = 'oak'")
    assert ("oak:100", "forest", x, y, 24) in trees
    assert len(trees) < 100  # the rest are those that squirrels have climbed


def test_rebuilding_gives_the_same_rows_as_following_event_by_event(cli):
    for scene in SCENES:
        cli.play(scene, "woodland")
    followed = dump(cli)
    cli.sql("UPDATE things SET kind = 'junk'; DELETE FROM audit WHERE position = 3")
    assert cli.column("projection", "rebuild") == ["things", "audit", "chronicle"]
    assert dump(cli) == followed


@pytest.mark.parametrize(
    "harm",
    [
        "DROP TABLE things",
        "DROP TABLE projection_cursors",
        "UPDATE projection_cursors SET version = 0; DELETE FROM things",
    ],
)
def test_a_projection_that_is_missing_or_of_another_version_rebuilds_itself(cli, harm):
    cli.play(STORY, "woodland")
    before = dump(cli)
    cli.sql(harm)
    cli.play("")
    assert dump(cli) == before


def test_rows_and_cursor_commit_together(cli, store):
    cli.play(STORY, "woodland")
    before, things = dump(cli), PROJECTIONS["things"]
    cli.sql("DELETE FROM things; DELETE FROM projection_cursors WHERE projection = 'things'")

    def die_after_writing(*args):
        things.apply(*args)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        catch_up(store.log, dataclasses.replace(things, apply=die_after_writing))
    assert dump(cli)[0] == []
    catch_up(store.log, things)
    assert dump(cli) == before


def test_rows_follow_an_edit_of_their_kind(cli, tmp_path):
    rules = "world.kind('oak', extends='tree', height={})"
    cli.play(
        "admin: @spawn oak as plain at field#1,1\nadmin: @spawn oak as own at field#1,1 height=5",
        write_world(tmp_path / "w", rules.format(20)),
    )
    cli.play("", write_world(tmp_path / "w", rules.format(30)))
    assert cli.sql("SELECT name, state->'height' FROM things WHERE kind = 'oak' ORDER BY 1") == [
        ("own", 5),
        ("plain", 30),
    ]


def test_things_keeps_up_with_a_running_server(cli, serve):
    serve().player("bubba").ask("fell tree")
    assert eventually(
        lambda: (
            cli.sql("SELECT to_regclass('things')")[0][0]
            and cli.sql("SELECT 1 FROM things WHERE kind = 'stump'")
        )
    )


def test_restoring_needs_no_rules(cli):
    cli.play(STORY, "woodland")
    digest = cli.digest()
    cli.sql("DELETE FROM sources; DELETE FROM checkpoints")
    assert cli.digest() == digest
    assert cli.last("state", "bubba")["state"]["height"] == 1.8


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE checkpoint_chunks SET data = 'junk' WHERE hash = (SELECT chunks[1] FROM checkpoints WHERE name = 'late')",
        "DELETE FROM checkpoint_chunks",
        "UPDATE checkpoints SET digest = 'wrong' WHERE name = 'late'",
        "UPDATE checkpoints SET parts = parts[2:], chunks = chunks[2:] WHERE name = 'late'",
    ],
)
def test_a_damaged_checkpoint_is_reported_and_skipped_and_can_be_mended(cli, shared, harm, caplog):
    shared(lambda: (cli.play(STORY, "woodland"), cli.rows("checkpoint", "late")))
    digest = cli.digest()
    cli.sql(harm)
    assert cli.digest() == digest
    assert "damaged checkpoint 'late'" in caplog.text
    assert "checkpoint" in cli.rows("verify", status=1)[0]["fault"]
    cli.rows("rebuild", "checkpoints")
    assert cli.last("verify")["ok"]


def test_a_checkpoint_of_a_large_quiet_world_costs_little(cli):
    cli.play("admin: @scatter tree 500000 over field#0,0 field#99999,99999\nbubba: look", "sandbox")
    size = "SELECT sum(length(data)) FROM checkpoint_chunks"
    cli.rows("checkpoint")
    whole = cli.sql(size)[0][0]
    cli.play("bubba: north")
    cli.rows("checkpoint")
    assert cli.sql(size)[0][0] - whole < whole / 50
