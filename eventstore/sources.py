"""The sources of rules, kept for ever under their hashes. One that came in an import is not yet trusted."""

from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from eventstore.errors import StoreError
from eventstore.schema import sources, timelines
from eventstore.timelines import Timeline


class StoredSource(NamedTuple):
    data: bytes
    trusted: bool


def store_source(database: Database, data: bytes) -> None:
    values = {"data": data, "trusted": True}
    statement = insert(sources).values(hash=sha256(data).hexdigest(), **values)
    with database.engine.begin() as connection:
        connection.execute(statement.on_conflict_do_update(index_elements=["hash"], set_=values))


def load_source(database: Database, hash: str) -> StoredSource:
    with database.engine.connect() as connection:
        row = connection.execute(
            select(sources.c.data, sources.c.trusted).where(sources.c.hash == hash)
        ).first()
    if row is None or sha256(row.data).hexdigest() != hash:
        raise StoreError(f"the stored rules {hash[:8]} are missing or altered; name the world's folder again")
    return StoredSource(*row)


def set_origin(database: Database, timeline: Timeline, origin: str) -> None:
    """Notes where a timeline's rules were last read from, for a reload."""
    with database.engine.begin() as connection:
        connection.execute(timelines.update().where(timelines.c.id == timeline.id).values(origin=origin))


def origin_of(database: Database, timeline: Timeline) -> str | None:
    """A fork that has not named a world has that of its nearest ancestor."""
    known = timelines.c.id.in_([segment.id for segment in timeline.segments]) & timelines.c.origin.is_not(
        None
    )
    with database.engine.connect() as connection:
        origin: str | None = connection.scalar(
            select(timelines.c.origin).where(known).order_by(timelines.c.id.desc())
        )
    return origin
