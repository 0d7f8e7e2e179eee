"""Questions put to the audit, in Postgres and in the archive alike.

Each needs the projection to have reached the positions that it asks about.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Executable,
    Select,
    any_,
    bindparam,
    func,
    select,
    text,
    true,
)

from eventstore.archive import listing
from eventstore.archive.listing import Span
from eventstore.database import driver
from eventstore.log import Log
from eventstore.schema import stretches
from eventstore.timelines import Timeline
from projections.audit import audit, undone
from projections.filters import Filter, Key, numbers, people
from projections.stretch_summaries import may_match

if TYPE_CHECKING:
    from projections.archived_audit import ArchivedAudit

_WINDOW_EVENTS = 20_000
_FIRST_WINDOW_EVENTS = 256
_CELLS_PER_QUERY = 100
_ROWS_PER_PROBE = 20  # so many rows can be read through in the time that one cell is looked up
_EACH_CELL = func.unnest(audit.c.cells).table_valued("cell").render_derived()
_BY_CELL = audit.join(_EACH_CELL, true())
# One step of the index for each distinct value, however many rows there are.
_DISTINCT = """
    WITH RECURSIVE found AS (
        SELECT min({0}) AS value FROM audit
        UNION ALL SELECT (SELECT min({0}) FROM audit WHERE {0} > value) FROM found WHERE value IS NOT NULL
    ) (SELECT value FROM found WHERE value IS NOT NULL LIMIT {2}) UNION SELECT unnest({1}) FROM stretches ORDER BY 1"""

Rows = Sequence[Any]


class _Answer(NamedTuple):
    rows: Rows
    hot: Span | None  # the range, if it is Postgres that answered


def rows(log: Log, query: Executable, **values: object) -> Rows:
    with log.database.engine.connect() as connection:
        # A plan that was made without the values could compare each row with each of them.
        driver(connection).execute("SET LOCAL plan_cache_mode = force_custom_plan")
        return connection.execute(query, values).all()


def _within(log: Log, wanted: Filter, span: Span, *columns: ColumnElement[Any]) -> Select[Any]:
    return select(*columns).where(
        *wanted.conditions(log), audit.c.position.between(span.after + 1, span.upto)
    )


def _ask(
    log: Log,
    wanted: Filter,
    asked: Span,
    hot: Callable[[Span], Rows],
    cold: Callable[["ArchivedAudit"], Rows],
    newest_first: bool = False,
) -> Iterator[_Answer]:
    """An answer for each part of a range, from where that part lies. One that moved meanwhile is asked again."""
    bounds = log.bounds
    spans = listing.spans(log.timeline, bounds, asked.after, asked.upto)
    for span in reversed(spans) if newest_first else spans:
        if span.cold_timeline is None:
            answers = iter([_Answer(hot(span), span)])
        else:
            answers = (_Answer(cold(each), None) for each in _archived(log, wanted, span, newest_first))
        has_moved = log.read_bounds() != bounds
        yield from _ask(log, wanted, span, hot, cold, newest_first) if has_moved else answers


def _archived(log: Log, wanted: Filter, span: Span, newest_first: bool) -> Iterator["ArchivedAudit"]:
    """Postgres is asked at once, and each file is fetched only when its turn comes."""
    assert span.cold_timeline is not None
    players = [name for (name,) in rows(log, people())] if wanted.by_people else None
    undos = (
        [position for (position,) in rows(log, wanted.undos(log).distinct())] if wanted.operations else None
    )
    here = stretches.c.is_cold, listing.overlapping(span.cold_timeline, span.after, span.upto)
    found = listing.find(log.database, *here, *may_match(wanted, undos))

    def opened(stretch: listing.Stretch) -> "ArchivedAudit":
        files = log.files_of(stretch)
        from projections.archived_audit import ArchivedAudit

        return ArchivedAudit(files, span.after, span.upto, wanted, players, undos)

    return map(opened, reversed(found) if newest_first else found)


def matching(log: Log, wanted: Filter, after: int, upto: int, newest_first: bool = False) -> Iterator[int]:
    """The positions that match, above `after` and up to `upto`.

    A few matches come in one query, whatever the size of the log. Many are asked for a window at a time, so
    that no transaction stays open while the caller works, and memory does not grow with the history.
    """

    def hot(span: Span) -> Rows:
        first = _within(log, wanted, span, audit.c.position).limit(_WINDOW_EVENTS + 1).subquery()
        return rows(log, select(func.array_agg(first.c.position)))[0][0] or ()

    def cold(archived: "ArchivedAudit") -> Rows:
        return [position for (position,) in archived.rows("position")]

    for found, span in _ask(log, wanted, Span(after, upto), hot, cold, newest_first):
        if span is None or len(found) <= _WINDOW_EVENTS:
            yield from sorted(found, reverse=newest_first)
            continue
        starts = range(span.after, span.upto, _WINDOW_EVENTS)
        for start in reversed(starts) if newest_first else starts:
            yield from matching(log, wanted, start, min(span.upto, start + _WINDOW_EVENTS), newest_first)


def columns(log: Log, wanted: Filter, after: int, upto: int, *names: str) -> Iterator[Sequence[Any]]:
    """Some columns of each row that matches, in no order. `words` comes as a list."""
    chosen = [func.tsvector_to_array(audit.c.words) if name == "words" else audit.c[name] for name in names]

    def hot(span: Span) -> Rows:
        return rows(log, _within(log, wanted, span, *chosen))

    for answer in _ask(log, wanted, Span(after, upto), hot, lambda archived: archived.rows(*names)):
        yield from answer.rows


def whole_rows(log: Log, after: int, upto: int) -> list[tuple[Any, ...]]:
    """As `audit.row_of` gives them, oldest first."""
    return sorted(map(tuple, columns(log, Filter(), after, upto, *audit.c.keys())), key=itemgetter(0))


def counts(log: Log, wanted: Filter, after: int, upto: int, *keys: Key) -> Counter[tuple[Any, ...]]:
    """How many rows match, by the values of some keys."""

    def hot(span: Span) -> Rows:
        query = _within(log, wanted, span, *(key.expression() for key in keys), func.count())
        return rows(log, query.group_by(*(text(str(place)) for place in range(1, len(keys) + 1))))

    tally = Counter[tuple[Any, ...]]()
    for answer in _ask(log, wanted, Span(after, upto), hot, lambda archived: archived.counts(keys)):
        tally.update({tuple(row[:-1]): row[-1] for row in answer.rows})
    return tally


def distinct(log: Log, column: Literal["actor", "verb"], most: int) -> list[str]:
    """On any timeline. Of the archive's actors, only the players are known."""
    query = _DISTINCT.format(column, "players" if column == "actor" else "verbs", most)
    return [value for (value,) in rows(log, text(query))]


def last_changes(log: Log, cells: Collection[int], after: int, upto: int) -> dict[int, int]:
    """The newest position of each cell. It looks back ever further, so one that changes often is found at once."""
    found: dict[int, int] = {}
    width, cell, wanted = _FIRST_WINDOW_EVENTS, _EACH_CELL.c.cell, list(cells)

    def hot(span: Span) -> Rows:
        query = _within(log, Filter(cells=wanted), span, cell, func.max(audit.c.position))
        return rows(log, query.select_from(_BY_CELL).where(cell == any_(numbers(wanted))).group_by(cell))

    while upto > after and (wanted := [each for each in cells if each not in found]):
        span = Span(max(after, upto - width), upto)
        for answer in _ask(
            log, Filter(cells=wanted), span, hot, lambda each: each.last_changes(wanted), True
        ):
            found = dict(answer.rows) | found
            if len(found) == len(cells):
                break
        upto, width = span.after, width * 16
    return found


def changing(log: Log, cells: Collection[int], after: int, upto: int) -> list[int]:
    """The positions that changed any of some cells, which may be very many; oldest first."""
    every = list(cells)

    def hot(span: Span) -> Rows:
        if span.upto - span.after < _ROWS_PER_PROBE * len(every):
            query = _within(log, Filter(), span, audit.c.position).select_from(_BY_CELL)
            return rows(log, query.where(_EACH_CELL.c.cell == any_(numbers(every))))
        groups = (every[start : start + _CELLS_PER_QUERY] for start in range(0, len(every), _CELLS_PER_QUERY))
        return [
            row
            for group in groups
            for row in rows(log, _within(log, Filter(cells=group), span, audit.c.position))
        ]

    answers = _ask(
        log, Filter(cells=every), Span(after, upto), hot, lambda archived: archived.rows("position")
    )
    return sorted({position for answer in answers for (position,) in answer.rows}) if every else []


@lru_cache(maxsize=8)
def _undos_on(timeline: Timeline) -> Select[Any]:
    """Built once: a long listing asks thousands of times, and a statement holds its values in cycles."""
    return select(undone.c.event, undone.c.position).where(
        timeline.rows_of(undone),
        undone.c.event == any_(bindparam("events", type_=ARRAY(BigInteger))),
        undone.c.position <= bindparam("upto"),
    )


def undoers(log: Log, positions: Collection[int], upto: int) -> dict[int, list[int]]:
    """For each of these events that is undone, the undos of it that have not been undone themselves."""
    if not positions:
        return {}
    pairs = sorted(rows(log, _undos_on(log.timeline), events=list(positions), upto=upto))
    cancelled = undoers(log, {undo for _, undo in pairs}, upto)
    standing: dict[int, list[int]] = {}
    for event, undo in pairs:
        if undo not in cancelled:
            standing.setdefault(event, []).append(undo)
    return standing
