"""The one telnet client that plays against Oldgrowth and its peers. It needs no prompt: it waits for words."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

# What is typed, and what its answer must hold.
Exchange = tuple[bytes, bytes]
PATIENCE_S = 120
_LOGINS_AT_ONCE = 4


class Player(asyncio.Protocol):
    def __init__(self) -> None:
        self._received = b""
        self._awaited: deque[tuple[bytes, Callable[[], None]]] = deque()

    def connection_made(self, transport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        while self._awaited and self._awaited[0][0] in self._received:
            words, then = self._awaited.popleft()
            self._received = self._received.partition(words)[2]
            then()

    def send(self, exchange: Exchange, then: Callable[[], None]) -> None:
        self._awaited.append((exchange[1], then))
        self.transport.write(exchange[0] + b"\r\n")

    async def read(self, words: bytes) -> None:
        answered = asyncio.Event()
        self._awaited.append((words, answered.set))
        self.data_received(b"")
        await asyncio.wait_for(answered.wait(), PATIENCE_S)

    async def ask(self, line: bytes, words: bytes) -> None:
        self.transport.write(line + b"\r\n")
        await self.read(words)


async def log_in(port: int, name: str) -> Player:
    """Tries until something listens. Every player's room has a ball, which the first look shows."""
    loop, deadline, player = asyncio.get_running_loop(), time.monotonic() + PATIENCE_S, None
    while player is None:
        assert time.monotonic() < deadline, f"nothing listens on port {port}"
        with suppress(ConnectionError):
            _, player = await loop.create_connection(Player, "127.0.0.1", port)
        await asyncio.sleep(0 if player else 0.01)
    await player.read(b"connect")
    await player.ask(f"connect {name} password".encode(), b"ball")
    return player


async def crowd(port: int, count: int) -> list[Player]:
    turns = asyncio.Semaphore(_LOGINS_AT_ONCE)

    async def one(index: int) -> Player:
        async with turns:
            return await log_in(port, f"p{index}")

    return await asyncio.gather(*map(one, range(count)))


async def flat_out(
    players: Sequence[Player], exchanges: Sequence[Exchange], seconds: float
) -> tuple[float, list[float]]:
    """Each types again as soon as it is answered. Gives the commands a second, and their latencies."""
    began, latencies = time.perf_counter(), []

    def keep_typing(player: Player, done: asyncio.Event) -> None:
        turns, sent_at = itertools.count(), 0.0

        def type_next() -> None:
            nonlocal sent_at
            now, turn = time.perf_counter(), next(turns)
            if turn:
                latencies.append(now - sent_at)
            if now - began >= seconds and turn % len(exchanges) == 0:
                done.set()
            else:
                sent_at = now
                player.send(exchanges[turn % len(exchanges)], type_next)

        type_next()

    ends = [asyncio.Event() for _ in players]
    for player, end in zip(players, ends, strict=True):
        keep_typing(player, end)
    await asyncio.wait_for(asyncio.gather(*(end.wait() for end in ends)), seconds + PATIENCE_S)
    return len(latencies) / (time.perf_counter() - began), latencies


async def once_a_second(
    players: Sequence[Player], exchanges: Sequence[Exchange], seconds: int
) -> list[float]:
    """Each types on the clock, answered or not. Latencies count from when a line was due, and are in that order."""
    count = seconds * len(players)
    began, latencies, answered = time.perf_counter(), {}, asyncio.Event()
    for index in range(count):
        due = began + index / len(players)
        if (wait_s := due - time.perf_counter()) > 0:
            await asyncio.sleep(wait_s)
        due = min(due, time.perf_counter())  # the loop's timers count in milliseconds, and may wake early

        def note(index: int = index, due: float = due) -> None:
            latencies[index] = time.perf_counter() - due
            if len(latencies) == count:
                answered.set()

        second, player = divmod(index, len(players))
        players[player].send(exchanges[second % len(exchanges)], note)
    await asyncio.wait_for(answered.wait(), PATIENCE_S)
    return [latencies[index] for index in range(count)]


async def leave(players: Sequence[Player]) -> None:
    for player in players:
        player.transport.close()
    await asyncio.sleep(0.5)
