"""A release is stood in for by a variable that the rules read, and by another fingerprint."""

from contextlib import contextmanager

import pytest

from oldgrowth.worldfiles.source import engine_fingerprint
from tests.support import write_world

RULES = """
    import os
    def is_old():
        return "OLD_RELEASE" in os.environ

    @world.verb("ring")
    def ring(act):
        act.actor.rung = act.actor.get("rung", 0) + (1 if is_old() else 2)
        act.tell("Ding.")

    @world.verb("hum")
    def hum(act):
        if is_old():
            act.spawn("log", act.actor.place)

    @world.verb("echo")
    def echo(act):
        act.actor.echoed = act.tick
        if is_old():
            act.intend(drop_log)
        act.intend(plant)

    @world.verb("spill")
    def spill(act):
        act.actor.spilt = act.tick
        if not is_old():
            act.intend(drop_log)
        act.intend(plant)

    @world.verb()
    def drop_log(act):
        act.spawn("log", act.actor.place)

    @world.verb()
    def plant(act):
        act.spawn("stump", act.actor.place)

    @world.every(10, Player)
    def age(act, player):
        if is_old() or player.name != "bubba" or act.tick != 20:
            act.spawn("log", player.place)
"""


@pytest.fixture
def old_release(monkeypatch):
    @contextmanager
    def pretending(python="cpython 3.0.0"):
        with monkeypatch.context() as patch:
            patch.setenv("OLD_RELEASE", "1")
            patch.setitem(engine_fingerprint(), "python", python)
            yield

    return pretending


@pytest.fixture
def recorded(cli, tmp_path, old_release):
    def record(script, *python, rules=RULES):
        with old_release(*python):
            cli.play(script, write_world(tmp_path / "w", rules))
        return cli

    return record


def test_what_another_engine_recorded_is_rerun_and_its_transcript_shown(recorded):
    cli = recorded("bubba: dig\nadmin: @spawn stump at bubba\nwait 15")
    old = cli.head()
    cli.play("bubba: dig")
    assert cli.last("audit", "--verb", "rules")["position"] == old + 1
    verdict = cli.last("verify")
    assert [verdict[key] for key in ("ok", "restored", "differed", "rerun")] == [True, 0, 0, cli.head()]
    assert [row.get("command") for row in cli.rows("replay", "--as", "bubba")].count("dig") == 2


@pytest.mark.parametrize(
    ("line", "verb"),
    [("bubba: ring", "ring"), ("bubba: hum", "hum"), ("bubba: echo", "drop_log"), ("bubba: spill", "plant")],
    ids=["another result", "no event", "a follow-up fewer", "a follow-up more"],
)
def test_one_difference_spoils_nothing_after_it(recorded, line, verb):
    cli = recorded(f"bubba: dig\n{line}\nbubba: trample\nwait 15\nalice: dig")
    where = cli.column("position", "audit", "--verb", verb)
    for answer in (replayed := cli.last("replay"), cli.last("verify"), cli.last("verify", "--jobs", 2)):
        assert (answer["differed"], answer["differed_at"], answer["restored"]) == (1, where, 0)
    assert (replayed["digest"], replayed["diverged_at"]) == (cli.digest(), None)
    assert len(cli.rows("replay")) == 1
    assert f"Events that came out differently: {where[0]}." in cli("verify").out


def test_an_event_missing_from_a_tick_spoils_nothing_after_it(recorded):
    cli = recorded("bubba: dig\nalice: look\ncy: look\nwait 35")
    answer = cli.last("replay")
    assert answer["differed_at"] == [cli.column("position", "audit", "--verb", "age", "--actor", "bubba")[1]]
    assert answer["digest"] == cli.digest()


def test_a_transcript_says_where_it_may_not_be_what_was_read(recorded):
    lines = recorded("bubba: ring\nbubba: dig")("replay", "--as", "bubba").out.splitlines()
    assert lines[:2] == ["> ring", "Ding."]
    assert [index for index, line in enumerate(lines) if "re-run differed here" in line] == [2]


def test_under_the_recording_fingerprint_a_difference_is_a_fault_and_the_rest_is_still_checked(recorded):
    cli = recorded("bubba: ring\nbubba: dig\nbubba: ring", engine_fingerprint()["python"])
    rings = cli.column("position", "audit", "--verb", "ring")
    first, summary = cli.rows("replay", status=1)
    assert (first["position"], summary["diverged_at"], summary["differed_at"]) == (rings[0], rings[0], rings)
    assert (summary["events"], summary["digest"]) == (cli.head(), cli.digest())
    assert cli.last("verify", status=1)["first_bad"] == rings[0]


def test_rules_that_no_longer_load_are_named_and_their_events_restored(recorded, tmp_path):
    cli = recorded("bubba: dig\nwait 5", rules="import os\nos.environ['OLD_RELEASE']")
    old = cli.head()
    cli.play("bubba: trample\nwait 900000", write_world(tmp_path / "mended"))
    verdict = cli.last("verify")
    assert [verdict[key] for key in ("ok", "restored", "rerun")] == [True, old, cli.head() - old]
    assert "no longer load: world.py:" in cli("verify").err
