"""A moderator's questions about history, asked in the game. Workers answer them, and they are read a page at a time."""

from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

import orjson

from oldgrowth.builtin.inquiries import Inquiry
from oldgrowth.language.english import listed
from oldgrowth.language.plain import plain_text
from oldgrowth.state.changes import ENTITY, POSITION
from service.doors.hub import Hub
from service.doors.inquiry_options import FILTERS, read_options, whole_number
from service.doors.login import Answer, sentence
from service.errors import BadInput
from service.history.counting import WAYS
from service.history.entities import place_called
from service.history.queries import Queries
from service.history.records import custody_lines, operation_line, shown_time, tally_line
from service.history.selection import Selection
from service.history.workers import Workers
from service.limits import INQUIRY_PAGE_ROWS, MAX_PAGE_ROWS

Json = dict[str, Any]
Rows = AsyncIterator[str]
_HERE_M = 30
_OPTIONS = {
    "@audit": (*FILTERS, "refused", "count-by"),
    "@undo": (*FILTERS, "event", "apply"),
    "@why": ("key",),
}


class Preview(NamedTuple):
    positions: list[int]
    asked: Selection
    pinned: Selection  # to the range that it had


class Inquiries:
    """One session's. The engine has checked the role for each line before it comes here."""

    def __init__(self, hub: Hub, name: str) -> None:
        self._hub, self._name = hub, name
        self._rows: Rows | None = None
        self._next_row: str | None = None
        self._previewed: Preview | None = None
        self._heading: list[str] = []
        self._footing = ""

    async def answer(self, inquiry: Inquiry) -> Answer:
        try:
            if inquiry.verb != "@more":
                self._rows, self._heading, self._footing = None, [], ""
                self._rows = self._rows_for(inquiry)
                self._next_row = await anext(self._rows, None)
            elif self._next_row is None:
                return Answer("There is no more.")
            return Answer(plain_text(await self._page()))
        except BadInput as error:
            self._next_row = None
            return Answer(plain_text(sentence(error)))

    async def _page(self) -> str:
        rows: list[str] = []
        while self._rows is not None and self._next_row is not None and len(rows) < INQUIRY_PAGE_ROWS:
            rows.append(self._next_row)
            self._next_row = await anext(self._rows, None)
        heading, self._heading = self._heading, []
        more = "" if self._next_row is None else "Type @more for the next page."
        return "\n".join(filter(None, [*heading, *rows, more, self._footing])) or "There is nothing to list."

    def _rows_for(self, inquiry: Inquiry) -> Rows:
        verb, subject = inquiry.verb, inquiry.subject
        previewed = self._previewed
        if verb == "@undo":
            self._previewed = None  # so that a mistyped preview cannot be followed by applying an older one
        options = read_options(inquiry.options, verb, _OPTIONS.get(verb, ()))
        if verb == "@undo":
            return self._undo(inquiry, options, previewed)
        if verb == "@audit":
            by = options.pop("count_by", None)
            return (
                self._counts(_selection(inquiry, options), by)
                if by
                else self._events(_selection(inquiry, options))
            )
        if verb in ("@reports", "@undos"):
            if subject:
                raise BadInput(f"{verb} takes nothing after it")
            if verb == "@reports":
                return self._paged(Queries.reports, "reports", self._report_lines)
            return self._paged(Queries.undos, "operations", operation_line)
        if not subject:
            raise BadInput(f"say what of: {verb} here, or {verb} and a thing or a player")
        is_place = inquiry.is_here or place_called(self._hub.writer.state, subject)
        if verb == "@why":
            if is_place:
                return self._events(_selection(inquiry, {"changed": True}))
            return self._listed(Queries.why, (subject, options.get("key"), None), "events", _event_lines)
        if not (is_place or inquiry.is_player):
            return self._listed(Queries.custody, (subject, None), "holders", custody_lines)
        player = subject if inquiry.is_player else None
        selection = (
            Selection(entity=[subject], changed=True) if player else _selection(inquiry, {"changed": True})
        )
        return self._paged(Queries.audit, "events", partial(_handover_lines, player), selection, True)

    async def _ask(self, query: Callable[..., object], *args: object, pool: Workers | None = None) -> Json:
        answer: Json = orjson.loads(await (pool or self._hub.workers.trails).ask(self._name, query, *args))
        return answer

    async def _paged(
        self, query: Callable[..., object], key: str, lines: Callable[[Json], str], *args: object
    ) -> Rows:
        page = await self._ask(query, *args, None, 2 * INQUIRY_PAGE_ROWS)
        self._heading = page.get("notes", [])
        while True:
            for row in filter(None, map(lines, page[key])):
                yield row
            if page["next"] is None:
                return
            page = await self._ask(query, *args, page["next"], 2 * INQUIRY_PAGE_ROWS)

    async def _listed(
        self, query: Callable[..., object], args: Iterable[object], key: str, lines: Callable[[Json], str]
    ) -> Rows:
        answer = await self._ask(query, *args)
        self._heading = (
            ["The oldest are left out; the command line has them all."] if answer["truncated"] else []
        )
        for record in answer[key]:
            yield lines(record)

    def _events(self, selection: Selection) -> Rows:
        return self._paged(Queries.audit, "events", _event_lines, selection, True)

    async def _counts(self, selection: Selection, by: str) -> Rows:
        if by.lower() not in WAYS:
            raise BadInput(f"events are counted by {listed(WAYS, 'or')}")
        answer = await self._ask(Queries.counts, selection, by.lower(), MAX_PAGE_ROWS)
        self._heading = answer["notes"]
        for each in answer["counts"]:
            yield f"{each['count']:>8,}  {each['key'] or '(nowhere)'}"

    async def _undo(self, inquiry: Inquiry, options: Json, previewed: Preview | None) -> Rows:
        """`--apply` applies the last preview. With other filters than that had, it is a new preview."""
        wants_to_apply, positions = options.pop("apply", False), options.pop("event", [])
        if _is_position(inquiry):
            positions.append(whole_number("event", inquiry.subject))
            inquiry = replace(inquiry, subject="")
        is_bare = not (inquiry.subject or options or positions)
        selection = asked = _selection(inquiry, {"everyone": True, **options} if positions else options)
        if wants_to_apply and previewed and (is_bare or previewed[:2] == (positions, asked)):
            apply, positions, selection = True, previewed.positions, previewed.pinned
        elif wants_to_apply and is_bare:
            raise BadInput("there is no preview to apply; type @undo and what to take back")
        else:
            apply = wants_to_apply and not previewed and bool(positions or asked.actor or asked.operation)
        args = positions, selection, apply, self._name, MAX_PAGE_ROWS
        answer = await self._ask(Queries.undo, *args, pool=self._hub.workers.undos)
        counts = (answer[key] for key in ("undone", "in_part", "conflicts", "already_undone"))
        self._heading, self._footing = answer["notes"], tally_line(apply, *counts)
        if wants_to_apply and not apply:
            self._heading = ["That has not been previewed, so nothing was changed.", *self._heading]
        if answer["operation"]:
            self._footing += f" To take this back: @undo --operation {answer['operation']}"
        elif answer["undone"] and not apply:
            pinned = selection if positions else selection.pinned(answer["since"], answer["until"])
            self._previewed = Preview(positions, asked, pinned)
            self._footing += " Type @undo --apply to do it."
        for result in answer["results"]:
            yield _verdict_lines(result)

    def _report_lines(self, report: Json) -> str:
        reason = "(words erased)" if report["reason"] is None else report["reason"]
        what = f"{report['reporter']} reported {report['reported']} at {report['place']}: {reason or 'no reason given'}"
        lines = [f"{report['position']:>6}  {shown_time(report['time'])}  {what}"]
        if url := self._hub.console_url:
            view = {"at": report["position"], "follow": report["reported"], "actor": report["reported"]}
            lines.append(f"{'':8}{url}#{urlencode(view)}")
        return "\n".join(lines)


def _is_position(inquiry: Inquiry) -> bool:
    return not inquiry.is_player and inquiry.subject.lstrip("#").isdigit()


def _selection(inquiry: Inquiry, options: Json) -> Selection:
    """What is named first is one more filter. Only people's deeds count, unless others are named or asked for."""
    given = dict(options)
    everyone, radius = given.pop("everyone", False), max(given.pop("radius", ()), default=None)
    if inquiry.is_here:
        radius = _HERE_M if radius is None else radius
    if _is_position(inquiry):
        position = whole_number("event", inquiry.subject)
        given, everyone = {**given, "since": [str(position - 1)], "until": [str(position)]}, True
    elif inquiry.subject:
        key = "near" if inquiry.is_here else "actor" if inquiry.is_player else "about"
        given[key] = [inquiry.subject, *given.get(key, ())]
    if radius is not None and not given.keys() & {"near", "about"}:
        raise BadInput("--radius needs a centre; add here, or --near PLACE")
    names_others = "actor" in options  # such as a citizen, all of whose events have a cause
    is_people, is_uncaused = not (everyone or names_others), not (everyone or names_others or "verb" in given)
    return Selection(**given, radius=radius, people=is_people, uncaused=is_uncaused)


def _event_lines(event: Json) -> str:
    mark = f"  [undone by {event['undone_by']}]" if event["undone_by"] else ""
    undoes = f"\n{'':8}which was {event['undoes']}" if event["undoes"] else ""
    return f"{event['position']:>6}  {shown_time(event['time'])}  {event['headline']}{mark}{undoes}"


def _handover_lines(player: str | None, event: Json) -> str:
    """Each thing that changed hands in it, or that a player gained or lost. Empty, if none did."""
    lines = []
    for change in event["changes"]:
        name, key, *ends = (change[part] for part in ("name", "key", "before", "after"))
        if key == ENTITY:
            ends = [end and end["position"] for end in ends]
        elif key != POSITION:
            continue
        first, last = (end and end.partition("#")[0] for end in ends)
        if (
            first != last
            and name != event["actor"]
            and (player in (first, last) if player else key == POSITION)
        ):
            lines.append(f"{'':8}{name}: {ends[0] or '(new)'} to {ends[1] or '(gone)'}")
    return "\n".join([_event_lines(event), *lines]) if lines else ""


def _verdict_lines(result: Json) -> str:
    reasons = dict.fromkeys(
        filter(None, [result["conflict"], *(e["reason"] for e in result["left"] if e["conflict"])])
    )
    word = "conflict" if result["conflict"] else "in part" if reasons else "undone"
    return "\n".join(
        [f"{result['position']:>6}  {word:<8}  {result['summary']}", *(f"{'':8}{r}" for r in reasons)]
    )
