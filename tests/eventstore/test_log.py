import asyncio
import hashlib

import psycopg
import pytest

from eventstore.appender import Appender, holder_of
from eventstore.chain import Batch
from eventstore.errors import DamagedLog, Fenced, Held, Unavailable
from eventstore.log import Log, words_of
from eventstore.timelines import all_timelines, fork
from tests.support import eventually


def batch_of(appender, timeline, *bodies):
    batch = Batch(timeline.id, *appender.head)
    for body in bodies:
        batch.add(body, b"said " + body if body.startswith(b"!") else None)
    return batch


def append(store, *bodies, timeline=None):
    async def main():
        appender = Appender(store.database, timeline or store.timeline, "test")
        try:
            await appender.append(batch_of(appender, timeline or store.timeline, *bodies))
        finally:
            appender.close()

    eventually(lambda: holder_of(store.database, timeline or store.timeline) is None)
    asyncio.run(main())


def bodies(log):
    return [row[2] for row in log.rows(0, log.head().position)]


def test_events_come_back_as_the_bytes_that_went_in_with_gapless_positions(store):
    odd = [b"\x00\xff\\.\n", b"", b"x" * 5_000_000]
    append(store, *odd)
    append(store, *[b"%d" % n for n in range(9000)])
    assert bodies(store.log)[:3] == odd
    assert [row[0] for row in store.log.rows(0, 9003)] == list(range(1, 9004))


def test_the_chain_is_the_documented_one(store):
    append(store, b"first", b"!second")
    first, second = store.log.rows(0, 2)
    assert first[1] == hashlib.sha256(bytes(32) + bytes(32) + b"first").digest()
    assert second[1] == hashlib.sha256(first[1] + hashlib.sha256(second[3]).digest() + b"!second").digest()
    assert (words_of(second), store.log.head()) == (b"said !second", (2, second[1]))


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET body = 'forged'",
        "UPDATE events SET body = body",
        "UPDATE events SET position = position + 10",
        "UPDATE events SET words = 'forged'",
        "UPDATE events SET words = NULL",
        "UPDATE events SET words = NULL, seal = sha256(words), body = 'forged'",
        "DELETE FROM events",
        "TRUNCATE events",
    ],
)
def test_the_database_itself_refuses_to_rewrite_history(cli, store, statement):
    append(store, b"!first")
    with pytest.raises(psycopg.Error, match="append-only"):
        cli.sql(statement)
    assert bodies(store.log) == [b"!first"]


def test_words_can_be_erased_with_the_chain_intact(store):
    append(store, b"!first", b"!second")
    store.log.erase_words([1])
    assert [words_of(row) for row in store.log.rows(0, 2)] == [None, b"said !second"]


@pytest.mark.parametrize(
    ("statement", "position"),
    [
        ("UPDATE events SET body = 'forged' WHERE position = 2", 2),
        ("UPDATE events SET words = words || 'x'::bytea WHERE position = 2", 2),
        ("DELETE FROM events WHERE position = 2", 2),
        ("DELETE FROM events WHERE position = 3", 3),
    ],
)
def test_reading_finds_the_first_damaged_event(cli, store, statement, position):
    append(store, b"one", b"!two", b"three")
    cli.tamper(statement)
    with pytest.raises(DamagedLog) as damage:
        bodies(store.log)
    assert damage.value.position == position


def test_a_second_writer_is_turned_away_and_can_learn_who_the_first_is(store):
    first = Appender(store.database, store.timeline, "serve")
    with pytest.raises(Held):
        Appender(store.database, store.timeline, "run")
    assert holder_of(store.database, store.timeline)["command"] == "serve"
    first.close()


def test_a_writer_that_lost_its_lock_without_knowing_cannot_append(store):
    async def main():
        old = Appender(store.database, store.timeline, "old")
        old._connection.execute("SELECT pg_advisory_unlock_all()")
        new = Appender(store.database, store.timeline, "new")
        with pytest.raises(Fenced):
            await old.append(batch_of(old, store.timeline, b"stale"))
        with pytest.raises(Fenced):
            await old.reconnect()
        await new.append(batch_of(new, store.timeline, b"fresh"))
        new.close()

    asyncio.run(main())
    assert bodies(store.log) == [b"fresh"]


def test_a_batch_cannot_be_stored_twice_and_a_failed_one_stores_nothing(cli, store):
    async def main():
        appender = Appender(store.database, store.timeline, "test")
        batch = batch_of(appender, store.timeline, b"once")
        await appender.append(batch)
        with pytest.raises(Fenced):
            await appender.append(batch)
        cli.sql("ALTER TABLE events ADD CHECK (body <> 'poison')")
        with pytest.raises(Unavailable, match="check constraint"):
            await appender.append(batch_of(appender, store.timeline, b"fine", b"poison"))
        appender.close()

    asyncio.run(main())
    assert bodies(store.log) == [b"once"]


def test_the_writer_commits_synchronously_whatever_the_database_prefers(cli, store):
    cli.sql(f"ALTER DATABASE {cli.url.rpartition('/')[2]} SET synchronous_commit = off")
    appender = Appender(store.database, store.timeline, "test")
    assert appender._connection.execute("SHOW synchronous_commit").fetchone() == ("on",)
    appender.close()


def test_a_fork_shares_its_parents_events_and_chain_up_to_its_branch_point(cli, store):
    append(store, b"a", b"b", b"c")
    fork(store.database, store.timeline, "child", 2, store.log.hash_at(2))
    child = all_timelines(store.database)["child"]
    append(store, b"x", b"y", timeline=child)
    for name, position in (("late", 3), ("early", 1)):
        fork(store.database, child, name, position, Log(store.database, child).hash_at(position))
    logs = {
        name: b"".join(bodies(Log(store.database, t))) for name, t in all_timelines(store.database).items()
    }
    assert logs == {"main": b"abc", "child": b"abxy", "late": b"abx", "early": b"a"}
    assert cli.sql("SELECT count(*) FROM events") == [(5,)]
