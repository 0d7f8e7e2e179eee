from collections.abc import Callable, Mapping
from typing import Any, final

from oldgrowth.entities.scope import Scope
from oldgrowth.graph.ideas import Idea
from oldgrowth.state.positions import Position

@final
class Entity(Idea):
    """`bell.cracked` reads a key of its state, and `bell.cracked = True` writes it through the journal."""

    _scope: Scope

    def __init__(self, scope: Scope, number: int) -> None: ...
    def __getattr__(self, key: str) -> Any: ...
    def __setattr__(self, key: str, value: object) -> None: ...
    def __delattr__(self, key: str) -> None:
        """Makes the key follow its kind again."""

    def get(self, key: str, default: Any = None) -> Any: ...
    @property
    def exists(self) -> bool: ...
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def position(self) -> Position | None: ...
    @property
    def holder(self) -> Entity | None: ...
    @property
    def contents(self) -> list[Entity]:
        """What it holds, leaving out what stands at coordinates in it: search for those."""

    @property
    def place(self) -> Position | None:
        """The room or the spot of ground where it is, however many things it is inside."""

    def _around(self) -> list[Entity]:
        """Itself and all that it is inside, innermost first."""

    def _with_contents(self) -> list[Entity]: ...
    def _considerers(self, entering: list[Entity]) -> list[tuple[Entity, Callable[..., None]]]:
        """Who has a say in its moving, and by which method."""

    @property
    def plural_label(self) -> str: ...
    def describe(self) -> str:
        """Its description, and whatever its traits add."""

    def find(self, name: str) -> Entity | None:
        """The entity with this name in the same world, wherever it is."""

class Guise(Idea):
    """An entity as it seems through some annotations."""

    entity: Entity
    looks: Mapping[str, Any]

    @property
    def plural_label(self) -> str: ...
