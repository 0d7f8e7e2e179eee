"""Players take turns at the loop, a slice at a time, so that commits, ticks and heartbeats always get theirs.

While there is time in hand a turn is taken at once. Otherwise it waits. Neighbourhoods go in rotation, so a crowd
delays nobody who is elsewhere; and within one, those who have lately had the most work done for them go last.
"""

import asyncio
import logging
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from time import perf_counter
from typing import Protocol

from service.limits import BUSY_AFTER_S, SLICE_S

log = logging.getLogger("oldgrowth")

_FAIR_SHARE = 1 / 500  # of the loop. One who has had more waits behind those who have not.
_MOST_OWED_S = 10
_BUSY_FOR_S = 3


class Taker(Protocol):
    next_turn_at: float  # when it will have had no more than its share

    def neighbourhood(self) -> object: ...

    def charge(self, seconds: float, waited_s: float) -> None:
        """Its turn has been taken."""


class Turns:
    def __init__(self, on_wait: Callable[[float], None]) -> None:
        self._queues: dict[object, list[tuple[float, int, float, Taker, Callable[[], None]]]] = {}
        self._on_wait, self._serial = on_wait, count()
        self._loop = asyncio.get_running_loop()
        self._spent_s = self._busy_until = 0.0
        self._is_coming_back = self._is_working = False

    @property
    def waiting(self) -> int:
        return sum(map(len, self._queues.values()))

    @property
    def is_busy(self) -> bool:
        """Whether anyone has lately had to wait long."""
        return perf_counter() < self._busy_until

    def take(self, taker: Taker, work: Callable[[], None], at_once: bool = True) -> None:
        """Unless it may be done `at_once`, it waits at least until the loop has been round."""
        now = perf_counter()
        if not self._is_coming_back:
            self._is_coming_back = True
            self._loop.call_soon(self._come_back)
        if not at_once or self._queues or self._is_working or self._spent_s >= SLICE_S:
            queue = self._queues.setdefault(taker.neighbourhood(), [])
            heappush(queue, (max(now, taker.next_turn_at), next(self._serial), now, taker, work))
        else:
            self._work(taker, work, now, 0)

    def _come_back(self) -> None:
        """The loop has been round, so a new slice begins."""
        self._spent_s, queues = 0, self._queues
        self._is_coming_back = bool(queues)
        if queues:
            self._loop.call_soon(self._come_back)
        while queues and self._spent_s < SLICE_S:
            neighbourhood = next(iter(queues))
            queue = queues.pop(neighbourhood)
            _, _, asked_at, taker, work = heappop(queue)
            if queue:
                queues[neighbourhood] = queue
            now = perf_counter()
            self._on_wait(now - asked_at)
            if now - asked_at > BUSY_AFTER_S:
                self._busy_until = now + _BUSY_FOR_S
            self._work(taker, work, now, now - asked_at)

    def _work(self, taker: Taker, work: Callable[[], None], began: float, waited_s: float) -> None:
        self._is_working = True
        try:
            work()
        except Exception:
            log.exception("a player's turn failed")
        finally:
            self._is_working = False
        seconds = perf_counter() - began
        self._spent_s += seconds
        taker.next_turn_at = min(max(began, taker.next_turn_at) + seconds / _FAIR_SHARE, began + _MOST_OWED_S)
        taker.charge(seconds, waited_s)
