"""New rules for a running world. Its files are read, run and stored in a thread, so play goes on meanwhile."""

import asyncio
import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future

from eventstore.database import FAILURES
from oldgrowth.engine.output import Output
from oldgrowth.errors import WorldError
from oldgrowth.language.plain import plain_text
from oldgrowth.log.events import REFUSED
from oldgrowth.state.positions import ADMIN
from service.limits import MAX_LOADING_S
from service.store import Store
from service.writing.rules import Files, Rules, adopt, keep_origin, keep_source
from service.writing.writer import Then, Writer

_INSIST_S = 0.1


class Reloader:
    def __init__(self, store: Store, writer: Writer) -> None:
        self._store, self._writer = store, writer
        self._turn = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    async def reload(self, read: Callable[[], Rules], by: str = ADMIN) -> bool:
        """Whether the rules were new. On WorldError the old ones stay."""
        async with self._turn:
            rules = await _in_thread(read)
            await asyncio.to_thread(keep_source, self._store, rules)
            output = self._writer.accept(adopt(self._writer.engine, rules, by))
            await asyncio.to_thread(keep_origin, self._store, rules)
        return bool(output.events)

    async def for_builder(self, builder: str) -> Output:
        """`@reload`. The answer may be shown once the writer has settled."""
        try:
            is_new = await self.reload(lambda: Files.reread(self._store).load(), builder)
        except WorldError as error:
            return Output(outcome=REFUSED, text=plain_text(f"The old rules stay: {error}"))
        except FAILURES:
            return Output(outcome=REFUSED, text="The old rules stay, since the database is out of reach.")
        return Output(text="The new rules are in force." if is_new else "The rules have not changed.")

    def start(self, builder: str, then: Then | None) -> None:
        async def run() -> None:
            self._writer.accept(await self.for_builder(builder), then)

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def finished(self) -> None:
        await asyncio.gather(*self._tasks)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


class _TooSlow(WorldError):
    def __str__(self) -> str:
        return f"loading the files took over {MAX_LOADING_S} seconds, and was stopped here"


async def _in_thread(read: Callable[[], Rules]) -> Rules:
    """A file may loop for ever, so the thread is interrupted at the limit, and never holds up an exit."""
    result: Future[Rules] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(read())
        except BaseException as error:
            if not result.done():
                result.set_exception(error)

    thread = threading.Thread(target=run, name="reload", daemon=True)
    thread.start()
    done = asyncio.wrap_future(result)
    await asyncio.wait([done], timeout=MAX_LOADING_S)
    for _ in range(10):
        if not result.done():
            interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
            interrupt(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_TooSlow))
            await asyncio.wait([done], timeout=_INSIST_S)
    if not result.done():  # it is blocked in the system, or swallows exceptions
        done.cancel()
        raise WorldError(f"loading the files took over {MAX_LOADING_S} seconds")
    return await done
