"""Durable commands over real sockets: each player waits for a reply, and then types again."""

import asyncio
import itertools
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import uvloop

from benchmarks.harness import Figure, command, millis, oldgrowth, scratch_database, settle
from eventstore.database import Database
from service.accounts import accounts

PLAYERS = 100
SECONDS = 5
ROUNDS = 3
GET_AND_DROP = (b"get ball\r\n", b"drop ball\r\n")


class Player(asyncio.Protocol):
    def __init__(self) -> None:
        self.received, self.prompted, self.latencies, self.lines = b"", asyncio.Event(), [], None

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        if self.received.endswith(b"> "):
            reply, self.received = self.received, b""
            if self.lines is None:
                self.prompted.set()
            else:
                assert self.expected in reply, reply
                self.latencies.append(time.perf_counter() - self.sent_at)
                self.type_next()

    def type_next(self):
        if (line := next(self.lines, None)) is None:
            self.lines = None
            self.prompted.set()
        else:
            self.sent_at = time.perf_counter()
            self.transport.write(line)

    async def run(self, lines, expected=b""):
        self.prompted.clear()
        self.lines, self.expected, self.latencies = iter(lines), expected, []
        self.type_next()
        await self.prompted.wait()


async def play(port: int, players: int, lines: tuple[bytes, ...], expected: bytes) -> tuple[float, float]:
    """Commands a second, and their median latency."""
    loop, crowd = asyncio.get_running_loop(), []
    for index in range(players):
        _, player = await loop.create_connection(Player, "127.0.0.1", port)
        await player.prompted.wait()
        await player.run([f"connect p{index} password\r\n".encode()])
        crowd.append(player)
    began = time.perf_counter()

    def until_time_is_up():
        rounds = itertools.takewhile(lambda _: time.perf_counter() - began < SECONDS, itertools.repeat(lines))
        return itertools.chain.from_iterable(rounds)

    await asyncio.gather(*(player.run(until_time_is_up(), expected) for player in crowd))
    seconds, latencies = time.perf_counter() - began, [each for player in crowd for each in player.latencies]
    for player in crowd:
        player.transport.close()
    return len(latencies) / seconds, statistics.median(latencies)


@contextmanager
def listening(arguments: list[str]) -> Iterator[int]:
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield int(re.search(r"telnet://[\d.]+:(\d+)", server.stdout.readline())[1])
        finally:
            server.terminate()


def serve(database: Database):
    ports = ("--telnet-port", "0", "--http-port", "0", "--ssh-port", "0")
    return listening(command(database, "serve", *ports, "--no-throttle"))


def furnish(database: Database, players: int, things: tuple[str, ...] = ("ball",)) -> None:
    """Gives each player an account and a room of their own."""
    lines = []
    for i in range(players):
        lines += [f"p{i}: i", f"admin: @spawn room as room{i}", f"admin: @move p{i} room{i}"]
        lines += [
            f"admin: @spawn {thing.partition(' ')[0]} at room{i} {thing.partition(' ')[2]}"
            for thing in things
        ]
    oldgrowth(database, "run", "sandbox", "--script", "-", script="\n".join(lines))
    for i in range(players):
        accounts.create(database, f"p{i}", "password")


def bare_loop(database: Database, style: str):
    """With rows the size of the events that the server has just written."""
    size = "length(body) + length(hash) + length(words)"
    with database.raw() as connection:
        recent = (
            f"SELECT {size} AS size FROM events WHERE words IS NOT NULL ORDER BY position DESC LIMIT 1000"
        )
        (row_bytes,) = connection.execute(f"SELECT avg(size)::int FROM ({recent}) AS recent").fetchone()
    return listening(
        [sys.executable, "-m", "benchmarks.bare_loop", str(database.address.data), str(row_bytes), style]
    )


def _medians(database: Database, players: int, rounds: int) -> dict[str, tuple[float, float]]:
    """The middle round of each."""
    contenders = {
        "ours": (partial(serve, database), b"the ball."),
        "plain": (partial(bare_loop, database, "plain"), b"You"),
        "tuned": (partial(bare_loop, database, "tuned"), b"You"),
    }
    results = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, (start, expected) in contenders.items():
            settle(database)
            with start() as port:
                results[name].append(uvloop.run(play(port, players, GET_AND_DROP, expected)))
    return {name: sorted(found)[rounds // 2] for name, found in results.items()}


def measure() -> Iterator[Figure]:
    with scratch_database() as database:
        furnish(database, PLAYERS)
        crowd, alone = _medians(database, PLAYERS, ROUNDS), _medians(database, 1, 1)
    rate, latency = crowd["ours"]
    work = f"durable `get` and `drop` over telnet, {PLAYERS} players in rooms of their own"
    shown = f"{rate:,.0f} a second (median {millis(latency)})"
    yield Figure(
        work, shown, f"{crowd['plain'][0]:,.0f}, bare asyncio loop", rate / crowd["plain"][0], at_least=0.25
    )
    yield Figure("the same", "", f"{crowd['tuned'][0]:,.0f}, tuned bare loop", rate / crowd["tuned"][0])
    ours, floor = alone["ours"][1], alone["plain"][1]
    baseline = f"{floor * 1e3:.2f} ms, bare asyncio loop"
    yield Figure("the same with one player: median latency", f"{ours * 1e3:.2f} ms", baseline, ours / floor)
