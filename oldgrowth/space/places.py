"""Places, and the bodies that stand in them."""

from collections.abc import Iterable, Mapping

from oldgrowth.engine.act import Act
from oldgrowth.engine.entity import Entity
from oldgrowth.engine.rules import System
from oldgrowth.engine.traits import Living, Player, Trait
from oldgrowth.errors import Refusal, StateError
from oldgrowth.graph.ideas import Link, Path
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.senses import HOLDER
from oldgrowth.language import compass
from oldgrowth.limits import WORLD_SIZE_M
from oldgrowth.state.positions import Point, Position, parse_position

system = System("space")
system.trait(Living)


@system.trait
class Physical(Trait):
    """Has a body. Sizes are metres (width runs east and west), and weight is kilograms."""

    height: float = 0.3
    width: float = 0.3
    depth: float = 0.3
    weight: float = 1
    colour: str = ""

    def check(self, entity: Entity) -> None:
        for key in ("height", "width", "depth", "weight"):
            if entity.get(key) < 0:
                raise Refusal("{Key} cannot be negative.", key=key)


class Zone(Trait):
    """The top of a tree of places. This plain one holds rooms."""

    encloses = True

    def admit(self, entity: Entity, position: Position) -> Position:
        if position.point is not None:
            raise Refusal("{name} has no coordinates; write its name alone.", name=entity.name)
        return position


class Room(Zone):
    """A place where everything is within reach. `exits` maps a direction to a position."""

    exits: Mapping[str, str] = {}

    def check(self, entity: Entity) -> None:
        for target in entity.exits.values():
            if not isinstance(target, str):
                raise Refusal('Exits map directions to positions, as in exits={"north": "hall"}.')
            parse_position(target)


class Ground(Trait):
    """Open ground: everything on it has a point, and links reach only as far as the search does."""

    encloses = True

    def admit(self, entity: Entity, position: Position) -> Position:
        if position.point is None:
            raise Refusal("{name} is open ground; say where, as in {name}#1000,1000.", name=entity.name)
        return position

    def links(self, entity: Entity, path: Path, retriever: Retriever) -> Iterable[Link]:
        link = path.link
        if link is None or link.relation != HOLDER or not isinstance(link.source, Entity):
            return ()
        position = link.source.position
        if position is None or position.point is None:
            return ()
        return entity.links_near(position.point, retriever.range_m - path.distance_m, retriever)


system.kind("zone", Zone)
system.kind("room", Room)
system.kind("ground", Ground)
system.kind("player", Player, Physical, height=1.8, width=0.5, weight=75)


def footing(entity: Entity) -> Position:
    """Where something that an entity lets go of comes to rest."""
    position = entity.position
    if position is None:
        raise Refusal("You are nowhere, and there is nothing there.")
    return Position(position.holder, (*position.point[:2], 0)) if position.point else position


def ground_point(entity: Entity) -> Point | None:
    """Its point, if it stands on open ground itself."""
    position = entity.position
    return position.point if position else None


def paces(start: Position, direction: str, metres: int) -> Position:
    """The position so many metres away on the same ground."""
    if start.point is None:
        raise StateError(f"{start} is not on open ground")
    x, y, z = compass.step(start.point, direction, metres)
    if not (0 <= x < WORLD_SIZE_M and 0 <= y < WORLD_SIZE_M):
        raise Refusal("The world ends there.")
    return Position(start.holder, (x, y, z))


def approach(act: Act, thing: Entity) -> None:
    """On open ground, steps the actor up to a thing that is a few strides off."""
    here, there = act.actor.position, thing.place
    if not (here and there and here.point and there.point and here.holder == there.holder):
        return
    beside = (there.point[0], there.point[1], here.point[2])
    side = compass.bearing(beside, here.point)
    if side is not None and compass.distance_m(here.point, beside) > 2:
        act.move(act.actor, paces(Position(here.holder, beside), side, 1))


def need_tool(act: Act, trait: type[Trait], refusal: str) -> None:
    """Refuses unless the actor carries something with the trait, which then takes the role `tool`."""
    for held in act.actor.contents:
        if held.has(trait):
            return act.involve(tool=held)
    raise Refusal(refusal)
