"""The doors' own queries, run off the loop. Neither they nor their queue outlast a Postgres that is frozen."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, TypeVar

from eventstore.database import FAILURES, Database, first_line
from service.errors import Paused
from service.limits import MAX_DOOR_WAIT_S, MAX_WAITING_DATABASE_CALLS

log = logging.getLogger("oldgrowth")

P = ParamSpec("P")
T = TypeVar("T")


class DatabaseCalls:
    def __init__(self, database: Database, threads: int) -> None:
        self._database, self._thread_count = database, threads
        self._threads = ThreadPoolExecutor(threads, "database")
        self._overdue: set[Future[Any]] = set()  # given up on, but each still has a thread
        self._waiting = 0
        self._complaint = ""
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def ask(self, work: Callable[Concatenate[Database, P], T], *args: P.args, **more: P.kwargs) -> T:
        """Raises Paused if the database fails or is too slow. Work that had begun may still be done."""
        is_jammed = self._waiting >= MAX_WAITING_DATABASE_CALLS or len(self._overdue) >= self._thread_count
        if self._is_closed or is_jammed:
            raise Paused
        call = self._threads.submit(work, self._database, *args, **more)
        self._waiting += 1
        try:
            answer = await asyncio.wait_for(asyncio.wrap_future(call), MAX_DOOR_WAIT_S)
        except TimeoutError:
            if not call.cancel():
                self._overdue.add(call)
                call.add_done_callback(self._overdue.discard)
            raise Paused from None
        except FAILURES as error:
            if first_line(error) != self._complaint:
                self._complaint = first_line(error)
                log.warning("a door could not reach the database: %s", self._complaint)
            raise Paused from None
        finally:
            self._waiting -= 1
        self._complaint = ""
        return answer
