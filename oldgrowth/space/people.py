"""Players in a look: a crowd is told of in one sentence, and so are all those whose players are away."""

from collections.abc import Callable
from typing import NamedTuple, cast

from oldgrowth.engine.act import Act
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import is_away
from oldgrowth.graph.ideas import Path
from oldgrowth.language.compass import ORIGIN, bearing, roughly
from oldgrowth.language.english import capitalise, counted, listed
from oldgrowth.limits import CROWD, MAX_BYSTANDERS
from oldgrowth.space.seen import paths_to_people
from oldgrowth.state.positions import Point
from oldgrowth.state.state import CONNECTED, READER

_PRESENT = READER | CONNECTED
_OUTDOOR_CROWD = 5  # a look outdoors has room for fewer names than one in a room
_CROWD_M = 30
_AROUND_M = 5
_MAX_NAMED = 3
_MANY = 100
_CROWDS = ((15, "a small crowd"), (_MANY - 1, "a crowd"), (_MANY, "a great crowd"))


class Gathering(NamedTuple):
    phrase: str  # `a great crowd`, `a dozen sleepers`, or their names
    is_plural: bool
    away: Point | None  # of the nearest, on open ground
    named: list[Path]


class People(NamedTuple):
    crowd: Gathering | None
    sleepers: Gathering | None

    def towards(self, wind: str) -> "People":
        return People(
            *(each if each and each.away and bearing(ORIGIN, each.away) == wind else None for each in self)
        )

    def sentences(self) -> str:
        told = []
        if crowd := self.crowd:
            where = _where(crowd, "is here", "is all around you", "has gathered")
            among = f", {listed([path.seen.label for path in crowd.named])} among them" if crowd.named else ""
            told.append(f"{crowd.phrase} {where}{among}.")
        if sleepers := self.sleepers:
            verb = ("lie" if sleepers.is_plural else "lies") + (" asleep" if sleepers.named else "")
            told.append(f"{sleepers.phrase} {_where(sleepers, f'{verb} here', f'{verb} close by', verb)}.")
        return " ".join(map(capitalise, told))


def _where(gathering: Gathering, in_a_room: str, close_by: str, farther: str) -> str:
    if gathering.away is None:
        return in_a_room
    east, north, _ = gathering.away
    return close_by if east**2 + north**2 <= _AROUND_M**2 else f"{farther} {roughly(gathering.away)}"


def tell_if_away(
    act: Act, other: Entity, template: str = "{Other} {be} fast asleep: {their} player is away."
) -> None:
    if other != act.actor and is_away(other):
        act.tell(template, other=other)


def take_people(
    viewer: Entity,
    place: Entity,
    point: Point | None,
    found: dict[Entity, Path],
    is_here: Callable[[Path], bool],
) -> People:
    """Takes out of `found` those who are told of together. It has only a few of a crowd, so they are counted here."""
    scope = place._scope
    people = [(cast(Entity, path.target), path) for path in paths_to_people(found) if is_here(path)]
    if not people:
        return People(None, None)
    people.sort(key=lambda pair: pair[1].distance_m)
    asleep = [(thing, path) for thing, path in people if is_away(thing)]
    present = [pair for pair in people if pair not in asleep]
    present = [
        (thing, path) for thing, path in present if path.distance_m <= present[0][1].distance_m + _CROWD_M
    ]
    crowd = sleepers = None
    if len(present) > (CROWD if point is None else _OUTDOOR_CROWD):
        count = _count(place, present[0][0], _PRESENT, 0)
        partners = scope.dealings.of(viewer.number, scope.state.tick)
        named = [path for number in partners for thing, path in present if thing.number == number]
        named += [path for _, path in present if path not in named][: max(0, _MAX_NAMED - len(named))]
        phrase = next(words for most, words in _CROWDS if count <= most)
        crowd = Gathering(phrase, False, _away(place, point, present[0][0]), named)
        for thing, _ in present:
            del found[thing]
    for thing, _ in asleep:
        del found[thing]
    if asleep:
        asleep = [pair for pair in asleep if pair[1].distance_m <= asleep[0][1].distance_m + _CROWD_M]
        count = max(
            len(asleep), _count(place, asleep[0][0], 0, _PRESENT) if len(asleep) >= MAX_BYSTANDERS else 0
        )
        named = [path for _, path in asleep] if count <= _MAX_NAMED else []
        phrase = listed([path.seen.label for path in named]) or _sleepers(count)
        sleepers = Gathering(phrase, count > 1, _away(place, point, asleep[0][0]), named)
    return People(crowd, sleepers)


def _count(place: Entity, nearest: Entity, needing: int, without: int) -> int:
    at = nearest.place
    return place._scope.table.count_people(place.number, at and at.point, _CROWD_M, _MANY, needing, without)


def _away(place: Entity, point: Point | None, thing: Entity) -> Point | None:
    at = thing.place
    if point is None or at is None or at.point is None:
        return None
    return at.point[0] - point[0], (at.point[1] - point[1]) * place._scope.behaviour(place.number).north, 0


def _sleepers(count: int) -> str:
    if count <= 10:
        return counted(count, "sleeper", "sleepers")
    how_many = "a dozen" if count == 12 else "a dozen or so" if count < 20 else "dozens of"
    return f"{how_many if count < _MANY else 'a multitude of'} sleepers"
