"""Oldgrowth beside Evennia and `eventsourcing`, on the same work, in turn, with the machine to itself each time."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median, quantiles

import uvloop

from benchmarks import peers_client as client
from benchmarks.harness import IS_QUICK, Figure, in_fresh_process, scratch_database, settle
from benchmarks.memory import growth
from benchmarks.peers_servers import THINGS, Evennia, Oldgrowth, install_peers, new_database
from benchmarks.peers_storage import storage_figures

PLAYERS = 20
THRONG = 50 if IS_QUICK else 1_000
SECONDS = 1 if IS_QUICK else 3
ROUNDS = 1 if IS_QUICK else 3
THRONG_SECONDS = 4 if IS_QUICK else 20
EVENTS = 5_000 if IS_QUICK else 40_000
TREES, EVENNIA_TREES = (100_000, 100) if IS_QUICK else (5_000_000, 1_000)

GET_AND_DROP = ((b"get ball", b"You pick up "), (b"drop ball", b"You drop "))
LOOK = ((b"look", THINGS[-1].encode()),)


@dataclass(frozen=True)
class Showing:
    """How one server did. Each figure but the restart is the middle of its rounds."""

    name: str
    rate: float
    p99_s: float
    alone_s: float
    look_s: float
    reload_s: float
    restart_s: float


def _p99(latencies: list[float]) -> float:
    return quantiles(latencies, n=100, method="inclusive")[-1]


async def _try_out(name: str, server: Oldgrowth | Evennia) -> Showing:
    players, looker = await client.crowd(server.port, PLAYERS), await client.log_in(server.port, "looker")
    await client.flat_out(players, GET_AND_DROP, 0.5)  # to warm any caches

    async def rounds(who: list[client.Player], what: tuple[client.Exchange, ...], seconds: float) -> list:
        return [await client.flat_out(who, what, seconds) for _ in range(ROUNDS)]

    looks = await rounds([looker], LOOK, SECONDS / 3)
    alone = await rounds(players[:1], GET_AND_DROP, SECONDS / 3)
    together = await rounds(players, GET_AND_DROP, SECONDS)
    await client.leave(players)
    await asyncio.sleep(2)  # for whatever follows the log to finish

    reloads_s = []
    for round in range(1, ROUNDS + 1):
        server.edit(edition := 10**round)  # each of another length, so that no cached bytecode passes for it
        began = time.perf_counter()
        await asyncio.to_thread(server.reload)
        await looker.ask(b"ping", b"pong %d." % edition)
        reloads_s.append(time.perf_counter() - began)
    await client.leave([looker])

    stopped = time.perf_counter()
    server.stop()
    server.start()
    player = await client.log_in(server.port, "p0")
    await player.ask(*GET_AND_DROP[0])
    restart_s = time.perf_counter() - stopped
    await player.ask(*GET_AND_DROP[1])
    await client.leave([player])
    return Showing(
        name,
        median(rate for rate, _ in together),
        median(_p99(latencies) for _, latencies in together),
        median(median(latencies) for _, latencies in alone),
        median(median(latencies) for _, latencies in looks),
        median(reloads_s),
        restart_s,
    )


async def _throng(port: int) -> list[float]:
    players = await client.crowd(port, THRONG)
    latencies = await client.once_a_second(players, GET_AND_DROP, THRONG_SECONDS)
    await client.leave(players)
    return latencies


def _ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.2f} ms" if seconds < 0.1 else f"{seconds * 1e3:,.0f} ms"


def _server_figures(ours: Showing, peers: list[Showing], throng: list[float]) -> Iterator[Figure]:
    """Each is against whichever Evennia did better at it."""

    def faster(work: str, field: str, times: float, our_s: float | None = None) -> Figure:
        best = min(peers, key=lambda peer: getattr(peer, field))
        our_s, their_s = our_s or getattr(ours, field), getattr(best, field)
        return Figure(work, _ms(our_s), f"{_ms(their_s)}, {best.name}", their_s / our_s, at_least=times)

    yield Figure(
        f"durable `get` and `drop` over telnet, {PLAYERS} players in rooms of their own",
        f"{ours.rate:,.0f} a second",
        "; ".join(f"{peer.rate:,.0f}, {peer.name}" for peer in peers),
        ours.rate / max(peer.rate for peer in peers),
        at_least=15,
    )
    work = f"the same with {THRONG:,} who each type once a second: p99, against the peer's with {PLAYERS}"
    yield faster(work, "p99_s", 1, _p99(throng))
    quarter = len(throng) // 4
    first, last = median(throng[:quarter]), median(throng[-quarter:])
    work = f"no growing queue: their median latency in the last quarter of {THRONG_SECONDS} seconds"
    yield Figure(work, _ms(last), f"{_ms(first)} in the first", last / first, at_most=2)
    yield faster("the same with one player: median latency", "alone_s", 3)
    yield faster(f"`look` over telnet in a room of {len(THINGS)} things", "look_s", 12)
    yield faster("restart, until a player has acted", "restart_s", 5)
    yield faster("applying edited rules, until a player has used them", "reload_s", 10)


def measure() -> Iterator[Figure]:
    install_peers()
    with scratch_database() as database:
        server = Oldgrowth(database, THRONG)
        try:
            settle(database)
            server.start()
            ours = uvloop.run(_try_out("Oldgrowth", server))
            throng = uvloop.run(_throng(server.port))
        finally:
            server.stop()
        peers = []
        for name, postgres in (("Postgres", new_database(database, "evennia")), ("SQLite", None)):
            peer = Evennia(database.address.data / f"on_{name.lower()}", PLAYERS, postgres)
            try:
                peer.start()
                settle(database)
                peers.append(uvloop.run(_try_out(f"Evennia on {name}", peer)))
            finally:
                peer.stop()
        yield from _server_figures(ours, peers, throng)
        theirs = peer.bytes_an_object(EVENNIA_TREES)
    each = in_fresh_process(growth, [f"@scatter tree {TREES} over field#0,0 field#1048575,1048575"]) / TREES
    work = "memory for an untouched object, with its index"
    yield Figure(work, f"{each:.1f} bytes", f"{theirs:,.0f} bytes, Evennia", each, at_most=32, unit=" bytes")
    yield from storage_figures(EVENTS, ROUNDS)
