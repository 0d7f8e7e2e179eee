"""Seeing farther: climbing things, and lifting people."""

from oldgrowth import (
    CONTENTS,
    HOLDER,
    PASSAGE,
    REACH,
    Act,
    Annotation,
    Entity,
    Link,
    Living,
    Path,
    Position,
    Refusal,
    Retriever,
    System,
    within_reach,
)
from oldgrowth.toolkit import (
    APPROACH_M,
    CLIMBING,
    LIFTED,
    REACH_M,
    Climbable,
    approach,
    around,
    check_free,
    footing,
    heft,
    way_out,
)

__all__ = ["Footholds", "system"]

system = System("climbing")
system.reserve("climbed_from")
MAX_LIFT_LIVING_KG = 100


class Perched(Annotation):
    blocks = PASSAGE
    reason = "You must climb down from {barrier} first."


class Aloft(Perched):
    blocks = PASSAGE | REACH
    is_distance = True


class Overhead(Aloft):
    reason = "{Thing} {be} out of reach, high up {barrier}."


@system.trait
class Footholds(Climbable):
    """One climbs part of the way up a thing that is higher than a hand can reach, and onto the top of any other."""

    active_while = CONTENTS

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        if link.relation == HOLDER and link.target is entity:
            return Aloft(entity) if entity.get("height", 0) > REACH_M else Perched(entity)
        if link.relation == CONTENTS and link.source is entity and entity.get("height", 0) > REACH_M:
            return Overhead(entity)
        return None

    def lost(self, act: Act, entity: Entity) -> None:
        for climber in entity.contents:
            act.move(climber, footing(entity), force=True)
            act.notify("{Climber} {tumble} to the ground.", source=climber, climber=climber)


@system.verb(
    "climb|scale {thing}", "climb up|on|onto {thing}", thing=within_reach(Footholds, range_m=APPROACH_M)
)
def climb(act: Act, thing: Entity) -> None:
    """Climb a tree or a wall, and see farther."""
    check_free(act)
    approach(act, thing)
    if (foot := act.actor.position) is not None and foot.point is not None:
        act.actor.climbed_from = f"{thing.name}|{foot}"
    is_tall = thing.get("height", 0) > REACH_M
    act.move(act.actor, Position(thing.name, None, CLIMBING if is_tall else "on"))
    act.notify("{Actor} {climb} high up {thing}." if is_tall else "{Actor} {climb} onto {thing}.")


@system.verb("climb|get|jump down", "descend")
def climb_down(act: Act) -> None:
    """Come down from what you have climbed, or out of someone's arms."""
    actor, perch = act.actor, act.actor.holder
    if perch is None or not (perch.has(Footholds) or perch.has(Living)):
        if way_out(act, "down"):
            return act.intend("go", direction="down")
        raise Refusal("You are on the ground already.")
    # A long wall is left where it was climbed, and not at its middle.
    name, _, foot = str(actor.get("climbed_from")).partition("|")
    del actor.climbed_from
    act.move(actor, foot if name == perch.name else footing(perch))
    act.notify("{Actor} {climb} down from {perch}.", perch=perch)


@system.verb(
    "lift|raise {other}", "lift up {other}", "lift {other} up", other=within_reach(Living, range_m=APPROACH_M)
)
def lift(act: Act, other: Entity) -> None:
    """Hold someone up, so that they can see. To set them down again, drop them."""
    if other in around(act.actor):
        raise Refusal("You can't lift {other}.")
    if other.holder == act.actor:
        raise Refusal("You are holding {other} up already.")
    if any(held.has(Living) for held in act.actor.contents):
        raise Refusal("Your arms are full.")
    if heft(other) > MAX_LIFT_LIVING_KG * 1000:
        raise Refusal("{Other} {be} too heavy to lift.", seen="{Actor} {strain} to lift {other}, in vain.")
    approach(act, other)
    act.move(other, Position(act.actor.name, None, LIFTED))
    act.happen("displacement", thing=other)
    act.notify("{Actor} {lift} {other} up high.")


@system.when("disconnect", Living)
def set_down(act: Act, sleeper: Entity) -> None:
    for held in sleeper.contents:
        if held.has(Living):
            act.move(held, footing(sleeper), force=True)
            act.tell("{Actor} {set} you down, and {fall} asleep.", to=held)


@system.when("displacement", Living, role="thing")
def forget_the_way_down(act: Act, climber: Entity) -> None:
    if climber.get("climbed_from") is not None:
        del climber.climbed_from
