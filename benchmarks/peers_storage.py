"""Appending and restoring the same events, in Oldgrowth and in the `eventsourcing` library, on one Postgres."""

import json
import subprocess
import time
from collections.abc import Iterator

import uvloop

from benchmarks.harness import Figure, oldgrowth, scratch_database, settle
from benchmarks.history import read_and_parse
from benchmarks.peers_servers import CODE, PEERS, new_database
from eventstore.appender import Appender
from eventstore.chain import Batch
from oldgrowth.log import codec
from oldgrowth.log.events import COMMAND, DONE, FORMAT, Event
from oldgrowth.state.changes import Change
from projections.world import fold_to
from service.store import Store, Target, open_store

PER_COMMIT = 100
EVENT_BYTES = 300


def _deed(crate: int) -> dict:
    """One value changes, and onlookers are told."""
    told = "{Actor} {heave} one more sack of last year's barley into {thing}, and {wipe} a brow on a patched sleeve."
    return {
        "actor": "admission",
        "verb": "load",
        "place": "field#1000,1000",
        "args": {"thing": "crate"},
        "changes": [[crate, "crate", "sacks", 0, 1, 0]],
        "notifications": [{"verb": "load", "origin": "admission", "sight": told}],
    }


def _events(deed: dict, after: int, count: int) -> list[Event]:
    number, name, key = deed["changes"][0][:3]
    usual = {"format": FORMAT, "tick": 0, "time_us": 0, "origin": COMMAND, "outcome": DONE, "cause": None}
    return [
        Event(
            **usual | deed | {"changes": [Change(number, name, key, index, index + 1)]},
            position=after + index + 1,
            reason=None,
        )
        for index in range(count)
    ]


async def _append(store: Store, events: list[Event]) -> float:
    """One commit at a time, as the library does it, though the server fills a batch while the last commits."""
    appender = Appender(store.database, store.timeline, "bench")
    batch, began = Batch(store.timeline.id, *appender.head), time.perf_counter()
    for start in range(0, len(events), PER_COMMIT):
        time_us = time.time_ns() // 1000
        for event in events[start : start + PER_COMMIT]:
            batch.add(codec.encode_body(event, time_us), codec.encode_words(event))
        await appender.append(batch)
        batch = batch.following()
    seconds = time.perf_counter() - began
    appender.close()
    return seconds


def _ours(store: Store, deed: dict, count: int) -> tuple[float, float, float]:
    """The seconds to append, to restore, and only to read and parse."""
    after = store.log.head().position
    state, events = store.state_at(after), _events(deed, after, count)
    assert abs(len(codec.encode_body(events[-1], time.time_ns() // 1000)) - EVENT_BYTES) < 15
    append_s = uvloop.run(_append(store, events))
    del events
    began = time.perf_counter()
    fold_to(state, store.log, after + count)
    restored = time.perf_counter()
    read_and_parse(store, after, after + count)
    assert state.own_values(state.find("crate"))["sacks"] == count
    return append_s, restored - began, time.perf_counter() - restored


def storage_figures(count: int, rounds: int) -> Iterator[Figure]:
    with scratch_database() as database:
        oldgrowth(
            database, "run", "sandbox", "--script", "-", script="admin: @spawn box as crate at field#1,1"
        )
        there = new_database(database, "library")
        settings = {f"POSTGRES_{'DBNAME' if key == 'NAME' else key}": value for key, value in there.items()}
        with open_store(Target(database.address)) as store:
            deed, runs = _deed(store.state_at(store.log.head().position).find("crate")), []
            given = json.dumps({"settings": settings, "deed": deed, "count": count, "per_commit": PER_COMMIT})
            for _ in range(rounds):
                settle(database)
                library = subprocess.check_output(
                    [PEERS / "bin/python", CODE / "eventsourcing_work.py", given]
                )
                settle(database)
                runs.append((*json.loads(library), *_ours(store, deed, count)))
    their_append, their_restore, append, restore, floor = (
        count / min(each) for each in zip(*runs, strict=True)
    )
    yield Figure(
        f"appending {EVENT_BYTES}-byte events, {PER_COMMIT} a commit",
        f"{append:,.0f} a second",
        f"{their_append:,.0f}, `eventsourcing`",
        append / their_append,
        at_least=3,
    )
    work, ours = "restoring state from those events", f"{restore:,.0f} a second"
    yield Figure(work, ours, f"{their_restore:,.0f}, `eventsourcing`", restore / their_restore, at_least=3)
    yield Figure("the same", "", f"{floor:,.0f}, only reading and parsing", restore / floor, at_least=0.333)
