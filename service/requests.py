"""What a command can ask of the writer, whether that is this process or a server. Both sides are JSON."""

from collections.abc import Callable, Mapping
from typing import Any

from oldgrowth.engine.events import DONE
from oldgrowth.engine.inputs import Command, Role, Undo
from oldgrowth.state.changes import Change
from oldgrowth.state.undo import Step
from service.errors import BadInput
from service.live import Live
from service.scripts import result_of

Json = Mapping[str, Any]


def _do(live: Live, request: Json) -> Json:
    command, state = Command(request["actor"], request["line"]), live.writer.state
    live.ensure_actor(command.actor)
    was_reading = command.actor in state.readers
    state.set_reader(command.actor, True)
    try:
        return result_of(command, state.tick, (), live.writer.submit(command))
    finally:
        state.set_reader(command.actor, was_reading)


def _role(live: Live, request: Json) -> Json:
    output = live.writer.submit(Role(request["name"], request["role"], request["granted"]))
    if output.outcome != DONE:
        raise BadInput(output.text)
    return {}


def _check_actor(live: Live, request: Json) -> Json:
    live.check_actor(request["name"])
    return {}


def _undo(live: Live, request: Json) -> Json:
    conflicts = []
    for positions, steps, place in request["undos"]:
        undo = Undo(positions, [Step(Change(*change), incidental) for change, incidental in steps], place)
        output = live.writer.submit(undo)
        conflicts.append(None if output.outcome == DONE else output.text)
    return {"conflicts": conflicts}


_HANDLERS: Mapping[str, Callable[[Live, Json], Json]] = {
    "do": _do,
    "role": _role,
    "check_actor": _check_actor,
    "undo": _undo,
}


def perform(live: Live, request: Json) -> Json:
    """The answer may be shown once the writer has settled. Raises BadInput."""
    if request["op"] not in _HANDLERS:
        raise BadInput("the running server is from another release; restart it")
    return _HANDLERS[request["op"]](live, request)
