"""The doors of `serve` and `console`: taking their ports, and opening them all at once."""

import asyncio
import errno
import logging
import socket
import ssl
import time
import warnings
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from importlib import metadata

from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.inputs import players
from oldgrowth.language.plain import plain_line
from service.accounts.admission import Admission, allow_connections, connection_capacity
from service.doors.follower import Follower
from service.doors.hub import Hub
from service.doors.telnet import TelnetClient
from service.errors import BadInput, Paused
from service.limits import ADDRESS_BANS_READ_S, BACKLOG, MAX_CONNECTIONS, SPARE_FILES
from service.store import Store

log = logging.getLogger("oldgrowth")

Opener = Callable[[socket.socket], AbstractAsyncContextManager[None]]
_RETRY_S = 0.5
_NO_ADMIN = (
    "This world has no admin. To make one, run `oldgrowth account create NAME` (unless NAME plays already) "
    "and then `oldgrowth account grant NAME admin`. The history console is at {url}/console."
)
_FEW_FILES = (
    "The limit on open files leaves room for only {capacity:,} connections. Raise it to {files:,} or more, "
    "with `ulimit -n` or systemd's LimitNOFILE."
)


@dataclass(frozen=True)
class DoorOptions:
    host: str
    ports: Mapping[str, int]  # by door: telnet, http, ssh and tls; or http alone
    tls_cert: str | None
    tls_key: str | None
    origins: Sequence[str]
    connections_per_address: int | None
    negotiate_first: bool


class Doors:
    """Takes the ports when it is made, so that a clash is reported before any slow work."""

    def __init__(self, options: DoorOptions) -> None:
        allow_connections()
        self._options, self._tls = options, _tls_of(options)
        schemes = {"http": "https" if self._tls else "http"}
        if "telnet" in options.ports:
            schemes = {"telnet": "telnet", **schemes, "ssh": "ssh"} | (
                {"tls": "telnets"} if self._tls else {}
            )
        with ExitStack() as stack:
            self._listeners = {door: stack.enter_context(_bind(options, door)) for door in schemes}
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
        options, loop = self._options, asyncio.get_running_loop()
        if options.connections_per_address:
            hub.admission.allow_per_address(options.connections_per_address)
        hub.console_url = f"{[*options.origins, self.urls[1]][0]}/console"
        client = partial(
            TelnetClient, hub, partial(self._status, hub, int(time.time())), options.negotiate_first
        )
        async with AsyncExitStack() as stack:
            for door in self._listeners.keys() & {"telnet", "tls"}:
                tls = self._tls if door == "tls" else None
                server = await loop.create_server(
                    client, sock=self._listeners[door], backlog=BACKLOG, ssl=tls
                )
                stack.callback(server.close)
            for keeping in (
                _open_at_first_knock(self._listeners["ssh"], partial(_load_ssh, hub)),
                _open_at_first_knock(
                    self._listeners["http"], partial(_load_web, hub, self._tls, options.origins)
                ),
            ):
                stack.push_async_callback(_stop, asyncio.create_task(keeping))
            has_admin = any("admin" in player.roles for player in players(hub.writer.engine.scope))
            advice = [] if has_admin else [_NO_ADMIN.format(url=self.urls[1])]
            if (capacity := connection_capacity()) < MAX_CONNECTIONS:
                advice.append(_FEW_FILES.format(capacity=capacity, files=MAX_CONNECTIONS + SPARE_FILES))
            yield advice

    @asynccontextmanager
    async def open_to_readers(self, store: Store, follower: Follower) -> AsyncIterator[None]:
        """The web door alone, with no writer behind it."""
        from service.doors.web.access import Site  # late, since `serve` loads these only at the first knock
        from service.doors.web.door import showing

        admission = Admission(store.database, follower, throttle=True)
        if self._options.connections_per_address:
            admission.allow_per_address(self._options.connections_per_address)

        async def tidy() -> None:
            while True:
                await asyncio.sleep(ADDRESS_BANS_READ_S)
                await admission.read_address_bans()
                admission.tidy()

        async with AsyncExitStack() as stack:
            stack.callback(admission.close)
            await admission.read_address_bans()
            stack.push_async_callback(_stop, asyncio.create_task(tidy()))
            site = Site(store, follower, admission, hub=None)
            async with showing(site, self._listeners["http"], self._tls, self._options.origins):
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
            **dict.fromkeys(("ANSI", "GMCP", "MCCP", "UTF-8"), 1),
        }


def _load_ssh(hub: Hub) -> Opener:
    warnings.filterwarnings("ignore", module="asyncssh")  # of old ciphers that it names, and we do not use
    from service.doors.ssh import opened

    return lambda listener: opened(hub, listener)


def _load_web(hub: Hub, tls: ssl.SSLContext | None, origins: Sequence[str]) -> Opener:
    from service.doors.web.door import opened

    return lambda listener: opened(hub, listener, tls, origins)


async def _open_at_first_knock(listener: socket.socket, load: Callable[[], Opener]) -> None:
    """A door's libraries are slow to load, and large. The first caller waits in the backlog meanwhile."""
    loop, knocked = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(listener.fileno(), knocked.set)
    try:
        await knocked.wait()
    finally:
        loop.remove_reader(listener.fileno())
    try:
        while True:
            try:
                opened = await asyncio.to_thread(load)
                async with opened(listener):
                    await loop.create_future()
            except Paused:
                pass
            except OSError as error:
                if error.errno not in (errno.EMFILE, errno.ENFILE):
                    raise
            await asyncio.sleep(_RETRY_S)
    except Exception:
        log.exception("the door on port %d could not be opened", listener.getsockname()[1])
        listener.close()


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


def _bind(options: DoorOptions, door: str) -> socket.socket:
    host, port = options.host, options.ports[door]
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        return socket.create_server((host, port), family=found[0][0], backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0].lower()
        raise BadInput(
            f"cannot listen on {host} port {port}: {reason}; check --host, stop what is using the port, "
            f"or give another with --{door}-port (0 for any)"
        ) from None


def _tls_of(options: DoorOptions) -> ssl.SSLContext | None:
    if options.tls_cert is None:
        if options.tls_key is not None:
            raise BadInput("--tls-key needs its certificate; add --tls-cert FILE")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(options.tls_cert, options.tls_key, password="")
    except OSError as error:
        is_unfit = isinstance(error, ssl.SSLError)
        reason = (
            "they must be a PEM certificate and its key, with no passphrase" if is_unfit else error.strerror
        )
        raise BadInput(
            f"cannot use {options.tls_cert} and {options.tls_key or 'the key in it'} for TLS: {reason}"
        ) from None
    return context
