"""The API's questions about history. They run in a worker's process, and never on the writer's loop."""

import logging
import time
from collections.abc import Iterable
from itertools import islice
from typing import Any

import orjson
import uvloop

from oldgrowth.calendar import date_of
from oldgrowth.engine.adoption import world_name
from oldgrowth.log.events import Event
from oldgrowth.state import changes
from oldgrowth.state.positions import Area
from oldgrowth.state.state import State
from service.accounts import accounts
from service.errors import BadInput
from service.history import entities, gazette, maps
from service.history.cursor import Cursor
from service.history.reading import events_at, events_between
from service.history.records import audit_record, change_lines, headline
from service.history.trail import Selection, Trail
from service.history.undo import Verdict, can_be_undone, choose, undo_all
from service.history.when import Calendar, time_of
from service.limits import MAX_PAGE_BYTES, MAX_PAGE_ROWS, MAX_TRACED_EVENTS, MAX_UNDO_EVENTS
from service.store import Store
from service.text import to_json

log = logging.getLogger("oldgrowth")

Json = dict[str, Any]
_SUMMARY_LINES = 8


class Queries:
    def __init__(self, store: Store) -> None:
        self._store, self._cursor = store, Cursor(store)
        self._noted_minutes: dict[tuple[str, str], float] = {}

    def note(self, reader: str, query: str) -> None:
        """Once a minute for each reader and query: in the access log, or where that is read-only on stderr."""
        action, minute = f"read {query} on {self._store.timeline.name}", time.monotonic() // 60
        if not self._store.database.is_read_only:
            with self._store.database.engine.begin() as connection:
                accounts.note(connection, reader, action, each="minute")
        elif self._noted_minutes.get((reader, query)) != minute:
            self._noted_minutes[reader, query] = minute
            log.warning("%s %s", reader, action)

    def status(self, at: str | None) -> Json:
        state, moment = self._at(at)
        names = {"world": world_name(state), "timeline": self._store.timeline.name}
        return {**moment, **names, "digest": state.digest(), "entities": len(state.table)}

    def state(
        self,
        at: str | None,
        kind: str | None,
        near: str | None,
        radius: float,
        cursor: str | None,
        limit: int,
    ) -> Json:
        """A cursor holds its moment, so that all the pages are of one state."""
        position, _, skipped = cursor.partition(".") if cursor else (at, "", "0")
        state, moment = self._at(position)
        start = int(skipped)
        numbers = islice(entities.select(state, None, kind, near, radius), start, None)
        records, has_more = _page((entities.record_of(state, number) for number in numbers), limit)
        following = f"{state.position}.{start + len(records)}" if has_more else None
        return {**moment, "entities": records, "next": following}

    def entity(self, name: str, at: str | None) -> Json:
        state, _ = self._at(at)
        number = entities.number_of(state, name)
        held = [state.name_of(each) for each in state.table.inside(number)[:MAX_PAGE_ROWS]]
        timers = [{"name": timer.name, "due": timer.due} for timer in state.timers_of(number)]
        more = {"own": list(state.own_values(number)), "contents": held, "timers": timers}
        return {**entities.record_of(state, number), **more, **maps.spot_of(state, number)}

    def outline(self, at: str | None) -> Json:
        state, moment = self._at(at)
        return {**moment, "world": world_name(state), **maps.outline(state)}

    def map(self, zone: str, at: str | None, area: Area) -> Json:
        state, moment = self._at(at)
        return {**moment, **maps.map_of(state, zone, area)}

    def audit(self, selection: Selection, newest_first: bool, cursor: str | None, limit: int) -> Json:
        trail, wanted, after, upto = selection.resolve(self._store)
        if cursor is not None:
            after, upto = (
                (after, min(upto, int(cursor) - 1)) if newest_first else (max(after, int(cursor)), upto)
            )
        records, has_more = _page(
            map(_record, trail.events(wanted, min(after, upto), upto, newest_first)), limit
        )
        return {"events": records, "next": str(records[-1]["position"]) if has_more else None}

    def events(self, after: int, upto: int) -> tuple[int, str]:
        """A stretch of the stream, and the position that it reaches."""
        found = events_between(self._store.log, after, min(upto, after + MAX_PAGE_ROWS))
        records, _ = _page(map(_record, found), MAX_PAGE_ROWS)
        return records[-1]["position"], "".join(
            f"id: {r['position']}\ndata: {to_json(r)}\n\n" for r in records
        )

    def why(self, name: str, key: str | None, at: str | None) -> Json:
        position, trail = Calendar(self._store).at(at).position, Trail(self._store)
        trail.head = position
        records, has_more = _page(map(_record, reversed(trail.why(name, key))), MAX_PAGE_ROWS)
        return {"events": records[::-1], "truncated": has_more}

    def path(self, name: str, since: str | None, until: str | None) -> Json:
        trail, wanted, after, upto = Selection(entity=name, since=since, until=until).resolve(self._store)
        steps, events = [], iter(trail.events(wanted, after, upto, newest_first=True))
        for event in islice(events, MAX_TRACED_EVENTS):
            for change in reversed(event.changes):
                is_made = change.key == changes.ENTITY and change.after
                if change.name == name and (is_made or change.key == changes.POSITION):
                    place = change.after["position"] if is_made else change.after
                    steps.append({"position": event.position, "tick": event.tick, "place": place})
            if len(steps) >= MAX_PAGE_ROWS:
                break
        has_more = len(steps) > MAX_PAGE_ROWS or next(events, None) is not None
        return {"steps": steps[:MAX_PAGE_ROWS][::-1], "truncated": has_more}

    def gazette(self, at: str | None) -> Json:
        calendar = Calendar(self._store)
        position, tick = calendar.at(at)
        stories, text = gazette.edition(self._store, position, tick)
        return {
            **self._moment(position, tick, calendar.head),
            "text": text,
            "stories": [gazette.record_of(story) for story in stories],
        }

    def undo(self, positions: list[int], selection: Selection, apply: bool, by: str) -> Json:
        trail, chosen = choose(self._store, positions, selection)
        events = list(islice(filter(can_be_undone, chosen), MAX_UNDO_EVENTS + 1))
        if len(events) > MAX_UNDO_EVENTS:
            raise BadInput(f"that is over {MAX_UNDO_EVENTS:,} events; narrow it, or use `oldgrowth undo`")
        verdicts: list[Verdict] = []
        already = uvloop.run(undo_all(self._store, trail, events, apply, verdicts.append, by))
        results = [{**verdict.record(), "summary": headline(verdict.event)} for verdict in verdicts]
        return {"applied": apply, "results": results, "already_undone": already}

    def _at(self, when: str | None) -> tuple[State, Json]:
        calendar = Calendar(self._store)
        position, tick = calendar.at(when)
        return self._cursor.at(position), self._moment(position, tick, calendar.head)

    def _moment(self, position: int, tick: int | None, head: int) -> Json:
        event = next(events_at(self._store.log, [position]))
        tick = event.tick if tick is None else tick
        when = time_of(event.time_us).isoformat(timespec="seconds")
        return {"position": position, "tick": tick, "date": date_of(tick), "time": when, "head": head}


def _record(event: Event) -> Json:
    record = audit_record(event._replace(changes=event.changes[:MAX_PAGE_ROWS]))
    return {
        **record,
        "changes_omitted": max(0, len(event.changes) - MAX_PAGE_ROWS),
        "date": date_of(event.tick),
        "summary": change_lines(event.changes, _SUMMARY_LINES),
        "can_be_undone": can_be_undone(event),
    }


def _page(records: Iterable[Json], limit: int) -> tuple[list[Json], bool]:
    """The first of them, within a limit of rows and one of bytes; and whether there are more."""
    page: list[Json] = []
    size = 0
    for record in records:
        if len(page) == limit or size > MAX_PAGE_BYTES:
            return page, True
        page.append(record)
        size += len(orjson.dumps(record, default=tuple))
    return page, False
