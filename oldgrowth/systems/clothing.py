"""Clothes, in layers. A garment goes over any of less bulk, and hides those that it wholly covers."""

from oldgrowth import (
    CONTENTS,
    SIGHT,
    Act,
    Annotation,
    Entity,
    Link,
    Move,
    Path,
    Position,
    Refusal,
    Retriever,
    System,
    Trait,
    carried,
)
from oldgrowth.toolkit import WORN, is_not_worn, is_worn, list_things, listed

__all__ = ["Garment", "system"]

system = System("clothing")
system.small_deeds("wear", "remove")
_BODY = ("head", "eyes", "neck", "chest", "arms", "hands", "waist", "legs", "feet")


class Covered(Annotation):
    blocks = SIGHT


@system.trait
class Garment(Trait):
    covers: tuple[str, ...] = ("chest",)
    bulk: float = 1

    def check(self, entity: Entity) -> None:
        if not entity.covers or any(part not in _BODY for part in entity.covers):
            raise Refusal("A garment covers one or more of: {parts}.", parts=", ".join(_BODY))

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        if link.target is entity and link.relation == CONTENTS and is_worn(entity):
            hidden = {part for outer in _over(entity) for part in outer.covers}
            return Covered(entity) if hidden.issuperset(entity.covers) else None
        return None

    def consider(self, act: Act, entity: Entity, move: Move) -> None:
        if move.thing == entity and move.destination != move.source and is_worn(entity):
            raise Refusal("You must take off {garment} first.", garment=entity)


def _outfit(wearer: Entity | None) -> list[Entity]:
    """From head to foot, outermost first."""
    worn = [thing for thing in (wearer.contents if wearer else ()) if thing.has(Garment) and is_worn(thing)]
    return sorted(
        worn, key=lambda thing: ([part not in thing.covers for part in _BODY].index(False), -thing.bulk)
    )


def _over(garment: Entity, wearer: Entity | None = None) -> list[Entity]:
    """What is worn that would have to lie outside it."""
    sharing = (
        other for other in _outfit(wearer or garment.holder) if set(other.covers) & set(garment.covers)
    )
    return [other for other in sharing if other != garment and other.bulk >= garment.bulk]


@system.verb(
    "wear|don {garment}",
    "put on {garment}",
    "put {garment} on",
    garment=carried(Garment, many=is_not_worn, prefer=lambda actor, garment: is_not_worn(garment)),
)
def wear(act: Act, garment: Entity) -> None:
    """Put on something that you carry."""
    if is_worn(garment):
        raise Refusal("You are wearing {garment} already.")
    for outer in _over(garment, act.actor):
        raise Refusal("{Garment} will not go on over {outer}.", outer=outer)
    act.move(garment, Position(act.actor.name, None, WORN))
    act.notify("{Actor} {put} on {garment}.")


@system.verb(
    "remove|doff {garment}",
    "take off {garment}",
    "take {garment} off",
    garment=carried(Garment, prefer=lambda actor, garment: is_worn(garment)),
)
def remove(act: Act, garment: Entity) -> None:
    """Take off something that you wear."""
    if not is_worn(garment):
        raise Refusal("You are not wearing {garment}.")
    for outer in _over(garment):
        if outer.bulk > garment.bulk:
            raise Refusal("You must take off {outer} first.", outer=outer)
    act.move(garment, act.actor)
    act.notify("{Actor} {take} off {garment}.")


@system.verb("equipment|eq")
def equipment(act: Act) -> None:
    """List all that you wear, from head to foot."""
    outfit = [list_things([garment]) for garment in _outfit(act.actor)]
    act.tell("You are wearing {outfit}.", outfit=listed(outfit) or "nothing worth mentioning")
