"""APScheduler wakes the loop for ticks and chores. It follows the wall clock, so it is trusted with nothing else.

How many ticks are due is counted on the monotonic clock from a fixed origin, so the rate cannot drift. After
an overrun at most a couple are made up, and the rest are forgiven: the world's time was simply slower.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from service.limits import MAX_CATCH_UP_S, MAX_CATCH_UP_TICKS

log = logging.getLogger("oldgrowth")

_MIN_WAIT_S = 0.002
_MIN_PERIOD_S = 0.005
_REARM_S = 0.25


class Pace:
    """Counts the whole periods that have passed."""

    def __init__(self, period_s: float, now: float) -> None:
        self._period_s, self._origin, self._counted = period_s, now, 0
        self.late_s = 0.0  # how long the first of the periods last taken had been due
        self.forgiven = 0  # how many more than those were due
        self._most = max(MAX_CATCH_UP_TICKS, int(MAX_CATCH_UP_S / period_s))

    def take(self, now: float) -> int:
        passed = int((now - self._origin) / self._period_s)
        self.late_s = now - self._origin - (self._counted + 1) * self._period_s
        due, self._counted = passed - self._counted, passed
        self.forgiven = max(0, due - self._most)
        return min(due, self._most)

    def wait_s(self, now: float) -> float:
        """Until the next period begins."""
        wait_s = self._period_s - (now - self._origin) % self._period_s
        return _MIN_PERIOD_S if self._period_s < _MIN_PERIOD_S else max(wait_s, 0) + _MIN_WAIT_S


class _Trigger(BaseTrigger):  # type: ignore[misc]
    """Always names a time just ahead, so APScheduler never sees a list of missed runs."""

    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.expected_at = 0.0

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        wait_s = self.pace.wait_s(time.monotonic())
        self.expected_at = time.monotonic() + wait_s
        return datetime.now(UTC) + timedelta(seconds=wait_s)


class Scheduler:
    def __init__(self) -> None:
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        defaults = {"misfire_grace_time": None, "coalesce": True, "max_instances": 2}
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)
        self._chores: set[asyncio.Future[None]] = set()
        self._is_stopped = False
        self._scheduler.start()
        self._next_rearming = asyncio.get_running_loop().call_later(_REARM_S, self._rearm)

    def ticks(self, period_s: float, run: Callable[[int], None]) -> Pace:
        """Calls `run` on the loop with the number of ticks due, when there are any."""
        pace = Pace(period_s, time.monotonic())

        async def wake() -> None:
            if not self._is_stopped and (due := pace.take(time.monotonic())):
                run(due)

        self._scheduler.add_job(wake, _Trigger(pace))
        return pace

    def chore(self, period_s: float, run: Callable[[], Awaitable[None]]) -> None:
        """Starts `run` every so often, unless it is still busy from last time."""
        running: asyncio.Future[None] | None = None

        def start(_: int) -> None:
            nonlocal running
            if running is None or running.done():
                running = asyncio.ensure_future(run())
                self._chores.add(running)
                running.add_done_callback(self._chore_ended)

        self.ticks(period_s, start)

    async def stop(self) -> None:
        """No tick runs after this is called. Chores that have begun are given time to end."""
        self._is_stopped = True
        self._next_rearming.cancel()
        self._scheduler.pause()
        for _ in range(
            2
        ):  # a job that was just started, and then its callback; a shutdown would log it as an error
            await asyncio.sleep(0)
        self._scheduler.shutdown(wait=False)
        await asyncio.gather(asyncio.sleep(0), *self._chores, return_exceptions=True)

    def _chore_ended(self, chore: asyncio.Future[None]) -> None:
        self._chores.discard(chore)
        if not chore.cancelled() and chore.exception() is not None:
            log.error("a scheduled chore failed: %s", chore.exception())

    def _rearm(self) -> None:
        """Re-arms a job that is overdue, as every job is once the wall clock has been set back."""
        for job in self._scheduler.get_jobs():
            if time.monotonic() > job.trigger.expected_at + _MIN_PERIOD_S:
                job.modify(next_run_time=datetime.now(UTC))
        self._next_rearming = asyncio.get_running_loop().call_later(_REARM_S, self._rearm)
