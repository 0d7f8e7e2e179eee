"""A moderator's work: a large undo on a running server, and questions that must not slow down as history grows."""

import io
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial

import orjson

from benchmarks import history
from benchmarks.harness import IS_QUICK, Figure, best_seconds, millis, oldgrowth, scratch_database, settle
from benchmarks.releases import OURS, Release, release_1
from eventstore.database import Database
from service.cli import main
from service.history.reasons import why
from service.history.redact import Redaction
from service.history.selection import Selection
from service.history.trail import Trail
from service.store import Store, Target, open_store

UNDONE = 1_000 if IS_QUICK else 10_000
SMALL, LARGE = (3_600, 36_000) if IS_QUICK else (36_000, 360_000)


def _vandalism() -> list[str]:
    """A felling and a hole at each of many spots in the forest. Some spots have no tree near, so there are spares."""
    lines = ["mal: inventory"]
    for index in range(UNDONE * 3 // 5):
        north, east = divmod(index, 100)
        lines += [
            f"admin: @move mal forest#{1000 + 20 * east},{1000 + 20 * north}",
            "mal: fell tree",
            "mal: dig",
        ]
        lines += ["wait 1"] if index % 10 == 0 else []
    return lines


def _undoing(release: Release) -> tuple[float, int]:
    """The seconds of a preview and an Apply, as whole commands, and how many events went back."""
    with scratch_database() as database:

        def rows(*args: str) -> list[dict]:
            done = subprocess.run(
                release.command(database, *args, "--json"), stdout=subprocess.PIPE, check=True
            )
            return [orjson.loads(line) for line in done.stdout.splitlines()]

        release.run(database, "woodland", _vandalism())
        deeds = [
            row for row in rows("audit", "--actor", "mal") if row["command"] and row["outcome"] == "done"
        ]
        undo = "undo", "--actor", "mal", "--since", str(deeds[-UNDONE]["position"] - 1)
        settle(database)
        with release.serving(database):
            time.sleep(5)
            began = time.perf_counter()
            previewed, applied = rows(*undo), rows(*undo, "--apply")
            seconds = time.perf_counter() - began
        assert len(previewed) == len(applied) == UNDONE
        return seconds, sum(row["result"] == "undone" for row in applied)


def _questions(store: Store) -> dict[str, Callable[[], object]]:
    trail = Trail(store)
    ball = next(iter(Selection(verb=["get"], actor=["p0"]).resolve(store).events())).args["thing"]
    assert len(list(Selection(text=["mandrake"]).resolve(store).events())) == 10
    return {
        "`audit --text`, for a rare word": lambda: deque(
            Selection(text=["mandrake"]).resolve(store).events(), 0
        ),
        "`why`, of a much-handled thing": partial(why, trail, ball, None),
    }


def _costs(database: Database) -> dict[str, float]:
    with open_store(Target(database.address)) as store:
        works = _questions(store)
        settle(database)
        return dict(zip(works, best_seconds(*works.values(), calls=5), strict=True))


def _redacting(forks: int) -> float:
    """Each fork is of the one before, and has an event of its own."""
    with scratch_database() as database:
        oldgrowth(database, "run", "sandbox", "--script", "-", script="ann: say hello")
        for index in range(forks):
            parent = ("--timeline", f"fork{index - 1}") if index else ()
            where = "--data", str(database.address.data), "--json"
            with redirect_stdout(io.StringIO()):
                main(["fork", f"fork{index}", *parent, *where])
                main(["do", "--as", "ann", "say again", "--timeline", f"fork{index}", *where])
        with open_store(Target(database.address)) as store:

            def preview() -> None:
                assert len(list(Redaction(store, ["ann"]).erase("ann", apply=False))) == forks + 1

            return best_seconds(preview, rounds=3)[0]


def measure() -> Iterator[Figure]:
    (ours, undone), (theirs, their_undone) = _undoing(OURS), _undoing(release_1())
    work = f"preview and apply an undo of {UNDONE:,} fellings and holes, on a running `woodland`"
    shown = f"{ours:.1f} s; {undone:,} undone", f"{theirs:.1f} s; {their_undone:,} undone, release 1"
    yield Figure(work, *shown, ours / theirs, round(1 / 15, 4))

    with scratch_database() as database:
        opening = history.set_up() + "\nrare: say the mandrake screams" * 10
        oldgrowth(database, "run", "sandbox", "--script", "-", script=f"{opening}\n{history.play(SMALL)}")
        small = _costs(database)
        oldgrowth(database, "run", "--script", "-", script=history.play(LARGE - SMALL))
        for work, large in _costs(database).items():
            baseline = f"{millis(small[work])} at {SMALL:,}"
            yield Figure(f"{work}, at {LARGE:,} events", millis(large), baseline, large / small[work], 2)

    few, many = _redacting(10), _redacting(100)
    yield Figure(
        "`redact`'s preview with 100 nested forks", millis(many), f"{millis(few)} with 10", many / few, 15
    )
