"""Resident memory, as the system counts it, in a fresh process for each figure."""

from collections.abc import Iterator

from benchmarks.harness import Figure, in_fresh_process, resident_bytes
from oldgrowth.testing import Simulation

BOXES = 100_000


def growth(lines: list[str]) -> int:
    world = Simulation("sandbox")
    before = resident_bytes()
    for line in lines:
        assert world.do("admin", line).outcome == "done"
    assert world.digest
    return resident_bytes() - before


def measure() -> Iterator[Figure]:
    boxes = [
        f"@spawn box at field#{i % 999},{i // 999} colour=red label_text=no{i} weight={i}"
        for i in range(BOXES)
    ]
    work = f"memory for each of {BOXES:,} entities with three keys of their own"
    grown = in_fresh_process(growth, boxes)
    yield Figure(work, f"{grown / 1e6:,.0f} MB in all", "", grown / BOXES, at_most=1000, unit=" bytes")
