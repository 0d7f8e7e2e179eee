"""A world that keeps time: the scheduler, the sessions and the mailbox around a live writer."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from math import inf

from service.accounts.accounts import forget_old_receipts
from service.doors.hub import Hub
from service.doors.lapses import Lapses
from service.doors.mail import MailDoor
from service.doors.watching_files import FileWatcher
from service.errors import Paused
from service.garbage import tune_garbage_collection
from service.history.archiving.keeping import Keeper, Policy
from service.history.overseer import Overseer
from service.limits import ADDRESS_BANS_READ_S, CLOCK_EVENT_S, LOGINS_CHECKED_S, WAIT_AT_STOP_S, WATCH_FILES_S
from service.stopping import deadline
from service.writing.live import Live
from service.writing.projector import Projector
from service.writing.scheduler import Scheduler

_CHECK_S = 0.5
_REVIVE_S = 5
_FORGET_S = 60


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
async def serving(
    live: Live, tick_seconds: float, throttle: bool, watched: str | None = None, policy: Policy | None = None
) -> AsyncIterator[Hub]:
    writer, hub = live.writer, Hub(live, throttle)
    await writer.settled()
    writer.patience_s = inf
    tune_garbage_collection()
    was_paused = False

    def tick(due: int) -> None:
        end = writer.state.tick + due + pace.forgiven
        if not (writer.is_paused or writer.is_behind):
            began = time.perf_counter()
            writer.advance(due)
            hub.timings.tick.observe(time.perf_counter() - began)
            hub.timings.tick_lag.observe(pace.late_s)
        hub.timings.ticks_dropped.inc(end - writer.state.tick)

    def watch(_: int) -> None:
        nonlocal was_paused
        if writer.is_paused != was_paused:
            was_paused = writer.is_paused
            paused = "The world holds still while its memory is out of reach. What you type will wait."
            hub.announce(paused if was_paused else "The world moves again.")

    async def forget() -> None:
        with suppress(Paused):
            await hub.admission.ask(forget_old_receipts)

    lapses, overseer = Lapses(hub), Overseer(live)
    keeper = Keeper(live.store, policy, hub.timings.archive_failures.inc)
    mail, projector, scheduler = MailDoor(hub), Projector(live.store.target), Scheduler()
    try:
        await asyncio.gather(mail.opened(), forget(), hub.enforce_address_bans(), lapses.end_those_due())
        pace = scheduler.ticks(tick_seconds, tick)
        scheduler.ticks(_CHECK_S, watch)
        scheduler.ticks(CLOCK_EVENT_S, lambda _: writer.log_clock())
        scheduler.chore(_CHECK_S, live.checkpointer.take_if_due)
        scheduler.chore(_CHECK_S, lapses.end_those_due)
        scheduler.chore(ADDRESS_BANS_READ_S, hub.enforce_address_bans)
        scheduler.chore(LOGINS_CHECKED_S, hub.vetting.check)
        scheduler.chore(_REVIVE_S, projector.revive)
        scheduler.chore(_CHECK_S, overseer.keep_up)
        scheduler.chore(_CHECK_S, keeper.begin_if_due)
        scheduler.chore(_FORGET_S, forget)
        if watched is not None:
            scheduler.chore(WATCH_FILES_S, FileWatcher(hub, watched).look)
        yield hub
    finally:
        writer.hurry()
        if writer.failure is not None:
            deadline.begin()  # its successor may be waiting for the ports
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_AT_STOP_S):
                await scheduler.stop()
        await asyncio.gather(projector.stop(), overseer.stop(), keeper.stop())
        await mail.stop_listening()
        try:
            await hub.close("The server is stopping. The world will be as you left it.")
        finally:
            await mail.close()
