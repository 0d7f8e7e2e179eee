"""Keeps the SQL projections up with a running server, in a process of its own so that ticks never wait for it."""

import asyncio
import logging
import time
from contextlib import ExitStack
from functools import partial
from typing import NoReturn

from eventstore.database import FAILURES, first_line
from eventstore.errors import DamagedLog
from projections.catalogue import catch_up_all
from projections.sql import CHUNK_EVENTS, Stuck
from service.children import start_child
from service.garbage import tune_garbage_collection
from service.store import Target, open_store

log = logging.getLogger("oldgrowth")

_POLL_S = 0.5


class Projector:
    """The server's handle on the process."""

    def __init__(self, target: Target) -> None:
        self._work = partial(_follow, target)
        self._process = start_child(self._work)

    async def revive(self) -> None:
        if not self._process.is_alive():
            log.warning("the projector stopped with status %d; starting another", self._process.exitcode)
            self._process = start_child(self._work)

    async def stop(self) -> None:
        """It loses nothing by being cut short: its rows and its cursor commit together."""
        self._process.kill()
        await asyncio.to_thread(self._process.join)


def _follow(target: Target) -> NoReturn:
    tune_garbage_collection()
    with ExitStack() as stack:
        store, reached, wait_s, complaint = None, 0, 0.0, ""
        while True:
            time.sleep(wait_s)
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
