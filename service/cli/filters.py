"""The options by which `audit` and `undo` pick events."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

from service.cli.parser import number, text, whole
from service.errors import BadInput
from service.history.selection import Selection

ANY_POSITION = whole(1, 10**18)


def with_filters(parser: ArgumentParser) -> ArgumentParser:
    group = parser.add_argument_group(
        "filters", "All must hold. One that is repeated means any of its values."
    )
    for option, metavar, about in (
        ("--actor", "NAME", "done by this player or thing"),
        ("--not-actor", "NAME", "not done by them"),
        ("--entity", "NAME", "involving this entity, or anything that it holds"),
        ("--verb", "VERB", "with this verb, such as fell"),
        ("--not-verb", "VERB", "not with this verb"),
        ("--near", "POSITION", "a room, a thing, a named place, or ZONE#X,Y"),
        ("--since", "WHEN", "after this moment"),
        ("--until", "WHEN", "up to and including this moment"),
        ("--text", "WORDS", "typed with all of these words, in any case; word* is the start of one"),
    ):
        group.add_argument(option, metavar=metavar, type=text, action="append", help=about)
    group.add_argument(
        "--radius", metavar="M", type=number(0, 10**9), action="append", help="metres around --near (10)"
    )
    group.add_argument(
        "--operation", metavar="N", type=ANY_POSITION, action="append", help="part of this undo"
    )
    group.add_argument("--speech", action="store_true", help="said, shouted, whispered, told or emoted")
    group.add_argument("--changed", action="store_true", help="that changed something besides their actor")
    group.add_argument("--people", action="store_true", help="done by players or the operator")
    return parser


def selection_of(args: Namespace) -> Selection:
    if args.radius and not args.near:
        raise BadInput("--radius needs a centre; add --near POSITION")
    given: dict[str, Any] = {
        field.name: value for field in fields(Selection) if (value := getattr(args, field.name, None))
    }
    given["radius"] = max(args.radius or (), default=None)
    return Selection(**given)
