"""The options of the commands that run a world."""

from argparse import ArgumentParser, Namespace

from service.cli.parser import number, whole
from service.writing.rules import Rules


def with_world(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument(
        "world", metavar="WORLD", nargs="?", help="a bundled name or a folder; needed the first time"
    )
    parser.add_argument(
        "--seed", metavar="N", type=whole(0, (1 << 63) - 1), help="the luck of a new world (0)"
    )
    return parser


def with_tick_rate(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument(
        "--tick-seconds", metavar="S", type=number(1e-6, 86_400), default=1.0, help="real time for a tick (1)"
    )
    return parser


def rules_named(args: Namespace) -> Rules | None:
    """Read before the database is opened, so that a mistake in a world leaves nothing behind."""
    return None if args.world is None else Rules.read(args.world)
