"""A rule that never returns loses its own intention, and nothing else."""

import pytest

from service.writing import watchdog
from tests.support import write_world

RULES = """
    import gc, os, re, time

    class Mill(Trait):
        turns: int = 0
        stuck: bool = False

    world.kind("mill", Mill)
    for name in ("first", "second", "third"):
        world.thing("mill", name, at="field#1000,1001")

    def hang(how):
        while os.environ.get("HANG"):
            how()

    @world.verb("churn")
    def churn(act):
        hang(lambda: act.destroy(act.spawn("ball", act.actor)) or time.sleep(0.001))

    @world.verb("doze")
    def doze(act):
        act.spawn("ball", act.actor)
        hang(lambda: time.sleep(1000))

    @world.verb("ponder")
    def ponder(act):
        hang(lambda: re.match("(a+)+b", "a" * 100))

    @world.verb("shrug")
    def shrug(act):
        try:
            hang(int)
        except BaseException:
            act.spawn("ball", act.actor)

    @world.every(1, Mill)
    def grind(act, mill):
        if mill.stuck:
            mill.turns += 100
            hang(int)
        elif mill.name == "third":
            mill.turns += 1

    class Litter:
        def __del__(self):
            time.sleep(0.8)

    @world.verb("sweep")
    def sweep(act):
        litter = Litter()
        litter.itself = litter
        del litter
        gc.collect()

    @world.verb("clap")
    def clap(act):
        act.notify("{Actor} {clap}.")

    @world.on("clap", Mill)
    def startle(act, mill, notification):
        if mill.stuck:
            hang(int)
"""


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "MAX_RULE_S", 0.3)
    monkeypatch.setenv("HANG", "1")
    return write_world(tmp_path / "world", RULES)


def agrees_without_a_watchdog(cli, monkeypatch):
    """Whether the rule would hang again or, as on a faster machine, would now finish."""
    monkeypatch.setattr(watchdog, "MAX_RULE_S", 1000)
    assert cli.last("replay")["digest"] == cli.digest()
    monkeypatch.delenv("HANG")
    report = cli.last("verify")
    return (report["ok"], report["restored"]) == (True, 0)


def test_a_command_that_never_returns_is_aborted_and_says_where_it_was(cli, world, monkeypatch, caplog):
    results = cli.script("bubba: churn\nbubba: doze\nbubba: ponder\nbubba: shrug\nbubba: dig", world)
    assert [result["outcome"] for result in results] == ["error"] * 4 + ["done"]
    assert cli.rows("state", "--kind", "ball") == []
    assert "in doze" in caplog.text
    assert agrees_without_a_watchdog(cli, monkeypatch)


def test_a_timer_or_handler_that_never_returns_is_told_apart_from_its_silent_neighbours(
    cli, world, monkeypatch
):
    cli.play("admin: @set second stuck=true\nbubba: clap\nwait 3", world)
    failures = [(row["actor"], row["verb"], row["tick"]) for row in cli.rows("audit", "--refused")]
    assert failures == [("second", "startle", 0), ("second", "grind", 1)]
    assert [row["state"]["turns"] for row in cli.rows("state", "--kind", "mill")] == [0, 0, 3]
    assert agrees_without_a_watchdog(cli, monkeypatch)


def test_a_trial_runs_the_rule_that_overran_so_that_a_mend_can_be_tried(cli, world, monkeypatch):
    cli.script("bubba: doze", world)
    assert cli.last("replay", "--rules", world)["diverged_at"] is None
    monkeypatch.delenv("HANG")
    assert cli.last("replay", "--rules", world, status=1)["diverged_at"] == cli.head()


def test_a_migration_that_never_returns_leaves_the_old_rules(cli, world, tmp_path, monkeypatch):
    cli.play("bubba: dig", world)
    before = cli.digest()
    monkeypatch.setattr(watchdog, "MAX_ADOPTION_S", 0.5)
    write_world(tmp_path / "world", RULES + '\n    world.once("for ever")(lambda act: hang(int))')
    assert "ran too long" in cli.complaint("reload")
    assert cli.digest() == before


def test_the_garbage_collectors_time_is_not_held_against_a_rule(cli, world):
    assert [result["outcome"] for result in cli.script("bubba: sweep", world)] == ["done"]
