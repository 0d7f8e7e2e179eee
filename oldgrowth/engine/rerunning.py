"""An engine that follows a record. It runs the rules, and wherever they give something else, the record wins.

So after each event its state is the recorded one, and one difference does not spoil the events after it.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from oldgrowth import limits
from oldgrowth.engine.act import Act
from oldgrowth.engine.cycle import notify
from oldgrowth.engine.engine import Engine, Overrun
from oldgrowth.engine.intentions import Intention
from oldgrowth.engine.output import Output
from oldgrowth.log.events import COMMAND, INPUT, TURN, Event
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.state import State


@dataclass(frozen=True)
class Difference:
    """`rerun` is None if the re-run had no such event. If `is_extra`, it had one more, before the recorded one."""

    recorded: Event
    rerun: Event | None
    is_extra: bool = False

    @property
    def position(self) -> int:
        return self.recorded.position


class Rerunner(Engine):
    """Tell it what to `expect`, then `submit` or `advance`, and then let it `catch_up`."""

    def __init__(self, state: State, rulebook: Rulebook, on_difference: Callable[[Difference], None]) -> None:
        super().__init__(state, rulebook)
        self._on_difference = on_difference
        self._expected: deque[Event] = deque()
        self._following: Event | None = None
        self._passed: Event | None = None  # an expected event whose intention has come and made none

    def expect(self, events: Sequence[Event], following: Event | None) -> None:
        """All the events of one input or one tick, and the event after them.

        With none after, the record may have been cut short there, and anything more is dropped without remark.
        """
        self._expected, self._following = deque(events), following

    def catch_up(self) -> None:
        """Folds the expected events that did not come."""
        self._fold_missing(len(self._expected))

    def restart(self) -> None:
        """Works out afresh which timers are due, as the first writer of a fork did."""
        self._schedule.rebuild()

    def _perform(self, act: Act, intention: Intention) -> None:
        """An intention that the watchdog cut short is aborted again without being run, however fast this machine is."""
        if self._expected and TURN in (logged := self._expected[0]).args:
            here = self.state.tick, intention.origin, act._actor_name, self._turn
            if (logged.tick, logged.origin, logged.actor, logged.args[TURN]) == here:
                act.verb, self._has_overrun = logged.verb, True
                raise Overrun(
                    f"the rule ran too long when this was recorded:\n{logged.traceback or ''}".strip()
                )
        super()._perform(act, intention)

    def _resolve(self, intention: Intention, output: Output, room: int = limits.MAX_FOLLOW_UPS) -> Act:
        expected = self._expected
        restore = None if intention.series is None else intention.series.savepoint()
        self._turn += 1
        act, event = self._attempt(intention, room)
        if event is None:
            if expected and _identity(expected[0]) == self._identity_of(intention, act):
                self._passed = expected[0]
            notify(act, intention, intention.cause, output)
            return act
        if expected and event.effect() == expected[0].effect():
            expected.popleft()
            self._count(event)
        else:
            event = event._replace(changes=list(event.changes))
            self.scope.journal.rollback()
            index = self._index_of(event)
            if index is None:
                if recorded := expected[0] if expected else self._following:
                    self._on_difference(Difference(recorded, event, is_extra=True))
                act._discard_output()
                return act
            if index:
                # It was tried too soon, from a state that lacked the events before its own.
                self._fold_missing(index)
                act._discard_output()
                if restore is not None:
                    restore()
                return self._resolve(intention, output, room) if self._still_stands(intention) else act
            self._on_difference(Difference(expected[0], event))
            self.fold(expected.popleft())
            if all(later.cause != event.position for later in expected):
                act._follow_ups.clear()
        output.events.append(event)
        notify(act, intention, event.position, output)
        return act

    def _index_of(self, event: Event) -> int | None:
        """How many of the expected events come before the place of this one. None: it has no place."""
        if event.origin in (COMMAND, INPUT):
            return 0
        wanted = _identity(event)
        index = next((i for i, each in enumerate(self._expected) if _identity(each) == wanted), None)
        return 1 if index is None and self._expected and self._expected[0] is self._passed else index

    def _identity_of(self, intention: Intention, act: Act) -> tuple[object, ...]:
        return self.state.tick, intention.origin, act._actor_name, act.verb, intention.cause

    def _fold_missing(self, count: int) -> None:
        for _ in range(count):
            self._on_difference(Difference(self._expected[0], None))
            self.fold(self._expected.popleft())


def _identity(event: Event) -> tuple[object, ...]:
    """What tells one intention from another, whatever came of it."""
    return event.tick, event.origin, event.actor, event.verb, event.cause
