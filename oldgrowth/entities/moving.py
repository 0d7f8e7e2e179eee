"""Moving a thing: where it really ends up, and who has a say."""

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.scope import Scope
from oldgrowth.errors import Misplaced, Refusal, StateError
from oldgrowth.limits import MAX_PORTAL_HOPS
from oldgrowth.state.positions import Area, Position, parse_position

Where = Position | Entity | str


class Occupied(Refusal):
    """A zone has this position, but nothing can stand there."""

    def __init__(self, position: Position) -> None:
        super().__init__("{where} is inside a wall.", where=position)
        self.position = position


def admitted(scope: Scope, where: Where) -> tuple[Position, Entity]:
    """The position that a holder gives to what is sent to it, and that holder. It may pass the thing on."""
    if type(where) is Entity and not scope.behaviour(where.number).admitters:
        return parse_position(where.name), where
    position = Position(where.name) if isinstance(where, Entity) else where
    position = parse_position(position) if isinstance(position, str) else position
    for _ in range(MAX_PORTAL_HOPS):
        name, number = position.holder, scope.state.find(position.holder)
        if not number:
            raise Misplaced(f"there is nothing named {name!r}")
        holder, behaviour = Entity(scope, number), scope.behaviour(number)
        for admit in behaviour.admitters:
            position = admit(holder, position) if position.holder == name else position
        if position.holder == name:
            if position.point is not None and not behaviour.encloses:
                raise Misplaced(f"{name} is not a place, so it has no coordinates")
            return position, holder
    raise Refusal("That way leads round in a circle.")


def rectangle(scope: Scope, corner: Where, opposite: Where) -> tuple[Entity, Area]:
    """A zone, and the area between two corners in it. A corner may lie in a wall."""
    (a, zone), (b, _) = _corner(scope, corner), _corner(scope, opposite)
    if not (a.holder == b.holder and a.point and b.point):
        raise StateError("an area is two corners in one zone, each written ZONE#X,Y")
    (west, east), (south, north) = sorted((a.point[0], b.point[0])), sorted((a.point[1], b.point[1]))
    return zone, (west, south, east, north)


def _corner(scope: Scope, where: Where) -> tuple[Position, Entity]:
    try:
        return admitted(scope, where)
    except Occupied as occupied:
        return occupied.position, Entity(scope, scope.state.find(occupied.position.holder))


def middle_of(zone: Entity, area: Area) -> Position:
    return Position(zone.name, ((area[0] + area[2]) // 2, (area[1] + area[3]) // 2, 0))


def around(entity: Entity | None) -> list[Entity]:
    """An entity and all that it is inside, innermost first."""
    return [] if entity is None else entity._around()
