"""The object on which a world's files declare it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from oldgrowth.builtin import session
from oldgrowth.engine.act import Act
from oldgrowth.engine.adoption import world_seed
from oldgrowth.engine.merging.merge import place_value
from oldgrowth.engine.merging.renaming import RENAME, rename
from oldgrowth.engine.merging.things import make
from oldgrowth.engine.randomness import Dice
from oldgrowth.entities.moving import Where, admitted, rectangle
from oldgrowth.errors import StateError, WorldError
from oldgrowth.rules.editions import FIRST, check_edition
from oldgrowth.rules.records import Declaration
from oldgrowth.rules.rulebook import Arrival
from oldgrowth.rules.system import System, caller
from oldgrowth.rules.traits import Trait
from oldgrowth.space import places
from oldgrowth.state.positions import check_name
from oldgrowth.state.values import same
from oldgrowth.worldfiles.versions import version_of_code

R = TypeVar("R", bound=Callable[[Act], object])
Traits = Sequence[type[Trait] | str]


@dataclass
class DeclaredEntity:
    """What has been said of one entity so far. A place can be reopened, and more said."""

    kind: str
    name: str
    where: str
    is_place: bool
    at: str | None = None
    traits: list[type[Trait] | str] = field(default_factory=list)
    state: dict[str, Any] = field(default_factory=dict)

    def make(self, act: Act) -> None:
        make(act, self.kind, self.at, self.name, self.traits, self.state)

    def spec(self) -> dict[str, Any]:
        traits = [getattr(trait, "name", trait) for trait in self.traits]
        return {"sort": "entity", "kind": self.kind, "at": self.at, "traits": traits, "state": self.state}


class World(System):
    """A system with a name of its own, and the places and things that it starts with.

    A reload applies each edit of a declaration that play has not overtaken. What players have destroyed does not
    come back.

    `edition` fixes the stock names and defaults that it gets, and which of its mistakes stop it from loading.
    """

    def __init__(self, name: str, *, edition: int = FIRST) -> None:
        try:
            super().__init__(check_name(name))
        except StateError as error:
            raise WorldError(str(error)) from None
        self._edition = check_edition(edition)
        self.use(session.system, places.system)
        self._entities: dict[str, DeclaredEntity] = {}
        self._declarations: dict[str, Declaration] = {}
        self._references: list[tuple[str, str, str]] = []  # what refers to a name, the name, and where
        self._states: list[tuple[Mapping[str, object], str]] = []  # what was said of each thing, and where
        self._last: list[str] = []  # the keys that wait until every entity exists
        self._arrival: Arrival | None = None
        self._arrival_where = ""
        self._mistakes: list[str] = []
        self._warnings: list[str] = []
        self._as_built: set[str] = set()  # the keys of the declarations that overrule any other
        self._is_as_built = False

    def zone(self, name: str, *, kind: str = "zone", traits: Traits = (), **state: Any) -> str:
        """A zone of rooms, or of a kind of your own. Like each declaration of one entity, it returns the name."""
        return self._entity(kind, name, None, traits, state, is_place=True)

    def ground(self, name: str, *, traits: Traits = (), **state: Any) -> str:
        """A zone of open ground, 1,048,576 m square."""
        return self._entity("ground", name, None, traits, state, is_place=True)

    def room(
        self,
        name: str,
        *,
        at: str | None = None,
        kind: str = "room",
        exits: Mapping[str, str] = {},
        doors: Mapping[str, str] = {},
        traits: Traits = (),
        **state: Any,
    ) -> str:
        """A room, in a zone or another room. An exit leads one way; declare the way back in the other room."""
        self._entity(kind, name, at, traits, state, is_place=True)
        for key, entries in (("exits", exits), ("doors", doors)):
            for way, target in entries.items():
                self._references.append((f"the {key[:-1]} {way} of {name}", target, caller()))
                spec = {"sort": key[:-1], "to": target}
                self._declare(
                    f"{key[:-1]}:{name}:{way}", _joiner(name, key, way, target), spec, name, last=True
                )
        return name

    def thing(
        self, kind: str, name: str, /, *, at: str | None = None, traits: Traits = (), **state: Any
    ) -> str:
        """One item or agent."""
        return self._entity(kind, name, at, traits, state, is_place=False)

    def things(self, kind: str, key: str, count: int, /, *, at: str, **state: Any) -> None:
        """Several alike, each named `kind:number`. `key` names the declaration."""

        def make_all(act: Act) -> None:
            for _ in range(count):
                make(act, kind, at, None, (), state)

        self._states.append((state, caller()))
        spec = {
            "sort": "things",
            "kind": kind,
            "count": count,
            "at": at,
            "state": state,
            "as_built": self._is_as_built,
        }
        self._declare(f"things:{key}", make_all, spec, at.partition("#")[0])

    def scatter(self, kind: str, key: str, count: int, /, *, over: tuple[str, str]) -> None:
        """Many untouched things, in the rectangle between two corners. `key` names the declaration."""

        def strew(act: Act) -> None:
            act.scatter(kind, count, *over, seed=Dice(world_seed(act._scope.state), key).below(1 << 63))

        spec = {"sort": "scatter", "kind": kind, "count": count, "over": over}
        self._declare(f"scatter:{key}", strew, spec, over[0].partition("#")[0])

    def paint(self, paint: str, key: str, /, *, over: tuple[str, str]) -> None:
        """A ground or a ceiling for the rectangle between two corners. A later one covers an earlier."""
        spec = {"sort": "paint", "paint": paint, "over": over}
        self._declare(f"paint:{key}", lambda act: act.paint(paint, *over), spec, over[0].partition("#")[0])

    def place(
        self,
        name: str,
        /,
        *,
        at: str,
        over: tuple[str, str] | None = None,
        description: str = "",
        scenery: Mapping[str, str] = {},
    ) -> None:
        """A name for a point of open ground, for `go to`. Within `over`, a look has its name and description."""

        spec = {"sort": "place", "at": at, "over": over, "description": description, "scenery": scenery}

        def name_it(act: Act) -> None:
            zone = rectangle(act._scope, at, at)[0]
            zone.places = {**zone.get("places", {}), name: place_value(act, spec)}

        self._declare(f"place:{at.partition('#')[0]}:{name}", name_it, spec, at.partition("#")[0])

    def tiles(self, name: str, *, traits: Traits = (), **state: Any) -> str:
        """More to say of the map in `maps/NAME.tmx`, such as its title. The map is loaded with or without it."""
        return self._entity("tiles", name, None, traits, state, is_place=True)

    def once(self, key: str) -> Callable[[R], R]:
        """Decorates `rule(act)`, run one time when these rules are first applied: a migration of the state."""

        def declare(rule: R) -> R:
            self._declare(f"once:{key}", rule, {"sort": "once", "code": version_of_code(rule)}, last=True)
            return rule

        return declare

    def rename_key(self, old: str, new: str, /, *, kind: str | None = None) -> None:
        """Moves each value that things have under a key to its new name; with `kind`, only for things of that kind."""
        self._rename("key", old, new, kind)

    def drop_key(self, key: str, /, *, kind: str | None = None) -> None:
        """Says that the values that things have under a key are no longer wanted."""
        self._rename("key", key, None, kind)

    def rename_kind(self, old: str, new: str, /) -> None:
        self._rename("kind", old, new, None)

    def rename_thing(self, old: str, new: str, /) -> None:
        """For a declared thing, room or zone. Exits and other values that name it follow."""
        self._rename("thing", old, new, None)

    @contextmanager
    def as_built(self) -> Iterator[None]:
        """For what `dump` prints. Within it, a declaration overrules any other, and `things` may exist already."""
        self._is_as_built = True
        try:
            yield
        finally:
            self._is_as_built = False

    def _rename(self, what: str, old: str, new: str | None, kind: str | None) -> None:
        spec = {"sort": RENAME, "what": what, "old": old, "new": new, "kind": kind}
        self._declare(
            f"rename:{what} {old} to {new}{f' of {kind}' if kind else ''}",
            lambda act: rename(act, spec),
            spec,
        )

    def arrival(self, at: str | Callable[[Act], Where], *, carrying: Sequence[str] = ()) -> None:
        """Where a new player appears (a position, or a rule that picks one), and with things of what kinds."""
        self._arrival, self._arrival_where = (
            Arrival(at if callable(at) else lambda act: at, carrying),
            caller(),
        )
        if isinstance(at, str):
            self._references.append(("the arrival", at, self._arrival_where))

    def _entity(
        self, kind: str, name: str, at: str | None, traits: Traits, state: Mapping[str, Any], is_place: bool
    ) -> str:
        entity = self._entities.get(name)
        plain = ("zone",) if entity and entity.kind in ("ground", "tiles") else ("zone", "room")
        if entity is None:
            entity = self._entities[name] = DeclaredEntity(kind, name, caller(), is_place)
            self._declare(name, entity.make, None)
        elif self._is_as_built != (name in self._as_built):
            self._overrule(
                entity, DeclaredEntity(kind, name, caller(), is_place, at, list(traits), dict(state))
            )
            return name
        elif not (is_place and entity.is_place and kind in (entity.kind, *plain)):
            self._mistake(f"{name!r} is already declared at {entity.where}; rename one")
            return name
        self._states.append((state, caller()))
        said = {**entity.state, "at": entity.at}
        for key, value in {**state, "at": at}.items():
            if value is not None and said.get(key) not in (None, value):
                self._mistake(f"{name} already has another {key}, from {entity.where}; say it once")
        entity.at, entity.state = entity.at or at, {**state, **entity.state}
        entity.traits += [trait if isinstance(trait, str) else self.trait(trait) for trait in traits]
        return name

    def _overrule(self, first: DeclaredEntity, second: DeclaredEntity) -> None:
        """Whichever of the two is as built wins, and the other is told so wherever they differ."""
        built, other = (second, first) if self._is_as_built else (first, second)
        said, wanted = ({**each.state, "at": each.at} for each in (other, built))
        for key in [
            key
            for key, value in said.items()
            if None not in (value, wanted.get(key)) and not same(value, wanted[key])
        ]:
            self._warn_of_overruling(f"the {key} of {first.name}", other.where, built.where)
        first.traits += [trait if isinstance(trait, str) else self.trait(trait) for trait in second.traits]
        first.kind, first.at, first.state = built.kind, built.at or other.at, {**other.state, **built.state}
        self._as_built.add(first.name)

    def _warn_of_overruling(self, what: str, loser: str, winner: str) -> None:
        self._warnings.append(f"{loser}: {what} is overruled by what was dumped at {winner}; remove one")

    def _declare(
        self,
        key: str,
        apply: Callable[[Act], object],
        spec: Mapping[str, Any] | None,
        needs: str | None = None,
        last: bool = False,
    ) -> None:
        first, second = self._declarations.get(key), Declaration(key, apply, caller(), needs, spec=spec)
        if first is None:
            self._declarations[key] = second
            if last:
                self._last.append(key)
        elif self._is_as_built == (key in self._as_built) and not (
            self._is_as_built and same(first.spec, spec)
        ):
            self._mistake(f"{key.replace(':', ' ')!r} is already declared at {first.where}; say it once")
        else:
            self._declarations[key], other = (second, first) if self._is_as_built else (first, second)
            if not same({**(first.spec or {}), "as_built": 0}, {**(spec or {}), "as_built": 0}):
                self._warn_of_overruling(
                    repr(key.replace(":", " ")), other.where, self._declarations[key].where
                )
        if self._is_as_built:
            self._as_built.add(key)

    def _mistake(self, text: str) -> None:
        self._mistakes.append(f"{caller()}: {text}")


def _joiner(room: str, key: str, way: str, target: str) -> Callable[[Act], None]:
    def join(act: Act) -> None:
        if (entity := act.find(room)) is not None:
            if key == "exits" and act.find(target.partition("#")[0]):
                admitted(act._scope, target)
            setattr(entity, key, {**entity.get(key, {}), way: target})

    return join
