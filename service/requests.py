"""What a command can ask of the writer, whether that is this process or a server. Both sides are JSON."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from eventstore.timelines import Timeline
from oldgrowth.engine.engine import Output
from oldgrowth.engine.events import DONE
from oldgrowth.engine.inputs import Command, Join, Role, Undo
from oldgrowth.engine.session import RELOAD
from oldgrowth.errors import WorldError
from oldgrowth.state.changes import Change
from oldgrowth.state.state import State
from oldgrowth.state.undo import Step
from oldgrowth.worldfiles.source import Source
from service.errors import BadInput
from service.live import Live
from service.rules import Files
from service.scripts import result_of

Json = Mapping[str, Any]
# In a request, and then among the arguments of its events: how to tell later whether it was done.
RECEIPT = "$receipt"


def desk_address(timeline: Timeline, epoch: int) -> str:
    """Each writer has an address of its own, so one that was replaced cannot read its successor's mail."""
    return f"writer_{timeline.id}_{epoch}"


def _do(live: Live, request: Json) -> Json | Awaitable[Json]:
    command, engine = Command(request["actor"], request["line"]), live.writer.engine
    if not request["dry_run"]:
        live.ensure_actor(command.actor)
        answers: list[Output] = []

        def stamp(output: Output) -> None:
            for event in output.events:
                cast(dict[str, Any], event.args)[RECEIPT] = request[RECEIPT]

        with _reading(engine.state, command.actor):
            output = live.writer.submit(command, answers.append, stamp if request.get(RECEIPT) else None)

        async def reloaded() -> Json:
            await live.reloader.finished()
            await live.writer.settled()
            return result_of(command, engine.state.tick, (), answers[0])

        return reloaded() if output.request == RELOAD else result_of(command, engine.state.tick, (), output)
    live.check_actor(command.actor)
    with engine.supposing(), _reading(engine.state, command.actor):
        if engine.find(command.actor) is None:
            engine.submit(Join(command.actor))
        output = engine.submit(command)
    changes = [change for event in output.events for change in event.changes]
    return {**result_of(command, engine.state.tick, (), output), "changes": changes}


@contextmanager
def _reading(state: State, name: str) -> Iterator[None]:
    was_reading = name in state.readers
    state.set_reader(name, True)
    try:
        yield
    finally:
        state.set_reader(name, was_reading)


async def _reload(live: Live, request: Json) -> Json:
    files = Files(Source(request["files"]), request["origin"])
    try:
        is_new = await live.reloader.reload(files.load)
    except WorldError as error:
        raise BadInput(f"the old rules stay: {error}") from None
    return {"reloaded": is_new, "position": live.writer.state.position}


def _role(live: Live, request: Json) -> Json:
    output = live.writer.submit(Role(request["name"], request["role"], request["granted"]))
    if output.outcome != DONE:
        raise BadInput(output.text)
    return {}


def _check_actor(live: Live, request: Json) -> Json:
    live.check_actor(request["name"])
    return {}


def _ensure_actor(live: Live, request: Json) -> Json:
    live.ensure_actor(request["name"])
    return {}


def _undo(live: Live, request: Json) -> Json:
    conflicts = []
    for positions, steps, place in request["undos"]:
        undo = Undo(
            positions, [Step(Change(*change), *rest) for change, *rest in steps], place, request["by"]
        )
        output = live.writer.submit(undo)
        conflicts.append(None if output.outcome == DONE else output.text)
    return {"conflicts": conflicts}


_HANDLERS: Mapping[str, Callable[[Live, Json], Json | Awaitable[Json]]] = {
    "do": _do,
    "reload": _reload,
    "role": _role,
    "check_actor": _check_actor,
    "ensure_actor": _ensure_actor,
    "undo": _undo,
}


async def perform(live: Live, request: Json) -> Json:
    """The answer may be shown once the writer has settled. Raises BadInput. Only a reload has to wait."""
    if request["op"] not in _HANDLERS:
        raise BadInput("the running server is from another release; restart it")
    answer = _HANDLERS[request["op"]](live, request)
    return await answer if isinstance(answer, Awaitable) else answer
