"""Checking a timeline from end to end. The stretches between checkpoints are checked independently."""

import gc
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import orjson
from sqlalchemy import select

from eventstore.database import driver
from eventstore.errors import DamagedLog
from oldgrowth.debugging.invariants import Breach, EngineMonitor
from oldgrowth.engine.engine import Engine
from oldgrowth.state import snapshot
from oldgrowth.state.state import State
from oldgrowth.state.values import same
from projections import audit, chronicle
from projections.catalogue import catch_up_all
from projections.holders import Holders, holders_in
from projections.searching import rows, whole_rows
from projections.sql import Stuck, cursor_of
from projections.things import THINGS, thing_of, things
from projections.world import fault_of_checkpoint, fold_to
from service.children import Children
from service.errors import BadInput
from service.history.archiving import checking
from service.history.reading import event_of
from service.history.rerun import Rerun, Tally
from service.history.when import Calendar
from service.store import Store, Target, open_store

_CLUSTER_TIMEOUT_S = 10
_MAX_BREACHES_LISTED = 10


@dataclass(frozen=True, order=True)
class Fault:
    position: int
    what: str
    is_breach: bool = False  # of an invariant: the log itself is sound


@dataclass
class Report:
    faults: list[Fault] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    checkpoints: int = 0
    broken: list[Breach] = field(default_factory=list)  # at its end

    def add(self, other: "Report") -> None:
        self.faults = sorted({*self.faults, *other.faults})
        self.tally.add(other.tally)
        self.checkpoints += other.checkpoints


def verify(
    store: Store, jobs: int = 1, cluster: str | None = None, invariants_from: str | None = None
) -> tuple[Report, int, bytes]:
    """Returns the report, and the position and hash of the head that it vouches for."""
    report, head = Report(), store.log.head()
    accepted = 0 if invariants_from is None else Calendar(store).at(invariants_from).position
    try:
        projected = catch_up_all(store.log, store.meter, head.position)  # short of it only on a replica
    except (DamagedLog, Stuck) as error:
        projected = 0
        if isinstance(error, Stuck):
            report.faults.append(Fault(error.position, str(error)))
    marks = {checkpoint.position for checkpoint in store.checkpoints.all()} | {0, head.position}
    stretches = [(*pair, projected) for pair in pairwise(sorted(m for m in marks if m <= head.position))]
    for done, part in enumerate(_check_all(store, stretches, jobs, cluster), 1):
        part.faults = [fault for fault in part.faults if not (fault.is_breach and fault.position <= accepted)]
        report.add(part)
        store.meter("Verifying", done, len(stretches))
        if done == len(stretches) and not any(fault.is_breach for fault in report.faults):
            report.faults += [Fault(head.position, _still_broken(breach)) for breach in part.broken]
    try:
        if store.log.hash_at(head.position) != head.hash:
            raise DamagedLog(head.position, "it is not the event that the writer last appended")
        if beyond := store.log.first_beyond_head():
            raise DamagedLog(beyond, "it lies beyond the head, so no writer appended it")
        if projected and not report.faults:
            report.add(Report(list(_check_things(store))))
    except DamagedLog as damage:
        report.add(Report([Fault(damage.position, str(damage))]))
    return report, *head


def _check_all(
    store: Store, stretches: list[tuple[int, int, int]], jobs: int, cluster: str | None
) -> Iterator[Report]:
    address = replace(store.target.address, data=store.target.address.data.absolute())
    targets = [replace(store.target, address=address)] * len(stretches)
    if cluster is not None:
        yield from _on_cluster(cluster, targets, stretches)
    elif jobs > 1:
        children = Children(min(jobs, len(stretches)))
        try:
            yield from children.map(_check_elsewhere, targets, stretches)
        finally:
            children.kill()
    else:
        quiet = Store(store.target, store.database, store.timeline)
        yield from (check_stretch(quiet, *stretch) for stretch in stretches)


def _on_cluster(
    address: str, targets: list[Target], stretches: list[tuple[int, int, int]]
) -> Iterator[Report]:
    try:
        from distributed import Client
    except ImportError:
        raise BadInput("--cluster needs Dask; install Oldgrowth with its `cluster` extra") from None
    try:
        client = Client(address, timeout=_CLUSTER_TIMEOUT_S)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise BadInput(f"no Dask scheduler answers at {address}; check the address") from None
    with client:
        try:
            client.wait_for_workers(1, _CLUSTER_TIMEOUT_S)
        except TimeoutError:
            raise BadInput(f"the Dask scheduler at {address} has no workers; start some") from None
        for future in client.map(_check_elsewhere, targets, stretches, pure=False):
            yield future.result()


def _check_elsewhere(target: Target, stretch: tuple[int, int, int]) -> Report:
    logging.getLogger("oldgrowth").setLevel(logging.ERROR)
    with open_store(target) as store:
        return check_stretch(store, *stretch)


def check_stretch(store: Store, after: int, upto: int, projected: int) -> Report:
    # The last stretch left an engine and its world in cycles, which are too few to start a collection.
    gc.collect()
    report = Report()
    try:
        state = store.state_at(after)
        held = holders_in(state)
        fold_to(state, store.log, upto)
        for checkpoint in store.checkpoints.at(upto):
            if checkpoint.format == snapshot.FORMAT:
                report.checkpoints += 1
                if fault := fault_of_checkpoint(store.checkpoints, checkpoint, state):
                    mend = "`oldgrowth rebuild checkpoints` mends it"
                    report.faults.append(
                        Fault(upto, f"the checkpoint {checkpoint.name!r} is wrong: {fault}; {mend}")
                    )
        del state
        rerun = Rerun(store, after, upto)
        rerun.may_skip_untrusted = True
        monitors: list[EngineMonitor] = []
        rerun.on_engine = lambda engine: monitors.append(_check_invariants(report, engine))
        rerun.run()
        report.broken = list(monitors[0].broken.values())
        report.tally = rerun.tally
        if position := rerun.tally.first_fault:
            report.faults.append(
                Fault(position, f"re-running does not give event {position}; see `oldgrowth replay`")
            )
        if projected > after:
            report.faults += _check_audit(store, held, after, min(upto, projected))
            if wrong := chronicle.first_wrong(store.log, after, min(upto, projected)):
                mend = "run `oldgrowth rebuild chronicle`"
                report.faults.append(Fault(wrong, f"the chronicle's row of event {wrong} is wrong; {mend}"))
        for stretch in checking.misdescribed(store.log, after, upto):
            what = f"the listing of {stretch.url}/{stretch.events_path} is wrong; {checking.MEND}"
            report.faults.append(Fault(stretch.first_position, what))
    except DamagedLog as damage:
        report.faults.append(Fault(damage.position, str(damage)))
    return report


def _check_invariants(report: Report, engine: Engine) -> EngineMonitor:
    """Those that were in force at each event. An invariant that comes and goes is reported a few times."""
    counts: Counter[str] = Counter()

    def note(breach: Breach) -> None:
        counts[breach.invariant] += 1
        if counts[breach.invariant] <= _MAX_BREACHES_LISTED:
            report.faults.append(Fault(breach.position, str(breach), is_breach=True))

    monitor = EngineMonitor(engine, note)
    engine.on_event = monitor.after
    return monitor


def _still_broken(breach: Breach) -> str:
    return f"the invariant {breach.invariant} is still broken, which hides any new breach: {breach.reason}"


def _check_audit(store: Store, held: Holders, after: int, upto: int) -> list[Fault]:
    undone, timeline = audit.undone, store.timeline
    for chunk in store.log.chunks(after, upto):
        first, last = chunk[0][0], chunk[-1][0]
        stored = {row[0]: row for row in whole_rows(store.log, first - 1, last)}
        undos: dict[int, set[tuple[int, ...]]] = {}
        for row in rows(
            store.log, select(undone).where(timeline.rows_of(undone), undone.c.position.between(first, last))
        ):
            undos.setdefault(row.position, set()).add(tuple(row))
        for event in map(event_of, chunk):
            position = event.position
            owner = next(segment.id for segment in timeline.segments if position <= segment.upto)
            is_sound = stored.get(position) == audit.row_of(owner, event, held)
            if not is_sound or undos.get(position, set()) != set(audit.undone_rows(owner, event)):
                is_cold = not is_sound and position <= store.log.bounds.get(owner, 0)
                mend = checking.MEND if is_cold else "run `oldgrowth rebuild audit`"
                return [Fault(position, f"the audit row of event {position} is wrong; {mend}")]
    return []


def _check_things(store: Store) -> Iterator[Fault]:
    """One snapshot gives the cursor and the rows, which a running server may be moving on."""
    name = store.timeline.name
    with store.database.engine.execution_options(isolation_level="REPEATABLE READ").begin() as connection:
        position = cursor_of(connection, THINGS, store.timeline)
        state = store.state_at(position)
        unseen, wrong = set(state.extras), []
        with driver(connection).cursor("things") as rows:
            rows.itersize = 2_000
            for row in rows.execute(
                f"SELECT {', '.join(things.c.keys())} FROM things WHERE timeline = %s", (name,)
            ):
                if row[1] not in unseen or not _is_row_of(state, row):
                    wrong.append(row[2])
                unseen.discard(row[1])
    if wrong := wrong or [state.name_of(number) for number in sorted(unseen)]:
        yield Fault(
            position, f"the row of {wrong[0]} in things is wrong or missing; run `oldgrowth rebuild things`"
        )


def _is_row_of(state: State, row: tuple[object, ...]) -> bool:
    timeline, number = row[:2]
    assert isinstance(timeline, str) and isinstance(number, int)
    *plain, whole, own = thing_of(state, number).row(timeline, number, state.kind_of(number).defaults)
    return same([*row[:-2], row[-1]], [*plain, own]) and row[-2] == orjson.loads(whole)
