"""The command that prints the newspaper."""

from argparse import Namespace

from service.cli.context import Context
from service.cli.parser import Commands, text
from service.history.gazette import edition, record_of
from service.history.when import Calendar


def declare(commands: Commands) -> None:
    commands.add("gazette", gazette).add_argument("--at", metavar="WHEN", type=text, help="a past moment")


def gazette(context: Context, args: Namespace) -> None:
    """Print the newspaper: what is being talked about, the weightiest first."""
    with context.open() as store:
        paper = edition(store, *Calendar(store).at(args.at))
    context.console.say(paper.text)
    for story in paper.stories:
        context.console.emit(record_of(story), "")
