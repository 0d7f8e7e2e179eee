"""Commands about who did what: audit, why, undo and redact."""

import csv
import io
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from itertools import chain

import uvloop

from oldgrowth.language.english import suggestion
from oldgrowth.log.events import CLOCK, INPUT, Event
from service.cli.console import Console
from service.cli.context import Context, radius_of
from service.cli.display import audit_lines
from service.cli.parser import Commands, add_near, text, whole
from service.errors import BadInput
from service.history.records import audit_record, headline
from service.history.redact import redact as redact_words
from service.history.trail import Selection, Trail
from service.history.undo import Verdict, choose, undo_all
from service.text import to_json

_CSV_COLUMNS = ("position", "tick", "time", "actor", "verb", "command", "outcome", "place", "changes")
_ANY_POSITION = whole(1, 10**18)


def declare(commands: Commands) -> None:
    parser = _with_filters(commands.add("audit", audit))
    parser.add_argument("--refused", action="store_true", help="only refusals and errors")
    parser.add_argument("--limit", metavar="N", type=whole(0, 10**18), help="stop after the first N")
    parser.add_argument("--follow", action="store_true", help="go on as new events are committed")
    parser.add_argument("--csv", action="store_true", help="print CSV")

    parser = commands.add("why", why)
    parser.add_argument("name", metavar="NAME", type=text, help="an entity, which need not exist any more")
    parser.add_argument(
        "key", metavar="KEY", nargs="?", type=text, help="kind, position, or a key of its state"
    )

    parser = _with_filters(commands.add("undo", undo, runs_rules=True))
    parser.add_argument(
        "--event", metavar="N", type=_ANY_POSITION, action="append", help="this event; may be repeated"
    )
    parser.add_argument("--apply", action="store_true", help="do it, rather than preview it")

    parser = commands.add("redact", redact)
    parser.add_argument("--actor", metavar="NAME", type=text, required=True, help="whose words")
    parser.add_argument("--apply", action="store_true", help="do it, rather than preview it")


def _with_filters(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("--actor", metavar="NAME", type=text, help="done by this player or thing")
    parser.add_argument("--entity", metavar="NAME", type=text, help="involving this entity")
    parser.add_argument("--verb", type=text, help="with this verb, such as fell")
    add_near(parser)
    parser.add_argument("--since", metavar="WHEN", type=text, help="after this moment")
    parser.add_argument("--until", metavar="WHEN", type=text, help="up to and including this moment")
    return parser


def _selection(args: Namespace) -> Selection:
    refused = getattr(args, "refused", False)
    return Selection(
        args.actor, args.entity, args.verb, args.near, radius_of(args), args.since, args.until, refused
    )


def _check_verb(console: Console, trail: Trail, typed: str | None, exactly: bool = False) -> None:
    if typed is not None and {typed, typed if exactly else f"@{typed}"}.isdisjoint(verbs := trail.verbs()):
        console.note(f"No event so far has the verb {typed!r}.{suggestion(typed, verbs)}")


def audit(context: Context, args: Namespace) -> None:
    """List events, oldest first. Filters combine."""
    console = context.console
    if args.csv and console.as_json:
        raise BadInput("--csv and --json do not go together; choose one")
    if args.follow and args.until is not None:
        raise BadInput("--follow has no end, so it cannot go with --until; choose one")
    hides_clock = not (args.csv or console.as_json or args.verb)
    with context.open() as store, suppress(KeyboardInterrupt) if args.follow else nullcontext():
        trail, wanted, after, upto = _selection(args).resolve(store)
        _check_verb(console, trail, args.verb)
        show = _csv_writer(console) if args.csv else lambda event: _show(console, event)
        left = -1 if args.limit is None else args.limit
        for event in chain(
            trail.events(wanted, after, upto), trail.follow(wanted, upto) if args.follow else ()
        ):
            if event is None:
                console.flush()
            elif left and not (hides_clock and event.origin == INPUT and event.verb == CLOCK):
                show(event)
                left -= 1
            if left == 0:
                break


def _show(console: Console, event: Event) -> None:
    if console.as_json:
        console.emit(audit_record(event), "")
    else:
        console.say(audit_lines(event))


def _csv_writer(console: Console) -> Callable[[Event], None]:
    def write_row(cells: Iterable[object]) -> None:
        line = io.StringIO()
        # A spreadsheet would run a cell that starts like a formula.
        safe = [
            f"'{c}" if isinstance(c, str) and c.lstrip().startswith(("=", "+", "-", "@")) else c
            for c in cells
        ]
        csv.writer(line, lineterminator="").writerow(safe)
        console.say(line.getvalue())

    def write(event: Event) -> None:
        record = audit_record(event)
        write_row(
            to_json(record[column]) if column == "changes" else record[column] for column in _CSV_COLUMNS
        )

    write_row(_CSV_COLUMNS)
    return write


def why(context: Context, args: Namespace) -> None:
    """List the events that made an entity as it is, and the events that caused those."""
    with context.open() as store:
        for event in Trail(store).why(args.name, args.key):
            _show(context.console, event)


def undo(context: Context, args: Namespace) -> None:
    """Take events back, newest first, by appending their opposites.

    It only previews unless given --apply. An event that others have built on is left whole.
    """
    console, tally = context.console, Counter[str]()
    console.must_finish = args.apply

    def report(verdict: Verdict) -> None:
        (event, consequences, conflict), record = verdict, verdict.record()
        tally[result := record["result"]] += 1
        detail = conflict or (
            consequences and f"with what followed from it: {', '.join(map(str, consequences))}"
        )
        console.emit(
            record,
            f"{event.position:>6}  {result:<8}  {headline(event)}" + (f"\n{'':18}{detail}" if detail else ""),
        )

    with context.open() as store:
        trail, chosen = choose(store, args.event or [], _selection(args))
        _check_verb(console, trail, args.verb, exactly=True)
        already = uvloop.run(undo_all(store, trail, chosen, args.apply, report))
    counts = (
        f"{tally['undone']} {'undone' if args.apply else 'would be undone'}, {tally['conflict']} in conflict"
    )
    console.say(
        counts
        + (f", {already} undone already" if already else "")
        + ("." if args.apply else ". Add --apply to do it.")
    )


def redact(context: Context, args: Namespace) -> None:
    """Erase all that one player typed and said, on every timeline. What they did stays.

    It only previews unless given --apply. It cannot be undone.
    """
    with context.open() as store:
        counts = Counter(timeline for timeline, _ in redact_words(store, args.actor, args.apply))
    total = counts.total()
    record = {"actor": args.actor, "events": total, "timelines": dict(counts), "applied": args.apply}
    words = f"what {args.actor} wrote in {total:,} event{'s' * (total != 1)}"
    context.console.emit(
        record, f"Erased {words}." if args.apply else f"This would erase {words}. Add --apply to do it."
    )
