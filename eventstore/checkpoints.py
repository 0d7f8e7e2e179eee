"""Checkpoint storage: named parts, kept as compressed chunks under the SHA-256 of their bytes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

import zstandard
from sqlalchemy import ColumnElement, Connection, delete, func, select, text
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database, driver
from eventstore.errors import DamagedCheckpoint, StoreError
from eventstore.schema import checkpoints, chunks
from eventstore.timelines import Timeline

KEEP_NEWEST = 10
# An older automatic checkpoint goes when the gap that this leaves is under a quarter of its age in events.
GAP_TO_AGE = 4

_LOCK = 0x4F4C4443  # saving and sweeping take turns, so that no chunk goes just as it is used again
_CHUNKS_PER_QUERY = 64
_PUT_CHUNK = """
    INSERT INTO checkpoint_chunks (hash, data) VALUES (%b, %b)
    ON CONFLICT (hash) DO UPDATE SET data = excluded.data WHERE checkpoint_chunks.data <> excluded.data"""

# The hash of each part.
Manifest = Mapping[str, bytes]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    automatic: bool
    position: int
    tick: int
    format: int
    digest: str
    time: datetime | None = None
    id: int = 0


class Chunk(NamedTuple):
    hash: bytes
    compressed: bytes


def pack(parts: Mapping[str, bytes | None]) -> dict[str, Chunk | None]:
    """This is the slow part of saving, and lets other threads run."""
    compress = zstandard.ZstdCompressor(level=1).compress
    # What zstandard returns holds room for the worst case, and a copy does not.
    return {
        part: None if data is None else Chunk(sha256(data).digest(), bytes(memoryview(compress(data))))
        for part, data in parts.items()
    }


class CheckpointStore:
    def __init__(self, database: Database, timeline: Timeline) -> None:
        self._database, self._timeline = database, timeline

    def all(self) -> list[Checkpoint]:
        """Oldest first, with those that a fork inherits."""
        return self._list(self._timeline.rows_of(checkpoints))

    def own(self) -> list[Checkpoint]:
        return self._list(checkpoints.c.timeline == self._timeline.id)

    def _list(self, condition: ColumnElement[bool]) -> list[Checkpoint]:
        columns = [checkpoints.c[field] for field in Checkpoint.__dataclass_fields__]
        query = select(*columns).where(condition).order_by("position", "id")
        with self._database.engine.connect() as connection:
            return [Checkpoint(*row) for row in connection.execute(query)]

    def save(self, checkpoint: Checkpoint, base: Manifest, changed: Mapping[str, Chunk | None]) -> Manifest:
        """Stores `base` with some parts changed, or taken out (None). Returns the new manifest."""
        manifest = dict(base)
        with self._database.engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
            for part, chunk in changed.items():
                if chunk is None:
                    manifest.pop(part, None)
                elif chunk.hash != manifest.get(part):
                    # Writing over a chunk that differs mends one that was damaged.
                    driver(connection).execute(_PUT_CHUNK, tuple(chunk))
                    manifest[part] = chunk.hash
            hashes = set(manifest.values())
            stored = "SELECT count(*) FROM checkpoint_chunks WHERE hash = ANY(%b)"
            if driver(connection).execute(stored, (list(hashes),)).fetchone() != (len(hashes),):
                raise DamagedCheckpoint("chunks of the checkpoint before it are missing")
            self._insert(connection, checkpoint, manifest)
        return manifest

    def manifest(self, checkpoint: Checkpoint) -> Manifest | None:
        """None if the checkpoint has been thinned out since it was listed."""
        query = select(checkpoints.c.parts, checkpoints.c.chunks).where(checkpoints.c.id == checkpoint.id)
        with self._database.engine.connect() as connection:
            row = connection.execute(query).first()
        if row is not None and len(row.parts) != len(row.chunks):
            raise DamagedCheckpoint("its list of parts is incomplete")
        return None if row is None else dict(zip(row.parts, row.chunks, strict=True))

    def read(self, manifest: Manifest, order: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        decompress, parts = zstandard.ZstdDecompressor().decompress, iter(order)
        while group := list(islice(parts, _CHUNKS_PER_QUERY)):
            with self._database.raw() as connection:
                query = "SELECT hash, data FROM checkpoint_chunks WHERE hash = ANY(%b)"
                found = dict(connection.execute(query, ([manifest[part] for part in group],), binary=True))
            for part in group:
                try:
                    data = decompress(found[manifest[part]])
                except (KeyError, zstandard.ZstdError, MemoryError):
                    raise DamagedCheckpoint(f"its part {part} is missing or unreadable") from None
                if sha256(data).digest() != manifest[part]:
                    raise DamagedCheckpoint(f"its part {part} does not match its checksum")
                yield part, data

    def thin(self) -> None:
        """Drops the automatic checkpoints that the policy no longer wants, and chunks that nothing uses."""
        own = [checkpoint for checkpoint in self.own() if checkpoint.automatic]
        unwanted = set(thinned([checkpoint.position for checkpoint in own]))
        if ids := [checkpoint.id for checkpoint in own if checkpoint.position in unwanted]:
            with self._database.engine.begin() as connection:
                connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
                connection.execute(delete(checkpoints).where(checkpoints.c.id.in_(ids)))
                unused = "SELECT hash FROM checkpoint_chunks EXCEPT SELECT unnest(chunks) FROM checkpoints"
                connection.execute(delete(chunks).where(text(f"hash IN ({unused})")))

    def _insert(self, connection: Connection, checkpoint: Checkpoint, manifest: Manifest) -> None:
        values = {key: value for key, value in vars(checkpoint).items() if key not in ("time", "id")}
        values |= {"timeline": self._timeline.id, "parts": list(manifest), "chunks": list(manifest.values())}
        # Taking a checkpoint again at the same position replaces it, which mends a damaged one.
        statement = (
            insert(checkpoints)
            .values(values)
            .on_conflict_do_update(
                index_elements=["timeline", "name"],
                set_=values,
                where=checkpoints.c.position == checkpoint.position,
            )
        )
        if connection.execute(statement.returning(checkpoints.c.id)).first() is None:
            raise StoreError(f"there is already a checkpoint named {checkpoint.name!r}; choose another name")


def thinned(positions: Sequence[int]) -> list[int]:
    """Which of these ascending positions to drop. The first and the newest few always stay."""
    dropped = []
    newer = positions[-KEEP_NEWEST] if len(positions) > KEEP_NEWEST else 0
    for index in range(len(positions) - KEEP_NEWEST - 1, 0, -1):
        position = positions[index]
        if (newer - positions[index - 1]) * GAP_TO_AGE <= positions[-1] - position:
            dropped.append(position)
        else:
            newer = position
    return dropped
