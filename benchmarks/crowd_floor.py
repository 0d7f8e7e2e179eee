"""The floor for a crowd: no rules and no database. It gives every line to everyone, and gathers its writes."""

import asyncio

import uvloop

GATHER_S = 0.1
everyone, gathered = set(), []


class Client(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport
        everyone.add(transport)
        transport.write(b"connect\r\n> ")

    def data_received(self, data):
        gathered.append(b"Somebody does this: " + data)
        self.transport.write(b"Done.\r\n> ")

    def connection_lost(self, error):
        everyone.discard(self.transport)


async def main():
    server = await asyncio.get_running_loop().create_server(Client, "127.0.0.1", 0, backlog=1024)
    print(f"ready telnet://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    while True:
        await asyncio.sleep(GATHER_S)
        if data := b"".join(gathered):
            gathered.clear()
            for transport in everyone:
                transport.write(data)


uvloop.run(main())
