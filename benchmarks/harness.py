"""What the benchmarks share: figures, timing, and worlds to measure."""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from eventstore.database import Address, Database

T = TypeVar("T")

OLDGROWTH = str(Path(sys.executable).with_name("oldgrowth"))
# BENCH_QUICK=1 shrinks the long benchmarks, to see that they run. Their figures then mean nothing.
IS_QUICK = bool(os.environ.get("BENCH_QUICK"))


@dataclass(frozen=True)
class Figure:
    work: str
    ours: str
    baseline: str
    result: float
    at_most: float | None = None
    at_least: float | None = None
    unit: str = "x"

    def __str__(self) -> str:
        target = verdict = ""
        if self.at_most is not None:
            target, verdict = f"at most {self.at_most:,g}", "met" if self.result <= self.at_most else "MISSED"
        if self.at_least is not None:
            target, verdict = (
                f"at least {self.at_least:,g}",
                "met" if self.result >= self.at_least else "MISSED",
            )
        result = f"{self.result:,.2f}" if self.result < 100 else f"{self.result:,.0f}"
        return f"| {self.work} | {self.ours} | {self.baseline} | {result}{self.unit} | {target} | {verdict} |"


def best_seconds(*works: Callable[[], object], calls: int = 1, rounds: int = 7) -> list[float]:
    """Seconds a call for each work: the best of some rounds, taken in turn so that noise falls on all alike."""
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            began = time.perf_counter()
            for _ in range(calls):
                work()
            best[index] = min(best[index], (time.perf_counter() - began) / calls)
    return best


def micros(seconds: float) -> str:
    return f"{seconds * 1e6:,.1f} µs"


def millis(seconds: float) -> str:
    return f"{seconds * 1e3:,.1f} ms"


@contextmanager
def scratch_database() -> Iterator[Database]:
    """An embedded Postgres that stays up, on the disk that holds the checkout and not in memory."""
    with (
        tempfile.TemporaryDirectory(prefix=".bench-", dir=".", ignore_cleanup_errors=True) as folder,
        Database(Address(Path(folder))) as database,
    ):
        yield database


def settle(database: Database) -> None:
    """Has Postgres write out what the last contender left, so that the next does not pay for it."""
    with database.connect(autocommit=True) as connection:
        connection.execute("VACUUM")
        connection.execute("CHECKPOINT")
    os.sync()


def in_fresh_process(work: Callable[..., T], *args: object) -> T:
    """Not by a Pool, whose workers may have no children."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *args).result()


def resident_bytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def command(database: Database, *args: str) -> list[str]:
    return [OLDGROWTH, *args, "--data", str(database.address.data)]


def oldgrowth(database: Database, *args: str, script: str | None = None) -> None:
    subprocess.run(command(database, *args), input=script, text=True, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def start_server(data: Path, *args: str) -> Iterator[subprocess.Popen[bytes]]:
    """It is killed at the end. Its projector shares the pipe, and so is waited for."""
    ports = ("--telnet-port", "0", "--http-port", "0", "--ssh-port", "0")
    serve = [OLDGROWTH, "serve", *args, *ports, "--data", data]
    server = subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        yield server
    finally:
        server.kill()
        server.communicate()


def wait_for(server: subprocess.Popen[bytes], word: bytes) -> None:
    assert any(line.startswith(word) for line in server.stdout), f"the server ended before it said {word}"


def seconds_until_ready(data: Path, *args: str) -> float:
    began = time.perf_counter()
    with start_server(data, *args) as server:
        wait_for(server, b"ready")
        return time.perf_counter() - began
