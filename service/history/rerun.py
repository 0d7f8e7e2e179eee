"""Re-running history: the logged inputs go to an engine again, and what comes out is compared with the log.

Some events are folded instead, and counted as restored: a command whose words were erased, a stretch that
another engine (release, Python or platform) recorded, and the rest of a tick that the range starts inside.
An intention that the watchdog cut short is aborted again without being run, however fast this machine is.

A **trial** runs history under other rules. Their kinds and code take over at once. Declarations that history
applied arrive as they were recorded; new ones get entity numbers out of history's way, so that adding a
heron does not rename every later stump. After its first divergence, a trial goes on with the inputs alone.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass

from eventstore.errors import DamagedLog
from eventstore.log import CHUNK_EVENTS, Log
from oldgrowth.engine.adoption import Adopt
from oldgrowth.engine.engine import TURN, Engine, Output
from oldgrowth.engine.inputs import Clock, Command, Connect, Disconnect, Input, Join, Role, Undo
from oldgrowth.errors import WorldError
from oldgrowth.log import events
from oldgrowth.log.events import COMMAND, INPUT, Event
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.system import System
from oldgrowth.state.state import ADMIN_NUMBER, State
from oldgrowth.state.undo import Reversal
from oldgrowth.worldfiles.loader import load
from oldgrowth.worldfiles.source import engine_fingerprint
from service.history.reading import event_of, events_between
from service.store import Store, Untrusted
from service.writing.watchdog import watching

_PLAIN_INPUTS: dict[str, Callable[..., Input]] = {i.verb: i for i in (Clock, Join, Connect, Disconnect, Role)}
_SPARE_NUMBERS = 3 << 30
_NO_RULES = Rulebook(System(""))


@dataclass(frozen=True)
class Divergence:
    position: int
    recorded: Event
    rerun: Event | None  # None: the re-run had no event here


@dataclass(frozen=True)
class Trial:
    rulebook: Rulebook
    head: State  # the world as it is now, which knows every declaration that history has applied


class _Overruns:
    """Reads ahead of the re-run, since the engine does a whole tick before any of its events is compared."""

    def __init__(self, log: Log) -> None:
        self._log, self._span = log, range(0)
        self._found: dict[int, Event] = {}

    def at(self, position: int) -> Event | None:
        if position not in self._span:
            self._span, self._found = range(position, position + CHUNK_EVENTS), {}
            for row in self._log.containing(TURN.encode(), position - 1, self._span[-1]):
                with suppress(DamagedLog):  # which the re-run will come to in its turn
                    if TURN in (event := event_of(row)).args:
                        self._found[row[0]] = event
        return self._found.get(position)


class Rerun:
    def __init__(self, store: Store, after: int, upto: int, trial: Trial | None = None) -> None:
        self.after, self.upto = after, upto
        self.rerun = self.restored = self.skipped = 0
        self.divergence: Divergence | None = None
        # Called with each input that is submitted (None for the passing of time), and what came of it.
        self.on_output: Callable[[Event | None, Output], None] = lambda event, output: None
        self.on_crash: Callable[[BaseException], None] | None = None
        self.reader: str | None = None
        self.may_skip_untrusted = False
        self._store, self._trial = store, trial.rulebook if trial else None
        self._produced: deque[Event] = deque()
        self._is_foreign = False
        self._is_folding = True  # until the engine call that is under way has ended
        self._branches = {segment.after for segment in store.timeline.segments}
        self._ever_declared = _declared(trial.head) if trial else set()

    def steps(self) -> Iterator[Event]:
        """Does the work, yielding each logged event just before it is dealt with."""
        self._start(self._store.state_at(self.after))
        with watching(lambda: self._engine):
            yield from self._steps()

    def _steps(self) -> Iterator[Event]:
        for event in events_between(self._store.log, self.after, self.upto):
            yield event
            if self.divergence is None:
                self._compare(event)
                if self.divergence is not None and self._trial is None:
                    return
            else:
                self._drift(event)
            if event.position % 1_000 == 0:
                self._store.meter("Replaying", event.position - self.after, self.upto - self.after)
        if self.divergence is None:
            # The range may end inside a tick, which the engine has already finished.
            for extra in reversed(self._produced):
                for change in reversed(extra.changes):
                    self.state.apply(change.inverse())

    def run(self) -> None:
        deque(self.steps(), maxlen=0)

    def _start(self, state: State) -> None:
        self.state = state
        self._produced.clear()
        if self.reader is not None:
            state.set_reader(self.reader, True)
        self._engine = Engine(state, _NO_RULES)
        if self._trial is None:
            self._engine.overrun_at = _Overruns(self._store.log).at
        self._engine.on_crash = self.on_crash
        if state.position and self._trial is not None:
            self._overlay(self._trial)
        elif state.position:
            self._engine.scope.adopt(self._rules_of(dict(state.fingerprint)) or _NO_RULES)

    def _rules_of(self, fingerprint: dict[str, str]) -> Rulebook | None:
        """None if history under these rules can only be folded."""
        self._is_foreign = True
        if not engine_fingerprint().items() <= fingerprint.items():
            return None
        try:
            source = self._store.source(fingerprint["source"])
        except Untrusted:
            if self.may_skip_untrusted:
                return None
            raise
        self._is_foreign = False
        return load(source)

    def _compare(self, event: Event) -> None:
        if self._produced and event.position - 1 in self._branches:
            # The fork began inside a tick, and the rest of that tick happened only to its parent.
            self._start(self._store.state_at(event.position - 1))
        is_input = event.origin in (COMMAND, INPUT)
        if is_input or event.tick > self.state.tick:
            self._is_folding = False
        is_rules = event.origin == INPUT and event.verb == events.RULES
        if not (self._produced or self._is_folding):
            if not self._is_foreign:
                self._advance_to(event.tick)
            if is_input and not self._produced:
                self._is_folding = not self._submit(event)
        if self._produced or not (self._is_folding or self._is_foreign):
            produced = self._produced.popleft() if self._produced else None
            self.rerun += 1
            if produced is None or produced.deed() != event.deed():
                self.divergence = Divergence(event.position, event, produced)
                if self._trial is not None and is_input and produced and produced.origin != event.origin:
                    self._drift(event)  # time got in first, so the input is still to be submitted
        else:
            self._engine.fold(event)
            self.restored += 1
            if is_rules and self._trial is not None:
                self._overlay(self._trial)

    def _drift(self, event: Event) -> None:
        while self.state.tick < event.tick:
            self._advance_to(event.tick)
            self._produced.clear()
        if event.origin == INPUT and event.verb == events.RULES:
            self._overlay_all()
        elif event.origin in (COMMAND, INPUT) and not self._submit(event):
            self.skipped += 1
        self._produced.clear()

    def _advance_to(self, tick: int) -> None:
        if tick > self.state.tick:
            self._take(None, self._engine.advance(tick - self.state.tick, 1))

    def _submit(self, event: Event) -> bool:
        """False if the event cannot be re-run."""
        input = self._input_of(event)
        if input is None:
            return False
        # Rules that could be applied then and cannot now give no event, and so a divergence.
        with suppress(WorldError):
            self._take(event, self._engine.submit(input))
        return True

    def _input_of(self, event: Event) -> Command | Input | None:
        if event.origin == INPUT and event.verb == events.RULES:
            rulebook = None if self._trial else self._rules_of(event.args["fingerprint"])
            return Adopt(rulebook, **event.args) if rulebook else None
        if self._is_foreign:
            return None
        if event.origin == COMMAND:
            return (
                None if event.line is None else Command(event.actor, event.meant or event.line, literal=True)
            )
        if event.verb == events.UNDO:
            steps = [Reversal(change.inverse()) for change in reversed(event.changes)]
            return Undo(event.args["events"], steps, event.place, event.actor)
        return _PLAIN_INPUTS[event.verb](
            **{key: value for key, value in event.args.items() if key not in ("player", TURN)}
        )

    def _take(self, event: Event | None, output: Output) -> None:
        self._produced += output.events
        self.on_output(event, output)

    def _overlay(self, trial: Rulebook) -> None:
        """Puts the trial's rules in force without an event, leaving the counters as history has them."""
        state, rulebook = self.state, copy(trial)
        is_up_to_date = _declared(state) >= self._ever_declared
        rulebook.declarations = trial.declarations if is_up_to_date else ()
        counters = state.position, state.next_number, state.next_timer
        state.next_number = state.next_timer = _SPARE_NUMBERS
        self._engine.submit(Adopt(rulebook, state.fingerprint))
        state.position, state.next_number, state.next_timer = counters

    def _overlay_all(self) -> None:
        """History's own declarations no longer fit a state that has drifted, so the trial's stand in."""
        assert self._trial is not None
        self._engine.submit(Adopt(self._trial, self.state.fingerprint))


def _declared(state: State) -> set[str]:
    return set(state.values_of(ADMIN_NUMBER)["declared"])
