"""Things that lead somewhere else: a gate, a wardrobe, a box that was only a box a moment ago."""

from collections.abc import Iterable

from oldgrowth import (
    Act,
    Entity,
    Link,
    Path,
    Position,
    Refusal,
    Retriever,
    System,
    in_sight,
    within_reach,
)
from oldgrowth.toolkit import (
    APPROACH_M,
    Gateway,
    exit_link,
    exits_crossed,
    look_through,
    parse_position,
    travel,
    way_out,
)

__all__ = ["Portal", "system"]

system = System("portals")
system.small_deeds("enter")


@system.trait
class Portal(Gateway):
    """Whoever enters it, and whatever is put in it, comes out at the position `leads_to`."""

    def check(self, entity: Entity) -> None:
        if entity.leads_to:
            parse_position(entity.leads_to)

    def admit(self, entity: Entity, position: Position) -> Position:
        far = parse_position(entity.leads_to) if entity.leads_to and position.spot is None else None
        return far if far is not None and far.holder != entity.name and entity.find(far.holder) else position

    def links(self, entity: Entity, path: Path, retriever: Retriever) -> Iterable[Link]:
        if retriever.way in ("in", entity.name) and not exits_crossed(path):
            return exit_link(entity, "in", entity.leads_to, retriever, True, None)
        return ()


@system.verb(
    "enter {portal}",
    "go|walk|climb|step through|into|in {portal}",
    "go {portal}",
    portal=within_reach(Portal, range_m=APPROACH_M),
)
def enter(act: Act, portal: Entity) -> None:
    """Go through a gate, or into something that leads elsewhere."""
    path = way_out(act, portal.name)
    if path is None:
        raise Refusal("{Portal} {lead} nowhere.")
    travel(act, path, "{Actor} {go} through {portal}.")


@system.verb("look|l|peer through {portal}", portal=in_sight(Portal), name="look_through")
def peer(act: Act, portal: Entity) -> None:
    """See what is on the other side of a gate."""
    look_through(act, portal.name)
