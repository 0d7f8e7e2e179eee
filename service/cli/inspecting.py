"""Commands that show the world as it is, or as it was: status, state, diff and sql."""

from argparse import Namespace

from eventstore.appender import holder_of
from eventstore.archive import require
from oldgrowth.calendar import date_of
from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.edition_change import edition_of
from oldgrowth.state.state import ADMIN_NUMBER
from service.cli.context import Context, radius_of
from service.cli.display import difference_line, entity_line, entity_page
from service.cli.parser import Commands, add_near, text
from service.history import entities
from service.history.past_tables import ask
from service.history.when import Calendar
from service.text import to_json
from service.writing.live import describe_holder


def declare(commands: Commands) -> None:
    commands.add("status", status).add_argument("--at", metavar="WHEN", type=text, help="a past moment")

    parser = commands.add("state", state)
    parser.add_argument("name", metavar="NAME", nargs="?", type=text, help="one entity, in full")
    parser.add_argument("--kind", type=text, help="only this kind, and those that extend it")
    add_near(parser)
    parser.add_argument("--at", metavar="WHEN", type=text, help="a past moment")

    parser = commands.add("diff", diff)
    parser.add_argument("first", metavar="WHEN", type=text)
    parser.add_argument("second", metavar="WHEN", type=text)

    parser = commands.add("sql", sql, runs_rules=True)
    parser.add_argument("query", metavar="QUERY", type=text)
    parser.add_argument("--at", metavar="WHEN", type=text, help="the tables as they were then")
    parser.add_argument(
        "--history",
        action="store_true",
        help="ask DuckDB about the tables events and words, archived ones included",
    )


def status(context: Context, args: Namespace) -> None:
    """Show where the world has got to, and its digest."""
    with context.open() as store:
        moment = Calendar(store).at(args.at)
        world, holder = store.state_at(moment.position), holder_of(store.database, store.timeline)
    tick = world.tick if moment.tick is None else moment.tick
    record = {
        "world": world_name(world),
        "timeline": store.timeline.name,
        "position": world.position,
        "tick": tick,
        "digest": world.digest(),
        "entities": len(world.table),
        "edition": edition_of(world),
    }
    shown = {**record, "tick": f"{tick} ({date_of(tick)})", "entities": f"{len(world.table):,}"}
    if holder is not None:
        shown["writer"] = describe_holder(holder)
    context.console.emit(record, "\n".join(f"{key:<9} {value}" for key, value in shown.items()))


def state(context: Context, args: Namespace) -> None:
    """List entities, or show one."""
    radius_m = radius_of(args)
    with context.open() as store:
        world = store.state_at(Calendar(store).at(args.at).position)
    for number in entities.select(world, args.name, args.kind, args.near, radius_m):
        record = entities.record_of(world, number)
        if args.name is None:
            context.console.emit(
                record, "" if context.console.as_json else entity_line(record, world.own_values(number))
            )
        else:
            context.console.emit(
                {**record, "counters": world.counters()} if number == ADMIN_NUMBER else record, entity_page
            )


def diff(context: Context, args: Namespace) -> None:
    """List what was created, changed and destroyed between two moments."""
    with context.open() as store:
        calendar = Calendar(store)
        first, second = calendar.at(args.first).position, calendar.at(args.second).position
        old, new = store.state_at(first), store.state_at(second)
    if first > second:
        context.console.note(
            f"The range is reversed, so this goes back in time, from event {first} to {second}."
        )
    for difference in entities.differences(old, new):
        context.console.emit(difference, difference_line)


def sql(context: Context, args: Namespace) -> None:
    """Run a query that only reads, such as: SELECT name, x, y FROM things WHERE kind = 'stump'."""
    with context.open() as store:
        position = None if args.at is None else Calendar(store).at(args.at).position
        if args.history:
            require("duckdb", "pyarrow")
            from service.history.archiving import data

            answer = data.ask(store, args.query, position)
        else:
            answer = ask(store, args.query, position)
        for index, (columns, row) in enumerate(answer):
            values = [_printable(value) for value in row]
            if index == 0:
                context.console.say("\t".join(columns).expandtabs(16))
            cells = [value if isinstance(value, str) else to_json(value) for value in values]
            context.console.emit(dict(zip(columns, values, strict=True)), "\t".join(cells).expandtabs(16))


def _printable(value: object) -> object:
    try:
        return "\\x" + value.hex() if isinstance(value, bytes) else value if to_json(value) else None
    except TypeError:
        return str(value)
