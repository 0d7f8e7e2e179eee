"""What a command can ask of the writer, whether that is this process or a server. By mail it travels as JSON."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar, cast

from eventstore.timelines import Timeline
from oldgrowth.builtin.session import QUIT
from oldgrowth.debugging.explaining import Explainer, accounts_record
from oldgrowth.engine.commands import Shorthand
from oldgrowth.engine.inputs import Command, Join, Role, Undo
from oldgrowth.engine.output import Output
from oldgrowth.errors import WorldError
from oldgrowth.log.events import DONE
from oldgrowth.rules.tables import Showing
from oldgrowth.state.changes import Change
from oldgrowth.state.undo import Repair
from oldgrowth.worldfiles.source import Source
from service.control.scripts import result_of
from service.errors import BadInput
from service.limits import SLICE_S
from service.writing.live import Live, reading
from service.writing.rules import Files

Json = Mapping[str, Any]
# Among the arguments of a command's events: how to tell later whether it was done.
RECEIPT = "$receipt"


def writer_address(timeline: Timeline, epoch: int) -> str:
    """Each writer has an address of its own, so one that was replaced cannot read its successor's mail."""
    return f"writer_{timeline.id}_{epoch}"


@dataclass(frozen=True)
class Request(ABC):
    op: ClassVar[str]  # its name in the mail

    @abstractmethod
    async def perform(self, live: Live) -> Json:
        """The answer may be shown once the writer has settled. Raises BadInput. Only a reload, rows or an undo wait."""

    def as_json(self) -> Json:
        return {"op": self.op, **vars(self)}


@dataclass(frozen=True)
class Do(Request):
    op = "do"
    actor: str
    line: str
    dry_run: bool = False
    receipt: str | None = None
    explain: bool = False

    async def perform(self, live: Live) -> Json:
        command, state = Command(self.actor, self.line), live.writer.state
        if self.dry_run:
            return await _rehearse(live, command, self.explain)
        writer, welcome = live.writer, live.ensure_actor(self.actor)
        answer: asyncio.Future[Output] = asyncio.get_running_loop().create_future()

        def at_once(output: Output) -> None:
            output.text = "\n".join(filter(None, [welcome, output.text]))
            if self.receipt:
                self._stamp(output)

        with reading(state, self.actor):
            output = writer.submit(command, answer.set_result, at_once)
        if writer.is_deferred(output):
            either: list[asyncio.Future[Any]] = [answer, writer.task]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            await writer.settled()  # it raises if the writer has failed
            output = answer.result()
        return result_of(command, state.tick, (), output)

    def _stamp(self, output: Output) -> None:
        for event in output.events:
            cast(dict[str, Any], event.args)[RECEIPT] = self.receipt


async def _rehearse(live: Live, command: Command, explain: bool) -> Json:
    engine, explainer = live.writer.engine, Explainer(lambda act, intention: True)
    live.check_actor(command.actor)
    with engine.supposing(), reading(engine.state, command.actor):
        if engine.find(command.actor) is None:
            engine.submit(Join(command.actor))
        with explainer.attached(engine) if explain else nullcontext():
            output = engine.submit(command)
    if isinstance(output.request, Shorthand):
        return await _rehearse(live, await live.writer.in_full(command, output.request), explain)
    tick, changes = engine.state.tick, [change for event in output.events for change in event.changes]
    explained = (
        {"intentions": accounts_record(explainer.accounts), "left_out": explainer.left_out} if explain else {}
    )
    if isinstance(output.request, Showing):
        output.add_to_reply(await live.tables.text_of(output.request))
    elif isinstance(output.request, str) and output.request != QUIT:
        output.text = "That cannot be rehearsed here. For a reload, use `oldgrowth reload --dry-run`."
    if output.kept_events():
        await live.writer.settled()
        output = await asyncio.to_thread(live.writer.reveal, output)
    return {**result_of(command, tick, (), output), "changes": changes, **explained}


@dataclass(frozen=True)
class Reload(Request):
    op = "reload"
    files: Mapping[str, str]
    origin: str | None
    prune: bool = False
    force: Sequence[str] = ()

    async def perform(self, live: Live) -> Json:
        try:
            account = await live.reloader.reload(
                Files(Source(self.files), self.origin, self.prune, self.force).load
            )
        except WorldError as error:
            raise BadInput(f"the old rules stay: {error}") from None
        return {**account, "position": live.writer.state.position}


@dataclass(frozen=True)
class SetRole(Request):
    op = "role"
    name: str
    role: str
    granted: bool

    async def perform(self, live: Live) -> Json:
        output = live.writer.submit(Role(self.name, self.role, self.granted))
        if output.outcome != DONE:
            raise BadInput(output.text)
        return {}


@dataclass(frozen=True)
class CheckActor(Request):
    op = "check_actor"
    name: str

    async def perform(self, live: Live) -> Json:
        live.check_actor(self.name)
        return {}


@dataclass(frozen=True)
class EnsureActor(Request):
    op = "ensure_actor"
    name: str

    async def perform(self, live: Live) -> Json:
        live.ensure_actor(self.name)
        return {}


@dataclass(frozen=True)
class UndoEach(Request):
    """A slice at a time, so that players have their turns. The first that is done numbers the operation."""

    op = "undo"
    by: str
    operation: int | None
    undos: Sequence[tuple[Json, Sequence[Sequence[Any]], str | None]]  # details, repairs, place

    async def perform(self, live: Live) -> Json:
        writer, operation, conflicts = live.writer, self.operation, []
        slice_began = time.perf_counter()
        for details, rows, place in self.undos:
            number = operation or writer.state.position + 1
            repairs = [Repair(Change(*change), needs) for change, needs in rows]
            output = writer.submit(Undo({**details, "operation": number}, repairs, place, self.by))
            conflicts.append(None if output.outcome == DONE else output.text)
            if output.outcome == DONE:
                operation = number
            if time.perf_counter() - slice_began > SLICE_S:
                await asyncio.sleep(0)
                slice_began = time.perf_counter()
        return {"conflicts": conflicts, "operation": operation}


_REQUESTS = {request.op: request for request in Request.__subclasses__()}


def request_from(message: Json) -> Request:
    values = dict(message)
    try:
        make: Callable[..., Request] = _REQUESTS[values.pop("op")]
        return make(**values)
    except (KeyError, TypeError):
        raise BadInput("the running server is from another release; restart it") from None
