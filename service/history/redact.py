"""Erasing what one person wrote, on every timeline."""

from collections.abc import Iterator
from itertools import islice

from eventstore.log import Log
from eventstore.timelines import all_timelines
from projections.audit import Filter, matching
from service.accounts.accounts import receipts
from service.errors import BadInput
from service.history.trail import Trail
from service.store import Store

_EVENTS_PER_UPDATE = 1_000


def redact(store: Store, actor: str, apply: bool) -> Iterator[tuple[str, int]]:
    """Yields the timeline and position of each event that holds their words, having erased them if asked."""
    stores = [
        Store(store.target, store.database, t, store.meter) for t in all_timelines(store.database).values()
    ]
    trails = [Trail(each) for each in stores]
    unknown = []
    for trail in trails:
        try:
            trail.check_names(Filter(actor=actor))
        except BadInput as error:
            unknown.append(error)
    if len(unknown) == len(trails):
        raise unknown[0]
    for each, trail in zip(stores, trails, strict=True):
        theirs = matching(each.log, Filter(actor=actor), each.timeline.branch_position, trail.head)
        while group := list(islice(theirs, _EVENTS_PER_UPDATE)):
            positions = _with_words(each.log, group, trail.head)
            if apply:
                each.log.erase_words(positions)
            yield from ((each.timeline.name, position) for position in positions)
    if apply:
        with store.database.engine.begin() as connection:
            connection.execute(
                receipts.update().where(receipts.c.actor == actor).values(answer=None, line_hash=None)
            )
        # Until a vacuum, the old versions of the rows are still in the table's files.
        with store.database.connect(autocommit=True) as connection:
            connection.execute("VACUUM events, receipts")


def _with_words(log: Log, group: list[int], head: int) -> list[int]:
    """A rule that crashed in answer to what they said may have quoted it in its traceback."""
    crashes = matching(log, Filter(causes=tuple(group), failed=True), group[0], head)
    return [row[0] for row in log.pick(sorted({*group, *crashes})) if row[3] is not None]
