"""What the doors cost: players' latency while the console scrubs history, and the memory of idle connections."""

import asyncio
import itertools
import math
import multiprocessing
import os
import re
import statistics
import subprocess
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import orjson
import uvloop
from websockets.asyncio.client import connect as open_websocket

from benchmarks.harness import Figure, command, millis, oldgrowth, scratch_database, settle
from benchmarks.telnet import GET_AND_DROP, Player, furnish
from eventstore.database import Database
from service.accounts import accounts, credentials
from service.accounts.admission import allow_connections

PLAYERS = 20
FELLINGS = 2_000
TREES = 200_000
SECONDS = 5
ROUNDS = 5
CONNECTIONS = 2_000
# As the console asks while its slider is dragged: each question again as soon as it has rested from the last.
SCRUBBING = {"map/field?west=940&east=1060&south=955&north=1045&": 0.03, "outline?": 0.06}


@contextmanager
def serving(database: Database) -> Iterator[tuple[int, dict[str, int]]]:
    ports = ("--telnet-port", "0", "--http-port", "0", "--ssh-port", "0")
    arguments = command(database, "serve", *ports, "--no-throttle")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            found = re.findall(r"(\w+)://[\d.]+:(\d+)", server.stdout.readline())
            yield server.pid, {door: int(port) for door, port in found}
        finally:
            server.terminate()


def make_history(database: Database) -> str:
    """A wood in which many trees have been felled. It returns an admin's token."""
    lines = [f"admin: @scatter tree {TREES} over field#0,0 field#1999,1999", "feller: look"]
    lines.append("admin: @spawn axe at feller")
    for index in range(FELLINGS):
        x, y = 900 + index % 50 * 4, 900 + index // 50 * 4
        lines += [f"admin: @move feller field#{x},{y}", "feller: fell tree", "wait 10"]
    oldgrowth(database, "run", "--script", "-", script="\n".join(lines))
    accounts.create(database, "feller", "password")
    oldgrowth(database, "account", "grant", "feller", "admin")
    return credentials.issue(database, "feller", credentials.TOKEN, "feller")


def scrub(port: int, token: str, head: int, question: str, is_on, answered) -> None:
    """Sweeps the slider from end to end and back, every few seconds. A browser would be on another machine."""
    while is_on.wait():
        connection = HTTPConnection("127.0.0.1", port)
        while is_on.is_set():
            position = 2 + int((head - 2) * (1 + math.sin(time.monotonic())) / 2)
            connection.request(
                "GET", f"/api/v1/{question}at={position}", headers={"Authorization": f"Bearer {token}"}
            )
            response = connection.getresponse()
            body = response.read()
            assert response.status == 200, body
            with answered.get_lock():
                answered.value += 1
            time.sleep(SCRUBBING[question])


async def _p99(crowd: list[Player]) -> float:
    began = time.perf_counter()

    def lines():
        rounds = itertools.takewhile(
            lambda _: time.perf_counter() - began < SECONDS, itertools.repeat(GET_AND_DROP)
        )
        return itertools.chain.from_iterable(rounds)

    await asyncio.gather(*(player.run(lines(), b"the ball.") for player in crowd))
    return statistics.quantiles([each for player in crowd for each in player.latencies], n=100)[98]


async def _rounds(port: int, is_on, answered) -> tuple[float, float, float]:
    """The middle p99 without scrubbing and with it, taken in turn; and the answers a second that it got."""
    crowd = []
    for index in range(PLAYERS):
        _, player = await asyncio.get_running_loop().create_connection(Player, "127.0.0.1", port)
        await player.prompted.wait()
        await player.run([f"connect p{index} password\r\n".encode()])
        crowd.append(player)
    is_on.set()
    while answered.value < 10:  # until the history process has started
        await asyncio.sleep(0.1)
    quiet, scrubbed, answers = [], [], 0
    for _ in range(ROUNDS):
        is_on.clear()
        await asyncio.sleep(0.5)
        quiet.append(await _p99(crowd))
        before = answered.value
        is_on.set()
        scrubbed.append(await _p99(crowd))
        answers += answered.value - before
    return statistics.median(quiet), statistics.median(scrubbed), answers / ROUNDS / SECONDS


def _scrubbing(database: Database, token: str) -> Figure:
    spawn = multiprocessing.get_context("spawn")
    is_on, answered = spawn.Event(), spawn.Value("i", 0)
    head = orjson.loads(subprocess.check_output(command(database, "status", "--json")))["position"]
    settle(database)
    with serving(database) as (_, ports):
        consoles = [
            spawn.Process(target=scrub, args=(ports["http"], token, head, question, is_on, answered))
            for question in SCRUBBING
        ]
        for console in consoles:
            console.start()
        try:
            quiet, scrubbed, rate = uvloop.run(_rounds(ports["telnet"], is_on, answered))
            assert all(console.is_alive() for console in consoles)
        finally:
            for console in consoles:
                console.terminate()
    work = f"p99 latency of {PLAYERS} players typing flat out, while the console scrubs {head:,} events"
    ours = f"{millis(scrubbed)}, with {rate:,.0f} answers a second"
    return Figure(work, ours, f"{millis(quiet)}, with no console", scrubbed / quiet, at_most=1.5)


async def _telnet(port: int) -> object:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    await reader.readuntil(b"> ")
    return writer


async def _web(port: int) -> object:
    websocket = await open_websocket(f"ws://127.0.0.1:{port}/ws", proxy=None)
    await websocket.recv()
    return websocket


async def _ssh(port: int) -> object:
    warnings.filterwarnings("ignore", module="asyncssh")
    import asyncssh

    options = {"known_hosts": None, "client_keys": None, "config": None, "agent_path": None}
    connection = await asyncssh.connect("127.0.0.1", port, username="new", **options)
    streams = await connection.open_session(term_type="xterm")
    await streams[1].readuntil("> ")
    return connection, streams


async def _bytes_each(pid: int, port: int, connect) -> float:
    def resident() -> int:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    held = [await connect(port)]  # which loads the door
    before = resident()
    held += [await connect(port) for _ in range(CONNECTIONS)]
    await asyncio.sleep(1)
    return (resident() - before) / CONNECTIONS


def measure() -> Iterator[Figure]:
    allow_connections()
    with scratch_database() as database:
        furnish(database, PLAYERS)
        token = make_history(database)
        for door, name, connect in (
            ("telnet", "telnet", _telnet),
            ("http", "WebSocket", _web),
            ("ssh", "SSH", _ssh),
        ):
            with serving(database) as (pid, ports):
                each = uvloop.run(_bytes_each(pid, ports[door], connect))
            work = f"the server's memory for each of {CONNECTIONS:,} idle {name} connections, at the login"
            yield Figure(work, "", "", each / 1000, at_most=50, unit=" kB")
        yield _scrubbing(database, token)
