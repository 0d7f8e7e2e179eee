"""Reading a timeline's events. Each chunk is a short transaction, so a long read holds nothing up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eventstore.chain import SALT_BYTES, START_HASH, link
from eventstore.database import Database
from eventstore.errors import DamagedLog
from eventstore.timelines import Timeline

CHUNK_EVENTS = 4_000
_SELECT = "SELECT position, hash, body, words, seal FROM events WHERE timeline = %s AND "

# Position, hash, body, salted words, seal. A bare tuple, as the driver makes them by the million.
Row = tuple[int, bytes, bytes, bytes | None, bytes | None]


class Head(NamedTuple):
    position: int
    hash: bytes


def words_of(row: Row) -> bytes | None:
    """What people wrote, if there was any and it has not been erased."""
    return None if row[3] is None else row[3][SALT_BYTES:]


class Log:
    def __init__(self, database: Database, timeline: Timeline) -> None:
        self.database = database
        self.timeline = timeline

    def head(self) -> Head:
        query = "SELECT head_position, head_hash FROM timelines WHERE id = %s"
        with self.database.raw() as connection:
            ((position, hash),) = connection.execute(query, (self.timeline.id,))
        return Head(position, hash)

    def chunks(self, after: int, upto: int) -> Iterator[list[Row]]:
        """The events above `after`, to `upto`, checked against the chain. Sound ones come before DamagedLog."""
        previous, expected = self.hash_at(after), after + 1
        for id, _, last in self.timeline.segments:
            while expected <= min(last, upto):
                end = min(last, upto, expected + CHUNK_EVENTS - 1)
                rows = self._fetch("position BETWEEN %s AND %s ORDER BY position", id, expected, end)
                first = expected
                for position, hash, body, words, seal in rows:
                    if position != expected or hash != link(previous, body, words, seal):
                        yield rows[: expected - first]
                        fault = "it does not match its hash" if position == expected else "it is missing"
                        raise DamagedLog(expected, fault)
                    previous, expected = hash, expected + 1
                yield rows
                if expected <= end:
                    raise DamagedLog(expected, "it is missing")

    def rows(self, after: int, upto: int) -> Iterator[Row]:
        for chunk in self.chunks(after, upto):
            yield from chunk

    def pick(self, positions: Sequence[int]) -> list[Row]:
        """The events at these positions, oldest first. They are not checked against the chain."""
        rows: list[Row] = []
        for id, after, upto in self.timeline.segments:
            if wanted := [position for position in positions if after < position <= upto]:
                rows += self._fetch("position = ANY(%s::bigint[]) ORDER BY position", id, wanted)
        if missing := set(positions).difference(row[0] for row in rows):
            raise DamagedLog(min(missing), "it is missing")
        return rows

    def containing(self, needle: bytes, after: int, upto: int) -> list[Row]:
        """The events in a range that have these bytes in their bodies. They are not checked against the chain."""
        condition = "position > %s AND position <= %s AND position(%b IN body) > 0"
        return [
            row
            for id, _, last in self.timeline.segments
            if last > after
            for row in self._fetch(condition, id, after, min(last, upto), needle)
        ]

    def hash_at(self, position: int) -> bytes:
        return self.pick([position])[0][1] if position else START_HASH

    def position_of(self, hash: bytes) -> int | None:
        """Which event has this hash. It reads the whole log: hashes have no index."""
        for id, _, upto in self.timeline.segments:
            for row in self._fetch("position <= %s AND hash = %s", id, upto, hash):
                return row[0]
        return None

    def first_beyond_head(self) -> int | None:
        """A row that no writer appended."""
        beyond = (
            "position > (SELECT head_position FROM timelines WHERE id = timeline) ORDER BY position LIMIT 1"
        )
        return next((row[0] for row in self._fetch(beyond, self.timeline.id)), None)

    def erase_words(self, positions: Sequence[int]) -> None:
        """Swaps the words of this timeline's own events for their seals."""
        with self.database.raw() as connection:
            connection.execute(
                "UPDATE events SET seal = sha256(words), words = NULL "
                "WHERE timeline = %s AND position = ANY(%s::bigint[]) AND words IS NOT NULL",
                (self.timeline.id, list(positions)),
            )

    def _fetch(self, condition: str, *values: object) -> list[Row]:
        with self.database.raw() as connection:
            return connection.execute(_SELECT + condition, values, binary=True).fetchall()
