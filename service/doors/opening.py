"""The doors of `serve` and `console`: their options, their ports, and opening them all at once."""

import asyncio
import importlib
import logging
import socket
import ssl
import time
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from functools import partial
from importlib import metadata
from urllib.parse import urlsplit

from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.inputs import players
from oldgrowth.language.plain import plain_line
from service.cli.parser import text, whole
from service.doors.porter import Porter, allow_connections
from service.doors.sessions import Hub
from service.doors.telnet import TelnetClient
from service.errors import BadInput, Paused
from service.follower import Follower
from service.limits import BACKLOG, MAX_CONNECTIONS, MAX_CONNECTIONS_PER_ADDRESS
from service.store import Store

log = logging.getLogger("oldgrowth")

_PORTS = {"telnet": 4000, "http": 4001, "ssh": 4002, "tls": 4003}
_RETRY_S = 0.5
_TIDY_S = 10
_NO_ADMIN = (
    "This world has no admin. To make one, run `oldgrowth account create NAME` (unless NAME plays already) "
    "and then `oldgrowth account grant NAME admin`. The history console is at {url}/console."
)


def declare_options(parser: ArgumentParser, only_web: bool = False) -> None:
    add = parser.add_argument_group("doors").add_argument
    add("--host", default="127.0.0.1", type=text, help="the address to listen on (127.0.0.1)")
    for door in ["http"] if only_web else _PORTS:
        port = _PORTS[door]
        add(f"--{door}-port", metavar="PORT", type=whole(0, 65_535), default=port, help=f"0 for any ({port})")
    telnet = "" if only_web else ", and adds telnet over TLS"
    add("--tls-cert", metavar="FILE", help=f"a PEM chain: turns HTTP into HTTPS{telnet}")
    add("--tls-key", metavar="FILE", help="its private key, unless that is in the same file")
    add("--origin", metavar="URL", type=_origin, action="append", help="the address of a web proxy in front")
    if not only_web:
        add(
            "--negotiate-first",
            action="store_true",
            help="offer telnet options unasked, which nc shows as junk",
        )
    add(
        "--connections-per-address",
        metavar="N",
        type=whole(1, MAX_CONNECTIONS),
        help=f"over all the doors ({MAX_CONNECTIONS_PER_ADDRESS})",
    )


def _origin(argument: str) -> str:
    with suppress(ValueError):
        url = urlsplit(text(argument).lower())
        if url.scheme in ("http", "https") and url.netloc and url.path in ("", "/"):
            return f"{url.scheme}://{url.netloc}"
    raise ArgumentTypeError(f"{argument!r} is not an origin; write one like https://mud.example.org")


class Doors:
    """Takes the ports when it is made, so that a clash is reported before any slow work."""

    def __init__(self, args: Namespace, only_web: bool = False) -> None:
        allow_connections()
        self._args, self._tls = args, _tls_of(args)
        schemes = {"http": "https" if self._tls else "http"}
        if not only_web:
            schemes = {"telnet": "telnet", **schemes, "ssh": "ssh"} | (
                {"tls": "telnets"} if self._tls else {}
            )
        with ExitStack() as stack:
            self._listeners = {door: stack.enter_context(_bind(args, door)) for door in schemes}
            self._held = stack.pop_all()
        self._ports = {door: listener.getsockname()[1] for door, listener in self._listeners.items()}
        host = self._listeners["http"].getsockname()[0]
        host = f"[{host}]" if ":" in host else host
        self.urls = [f"{scheme}://{host}:{self._ports[door]}" for door, scheme in schemes.items()]

    def __enter__(self) -> "Doors":
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    @asynccontextmanager
    async def open(self, hub: Hub) -> AsyncIterator[list[str]]:
        """Lets players in. It yields any advice for the operator."""
        args, loop = self._args, asyncio.get_running_loop()
        hub.porter.per_address = args.connections_per_address or hub.porter.per_address
        client = partial(
            TelnetClient, hub, partial(self._status, hub, int(time.time())), args.negotiate_first
        )
        async with AsyncExitStack() as stack:
            for door in self._listeners.keys() & {"telnet", "tls"}:
                tls = self._tls if door == "tls" else None
                server = await loop.create_server(
                    client, sock=self._listeners[door], backlog=BACKLOG, ssl=tls
                )
                stack.callback(server.close)
            for keeping in (
                _keep("service.doors.ssh", hub, self._listeners["ssh"]),
                _keep("service.web.door", hub, self._listeners["http"], self._tls, args.origin or []),
            ):
                stack.push_async_callback(_stop, asyncio.create_task(keeping))
            has_admin = any("admin" in player.roles for player in players(hub.writer.engine.scope))
            yield [] if has_admin else [_NO_ADMIN.format(url=self.urls[1])]

    @asynccontextmanager
    async def open_to_readers(self, store: Store, follower: Follower) -> AsyncIterator[None]:
        """The web door alone, with no writer behind it."""
        from service.web.access import Site  # late, since `serve` loads these only at the first knock
        from service.web.door import showing

        porter = Porter(store.database, follower, throttle=True)
        porter.per_address = self._args.connections_per_address or porter.per_address

        async def tidy() -> None:
            while True:
                await asyncio.sleep(_TIDY_S)
                porter.tidy()

        async with AsyncExitStack() as stack:
            stack.callback(porter.close)
            stack.push_async_callback(_stop, asyncio.create_task(tidy()))
            site = Site(store, follower, porter, hub=None)
            async with showing(site, self._listeners["http"], self._tls, self._args.origin or []):
                yield

    def _status(self, hub: Hub, started: int) -> dict[str, object]:
        """For MSSP."""
        return {
            "NAME": plain_line(world_name(hub.writer.state)),
            "PLAYERS": len(hub.playing),
            "UPTIME": started,
            "CODEBASE": f"Oldgrowth {metadata.version('oldgrowth')}",
            "PORT": self._ports["telnet"],
            "SSL": self._ports.get("tls", 0),
            **dict.fromkeys(("ANSI", "GMCP", "UTF-8"), 1),
        }


async def _keep(module: str, hub: Hub, listener: socket.socket, *args: object) -> None:
    """Opens a door at its first knock, which waits in the backlog: its libraries are slow to load, and large."""
    loop, knocked = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(listener.fileno(), knocked.set)
    try:
        await knocked.wait()
    finally:
        loop.remove_reader(listener.fileno())
    warnings.filterwarnings("ignore", module="asyncssh")  # of old ciphers that it names, and we do not use
    try:
        door = await asyncio.to_thread(importlib.import_module, module)
        while True:
            with suppress(Paused):
                async with door.opened(hub, listener, *args):
                    await loop.create_future()
            await asyncio.sleep(_RETRY_S)
    except Exception:
        log.exception("the door on port %d could not be opened", listener.getsockname()[1])
        listener.close()


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


def _bind(args: Namespace, door: str) -> socket.socket:
    host, port = args.host, getattr(args, f"{door}_port")
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        return socket.create_server((host, port), family=found[0][0], backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0].lower()
        raise BadInput(
            f"cannot listen on {host} port {port}: {reason}; check --host, stop what is using the port, "
            f"or give another with --{door}-port (0 for any)"
        ) from None


def _tls_of(args: Namespace) -> ssl.SSLContext | None:
    if args.tls_cert is None:
        if args.tls_key is not None:
            raise BadInput("--tls-key needs its certificate; add --tls-cert FILE")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(args.tls_cert, args.tls_key, password="")
    except OSError as error:
        is_unfit = isinstance(error, ssl.SSLError)
        reason = (
            "they must be a PEM certificate and its key, with no passphrase" if is_unfit else error.strerror
        )
        raise BadInput(
            f"cannot use {args.tls_cert} and {args.tls_key or 'the key in it'} for TLS: {reason}"
        ) from None
    return context
