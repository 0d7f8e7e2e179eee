"""`audit`: an index of the log by who, what, where and why. It holds nothing that anybody wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    cast,
    func,
    literal,
    select,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY

from eventstore.database import driver
from eventstore.log import Log
from eventstore.timelines import Timeline
from oldgrowth.log.events import CLOCK, DONE, JOIN, Event
from oldgrowth.state import changes
from oldgrowth.state.positions import ADMIN, Position, parse_position
from projections.sql import Projection

metadata = MetaData()

# The indexes leave out the position, so that Postgres can store each repeated key once.
audit = Table(
    "audit",
    metadata,
    Column("position", BigInteger, nullable=False),
    Column("cause", BigInteger),
    Column("timeline", Integer, nullable=False),
    Column("x", Integer),
    Column("y", Integer),
    Column("place", Text),
    Column("actor", Text, nullable=False),
    Column("verb", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("entities", ARRAY(Text), nullable=False),
    PrimaryKeyConstraint("timeline", "position"),
    Index("audit_by_actor", "actor"),
    Index("audit_by_verb", "verb"),
    Index("audit_by_place", "place", "x", "y"),
    Index(
        "audit_by_entity", "entities", postgresql_using="gin", postgresql_with={"gin_pending_list_limit": 256}
    ),
    Index("audit_by_cause", "cause", postgresql_where=text("cause IS NOT NULL")),
    Index("audit_of_failures", "outcome", postgresql_where=text(f"outcome <> '{DONE}'")),
)
_TYPES = ["int8", "int8", "int4", "int4", "int4", "text", "text", "text", "text", "text[]"]
_WINDOW_EVENTS = 20_000


def naming_of(name: str) -> str:
    """Stands among the entities of each event that made something with this given name."""
    return f"+{name}"


def row_of(timeline: int, event: Event) -> tuple[Any, ...]:
    """An event involves what it names, what it changes, and whatever held those before and after."""
    entities = {value for value in event.args.values() if type(value) is str}
    for _, name, key, before, after, _ in event.changes:
        if key == changes.POSITION:
            entities.update(where for where in (before, after) if where and "#" not in where)
        elif key == changes.ENTITY and (where := (before or after)["position"]) and "#" not in where:
            entities.add(where)
        elif key == changes.SCATTER:
            entities.add(key)
        if key == changes.ENTITY and after and ":" not in name:
            entities.add(naming_of(name))
        if key != changes.DEFINITION:
            entities.add(name)
    holder, point, _ = parse_position(event.place) if event.place else (None, None, None)
    x, y, _ = point or (None, None, None)
    what = event.actor, event.verb, event.outcome
    return event.position, event.cause, timeline, x, y, holder, *what, sorted(entities)


def _apply(connection: Connection, timeline: Timeline, events: Sequence[Event]) -> None:
    with driver(connection).cursor().copy("COPY audit FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(_TYPES)
        for event in events:
            copy.write_row(row_of(timeline.id, event))


AUDIT = Projection("audit", 1, metadata, _apply, inherits=True)


@dataclass(frozen=True)
class Filter:
    """Every part that is given must hold."""

    actor: str | None = None
    entity: str | None = None
    verb: str | None = None
    near: Position | None = None
    radius_m: float = 0
    failed: bool = False
    causes: tuple[int, ...] | None = None
    by_people: bool = False  # and not by citizens, animals, timers or the clock
    is_at_implied: bool = False  # the verb `spawn` stands for `@spawn` too

    def conditions(self) -> list[ColumnElement[bool]]:
        c = audit.c
        found = [] if self.actor is None else [c.actor == self.actor]
        if self.verb is not None:
            found.append(c.verb.in_([self.verb, f"@{self.verb}"] if self.is_at_implied else [self.verb]))
        if self.entity is not None:
            found.append(c.entities.contains([self.entity]))
        if self.failed:
            found.append(c.outcome != text(f"'{DONE}'"))
        if self.by_people:
            joined = audit.alias()
            players = select(joined.c.actor).where(joined.c.verb == JOIN)
            found += [c.actor.in_(players.union(select(literal(ADMIN)))), c.verb != CLOCK]
        if self.causes is not None:
            found.append(c.cause.in_(self.causes))
        if self.near is not None:
            found.append(c.place == self.near.holder)
            if self.near.point is not None:
                (x, y, _), reach = self.near.point, int(self.radius_m)
                east, north = cast(c.x, BigInteger) - x, cast(c.y, BigInteger) - y
                found += [c.x.between(x - reach, x + reach), c.y.between(y - reach, y + reach)]
                found.append(east * east + north * north <= int(self.radius_m**2))
        return found


def matching(log: Log, wanted: Filter, after: int, upto: int, newest_first: bool = False) -> Iterator[int]:
    """The positions that match, above `after` and up to `upto`. The projection must have got that far.

    A few matches come in one query, whatever the size of the log. Many are asked for a window at a time, so
    that no transaction stays open while the caller works, and memory does not grow with the history.
    """
    conditions = [log.timeline.rows_of(audit), *wanted.conditions()]

    def between(start: int, end: int) -> list[int]:
        found = select(audit.c.position).where(*conditions, audit.c.position.between(start + 1, end))
        first = found.limit(_WINDOW_EVENTS + 1).subquery()
        with log.database.engine.connect() as connection:
            return sorted(
                connection.scalar(select(func.array_agg(first.c.position))) or (), reverse=newest_first
            )

    if len(few := between(after, upto)) <= _WINDOW_EVENTS:
        yield from few
        return
    starts = range(after, upto, _WINDOW_EVENTS)
    for start in reversed(starts) if newest_first else starts:
        yield from between(start, min(upto, start + _WINDOW_EVENTS))
