"""Aiming at what can be seen, in this place or through an exit."""

from oldgrowth.engine.act import Act
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import sight_of
from oldgrowth.entities.slots import Thing
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever, numbered
from oldgrowth.graph.search import search
from oldgrowth.language.grammar import Slot
from oldgrowth.limits import MAX_BYSTANDERS
from oldgrowth.space.geometry import apart_m, part_way
from oldgrowth.space.places import Room, exits_crossed
from oldgrowth.space.ways import ROOM_M
from oldgrowth.state.positions import Point


def _outlooks(actor: Idea) -> list[Retriever]:
    """What is in plain sight, and then what a look through each exit would show."""
    place = actor.place if isinstance(actor, Entity) else None
    room = actor.find(place.holder) if isinstance(actor, Entity) and place else None
    ways = room.exits if room is not None and room.has(Room) else ()
    return [sight_of(actor) & Retriever(way=way, crowd=MAX_BYSTANDERS) for way in ("", *ways)]


class _InView(Thing):
    def _found(
        self, actor: Idea, name: Retriever, holder: object = None, wants_all: bool = False
    ) -> list[Path]:
        for outlook in _outlooks(actor):
            if found := {path.target: path for path in reversed(list(search(actor, outlook & name)))}:
                return list(reversed(found.values()))
        return []


def in_view() -> Slot:
    """Anything that the actor can see, or could by looking through an exit."""
    return _InView(())


def path_in_view(act: Act, target: Idea) -> Path | None:
    wanted = numbered(target.number) if target.number else Retriever(tests=(lambda idea: idea == target,))
    return next((path for outlook in _outlooks(act.actor) for path in act.search(outlook & wanted)), None)


def path_length_m(path: Path) -> int:
    """Rooms have no size, so each exit that it crosses counts as some metres."""
    return int(path.distance_m) + ROOM_M * exits_crossed(path)


def point_beyond(start: Point, through: Point, metres: int) -> Point:
    """So many metres past `through`, on the line from `start`."""
    gone_m = apart_m(start, through)
    return part_way(start, through[:2], gone_m + metres, gone_m) if gone_m else through
