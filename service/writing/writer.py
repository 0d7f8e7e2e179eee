"""The writer loop: the one place where the engine meets Postgres.

The engine runs each input at once, on the event loop. Its events go into the batch that is filling, and its
output joins a queue, marked with the position that the world had then reached. One task commits batches, one
after another with no delay, so a batch is as large as what arrived while the last one was in flight. After
each commit, all output up to that position is released, in order. A look changes nothing, but it waits in
the same queue, since it may have seen a change that is not yet safe.

If the connection fails the world is paused, and the batch is kept. On reconnecting, the head of the log shows
whether that batch committed, and it is sent again only if it did not. One that did is not released until any
synchronous standby has it too.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from math import inf
from typing import TypeVar

from eventstore.appender import HEARTBEAT_S, Appender
from eventstore.chain import Batch
from eventstore.errors import Fenced, StoreError, Unavailable
from oldgrowth.engine.commands import Shorthand
from oldgrowth.engine.engine import Engine
from oldgrowth.engine.inputs import Clock, Command, Input
from oldgrowth.engine.output import ChannelLine, Message, Output
from oldgrowth.log import codec
from oldgrowth.log.events import CLOCK, ERROR, Event
from oldgrowth.state.state import State
from service.errors import BadInput, Paused
from service.limits import (
    MAX_DOOR_WAIT_S,
    MAX_UNCOMMITTED_EVENTS,
    REVEALING_THREADS,
    STALLED_AFTER_S,
    WAIT_AT_STOP_S,
    WAIT_FOR_POSTGRES_S,
)

log = logging.getLogger("oldgrowth")
# Words may lie in an archive that is slow, and must not take up the threads that commits and checkpoints need.
_revealers = ThreadPoolExecutor(REVEALING_THREADS)

T = TypeVar("T")
Then = Callable[[Output], None]
_RETRY_S = 0.25
_BEATS_TO_STALL = STALLED_AFTER_S // HEARTBEAT_S
_BEATS_AT_STOP = WAIT_AT_STOP_S // HEARTBEAT_S
_EVENTS_PER_ADVANCE = 2_000


class Writer:
    def __init__(self, engine: Engine, appender: Appender, timeline: int, last_time_us: int) -> None:
        self.engine = engine
        self.state = engine.state
        self.epoch = appender.epoch
        self.on_messages: Callable[[list[Message]], None] = lambda messages: None
        self.on_channel_line: Callable[[ChannelLine], None] = lambda line: None
        # By a request, or its class. Each is given the actor and the output, and gives the real answer.
        self.attendants: dict[object, Callable[[str, Output], Awaitable[Output]]] = {}
        self.reveal: Callable[[Output], Output] = lambda output: output  # it reads the log
        self.on_commit: Callable[[float], None] = lambda seconds: None
        self.why_fenced: Callable[[Fenced], StoreError] = lambda fenced: fenced  # it reads the log
        self.patience_s: float = WAIT_FOR_POSTGRES_S
        self.has_doors = False  # then a fault in showing one output is no reason to stop
        self.logged_tick = self.state.tick
        self.last_busy = 0  # the position of the last event that was not just the clock
        self.committed = appender.head.position
        self._appender = appender
        appender.on_break = self._wake
        self._batch = Batch(timeline, *appender.head)
        self._waiting: deque[tuple[int, Output, Then | None]] = deque()
        self._deferred: set[asyncio.Task[None]] = set()
        self._time_us = last_time_us
        self._busy_since, self._beats_waited = inf, 0
        self._is_stopping = self._has_given_up = False
        self._fault: StoreError | None = None  # the state is ahead of the batch, which must never commit
        self._loop = asyncio.get_running_loop()
        self._idle: asyncio.Future[None] | None = None
        self._heartbeat = self._loop.call_later(HEARTBEAT_S, self._beat)
        self.task = asyncio.create_task(self._commit_forever())

    @property
    def is_paused(self) -> bool:
        """Whether Postgres is away or stalled. Time for which the loop was too busy to hear from it does not count."""
        return (
            self._beats_waited >= _BEATS_TO_STALL and self._loop.time() - self._busy_since > STALLED_AFTER_S
        )

    @property
    def failure(self) -> BaseException | None:
        """What has stopped it committing, if anything has."""
        return self.task.exception() if self.task.done() and not self.task.cancelled() else None

    @property
    def uncommitted(self) -> int:
        return self.state.position - self.committed

    @property
    def waiting(self) -> int:
        """How many outputs are held back until their events commit."""
        return len(self._waiting)

    @property
    def is_behind(self) -> bool:
        return self.uncommitted >= MAX_UNCOMMITTED_EVENTS

    def submit(self, input: Command | Input, then: Then | None = None, at_once: Then | None = None) -> Output:
        """Runs an input now, and calls `then` when its output may be shown. What it returns may not be, yet.

        `at_once` is called as soon as the input has run, before its events join the batch.
        If what it returns `is_deferred`, the work has only begun, and `then` gets the real answer.
        """
        output = self.engine.submit(input)
        if isinstance(output.request, Shorthand) and isinstance(input, Command):
            self._defer(self._submit_in_full(input, output.request, then, at_once))
            return output
        if at_once is not None:
            try:
                at_once(output)
            except Exception:
                log.exception("a door failed to look at what had happened")
        if isinstance(input, Command) and (attend := self._attendant(output)):
            self._defer(self._answer_later(attend(input.actor, output), then))
            then = None
        return self.accept(output, then)

    def is_deferred(self, output: Output) -> bool:
        return bool(self._attendant(output) or output.kept_events() or isinstance(output.request, Shorthand))

    async def in_full(self, command: Command, shorthand: Shorthand) -> Command:
        await self.settled()
        line = Output(text=shorthand.line)
        line = await asyncio.get_running_loop().run_in_executor(_revealers, self.reveal, line)
        return replace(command, line=line.text, is_reworded=True)

    async def _submit_in_full(
        self, command: Command, shorthand: Shorthand, then: Then | None, at_once: Then | None
    ) -> None:
        self.submit(await self.in_full(command, shorthand), then, at_once)

    async def answered(self) -> None:
        """Waits until every deferred answer has been given."""
        await self.settled()
        while self._deferred:
            await asyncio.gather(*self._deferred)
            await self.settled()

    def _attendant(self, output: Output) -> Callable[[str, Output], Awaitable[Output]] | None:
        request = output.request
        return (
            None
            if request is None
            else self.attendants.get(request if type(request) is str else type(request))
        )

    def _defer(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._deferred.add(task)
        task.add_done_callback(self._deferred.discard)

    async def _answer_later(self, answer: Awaitable[Output], then: Then | None) -> None:
        self.accept(await answer, then)

    async def cancel_deferred(self) -> None:
        for task in self._deferred:
            task.cancel()
        await asyncio.gather(*self._deferred, return_exceptions=True)

    def advance(self, ticks: int, then: Then | None = None) -> None:
        """Passes up to so many ticks: fewer, if they are very busy."""
        self.accept(self.engine.advance(ticks, _EVENTS_PER_ADVANCE), then)

    def log_clock(self) -> None:
        if self.state.tick > self.logged_tick:
            self.submit(Clock())

    def when_settled(self, then: Callable[[], None]) -> None:
        """Calls `then` once all that has happened so far is committed."""
        self.accept(Output(), lambda _: then())

    async def settled(self) -> None:
        done = self._loop.create_future()
        self.when_settled(lambda: done.set_result(None))
        if not done.done():
            await asyncio.wait([done, self.task], return_when=asyncio.FIRST_COMPLETED)
        if not done.done():
            self.task.result()

    async def read(self, look: Callable[[State], T]) -> T:
        """What `look` finds now, once that is committed. Raises Paused rather than wait long."""
        async with self.refusing():
            found = look(self.state)
        await self._settled_soon()
        return found

    @asynccontextmanager
    async def refusing(self) -> AsyncIterator[None]:
        """BadInput that is raised within this may tell of the world, and so is held until that is committed."""
        try:
            yield
        except BadInput:
            await self._settled_soon()
            raise

    async def _settled_soon(self) -> None:
        if not self.uncommitted:
            return
        try:
            async with asyncio.timeout(MAX_DOOR_WAIT_S):
                while self.is_paused:  # outside the queue, which must not grow meanwhile
                    await asyncio.sleep(_RETRY_S)
                await self.settled()
        except (TimeoutError, StoreError):
            raise Paused from None

    def hurry(self) -> None:
        """From now on, it fails once a commit has taken `WAIT_AT_STOP_S`."""
        self._is_stopping = True

    async def close(self) -> None:
        """Lets go of the timeline. Whatever is not settled by now was never shown to anyone."""
        self._heartbeat.cancel()
        is_idle = self._busy_since == inf
        self.task.cancel()
        await asyncio.gather(self.task, return_exceptions=True)
        if is_idle:
            with suppress(StoreError, TimeoutError):
                await asyncio.wait_for(self._appender.resign(), WAIT_AT_STOP_S)
        self._appender.close()

    def accept(self, output: Output, then: Then | None = None) -> Output:
        """Takes in the engine's output: its events join the batch, and the rest waits until they commit."""
        if output.events:
            try:
                self._add(output.events)
            except Exception as error:
                log.exception("an event could not be logged")
                self._fault = StoreError(
                    f"an event could not be logged ({type(error).__name__}), so this writer must stop; "
                    "all that was shown is stored, so start again"
                )
            self._wake()
        if self._waiting or self.state.position > self.committed:
            self._waiting.append((self.state.position, output, then))
        else:
            self._release(output, then)
        return output

    def _add(self, events: list[Event]) -> None:
        # Times rise strictly, whatever the wall clock does, so that a time names one position.
        time_us = max(self._time_us, time.time_ns() // 1000)
        if events[0].position != self._batch.head + 1:
            raise RuntimeError(f"event {self._batch.head + 1} never reached the writer")
        for event in events:
            time_us += 1
            self._batch.add(codec.encode_body(event, time_us), codec.encode_words(event))
            if event.outcome == ERROR:
                log.error("the rule %r crashed at event %d:\n%s", event.verb, event.position, event.traceback)
        self._time_us, self.logged_tick = time_us, event.tick
        if event.verb != CLOCK:
            self.last_busy = event.position

    def _release(self, output: Output, then: Then | None) -> None:
        if not output.kept_events():
            self._show(output, then)
        elif self.has_doors:
            self._defer(self._show_revealed(output, then))
        else:
            self._show(self.reveal(output), then)

    async def _show_revealed(self, output: Output, then: Then | None) -> None:
        self._show(await asyncio.get_running_loop().run_in_executor(_revealers, self.reveal, output), then)

    def _show(self, output: Output, then: Then | None) -> None:
        try:
            if output.messages:
                self.on_messages(output.messages)
            for line in output.channel_lines:
                self.on_channel_line(line)
            if then is not None:
                then(output)
        except Exception:
            if not self.has_doors:
                raise  # a command that cannot print its results has failed
            log.exception("a door failed to pass on an answer")

    def _wake(self) -> None:
        if self._idle is not None and not self._idle.done():
            self._idle.set_result(None)

    def _beat(self) -> None:
        self._heartbeat = self._loop.call_later(HEARTBEAT_S, self._beat)
        self._beats_waited += 1
        if self._beats_waited > _BEATS_AT_STOP and self._is_stopping and self._busy_since != inf:
            self._has_given_up = True
            self.task.cancel()
        self._wake()

    async def _commit_forever(self) -> None:
        while True:
            if not self._batch:
                self._release_committed()
            if not (self._batch or self._fault):
                self._idle = self._loop.create_future()
                await self._idle
            if self._fault is not None:
                raise self._fault
            batch, self._batch = self._batch, self._batch.following()
            self._busy_since, self._beats_waited = self._loop.time(), 0
            began = time.perf_counter()
            try:
                await self._commit(batch)
            except Fenced as fenced:
                self._is_stopping = False  # saving what was lost is not to be cut short
                raise await asyncio.to_thread(self.why_fenced, fenced) from None
            except asyncio.CancelledError:
                if self._has_given_up:
                    raise Unavailable(
                        "Postgres did not confirm a commit before the stop, so commands that had no answer may be lost"
                    ) from None
                raise
            if batch:
                self.on_commit(time.perf_counter() - began)
            self._busy_since = inf
            self.committed = batch.head

    def _release_committed(self) -> None:
        """When a batch is waiting, this is done just after it has been sent off, and so while Postgres works."""
        waiting = self._waiting
        while waiting and waiting[0][0] <= self.committed:
            _, output, then = waiting.popleft()
            self._release(output, then)

    async def _commit(self, batch: Batch) -> None:
        """An empty batch is a heartbeat."""
        appender, failure = self._appender, None
        while True:
            try:
                if failure is not None and await appender.recover(batch):
                    break
                await (appender.append(batch, self._release_committed) if batch else appender.heartbeat())
                break
            except Fenced:
                raise
            except StoreError as error:
                self._release_committed()
                if self._loop.time() - self._busy_since > self.patience_s and failure is not None:
                    raise Unavailable(
                        f"Postgres stayed away, so the last commands may be lost: {error}"
                    ) from None
                if failure is None:
                    log.warning("the world is paused until Postgres is back: %s", error)
                else:
                    await asyncio.sleep(_RETRY_S)
                failure = error
        if failure is not None:
            log.warning("Postgres is back, and the world goes on")
