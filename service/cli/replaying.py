"""Commands that run history again: replay and verify."""

import asyncio
import logging
import pdb
import re
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

import uvloop

from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.engine import Output
from oldgrowth.log import events
from oldgrowth.log.events import Event
from oldgrowth.state.state import State
from projections.audit import Filter
from service.cli.console import Console
from service.cli.context import Context
from service.cli.display import difference_line
from service.cli.parser import Commands, number, text, whole
from service.errors import BadInput
from service.history.entities import differences
from service.history.records import audit_record, change_lines, headline
from service.history.rerun import Divergence, Rerun, Trial
from service.history.trail import Trail
from service.history.verify import Fault
from service.history.verify import verify as verify_timeline
from service.history.when import Calendar
from service.writing.rules import Rules
from service.writing.scheduler import Scheduler

_COLUMN_CHARS = 52
_MAX_DIFFERENCES_SHOWN = 20


def declare(commands: Commands) -> None:
    parser = commands.add("replay", replay, runs_rules=True)
    parser.add_argument(
        "--from", dest="since", metavar="WHEN", type=text, help="start just after this moment"
    )
    parser.add_argument("--to", dest="until", metavar="WHEN", type=text, help="end with this moment")
    parser.add_argument("--rules", metavar="WORLD", help="try these rules in place of the recorded ones")
    parser.add_argument(
        "--as", dest="name", metavar="NAME", type=text, help="show what this player typed and read"
    )
    parser.add_argument(
        "--speed", metavar="X", type=number(0.001, 10**12), help="X ticks a second (flat out)"
    )
    parser.add_argument("--pdb", action="store_true", help="open the debugger where a rule crashes")

    parser = commands.add("verify", verify, runs_rules=True)
    parser.add_argument("--jobs", metavar="N", type=whole(1, 256), default=1, help="check in N processes")
    parser.add_argument(
        "--cluster", metavar="ADDRESS", type=text, help="check on the Dask cluster at this address"
    )
    parser.add_argument(
        "--head", metavar="HASH", type=text, help="a head hash from earlier, which must still be there"
    )


def replay(context: Context, args: Namespace) -> int:
    """Run the recorded commands through the rules again, and compare. It writes nothing."""
    console = context.console
    rules = None if args.rules is None else Rules.read(args.rules)
    with context.open() as store:
        after, upto = Calendar(store).span(args.since, args.until)
        trial = None if rules is None else Trial(rules.rulebook, store.state_at(store.log.head().position))
        if trial is not None and (name := world_name(trial.head)) != (other := trial.rulebook.name):
            raise BadInput(f"this history is of the world {name!r}, but {args.rules} declares {other!r}")
        if args.name is not None:
            Trail(store).check_names(Filter(actor=args.name))
        rerun = Rerun(store, after, upto, trial)
        rerun.reader, rerun.on_output = args.name, _Spectator(console, rerun, args.name).watch
        if args.pdb:
            rerun.on_crash = lambda error: _debug(console, error)
        if args.speed is None:
            rerun.run()
        else:
            uvloop.run(_paced(console, rerun.steps(), args.speed, rerun))
        if rerun.divergence is not None:
            _show_divergence(console, rerun.divergence)
        if trial is not None:
            recorded = trial.head if trial.head.position == upto else store.state_at(upto)
            _show_final_differences(console, recorded, rerun.state)

    diverged_at, digest = rerun.divergence and rerun.divergence.position, rerun.state.digest()
    total = rerun.rerun + rerun.restored
    if rerun.skipped:
        console.note(f"{rerun.skipped:,} erased commands after the divergence could not be tried.")
    verdict = f"Diverged at event {diverged_at}" if diverged_at else f"{total:,} events, and no divergence"
    folded = f" (restored, not re-run: {rerun.restored:,})" if rerun.restored and not trial else ""
    record = {"events": total, "digest": digest, "diverged_at": diverged_at, "restored": rerun.restored}
    console.emit(record, f"{verdict}{folded}. Digest {digest}")
    return 1 if diverged_at else 0


async def _paced(console: Console, steps: Iterator[Event], speed: float, rerun: Rerun) -> None:
    """The scheduler lets ticks through, and each event waits for its own."""
    scheduler, ticked = Scheduler(), asyncio.Event()
    allowed: int | None = None

    def allow(ticks: int) -> None:
        nonlocal allowed
        allowed = (allowed or 0) + ticks
        ticked.set()

    try:
        for event in steps:
            if allowed is None:
                allowed = rerun.state.tick
                scheduler.ticks(1 / speed, allow)
            while event.tick > allowed:
                console.flush()
                ticked.clear()
                await ticked.wait()
    finally:
        await scheduler.stop()


class _Spectator:
    """Shows crashes, and what one player typed and read."""

    def __init__(self, console: Console, rerun: Rerun, name: str | None) -> None:
        self._console, self._rerun, self._name = console, rerun, name
        self._is_away = False

    def watch(self, input: Event | None, output: Output) -> None:
        if self._name is not None:
            self._show_reading(input, output)
        for event in output.events:
            if event.outcome == events.ERROR:
                record = {"position": event.position, "tick": event.tick, "traceback": event.traceback}
                self._console.emit(
                    record, f"Event {event.position} crashed: {headline(event)}\n{event.traceback}".rstrip()
                )

    def _show_reading(self, input: Event | None, output: Output) -> None:
        is_theirs = input is not None and input.actor == self._name
        if input is not None and is_theirs:
            self._is_away = input.origin == events.INPUT and input.verb == events.DISCONNECT
        typed = input.line if input is not None and is_theirs else None
        read = "\n".join(
            filter(None, [output.text if is_theirs else "", output.heard().get(self._name or "")])
        )
        if (typed or read) and not self._is_away:
            state = self._rerun.state
            record = {"position": state.position, "tick": state.tick, "command": typed, "text": read}
            self._console.emit(record, "\n".join(filter(None, [typed and f"> {typed}", read])))


def _debug(console: Console, error: BaseException) -> None:
    console.note(f"{type(error).__name__}: {error}\nThe state is as the rule left it. Type c to go on.")
    pdb.post_mortem(error.__traceback__)


def _show_divergence(console: Console, divergence: Divergence) -> None:
    def column(title: str, event: Event | None) -> list[str]:
        lines = (
            ["no event"]
            if event is None
            else [f"tick {event.tick}  {headline(event)}", *change_lines(event.changes)]
        )
        wrapped = [
            part for line in lines for part in textwrap.wrap(line, _COLUMN_CHARS, subsequent_indent="  ")
        ]
        return [title, *wrapped]

    rows = zip_longest(
        column("recorded", divergence.recorded), column("re-run", divergence.rerun), fillvalue=""
    )
    table = [
        f"  {left:<{_COLUMN_CHARS}} {'|' if left == right else '*'} {right}".rstrip() for left, right in rows
    ]
    table[0] = table[0].replace("*", "|")
    rerun = divergence.rerun and {**audit_record(divergence.rerun), "time": None}
    record = {"position": divergence.position, "recorded": audit_record(divergence.recorded), "rerun": rerun}
    console.emit(record, "\n".join([f"Event {divergence.position} is the first that differs:", *table]))


def _show_final_differences(console: Console, recorded: State, rerun: State) -> None:
    tally: Counter[str] = Counter()
    for difference in differences(recorded, rerun):
        if not tally:
            console.say("At the end, the re-run differs from the record:")
        tally[difference["change"]] += 1
        if tally.total() <= _MAX_DIFFERENCES_SHOWN:
            console.emit(difference, f"  {difference_line(difference)}")
    if tally:
        console.say(
            f"In all: {tally['created']:,} more, {tally['destroyed']:,} fewer, {tally['changed']:,} changed."
        )


def verify(context: Context, args: Namespace) -> int:
    """Check the hash chain, every checkpoint, the projections and a re-run."""
    if args.head is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", args.head):
        raise BadInput("--head takes the 64 hexadecimal digits that an earlier `oldgrowth verify` printed")
    logging.getLogger("oldgrowth").setLevel(logging.ERROR)  # a damaged checkpoint is in the report
    with context.open() as store:
        report, position, hash = verify_timeline(store, args.jobs, args.cluster)
        if args.head is not None and store.log.position_of(bytes.fromhex(args.head)) is None:
            lost = "no event has the hash that was kept, so history has been rewritten or cut short by now"
            report.faults.append(Fault(position, lost))
    for fault in report.faults:
        context.console.emit(
            {"position": fault.position, "fault": fault.what}, f"{fault.position}: {fault.what}"
        )
    first_bad = report.faults[0].position if report.faults else None
    record = {"ok": first_bad is None, "first_bad": first_bad, "position": position, "head": hash.hex()}
    record |= {"rerun": report.rerun, "restored": report.restored, "checkpoints": report.checkpoints}
    checked = (
        f"re-run: {report.rerun:,}, only restored: {report.restored:,}, checkpoints: {report.checkpoints:,}"
    )
    verdict = f"ok ({checked})" if first_bad is None else f"NOT ok: the first bad position is {first_bad}"
    context.console.emit(record, f"{verdict}\nhead {hash.hex()} (event {position})")
    return 0 if first_bad is None else 1
