"""A world that keeps time: the scheduler, the sessions and the mailbox around a live writer."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from math import inf

from service.accounts import forget_old_receipts
from service.collector import calm_collector
from service.doors.desk import Desk
from service.doors.sessions import Hub
from service.errors import Paused
from service.limits import CLOCK_EVENT_S
from service.live import Live
from service.projector import Projector
from service.scheduler import Scheduler

_CHECK_S = 0.5
_REVIVE_S = 5
_FORGET_S = 60
_PATIENCE_AT_STOP_S = 5


def stop_on_signals() -> asyncio.Event:
    """Set by SIGTERM, Ctrl-C or a closed terminal, which then interrupt nothing half-way."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


async def until(live: Live, *stops: asyncio.Event) -> None:
    """Waits for any of the events. If the writer fails first, raises what it raised."""
    waits = [asyncio.create_task(stop.wait()) for stop in stops]
    try:
        await asyncio.wait([*waits, live.writer.task], return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
    if live.writer.task.done():
        live.writer.task.result()


@asynccontextmanager
async def serving(live: Live, tick_seconds: float, throttle: bool) -> AsyncIterator[Hub]:
    writer, hub = live.writer, Hub(live, throttle)
    await writer.settled()
    writer.patience_s = inf
    calm_collector()
    was_paused = False

    def tick(due: int) -> None:
        if not (writer.is_paused or writer.is_behind):
            began = time.perf_counter()
            writer.advance(due)
            writer.vitals.tick.add(time.perf_counter() - began)
            writer.vitals.tick_lag.add(pace.late_s)

    def watch(_: int) -> None:
        nonlocal was_paused
        if writer.is_paused != was_paused:
            was_paused = writer.is_paused
            paused = "The world holds still while its memory is out of reach. What you type will wait."
            hub.announce(paused if was_paused else "The world moves again.")

    async def forget() -> None:
        with suppress(Paused):
            await hub.porter.ask(forget_old_receipts)

    desk, projector, scheduler = Desk(hub), Projector(live.store.target), Scheduler()
    try:
        await asyncio.gather(desk.opened(), forget())
        pace = scheduler.ticks(tick_seconds, tick)
        scheduler.ticks(_CHECK_S, watch)
        scheduler.ticks(CLOCK_EVENT_S, lambda _: writer.log_clock())
        scheduler.chore(_CHECK_S, live.checkpointer.take_if_due)
        scheduler.chore(_REVIVE_S, projector.revive)
        scheduler.chore(_FORGET_S, forget)
        yield hub
    finally:
        writer.patience_s = _PATIENCE_AT_STOP_S
        await scheduler.stop()
        await projector.stop()
        await desk.stop_listening()
        try:
            await hub.close("The server is stopping. The world will be as you left it.")
        finally:
            await desk.close()
