"""Each release's lived-in histories are re-run by this one.

A difference is allowed only if it is a corrected result, named in CORRECTIONS. Even so, 99% of events must agree.
"""

import json
from collections import Counter
from pathlib import Path

import psycopg
import pytest
import zstandard

from eventstore.database import Address
from service.history.rerun import Rerun
from service.store import Target, open_store
from tests.release.record import PASSWORD

EXPORTS = sorted(Path(__file__).parent.glob("lived-*/*.jsonl.zst"))
WOODLAND = Path(__file__).parent / "lived-1" / "woodland"

# What was wrong and what it gives now: a test of a `Difference` that it explains.
CORRECTIONS = {
    "a line that was refused is now understood, or is refused for its true reason": lambda difference: (
        difference.recorded.outcome == "refused" and difference.recorded.verb in ("cut", "burn", "go")
    ),
    "one who is moved by a builder stops walking, following and climbing": lambda difference: (
        difference.recorded.verb == "@move"
        and difference.rerun is not None
        and all(change in difference.rerun.changes for change in difference.recorded.changes)
    ),
}


def answers(history):
    return json.loads(history.with_name(history.name.partition(".")[0] + ".json").read_text())


def assert_same_answers(cli, history):
    for question, then in answers(history).items():
        now = cli.rows(*question.split())
        if question.startswith("replay"):  # prose may improve; what was typed, and when, may not change
            now, then = ([row for row in rows if row.get("command")] for rows in (now, then))
            assert all(row["text"] for row in now)
            then = [{key: row[key] for key in ("position", "tick", "command")} for row in then]
        assert then, question
        assert [{key: row[key] for key in was} for row, was in zip(now, then, strict=True)] == then, question


@pytest.mark.parametrize(
    "export", EXPORTS, ids=lambda path: f"{path.parent.name}-{path.name.partition('.')[0]}"
)
def test_a_lived_in_history_is_rerun_and_every_difference_is_a_named_correction(export, cli, tmp_path):
    cli.rows("import", export, "--trust-rules")
    assert_same_answers(cli, export)
    for timeline in ("main", "otherwise"):
        differences = []
        with open_store(Target(Address(tmp_path, cli.url), timeline)) as store:
            head = store.log.head().position
            rerun = Rerun(store, 0, head)
            rerun.on_difference = lambda difference, _, found=differences: found.append(difference)
            rerun.run()
        unexplained = [each for each in differences if not any(test(each) for test in CORRECTIONS.values())]
        assert not unexplained, Counter(each.recorded.verb for each in unexplained)
        assert rerun.tally.rerun - rerun.tally.differed >= 0.99 * head
        assert rerun.state.digest() == cli.digest("--timeline", timeline)


def test_the_woodland_database_of_release_1_is_served_with_nothing_reset(cli, serve):
    with psycopg.connect(cli.url, autocommit=True) as connection:
        connection.execute(zstandard.decompress(WOODLAND.with_suffix(".sql.zst").read_bytes()))
    assert_same_answers(cli, WOODLAND)
    old, stumps = cli.head(), cli.rows("state", "--kind", "stump")
    server = serve("--tick-seconds", 3600)
    bubba = server.connect()
    bubba.ask(f"connect bubba {PASSWORD}")
    assert "You jingle" in bubba.ask("jingle handbell")
    assert server.stop() == 0
    assert stumps and cli.rows("state", "--kind", "stump") == stumps
    verdict = cli.last("verify")
    assert verdict["ok"] and verdict["rerun"] > 0.99 * old


def test_the_woodland_that_release_1_bundled_is_trusted_and_an_edited_one_is_not(cli):
    cli.rows("import", WOODLAND.with_suffix(".jsonl.zst"))
    assert cli.last("replay", "--to", 20)["differed"] == 0
    assert "--trust-rules" in cli.complaint("replay")
