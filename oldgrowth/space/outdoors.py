"""The setting of an outdoor view, in words: the sky, what is underfoot, and the lie of roads and water."""

from collections.abc import Sequence

from oldgrowth.calendar import hours, season_of
from oldgrowth.entities.entity import Entity
from oldgrowth.language.compass import ORIGIN, bearing, roughly
from oldgrowth.language.english import capitalise, indefinite
from oldgrowth.space.ground import Landmark, Tiles
from oldgrowth.space.nature import (
    TWILIGHT,
    Grass,
    ceiling_at,
    current_at,
    daylight,
    grass_at,
    sun_time,
    surface_at,
    weather_at,
)
from oldgrowth.state.positions import Point

_SKIES = {
    "clear": "It is {a clear time}.",
    "cloudy": "It is {a grey time}.",
    "rain": "It is {a time}, and rain is falling steadily.",
    "storm": "It is {a wild time}, all wind and driving rain.",
    "snow": "It is {a time}, and snow is falling thickly.",
    "fog": "It is {a time}, and fog hides all that is not near.",
}
_NIGHT_SKIES = {"clear": "It is {a time}, and the stars are out.", "cloudy": "It is {a starless time}."}
_ON_THE_ROOF = {"rain": "Rain patters on the roof.", "storm": "A storm beats on the roof."}
_UNDERFOOT = {
    "sand": "There is sand underfoot.",
    "earth": "The ground is bare earth.",
    "rock": "The ground is bare rock.",
    "sea": "You are in the sea.",
    "river": "You are in the river.",
    "lake": "You are in the lake.",
}
_GRASS = ((200, "is short"), (350, "is ankle-deep"), (600, "is knee-high"), (10_000, "stands waist-high"))
_GRASS_COLOURS = {
    "spring": "new grass",
    "summer": "grass",
    "autumn": "yellowing grass",
    "winter": "frosted grass",
}
_COURSES = (("north and south", 0, 1), ("east and west", 1, 0))
_COURSE_M = 12


def sky_over(zone: Entity, x: int, y: int) -> str:
    ceiling, weather = ceiling_at(zone, x, y), weather_at(zone, x, y)
    if ceiling == "cave":
        return "A ceiling of rock hangs over you."
    if ceiling == "roof":
        return _ON_THE_ROOF.get(weather, "" if zone.has(Tiles) else "There is a roof over your head.")
    part = _part_of_day(zone)
    sentence = (_NIGHT_SKIES.get(weather) if part == "night" else None) or _SKIES[weather]
    before, _, rest = sentence.partition("{a ")
    words, _, after = rest.partition("time}")
    return before + indefinite(f"{words}{season_of(zone._scope.state.tick)} {part}") + after


def _part_of_day(zone: Entity) -> str:
    minute, light = sun_time(zone), daylight(zone)
    if light < TWILIGHT:
        return "night" if not light else "dawn" if minute < hours(12) else "dusk"
    return (
        "morning"
        if minute < hours(11)
        else "day"
        if minute < hours(13)
        else "afternoon"
        if minute < hours(18)
        else "evening"
    )


def underfoot(zone: Entity, x: int, y: int) -> str:
    grass = grass_at(zone, x, y)
    return _UNDERFOOT.get(surface_at(zone, x, y), "") if grass is None else _grass(zone, grass)


def _grass(zone: Entity, grass: Grass) -> str:
    if grass.state and grass.height_mm < 80:
        return f"The grass here has been {'mown short' if grass.state == 'mown' else 'trampled flat'}."
    if grass.state:
        return f"The {grass.state} grass here is growing back."
    height = next(words for most_mm, words in _GRASS if grass.height_mm < most_mm)
    return f"The {_GRASS_COLOURS[season_of(zone._scope.state.tick)]} {height}."


def lie_of_the_land(zone: Entity, point: Point, features: Sequence[Landmark]) -> str:
    """The two nearest."""
    north, clauses = zone._scope.behaviour(zone.number).north, []
    points = {feature.label: feature.position.point or point for feature in features}
    for label, (x, y, _) in sorted(
        points.items(), key=lambda f: (f[1][0] - point[0]) ** 2 + (f[1][1] - point[1]) ** 2
    ):
        away = x - point[0], (y - point[1]) * north, 0
        if (clause := _feature(zone, label, x, y, away)) and not (
            label == "road" and point == points.get("bridge")
        ):
            clauses.append(clause)
    return capitalise(", and ".join(clauses[:2]) + ".") if clauses else ""


def _feature(zone: Entity, label: str, x: int, y: int, away: Point) -> str:
    where = roughly(away) if any(away) else ""
    if label == "road":
        course = next((f" {words}" for words, east, north in _COURSES if _runs(zone, x, y, east, north)), "")
        if not where:
            return f"you are on a road that runs{course}" if course else "you are on a road"
        return f"a road passes {where}"
    if label == "path":
        return f"a worn path passes {where}" if where else "you are on a path that many feet have worn"
    if label == "bridge":
        return f"there is a bridge {where}" if where else "you are on a bridge"
    if not where:
        return ""
    if label == "wall":
        return f"a high wall rises {where}"
    if label == "river":
        east, north = current_at(zone, x, y)
        flow = bearing(ORIGIN, (east, north * zone._scope.behaviour(zone.number).north, 0))
        return f"a river slides {flow}ward {where}"
    return f"{'the sea' if label == 'sea' else 'a lake'} lies {where}"


def _runs(zone: Entity, x: int, y: int, east: int, north: int) -> bool:
    """Whether a road goes on along a course, and does not across it."""

    def goes(east: int, north: int) -> bool:
        ends = ((x + side * east * _COURSE_M, y + side * north * _COURSE_M) for side in (1, -1))
        return any(min(end) >= 0 and surface_at(zone, *end) in ("road", "bridge") for end in ends)

    return goes(east, north) and not goes(north, east)
