"""Citizens and their newspaper, through the command line and Postgres."""

import pytest

from tests.oldgrowth.systems.jobs.village import ANN, FARM, GATHER, write_jobs

SET_UP = "".join(f"admin: @spawn {thing}\n" for thing in (*FARM, ANN, "tree at field#1000,1003"))


@pytest.fixture
def farm(tmp_path):
    return write_jobs(tmp_path / "farm", GATHER)


def test_check_lists_the_jobs_or_says_where_they_are_wrong(cli, farm):
    assert cli.last("check", farm)["jobs"] == ["Gather"]
    write_jobs(farm, GATHER.replace("<harvest", "<harvst"))
    assert "jobs/work.xml:11: <fsm> has no element <harvst>" in cli.complaint("check", farm)


def test_a_job_survives_restarts_mid_step_and_replays_exactly(cli, new_cli, farm):
    unbroken = new_cli()
    unbroken.play(f"{SET_UP}wait 500", farm)
    cli.play(f"{SET_UP}wait 1", farm)
    for ticks in (49, 100, 53, 297):
        cli("run", "--ticks", ticks)
        cli("checkpoint")
    assert cli.digest() == unbroken.digest()
    assert cli.column("actor", "audit", "--verb", "harvest") == ["ann", "ann"]
    assert cli.last("replay")["diverged_at"] is None
    assert cli.last("verify")["ok"]


def test_the_gazette_is_the_page_that_a_player_reads_at_any_moment(cli, farm):
    cli.play(f"{SET_UP}wait 220", farm)
    [berries] = cli.rows("gazette")
    assert berries.items() >= {"headline": "Ann Strips berry bush", "subline": "Café Reopens"}.items()
    assert (berries["letter"], berries["importance"]) == ("about Ann", 1)
    cli("checkpoint")
    assert cli.play("bubba: read newspaper")[0]["text"] == cli("gazette").out.strip()
    cli.play("bubba: fell tree")
    assert cli.column("importance", "gazette") == [4]
    assert cli.rows("gazette", "--at", berries["position"]) == [berries]
    assert cli.rows("gazette", "--at", berries["position"] - 1) == []
    cli("fork", "peace", "--at", berries["position"])
    assert cli.rows("gazette", "--timeline", "peace") == [berries]


def test_the_chronicle_is_checked_against_the_log_and_rebuilt_from_it(cli, farm):
    cli.play(f"{SET_UP}wait 220", farm)
    [story] = cli.rows("gazette")
    cli.sql("UPDATE chronicle SET headline = 'Ann Does Nothing'")
    assert cli.last("verify", status=1)["first_bad"] == story["position"]
    cli("rebuild", "chronicle")
    assert cli.rows("gazette") == [story]


def test_a_citizen_carries_on_after_its_work_is_undone(cli, farm):
    cli.play(f"{SET_UP}wait 150", farm)
    cli.rows("undo", "--actor", "ann", "--since", "tick:60", "--apply")
    assert cli.rows("state", "--kind", "berries") == []
    cli("run", "--ticks", 300)
    assert cli.column("position", "state", "--kind", "berries")[0] == "barn"
    assert cli.rows("audit", "--refused") == []
