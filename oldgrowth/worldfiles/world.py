"""The object on which a world's files declare it."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from oldgrowth.engine import session
from oldgrowth.engine.act import Act, Where
from oldgrowth.engine.adoption import world_seed
from oldgrowth.engine.randomness import Dice
from oldgrowth.engine.rulebook import Rulebook
from oldgrowth.engine.rules import Declaration, System
from oldgrowth.errors import StateError, WorldError
from oldgrowth.space import places
from oldgrowth.state.positions import check_name, parse_position


class World(System):
    """A system with a name of its own, and the places and things that it starts with.

    Each declaration is applied once in the life of the world, in the order written. Editing or removing it
    later changes nothing, and what players have destroyed does not come back.
    """

    def __init__(self, name: str) -> None:
        try:
            super().__init__(check_name(name))
        except StateError as error:
            raise WorldError(str(error)) from None
        self.use(session.system, places.system)
        self._declarations: dict[str, Declaration] = {}
        self._exits: list[tuple[str, str]] = []
        self._arrive: Callable[[Act, str], None] | None = None

    def zone(self, name: str, **state: Any) -> str:
        """A zone of rooms. Like every declaration of one entity, it returns the name."""
        return self._entity("zone", name, None, state)

    def ground(self, name: str, **state: Any) -> str:
        """A zone of open ground, 1,048,576 m square."""
        return self._entity("ground", name, None, state)

    def room(self, name: str, *, at: str | None = None, exits: Mapping[str, str] = {}, **state: Any) -> str:
        where = _caller(2)
        self._exits += [(target, where) for target in exits.values()]
        return self._entity("room", name, at, {**state, "exits": dict(exits)})

    def thing(self, kind: str, name: str, /, *, at: str | None = None, **state: Any) -> str:
        return self._entity(kind, name, at, state)

    def scatter(self, key: str, kind: str, count: int, *, over: tuple[str, str]) -> None:
        """Many untouched things in the rectangle between two corners. `key` names the declaration."""

        def apply(act: Act) -> None:
            seed = Dice(world_seed(act._scope.state), key).below(1 << 63)
            act.scatter(kind, count, *over, seed=seed)

        self._declare(Declaration(f"scatter:{key}", apply, _caller(2)))

    def arrival(self, at: str | Callable[[Act], Where], *, carrying: Sequence[str] = ()) -> None:
        """Where a new player appears (a position, or a rule that picks one), and with things of what kinds."""

        def arrive(act: Act, name: str) -> None:
            player = act.spawn("player", at if isinstance(at, str) else at(act), name)
            for kind in carrying:
                act.spawn(kind, player)

        self._arrive = arrive

    def _entity(self, kind: str, name: str, at: str | None, state: Mapping[str, Any]) -> str:
        self._declare(
            Declaration(name, lambda act: act.check(act.spawn(kind, at, name, **state)), _caller(3))
        )
        return name

    def _declare(self, declaration: Declaration) -> None:
        if first := self._declarations.get(declaration.key):
            raise WorldError(f"{declaration.key!r} is already declared at {first.where}; rename one")
        self._declarations[declaration.key] = declaration


def rulebook_of(world: World) -> Rulebook:
    for target, where in world._exits:
        try:
            if parse_position(target).holder not in world._declarations:
                raise StateError(f"an exit leads to {target!r}, which is not declared")
        except StateError as error:
            raise WorldError(f"{where}: {error}") from None
    return Rulebook(world, list(world._declarations.values()), world._arrive)


def _caller(depth: int) -> str:
    frame = sys._getframe(depth)
    return f"{frame.f_code.co_filename.rpartition('>/')[2]}:{frame.f_lineno}"
