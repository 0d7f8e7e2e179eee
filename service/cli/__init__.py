"""The `oldgrowth` command. Each subcommand parses, calls one function of the service, and prints."""

import logging
import signal
import sys
from collections.abc import Sequence

import psycopg
from sqlalchemy.exc import DBAPIError

from eventstore.errors import DamagedCheckpoint, DamagedLog, StoreError
from oldgrowth.engine.events import NewerFormat
from oldgrowth.errors import WorldError
from oldgrowth.language.plain import plain_text
from projections.sql import Stuck
from service.cli import (
    accounts,
    auditing,
    authoring,
    gazette,
    inspecting,
    managing,
    playing,
    replaying,
    serving,
)
from service.cli.context import Context
from service.cli.parser import Commands
from service.errors import BadInput

NO, BAD_INPUT, INTERRUPTED = 1, 2, 130


def build_commands() -> Commands:
    commands = Commands()
    for module in (serving, playing, authoring, inspecting, auditing, replaying, gazette, managing, accounts):
        module.declare(commands)
    return commands


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="oldgrowth: %(message)s")
    logging.getLogger("oldgrowth").setLevel(logging.WARNING)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    args = build_commands().parse(argv)
    context = Context(args)
    try:
        try:
            status: int | None = args.run(context, args)
        finally:
            context.console.close()
    except (BadInput, WorldError, StoreError, NewerFormat) as error:
        return _fail(str(error), BAD_INPUT)
    except (DamagedLog, DamagedCheckpoint, Stuck) as error:
        return _fail(f"{error}; `oldgrowth verify` checks everything", NO)
    except (DBAPIError, psycopg.Error) as error:
        reason = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        return _fail(f"the database failed: {reason}", BAD_INPUT)
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    return status or 0


def _fail(message: str, status: int) -> int:
    print(f"oldgrowth: {plain_text(message)}", file=sys.stderr)
    return status
