"""The command that plays in a terminal."""

import asyncio
from argparse import Namespace
from contextlib import suppress

import uvloop

from projections.catalogue import catch_up_all
from service.cli.context import Context
from service.cli.options import rules_named, with_tick_rate, with_world
from service.cli.parser import Commands, text
from service.control.remote import Remote, live_or_remote
from service.doors.server import serving, until
from service.doors.sessions import Session
from service.doors.terminal import Terminal, play_by_mail
from service.store import Store
from service.writing.live import stop_on_signals


def declare(commands: Commands) -> None:
    parser = with_tick_rate(with_world(commands.add("play", play, runs_rules=True)))
    parser.add_argument("--as", dest="name", metavar="NAME", type=text, required=True, help="who you are")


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
                await play_until_stopped(writer, terminal, stop)
                return
            writer.check_actor(args.name)
            async with serving(writer, args.tick_seconds, throttle=False) as hub:
                session = Session(hub, terminal)
                terminal.read(session.feed, session.finish)
                session.enter(args.name)
                await until(writer, stop, terminal.closed)

    async def play_until_stopped(server: Remote, terminal: Terminal, stop: asyncio.Event) -> None:
        playing = asyncio.create_task(
            play_by_mail(server, args.name, rules.rulebook.name if rules else None, terminal)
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
