"""What age costs: characters left at the gate, a forest that has been lived in, and both at once under a crowd."""

import asyncio
import json
import time
from collections.abc import Iterator
from statistics import median

import uvloop

from benchmarks import crowd_client as client
from benchmarks import roaming
from benchmarks.crowds import furnished, promptness, served
from benchmarks.harness import IS_QUICK, Figure, millis, scratch_database, settle
from benchmarks.releases import OURS, Running, open_accounts, release_1
from oldgrowth import years
from service.accounts.admission import allow_connections

SLEEPERS = [f"sleeper{index}: inventory" for index in range(1_000 if IS_QUICK else 10_000)]
MONTH_ROUNDS = 150 if IS_QUICK else 1_500
YEAR_ROUNDS = 300 if IS_QUICK else years(1) // roaming.ROUND_TICKS
_NEWCOMERS = 40


async def _newcomer(server: Running, name: str) -> dict[str, float]:
    seconds, began = {}, time.perf_counter()
    player = await client.log_in(server.ports["http"], name, is_web=True, how="create")
    seconds["login"] = time.perf_counter() - began
    for line, words in ((b"look", b"town gate"), (b"drop axe", b"You drop"), (b"get axe", b"You pick up")):
        began = time.perf_counter()
        assert words in await player.ask(line, words)
        seconds[line.decode()] = time.perf_counter() - began
    player.transport.close()
    await asyncio.sleep(0.05)
    return seconds


def _newcomers() -> Iterator[Figure]:
    """They take turns at the two servers. Each is removed afterwards, so that one gate stays empty."""

    async def visit(servers: list[Running]) -> list[list[dict[str, float]]]:
        admins = [await client.log_in(server.ports["telnet"], "far") for server in servers]
        visits = [[], []]
        for index in range(_NEWCOMERS):
            for server, admin, found in zip(servers, admins, visits, strict=True):
                found.append(await _newcomer(server, f"newcomer{index}"))
                assert b"forest#9,9" in await admin.ask(b"@move newcomer%d forest#9,9" % index, b"")
        return visits

    grant = "admin: @grant far admin"
    with (
        furnished(OURS, 0, True, [grant]) as empty,
        furnished(OURS, 0, True, [grant, *SLEEPERS]) as littered,
        OURS.serving(empty, "--no-throttle") as first,
        OURS.serving(littered, "--no-throttle") as second,
    ):
        none, many = uvloop.run(visit([first, second]))
    for step in ("login", "look", "get axe"):
        before, after = (median(visit[step] for visit in visits) for visits in (none, many))
        what = step if step == "login" else f"`{step}`"
        work = f"a newcomer's {what} by web, with its scene, among {len(SLEEPERS):,} sleepers"
        yield Figure(
            work, f"{after * 1e3:.2f} ms", f"{before * 1e3:.2f} ms with none", after / before, at_most=1.5
        )


def _roamers() -> Iterator[Figure]:
    month, year = json.loads(OURS.python(roaming.__file__, str(MONTH_ROUNDS), str(YEAR_ROUNDS)))
    new_s, their_s = month["new_s"], float(release_1().python(roaming.__file__, "new", month["start"]))
    work = "2,000 commands by 20 who roam a new `woodland`"
    yield Figure(work, millis(new_s), f"{millis(their_s)}, release 1", new_s / their_s, 0.333)
    for age, found in (("month", month), ("year", year)):
        work = f"the same after a game {age}, among {found['marks']:,} stumps, trunks, logs and holes"
        yield Figure(
            work,
            millis(found["old_s"]),
            f"{millis(found['new_s'])} when new",
            found["old_s"] / found["new_s"],
            1.5,
        )


def _launch_day() -> Iterator[Figure]:
    count = 1_000
    names = [f"p{index}" for index in range(count)]
    gathering = [f"admin: @move {line.partition(':')[0]} forest#5000,4997" for line in (*SLEEPERS, *names)]
    with scratch_database() as database:
        OURS.run(database, "woodland", roaming.script(YEAR_ROUNDS))
        OURS.run(database, "woodland", [*SLEEPERS, *(f"{name}: inventory" for name in names), *gathering])
        open_accounts(database, names)
        settle(database)
        with OURS.serving(database, "--no-throttle") as server:
            showing = uvloop.run(served(server, count, True, ["telnet", "http"], counts_ticks=True))
    work = f"1,000 at the gate of a year-old `woodland` with {len(SLEEPERS):,} sleepers, half by telnet and half by web"
    yield Figure(work, "processor time for each command", "", showing.cost_s * 1e3, unit=" ms")
    yield from promptness(showing)


def measure() -> Iterator[Figure]:
    allow_connections()
    yield from _newcomers()
    yield from _roamers()
    yield from _launch_day()
