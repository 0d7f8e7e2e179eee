"""Questions put to the audit table. Each needs the projection to have reached the positions that it asks about."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Select,
    and_,
    any_,
    cast,
    false,
    func,
    literal,
    or_,
    select,
    text,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from eventstore.database import driver
from eventstore.log import Log
from oldgrowth.log.events import CLOCK, DONE, JOIN, UNDO
from oldgrowth.state.positions import ADMIN, Area, Point
from projections.audit import audit, undone

_WINDOW_EVENTS = 20_000
_FIRST_WINDOW_EVENTS = 256
_CELLS_PER_QUERY = 100
_ROWS_PER_PROBE = 20  # so many rows can be read through in the time that one cell is looked up
_EACH_CELL = func.unnest(audit.c.cells).table_valued("cell").render_derived()
_BY_CELL = audit.join(_EACH_CELL, true())


class Region(NamedTuple):
    """All of a holder; or an area of it; or what is within `radius_m` of a point."""

    holder: str
    area: Area | None = None
    point: Point | None = None
    radius_m: float = 0

    def condition(self) -> ColumnElement[bool]:
        c, area = audit.c, self.area
        found = [c.place == self.holder]
        if self.point is not None:
            (x, y, _), reach = self.point, int(self.radius_m)
            area = x - reach, y - reach, x + reach, y + reach
            east, north = cast(c.x, BigInteger) - x, cast(c.y, BigInteger) - y
            found.append(east * east + north * north <= int(self.radius_m**2))
        if area is not None:
            found += [c.x.between(area[0], area[2]), c.y.between(area[1], area[3])]
        return and_(*found)


def numbers(values: Collection[int]) -> ColumnElement[Any]:
    """One parameter, however many they are. Postgres makes a hash table of it."""
    return literal(list(values), ARRAY(BigInteger))


@dataclass(frozen=True)
class Filter:
    """Every part that is given must hold, and a part holds if any of its values does."""

    actors: Sequence[str] = ()
    not_actors: Sequence[str] = ()
    entities: Sequence[str] = ()
    verbs: Sequence[str] | None = None
    not_verbs: Sequence[str] = ()
    near: Sequence[Region] = ()
    words: Sequence[str] = ()  # each from `as_tsquery`
    cells: Sequence[int] = ()
    causes: Sequence[int] = ()
    operations: Sequence[int] = ()
    failed: bool = False
    changed: bool = False
    uncaused: bool = False  # and not the legs of a walk, say, which follow from a command
    by_people: bool = False  # and not by citizens, animals, timers or the clock

    def conditions(self, log: Log) -> list[ColumnElement[bool]]:
        c = audit.c
        found = [log.timeline.rows_of(audit)]
        if self.actors:
            found.append(c.actor.in_(self.actors))
        if self.not_actors:
            found.append(c.actor.not_in(self.not_actors))
        if self.verbs is not None:
            found.append(c.verb.in_(self.verbs))
        if self.not_verbs:
            found.append(c.verb.not_in(self.not_verbs))
        if self.entities:
            found.append(c.entities.overlap(list(self.entities)))
        if self.near:
            found.append(or_(false(), *(region.condition() for region in self.near)))
        if self.words:
            found.append(c.words.bool_op("@@")(cast(literal(" | ".join(self.words)), TSQUERY)))
        if self.cells:
            found.append(c.cells.overlap(numbers(self.cells)))
        if self.causes:
            found.append(c.cause == any_(numbers(self.causes)))
        if self.operations:
            theirs = log.timeline.rows_of(undone), undone.c.operation.in_(self.operations)
            found.append(c.position.in_(select(undone.c.position).where(*theirs)))
        if self.failed:
            found.append(c.outcome != text(f"'{DONE}'"))
        if self.changed:
            found.append(c.changed == true())
        if self.uncaused:
            found.append(or_(c.cause.is_(None), c.verb == UNDO))
        if self.by_people:
            joined = audit.alias()
            players = select(joined.c.actor).where(joined.c.verb == JOIN)
            found += [c.actor.in_(players.union(select(literal(ADMIN)))), c.verb != CLOCK]
        return found


def rows(log: Log, query: Select[Any]) -> Sequence[Any]:
    with log.database.engine.connect() as connection:
        # A plan that was made without the values could compare each row with each of them.
        driver(connection).execute("SET LOCAL plan_cache_mode = force_custom_plan")
        return connection.execute(query).all()


def within(log: Log, wanted: Filter, after: int, upto: int, *columns: ColumnElement[Any]) -> Select[Any]:
    return select(*columns).where(*wanted.conditions(log), audit.c.position.between(after + 1, upto))


def matching(log: Log, wanted: Filter, after: int, upto: int, newest_first: bool = False) -> Iterator[int]:
    """The positions that match, above `after` and up to `upto`.

    A few matches come in one query, whatever the size of the log. Many are asked for a window at a time, so
    that no transaction stays open while the caller works, and memory does not grow with the history.
    """

    def between(start: int, end: int) -> list[int]:
        first = within(log, wanted, start, end, audit.c.position).limit(_WINDOW_EVENTS + 1).subquery()
        return sorted(rows(log, select(func.array_agg(first.c.position)))[0][0] or (), reverse=newest_first)

    if len(few := between(after, upto)) <= _WINDOW_EVENTS:
        yield from few
        return
    starts = range(after, upto, _WINDOW_EVENTS)
    for start in reversed(starts) if newest_first else starts:
        yield from between(start, min(upto, start + _WINDOW_EVENTS))


def last_changes(log: Log, cells: Collection[int], after: int, upto: int) -> dict[int, int]:
    """The newest position of each cell. It looks back ever further, so one that changes often is found at once."""
    found: dict[int, int] = {}
    width, cell = _FIRST_WINDOW_EVENTS, _EACH_CELL.c.cell
    while upto > after and (wanted := [each for each in cells if each not in found]):
        start = max(after, upto - width)
        query = within(log, Filter(cells=wanted), start, upto, cell, func.max(audit.c.position))
        found.update(
            rows(log, query.select_from(_BY_CELL).where(cell == any_(numbers(wanted))).group_by(cell))
        )
        upto, width = start, width * 16
    return found


def changing(log: Log, cells: Collection[int], after: int, upto: int) -> list[int]:
    """The positions that changed any of some cells, which may be very many; oldest first."""
    if upto - after < _ROWS_PER_PROBE * len(cells):
        cell = _EACH_CELL.c.cell
        query = within(log, Filter(), after, upto, audit.c.position).select_from(_BY_CELL)
        query = query.where(cell == any_(numbers(cells)))
        return sorted({position for (position,) in rows(log, query)})
    every = list(cells)
    groups = (every[start : start + _CELLS_PER_QUERY] for start in range(0, len(every), _CELLS_PER_QUERY))
    return sorted({each for group in groups for each in matching(log, Filter(cells=group), after, upto)})


def undoers(log: Log, positions: Collection[int], upto: int) -> dict[int, list[int]]:
    """For each of these events that is undone, the undos of it that have not been undone themselves."""
    if not positions:
        return {}
    query = select(undone.c.event, undone.c.position).where(
        log.timeline.rows_of(undone), undone.c.event == any_(numbers(positions)), undone.c.position <= upto
    )
    pairs = sorted(rows(log, query))
    cancelled = undoers(log, {undo for _, undo in pairs}, upto)
    standing: dict[int, list[int]] = {}
    for event, undo in pairs:
        if undo not in cancelled:
            standing.setdefault(event, []).append(undo)
    return standing
