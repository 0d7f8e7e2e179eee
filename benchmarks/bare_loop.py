"""The floor for commands: a loop that answers each line once a row of a given size is committed.

It has no rules, fence, hash or projections, and uses the same event loop and the same two-round-trip COPY as
the server. Run as `python -m benchmarks.bare_loop DATA ROW_BYTES`.
"""

import asyncio
import struct
import sys
from pathlib import Path

import uvloop

from eventstore.database import Address, Database
from eventstore.wire import Wire


async def main(database: Database, row_bytes: int) -> None:
    connection = database.connect(autocommit=True)
    connection.execute(
        "DROP TABLE IF EXISTS bare; CREATE TABLE bare (position bigint PRIMARY KEY, body bytea)"
    )
    wire, arrived, waiting, body = Wire(connection), asyncio.Event(), [], b"x" * row_bytes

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
        await wire.run(b"COPY bare FROM STDIN (FORMAT binary)", data)
        for transport in batch:
            if not transport.is_closing():
                transport.write(b"You did it.\r\n> ")


if __name__ == "__main__":
    with Database(Address(Path(sys.argv[1]))) as opened:
        uvloop.run(main(opened, int(sys.argv[2])))
