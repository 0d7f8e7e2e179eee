"""The commands that open doors: `serve` and `console`."""

import asyncio
import logging
import time
from argparse import Namespace
from contextlib import ExitStack, suppress
from itertools import count

import psycopg
import uvloop
from sqlalchemy.exc import OperationalError

from eventstore.database import first_line, is_down
from eventstore.errors import Unavailable
from oldgrowth.engine.adoption import world_name
from projections.catalogue import catch_up_all
from service.cli.archiving import policy_of, with_keeping
from service.cli.console import Console
from service.cli.context import Context
from service.cli.door_options import door_options, with_doors
from service.cli.options import rules_named, with_tick_rate, with_world
from service.cli.parser import Commands
from service.doors.follower import Follower
from service.doors.opening import Doors
from service.doors.server import serving, until
from service.errors import BadInput
from service.history.archiving.keeping import Policy
from service.stopping import deadline
from service.store import Store
from service.writing.live import POLL_S, Live, go_live, refuse_if_served, stop_on_signals
from service.writing.rules import Files, Rules
from service.writing.standby import Standby

log = logging.getLogger("oldgrowth")

DEFAULT_WORLD = "woodland"
_QUIET_ATTEMPTS = 20
_RETRY_S = 0.5


def declare(commands: Commands) -> None:
    parser = with_tick_rate(with_world(commands.add("serve", serve, runs_rules=True)))
    parser.add_argument("--no-throttle", action="store_true", help="let players type at any rate")
    parser.add_argument(
        "--standby", action="store_true", help="follow the writer, and take over when it is gone"
    )
    parser.add_argument("--watch", action="store_true", help="reload whenever the world's files are saved")
    with_keeping(parser)
    with_doors(parser)
    with_doors(commands.add("console", show_console), only_web=True)


def serve(context: Context, args: Namespace) -> None:
    """Run the world and let players in.

    With no WORLD it runs the stored one, or else starts woodland.
    """
    policy, rules = policy_of(args), rules_named(args)
    with ExitStack() as stack:
        ports = _Ports(args, stack)
        if ports.refusal is not None and not args.standby:
            # Most likely by the server that has the port, which is the real news.
            refuse_if_served(context.target)
            raise ports.refusal
        if args.standby:
            ports.release()  # or it could keep them from another standby, which takes over first
            try:
                store, standby = _stand_by(context, stack, rules, args.seed)
            except KeyboardInterrupt:
                return  # as when it is stopped later
        else:
            store, standby = stack.enter_context(context.open(create=True)), None
        if uvloop.run(_serve(context.console, args, store, rules, ports, standby, policy)):
            ports.release()
            deadline.status = 0  # whoever next reads the projections can finish this
            catch_up_all(store.log, store.meter)


def _stand_by(
    context: Context, stack: ExitStack, rules: Rules | None, seed: int | None
) -> tuple[Store, Standby]:
    """Waits for a Postgres that is down, but not for one that is up and refuses."""
    has_complained = was_up = False
    while True:
        try:
            with ExitStack() as attempt:
                store = attempt.enter_context(context.open(create=rules is not None))
                standby = Standby(store, rules, seed)
                stack.push(attempt.pop_all())
                return store, standby
        except (Unavailable, OperationalError, psycopg.OperationalError) as error:
            is_up = not is_down(context.target.address)
            if is_up and was_up:  # once is not enough, since it may have only just come up
                raise
            if not (is_up or has_complained):
                log.warning("the standby is waiting for Postgres: %s", first_line(error))
                has_complained = True
            was_up = is_up
            time.sleep(_RETRY_S)


def show_console(context: Context, args: Namespace) -> None:
    """Serve the history console and the read API, with no writer; it works on a replica."""

    async def main(store: Store, follower: Follower) -> None:
        console, stop = context.console, stop_on_signals()
        async with doors.open_to_readers(store, follower):
            following, stopping = asyncio.create_task(follower.follow()), asyncio.create_task(stop.wait())
            console.end_progress()
            where = f"read-only, at event {follower.committed:,}"
            console.emit({"ready": True, "urls": doors.urls}, f"ready {doors.urls[0]} ({where})")
            console.flush()
            ended, _ = await asyncio.wait([following, stopping], return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()

    with Doors(door_options(args)) as doors, context.open() as store:
        uvloop.run(main(store, Follower(store)))


class _Ports:
    """A standby on the writer's own host has to wait for them."""

    def __init__(self, args: Namespace, stack: ExitStack) -> None:
        self.doors: Doors | None = None
        self.refusal: BadInput | None = None
        self._args, self._held = args, stack.enter_context(ExitStack())
        self._try()

    async def wait(self, live: Live, stop: asyncio.Event) -> Doors | None:
        """None if it is stopped first."""
        for attempt in count():
            if self._try() or stop.is_set():
                break
            if attempt == _QUIET_ATTEMPTS:
                log.warning("the world runs, but nobody can come in yet: %s", self.refusal)
            with suppress(TimeoutError):
                await asyncio.wait_for(until(live, stop), POLL_S)
        return self.doors

    def release(self) -> None:
        self._held.close()
        self.doors = None

    def _try(self) -> bool:
        try:
            self.doors = self.doors or self._held.enter_context(Doors(door_options(self._args)))
        except BadInput as error:
            self.refusal = error
        return self.doors is not None


async def _serve(
    console: Console,
    args: Namespace,
    store: Store,
    rules: Rules | None,
    ports: _Ports,
    standby: Standby | None,
    policy: Policy | None,
) -> bool:
    """Whether it was ever the writer."""
    stop, claim = stop_on_signals(), None
    if standby is not None:
        if ports.refusal is not None:
            cause = str(ports.refusal).partition(";")[
                0
            ]  # without its advice, since the writer may be the cause
            console.note(
                f"If it took over now, it would have to wait: {cause}. That is usual on the writer's host."
            )
        console.note(f"standing by (at event {standby.state.position:,})")
        if (claim := await standby.wait(stop)) is None:
            return False
    elif rules is None and store.log.head().position == 0:
        rules = Rules.read(DEFAULT_WORLD)
    watched = (rules or Files.reread(store)).origin if args.watch else None
    async with (
        go_live(store, "serve", rules, args.seed, claim) as live,
        serving(live, args.tick_seconds, not args.no_throttle, watched, policy) as hub,
    ):
        if doors := await ports.wait(live, stop):
            async with doors.open(hub) as advice:
                state = live.writer.state
                where = f"{world_name(state)}, at event {state.position:,} and tick {state.tick:,}"
                console.end_progress()
                console.emit({"ready": True, "urls": doors.urls}, f"ready {' '.join(doors.urls)} ({where})")
                for line in advice:
                    console.note(line)
                console.flush()
                await until(live, stop)
    return True
