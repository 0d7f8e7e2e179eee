"""new, check, reload and --dry-run."""

import subprocess
import sys

import pytest

from tests.support import write_world

MILL = """
    class Grinds(Trait):
        grain: int = 0

    world.kind("mill", Physical, Grinds)
    world.thing("mill", "old-mill", at="field#1000,1000", grain={stock})
    world.thing("ball", "orb", at="field#1000,1000")
    world.room("barn", exits={exits})
    world.room("loft")

    @world.timer()
    def settle(act, mill):
        pass

    @world.verb("grind {{mill}}", mill=within_reach(Grinds))
    def grind(act, mill):
        mill.grain -= 1
        act.after(10**6, settle, mill)
        act.tell("{noise}")
"""
MIGRATION = """
    @world.once("pull down the mills")
    def demolish(act):
        for mill in act.all("mill"):
            act.cancel("settle", mill)
            act.become(mill, "boulder")
"""


def test_a_new_world_passes_its_own_test_and_runs(cli, tmp_path):
    folder = tmp_path / "my glen"
    assert cli.last("new", folder)["world"] == "my-glen"
    tested = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True
    )
    assert "1 passed" in tested.stdout
    assert cli.last("check", folder)["zones"] == ["field"]
    cli.play("admin: @spawn tree at field#1000,1001", folder)
    assert "not empty" in cli.complaint("new", folder)


def test_check_lists_a_sound_world_and_needs_no_database(cli):
    report = cli.last("check", "manor")
    assert (list(report), report["zones"], "crypt" in report["locations"]) == (
        ["zones", "locations", "kinds", "jobs", "edition", "warnings", "later_clashes"],
        ["manor"],
        True,
    )
    assert cli.sql("SELECT to_regclass('events')") == [(None,)]


def test_check_reports_all_mistakes_at_once_with_file_and_line(cli, tmp_path):
    rules = """\
        world.thing("ball", "field")
        world.room("a$b")
        world.room("hall", exits={"north": "nowhere"}, title="Hall")
        world.thing("ball", "orb", at="hall", marks={1})
        world.thing("unicorn", "una", at="hall")
        world.thing("ball", "on-una", at="una")
        world.kind("oak", extends="tre")
        world.room("hall", title="Lobby")
        world.offer("fel", Physical)(print)
        world.thing("ball", "pearl", at="hall", adjectives="white")
    """
    world = write_world(tmp_path / "w", rules)
    (tmp_path / "w" / "broken.py").write_text("from .world import world\n\nworld.room(\n")
    (tmp_path / "w" / "needs_broken.py").write_text("from . import broken\n")
    heading, *mistakes = cli.complaint("check", world).splitlines()
    assert heading == "oldgrowth: 10 mistakes:"
    assert [line.split()[0] for line in mistakes] == [
        "broken.py:3:",
        *(f"world.py:{n}:" for n in (9, 10, 11, 12, 13, 15, 16, 17, 18)),
    ]


@pytest.fixture
def mill(tmp_path):
    def write(more="", stock=10, noise="Rumble.", exits="{}"):
        return write_world(tmp_path / "w", MILL.format(stock=stock, noise=noise, exits=exits) + more)

    return write


def test_a_reload_changes_the_rules_under_a_connected_player_and_resets_nothing(cli, serve, mill):
    bubba = serve(mill()).player("bubba")
    assert "Rumble." in bubba.ask("grind mill")
    cli.rows("do", "--as", "admin", "@destroy orb")
    assert cli.last("reload")["reloaded"] is False

    mill(
        "\n    world.thing('ball', 'heron', at='field#1,1')", stock=99, noise="Whirr.", exits="{'up': 'loft'}"
    )
    assert cli.last("reload")["reloaded"] is True
    assert "Whirr." in bubba.ask("grind mill")
    assert cli.last("state", "old-mill")["state"]["grain"] == 8
    assert (cli.column("name", "state", "--kind", "ball"), cli.last("state", "barn")["state"]["exits"]) == (
        ["heron"],
        {"up": "loft"},
    )

    mill(noise="Clack.")
    assert "Only a builder" in bubba.ask("@reload")
    cli.rows("account", "grant", "bubba", "builder")
    assert "new rules are in force" in bubba.ask("@reload")
    assert "Clack." in bubba.ask("grind mill")
    assert cli.column("actor", "audit", "--verb", "rules") == ["admin", "admin", "bubba"]
    assert cli.last("verify")["ok"]


@pytest.mark.parametrize("served", [False, True])
def test_rules_that_fail_or_drop_what_is_in_use_are_refused_unless_they_migrate(
    cli, serve, mill, tmp_path, served
):
    cli.play("bubba: grind mill", mill())
    if served:
        serve()
    mill("\n    oops(")
    assert "was never closed" in cli.complaint("reload")
    assert "The old rules stay" in cli("do", "--as", "admin", "@reload").out
    write_world(tmp_path / "w")
    complaint = cli.complaint("reload")
    assert ("drop the kind 'mill'" in complaint, "drop the timer 'settle'" in complaint) == (True, True)
    assert cli.last("do", "--as", "bubba", "grind mill")["text"] == "Rumble."

    write_world(tmp_path / "w", MIGRATION)
    cli.rows("reload")
    assert cli.last("state", "old-mill")["kind"] == "boulder"
    assert cli.last("verify")["ok"]


@pytest.mark.parametrize("served", [False, True])
def test_a_dry_run_shows_what_would_happen_and_leaves_no_trace(cli, serve, served):
    cli.play("bubba: i", "woodland")
    if served:
        serve("--tick-seconds", 1000)
    before = cli.last("status")
    assert cli("do", "--as", "stranger", "--dry-run", "get gate").status == 1
    rehearsed = cli.last("do", "--as", "bubba", "--dry-run", "fell tree")
    assert cli.last("status") == before
    assert cli.last("do", "--as", "bubba", "fell tree")["text"] == rehearsed["text"]
    assert cli.last("audit")["changes"] == rehearsed["changes"]
