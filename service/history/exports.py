"""A whole history as one file of JSON Lines, and back. docs/formats.md describes the lines.

Every line ends with a `sum` over itself and the sum before it, and the last line says that it is the last.
So an edit, a gap or a cut is found at its own line. Importing runs no code from the file.
"""

import io
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from hashlib import sha256
from importlib import metadata
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import orjson
import psycopg
import zstandard
from sqlalchemy import Connection, insert, select
from sqlalchemy.exc import DataError, IntegrityError

from eventstore import schema
from eventstore.chain import SALT_BYTES, START_HASH, link
from eventstore.checkpoints import CheckpointStore
from eventstore.database import Database, driver, first_line
from eventstore.errors import DamagedLog
from eventstore.log import Log
from eventstore.timelines import MAIN, all_timelines
from oldgrowth.language.lookalikes import skeleton
from oldgrowth.log.codec import decode
from oldgrowth.log.events import Event
from oldgrowth.state.changes import ENTITY
from oldgrowth.state.state import ADMIN_NUMBER
from oldgrowth.worldfiles.source import bundled_hashes
from projections.catalogue import catch_up_all
from projections.progress import Meter
from projections.sql import Stuck
from projections.world import MALFORMED, fold_to, retake_checkpoints
from service.accounts.accounts import accounts, credentials
from service.errors import BadInput

FORMAT = 1
LEFT_OUT = "left out"  # among the counts of an import: the accounts that were not asked for
MAX_LINE_BYTES = 256 << 20
# Rows that one transaction rewrites again and again cannot be vacuumed, so the rest is projected after it.
_PROJECTED_WITHIN_EVENTS = 200_000
_NUMBER_KEYS = ("position", "branch_position", "branch_tick")
_ACCOUNT_KEYS = ("key", "name", "password_hash", "created")
_CREDENTIAL_KEYS = ("digest", "account", "kind", "label", "created")
_SUM_DIGITS = 16
_SUM_START, _SUM_END = b',"sum":"', b'"}'
_SUM_BYTES = len(_SUM_START) + _SUM_DIGITS + len(_SUM_END)
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

Json = dict[str, Any]


def _sum(previous: bytes, unclosed: bytes) -> bytes:
    return sha256(previous + unclosed).hexdigest()[:_SUM_DIGITS].encode()


def export_history(database: Database, path: Path, with_accounts: bool, meter: Meter) -> Counter[str]:
    """Writes beside `path` and then renames, so a failure leaves no half of a file. Counts the lines by type."""
    counts: Counter[str] = Counter()
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
            try:
                out: Any = (
                    zstandard.ZstdCompressor().stream_writer(file, closefd=False)
                    if path.suffix == ".zst"
                    else file
                )
                total = b""
                for record in _records(database, with_accounts, meter):
                    unclosed = orjson.dumps(record)[:-1]
                    total = _sum(total, unclosed)
                    out.write(unclosed + _SUM_START + total + _SUM_END + b"\n")
                    counts[record["type"]] += 1
                if out is not file:
                    out.close()
                file.flush()
                os.fsync(file.fileno())
                if path.exists() and not path.is_file():
                    raise BadInput(f"{path} is not a regular file; name a file to write")
                os.replace(file.name, path)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(file.name)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    return counts


def _records(database: Database, with_accounts: bool, meter: Meter) -> Iterator[Json]:
    release, world = metadata.version("oldgrowth"), _world_name(database)
    yield {"type": "oldgrowth", "format": FORMAT, "release": release, "world": world}
    # Heads are read after the list of timelines, so each parent's is at or past its forks' branch points.
    for timeline in all_timelines(database).values():
        log, start = Log(database, timeline), timeline.branch_position
        head = log.head().position
        yield {
            "type": "timeline",
            "name": timeline.name,
            "parent": timeline.parent,
            "branch_position": start,
            "branch_tick": timeline.branch_tick,
        }
        for chunk in log.chunks(start, head):
            for position, hash, body, words, seal in chunk:
                record = {"type": "event", "position": position, "hash": hash.hex(), "body": body.decode()}
                if words is not None:
                    record |= {"salt": words[:SALT_BYTES].hex(), "words": words[SALT_BYTES:].decode()}
                yield record if seal is None else {**record, "seal": seal.hex()}
            meter(f"Exporting {timeline.name}", chunk[-1][0] - start if chunk else 0, head - start)
        for checkpoint in CheckpointStore(database, timeline).own():
            if checkpoint.position <= head:
                name = None if checkpoint.automatic else checkpoint.name
                yield {"type": "checkpoint", "position": checkpoint.position, "name": name}
    with database.engine.connect() as connection:
        for source in connection.execute(
            select(schema.sources).order_by("hash").execution_options(yield_per=1)
        ):
            yield {"type": "source", "data": source.data.decode()}
        for account in connection.execute(select(accounts).order_by("key")) if with_accounts else ():
            yield {"type": "account", **{key: getattr(account, key) for key in _ACCOUNT_KEYS}}
        lasting = select(credentials).where(credentials.c.expires.is_(None)).order_by("account", "digest")
        for credential in connection.execute(lasting) if with_accounts else ():
            yield {"type": "credential", **{key: getattr(credential, key) for key in _CREDENTIAL_KEYS}}
    yield {"type": "end"}


def _world_name(database: Database) -> str:
    """The first event makes the admin zone, which holds it."""
    (first,) = Log(database, all_timelines(database)[MAIN]).rows(0, 1)
    made = next(c for c in decode(first[2]).changes if (c.number, c.key) == (ADMIN_NUMBER, ENTITY))
    return str(made.after["state"]["world"])


class Reader:
    """The records of a file, each checked against its sum. `line` is the one last read."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path, self.line = path, 0
        try:
            file = stack.enter_context(path.open("rb"))
            is_compressed = file.peek(4).startswith(_ZSTD_MAGIC)
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from None
        unpacked: Any = zstandard.ZstdDecompressor().stream_reader(file) if is_compressed else None
        self._file: IO[bytes] = io.BufferedReader(unpacked) if is_compressed else file
        self._total = b""
        header = self._next()
        if header is None or header["type"] != "oldgrowth":
            raise self.fault("this is not an Oldgrowth export")
        if header.get("format") not in range(1, FORMAT + 1):
            raise self.fault(f"it has format {header.get('format')}, from a newer release; upgrade Oldgrowth")

    def fault(self, what: str) -> BadInput:
        return BadInput(f"{self.path}, line {max(self.line, 1)}: {what}; nothing was imported")

    def __iter__(self) -> Iterator[Json]:
        while (record := self._next()) is not None:
            if record["type"] == "end":
                if self._next() is not None:
                    raise self.fault("there is more after the end")
                return
            yield record
        raise self.fault("the file ends here, before its last line, so it has been truncated")

    def _next(self) -> Json | None:
        line = b""
        while not line:
            try:
                raw = self._file.readline(MAX_LINE_BYTES)
            except (zstandard.ZstdError, OSError):
                self.line += 1
                raise self.fault("the file is damaged, and cannot be read from here") from None
            if not raw:
                return None
            self.line += 1
            line = raw.removeprefix(b"\xef\xbb\xbf").strip()
        unclosed = line[:-_SUM_BYTES]
        self._total = _sum(self._total, unclosed)
        with suppress(orjson.JSONDecodeError):
            if line == unclosed + _SUM_START + self._total + _SUM_END and "type" in (
                record := orjson.loads(line)
            ):
                return dict(record)
        if self.line == 1 and b'"oldgrowth"' not in line:
            raise self.fault("this is not an Oldgrowth export")
        raise self.fault("this line has been edited or truncated, or one before it is missing")


def import_history(
    database: Database, reader: Reader, trust_rules: bool, with_accounts: bool, meter: Meter
) -> Counter[str]:
    """One transaction takes in the whole file and folds it, so a history that cannot be opened is not kept."""
    unfit = (*MALFORMED, DataError, IntegrityError, psycopg.DataError, psycopg.IntegrityError)
    with database.as_one() as whole, whole.engine.begin() as connection:
        importer = _Importer(connection, reader, trust_rules, meter)
        try:
            importer.run(database, with_accounts)
        except unfit as error:
            raise reader.fault(
                f"this line does not fit the ones before it ({type(error).__name__})"
            ) from None
        for name, timeline in all_timelines(whole).items():
            log = Log(whole, timeline)
            head = log.head().position
            try:
                fold_to(retake_checkpoints(log, importer.checkpoints[name], meter), log, head)
                catch_up_all(log, meter, min(head, _PROJECTED_WITHIN_EVENTS))
            except (*unfit, DamagedLog, Stuck) as error:
                reason = first_line(error).partition("; ")[0]
                raise BadInput(
                    f"{reader.path}: the timeline {name!r} cannot be opened: {reason}; nothing was imported"
                ) from None
    catch_up_all(Log(database, all_timelines(database)[MAIN]), meter)
    return importer.counts


def _has_its_types(event: Event) -> bool:
    """Those of the fields that go into SQL as they are. The fold judges the rest."""
    numbers = [event.position, event.tick, event.time_us, 0 if event.cause is None else event.cause]
    texts = [event.origin, event.actor, event.verb, event.outcome, "" if event.place is None else event.place]
    for change in event.changes:
        numbers.append(change.number)
        texts += change.name, change.key
    return {*map(type, numbers)} == {int} and {*map(type, texts)} == {str}


class _Importer:
    def __init__(self, connection: Connection, reader: Reader, trust_rules: bool, meter: Meter) -> None:
        self._connection, self._reader, self._trust_rules, self._meter = (
            connection,
            reader,
            trust_rules,
            meter,
        )
        self.counts: Counter[str] = Counter()
        self.checkpoints: dict[str, list[tuple[int, str | None]]] = {}
        self._lineage: dict[str, tuple[int, str | None, int]] = {}  # id, parent, branch position
        self._name, self._position, self._hash = "", 0, START_HASH

    def run(self, database: Database, with_accounts: bool) -> None:
        timelines = schema.timelines
        # Locking the row, and raising its epoch, shuts out a writer that might start meanwhile.
        claim = timelines.update().values(epoch=timelines.c.epoch + 1).returning(timelines.c.head_position)
        if list(self._connection.scalars(claim)) != [0]:
            raise BadInput(f"{database} already holds a world; import into an empty one")
        bundled = bundled_hashes()
        for type, records in groupby(self._reader, lambda record: record["type"]):
            if type == "event":
                self._copy_events(records)
                continue
            if type in ("account", "credential") and not with_accounts:
                self.counts[LEFT_OUT] += sum(type == "account" for _ in records)
                continue
            for record in records:
                self.counts[type] += 1
                self._check_values(record)
                if type == "timeline":
                    self._start_timeline(
                        record["name"], record["parent"], record["branch_position"], record["branch_tick"]
                    )
                elif type == "checkpoint" and 0 < record["position"] <= self._position:
                    self._note_checkpoint(record["position"], record["name"])
                elif type == "source":
                    data = record["data"].encode()
                    digest = sha256(data).hexdigest()
                    row = {
                        "hash": digest,
                        "data": data,
                        "trusted": self._trust_rules or digest in bundled,
                    }
                    self._connection.execute(
                        schema.sources.delete().where(schema.sources.c.hash == row["hash"])
                    )
                    self._connection.execute(insert(schema.sources).values(row))
                elif type == "account":
                    row = {column: record[column] for column in _ACCOUNT_KEYS}
                    row |= {
                        "skeleton": skeleton(row["name"]),
                        "created": datetime.fromisoformat(record["created"]),
                    }
                    self._connection.execute(insert(accounts).values(row))
                elif type == "credential":
                    row = {column: record[column] for column in _CREDENTIAL_KEYS}
                    row["created"] = datetime.fromisoformat(record["created"])
                    self._connection.execute(insert(credentials).values(row))
                else:
                    raise ValueError(type)
        if not self.counts["event"]:
            raise self._reader.fault("the file holds no events")

    def _check_values(self, record: Json) -> None:
        """Postgres has a different complaint for each wrong type, and takes `true` for no number."""
        for key, value in record.items():
            wanted = int if key in _NUMBER_KEYS else str
            if type(value) is not wanted and not (value is None and key in ("name", "parent", "label")):
                raise self._reader.fault(f"{key!r} must be {'a whole number' if wanted is int else 'text'}")

    def _note_checkpoint(self, position: int, name: str | None) -> None:
        wanted = self.checkpoints[self._name]
        taken = {other or f"auto-{at}" for at, other in wanted}
        if (name or f"auto-{position}") in taken:
            raise ValueError(name)
        wanted.append((position, name))

    def _start_timeline(self, name: str, parent: str | None, branch: int, tick: int) -> None:
        timelines = schema.timelines
        if parent is None and name == MAIN and not self._lineage:
            id = self._connection.execute(select(timelines.c.id)).scalar_one()
            self._hash = START_HASH
        else:
            owner = parent
            while branch <= self._lineage[owner or ""][2]:
                owner = self._lineage[owner or ""][1]
            at_branch = (schema.events.c.timeline == self._lineage[owner or ""][0]) & (
                schema.events.c.position == branch
            )
            self._hash = self._connection.scalars(select(schema.events.c.hash).where(at_branch)).all()[0]
            row = {"name": name, "parent": self._lineage[parent or ""][0], "branch_position": branch}
            statement = insert(timelines).values(
                **row, branch_tick=tick, head_position=branch, head_hash=self._hash
            )
            id = self._connection.execute(statement.returning(timelines.c.id)).scalar_one()
        self._name, self._position = name, branch
        self._lineage[name], self.checkpoints[name] = (id, parent, branch), []

    def _copy_events(self, records: Iterator[Json]) -> None:
        id = self._lineage[self._name][0]
        statement = "COPY events (position, timeline, hash, body, words, seal) FROM STDIN (FORMAT binary)"
        with driver(self._connection).cursor().copy(statement) as copy:
            copy.set_types(["int8", "int4", "bytea", "bytea", "bytea", "bytea"])
            for record in records:
                body = record["body"].encode()
                words = (
                    bytes.fromhex(record["salt"]) + record["words"].encode() if "words" in record else None
                )
                seal = bytes.fromhex(record["seal"]) if "seal" in record else None
                self._position, self._hash = self._position + 1, link(self._hash, body, words, seal)
                event = decode(body)
                if not _has_its_types(event):
                    raise self._reader.fault("a field of this event is not of its type")
                expected = self._position, self._position, self._hash.hex()
                if (record["position"], event.position, record["hash"]) != expected:
                    raise self._reader.fault("this event does not follow from the one before it")
                copy.write_row((self._position, id, self._hash, body, words, seal))
                self.counts["event"] += 1
                if self._position % 10_000 == 0:
                    self._meter(f"Importing {self._name}", self._position, 0)
        head = {"head_position": self._position, "head_hash": self._hash}
        self._connection.execute(schema.timelines.update().where(schema.timelines.c.id == id).values(head))
