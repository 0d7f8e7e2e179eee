"""The table's index of what is where, read by entity number, for searches that look at many and keep few."""

from collections.abc import Callable, Mapping
from typing import Any

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.scope import Specimen
from oldgrowth.graph.ideas import Idea
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.positions import Point
from oldgrowth.state.state import OWN_TRAITS

_NO_STATE: dict[str, Any] = {}


class Index:
    """It only reads. A **sieve** has a byte for each kind, and also lets by whatever has traits of its own."""

    def __init__(self, anyone: Entity) -> None:
        self._scope = anyone._scope

    def entity(self, number: int) -> Entity:
        return Entity(self._scope, number)

    def number_of(self, name: str) -> int:
        """0 if there is none."""
        return self._scope.state.find(name)

    def name_of(self, number: int) -> str:
        return self._scope.state.name_of(number)

    def own_state(self, number: int) -> Mapping[str, Any]:
        """The keys in which it differs from its kind."""
        extra = self._scope.state.extras.get(number)
        return _NO_STATE if extra is None else extra.own

    def holds_anything(self, number: int) -> bool:
        return self._scope.table.load(number) > 0

    def inside(self, holder: int, sieve: bytes) -> list[int]:
        """What it holds without coordinates."""
        return self._scope.table.inside(holder, sieve, OWN_TRAITS)

    def near(
        self, holder: int, point: Point, radius_m: int, most: int, touched: bool, sieve: bytes
    ) -> list[tuple[float, int]]:
        """Distances and numbers, the nearest first, of either the touched or the untouched things."""
        return self._scope.table.near(holder, point, radius_m, most, touched, sieve, OWN_TRAITS)

    def is_of_sort(self, number: int, sieve: bytes, test: Callable[[Idea], object]) -> bool:
        """`test` is what the sieve was made from."""
        if TRAITS in self.own_state(number):
            return bool(test(Entity(self._scope, number)))
        return bool(sieve[self._scope.table.kind(number)])

    def kinds_version(self) -> object:
        """A sieve holds for as long as this is the same object."""
        return self._scope.state.kinds_version

    def sieve(self, test: Callable[[Idea], object]) -> bytes:
        behaviour, kinds = self._scope.rulebook.behaviour, self._scope.state.kinds_by_id
        return bytes([bool(test(Specimen(kind, behaviour(kind.defaults.get(TRAITS, ()))))) for kind in kinds])
