"""What may follow `go to`: something in sight, a named place, a room, or coordinates."""

import re
from collections.abc import Iterator

from oldgrowth import Entity, Idea, Refusal, StateError
from oldgrowth.engine.operations import destination
from oldgrowth.entities.misnaming import Ambiguous
from oldgrowth.entities.slots import Thing, bare
from oldgrowth.graph.words import words_in
from oldgrowth.space.ground import Landmark, places_of, position_of
from oldgrowth.space.places import Room, Zone
from oldgrowth.space.ways import entrances
from oldgrowth.toolkit import Detail, around, known_as

_COORDINATES = re.compile(r"(?:([^#]+)#)?\s*([-+]?[0-9.]+)\s*[, ]\s*([-+]?[0-9.]+)")


class Destination(Thing):
    is_repeatable = False

    def __init__(self) -> None:
        super().__init__(())

    def resolve(self, actor: Idea, typed: str, verb: str, holder: object = None) -> object:
        assert isinstance(actor, Entity)
        if match := _COORDINATES.fullmatch(typed):
            return _at_coordinates(actor, match)
        words, (zone, _, spot) = _words(typed), typed.partition("#")
        # A name in full comes before whatever merely answers to its words.
        for place in filter(None, [actor.find(zone if spot else actor.place.holder if actor.place else "")]):
            for landmark in landmarks_of(place):
                if _words(landmark.label) == (_words(spot) if spot else words) and (spot or len(words) > 1):
                    return landmark
        if way_in := _way_into(actor, typed):
            return way_in
        try:
            found = super().resolve(actor, typed, verb)
        except Ambiguous:
            raise
        except Refusal:
            if (known := _known_as(actor, words) or _room_of_store(actor, typed)) is None:
                raise
            return known
        return (isinstance(found, Detail) and _known_as(actor, words)) or found

    def validate(self, actor: Idea, value: object, verb: str) -> None:
        if not isinstance(value, Entity | Landmark):
            raise Refusal("There is no such place.")


def _known_as(walker: Entity, words: frozenset[str]) -> Idea | None:
    fitting = [(names, place) for names, place in known_places(walker) if words and words <= names]
    return next((place for names, place in fitting if names == words), fitting[0][1] if fitting else None)


def _room_of_store(walker: Entity, typed: str) -> Idea | None:
    """Everyone knows where the stockpiles are, since that is where they are sent."""
    rooms = [thing.holder for thing in known_as(walker, bare(typed)) if "stockpile" in thing.traits]
    return next((place for _, place in known_places(walker) if place in rooms), None) if rooms else None


def _way_into(walker: Entity, typed: str) -> Entity | None:
    """For a zone of rooms, by its name or title: the nearest of its rooms, or itself if the walker is in it."""
    for zone in known_as(walker, bare(typed)):
        if zone.has(Zone) and not zone.has(Room) and _words(typed) in (_words(zone.name), _words(zone.label)):
            if zone in around(walker):
                return zone
            rooms = (walker.find(position.holder) for position, _ in entrances(walker))
            return next((room for room in rooms if zone in around(room)), None)
    return None


def _at_coordinates(actor: Entity, match: re.Match[str]) -> Landmark:
    zone = match[1] or (actor.place.holder if actor.place else "")
    try:
        position = destination(actor, f"{zone}#{match[2]},{match[3]}")
    except StateError as error:
        raise Refusal("You can't go there: {reason}.", reason=error) from None
    return _Coordinates(f"{match[2]},{match[3]}", position)


class _Coordinates(Landmark):
    @property
    def is_proper(self) -> bool:
        return True


def _words(name: str) -> frozenset[str]:
    return frozenset(words_in(bare(name))) - {"the"}


def landmarks_of(zone: Entity) -> list[Landmark]:
    return [Landmark(name, position_of(zone, name)) for name in sorted(places_of(zone))]


def known_places(walker: Entity) -> Iterator[tuple[frozenset[str], Idea]]:
    """Each room, map and named place that a way leads to, nearest first, with the words for it."""
    for position, _ in entrances(walker):
        place = walker.find(position.holder)
        assert place is not None
        yield from ((_words(landmark.label), landmark) for landmark in landmarks_of(place))
        yield _words(place.name), place
        if place.is_proper:
            yield _words(place.label), place
        yield from ((_words(alias), place) for alias in place.get("aliases", ()))
