"""A world in memory, with no database, for tests of a world's rules."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oldgrowth.debugging.invariants import Breach, EngineMonitor, Monitor
from oldgrowth.debugging.moments import resumed, state_from
from oldgrowth.engine.adoption import Adopt
from oldgrowth.engine.commands import Shorthand
from oldgrowth.engine.engine import Engine
from oldgrowth.engine.inputs import Command, Connect, Disconnect, Input, Join, check_new_player, welcome_in
from oldgrowth.engine.merging.plan import Plan, wishes_for
from oldgrowth.engine.output import Output
from oldgrowth.entities.entity import Entity
from oldgrowth.errors import WorldError
from oldgrowth.language.english import suggestion
from oldgrowth.log.codec import decode as decode_event
from oldgrowth.log.codec import encode_body
from oldgrowth.log.events import DONE, ERROR, JOIN, Event
from oldgrowth.log.kept import KEPT, revealer
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.tables import PastEvent, Rows, Showing, written
from oldgrowth.state.state import State
from oldgrowth.text import decode
from oldgrowth.worldfiles.gathering import rulebook_of
from oldgrowth.worldfiles.loader import load
from oldgrowth.worldfiles.source import read_source
from oldgrowth.worldfiles.world import World

__all__ = ["Result", "Simulation"]


@dataclass(frozen=True)
class Result:
    """`outcome` is done, refused or error; `text` is what the actor read, and `heard` what each other did."""

    outcome: str
    text: str
    heard: dict[str, str]
    seen: list[str] | None


class Simulation:
    """`world` is a World, a folder or a bundled name. It starts new, or from a `moment` that was saved to a file.

    A crash in a rule fails the test, with its traceback, and so does an event that breaks an invariant.
    """

    def __init__(
        self,
        world: World | str | os.PathLike[str],
        seed: int = 0,
        *,
        allow_crashes: bool = False,
        allow_breaches: bool = False,
        moment: str | os.PathLike[str] | None = None,
    ) -> None:
        rulebook = _rulebook(world)
        self._allow_crashes, self._allow_breaches = allow_crashes, allow_breaches
        self._breaches: list[Breach] = []
        self._events: list[Event] = []
        self._kept: dict[int, Event] = {}
        if moment is None:
            self._engine = Engine(State(), rulebook)
        elif seed:
            raise WorldError("a saved moment has its own luck; leave out the seed")
        else:
            self._engine = resumed(state_from(decode(Path(moment).read_bytes()), str(moment)), rulebook)
        self._monitor = EngineMonitor(self._engine, self._breaches.append)
        self._engine.on_event = self._note
        if moment is None:
            self._submit(Adopt(rulebook, {}, seed))

    def do(self, actor: str, line: str) -> Result:
        """Types a line. A new name becomes a player; `admin` is the operator."""
        welcome = self._seat(actor)
        return self._submit(Command(actor, line), welcome)

    def connect(self, name: str) -> Result:
        """As when a player logs in."""
        is_first, welcome = self.find(name) is None, self._seat(name)
        return self._submit(Connect(name, is_first), welcome)

    def disconnect(self, name: str) -> Result:
        self._engine.state.set_reader(name, False)
        return self._submit(Disconnect(name))

    def wait(self, ticks: int) -> Result:
        return self._take(self._engine.advance(ticks))

    @contextmanager
    def supposing(self) -> Iterator[None]:
        """Whatever is done, and whatever time passes, within this is taken back at its end."""
        count = len(self._events)
        try:
            with self._engine.supposing():
                yield
        finally:
            del self._events[count:]
            self._monitor.restart()

    def reload(
        self, world: World | str | os.PathLike[str], *, prune: bool = False, force: Sequence[str] = ()
    ) -> list[dict[str, Any]]:
        """Does as `oldgrowth reload` would, and gives its plan. Raises WorldError if they are refused."""
        rulebook = _rulebook(world)
        wishes = wishes_for(self._engine.scope.rulebook, rulebook, prune, force)
        output = self._engine.submit(Adopt(rulebook, {}, merge=wishes))
        self._take(output)
        assert isinstance(output.request, Plan)
        return [edit._asdict() for edit in output.request]

    def breach(self, invariant: str) -> str | None:
        """Why the invariant of that name does not hold just now. None if it does."""
        known = self._engine.scope.rulebook.invariants
        if invariant not in known:
            raise WorldError(f"there is no invariant {invariant!r}.{suggestion(invariant, known)}")
        found = Monitor(self._engine.state, self._engine.scope.rulebook).broken.get(invariant)
        return None if found is None else found.reason

    def rows(self, projection: str) -> list[dict[str, Any]]:
        """The table that a projection makes of this simulation's events, in the order of its key."""
        known = self._engine.scope.rulebook.projections
        if projection not in known:
            raise WorldError(f"there is no projection {projection!r}.{suggestion(projection, known)}")
        rows = Rows(known[projection])
        for event in self._events:
            as_stored = decode_event(encode_body(event, 0))
            known[projection].fold(rows, PastEvent(as_stored, lambda _: ()))  # nothing is undone here
        return [row for _, row in sorted(written(rows).items()) if row is not None]

    def find(self, name: str) -> Entity | None:
        return self._engine.find(name)

    def all(self, kind: str) -> list[Entity]:
        """Every entity of a kind, or of a kind that extends it."""
        state = self._engine.state
        return [Entity(self._engine.scope, number) for number in state.all_numbers(state.kind_mask(kind))]

    @property
    def tick(self) -> int:
        return self._engine.state.tick

    @property
    def digest(self) -> str:
        return self._engine.state.digest()

    def _seat(self, name: str) -> str:
        """Gives what the rules tell a new player."""
        engine, welcome = self._engine, ""
        if engine.find(name) is None:
            check_new_player(engine.scope, name)
            engine.state.set_reader(name, JOIN in engine.scope.rulebook.parts)
            welcome = welcome_in(output := engine.submit(Join(name)), name, engine.scope)
            if (joined := self._take(output)).outcome != DONE:
                raise WorldError(joined.text)
        engine.state.set_reader(name, True)
        return welcome

    def _submit(self, input: Command | Input, welcome: str = "") -> Result:
        output = self._engine.submit(input)
        if isinstance(shorthand := output.request, Shorthand) and isinstance(input, Command):
            line = revealer(self._kept)(shorthand.line)
            output = self._engine.submit(Command(input.actor, line, is_reworded=True))
        if isinstance(input, Connect):
            output.take_reply(input.name)
        output.text = "\n".join(filter(None, [welcome, output.text]))
        if isinstance(showing := output.request, Showing):
            output.add_to_reply(showing.text(showing.pick(self.rows(showing.projection.name))))
        return self._take(output)

    def _note(self, event: Event) -> None:
        if self._engine.scope.rulebook.projections:
            self._events.append(event)
        if KEPT in event.args:
            self._kept[event.position] = event
        if not self._allow_breaches:
            self._monitor.after(event)

    def _take(self, output: Output) -> Result:
        breaches = self._breaches.copy()
        self._breaches.clear()
        for event in output.events:
            if event.outcome == ERROR and not self._allow_crashes:
                raise AssertionError(f"the rule {event.verb!r} crashed:\n{event.traceback}")
        if breaches:
            raise AssertionError("\n".join(map(str, breaches)))
        output = output.revealed(revealer(self._kept))
        return Result(output.outcome, output.text, output.heard(), output.seen)


def _rulebook(world: World | str | os.PathLike[str]) -> Rulebook:
    if isinstance(world, World):
        return rulebook_of(world)
    return load(read_source(world if isinstance(world, str) else Path(world)))
