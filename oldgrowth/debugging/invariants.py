"""Checking a world's invariants as its events go by."""

import traceback
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial

from oldgrowth.debugging.places import place_in
from oldgrowth.engine.engine import Engine, Overrun
from oldgrowth.entities.view import Reading, WorldView
from oldgrowth.log.events import Event
from oldgrowth.rules.records import Invariant
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.state import ADMIN_NUMBER, State


@dataclass(frozen=True)
class Breach:
    """An invariant that does not hold just after an event. One that `is_crash` could not say whether it does."""

    invariant: str
    position: int
    reason: str
    where: str
    is_crash: bool = False

    def __str__(self) -> str:
        how = "crashed" if self.is_crash else "broke"
        return f"the invariant {self.invariant} {how} at event {self.position}: {self.reason} ({self.where})"


def breach_of(invariant: Invariant, rulebook: Rulebook, world: WorldView, position: int) -> Breach | None:
    """A rule that returns nothing has held. Any other false value is a failure, since `a and b` may give 0."""
    breach = partial(Breach, invariant.name, position)
    declared_at = rulebook.places["invariant", invariant.name]
    try:
        result = invariant.check(world)
        if isinstance(result, Iterable):
            raise TypeError(
                f"it returned a {type(result).__name__}; return True or False, as all(...) does, or assert"
            )
        return None if result is None or result else breach(f"it returned {result!r}", declared_at)
    except AssertionError as error:
        line = traceback.extract_tb(error.__traceback__)[-1].line
        return breach(str(error) or line or "an assertion failed", place_in(error) or declared_at)
    except (Exception, SystemExit, Overrun) as error:
        return breach(f"{type(error).__name__}: {error}", place_in(error) or declared_at, True)


class Monitor:
    """Asks each invariant again whenever an event changes something that it read.

    `run` is given each such check to call, and may put a limit on its time.
    """

    def __init__(
        self,
        state: State,
        rulebook: Rulebook,
        kinds: Collection[str] = (),
        run: Callable[[str, Callable[[], Breach | None]], Breach | None] = lambda name, check: check(),
    ) -> None:
        self.rulebook, self._state, self._run = rulebook, state, run
        self.readings = {name: Reading(state, rulebook, kinds) for name in rulebook.invariants}
        self.broken: dict[str, Breach] = {}
        for name in self.readings if state.position else ():
            self._check(name)

    def after(self, event: Event) -> list[Breach]:
        """Those that held before it, and do not now."""
        found = [
            self._check(name)
            for name, reading in self.readings.items()
            if reading.is_outdated_by(event) or event.position == 1
        ]
        return [breach for breach in found if breach]

    def _check(self, name: str) -> Breach | None:
        world, invariant = self.readings[name].begin(), self.rulebook.invariants[name]
        breach = self._run(name, partial(breach_of, invariant, self.rulebook, world, self._state.position))
        was_broken = self.broken.pop(name, None) is not None
        if breach is not None:
            self.broken[name] = breach
        return None if was_broken else breach


class EngineMonitor:
    """Follows an engine, under whichever rules it has, and reports each invariant as it breaks."""

    def __init__(self, engine: Engine, on_breach: Callable[[Breach], None]) -> None:
        self._engine, self._on_breach = engine, on_breach
        self.restart()

    def restart(self) -> None:
        """After the state has moved without an event, as it does when a supposition ends."""
        engine = self._engine
        self._monitor = Monitor(engine.state, engine.scope.rulebook, run=self._interruptibly)

    @property
    def broken(self) -> dict[str, Breach]:
        return self._monitor.broken

    def after(self, event: Event) -> None:
        if self._monitor.rulebook is self._engine.scope.rulebook:
            breaches = self._monitor.after(event)
        else:
            known = self.broken
            self.restart()
            breaches = [breach for name, breach in self.broken.items() if name not in known]
        for breach in breaches:
            self._on_breach(breach)

    def _interruptibly(self, name: str, check: Callable[[], Breach | None]) -> Breach | None:
        engine = self._engine
        try:
            return engine.interruptibly(ADMIN_NUMBER, f"(invariant {name})", check)
        except Overrun as error:  # it came again, while the first was being reported
            where = engine.scope.rulebook.places["invariant", name]
            return Breach(name, engine.state.position, f"Overrun: {error}", where, is_crash=True)
