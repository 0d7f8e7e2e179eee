"""A player's surroundings as data, for clients that draw them. It holds only what a look would tell."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import sight_of, veil_over, where
from oldgrowth.graph.search import search
from oldgrowth.language.english import capitalise
from oldgrowth.language.plain import PICTURE, plain_line
from oldgrowth.rules.traits import Living
from oldgrowth.space.charts import chart
from oldgrowth.space.ground import Ground, district_at
from oldgrowth.space.views import exits_of, things_about, title_of
from service.limits import MAX_SCENE_THINGS

_VITALS = ("health", "max_health", "sanity", "max_sanity")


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
    # The rest is there only for a client that wants it all.
    things: tuple[Mapping[str, Any], ...] = ()
    chart: tuple[str, ...] = ()
    illustrated: tuple[str, ...] = ()  # the descriptions in view that have pictures, with their markup


def mark_of(player: Entity) -> object:
    """It is cheap, and differs when the player has moved or been hurt."""
    return player.place, *map(player.get, _VITALS)


def scene_of(player: Entity, in_full: bool) -> Scene:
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
    return _in_full(scene, player, place) if in_full else scene


def _in_full(scene: Scene, player: Entity, place: Entity) -> Scene:
    found = things_about(path for path in search(player, sight_of(player)) if not path.is_carried)
    things: dict[str, Mapping[str, Any]] = {}
    for thing, path in sorted(found.items(), key=lambda pair: pair[1].distance_m):
        if len(things) < MAX_SCENE_THINGS and (label := path.seen.label) not in things:
            things[label] = {
                "label": label,
                "plural": getattr(path.seen, "plural_label", label),
                "number": thing.number,
                "where": where(player, thing),
                "is_living": thing.has(Living),
            }
    described = [*found, *player.contents, player, place, *place.get("places", {}).values()]
    descriptions = {each.get("description") for each in described}
    illustrated = sorted(text for text in descriptions if isinstance(text, str) and PICTURE.search(text))
    return scene._replace(
        things=tuple(things.values()),
        chart=tuple(chart(player) if scene.point else ()),
        illustrated=tuple(illustrated),
    )
