"""Places: zones, and rooms with their exits."""

from collections.abc import Iterable, Mapping

from oldgrowth.entities.entity import Entity
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea, Link, Path
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.senses import (
    AUDIBLE_DB,
    CONTENTS,
    EXIT,
    HEAT,
    LIGHT,
    PASSAGE,
    REACH,
    SIGHT,
    SOUND,
    Annotation,
)
from oldgrowth.rules.system import System
from oldgrowth.rules.traits import Living, Place, Player
from oldgrowth.space.bodies import Physical, Solid
from oldgrowth.space.ground import Ground, Tiles, links_from_point
from oldgrowth.state.positions import Position, parse_position

system = System("space")
system.trait(Living)
system.trait(Solid)
system.happening("tread", "start", "end")

_MAX_EXITS_SEEN_THROUGH = 2


class View(Idea):
    """A place as it is met from outside: at a point, in a mirror, or by a way that leads back into itself."""

    def __init__(self, place: Entity, position: Position) -> None:
        self.place, self.position = place, position

    @property
    def label(self) -> str:
        return self.place.label

    def has(self, trait: type) -> bool:
        return trait is Place

    def links(self, path: Path, retriever: Retriever) -> Iterable[Link]:
        if retriever.senses & PASSAGE:
            return ()
        if self.position.point is not None:
            return links_from_point(self.place, self.position.point, path, retriever)
        return [link for link in self.place.links(path, retriever) if link.relation == CONTENTS]

    def annotations(self, link: Link, path: Path, retriever: Retriever) -> tuple[Annotation, ...]:
        return self.place.annotations(link, path, retriever)


class Opening(Annotation):
    """An exit that can be seen through. Speech does not carry past one, and a shout does."""

    blocks = REACH | LIGHT | HEAT
    damping_db = 32
    is_distance = True
    reason = "{Thing} {be} too far away."


class Corner(Opening):
    blocks = Opening.blocks | SIGHT


def exit_link(
    source: Entity, way: str, target: str, retriever: Retriever, clear: bool, via: Idea | None
) -> list[Link]:
    """The link to a position, or none if that is gone."""
    position = parse_position(target) if target else None
    place = None if position is None else source.find(position.holder)
    if position is None or place is None:
        return []
    far = View(place, position) if position.point or retriever.senses & PASSAGE else place
    return [Link(source, far, EXIT, way=way, via=via, annotations=[(Opening if clear else Corner)(source)])]


def exits_crossed(path: Path) -> int:
    return len(path.of(Opening)) if path.annotations else 0


class Zone(Place):
    """The top of a tree of places. This plain one holds rooms."""

    def admit(self, entity: Entity, position: Position) -> Position:
        if position.point is not None:
            raise Refusal("{name} has no coordinates; write its name alone.", name=entity.name)
        return position


class Room(Zone):
    """A place where everything is within reach.

    `exits` maps a direction to a position, and `doors` to the name of what stands in that exit. What is beyond
    the exits in `see_through` is always in view; through any other, one must look on purpose.
    """

    active_while = "exits"
    exits: Mapping[str, str] = {}
    doors: Mapping[str, str] = {}
    see_through: tuple[str, ...] = ()

    def check(self, entity: Entity) -> None:
        if not all(isinstance(name, str) for name in (*entity.exits.values(), *entity.doors.values())):
            raise Refusal('Exits and doors map directions to names, as in exits={"north": "hall"}.')
        for target in entity.exits.values():
            parse_position(target)

    def links(self, entity: Entity, path: Path, retriever: Retriever) -> Iterable[Link]:
        exits = entity.exits
        doors = {way: door for way, name in entity.doors.items() if (door := entity.find(name)) is not None}
        links = [Link(entity, door, CONTENTS) for door in doors.values() if door.holder != entity]
        crossed, senses = exits_crossed(path), retriever.senses
        may_see = (
            senses & SIGHT and crossed < _MAX_EXITS_SEEN_THROUGH and (retriever.outward or not senses & REACH)
        )
        carries = senses & SOUND and retriever.decibels - path.damping_db - Opening.damping_db >= AUDIBLE_DB
        for way, target in exits.items():
            if retriever.way:
                is_clear = way == retriever.way and not crossed
            else:
                is_clear = bool(may_see) and _is_in_view(entity, way, target, retriever)
            if is_clear or carries:
                links += exit_link(entity, way, target, retriever, is_clear, doors.get(way))
        return links


def _is_in_view(room: Entity, way: str, target: str, retriever: Retriever) -> bool:
    """A notification goes the other way from a look, so for that it is the far room that must have the view."""
    if not retriever.outward:
        return way in room.see_through
    far = room.find(target)
    return far is not None and any(far.exits.get(back) == room.name for back in far.get("see_through", ()))


system.kind("zone", Zone)
system.kind("room", Room)
system.kind("ground", Ground)
system.kind("tiles", Tiles)
system.kind("player", Player, Physical, height=1.8, width=0.5, weight=75)
