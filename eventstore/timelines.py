"""Timelines. A fork has no rows for the events that it shares with its parent: it reads the parent's."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, and_, or_, select
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from eventstore.errors import StoreError
from eventstore.schema import timelines

MAIN = "main"
END = (1 << 63) - 1


class Segment(NamedTuple):
    """The positions above `after`, up to and including `upto`, are stored under timeline `id`."""

    id: int
    after: int
    upto: int


@dataclass(frozen=True)
class Timeline:
    id: int
    name: str
    parent: str | None
    segments: tuple[Segment, ...]  # oldest first
    branch_tick: int  # if it was forked at a tick, which may be later than that of the last event it shares

    @property
    def branch_position(self) -> int:
        return self.segments[-1].after

    def rows_of(self, table: Table) -> ColumnElement[bool]:
        """Selects this timeline's rows, inherited ones too, in a table with a timeline and a position."""
        c = table.c
        return or_(
            *(
                and_(c.timeline == id, c.position <= upto) if upto < END else c.timeline == id
                for id, _, upto in self.segments
            )
        )


def fork(database: Database, parent: Timeline, name: str, position: int, hash: bytes, tick: int = 0) -> None:
    """Starts a timeline after the parent's event at `position`, whose hash is `hash`."""
    row = {"name": name, "parent": parent.id, "branch_position": position, "head_position": position}
    statement = insert(timelines).values(**row, head_hash=hash, branch_tick=tick).on_conflict_do_nothing()
    with database.engine.begin() as connection:
        if connection.execute(statement.returning(timelines.c.id)).first() is None:
            raise StoreError(f"there is already a timeline named {name!r}; choose another name")


def all_timelines(database: Database) -> dict[str, Timeline]:
    with database.engine.connect() as connection:
        rows = connection.execute(select(timelines).order_by(timelines.c.id)).all()
    by_id: dict[int, Timeline] = {}
    for row in rows:
        parent, branch = by_id.get(row.parent), row.branch_position
        shared = [
            Segment(id, after, min(upto, branch))
            for id, after, upto in (parent.segments if parent else ())
            if after < branch
        ]
        by_id[row.id] = Timeline(
            row.id,
            row.name,
            parent.name if parent else None,
            (*shared, Segment(row.id, branch, END)),
            row.branch_tick,
        )
    return {timeline.name: timeline for timeline in by_id.values()}
