"""A player's surroundings as data, for clients that draw them. It holds only what a look would tell."""

import time
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from oldgrowth.engine.delivery import crowd_about
from oldgrowth.engine.questions import QUESTION, pending
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import veil_over, where
from oldgrowth.language.english import capitalise
from oldgrowth.language.plain import PICTURE, plain_line
from oldgrowth.rules.traits import Living
from oldgrowth.space.charts import chart_of
from oldgrowth.space.ground import Ground, district_at
from oldgrowth.space.seen import things_about
from oldgrowth.space.views import exits_of, glance, people_among, title_of
from oldgrowth.systems.movement.journeys import walk
from oldgrowth.toolkit import is_set
from service.doors.belongings import Belongings, belongings_of
from service.doors.drawings import Drawing, drawing_of
from service.limits import CROWD_SCENE_S, MAX_SCENE_THINGS

_EYES = ("sight_range", "smallest_seen", "eye_height", "height")
_VITALS = ("health", "max_health", "sanity", "max_sanity")


class Detail(Enum):
    OUTLINE = auto()  # for GMCP: the place, and belongings
    CHARTED = auto()  # for a plain socket: the place, things in sight, and the chart that `map` prints
    DRAWN = auto()  # for the play page: the place, things in sight, a drawing, and belongings


class Exit(NamedTuple):
    way: str
    number: int  # of the place that it leads to


class Scene(NamedTuple):
    title: str
    number: int  # of the place; 0 if it cannot be seen
    zone: str
    point: tuple[int, int] | None
    exits: tuple[Exit, ...]
    vitals: Mapping[str, Any]
    choices: tuple[str, ...] = ()  # of the menu that is pending
    is_walking: bool = False
    # Which of the rest are there depends on the detail.
    belongings: Belongings | None = None
    drawing: Drawing | None = None
    things: tuple[Mapping[str, Any], ...] = ()
    chart: tuple[str, ...] = ()
    illustrated: tuple[str, ...] = ()  # the descriptions in view that have pictures, with their markup


def mark_of(player: Entity) -> object:
    """It is cheap, and differs when the player has moved, set out, stopped or been hurt."""
    return player.place, is_set(walk, player), player.get(QUESTION), *map(player.get, _VITALS)


def is_in_a_crowd(player: Entity) -> bool:
    return crowd_about(player) is not None


class _Sights(NamedTuple):
    things: tuple[Mapping[str, Any], ...]
    chart: tuple[str, ...]
    drawing: Drawing | None
    descriptions: frozenset[str]
    is_shared: bool  # whether it is just what any other in the crowd would see from there


class Scenes:
    """Those who stand at one spot in a crowd share what is seen from it, for a few seconds."""

    def __init__(self) -> None:
        self._shared: dict[object, tuple[float, _Sights]] = {}

    def of(self, player: Entity, detail: Detail, is_crowded: bool) -> Scene:
        scene = _outline(player)
        if question := player.get(QUESTION) and pending(player):
            scene = scene._replace(choices=tuple(label for label, _ in question["choices"]))
        if detail is not Detail.CHARTED:
            scene = scene._replace(belongings=belongings_of(player), is_walking=is_set(walk, player))
        if detail is Detail.OUTLINE or player.place is None:
            return scene
        sights = (self._shared_sights if is_crowded and scene.number else _sights_of)(player, detail)
        own = _illustrated([player, *player.contents])
        return scene._replace(
            things=sights.things,
            chart=sights.chart,
            drawing=sights.drawing,
            illustrated=tuple(sorted(sights.descriptions | own)),
        )

    def tidy(self) -> None:
        now = time.monotonic()
        self._shared = {vantage: kept for vantage, kept in self._shared.items() if kept[0] > now}

    def _shared_sights(self, player: Entity, detail: Detail) -> _Sights:
        worn = tuple(thing.number for thing in player.contents if _bears_on_sight(thing))
        vantage = detail, player.position, player.traits, worn, *map(player.get, _EYES)
        until, sights = self._shared.get(vantage, (0, None))
        if sights is None or until < time.monotonic():
            sights = _sights_of(player, detail)
            if sights.is_shared:
                self._shared[vantage] = time.monotonic() + CROWD_SCENE_S, sights
        return sights


def _bears_on_sight(thing: Entity) -> bool:
    return thing._scope.behaviour(thing.number).singles_out_bearer


def _outline(player: Entity) -> Scene:
    vitals = {key: value for key in _VITALS if (value := player.get(key)) is not None}
    position = player.place
    place = None if position is None else player.find(position.holder)
    if position is None or place is None:
        return Scene("Nowhere", 0, "", None, (), vitals)
    point = position.point and position.point[:2]
    if veil_over(player):
        scene = Scene("Somewhere that you cannot see", 0, "", point, (), vitals)
    else:
        title = title_of(place)
        if point is not None and place.has(Ground) and (district := district_at(place, *point)):
            title = capitalise(plain_line(district.name))
        exits = tuple(Exit(plain_line(way), far.number) for way, far in exits_of(place).items())
        scene = Scene(title, place.number, (place.holder or place).name, point, exits, vitals)
    return scene


def _sights_of(player: Entity, detail: Detail) -> _Sights:
    position, paths = player.place, glance(player)
    place = position and player.find(position.holder)
    assert position is not None and isinstance(place, Entity)
    found = things_about(paths)
    descriptions = _illustrated([*found, place, *place.get("places", {}).values()])
    drawing = drawing_of(player, place, found) if detail is Detail.DRAWN else None
    crowd, sleepers = people_among(found, player, place, position.point, paths[0])
    things: dict[str, Mapping[str, Any]] = {}
    for path in [
        *sorted(found.values(), key=lambda path: path.distance_m),
        *(sleepers.named if sleepers else ()),
    ]:
        if len(things) < MAX_SCENE_THINGS and (label := path.seen.label) not in things:
            things[label] = {
                "label": label,
                "plural": getattr(path.seen, "plural_label", label),
                "number": path.target.number,
                "where": where(player, path.target),
                "is_living": path.target.has(Living),
            }
    chart = tuple(chart_of(player, paths)) if position.point and detail is Detail.CHARTED else ()
    is_partial = bool(player._scope.behaviour(player.number).partial_keys)
    return _Sights(tuple(things.values()), chart, drawing, descriptions, crowd is not None and not is_partial)


def _illustrated(described: Iterable[Entity | Mapping[str, Any]]) -> frozenset[str]:
    descriptions = {each.get("description") for each in described}
    return frozenset(text for text in descriptions if isinstance(text, str) and PICTURE.search(text))
