"""From a logged command or input, back to what was submitted."""

from collections.abc import Callable

from oldgrowth.builtin.moderation import Lapse
from oldgrowth.engine.inputs import Clock, Command, Connect, Disconnect, Input, Join, Role, Undo
from oldgrowth.log.events import COMMAND, INPUT, RULES, TURN, UNDO, Event
from oldgrowth.state.undo import Repair

_PLAIN: dict[str, Callable[..., Input]] = {
    each.verb: each for each in (Clock, Join, Connect, Disconnect, Role, Lapse)
}


def is_submitted(event: Event) -> bool:
    """Whether it came from outside, and not from the rules."""
    return event.origin in (COMMAND, INPUT)


def is_adoption(event: Event) -> bool:
    return event.origin == INPUT and event.verb == RULES


def input_of(event: Event) -> Command | Input | None:
    """For any but an adoption of rules. None for a command whose words were erased."""
    if event.origin == COMMAND:
        return None if event.line is None else Command(event.actor, event.meant or event.line, literal=True)
    if event.verb == UNDO:
        return Undo(event.args, [Repair(change) for change in event.changes], event.place, event.actor)
    return _PLAIN[event.verb](
        **{key: value for key, value in event.args.items() if key not in ("player", TURN)}
    )
