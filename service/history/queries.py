"""The API's and moderators' questions about history. They run in a worker's process, and never on the writer's loop."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import orjson
import uvloop

from eventstore.database import FAILURES, first_line
from oldgrowth.builtin.moderation import REPORT, REPORTED
from oldgrowth.calendar import date_of
from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.edition_change import edition_of
from oldgrowth.errors import WorldError
from oldgrowth.log.events import COMMAND, DONE, INPUT, UNDO, Event
from oldgrowth.state import changes
from oldgrowth.state.positions import Area
from oldgrowth.state.state import State
from projections.filters import Filter
from service.accounts import accounts
from service.errors import BadInput, NotFound
from service.history import counting, entities, gazette, maps
from service.history.cursor import Cursor
from service.history.custody import custody
from service.history.explanations import Scene, event_named
from service.history.reading import events_at, events_between
from service.history.reasons import why
from service.history.records import audit_record, change_lines, headline
from service.history.selection import Search, Selection
from service.history.trail import Trail
from service.history.undo import operations
from service.history.undo.choosing import can_be_undone, choose
from service.history.undo.own import undo_last
from service.history.when import Calendar, time_of
from service.limits import MAX_PAGE_BYTES, MAX_PAGE_ROWS, MAX_UNDO_EVENTS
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
        names = {
            "world": world_name(state),
            "timeline": self._store.timeline.name,
            "edition": edition_of(state),
        }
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

    def find(self, typed: str, at: str | None) -> Json:
        """A thing or a named place. A thing that is not there at that moment has a name, and no zone."""
        state, _ = self._at(at)
        if place := entities.place_called(state, typed):
            holder, point, _ = place.centre
            return {"name": None, "zone": holder, "room": None, "point": point and point[:2]}
        try:
            number = entities.number_of(state, typed)
        except NotFound:
            return {"name": self._trail().name_of(typed), "zone": None, "room": None, "point": None}
        return {"name": state.name_of(number), **maps.spot_of(state, number)}

    def audit(self, selection: Selection, newest_first: bool, cursor: str | None, limit: int) -> Json:
        search = selection.resolve(self._store, self._cursor)
        trail, after, upto = search.trail, search.after, search.upto
        if cursor is not None:
            after, upto = (
                (after, min(upto, int(cursor) - 1)) if newest_first else (max(after, int(cursor)), upto)
            )
        found = list(islice(trail.events(search.wanted, min(after, upto), upto, newest_first), limit + 1))
        records, has_more = _page(_records(trail, found), limit)
        return {
            "events": records,
            "next": str(records[-1]["position"]) if has_more else None,
            **_scope(search),
        }

    def counts(self, selection: Selection, by: counting.By, limit: int) -> Json:
        search = selection.resolve(self._store, self._cursor)
        found = counting.counts(search, by)
        counts = [{"key": key, "count": count} for key, count in found[:limit]]
        return {"counts": counts, "truncated": len(found) > limit, **_scope(search)}

    def changes(self, selection: Selection, zone: str, area: Area) -> Json:
        search = selection.resolve(self._store, self._cursor)
        return {**counting.changes_in(search, search.trail.name_of(zone, "zone"), area), **_scope(search)}

    def reports(self, cursor: str | None, limit: int) -> Json:
        trail = self._trail()
        upto = trail.head if cursor is None else min(trail.head, int(cursor) - 1)
        found = trail.events(Filter(verbs=[REPORT]), 0, max(0, upto), newest_first=True)
        records, has_more = _page(
            (_report(e) for e in found if e.outcome == DONE and REPORTED in e.args), limit
        )
        return {"reports": records, "next": str(records[-1]["position"]) if has_more else None}

    def undos(self, cursor: str | None, limit: int) -> Json:
        records, has_more = _page(
            operations.operations(self._trail(), int(cursor) if cursor else None), limit
        )
        return {"operations": records, "next": str(records[-1]["operation"]) if has_more else None}

    def events(self, after: int, upto: int) -> tuple[int, str]:
        """A stretch of the stream, and the position that it reaches."""
        found = events_between(self._store.log, after, min(upto, after + MAX_PAGE_ROWS))
        records, _ = _page(map(_record, found), MAX_PAGE_ROWS)
        return records[-1]["position"], "".join(
            f"id: {r['position']}\ndata: {to_json(r)}\n\n" for r in records
        )

    def why(self, name: str, key: str | None, at: str | None) -> Json:
        found = why(self._trail(at), name, key)[::-1]
        records, has_more = _page(_records(self._trail(), found), MAX_PAGE_ROWS)
        return {"events": records[::-1], "truncated": has_more}

    def explain(self, position: int) -> Json:
        try:
            record = Scene(self._store, event_named(self._store, str(position))).explanation()
        except WorldError as error:
            raise BadInput(f"the rules of that time no longer load: {error}") from None
        return {
            key: record[key] for key in ("position", "tick", "headline", "intentions", "left_out", "notes")
        }

    def custody(self, name: str, at: str | None) -> Json:
        records, has_more = _page(custody(self._trail(at), name), MAX_PAGE_ROWS)
        return {"holders": records[::-1], "truncated": has_more}

    def path(self, typed: str, since: str | None, until: str | None) -> Json:
        after, upto = Calendar(self._store).span(since, until)
        trail = self._trail()
        name = trail.name_of(typed)
        steps = []
        for event in trail.moves_of(name, after, upto):
            for change in reversed(event.changes):
                is_made = change.key == changes.ENTITY and change.after
                if change.name == name and (is_made or change.key == changes.POSITION):
                    place = change.after["position"] if is_made else change.after
                    steps.append({"position": event.position, "tick": event.tick, "place": place})
            if len(steps) > MAX_PAGE_ROWS:
                break
        return {"steps": steps[:MAX_PAGE_ROWS][::-1], "truncated": len(steps) > MAX_PAGE_ROWS}

    def gazette(self, at: str | None) -> Json:
        calendar = Calendar(self._store)
        position, tick = calendar.at(at)
        stories, text = gazette.edition(self._store, position, tick)
        return {
            **self._moment(position, tick, calendar.head),
            "text": text,
            "stories": [gazette.record_of(story) for story in stories],
        }

    def undo(
        self, positions: Sequence[int], selection: Selection, apply: bool, by: str, most: int | None = None
    ) -> Json:
        """Conflicts come first, and then what went back in part. It lists `most` of the events, and counts them all."""
        search, chosen = choose(self._store, self._cursor, positions, selection, MAX_UNDO_EVENTS)
        account = operations.Account()
        if not apply:
            operations.preview(search.trail, chosen, account)
        else:
            try:
                uvloop.run(operations.apply(search.trail, chosen, account, by))
            except FAILURES as error:
                raise BadInput(
                    f"the undo was cut short: {first_line(error)}; {account.if_cut_short()}"
                ) from None
        verdicts = sorted(
            account.verdicts, key=lambda v: (not v.conflict, not v.is_partial, -v.event.position)
        )
        undone, in_part, conflicts = account.counts()
        return {
            "applied": apply,
            "results": [
                {**verdict.record(), "summary": headline(verdict.event)} for verdict in verdicts[:most]
            ],
            "already_undone": account.already_undone,
            "operation": account.operation,
            "undone": undone,
            "in_part": in_part,
            "conflicts": conflicts,
            **_scope(search),
        }

    def undo_own(self, builder: str) -> tuple[str, str]:
        return uvloop.run(undo_last(self._trail(), builder))

    def _trail(self, at: str | None = None) -> Trail:
        return Trail(self._store, self._cursor, None if at is None else Calendar(self._store).at(at).position)

    def _at(self, when: str | None) -> tuple[State, Json]:
        calendar = Calendar(self._store)
        position, tick = calendar.at(when)
        return self._cursor.at(position), self._moment(position, tick, calendar.head)

    def _moment(self, position: int, tick: int | None, head: int) -> Json:
        event = next(events_at(self._store.log, [position]))
        tick = event.tick if tick is None else tick
        when = time_of(event.time_us).isoformat(timespec="seconds")
        return {"position": position, "tick": tick, "date": date_of(tick), "time": when, "head": head}


def _scope(search: Search) -> Json:
    """Given as `since` and `until`, these find the same events at any later time."""
    return {"since": search.after, "until": search.upto, "notes": search.notes}


def _records(trail: Trail, found: Sequence[Event]) -> Iterator[Json]:
    undone = {event.cause for event in found if (event.origin, event.verb) == (INPUT, UNDO) and event.cause}
    deeds = {event.position: headline(event) for event in events_at(trail.log, undone)}
    for event, undone_by in trail.with_undoers(found):
        yield {
            **_record(event, undone_by),
            "undoes": deeds.get(event.cause or 0) if event.verb == UNDO else None,
        }


def _record(event: Event, undone_by: int | None = None) -> Json:
    record = audit_record(event._replace(changes=event.changes[:MAX_PAGE_ROWS]), undone_by)
    return {
        **record,
        "changes_omitted": max(0, len(event.changes) - MAX_PAGE_ROWS),
        "date": date_of(event.tick),
        "summary": change_lines(event.changes, _SUMMARY_LINES),
        "headline": headline(event),
        "can_be_undone": can_be_undone(event) and undone_by is None,
        "is_erased": event.origin == COMMAND and event.line is None,
        "undoes": None,
    }


def _report(event: Event) -> Json:
    record = {
        key: value
        for key, value in audit_record(event).items()
        if key in ("position", "tick", "time", "place")
    }
    reason = None if event.line is None else " ".join(event.line.split()[2:])
    return {**record, "reporter": event.actor, "reported": event.args[REPORTED], "reason": reason}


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
