"""What each release stored, as a database and as an export, opens whole and plays on."""

import json
import shutil
from pathlib import Path

import psycopg
import pytest
import zstandard

from oldgrowth.debugging.moments import state_from
from tests.release.record import PASSWORD

HERE = Path(__file__).parent
FOLDERS = sorted(HERE.glob("format-*"))


def load_dump(cli, folder):
    with psycopg.connect(cli.url, autocommit=True) as connection:
        connection.execute(zstandard.decompress((folder / "dump.sql.zst").read_bytes()))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture(params=["dump", "export"])
def old(request, folder, cli, tmp_path):
    if request.param == "export":
        cli.rows("import", folder / "export.jsonl.zst", "--trust-rules", "--with-accounts")
    else:
        load_dump(cli, folder)
        if (folder / "archive").exists():
            cli.rows("archive", "--moved-to", shutil.copytree(folder / "archive", tmp_path / "cold"))
    return cli


def test_it_gives_the_answers_that_it_gave_then(old, folder):
    for question, then in json.loads((folder / "answers.json").read_text()).items():
        now = old.rows(*question.split())
        assert [{key: row[key] for key in was} for row, was in zip(now, then, strict=True)] == then, question
    assert old.last("verify")["ok"]


@pytest.mark.parametrize(
    "moment", sorted(HERE.glob("format-*/moment.json")), ids=lambda path: path.parent.name
)
def test_its_saved_moment_is_the_world_as_it_stood(moment):
    (status,) = json.loads(moment.with_name("answers.json").read_text())["status"]
    assert state_from(moment.read_bytes(), moment.name).digest() == status["digest"]


def test_the_tables_of_release_1_are_taken_over_as_they_lie_and_can_be_archived(cli, tmp_path):
    load_dump(cli, HERE / "format-1")
    log_file = "SELECT pg_relation_filenode('events'), pg_relation_filenode('events_pkey')"
    before = cli.sql(log_file)
    with psycopg.connect(cli.url) as holder:
        holder.execute("LOCK events, audit")  # so a migration that read them would wait for ever
        assert cli.rows("archive") == []
    assert cli.sql(log_file) == before

    for timeline in cli.column("name", "timelines"):
        cli.rows("archive", "--to", tmp_path / "archive", "--before", "now", "--timeline", timeline)
    assert cli.sql("SELECT max(count) FROM (SELECT count(*) FROM events GROUP BY timeline) AS hot") == [(1,)]
    assert cli.last("verify")["ok"]
    assert cli.rows("audit") and cli.last("status", "--at", "start")["position"] == 1


def test_it_plays_on_from_where_it_stood(old, serve):
    assert "kept" not in old("run").err
    old.play("wait 600\nalice: ring bell")
    assert old.last("state", "bubba")["position"] == "field#97,989"
    bell = old.last("state", "handbell")["state"]
    assert (bell["times_rung"], bell["last_echoed_for"]) == (2, "alice")
    assert old.last("verify")["ok"]
    client = serve().connect()
    assert "Wrong" not in client.ask(f"connect bubba {PASSWORD}")
    assert "an axe" in client.ask("i")
