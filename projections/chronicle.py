"""`chronicle`: every story that an event has told.

SELECT tick, headline FROM chronicle WHERE importance >= 5 ORDER BY position
"""

from collections.abc import Sequence

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    func,
    insert,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import JSONB

from eventstore.log import Log
from eventstore.timelines import Timeline
from oldgrowth.limits import MAX_STORIES_PER_TOPIC
from oldgrowth.log.chronicle import STORY, Story
from oldgrowth.log.codec import decode
from oldgrowth.log.events import Event
from projections.sql import Projection

metadata = MetaData()

chronicle = Table(
    "chronicle",
    metadata,
    Column("timeline", Integer, nullable=False),
    Column("position", BigInteger, nullable=False),
    Column("tick", BigInteger, nullable=False),
    Column("topic", Text, nullable=False),
    Column("importance", Double, nullable=False),
    Column("lasts", BigInteger, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("headline", "subline", "letter", "poem", "art")),
    Column("elements", JSONB, nullable=False),
    PrimaryKeyConstraint("timeline", "position"),
    Index("chronicle_by_topic", "topic", "position"),
)
_STORY_COLUMNS = [chronicle.c[name] for name in Story._fields]
_MARK = STORY.encode()


def _apply(connection: Connection, timeline: Timeline, batch: Sequence[Event]) -> None:
    stories = filter(None, map(Event.story, batch))
    if rows := [{"timeline": timeline.id, **story._asdict()} for story in stories]:
        connection.execute(insert(chronicle), rows)


CHRONICLE = Projection("chronicle", 1, metadata, _apply, inherits=True)


def newest(log: Log, position: int) -> list[Story]:
    """The newest few stories of each topic, up to a position that the projection has reached.

    It takes a few steps of the index for each topic, however long the history is.
    """
    c = chronicle.c
    topics = select(func.min(c.topic).label("topic")).cte("topics", recursive=True)
    following = select(func.min(c.topic)).where(c.topic > topics.c.topic).scalar_subquery()
    topics = topics.union_all(select(following).where(topics.c.topic.is_not(None)))
    latest = (
        select(*_STORY_COLUMNS)
        .where(log.timeline.rows_of(chronicle), c.topic == topics.c.topic, c.position <= position)
        .order_by(c.position.desc())
        .limit(MAX_STORIES_PER_TOPIC)
        .lateral()
    )
    with log.database.engine.connect() as connection:
        return [
            Story(*row) for row in connection.execute(select(latest).select_from(topics.join(latest, true())))
        ]


def first_wrong(log: Log, after: int, upto: int) -> int | None:
    """The first position in a range whose row is not what its event tells: wrong, missing or made up."""
    for chunk in filter(None, log.chunks(after, upto)):
        in_chunk = chronicle.c.position.between(chunk[0][0], chunk[-1][0])
        with log.database.engine.connect() as connection:
            rows = connection.execute(
                select(*_STORY_COLUMNS).where(log.timeline.rows_of(chronicle), in_chunk)
            )
            stored = {row.position: Story(*row) for row in rows}
        for position, _, body, _, _ in chunk:
            if stored.get(position) != (decode(body).story() if _MARK in body else None):
                return position
    return None
