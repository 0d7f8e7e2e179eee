"""Scripts: commands and waits, read whole and checked before any of it runs."""

import asyncio
import re
import time
from codecs import BOM_UTF32_BE
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from oldgrowth.engine.inputs import Command, check_player_name
from oldgrowth.engine.output import Output
from oldgrowth.errors import StateError
from oldgrowth.language.plain import plain_line
from oldgrowth.state.positions import ADMIN
from oldgrowth.text import decode
from service.errors import BadInput
from service.limits import MAX_WAIT_TICKS
from service.writing.live import Live

T = TypeVar("T")
_WAIT = re.compile(r"wait\s+([0-9]{1,15}|[0-9]{1,3}(?:[,_][0-9]{3}){1,4})", re.IGNORECASE)
_STEPS_PER_BREATH = 200
_TURN_S = 0.1


@dataclass(frozen=True)
class ScriptLine:
    where: str
    step: Command | int  # or so many ticks to wait


def parse_script(data: bytes, name: str) -> list[ScriptLine]:
    lines: list[ScriptLine] = []
    spellings: dict[str, str] = {}
    if b"\0" in data[:2] and data[:4] != BOM_UTF32_BE:
        raise BadInput(f"{name} looks like UTF-16 with no byte order mark; save it as UTF-8")
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", decode(data)), 1):
        text, where = raw.strip().strip("\ufeff\x1a"), f"{name}, line {number}"
        if not text or text.startswith("#"):
            continue
        actor, _, line = (part.strip() for part in text.partition(":"))
        if wait := _WAIT.fullmatch(text):
            ticks = int(wait[1].replace(",", ""))
            if ticks > MAX_WAIT_TICKS:
                raise BadInput(f"{where}: a wait may be {MAX_WAIT_TICKS:,} ticks at most")
            lines.append(ScriptLine(where, ticks))
        elif line:
            try:
                if actor != ADMIN:
                    check_player_name(actor)
            except StateError as error:
                raise BadInput(f"{where}: {error}") from None
            if spellings.setdefault(actor.casefold(), actor) != actor:
                raise BadInput(
                    f"{where}: {actor!r} was {spellings[actor.casefold()]!r} above; write it one way"
                )
            lines.append(ScriptLine(where, Command(actor, line)))
        else:
            raise BadInput(f"{where}: {plain_line(text)[:60]!r} is neither `NAME: COMMAND` nor `wait TICKS`")
    return lines


def result_of(command: Command, tick: int, others: tuple[str, ...], output: Output) -> dict[str, Any]:
    heard = output.heard()
    return {
        "actor": command.actor,
        "command": plain_line(command.line),
        "outcome": output.outcome,
        "tick": tick,
        "text": output.text,
        "heard": {name: heard.get(name, "") for name in others if name != command.actor},
        "seen": output.seen or [],
    }


async def run_script(
    live: Live,
    lines: list[ScriptLine],
    on_result: Callable[[dict[str, Any]], None],
    on_wait: Callable[[Output], None],
    stop: asyncio.Event,
) -> None:
    """Runs flat out while batches commit behind it. Each result is reported once it is durable."""
    writer, state, turned_at = live.writer, live.writer.state, time.monotonic()

    async def let_loop_turn() -> None:
        """However slow the steps are, the writer must keep its lease, and Ctrl-C must be heard."""
        nonlocal turned_at
        if time.monotonic() > turned_at + _TURN_S:
            await asyncio.sleep(0)
            turned_at = time.monotonic()

    cast = {line.step.actor: line for line in reversed(lines) if isinstance(line.step, Command)}
    for name, line in cast.items():
        _at(line, live.check_actor, name)
        state.set_reader(name, name != ADMIN)
        await let_loop_turn()
    present = tuple(name for name in sorted(cast) if name != ADMIN and state.find(name))

    def report(command: Command, tick: int, others: tuple[str, ...], welcome: str, output: Output) -> None:
        output.text = "\n".join(filter(None, [welcome, output.text]))
        on_result(result_of(command, tick, others, output))

    async def breathe() -> None:
        await (writer.settled() if writer.is_behind else asyncio.sleep(0))
        await live.checkpointer.take_if_due()

    for index, line in enumerate(lines):
        await let_loop_turn()
        if stop.is_set():
            return
        if isinstance(line.step, Command):
            actor, welcome = line.step.actor, ""
            if not state.find(actor) or (actor not in present and actor != ADMIN):
                welcome = _at(line, live.ensure_actor, actor)
                present = tuple(sorted({*present, actor}))
            if writer.is_deferred(
                writer.submit(line.step, partial(report, line.step, state.tick, present, welcome))
            ):
                await writer.answered()
        else:
            end = state.tick + line.step
            while state.tick < end and not stop.is_set():
                writer.advance(end - state.tick, on_wait)
                if state.tick < end:
                    live.store.meter("Passing time", line.step - (end - state.tick), line.step)
                    await breathe()
        if index % _STEPS_PER_BREATH == _STEPS_PER_BREATH - 1:
            live.store.meter("Running the script", index + 1, len(lines))
            await breathe()


def _at(line: ScriptLine, check: Callable[[str], T], name: str) -> T:
    try:
        return check(name)
    except BadInput as error:
        raise BadInput(f"{line.where}: {error}") from None
