"""A process that answers questions about history, so that the writer's loop only ever copies the answers.

It takes pickled questions from its parent, one at a time, and ends when that input closes.
"""

import asyncio
import logging
import os
import pickle
import sys
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson

from eventstore.database import FAILURES, first_line
from eventstore.errors import DamagedCheckpoint, DamagedLog
from projections.sql import Stuck
from service.errors import BadInput, NotFound
from service.limits import MAX_QUERY_S, MAX_WAITING_QUERIES
from service.store import Target, open_store

log = logging.getLogger("oldgrowth")


class Reply(NamedTuple):
    status: int
    body: bytes  # JSON


def refusal(status: int, detail: str) -> Reply:
    return Reply(status, orjson.dumps({"detail": detail.encode(errors="replace").decode()}))


class Historian:
    """The server's handle on the process, which starts with the first question."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._process: asyncio.subprocess.Process | None = None
        self._is_closed = False
        self._turn = asyncio.Lock()
        self._asked: set[asyncio.Task[Reply]] = set()

    async def ask(self, reader: str, query: str, **arguments: Any) -> Reply:
        if self._is_closed:
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping")
        if len(self._asked) >= MAX_WAITING_QUERIES:
            return refusal(
                HTTPStatus.TOO_MANY_REQUESTS, "too many questions are waiting; try again in a moment"
            )
        task = asyncio.create_task(self._exchange(pickle.dumps((reader, query, arguments))))
        self._asked.add(task)
        task.add_done_callback(self._asked.discard)
        return await asyncio.shield(task)  # an answer left unread would be taken for the next one

    async def close(self) -> None:
        self._is_closed = True
        for task in self._asked:
            task.cancel()
        await asyncio.gather(*self._asked, return_exceptions=True)
        await self._stop()

    async def _exchange(self, question: bytes) -> Reply:
        async with self._turn:
            try:
                async with asyncio.timeout(MAX_QUERY_S):
                    if self._process is None or self._process.returncode is not None:
                        pipe = asyncio.subprocess.PIPE
                        self._process = await asyncio.create_subprocess_exec(
                            sys.executable,
                            "-P",
                            "-m",
                            __name__,
                            stdin=pipe,
                            stdout=pipe,
                            # Not a session, to which Linux gives a full share of the processor however nice it is.
                            preexec_fn=os.setpgrp,
                        )
                        question = pickle.dumps(self._target) + question
                    assert self._process.stdin is not None and self._process.stdout is not None
                    self._process.stdin.write(question)
                    status, size = map(int, (await self._process.stdout.readuntil()).split())
                    return Reply(status, await self._process.stdout.readexactly(size))
            except TimeoutError:
                detail = (
                    f"that took over {MAX_QUERY_S} s, and was stopped; narrow it, or use the command line"
                )
            except (asyncio.IncompleteReadError, OSError, RuntimeError):
                detail = "history is out of reach just now; try again in a moment"
            await self._stop()
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, detail)

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()


def _answer(queries: Any, reader: str, query: str, arguments: dict[str, Any]) -> Reply:
    try:
        queries.note(reader, query)
        return Reply(HTTPStatus.OK, orjson.dumps(getattr(queries, query)(**arguments), default=tuple))
    except BadInput as error:
        return refusal(
            HTTPStatus.NOT_FOUND if isinstance(error, NotFound) else HTTPStatus.BAD_REQUEST, str(error)
        )
    except (DamagedLog, DamagedCheckpoint, Stuck) as error:
        return refusal(HTTPStatus.CONFLICT, f"{error}; `oldgrowth verify` checks everything")
    except FAILURES as error:
        log.warning("a question about history failed: %s", first_line(error))
        return refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the database is out of reach; try again in a moment")
    except Exception:
        log.exception("a question about history failed")
        return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, "the server could not answer that; see its log")


def main() -> None:
    logging.basicConfig(format="oldgrowth: %(message)s")
    os.nice(10)
    from service.web.queries import Queries  # which the server's own process has no use for

    answers, questions, sys.stdout = sys.stdout.buffer, sys.stdin.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError, *FAILURES), open_store(pickle.load(questions)) as store:
        queries = Queries(store)
        while True:
            status, body = _answer(queries, *pickle.load(questions))
            answers.write(b"%d %d\n%b" % (status, len(body), body))
            answers.flush()


if __name__ == "__main__":
    main()
