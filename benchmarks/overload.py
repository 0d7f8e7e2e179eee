"""Nobody holds the loop: more players than can be served, one who is greedy, and all logging in at once."""

import asyncio
import time
from collections.abc import Iterator

import uvloop

from benchmarks import crowd_client as client
from benchmarks.crowds import SECONDS, TICK_S, doors_of, furnished
from benchmarks.harness import Figure, millis
from benchmarks.releases import OURS, Running
from service.accounts.admission import allow_connections
from service.limits import COMMANDS_PER_SECOND


async def _far_player_during(server: Running, far: client.Player, work) -> tuple[client.Tally, object]:
    """The one far away picks its axe up and puts it down, so that each of its replies waits for a commit."""
    stop, tally = asyncio.Event(), client.Tally()

    async def fidget() -> None:
        while not stop.is_set():
            for line in (b"drop axe", b"get axe"):
                began = time.perf_counter()
                assert b"the axe." in await far.ask(line, b"axe")
                tally.latencies.append(time.perf_counter() - began)
                await asyncio.sleep(1.1 / COMMANDS_PER_SECOND)  # or the throttle would delay it too

    fidgeting = asyncio.create_task(fidget())
    result = await work
    stop.set()
    await fidgeting
    return tally, result


async def _swamped(server: Running) -> list[Figure]:
    far = await client.log_in(server.ports["telnet"], "far")
    began = time.perf_counter()
    logins = client.log_all_in(doors_of(server, ["telnet"]), 1000, at_once=1000)
    tally, players = await _far_player_during(server, far, logins)
    work = f"p99 of a player far away, while 1,000 log in at once (which took {time.perf_counter() - began:.0f} s)"
    figures = [Figure(work, millis(tally.p99_s), "a tick of 1 s", tally.p99_s / TICK_S, at_most=0.1)]
    players += await client.log_all_in(doors_of(server, ["telnet"]), 1000, first=1000)

    async def probe_while(work) -> tuple[object, float, bool]:
        task, slowest_s, was_busy = asyncio.ensure_future(work), 0.0, False
        while not task.done():
            asked = time.perf_counter()
            await asyncio.to_thread(server.get, "/healthz")
            slowest_s = max(slowest_s, time.perf_counter() - asked)
            was_busy |= bool(await asyncio.to_thread(server.metric, "busy"))
            await asyncio.sleep(0.5)
        return task.result(), slowest_s, was_busy

    await asyncio.to_thread(server.get, "/healthz")  # the web door opens at the first knock
    for period_s in (client.PERIOD_S, 0.3):
        heard, dropped = [player.heard for player in players], server.metric("ticks_dropped_total")
        mingling = probe_while(client.mingle(players, SECONDS, True, period_s=period_s))
        tally, (crowd, health_s, was_busy) = await _far_player_during(server, far, mingling)
        await client.check(players, crowd, heard, may_part=period_s < client.PERIOD_S)
        work = f"p99 of a player far away, while 2,000 at the gate each type once in {period_s} s"
        theirs = f"theirs is {millis(crowd.p99_s)}" + (", and it says that it is busy" if was_busy else "")
        figures += [
            Figure(
                work, f"{millis(tally.p99_s)}; {theirs}", "a tick of 1 s", tally.p99_s / TICK_S, at_most=0.1
            ),
            Figure("the slowest `/healthz` meanwhile", millis(health_s), "a tick of 1 s", health_s / TICK_S),
            Figure(
                "ticks dropped meanwhile",
                "",
                "",
                server.metric("ticks_dropped_total") - dropped,
                at_most=0,
                unit="",
            ),
        ]
    return figures


async def _greedy(server: Running) -> Figure:
    players = await client.log_all_in(doors_of(server, ["telnet"]), 151)
    far, hoarder = await client.log_in(server.ports["telnet"], "far"), players[0]

    async def hoard() -> None:
        until = time.perf_counter() + SECONDS
        while time.perf_counter() < until:
            for line, done in ((b"drop all", b"You drop"), (b"get all", b"You pick up")):
                reply = await hoarder.ask(line, b"")
                assert all(done + each in reply for each in (b" the axe", b" the shovel", b" 98 balls")), (
                    reply
                )

    tally, _ = await _far_player_during(server, far, hoard())
    work = "p99 of a player 4 km off, while one repeats `drop all` and `get all` of 100 things among 150"
    return Figure(work, millis(tally.p99_s), "a tick of 1 s", tally.p99_s / TICK_S, at_most=0.02)


def measure() -> Iterator[Figure]:
    allow_connections()
    hoard = ["admin: @spawn ball at p0"] * 98
    with (
        furnished(OURS, 151, True, hoard) as database,
        OURS.serving(database, "--connections-per-address", "200") as server,
    ):
        yield uvloop.run(_greedy(server))
    with furnished(OURS, 2000, True) as database, OURS.serving(database, "--no-throttle") as server:
        yield from uvloop.run(_swamped(server))
