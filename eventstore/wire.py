"""One query at a time on a libpq connection, driven by the event loop with no thread in between.

psycopg's own COPY needs four round trips for a transaction. Sending the fence and the COPY as one simple
query, which Postgres runs as one transaction, needs two.
"""

import asyncio
import os
import select
from collections.abc import Callable

import psycopg
from psycopg import pq

from eventstore.database import RawConnection

_PIECE_BYTES = 1 << 20


class Wire:
    def __init__(self, connection: RawConnection, on_break: Callable[[], None] = lambda: None) -> None:
        self._on_break = on_break
        self._connection = connection
        self._pg = connection.pgconn
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None
        self._broken: psycopg.Error | None = None
        # libpq closes its own descriptor when the connection breaks, behind the loop's back.
        self._fd = os.dup(self._pg.socket)
        self._poll = select.poll()
        self._poll.register(self._fd, select.POLLIN)
        self._loop.add_reader(self._fd, self._on_readable)

    def close(self) -> None:
        if self._fd >= 0:
            self._loop.remove_reader(self._fd)
            self._loop.remove_writer(self._fd)
            os.close(self._fd)
            self._fd = -1
            self._connection.close()

    async def run(
        self, sql: bytes, copy_data: bytes = b"", meanwhile: Callable[[], None] = lambda: None
    ) -> None:
        """Returns once Postgres has finished, and so committed, the whole query.

        `meanwhile` is called once the query is on its way, to make use of the wait for the first answer.
        """
        pg, error = self._pg, None
        if self._broken:
            raise self._broken
        pg.send_query(sql)
        await self._flush()
        meanwhile()
        # If Postgres has asked for the rows by now, they go before a busy loop has its turn, so that the commit
        # runs while the next batch fills. Blocking until it asks costs more than it saves.
        if copy_data and self._poll.poll(0):
            self._on_readable()
        while True:
            while pg.is_busy():
                await self._wait()
            result = pg.get_result()
            if result is None:
                break
            if result.status == pq.ExecStatus.COPY_IN:
                for start in range(0, len(copy_data), _PIECE_BYTES):
                    while not pg.put_copy_data(copy_data[start : start + _PIECE_BYTES]):
                        await self._flush()
                while not pg.put_copy_end():
                    await self._flush()
                await self._flush()
            elif result.status == pq.ExecStatus.FATAL_ERROR:
                error = error or psycopg.errors.error_from_result(result)
        if error:
            raise error

    async def _flush(self) -> None:
        while self._pg.flush():
            self._loop.add_writer(self._fd, self._wake)
            try:
                await self._wait()
            finally:
                self._loop.remove_writer(self._fd)

    async def _wait(self) -> None:
        if not self._broken:
            self._waiter = self._loop.create_future()
            await self._waiter
        if self._broken:
            raise self._broken

    def _on_readable(self) -> None:
        try:
            self._pg.consume_input()
            # After a reset uvloop calls once and never again, and the end may lie behind a last message.
            while self._poll.poll(0):
                self._pg.consume_input()
        except psycopg.Error as error:
            self._broken = error
            self._loop.remove_reader(self._fd)
            self._on_break()
        self._wake()

    def _wake(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)
