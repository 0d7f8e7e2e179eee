"""Felling trees, and what can be done with what is left."""

from oldgrowth import Act, Entity, Number, OneOf, Refusal, Sound, System, Trait, within_reach
from oldgrowth.toolkit import (
    APPROACH_M,
    BEARINGS,
    DIRECTION_WORDS,
    approach,
    check_kinds,
    footing,
    list_things,
    need_tool,
    straight_on,
)

__all__ = ["Chops", "Rooted", "Standing", "Timber", "system"]

system = System("forestry")
MAX_DRAG_M = 20
_DRAG_M = 5
_MAX_LOGS = 100


@system.trait
class Chops(Trait):
    """An axe, or as good as one."""


@system.trait
class Standing(Trait):
    """Can be felled: it becomes one kind, and leaves another in the ground."""

    falls_as: str = "fallen_tree"
    leaves_behind: str = "stump"

    def check(self, entity: Entity) -> None:
        check_kinds(entity, "falls_as", "leaves_behind")


@system.trait
class Timber(Trait):
    """Lies on the ground, to be dragged away or cut up."""

    cuts_into: str = "log"
    pieces: int = 3

    def check(self, entity: Entity) -> None:
        check_kinds(entity, "cuts_into")
        if type(entity.pieces) is not int or not 1 <= entity.pieces <= _MAX_LOGS:
            raise Refusal("Pieces must be a whole number from 1 to {most}.", most=_MAX_LOGS)


@system.trait
class Rooted(Trait):
    """Can be pulled out of the ground, and that is the end of it."""


@system.verb(
    "fell|chop {tree}",
    "cut|chop down {tree}",
    "cut|chop {tree} down",
    tree=within_reach(Standing, range_m=APPROACH_M),
)
def fell(act: Act, tree: Entity) -> None:
    """Cut down a tree. You need an axe."""
    need_tool(act, Chops, "You need an axe to fell {tree}.")
    approach(act, tree)
    act.notify(
        "{Actor} {fell} {tree}. It comes down with a crash.", Sound("a crash", decibels=85), source=tree
    )
    act.spawn(tree.leaves_behind, footing(tree))
    act.become(tree, tree.falls_as)


@system.verb(
    "cut|chop up {timber}",
    "cut|chop {timber} up",
    "cut {timber}",
    timber=within_reach(Timber, range_m=APPROACH_M),
)
def cut(act: Act, timber: Entity) -> None:
    """Cut a fallen tree into logs. You need an axe."""
    need_tool(act, Chops, "You need an axe to cut up {timber}.")
    approach(act, timber)
    logs = [act.spawn(timber.cuts_into, footing(timber)) for _ in range(timber.pieces)]
    act.notify("{Actor} {cut} {timber} into {logs}.", Sound("chopping", decibels=72), logs=list_things(logs))
    act.destroy(timber)


@system.verb(
    "drag {timber} {direction}",
    "drag {timber} {direction} {metres}",
    timber=within_reach(Timber, range_m=APPROACH_M),
    direction=OneOf({word: way for word, way in DIRECTION_WORDS.items() if way in BEARINGS}),
    metres=Number(1, MAX_DRAG_M),
)
def drag(act: Act, timber: Entity, direction: str, metres: int = _DRAG_M) -> None:
    """Haul a fallen tree across open ground.

    It moves five metres, unless you say how many, and you go with it.
    """
    start = footing(timber)
    if start.point is None:
        raise Refusal("There is no room to drag {timber} here.")
    approach(act, timber)
    end = straight_on(act.actor, start, direction, metres)
    act.move(timber, end)
    act.move(act.actor, end)
    act.notify("{Actor} {drag} {timber} {direction}.")


@system.verb(
    "pull|uproot {stump}",
    "pull up|out {stump}",
    "pull {stump} up|out",
    stump=within_reach(Rooted, range_m=APPROACH_M),
)
def pull(act: Act, stump: Entity) -> None:
    """Heave a stump out of the ground."""
    approach(act, stump)
    act.notify("{Actor} {heave} {stump} out of the ground, and the roots break up.")
    act.destroy(stump)
