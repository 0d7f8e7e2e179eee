"""The fold: how events move a state. It runs no rules.

Changes hold all that is in the digest. The rest of what a rule can read is a function of the events, and `count`
is that function: docs/formats.md states it.
"""

from oldgrowth.log.chronicle import RECALLED, RETRACTED, STORY, remember, revise
from oldgrowth.log.events import DONE, INPUT, RULES, Event
from oldgrowth.state.state import State


def fold(state: State, event: Event) -> None:
    """Moves a state past one event."""
    for change in event.changes:
        state.apply(change)
    count(state, event)


def count(state: State, event: Event) -> None:
    """Moves the counters and the chronicle past an event whose changes are in place."""
    state.position, state.tick = event.position, event.tick
    if event.origin != INPUT:
        if event.outcome == DONE:
            state.count_act(event.actor)
            if STORY in event.args and (story := event.story()):
                remember(state, story)
    elif event.verb == RULES:
        state.fingerprint = event.args["fingerprint"]
    elif event.outcome == DONE and (RETRACTED in event.args or RECALLED in event.args):
        revise(state, event.args.get(RETRACTED, ()), event.args.get(RECALLED, ()))
