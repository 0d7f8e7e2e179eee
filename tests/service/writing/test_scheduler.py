import asyncio
from datetime import datetime, timedelta

import apscheduler.executors.base
import apscheduler.schedulers.base
import pytest

import service.writing.scheduler
from service.limits import MAX_CATCH_UP_TICKS
from service.writing.scheduler import Pace, Scheduler


def run_on_paper(pace, ticks, work_s):
    """Wakes late, as real loops do. Returns when the last tick began, and the size of each wake's batch."""
    now, batches = 0.0, []
    while sum(batches) < ticks:
        now += pace.wait_s(now) + 0.003
        began = now
        batches.append(pace.take(now))
        now += work_s(sum(batches)) * batches[-1]
    return began, batches


def test_a_hundred_ticks_of_100_ms_with_30_ms_of_work_take_ten_seconds_not_thirteen():
    began, batches = run_on_paper(Pace(0.1, 0), 100, lambda tick: 0.03)
    assert (began, set(batches)) == (pytest.approx(10, abs=0.01), {1})


def test_a_slight_overrun_is_made_up_but_a_long_stall_brings_no_burst():
    began, _ = run_on_paper(Pace(0.1, 0), 100, lambda tick: 0.11 if tick == 5 else 0)
    assert began == pytest.approx(10, abs=0.01)
    _, batches = run_on_paper(Pace(0.1, 0), 100, lambda tick: 3600 if tick == 5 else 0)
    assert sorted(batches)[-2:] == [1, MAX_CATCH_UP_TICKS]


@pytest.mark.parametrize("jump", [timedelta(hours=-1), timedelta(days=1)])
def test_ticks_go_on_without_a_burst_when_the_wall_clock_jumps(monkeypatch, jump):
    class Jumped(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + jump

    async def main():
        loop, scheduler, woken = asyncio.get_running_loop(), Scheduler(), asyncio.Queue()
        began = loop.time()
        scheduler.ticks(0.05, woken.put_nowait)
        ticks = await woken.get()
        for module in (service.writing.scheduler, apscheduler.schedulers.base, apscheduler.executors.base):
            monkeypatch.setattr(module, "datetime", Jumped)
        for _ in range(10):
            ticks += await asyncio.wait_for(woken.get(), 30)
        assert ticks <= (loop.time() - began) / 0.05
        await scheduler.stop()

    asyncio.run(main())


def test_a_chore_never_overlaps_itself_and_one_that_fails_is_tried_again():
    async def main():
        scheduler, log = Scheduler(), []

        async def chore():
            log.append("begin")
            await asyncio.sleep(0.05)
            log.append("end")
            raise OSError("the disk is full")

        scheduler.chore(0.01, chore)
        while len(log) < 5:
            await asyncio.sleep(0.01)
        await scheduler.stop()
        assert log == ["begin", "end"] * (len(log) // 2)

    asyncio.run(main())
