"""What every subcommand starts from: where the world is, and where to print."""

import os
from argparse import Namespace
from contextlib import AbstractContextManager
from pathlib import Path

from eventstore.database import Address
from eventstore.timelines import MAIN
from service.cli.console import Console
from service.errors import BadInput
from service.history.entities import DEFAULT_RADIUS_M
from service.store import Store, Target, open_store


class Context:
    def __init__(self, args: Namespace) -> None:
        given, env = vars(args), os.environ
        # An option outranks a variable, so --data is not overruled by a database in the environment.
        url = given.get("database", None if "data" in given else env.get("OLDGROWTH_DATABASE_URL") or None)
        data = Path(given.get("data") or env.get("OLDGROWTH_DATA") or ".oldgrowth")
        timeline = given.get("timeline") or env.get("OLDGROWTH_TIMELINE") or MAIN
        self.target = Target(
            Address(Path(os.path.expanduser(data)), url), timeline, given.get("trust_rules", False)
        )
        self.console = Console(given.get("json", False))

    def open(self, *, create: bool = False) -> AbstractContextManager[Store]:
        return open_store(self.target, self.console.meter, create=create)


def radius_of(args: Namespace) -> float:
    if args.radius is not None and args.near is None:
        raise BadInput("--radius needs a centre; add --near POSITION")
    return DEFAULT_RADIUS_M if args.radius is None else float(args.radius)
