import sys

import pytest
from distributed import LocalCluster

from eventstore.chain import link


@pytest.fixture
def history(grove, shared):
    """Events 4 to 9, with checkpoints at 5, 7 and 9."""

    def set_up():
        for part in range(3):
            grove.play("bubba: dig\nalice: say hello")
            grove.rows("checkpoint", f"part{part}")

    return shared(set_up)


def rewrite(cli, position, old, new):
    """As a careful forger would: the chain and the head are made to fit again."""
    previous = cli.sql("SELECT hash FROM events WHERE position = %s", position - 1)[0][0]
    for at, body, words in cli.sql(
        "SELECT position, body, words FROM events WHERE position >= %s ORDER BY 1", position
    ):
        body = body.replace(old, new) if at == position else body
        previous = link(previous, body, words)
        cli.tamper("UPDATE events SET body = %s, hash = %s WHERE position = %s", body, previous, at)
    cli.sql("UPDATE timelines SET head_hash = %s", previous)


def test_a_sound_history_verifies_the_same_in_one_process_in_several_and_on_a_cluster(history):
    verdict = history.last("verify")
    assert verdict | {"head": ""} == {
        "ok": True,
        "first_bad": None,
        "position": 9,
        "head": "",
        "rerun": 9,
        "restored": 0,
        "differed": 0,
        "differed_at": [],
        "checkpoints": 4,
    }
    assert history.process("verify", "--json", "--jobs", 2).rows == [verdict]
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert history.process("verify", "--json", "--cluster", cluster.scheduler_address).rows == [verdict]
        history.tamper("DELETE FROM events WHERE position = 6")
        assert (
            history.process("verify", "--json", "--cluster", cluster.scheduler_address).rows[-1]["first_bad"]
            == 6
        )


def test_a_cluster_without_the_extra_says_what_to_install(history, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "`cluster` extra" in history.complaint("verify", "--cluster", "tcp://127.0.0.1:1")


@pytest.mark.parametrize(
    ("tampering", "first_bad"),
    [
        ("UPDATE events SET body = body || ' '::bytea WHERE position IN (6, 8)", 6),
        ("UPDATE events SET words = words || ' '::bytea WHERE position = 5", 5),
        ("UPDATE events SET hash = sha256('') WHERE position = 7", 7),
        ("DELETE FROM events WHERE position = 2", 2),
        ("DELETE FROM events WHERE position >= 8", 8),
        ("INSERT INTO events SELECT 10, timeline, hash, body FROM events WHERE position = 9", 10),
        ("UPDATE timelines SET head_hash = sha256('')", 9),
        (
            "UPDATE checkpoints SET chunks = (SELECT chunks FROM checkpoints WHERE name = 'part0') WHERE name = 'part1'",
            7,
        ),
        ("UPDATE audit SET actor = 'alice' WHERE position = 6", 6),
        ("DELETE FROM audit WHERE position = 4", 4),
        ("UPDATE things SET kind = 'ball' WHERE name = 'oak'", 9),
        ("UPDATE things SET state = state || '{\"height\": 1}' WHERE name = 'oak'", 9),
        ("DELETE FROM things WHERE name = 'oak'", 9),
    ],
)
def test_tampering_is_found_at_its_first_position(history, tampering, first_bad):
    history.tamper(tampering)
    verdict = history.last("verify", status=1)
    assert (verdict["ok"], verdict["first_bad"]) == (False, first_bad)


def test_a_forged_deed_with_a_mended_chain_is_caught_by_the_rerun(history):
    rewrite(history, 6, b'"state":{}', b'"state":{"depth":9}')
    history.sql("DELETE FROM checkpoints")
    history.rows("rebuild")
    assert history.last("verify", status=1)["first_bad"] == 6


def test_a_kept_head_hash_outlasts_new_events_but_not_a_rewrite_that_fools_all_else(history):
    kept = history.last("verify")["head"]
    history.play("bubba: dig")
    assert history.last("verify", "--head", kept)["ok"]
    rewrite(history, 5, b"voices", b"noises")
    assert history.last("verify")["ok"]
    assert not history.last("verify", "--head", kept, status=1)["ok"]


def test_no_command_builds_on_a_damaged_log(grove):
    grove.tamper("UPDATE events SET body = body || ' '::bytea WHERE position = 3")
    for command in (
        ["status"],
        ["do", "--as", "bubba", "dig"],
        ["replay"],
        ["export", grove.folder / "out.jsonl"],
    ):
        outcome = grove(*command)
        assert (outcome.status, "damaged at event 3" in outcome.err) == (1, True)
    assert not list(grove.folder.glob("*out.jsonl*"))
