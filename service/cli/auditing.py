"""Commands about who did what: audit, why and custody."""

import csv
import io
from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import chain, islice

from oldgrowth.log.events import CLOCK, Event
from service.cli.console import Console
from service.cli.context import Context
from service.cli.display import audit_lines
from service.cli.filters import selection_of, with_filters
from service.cli.parser import Commands, text, whole
from service.errors import BadInput
from service.history import counting, reasons
from service.history.custody import custody as handovers_of
from service.history.records import audit_record, custody_lines
from service.history.selection import Search
from service.history.trail import Trail
from service.text import to_json

_CSV_COLUMNS = ("position", "tick", "time", "actor", "verb", "command", "outcome", "place", "changes")
_ANY_ENTITY = "an entity, which need not exist any more"


def declare(commands: Commands) -> None:
    parser = with_filters(commands.add("audit", audit))
    parser.add_argument("--refused", action="store_true", help="only refusals and errors")
    parser.add_argument("--count-by", choices=counting.WAYS, help="count them, the largest first")
    parser.add_argument("--limit", metavar="N", type=whole(0, 10**18), help="stop after the first N")
    parser.add_argument("--follow", action="store_true", help="go on as new events are committed")
    parser.add_argument("--csv", action="store_true", help="print CSV")

    parser = commands.add("why", why)
    parser.add_argument("name", metavar="NAME", type=text, help=_ANY_ENTITY)
    parser.add_argument(
        "key", metavar="KEY", nargs="?", type=text, help="kind, position, or a key of its state"
    )

    commands.add("custody", custody).add_argument("name", metavar="NAME", type=text, help=_ANY_ENTITY)


def audit(context: Context, args: Namespace) -> None:
    """List events, oldest first, or count them."""
    console = context.console
    if args.csv and console.as_json:
        raise BadInput("--csv and --json do not go together; choose one")
    if args.follow and (args.until or args.count_by):
        other = "--until" if args.until else "--count-by"
        raise BadInput(f"--follow has no end, so it cannot go with {other}; choose one")
    with context.open() as store, suppress(KeyboardInterrupt) if args.follow else nullcontext():
        search = selection_of(args).resolve(store)
        awaits_events = (
            args.follow and search.after == search.upto
        )  # so the first note, that there are none, is idle
        for note in search.notes[1:] if awaits_events else search.notes:
            console.note(note)
        if not (args.csv or console.as_json or args.verb):
            search = replace(
                search, wanted=replace(search.wanted, not_verbs=(*search.wanted.not_verbs, CLOCK))
            )
        if args.count_by:
            _count(console, search, args)
        else:
            _list(console, search, args)


def _list(console: Console, search: Search, args: Namespace) -> None:
    trail, left = search.trail, args.limit
    write = _csv_writer(console, _CSV_COLUMNS) if args.csv else None
    for stretch in chain([search.events()], trail.follow(search.wanted, search.upto) if args.follow else ()):
        for event, undone_by in trail.with_undoers(islice(stretch, left)):
            if write is None:
                _show(console, event, undone_by)
            else:
                record = audit_record(event)
                write(to_json(record[key]) if key == "changes" else record[key] for key in _CSV_COLUMNS)
            left = left and left - 1
        console.flush()
        if left == 0:
            break


def _count(console: Console, search: Search, args: Namespace) -> None:
    write = _csv_writer(console, ("key", "count")) if args.csv else None
    for key, count in counting.counts(search, args.count_by)[: args.limit]:
        if write is None:
            console.emit({"key": key, "count": count}, f"{count:>8,}  {key or '(nowhere)'}")
        else:
            write((key, count))


def _show(console: Console, event: Event, undone_by: int | None) -> None:
    if console.as_json:
        console.emit(audit_record(event, undone_by), "")
    else:
        console.say(audit_lines(event, undone_by))


def _csv_writer(console: Console, columns: Iterable[str]) -> Callable[[Iterable[object]], None]:
    def write_row(cells: Iterable[object]) -> None:
        line = io.StringIO()
        # A spreadsheet would run a cell that starts like a formula.
        safe = [
            f"'{c}" if isinstance(c, str) and c.lstrip().startswith(("=", "+", "-", "@")) else c
            for c in cells
        ]
        csv.writer(line, lineterminator="").writerow(safe)
        console.say(line.getvalue())

    write_row(columns)
    return write_row


def why(context: Context, args: Namespace) -> None:
    """List the events that made an entity as it is, and the events that caused those."""
    with context.open() as store:
        trail = Trail(store)
        for event, undone_by in trail.with_undoers(reasons.why(trail, args.name, args.key)):
            _show(context.console, event, undone_by)


def custody(context: Context, args: Namespace) -> None:
    """List each holder that a thing has had, oldest first."""
    with context.open() as store:
        for record in list(handovers_of(Trail(store), args.name))[::-1]:
            context.console.emit(record, custody_lines)
