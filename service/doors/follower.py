"""The world as the log has it, for a door with no writer. It only reads, and runs no rules."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import NoReturn, TypeVar

from oldgrowth.state.state import State
from service.accounts.database_calls import DatabaseCalls
from service.errors import Paused
from service.history.cursor import Cursor
from service.limits import STALLED_AFTER_S
from service.store import Store

T = TypeVar("T")

_POLL_S = 0.25


class Follower:
    """A `CommittedWorld`. Once it is made, its state is touched by one thread alone."""

    def __init__(self, store: Store) -> None:
        self.committed = 0
        self._store, self._cursor = store, Cursor(store)
        self._calls = DatabaseCalls(store.database, threads=1)
        self._unanswered_since = inf
        self._catch_up()

    @property
    def is_paused(self) -> bool:
        return time.monotonic() - self._unanswered_since > STALLED_AFTER_S

    async def read(self, look: Callable[[State], T]) -> T:
        """`look` sees every event that the database had when this was called."""
        return await self._calls.ask(lambda _: look(self._catch_up()))

    async def follow(self) -> NoReturn:
        try:
            while True:
                self._unanswered_since = min(self._unanswered_since, time.monotonic())
                with suppress(Paused):
                    await self.read(lambda _: None)
                    self._unanswered_since = inf
                await asyncio.sleep(_POLL_S)
        finally:
            self._calls.close()

    def _catch_up(self) -> State:
        head = self._store.log.head().position
        state = self._cursor.at(head)
        self.committed = head
        return state
