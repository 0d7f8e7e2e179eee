"""Keeps the SQL projections up with a running server, in a process of its own so that ticks never wait for it.

It reads its target from standard input, which keeps a password out of the process list, and ends when that
input closes, as it does however the server ends.
"""

import asyncio
import logging
import os
import select
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import orjson

from eventstore.database import FAILURES, Address, first_line
from eventstore.errors import DamagedLog
from projections.catalogue import catch_up_all
from projections.sql import CHUNK_EVENTS, Stuck
from service.collector import calm_collector
from service.store import Target, open_store

log = logging.getLogger("oldgrowth")

_POLL_S = 0.5


class Projector:
    """The server's handle on the process."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._start()

    def _start(self) -> None:
        address = self._target.address
        command = [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, process_group=0
        )
        assert self._process.stdin is not None
        self._process.stdin.write(
            orjson.dumps([os.fsencode(address.data).hex(), address.url, address.tag, self._target.timeline])
            + b"\n"
        )

    async def revive(self) -> None:
        if self._process.poll() is not None:
            log.warning("the projector stopped with status %d; starting another", self._process.returncode)
            await self.stop()
            self._start()

    async def stop(self) -> None:
        """It loses nothing by being cut short: its rows and its cursor commit together."""
        self._process.terminate()
        await asyncio.to_thread(self._process.communicate)


def main() -> None:
    logging.basicConfig(format="oldgrowth: %(message)s")
    os.nice(10)  # and no lower: starved, it would keep its lock from a waiting `audit`
    calm_collector()
    data, url, tag, timeline = orjson.loads(sys.stdin.buffer.readline())
    _follow(Target(Address(Path(os.fsdecode(bytes.fromhex(data))), url, tag), timeline))


def _follow(target: Target) -> None:
    with ExitStack() as stack:
        store, reached, wait_s, complaint = None, 0, 0.0, ""
        while not select.select([sys.stdin], [], [], wait_s)[0]:
            wait_s = _POLL_S
            try:
                store = store or stack.enter_context(open_store(target))
                head = store.log.head().position
                if head > reached:
                    reached = catch_up_all(store.log, upto=min(head, reached + CHUNK_EVENTS))
                    wait_s = _POLL_S if reached >= head else 0
            except (*FAILURES, DamagedLog, Stuck) as error:
                reason = first_line(error)
                if reason != complaint:
                    log.warning("projections are waiting: %s", complaint := reason)


if __name__ == "__main__":
    main()
