import shutil
import sys
from itertools import pairwise

import duckdb
import orjson
import psycopg
import pytest

from eventstore import partitions
from eventstore.archive import parquet
from eventstore.log import Log
from projections import gaps
from projections.filters import Filter
from projections.searching import matching
from service.history.archiving import moving
from tests.support import ANY_PORTS, eventually, write_world

FRAIL = """
    @world.verb("chant {words}", words=Text())
    def chant(act, words):
        act.intend("echo", words=words)

    @world.verb("echo {words}", words=Text())
    def echo(act, words):
        raise ValueError(words)
"""


@pytest.fixture
def talk(cli, shared, tmp_path_factory, monkeypatch):
    """Some 200 events, in four checkpointed bouts; a stretch is 50."""
    monkeypatch.setattr(moving, "MAX_STRETCH_EVENTS", 50)

    def play():
        cli.script("ann: chant plugh", write_world(tmp_path_factory.mktemp("talk"), FRAIL))
        for bout in range(4):
            cli.play(f"ann: say xyzzy {bout}\nbob: say hello\nbob: drop axe\nbob: get axe\nwait 5\n" * 12)
            cli.rows("checkpoint", f"bout{bout}")
        cli.rows("rebuild")

    return shared(play)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "old growth's archive"


def count(cli, table):
    return cli.sql(f"SELECT count(*) FROM {table}")[0][0]


def words_in(folder):
    return str(
        duckdb.execute("SELECT words FROM read_parquet(?)", [f"{folder}/words/*/*.parquet"]).fetchall()
    )


def test_it_moves_just_what_is_before_the_moment_and_lists_it(talk, folder):
    head = talk.head()
    assert "Nothing is archived" in talk("archive").err
    moved = talk.rows("archive", "--to", folder, "--before", 121)
    assert [(row["timeline"], row["first"], row["last"]) for row in moved] == [
        ("main", 1, 50),
        ("main", 51, 100),
        ("main", 101, 120),
    ]
    assert moved[0]["bytes"] == sum(
        file.stat().st_size for file in folder.glob("*/main/000000000001-*.parquet")
    )
    assert talk.rows("archive") == moved
    assert (count(talk, "events"), count(talk, "audit")) == (head - 120, head - 120)
    assert "nothing more to archive" in talk("archive", "--to", folder, "--before", 60).err

    talk.play("ann: dig")
    assert talk.last("archive", "--to", folder, "--before", "now")["last"] == head
    assert talk.sql("SELECT position FROM events") == [(head + 1,)]
    assert talk.sql("SELECT pg_relation_size('events'), pg_relation_size('audit')") == [(0, 0)]
    assert talk.last("verify")["ok"]


def test_every_partition_refuses_to_have_history_rewritten(talk, folder):
    talk.rows("archive", "--to", folder, "--before", 60)
    talk.play("ann: dig")
    holders = [name for (name,) in talk.sql("SELECT DISTINCT tableoid::regclass::text FROM events")]
    assert len(holders) == 2
    for table in ("events", *holders):
        for statement in ("DELETE FROM {}", "TRUNCATE {}", "UPDATE {} SET body = ''"):
            with pytest.raises(psycopg.Error, match="append-only"):
                talk.sql(statement.format(table))


def test_restoring_brings_back_every_row_and_needs_the_files_no_more(talk, folder):
    def tables():
        return [talk.sql(f"SELECT * FROM {name} ORDER BY timeline, position") for name in ("events", "audit")]

    talk.rows("fork", "..", "--at", 70)
    talk.play("cleo: say hi\n" * 5, "--timeline", "..")
    talk.rows("audit", "--timeline", "..")
    before = tables()
    talk.rows("archive", "--to", folder, "--before", "now", "--timeline", "..")
    talk.rows("archive", "--to", folder, "--before", 180)
    assert sorted(each.name for each in (folder / "events").iterdir()) == ["__", "main"]

    assert len(talk.rows("archive", "--restore")) == 5
    assert (tables(), talk.rows("archive")) == (before, [])
    talk.rows("archive", "--to", folder, "--before", 75)
    assert [file.name[:25] for file in sorted(folder.glob("events/main/*"))][:2] == [
        "000000000001-000000000050",
        "000000000051-000000000074",
    ]
    assert len(list(folder.glob("events/main/000000000051*"))) == 1

    talk.rows("archive", "--restore")
    shutil.rmtree(folder)
    assert tables() == before
    assert talk.last("verify")["ok"] and talk.last("verify", "--timeline", "..")["ok"]


def test_redact_erases_archived_words_and_the_crashes_that_quote_them(talk, folder):
    head = talk.last("verify")["head"]
    quoted = "SELECT count(*) FROM pg_stats WHERE attname = 'words' AND pg_stats::text ~ 'xyzzy|78797a7a79'"
    talk.sql("ANALYZE")
    assert talk.sql(quoted) == [(2,)]
    talk.rows("archive", "--to", folder, "--before", 150)
    assert "xyzzy" in words_in(folder) and "plugh" in words_in(folder)
    assert talk.last("redact", "--actor", "ann", "--apply")["events"] == 50

    assert "hello" in words_in(folder)
    assert "xyzzy" not in words_in(folder) and "plugh" not in words_in(folder)
    assert (talk.rows("audit", "--text", "xyzzy"), talk.sql(quoted)) == ([], [(0,)])
    assert len(talk.rows("audit", "--text", "hello")) == 48
    assert talk.last("verify")["head"] == head
    talk.rows("archive", "--restore")
    assert talk.sql("SELECT count(*) FROM events WHERE position('xyzzy' IN words) > 0") == [(0,)]

    talk.rows("redact", "--actor", "bob", "--apply")
    assert "hello" not in words_in(folder), "the files that a restore left behind are reached too"
    assert talk.last("verify")["head"] == head

    shutil.rmtree(folder)
    assert talk("redact", "--actor", "bob", "--apply").status == 0
    folder.touch()
    assert "run this again" in talk("redact", "--actor", "bob", "--apply").err
    talk.rows("archive", "--forget", folder)
    assert talk("redact", "--actor", "bob", "--apply").status == 0


def test_a_backup_from_before_a_redaction_still_opens_beside_a_copy_of_the_archive_from_after(
    talk, folder, new_cli
):
    talk.rows("archive", "--to", folder, "--before", 180)
    backup = new_cli()
    backup.template = talk.url.rpartition("/")[2]
    assert backup.url
    talk.rows("redact", "--actor", "ann", "--apply")
    folder.rename(copy := folder.with_name("copy"))

    assert "No such file or directory" in backup.complaint("audit")
    assert "has none of this world's archive" in backup.complaint("archive", "--moved-to", talk.folder)
    (last := max(copy.glob("events/main/*"))).rename(aside := copy / "aside")
    assert "the copy is not whole" in backup.complaint("archive", "--moved-to", copy)
    aside.rename(last)
    assert all(row["url"].startswith(str(copy)) for row in backup.rows("archive", "--moved-to", copy))
    assert backup.last("verify")["ok"]


def test_the_files_are_plain_parquet(talk, folder):
    talk.rows("archive", "--to", folder, "--before", 150)
    query = "SELECT position, tick, actor, verb, outcome, place FROM read_parquet(?) ORDER BY position"
    keys = ("position", "tick", "actor", "verb", "outcome", "place")
    assert duckdb.execute(query, [f"{folder}/events/main/*.parquet"]).fetchall() == [
        tuple(row[key] for key in keys) for row in talk.rows("audit", "--until", 149)
    ]


def test_a_body_that_is_spelt_in_another_way_comes_back_byte_for_byte():
    fields = [1, 1, 0, 5, "command", 'a "b"\n', "say", "done", None, None, {"n": 1e100}, [], [], None]
    plain = orjson.dumps([*fields[:5], "ann", *fields[6:]])
    bodies = [plain, orjson.dumps(fields), plain.replace(b",", b", ")]
    search = {"changed": [False] * 3, "entities": [[]] * 3, "cells": [[]] * 3}
    table = parquet.events_table([(1, bytes(32), body, None, None) for body in bodies], search)
    assert (parquet._bodies(table).to_pylist(), table["body"].null_count) == (bodies, 1)


def test_sql_over_history_reads_only_the_parts_that_it_needs_and_nothing_else(talk, folder, caplog):
    first, *_ = talk.rows("archive", "--to", folder, "--before", 150)

    def ask(query, *options):
        return talk.rows("sql", "--history", query, *options)

    said = "SELECT actor, count(*) AS n FROM events JOIN words USING (position) WHERE line LIKE '%xyzzy%' GROUP BY ALL"
    assert ask(said) == [{"actor": "ann", "n": 48}]
    assert ask("SELECT sum(position) AS n FROM events", "--at", 70) == [{"n": 70 * 71 // 2}]
    secret = talk.folder / "secret.csv"
    secret.write_text("a\n1\n")
    for query in (
        f"SELECT * FROM read_csv('{secret}')",
        f"COPY events TO '{secret}'",
        "SELECT 1; SELECT 2",
        "SET enable_external_access = true",
        "DROP VIEW events",
        "SELECT * FROM accounts",
        "SELEC",
        "",
    ):
        assert "query" in talk.complaint("sql", "--history", query)
    assert secret.read_text() == "a\n1\n"

    talk.rows("sql", "SELECT count(*) FROM audit")
    assert "the table audit lacks what has been archived" in caplog.text
    next(folder.glob("events/main/000000000001-*")).unlink()
    assert ask("SELECT min(position) AS n FROM events WHERE position > 50") == [{"n": 51}]
    assert ask(f"SELECT count(*) > 0 AS any FROM events WHERE time > '{first['last_time']}'") == [
        {"any": True}
    ]
    failed = talk("sql", "--history", "SELECT count(*) FROM events")
    assert failed.status == 1 and f"{first['url']} is missing" in failed.err


def test_a_search_reads_only_the_stretches_that_can_match(talk, folder):
    talk.play("cleo: say rarely\ncleo: dig\nann: dig\nann: say done")
    *others, _ = talk.rows("archive", "--to", folder, "--before", "now")
    for row in others:
        for key in ("url", "words_url"):
            open(row[key], "w").close()
    for options in (("--actor", "cleo"), ("--text", "rarely"), ("--text", "rare*"), ("--verb", "dig")):
        assert "cleo" in talk.column("actor", "audit", *options)


def test_a_search_is_asked_again_if_its_rows_leave_as_it_runs(talk, folder, store):
    log, wanted = Log(store.database, store.timeline), Filter(actors=["ann"])
    before = list(matching(log, wanted, 0, 190))
    talk.rows("archive", "--to", folder, "--before", 150)
    assert list(matching(log, wanted, 0, 190)) == before
    talk.rows("archive", "--restore")
    assert list(matching(log, wanted, 0, 190)) == before


def test_a_long_query_keeps_the_disk_from_being_given_back_and_nothing_else(talk, folder, monkeypatch):
    monkeypatch.setattr(partitions, "WAIT_FOR_READERS_S", 0.2)
    head = talk.head()
    with psycopg.connect(talk.url) as reader:
        reader.execute("SELECT count(*) FROM events")
        assert "a dump or a long query" in talk("archive", "--to", folder, "--before", 150).err
        talk.play("ann: dig")
    with psycopg.connect(talk.url, application_name="pg_dump"):
        assert "run this again" in talk("archive", "--to", folder, "--before", 150).err
    talk.rows("redact", "--actor", "ann", "--apply")
    assert talk.sql("SELECT count(*) FROM events WHERE position('xyzzy' IN words) > 0") == [(0,)]
    talk.rows("archive", "--restore")
    assert count(talk, "events") == count(talk, "audit") == head + 1
    assert talk.last("verify")["ok"]


def test_a_server_keeps_only_the_recent_past_while_people_play(talk, folder, serve):
    server = serve("--archive", folder, "--keep", "1s")
    ann, began_at = server.player("cleo"), talk.head()

    def is_gone_up_to(position):
        assert "You say" in ann.ask("say still here")
        return talk.sql("SELECT min(position) FROM events")[0][0] > position

    eventually(lambda: is_gone_up_to(began_at))
    later = talk.sql("SELECT max(position) FROM events")[0][0]
    eventually(lambda: is_gone_up_to(later))
    for options in (["--restore"], ["--moved-to", talk.folder]):
        assert "restart it without --archive" in talk.complaint("archive", *options)
    assert (server.stop(), server.complaints) == (0, "")
    assert talk.last("verify")["ok"]


def test_the_gaps_of_an_old_database_are_filled(talk, monkeypatch, tmp_path):
    monkeypatch.setattr(gaps, "MAX_CHECKPOINT_GAP_EVENTS", 40)
    monkeypatch.setattr(gaps, "_SOON_AFTER_EVENTS", 0)
    talk.play("ann: dig\n" + "bob: say on\n" * 9, write_world(tmp_path / "edited"))
    reload = talk.column("position", "audit", "--verb", "rules")[-1]
    talk.sql("DELETE FROM checkpoints WHERE position > 1")

    talk.rows("rebuild", "checkpoints")
    marks = [*talk.column("position", "checkpoints"), talk.head()]
    assert reload in marks and max(newer - older for older, newer in pairwise(marks)) <= 40
    assert talk.last("verify")["ok"]


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("archive --to somewhere", "--to and --before go together"),
        ("archive --restore --before 5", "--to and --before go together"),
        ("archive --to s3://key:hunter2@bucket/x --before 5", "credentials and the endpoint go in"),
        ("archive --to s3://bucket/x?secret=hunter2 --before 5", "s3://BUCKET/PREFIX"),
        ("archive --to gs://hunter2 --before 5", "a folder, or s3://"),
        ("archive --to script.txt --before 5", "cannot write to the archive"),
        ("archive --to somewhere --before 99999", "beyond the head"),
        ("archive --forget somewhere", "no files that are out of use"),
        ("serve --keep 30d", "--archive and --keep go together"),
        ("serve --archive somewhere", "--archive and --keep go together"),
        ("serve --archive somewhere --keep 30", "not a length of time"),
    ],
)
def test_a_mistake_is_named_and_moves_nothing(talk, command, complaint, monkeypatch):
    monkeypatch.chdir(talk.folder)
    (talk.folder / "script.txt").touch()
    said = talk.complaint(*command.split())
    assert complaint in said and "hunter2" not in said
    assert (talk.sql("SELECT min(position) FROM events"), count(talk, "stretches")) == ([(1,)], 0)


def test_without_the_extra_it_says_what_to_install_and_the_world_still_plays(talk, folder, monkeypatch):
    talk.rows("archive", "--to", folder, "--before", 150)
    for name in ("pyarrow", "duckdb", "obstore"):
        monkeypatch.setitem(sys.modules, name, None)
    for command in (
        ("archive", "--to", folder, "--before", 160),
        ("archive", "--restore"),
        ("audit",),
        ("sql", "--history", "SELECT 1"),
        ("serve", *ANY_PORTS, "--archive", folder, "--keep", "1d"),
    ):
        assert "`archive` extra" in talk.complaint(*command)
    talk.play("ann: dig")
    assert len(talk.rows("archive")) == 3
