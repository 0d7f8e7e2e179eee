"""A crowd in one place: what each command costs the server, beside the floor, release 1 and Evennia."""

import asyncio
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import uvloop

from benchmarks import crowd_client as client
from benchmarks.harness import IS_QUICK, Figure, millis, scratch_database, settle
from benchmarks.peers_servers import Evennia, install_peers
from benchmarks.releases import OURS, Release, Running, open_accounts, processor_seconds, release_1, running
from eventstore.database import Database
from service.accounts.admission import allow_connections

SECONDS = 6 if IS_QUICK else 21
TICK_S = 1


@dataclass(frozen=True)
class Showing:
    cost_s: float  # processor time for each command
    p99_s: float
    ticks_dropped: float = 0

    def __str__(self) -> str:
        return f"{self.cost_s * 1e3:.2f} ms, p99 {millis(self.p99_s)}"


def names(count: int) -> list[str]:
    return [f"p{index}" for index in range(count)]


@contextmanager
def furnished(
    release: Release, count: int, is_outdoors: bool, more: Sequence[str] = ()
) -> Iterator[Database]:
    """Players with an axe each: at `woodland`'s gate, or in one room of it. `far` is 4 km off."""
    lines = [f"{name}: inventory" for name in [*names(count), "far"]] + ["admin: @move far forest#5000,1000"]
    if not is_outdoors:
        lines += ["admin: @spawn room as Hall", *(f"admin: @move {name} Hall" for name in names(count))]
    with scratch_database() as database:
        release.run(database, "woodland", [*lines, *more])
        open_accounts(database, [*names(count), "far"])
        settle(database)
        yield database


def doors_of(server: Running, doors: Sequence[str]) -> list[tuple[int, bool]]:
    return [(server.ports[door], door == "http") for door in doors]


async def costed(
    players: list[client.Player], pids: Sequence[int], is_outdoors: bool, is_checked: bool = True
) -> Showing:
    """After a round to warm up."""
    await client.mingle(players, client.PERIOD_S, is_outdoors, is_checked)
    await asyncio.sleep(1)
    heard, before = [player.heard for player in players], sum(map(processor_seconds, pids))
    tally = await client.mingle(players, SECONDS, is_outdoors, is_checked)
    spent_s = sum(map(processor_seconds, pids)) - before
    if is_checked:
        await client.check(players, tally, heard)
    return Showing(spent_s / len(tally.latencies), tally.p99_s)


async def served(
    server: Running, count: int, is_outdoors: bool, doors: Sequence[str], counts_ticks: bool
) -> Showing:
    players = await client.log_all_in(doors_of(server, doors), count)
    showing = await costed(players, [server.pid], is_outdoors)
    dropped = await asyncio.to_thread(server.metric, "ticks_dropped_total") if counts_ticks else 0
    return Showing(showing.cost_s, showing.p99_s, dropped)


def try_release(release: Release, count: int, is_outdoors: bool, door: str = "telnet") -> Showing:
    with (
        furnished(release, count, is_outdoors) as database,
        release.serving(database, "--no-throttle") as server,
    ):
        return uvloop.run(served(server, count, is_outdoors, [door], release is OURS))


def try_floor(count: int) -> Showing:
    async def play(server: Running) -> Showing:
        players = await client.log_all_in(doors_of(server, ["telnet"]), count)
        return await costed(players, [server.pid], True, is_checked=False)

    with running([sys.executable, "-m", "benchmarks.crowd_floor"]) as server:
        return uvloop.run(play(server))


def try_evennia(count: int) -> Showing:
    async def play(evennia: Evennia) -> Showing:
        players = await client.log_all_in([(evennia.port, False)], count, at_once=2, end=None)
        return await costed(players, evennia.pids, is_outdoors=False)

    install_peers()
    with scratch_database() as database:
        evennia = Evennia(database.address.data / "evennia", count, None, in_one_room=True)
        try:
            evennia.start()
            return uvloop.run(play(evennia))
        finally:
            evennia.stop()


def beside(work: str, ours: Showing, other: Showing, name: str, at_most: float | None = None) -> Figure:
    return Figure(
        work, str(ours), f"{other.cost_s * 1e3:.2f} ms, {name}", ours.cost_s / other.cost_s, at_most
    )


def promptness(ours: Showing) -> Iterator[Figure]:
    yield Figure("its p99", millis(ours.p99_s), "a tick of 1 s", ours.p99_s / TICK_S, at_most=0.1)
    yield Figure("its ticks that were dropped", "", "", ours.ticks_dropped, at_most=0, unit="")


def measure() -> Iterator[Figure]:
    allow_connections()
    old, ours = release_1(), try_release(OURS, 100, False)
    yield beside("100 in a room, by telnet", ours, try_evennia(100), "Evennia", round(1 / 12, 4))
    yield beside("the same", ours, try_release(old, 100, False), old.name)
    yield beside("the same", ours, try_floor(100), "the floor")
    yield beside("280 in a room, by telnet", try_release(OURS, 280, False), try_floor(280), "the floor", 2.5)
    for count, door, most in ((300, "telnet", round(1 / 6, 4)), (100, "http", 0.1)):
        ours, theirs = (try_release(release, count, True, door) for release in (OURS, old))
        yield beside(f"{count} at the gate, by {door.replace('http', 'web')}", ours, theirs, old.name, most)
    floor = try_floor(1000)
    for door, most in (("telnet", 4), ("http", 5)):
        ours = try_release(OURS, 1000, True, door)
        yield beside(f"1,000 at the gate, by {door.replace('http', 'web')}", ours, floor, "the floor", most)
        yield from promptness(ours)
