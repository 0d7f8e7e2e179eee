"""The doors of `serve`: their options, their ports, and opening them all at once."""

import asyncio
import resource
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from service.cli.parser import text, whole
from service.doors.sessions import Hub
from service.doors.telnet import TelnetClient, bind, url_of
from service.limits import MAX_CONNECTIONS


def declare_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", type=text, help="the address to listen on (127.0.0.1)")
    for door, port in (("telnet", 4000), ("http", 4001), ("ssh", 4002)):
        parser.add_argument(
            f"--{door}-port", metavar="PORT", type=whole(0, 65_535), default=port, help=f"0 for any ({port})"
        )


class Doors:
    """Takes the ports when it is made, so that a clash is reported before any slow work."""

    def __init__(self, args: Namespace) -> None:
        _allow_connections()
        self._telnet = bind(args.host, args.telnet_port, "--telnet-port")
        self.urls = [url_of("telnet", self._telnet)]

    def __enter__(self) -> "Doors":
        return self

    def __exit__(self, *_: object) -> None:
        self._telnet.close()

    @asynccontextmanager
    async def open(self, hub: Hub) -> AsyncIterator[list[str]]:
        """Lets players in. It yields any advice for the operator."""
        door = await asyncio.get_running_loop().create_server(
            lambda: TelnetClient(hub), sock=self._telnet, backlog=1024
        )
        try:
            yield []
        finally:
            door.close()


def _allow_connections() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = MAX_CONNECTIONS + 256
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, min(wanted, hard) if hard > 0 else wanted), hard)
        )
