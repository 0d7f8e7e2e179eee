"""An entity, as rules see it: a handle whose attributes are its state."""

from collections.abc import Iterable, Mapping
from typing import Any

from oldgrowth.engine.scope import Scope
from oldgrowth.errors import StateError
from oldgrowth.graph.ideas import CONTENTS, HOLDER, Annotation, Idea, Link
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.search import Path
from oldgrowth.language import naming
from oldgrowth.limits import MAX_NEARBY_TOUCHED, MAX_NEARBY_UNTOUCHED
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.positions import Point, Position
from oldgrowth.state.state import OWN_TRAITS

_ABSENT = object()
_set_slot = object.__setattr__


class Entity(Idea):
    """`bell.cracked` reads a key of its state, and `bell.cracked = True` writes it through the journal."""

    __slots__ = ("_scope", "number")
    _scope: Scope
    number: int

    def __init__(self, scope: Scope, number: int) -> None:
        _set_slot(self, "_scope", scope)
        _set_slot(self, "number", number)

    def __eq__(self, other: object) -> bool:
        return type(other) is Entity and other.number == self.number

    def __hash__(self) -> int:
        return self.number

    def __repr__(self) -> str:
        return f"<Entity {self.name if self.exists else f'number {self.number}, destroyed'}>"

    # State

    def get(self, key: str, default: Any = None) -> Any:
        state = self._scope.state
        extra = state.extras.get(self.number)
        if extra and key in extra.own:
            return extra.own[key]
        return state.kinds_by_id[state.table.kind(self.number)].defaults.get(key, default)

    def __getattr__(self, key: str) -> Any:
        value = self.get(key, _ABSENT)
        if value is _ABSENT:
            raise AttributeError(f"{self!r} has no {key!r} in its state")
        return value

    def __setattr__(self, key: str, value: object) -> None:
        if key == TRAITS:
            raise StateError("change traits with act.add_trait and act.remove_trait")
        self._scope.journal.set(self.number, key, value)

    def __delattr__(self, key: str) -> None:
        self._scope.journal.unset(self.number, key)

    @property
    def exists(self) -> bool:
        return self._scope.table.kind(self.number) != 0

    @property
    def name(self) -> str:
        return self._scope.state.name_of(self.number)

    @property
    def kind(self) -> str:
        return self._scope.state.kind_of(self.number).name

    def has(self, trait: type) -> bool:
        return trait in self._scope.behaviour(self.number).classes

    # Whereabouts

    @property
    def position(self) -> Position | None:
        return self._scope.state.position_of(self.number)

    @property
    def holder(self) -> "Entity | None":
        number = self._scope.table.holder(self.number)
        return Entity(self._scope, number) if number else None

    @property
    def contents(self) -> list["Entity"]:
        """What it holds, leaving out what stands at coordinates in it: search for those."""
        return [Entity(self._scope, number) for number in self._scope.table.inside(self.number)]

    @property
    def place(self) -> Position | None:
        """The room or the spot of ground where it is, however many things it is inside."""
        scope, number = self._scope, self.number
        while holder := scope.table.holder(number):
            if scope.table.point(number) or scope.behaviour(holder).encloses:
                return scope.state.position_of(number)
            number = holder
        return None

    # Prose

    def _values(self) -> Mapping[str, Any]:
        state = self._scope.state
        extra = state.extras.get(self.number)
        defaults = state.kind_of(self.number).defaults
        return {**defaults, **extra.own} if extra and extra.own else defaults

    @property
    def label(self) -> str:
        return naming.label_of(self.kind, self.name, self._values()) if self.exists else "something"

    @property
    def plural_label(self) -> str:
        return naming.label_of(self.kind, self.name, self._values(), plural=True)

    @property
    def is_proper(self) -> bool:
        return naming.is_proper(self._values()) or not self.exists

    @property
    def words(self) -> frozenset[str]:
        return naming.words_of(self.kind, self.name, self._values()) if self.exists else frozenset()

    def describe(self) -> str:
        """Its description, and whatever its traits add."""
        added = [trait.describe(self) for trait in self._scope.behaviour(self.number).traits]
        return " ".join(filter(None, [self.get("description"), *added]))

    # The graph

    def links(self, path: Path, retriever: Retriever) -> Iterable[Link]:
        scope, number, table = self._scope, self.number, self._scope.table
        if not table.kind(number):
            return ()
        behaviour = scope.behaviour(number)
        came_from_holder = path.link is not None and path.link.relation == CONTENTS
        links = []
        if behaviour.encloses:
            if came_from_holder:
                return ()
        elif not came_from_holder and (holder := table.holder(number)):
            links.append(Link(self, Entity(scope, holder), HOLDER))
        if table.load(number):
            for held in table.inside(number, scope.sieve(retriever), retriever.marks | OWN_TRAITS):
                links.append(Link(self, Entity(scope, held), CONTENTS))
        for linker in behaviour.linkers:
            links += linker(self, path, retriever)
        return links

    def links_near(self, point: Point, range_m: float, retriever: Retriever) -> list[Link]:
        """Links to what stands within range of a point in this entity, nearest first."""
        scope, number = self._scope, self.number
        sieve, marks = scope.sieve(retriever), retriever.marks | OWN_TRAITS
        found = scope.table.near(number, point, range_m, MAX_NEARBY_TOUCHED, True, sieve, marks)
        found += scope.table.near(number, point, range_m, MAX_NEARBY_UNTOUCHED, False, sieve, marks)
        found.sort()
        return [Link(self, Entity(scope, near), CONTENTS, distance_m) for distance_m, near in found]

    def annotations(self, link: Link, path: Path, retriever: Retriever) -> tuple[Annotation, ...]:
        annotators = self._scope.behaviour(self.number).annotators
        if not annotators:
            return ()
        return tuple([found for annotate in annotators if (found := annotate(self, link, path, retriever))])
