"""Every SQL projection."""

from eventstore.log import Log
from projections.audit import AUDIT
from projections.chronicle import CHRONICLE
from projections.progress import Meter, unmetered
from projections.sql import catch_up, reader_of
from projections.things import THINGS

PROJECTIONS = {projection.name: projection for projection in (THINGS, AUDIT, CHRONICLE)}


def catch_up_all(log: Log, meter: Meter = unmetered, upto: int | None = None) -> int:
    """Returns the position that every projection has reached."""
    read, upto = reader_of(log), log.head().position if upto is None else upto
    return min(catch_up(log, projection, meter, upto, read) for projection in PROJECTIONS.values())
