"""An event: one committed intention."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from oldgrowth.log.chronicle import STORY, Story
from oldgrowth.state.changes import Change

FORMAT = 1  # of the events that this release writes; `codec` reads the earlier ones too

# Outcomes
DONE = "done"
REFUSED = "refused"
ERROR = "error"

# Origins. A re-run submits the first two again, and expects the engine to come up with the rest.
COMMAND = "command"
INPUT = "input"
TIMER = "timer"
FOLLOW_UP = "follow-up"

# The verbs of inputs
RULES = "rules"
CLOCK = "clock"
JOIN = "join"
CONNECT = "connect"
DISCONNECT = "disconnect"
ROLE = "role"
UNDO = "undo"
INPUT_VERBS = (RULES, CLOCK, JOIN, CONNECT, DISCONNECT, ROLE, UNDO)

# The argument by which the event of a rule that ran too long says which intention it was.
TURN = "$turn"


class Event(NamedTuple):
    format: int
    position: int
    tick: int
    time_us: int  # for people; 0 until it is stored, and no rule ever sees it
    origin: str
    actor: str
    verb: str
    outcome: str
    cause: int | None
    place: str | None
    args: Mapping[str, Any]
    changes: Sequence[Change]
    notifications: Sequence[Any]
    reason: str | None  # a refusal's template, or the class of an exception
    # These lie beside the stored event, where they can be erased.
    line: str | None = None
    traceback: str | None = None
    meant: str | None = None  # the line with `it` or `all` spelt out, if it had them

    def effect(self) -> bytes:
        """What a re-run must reproduce: everything but prose and the wall clock."""
        effect = (self.tick, self.actor, self.verb, self.outcome, self.changes)
        return orjson.dumps(effect, default=tuple, option=orjson.OPT_SORT_KEYS)

    def story(self) -> Story | None:
        is_told = self.outcome == DONE and STORY in self.args
        return Story(self.position, self.tick, *self.args[STORY]) if is_told else None
