"""The floor for commands: a loop that answers each line once a row of a given size is committed.

It has no rules, fence, hash or projections. `plain` is asyncio with psycopg's binary COPY; `tuned` borrows the
server's own event loop and two-round-trip COPY. Run as `python -m benchmarks.bare_loop DATA ROW_BYTES plain`.
"""

import asyncio
import struct
import sys
from pathlib import Path

import psycopg
import uvloop

from eventstore.database import Address, Database
from eventstore.wire import Wire

COPY = "COPY bare FROM STDIN (FORMAT binary)"


async def main(database: Database, row_bytes: int, is_tuned: bool) -> None:
    connection = database.connect(autocommit=True)
    connection.execute(
        "DROP TABLE IF EXISTS bare; CREATE TABLE bare (position bigint PRIMARY KEY, body bytea)"
    )
    arrived, waiting, body = asyncio.Event(), [], b"x" * row_bytes
    wire, plain = (
        Wire(connection),
        await psycopg.AsyncConnection.connect(database.conninfo(), autocommit=True),
    )

    class Client(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport = transport
            transport.write(b"> ")

        def data_received(self, data):
            waiting.append(self.transport)
            arrived.set()

    server = await asyncio.get_running_loop().create_server(Client, "127.0.0.1", 0)
    print(f"ready telnet://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    position = 0
    while await arrived.wait():
        arrived.clear()
        batch, waiting[:] = waiting[:], []
        rows = [struct.pack(">hiqi", 2, 8, position + i, row_bytes) + body for i in range(len(batch))]
        position += len(batch)
        data = b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"".join(rows) + b"\xff\xff"
        if is_tuned:
            await wire.run(COPY.encode(), data)
        else:
            async with plain.cursor().copy(COPY) as copy:
                await copy.write(data)
        for transport in batch:
            if not transport.is_closing():
                transport.write(b"You did it.\r\n> ")


if __name__ == "__main__":
    with Database(Address(Path(sys.argv[1]))) as opened:
        tuned = sys.argv[3] == "tuned"
        (uvloop if tuned else asyncio).run(main(opened, int(sys.argv[2]), tuned))
