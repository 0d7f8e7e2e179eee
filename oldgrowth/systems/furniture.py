"""Seats, and surfaces to put things on."""

from oldgrowth import (
    HOLDER,
    PASSAGE,
    Act,
    Annotation,
    Entity,
    Link,
    Path,
    Position,
    Refusal,
    Retriever,
    System,
    Trait,
    carried,
    within_reach,
)
from oldgrowth.toolkit import APPROACH_M, approach, footing, is_not_worn

__all__ = ["Seat", "Surface", "system"]

system = System("furniture")
system.small_deeds("sit", "stand", "put_on")
_SITTING = "sitting on"


class Seated(Annotation):
    blocks = PASSAGE
    reason = "You must get up from {barrier} first."


@system.trait
class Seat(Trait):
    seats: int = 1

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        return Seated(entity) if link.target is entity and link.relation == HOLDER else None


@system.trait
class Surface(Trait):
    """Things can be put on it."""


@system.verb(
    "sit on|in {seat}",
    "sit down on {seat}",
    "sit {seat}",
    seat=within_reach(Seat, range_m=APPROACH_M, prefer=lambda actor, seat: len(seat.contents) < seat.seats),
)
def sit(act: Act, seat: Entity) -> None:
    """Sit down."""
    if seat == act.actor.holder:
        raise Refusal("You are sitting on {seat} already.")
    place = Position(seat.name, None, _SITTING)
    if sum(held.position == place for held in seat.contents) >= seat.seats:
        raise Refusal("There is no room left on {seat}.")
    approach(act, seat)
    act.move(act.actor, place)
    act.notify("{Actor} {sit} down on {seat}.")


@system.verb("stand", "stand|get up")
def stand(act: Act) -> None:
    """Get up from a seat."""
    seat = act.actor.holder
    if seat is None or not seat.has(Seat):
        raise Refusal("You are standing already.")
    act.move(act.actor, footing(seat))
    act.notify("{Actor} {get} up from {seat}.", seat=seat)


@system.verb(
    "put|place {thing} on|onto {surface}", thing=carried(many=is_not_worn), surface=within_reach(Surface)
)
def put_on(act: Act, thing: Entity, surface: Entity) -> None:
    """Put something on a table or a shelf."""
    act.move(thing, Position(surface.name, None, "on"))
    act.notify("{Actor} {put} {thing} on {surface}.")
