"""Traits: all that an entity can do or be. An entity's traits are names in its state."""

import inspect
import re
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Link, Path
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.senses import CONTENTS, HOLDER, LIFTED, PASSAGE, REACH, Annotation, Harm
from oldgrowth.state.positions import Position

if TYPE_CHECKING:
    from oldgrowth.engine.act import Act
    from oldgrowth.entities.entity import Entity


def snake_name(cls: type) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()


class Move(NamedTuple):
    """A thing about to leave one holder for another."""

    thing: "Entity"
    source: "Entity | None"
    destination: "Entity"


class Trait:
    """Subclass this. Annotated attributes are keys of the entity's state, with their defaults.

    The log knows a trait by its class name in snake case. Each method is optional.
    """

    name: ClassVar[str]
    defaults: ClassVar[Mapping[str, Any]] = {}
    # A place: searches do not pass between what it holds and what holds it.
    encloses: ClassVar[bool] = False
    # False for a zone whose own `links` say what is near what.
    links_contents: ClassVar[bool] = True
    # True if its annotations change how things look, so that players may name them as they look.
    may_disguise: ClassVar[bool] = False
    # True if its links matter only to searches that start from the entity itself.
    links_are_private: ClassVar[bool] = False
    # True if its annotations never make one player in a crowd perceive a notification otherwise than the next.
    is_impartial: ClassVar[bool] = False
    # A key of state, or `contents`. While it is false or empty, searches skip `links` and `annotate`.
    active_while: ClassVar[str | None] = None
    # Its keys whose values name other things. `check` warns of any that names nothing.
    names_things: ClassVar[tuple[str, ...]] = ()
    # For a zone that is a painted plane: 1 if its second coordinate grows northward, and -1 if southward.
    _north: ClassVar[int] = 0
    _stacks: ClassVar[bool] = False
    _where: ClassVar[str] = ""  # the file and line of its class

    def __init_subclass__(cls) -> None:
        frame = sys._getframe(1)
        cls.name, cls._where = (
            snake_name(cls),
            f"{frame.f_code.co_filename.rpartition('>/')[2]}:{frame.f_lineno}",
        )
        keys = [key for key, hint in inspect.get_annotations(cls).items() if "ClassVar" not in str(hint)]
        cls.defaults = {**cls.defaults, **{key: vars(cls)[key] for key in keys if key in vars(cls)}}

    def gained(self, act: "Act", entity: "Entity") -> None:
        """The entity has just been created with this trait, or given it."""

    def lost(self, act: "Act", entity: "Entity") -> None:
        """The entity has just lost this trait, and still exists."""

    def settle(self, act: "Act", entity: "Entity") -> None:
        """A builder is about to set its keys: the time to bring up to date any that flow."""

    def arrived(self, act: "Act", entity: "Entity") -> None:
        """The entity has just been moved to a point, or the ground under it has been painted."""

    def check(self, entity: "Entity") -> None:
        """Raises Refusal if a builder has given its keys values that make no sense."""

    def admit(self, entity: "Entity", position: Position) -> Position:
        """Where something sent to `position`, in this entity, ends up. Raises Refusal to keep it out."""
        return position

    def consider(self, act: "Act", entity: "Entity", move: Move) -> None:
        """Raises Refusal to stop a move of the entity, of what holds it, or into or out of it."""

    def withstand(self, act: "Act", entity: "Entity", harm: Harm) -> Harm:
        """What is left of a harm that has reached the entity, before any of its traits suffers it."""
        return harm

    def suffer(self, act: "Act", entity: "Entity", harm: Harm) -> None:
        """Some harm has reached the entity."""

    def links(self, entity: "Entity", path: Path, retriever: Retriever) -> Iterable[Link]:
        """Further links from the entity, beyond those to its holder and its contents."""
        return ()

    def links_from(self, entity: "Entity", faced: "Entity", retriever: Retriever) -> Iterable[Link]:
        """Links that bring notifications to the entity from the place that its key `faces` names."""
        return ()

    def annotate(self, entity: "Entity", link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        """What this trait does to a link from or to the entity."""
        return None

    def annotate_wearer(
        self, entity: "Entity", link: Link, path: Path, retriever: Retriever
    ) -> Annotation | None:
        """What this trait does to a link from or to whoever is wearing the entity."""
        return None

    def describe(self, entity: "Entity") -> str | None:
        """A sentence to add to the entity's description."""
        return None


class Place(Trait):
    """A zone or a room: what a look describes. Subclass it for a zone with coordinates of its own."""

    encloses = True


class Stack(Trait):
    """Many alike as one entity. Two that come to the same position become one, and `weight` is that of each."""

    _stacks = True
    quantity: int = 1

    def gained(self, act: "Act", entity: "Entity") -> None:
        if not entity._scope.rulebook.definition(entity.kind)[1].stacks:
            raise Refusal("Only a kind can have the trait {trait}; declare one.", trait=self.name)

    def check(self, entity: "Entity") -> None:
        if type(entity.quantity) is not int or entity.quantity < 1:
            raise Refusal("quantity must be a whole number, 1 or more.")


class Gripped(Annotation):
    blocks = REACH | PASSAGE
    reason = "{Barrier} {be} holding {thing}."


class Held(Annotation):
    blocks = PASSAGE
    reason = "You must get down first."


class Living(Trait):
    """Sees, walks `pace` metres in a tick, and keeps hold of what it carries."""

    is_impartial = True
    eye_height: float = 1.7
    sight_range: float = 1000
    smallest_seen: float = 0.01
    pace: float = 20

    def check(self, entity: "Entity") -> None:
        for key in Living.defaults:
            if entity.get(key) < 0:
                raise Refusal("{key} cannot be negative.", key=key)

    def annotate(self, entity: "Entity", link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        if link.relation == CONTENTS and path.length and link.source is entity:
            position = getattr(link.target, "position", None)
            return None if position is not None and position.spot == LIFTED else Gripped(entity)
        return Held(entity) if link.target is entity and link.relation == HOLDER else None


class Player(Living):
    """A person's character."""

    proper: bool = True
    connected: bool = False
    roles: tuple[str, ...] = ()


def is_stock_trait(trait: type) -> bool:
    return trait.__module__.startswith("oldgrowth.")
