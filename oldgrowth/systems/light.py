"""Darkness, lamps and blindfolds. A thing is seen if it is lit, wherever the looker stands."""

from oldgrowth import (
    CONTENTS,
    HOLDER,
    LIGHT,
    REACH,
    SIGHT,
    Act,
    Annotation,
    Entity,
    Link,
    Path,
    Refusal,
    Retriever,
    System,
    Trait,
    provides,
    within_reach,
)
from oldgrowth.toolkit import Shining, Slot, search

__all__ = ["Blinding", "Lamp", "Shade", "system"]

system = System("light")


@system.trait
class Lamp(Shining):
    lit: bool = False

    def describe(self, entity: Entity) -> str | None:
        return "It is alight." if entity.lit else "It is not lit."


class Unlit(Annotation):
    blocks = SIGHT


class Gloom(Annotation):
    """On the way into a dark place. It stops nothing, so a lit room can still be seen beyond."""

    veil = "It is pitch dark, and you can see nothing there."


class Darkness(Gloom):
    veil = "It is pitch dark."


_LAMPS = Retriever(LIGHT, 0) & provides(Shining)


@system.trait
class Shade(Trait):
    """A place that may be `dark`, unless a lamp shines in it."""

    active_while = "dark"
    is_impartial = True
    dark: bool = False

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        if not retriever.senses & SIGHT:
            return None
        if (key := (Shade, entity.number)) not in path.memo:
            path.memo[key] = any(
                isinstance(p.target, Entity) and p.target.get("lit", True) for p in search(entity, _LAMPS)
            )
        if path.memo[key]:
            return None
        if retriever.outward:
            return Unlit(entity) if link.relation == HOLDER or not path.length else None
        if link.source == entity:
            # A door can be found by feel, or whoever lost their light would be shut in for ever.
            if (
                retriever.senses & REACH
                and getattr(link.target, "name", "") in entity.get("doors", {}).values()
            ):
                return None
            return Unlit(entity) if link.relation == CONTENTS else None
        return Darkness(entity) if link.relation == HOLDER else Gloom(entity)


class Blind(Annotation):
    blocks = SIGHT
    veil = "You can see nothing through {barrier}."


@system.trait
class Blinding(Trait):
    """Whoever wears it sees nothing, and is seen as before."""

    def annotate_wearer(
        self, entity: Entity, link: Link, path: Path, retriever: Retriever
    ) -> Annotation | None:
        wearer = entity.holder
        if retriever.outward:
            return Blind(entity) if link.target == wearer else None
        return Blind(entity) if link.relation == HOLDER and path.start == wearer else None


def _lamp(is_lit: bool) -> Slot:
    """One in that state for choice, and of those the one in hand."""
    return within_reach(Lamp, prefer=lambda actor, lamp: 2 * (lamp.lit == is_lit) + (lamp.holder == actor))


@system.verb("light {lamp}", "turn|switch on {lamp}", "turn|switch {lamp} on", lamp=_lamp(is_lit=False))
def light(act: Act, lamp: Entity) -> None:
    """Light a lamp."""
    if lamp.lit:
        raise Refusal("{Lamp} {be} alight already.")
    lamp.lit = True
    act.notify("{Actor} {light} {lamp}.")


@system.verb(
    "douse|extinguish {lamp}",
    "put out {lamp}",
    "turn|switch off {lamp}",
    "turn|switch {lamp} off",
    lamp=_lamp(is_lit=True),
)
def douse(act: Act, lamp: Entity) -> None:
    """Put out a lamp."""
    if not lamp.lit:
        raise Refusal("{Lamp} {be} not lit.")
    act.notify("{Actor} {put} out {lamp}.")
    lamp.lit = False
