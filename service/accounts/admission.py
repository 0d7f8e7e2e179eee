"""Who may come in, and how often: the checks and limits that every door shares."""

import asyncio
import ipaddress
import math
import resource
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol, TypeVar

from eventstore.database import Database
from oldgrowth.builtin.moderation import BANNED, terms_of
from oldgrowth.engine.inputs import check_new_name
from oldgrowth.entities.scope import Scope
from oldgrowth.errors import StateError
from oldgrowth.language.durations import duration_text
from oldgrowth.language.plain import plain_line
from oldgrowth.state.state import State
from service import limits
from service.accounts import accounts, address_bans, credentials
from service.accounts.accounts import Proof
from service.accounts.database_calls import DatabaseCalls
from service.errors import BadInput, Paused

T = TypeVar("T")

NEWCOMER = "new"  # the SSH user who needs no password, and is met by the login
_PRONOUNS = ("me", "myself", "self", "you", "it", "him", "her", "them")
_RESERVED = (*_PRONOUNS, NEWCOMER, "all", "everything", "here", "someone", "announcement")
_HASHERS = 2
BANNED_ADDRESS = "Your address has been banned from this world."


class Wrong(BadInput):
    """A password or a token that is nobody's."""


class Unknown(Wrong):
    def __init__(self, kind: str) -> None:
        super().__init__(f"that {kind} is not known here; it may have been revoked, or have expired")


class Banned(BadInput):
    pass


class TooOften(BadInput):
    def __init__(self, what: str, wait_s: float) -> None:
        self.wait_s = int(wait_s) + 1
        super().__init__(f"there have been too many {what}; try again in {self.wait_s} s")


class CommittedWorld(Protocol):
    """One who knows the world as it is committed: its writer, or a follower of its log."""

    committed: int

    @property
    def is_paused(self) -> bool: ...

    async def read(self, look: Callable[[State], T]) -> T: ...


class Allowance:
    """A token bucket for each key: `burst` uses at once, and then `rate` a second."""

    def __init__(self, burst: int, rate: float) -> None:
        self._slack_s, self._cost_s = (burst - 1) / rate, 1 / rate
        self._full_at: dict[str, float] = {}

    def wait_s(self, key: str) -> float:
        """How long until the next use is allowed."""
        return max(0.0, self._full_at.get(key, 0) - self._slack_s - time.monotonic())

    def use(self, key: str, times: float = 1) -> None:
        self._full_at[key] = max(self._full_at.get(key, 0), time.monotonic()) + self._cost_s * times

    def tidy(self) -> None:
        now = time.monotonic()
        self._full_at = {key: at for key, at in self._full_at.items() if at > now}


def address_of(host: str) -> str:
    """What limits are counted by. One IPv6 subscriber has a whole /64."""
    with suppress(ValueError):
        address = ipaddress.IPv6Address(host)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return host


def peer_of(transport: asyncio.BaseTransport) -> str:
    return address_of((transport.get_extra_info("peername") or ("",))[0])


def roles_unless_banned(state: State, name: str) -> tuple[str, ...]:
    values = state.values_of(number) if (number := state.find(name)) else {}
    if values.get(BANNED):
        term = terms_of(state).get(f"{name} {BANNED}")
        raise Banned(
            f"{name} has been banned from this world{f' for {duration_text(term[1])}' if term else ''}"
        )
    return tuple(values.get("roles", ()))


def check_account_name(scope: Scope, name: str) -> None:
    try:
        check_new_name(scope, name)
    except StateError as error:
        raise BadInput(str(error)) from None
    if name.casefold() in (*scope.rulebook.kinds, *_RESERVED):
        raise BadInput(f"{name!r} already means something here, and would confuse; choose another name")


class Admission:
    def __init__(self, database: Database, world: CommittedWorld, throttle: bool) -> None:
        self.allow_per_address(limits.MAX_CONNECTIONS_PER_ADDRESS if throttle else limits.MAX_CONNECTIONS)
        self.commands = Allowance(limits.COMMAND_BURST, limits.COMMANDS_PER_SECOND)
        self._world, self._throttle = world, throttle
        self._failures = Allowance(limits.LOGIN_FAILURE_BURST, limits.LOGIN_FAILURES_PER_HOUR / 3600)
        self._connections: dict[str, list[asyncio.Transport]] = {}
        self._banned: list[address_bans.Network] = []
        self._capacity = connection_capacity()
        self._count = 0  # it may include some that have closed
        self._hashing = asyncio.Semaphore(_HASHERS)
        self._calls = DatabaseCalls(database, _HASHERS + 2)
        self.ask = self._calls.ask

    def close(self) -> None:
        self._calls.close()

    def allow_per_address(self, connections: int) -> None:
        """So many people share an address, and so its logins, requests and new accounts rise in proportion."""
        self._per_address = connections
        share = max(1, math.ceil(connections / limits.MAX_CONNECTIONS_PER_ADDRESS))
        self._logins = Allowance(share * limits.LOGIN_BURST, share * limits.LOGINS_PER_SECOND)
        self._requests = Allowance(share * limits.REQUEST_BURST, share * limits.REQUESTS_PER_SECOND)
        accounts_an_hour = share * limits.ACCOUNTS_PER_HOUR
        self._creations = Allowance(accounts_an_hour, accounts_an_hour / 3600)

    async def read_address_bans(self) -> bool:
        """Says whether they have changed. While the database is away, they stay as they were."""
        before = self._banned
        with suppress(Paused):
            self._banned = [
                ipaddress.ip_network(ban.network) for ban in await self.ask(address_bans.in_force)
            ]
        return self._banned != before

    def is_banned(self, address: str) -> bool:
        return bool(self._banned) and address_bans.covers(self._banned, address)

    def admit(self, transport: asyncio.Transport, most: int | None = None) -> str | None:
        """Counts a new connection, until it closes; or says why it is refused."""
        address, most = peer_of(transport), most or self._per_address
        if self.is_banned(address):
            return BANNED_ADDRESS
        if self._count >= self._capacity:
            self.tidy()
        if self._count >= self._capacity:
            return f"The world is full: it has {self._capacity:,} connections. Try again later."
        theirs = self._connections.setdefault(address, [])
        if len(theirs) >= most and self._recount(theirs) >= most:
            return f"There are already {most:,} connections from your address; close one first."
        theirs.append(transport)
        self._count += 1
        with suppress(OSError):
            _tune(transport.get_extra_info("socket"))
        return None

    def tidy(self) -> None:
        self._connections = {
            key: theirs for key, theirs in self._connections.items() if self._recount(theirs)
        }
        for allowance in (self.commands, self._failures, self._logins, self._creations, self._requests):
            allowance.tidy()

    async def create(self, address: str, name: str, password: str) -> Proof:
        async with self._hashing:
            self._spend(self._creations, address, "new accounts from your address")
            return await self.ask(accounts.create, name, plain_line(password).strip())

    async def connect(self, address: str, name: str, password: str) -> Proof:
        name, password = plain_line(name), plain_line(password).strip()
        if len(password) > limits.MAX_PASSWORD_CHARS:
            raise Wrong("wrong name or password")
        async with self._hashing:  # so that guesses sent side by side are still counted one by one
            if wait_s := self._failures.wait_s(address):
                raise TooOften("wrong passwords from your address", wait_s)
            self._spend(self._logins, address, "logins from your address")
            found = await self.ask(accounts.authenticate, name, password)
            if found is None:
                self._failures.use(address)
                raise Wrong("wrong name or password")
        await self.roles_of(found.name)
        return found

    async def holder_of(self, kind: str, secret: str | bytes, name: str | None = None) -> Proof:
        """Whose a credential is, though they may be banned."""
        found = await self.ask(credentials.holder, kind, secret, name)
        if found is None:
            raise Unknown(kind)
        return found

    async def recognise(self, address: str, kind: str, secret: str | bytes, name: str | None = None) -> Proof:
        """A login by something other than a password."""
        found = await self.holder_of(kind, secret, name)
        self._spend(self._logins, address, "logins from your address")
        await self.roles_of(found.name)
        return found

    async def roles_of(self, name: str) -> tuple[str, ...]:
        """As they are committed. Raises Banned."""
        return await self._world.read(partial(roles_unless_banned, name=name))

    def count_request(self, address: str) -> None:
        self._spend(self._requests, address, "requests from your address")

    def count_command(self, name: str) -> None:
        self._spend(self.commands, name, "commands")

    def _spend(self, allowance: Allowance, key: str, what: str) -> None:
        if self._throttle:
            if wait_s := allowance.wait_s(key):
                raise TooOften(what, wait_s)
            allowance.use(key)

    def _recount(self, transports: list[asyncio.Transport]) -> int:
        self._count -= len(transports)
        transports[:] = [transport for transport in transports if not transport.is_closing()]
        self._count += len(transports)
        return len(transports)


def allow_connections() -> None:
    """Raises this process's limit of open files, as far as it may."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = limits.MAX_CONNECTIONS + 256
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, min(wanted, hard) if hard > 0 else wanted), hard)
        )


def connection_capacity() -> int:
    """Some files are kept in hand for the database, for children, and to tell a caller that the world is full."""
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return (
        limits.MAX_CONNECTIONS
        if files < 0
        else max(1, min(limits.MAX_CONNECTIONS, files - limits.SPARE_FILES))
    )


def _tune(peer: socket.socket) -> None:
    """Replies leave at once, and the system gives up on a peer that has vanished or will take no more."""
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in (
        ("TCP_KEEPIDLE", limits.KEEP_ALIVE_S),
        ("TCP_USER_TIMEOUT", limits.DEAD_PEER_S * 1000),
    ):
        if hasattr(socket, option):
            peer.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
