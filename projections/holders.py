"""Who holds what, as the audit projection follows the log. An event does not say what its things were inside."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from eventstore.database import driver
from oldgrowth.log.events import Event
from oldgrowth.state import changes
from oldgrowth.state.state import State

Holders = dict[str, str]  # by the name of what is held

_CHAINS = """
    WITH RECURSIVE chain AS (
        SELECT name, holder FROM audit_holders WHERE timeline = %(timeline)s AND name = ANY(%(names)s)
        UNION SELECT up.* FROM chain, LATERAL (
            SELECT name, holder FROM audit_holders WHERE timeline = %(timeline)s AND name = chain.holder LIMIT 1
        ) AS up
    ) SELECT name, holder FROM chain"""
_FORGET = "DELETE FROM audit_holders WHERE timeline = %s AND name = ANY(%s)"
_PLACING = frozenset({changes.POSITION, changes.ENTITY, changes.TOUCH})


def holders_in(state: State) -> Holders:
    held = ((extra.name, state.table.holder(number)) for number, extra in state.extras.items())
    return {name: state.name_of(holder) for name, holder in held if holder}


def _placings(event: Event) -> Iterator[tuple[str, str | None]]:
    for _, name, key, _, after, _ in event.changes:
        if key in _PLACING:
            position = after if key == changes.POSITION or after is None else after["position"]
            yield name, position and position.partition("#")[0]


def follow(holders: Holders, event: Event, names: set[str]) -> set[str]:
    """Moves `holders` past an event, and gives all that held the named things before it or after it."""
    outer, has_moved = _around(holders, names), False
    for name, holder in _placings(event):
        if holder != holders.get(name):
            has_moved = True
            if holder is None:
                del holders[name]
            else:
                holders[name] = holder
    return outer | _around(holders, names) if has_moved else outer


def _around(holders: Holders, names: set[str]) -> set[str]:
    outer: set[str] = set()
    for name in names:
        while (holder := holders.get(name)) and holder not in outer:
            outer.add(name := holder)
    return outer


def load(connection: Connection, timeline: int, events: Sequence[Event]) -> Holders:
    """As much as it takes to follow these events."""
    names = {change.name for event in events for change in event.changes}
    names.update(holder for event in events for _, holder in _placings(event) if holder)
    if not names:
        return {}
    return dict(driver(connection).execute(_CHAINS, {"timeline": timeline, "names": list(names)}).fetchall())


def save(connection: Connection, timeline: int, loaded: Holders, holders: Holders) -> None:
    raw = driver(connection)
    if stale := [name for name, _ in loaded.items() - holders.items()]:
        raw.execute(_FORGET, (timeline, stale))
    if fresh := holders.items() - loaded.items():
        with raw.cursor().copy("COPY audit_holders FROM STDIN") as copy:
            for name, holder in fresh:
                copy.write_row((timeline, name, holder))
