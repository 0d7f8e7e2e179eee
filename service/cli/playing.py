"""Commands that make the world go on: play, run and do."""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvloop

from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.engine import Output
from oldgrowth.engine.events import DONE
from oldgrowth.state.changes import Change
from projections.catalogue import catch_up_all
from service.cli.context import Context
from service.cli.display import change_lines, change_records
from service.cli.parser import Commands, number, text, whole
from service.doors.sessions import Session
from service.doors.terminal import Terminal
from service.errors import BadInput
from service.limits import MAX_WAIT_TICKS
from service.live import go_live
from service.remote import Remote, live_or_remote, reach_writer
from service.rules import Rules
from service.scripts import ScriptLine, parse_script, run_script
from service.server import serving, stop_on_signals, until
from service.store import Store
from service.text import lines_of

_INTERRUPTED = 130


def declare(commands: Commands) -> None:
    parser = with_tick_rate(with_world(commands.add("play", play, runs_rules=True)))
    parser.add_argument("--as", dest="name", metavar="NAME", type=text, required=True, help="who you are")

    parser = with_world(commands.add("run", run, runs_rules=True))
    parser.add_argument(
        "--script", metavar="FILE", help="lines of `NAME: COMMAND` and `wait TICKS`; - for stdin"
    )
    parser.add_argument(
        "--ticks", metavar="N", type=whole(0, MAX_WAIT_TICKS), default=0, help="then pass N ticks"
    )

    parser = commands.add("do", do, runs_rules=True)
    parser.add_argument(
        "--as", dest="name", metavar="NAME", type=text, required=True, help="a player, or admin"
    )
    parser.add_argument("--dry-run", action="store_true", help="show what it would do, and leave no trace")
    parser.add_argument("words", metavar="TEXT", nargs="+", type=text, help="the command")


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


def play(context: Context, args: Namespace) -> None:
    """Play in this terminal, with or without a server running."""
    rules = rules_named(args)

    def print_json(text: str) -> None:
        context.console.emit({"text": text}, text)
        context.console.flush()

    async def main(store: Store) -> None:
        stop, terminal = stop_on_signals(), Terminal(print_json if context.console.as_json else None)
        async with live_or_remote(store, "play", rules, args.seed) as writer:
            context.console.end_progress()
            if isinstance(writer, Remote):
                await _play_by_mail(writer, terminal, stop)
                return
            writer.check_actor(args.name)
            async with serving(writer, args.tick_seconds, throttle=False) as hub:
                session = Session(hub, terminal)
                terminal.read(session.feed, session.finish)
                session.enter(args.name)
                await until(writer, stop, terminal.closed)

    async def _play_by_mail(server: Remote, terminal: Terminal, stop: asyncio.Event) -> None:
        playing = asyncio.create_task(
            server.play(args.name, rules.rulebook.name if rules else None, terminal)
        )
        stopping = asyncio.create_task(stop.wait())
        await asyncio.wait([playing, stopping], return_when=asyncio.FIRST_COMPLETED)
        stopping.cancel()
        playing.cancel()
        with suppress(asyncio.CancelledError):
            await playing

    with context.open(create=rules is not None) as store:
        uvloop.run(main(store))
        catch_up_all(store.log, store.meter)


def run(context: Context, args: Namespace) -> int:
    """Run a script, and pass time, at full speed and with no network."""
    rules, console = rules_named(args), context.console
    console.must_finish = True
    lines = [] if args.script is None else _read_script(args.script)
    lines.append(ScriptLine("--ticks", args.ticks))

    def show_wait(output: Output) -> None:
        console.say(_overheard(output.heard()))

    async def main(store: Store) -> int:
        stop = stop_on_signals()
        async with go_live(store, "run", rules, args.seed) as live:
            await run_script(live, lines, lambda result: console.emit(result, _transcript), show_wait, stop)
        state = live.writer.state
        console.say(f"{world_name(state)} is at event {state.position:,} and tick {state.tick:,}.")
        if stop.is_set():
            console.note("oldgrowth: interrupted; all that was printed is stored")
        return _INTERRUPTED if stop.is_set() else 0

    with context.open(create=rules is not None) as store:
        status = uvloop.run(main(store))
        if status == 0:
            catch_up_all(store.log, store.meter)
    return status


def _read_script(name: str) -> list[ScriptLine]:
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read the script {name}: {error.strerror}") from None
    return parse_script(data, "standard input" if name == "-" else name)


def _transcript(result: Mapping[str, Any]) -> str:
    lines = [f"{result['actor']}> {result['command']}", result["text"], _overheard(result["heard"])]
    return "\n".join(filter(None, lines))


def _overheard(heard: Mapping[str, str]) -> str:
    return "\n".join(f"  ({name} reads) {line}" for name, text in heard.items() for line in lines_of(text))


def do(context: Context, args: Namespace) -> int:
    """Give one command, with or without a server running."""

    async def main(store: Store) -> Mapping[str, Any]:
        async with reach_writer(store, "do") as ask:
            return await ask(
                {"op": "do", "actor": args.name, "line": " ".join(args.words), "dry_run": args.dry_run}
            )

    with context.open() as store:
        result = uvloop.run(main(store))
    if args.dry_run:
        made = [Change(*change) for change in result["changes"]]
        lines = [
            result["text"],
            "Nothing was done. It would change:" if made else "Nothing was done, or would change.",
        ]
        context.console.emit(
            {**result, "changes": change_records(made)},
            "\n".join(lines + [f"  {line}" for line in change_lines(made)]),
        )
    else:
        context.console.emit(result, result["text"])
    return 0 if result["outcome"] == DONE else 1
