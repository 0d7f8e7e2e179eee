"""Events, their stored form, and the fold that rebuilds state from them without any rules."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from oldgrowth.log.chronicle import STORY, Story, remember
from oldgrowth.state.changes import Change
from oldgrowth.state.state import State

FORMAT = 1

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


class NewerFormat(Exception):
    """An event written by a later release."""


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

    def body(self, time_us: int) -> bytes:
        fields = list(self[:14])
        fields[3] = time_us
        return orjson.dumps(fields, default=tuple)

    def words(self) -> bytes | None:
        if self.line is None and self.traceback is None:
            return None
        return orjson.dumps(self[14:])

    def deed(self) -> bytes:
        """What a re-run must reproduce: everything but prose and the wall clock."""
        deed = (self.tick, self.actor, self.verb, self.outcome, self.changes)
        return orjson.dumps(deed, default=tuple, option=orjson.OPT_SORT_KEYS)


def parse(body: bytes) -> list[Any]:
    """An event's fields as a bare list, which is all that the fold needs."""
    fields: list[Any] = orjson.loads(body)
    if fields[0] != FORMAT:
        raise NewerFormat(f"an event has format {fields[0]}, from a newer release; upgrade Oldgrowth")
    return fields


def decode(body: bytes, words: bytes | None = None) -> Event:
    fields = parse(body)
    fields[11] = [Change(*change) for change in fields[11]]
    return Event(*fields, *(orjson.loads(words) if words else ()))


def story_of(event: Sequence[Any]) -> Story | None:
    is_told = event[7] == DONE and STORY in event[10]
    return Story(event[1], event[2], *event[10][STORY]) if is_told else None


def fold(state: State, event: Sequence[Any]) -> None:
    """Moves a state past one event."""
    for change in event[11]:
        state.apply(change)
    count(state, event)


def count(state: State, event: Sequence[Any]) -> None:
    """Moves the counters and the chronicle past an event whose changes are in place."""
    state.position, state.tick = event[1], event[2]
    if event[4] != INPUT:
        if event[7] == DONE:
            state.count_act(event[5])
            if STORY in event[10] and (story := story_of(event)):
                remember(state, story)
    elif event[6] == RULES:
        state.fingerprint = event[10]["fingerprint"]
