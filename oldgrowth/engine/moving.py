"""Moving a thing: where it really ends up, and who has a say."""

from oldgrowth.engine.entity import Entity
from oldgrowth.engine.scope import Scope
from oldgrowth.errors import Misplaced, Refusal
from oldgrowth.limits import MAX_PORTAL_HOPS
from oldgrowth.state.positions import Position, parse_position

Where = Position | Entity | str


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


def around(entity: Entity | None) -> list[Entity]:
    """An entity and all that it is inside, innermost first."""
    return [] if entity is None else entity._around()
