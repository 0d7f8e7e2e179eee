"""A world in memory, with no database, for tests of a world's rules."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from oldgrowth.engine.adoption import Adopt
from oldgrowth.engine.engine import Engine
from oldgrowth.engine.inputs import Command, Join, check_new_player
from oldgrowth.engine.output import Output
from oldgrowth.entities.entity import Entity
from oldgrowth.errors import WorldError
from oldgrowth.log.events import DONE, ERROR
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.state import State
from oldgrowth.worldfiles.loader import load
from oldgrowth.worldfiles.source import read_source
from oldgrowth.worldfiles.world import World, rulebook_of

__all__ = ["Result", "Simulation"]


@dataclass(frozen=True)
class Result:
    """`outcome` is done, refused or error; `text` is what the actor read, and `heard` what each other did."""

    outcome: str
    text: str
    heard: dict[str, str]
    seen: list[str] | None


class Simulation:
    """`world` is a World, a folder or a bundled name. A crash in a rule fails the test, with its traceback."""

    def __init__(
        self, world: World | str | os.PathLike[str], seed: int = 0, *, allow_crashes: bool = False
    ) -> None:
        rulebook = _rulebook(world)
        self._allow_crashes = allow_crashes
        self._engine = Engine(State(), rulebook)
        self._take(self._engine.submit(Adopt(rulebook, {}, seed)))

    def do(self, actor: str, line: str) -> Result:
        """Types a line. A new name becomes a player; `admin` is the operator."""
        engine = self._engine
        if engine.find(actor) is None:
            check_new_player(engine.scope, actor)
            joined = self._take(engine.submit(Join(actor)))
            if joined.outcome != DONE:
                raise WorldError(joined.text)
        engine.state.set_reader(actor, True)
        return self._take(engine.submit(Command(actor, line)))

    def wait(self, ticks: int) -> Result:
        return self._take(self._engine.advance(ticks))

    def supposing(self) -> AbstractContextManager[None]:
        """Whatever is done, and whatever time passes, within this is taken back at its end."""
        return self._engine.supposing()

    def reload(self, world: World | str | os.PathLike[str]) -> None:
        """Applies other rules, as `oldgrowth reload` would. Raises WorldError if they are refused."""
        self._take(self._engine.submit(Adopt(_rulebook(world), {})))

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

    def _take(self, output: Output) -> Result:
        for event in output.events:
            if event.outcome == ERROR and not self._allow_crashes:
                raise AssertionError(f"the rule {event.verb!r} crashed:\n{event.traceback}")
        return Result(output.outcome, output.text, output.heard(), output.seen)


def _rulebook(world: World | str | os.PathLike[str]) -> Rulebook:
    if isinstance(world, World):
        return rulebook_of(world)
    return load(read_source(world if isinstance(world, str) else Path(world)))
