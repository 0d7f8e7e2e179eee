"""Reaching the writer from a command: by becoming it, or by mail if a server already is."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from typing import Any

import orjson

from eventstore.appender import epoch_of
from eventstore.errors import StoreError
from eventstore.mailbox import Mailbox
from eventstore.succession import Vigil
from projections.catalogue import catch_up_all
from service.doors.terminal import Terminal
from service.errors import BadInput
from service.limits import WAIT_FOR_WRITER_S
from service.live import POLL_S, Live, ServerRunning, go_live
from service.requests import Json, desk_address, perform
from service.rules import Files, Rules
from service.store import Store

Ask = Callable[[Json], Awaitable[Json]]
_PATIENCE_S = 0.5


class Remote:
    """A running server, reached by mail."""

    def __init__(self, mailbox: Mailbox, store: Store, epoch: int, vigil: Vigil) -> None:
        self._mailbox, self._desk = mailbox, desk_address(store.timeline, epoch)
        self._epoch, self._vigil = epoch, vigil
        self._last_serial = 0

    async def send(self, request: Json) -> None:
        await self._mailbox.send(self._desk, [orjson.dumps(request, default=tuple)])

    async def receive(self) -> list[dict[str, Any]]:
        while True:
            mail = await self._mailbox.receive(_PATIENCE_S)
            if not mail and await self._is_gone():
                mail = await self._mailbox.receive(0)
                if not mail:
                    unread = await self._mailbox.withdraw()
                    fate = (
                        "nothing was done; try again" if unread else "`oldgrowth audit` shows what was done"
                    )
                    raise StoreError(f"the server stopped, or froze, before it answered; {fate}")
            messages = []
            for serial, message in (orjson.loads(body) for _, body in mail):
                if serial > self._last_serial:
                    self._last_serial = serial
                    if "error" in message:
                        raise BadInput(message["error"])
                    messages.append(message)
            if messages:
                return messages

    async def _is_gone(self) -> bool:
        """A frozen server's desk still looks open."""
        self._vigil.look()
        is_silent = self._vigil.is_vacant or self._vigil.epoch != self._epoch
        return is_silent or not await self._mailbox.is_open(self._desk)

    async def ask(self, request: Json) -> Json:
        await self.send(request)
        return (await self.receive())[0]

    async def play(self, name: str, world: str | None, terminal: Terminal) -> None:
        outgoing: asyncio.Queue[Json] = asyncio.Queue()
        outgoing.put_nowait({"op": "play", "name": name, "world": world})
        terminal.read(
            lambda lines: outgoing.put_nowait({"op": "lines", "lines": lines}),
            lambda: outgoing.put_nowait({"op": "finish"}),
        )

        async def forward() -> None:
            while True:
                await self.send(await outgoing.get())

        calls: dict[str, Callable[[str], None]]
        calls = {"reply": terminal.reply, "show": terminal.show, "close": terminal.close}
        calls["ask"] = lambda text: terminal.reply(text, secret=True)

        async def listen() -> None:
            while not terminal.closed.is_set():
                for message in await self.receive():
                    if "text" in message:
                        calls[message["call"]](message["text"])
                    else:
                        terminal.wants_lines()

        tasks = asyncio.create_task(listen()), asyncio.create_task(forward())
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def live_or_remote(
    store: Store, command: str, rules: Rules | Files | None = None, seed: int | None = None
) -> AsyncIterator[Live | Remote]:
    store.database.check_writable()
    deadline = time.monotonic() + WAIT_FOR_WRITER_S
    async with AsyncExitStack() as stack:
        mailbox = await Mailbox.open(store.database)
        stack.push_async_callback(mailbox.close)
        while not await mailbox.is_open(
            desk_address(store.timeline, epoch := epoch_of(store.database, store.timeline))
        ):
            if isinstance(rules, Files):  # a server would have loaded them itself
                rules = rules.load()
            try:
                live = await stack.enter_async_context(go_live(store, command, rules, seed))
            except ServerRunning:  # but still starting, or already stopping
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(POLL_S)
            else:
                await mailbox.close()
                yield live
                return
        yield Remote(
            mailbox, store, epoch, stack.enter_context(closing(Vigil(store.database, store.timeline)))
        )


@asynccontextmanager
async def reach_writer(store: Store, command: str) -> AsyncIterator[Ask]:
    """Gives a function that makes a request and returns the answer, once that is durable."""
    async with live_or_remote(store, command) as writer:
        if isinstance(writer, Remote):
            yield writer.ask
            return
        live = writer

        async def ask(request: Json) -> Json:
            answer = await perform(live, request)
            await live.writer.settled()
            return answer

        yield ask
    catch_up_all(store.log, store.meter)


async def reload_world(store: Store, files: Files) -> Json:
    """Says whether the rules were new (`reloaded`), and the `position` from which they are in force."""
    async with live_or_remote(store, "reload", files) as writer:
        if isinstance(writer, Remote):
            return await writer.ask({"op": "reload", "files": files.source.files, "origin": files.origin})
        answer = {"reloaded": writer.began_with_new_rules, "position": writer.writer.state.position}
    catch_up_all(store.log, store.meter)
    return answer
