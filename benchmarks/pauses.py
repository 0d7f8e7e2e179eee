"""What a large world costs those who wait for it: a checkpoint, starting up, and failing over."""

import asyncio
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import uvloop

from benchmarks.harness import (
    IS_QUICK,
    Figure,
    in_fresh_process,
    millis,
    scratch_database,
    seconds_until_ready,
    start_server,
    wait_for,
)
from eventstore.database import Address
from oldgrowth.engine.inputs import Command
from oldgrowth.state.snapshot import changed_parts
from service.garbage import tune_garbage_collection
from service.store import Store, Target, open_store
from service.writing.live import go_live
from service.writing.rules import Rules

TREES = 500_000 if IS_QUICK else 5_000_000
TOUCHED = TREES // 250
TICK_S = 1
READY_S = TAKEOVER_S = 5


async def _checkpoint(store: Store) -> tuple[float, float]:
    """The longest that the loop was held, and so could delay a tick; and the same copy made in one go."""
    async with go_live(store, "run", Rules.read("sandbox")) as live:
        writer = live.writer

        def build(line: str) -> None:
            assert writer.submit(Command("admin", line)).outcome == "done"

        build(f"@scatter tree {TREES} over field#0,0 field#1048575,1048575")
        trees = [f"tree:{number}" for number in range(100, TREES, TREES // TOUCHED)]
        for tree in trees:
            build(f"@set {tree} colour=red")
        await writer.settled()
        tune_garbage_collection()
        longest_s, taking = 0.0, asyncio.create_task(live.checkpointer.take())
        while not taking.done():
            began = time.perf_counter()
            build(f"@set {trees[writer.state.position * 7919 % len(trees)]} weight={writer.state.position}")
            await asyncio.sleep(0.001)
            longest_s = max(longest_s, time.perf_counter() - began)
        await live.checkpointer.take()
        began = time.perf_counter()
        changed_parts(writer.state, writer.logged_tick, everything=True)
        return longest_s, time.perf_counter() - began


def _pauses(data: Path) -> tuple[float, float]:
    with open_store(Target(Address(data)), create=True) as store:
        return uvloop.run(_checkpoint(store))


def _takeover_s(data: Path, blow: signal.Signals) -> float:
    with ExitStack() as stack:
        servers = []
        for args, word in (((), b"ready"), (("--standby",), b"standing by")):
            servers.append(stack.enter_context(start_server(data, *args)))
            wait_for(servers[-1], word)
        time.sleep(1)
        began = time.perf_counter()
        servers[0].send_signal(blow)
        wait_for(servers[1], b"ready")
        return time.perf_counter() - began


def measure() -> Iterator[Figure]:
    with scratch_database() as database:
        longest_s, at_once_s = in_fresh_process(_pauses, database.address.data)
        restart_s = seconds_until_ready(database.address.data)
        killed_s, frozen_s = (
            _takeover_s(database.address.data, blow) for blow in (signal.SIGKILL, signal.SIGSTOP)
        )
    yield Figure(
        f"the longest wait, during a whole checkpoint of {TREES:,} objects while {TOUCHED:,} of them change",
        millis(longest_s),
        f"{millis(at_once_s)} to copy it in one go",
        longest_s / TICK_S,
        at_most=0.1,
        unit=" of a tick",
    )
    yield Figure("starting that world, until ready", "", "", restart_s, unit=" s")
    yield Figure("its standby is ready, after a `kill -9`", "", "", killed_s, at_most=TAKEOVER_S, unit=" s")
    yield Figure("the same after the writer freezes", "", "", frozen_s, at_most=TAKEOVER_S, unit=" s")
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=".") as folder:
        data = Path(folder)
        first_s = seconds_until_ready(data, "woodland")
        with open_store(Target(Address(data))):
            again_s = seconds_until_ready(data, "woodland")
    yield Figure(
        "`serve woodland` in an empty folder, until ready", "", "", first_s, at_most=READY_S, unit=" s"
    )
    yield Figure("the same after a `kill -9`, with Postgres up", "", "", again_s, at_most=READY_S, unit=" s")
