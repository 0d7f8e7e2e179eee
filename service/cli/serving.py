"""The `serve` command."""

from argparse import Namespace

import uvloop

from oldgrowth.engine.adoption import world_name
from projections.catalogue import catch_up_all
from service.cli.context import Context
from service.cli.parser import Commands
from service.cli.playing import rules_named, with_tick_rate, with_world
from service.doors.opening import Doors, declare_options
from service.errors import BadInput
from service.live import go_live, refuse_if_served
from service.rules import Rules
from service.server import serving, stop_on_signals, until
from service.store import Store

DEFAULT_WORLD = "woodland"


def declare(commands: Commands) -> None:
    parser = with_tick_rate(with_world(commands.add("serve", serve, runs_rules=True)))
    parser.add_argument("--no-throttle", action="store_true", help="let players type at any rate")
    declare_options(parser)


def serve(context: Context, args: Namespace) -> None:
    """Run the world and let players in.

    With no WORLD it runs the stored one, or else starts woodland.
    """
    rules = rules_named(args)

    async def main(store: Store, doors: Doors) -> None:
        stop = stop_on_signals()
        is_empty = store.log.head().position == 0
        chosen = rules or (Rules.read(DEFAULT_WORLD) if is_empty else None)
        async with (
            go_live(store, "serve", chosen, args.seed) as live,
            serving(live, args.tick_seconds, not args.no_throttle) as hub,
            doors.open(hub) as advice,
        ):
            state = live.writer.state
            where = f"{world_name(state)}, at event {state.position:,} and tick {state.tick:,}"
            context.console.end_progress()
            context.console.emit(
                {"ready": True, "urls": doors.urls}, f"ready {' '.join(doors.urls)} ({where})"
            )
            for line in advice:
                context.console.note(line)
            context.console.flush()
            await until(live, stop)

    try:
        doors = Doors(args)
    except BadInput:
        # Most likely by the server that has the port, which is the real news.
        refuse_if_served(context.target)
        raise
    with doors, context.open(create=True) as store:
        uvloop.run(main(store, doors))
        catch_up_all(store.log, store.meter)
