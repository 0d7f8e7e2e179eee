"""Daylight, weather, currents and grass: functions of place and time, which are never stored and write no event.

All of it is in whole numbers, so that every machine agrees.
"""

from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from oldgrowth.calendar import SEASON_DAYS, SEASONS, day_of, hours, minute_of_day, season_of
from oldgrowth.engine.adoption import world_seed
from oldgrowth.entities.entity import Entity
from oldgrowth.language.compass import BEARINGS
from oldgrowth.limits import APPROACH_M, MAX_SIGHT_M
from oldgrowth.state.painting import BLANK, CEILINGS, SURFACES, Painting
from oldgrowth.state.positions import Point

WATERS = ("sea", "river", "lake")
# How far one can see in each.
WEATHERS = {"clear": MAX_SIGHT_M, "cloudy": MAX_SIGHT_M, "rain": 300, "storm": 120, "snow": 80, "fog": 40}
TWILIGHT = hours(1)

_YEAR_DAYS = SEASON_DAYS * len(SEASONS)
_MIDSUMMER = SEASON_DAYS * 3 // 2
_FIRST_MORNING = hours(3)  # a new world starts fine
_FRONT_M, _FRONT_TICKS, _WIND_M = 4096, hours(6), 8
# The wetness, out of 1,000, above which each season is cloudy, wet and stormy.
_CLIMATE = {
    "spring": (470, 620, 800),
    "summer": (570, 710, 780),
    "autumn": (410, 570, 740),
    "winter": (400, 590, 1000),
}
_GYRE_M, _GYRE_TICKS, _TIDE_TICKS = 2048, hours(72), 745
_RIVER_M = 6
# In millimetres: the height of uncut grass as each season opens, and what cut grass gains in a day of it.
_UNCUT_MM, _GROWTH_MM, _CUT_MM = (150, 450, 800, 300), (20, 25, 8, 1), 30
_GROWN_MM = [0, *accumulate(_GROWTH_MM[day // SEASON_DAYS] for day in range(_YEAR_DAYS))]


def painting_of(zone: Entity) -> Painting:
    return zone._scope.state.paintings.get(zone.number, BLANK)


def surface_at(zone: Entity, x: int, y: int) -> str:
    return SURFACES[painting_of(zone).ground.get(x, y)]


def ceiling_at(zone: Entity, x: int, y: int) -> str:
    return CEILINGS[painting_of(zone).ceiling.get(x, y)]


def sun_time(zone: Entity) -> int:
    """Minutes since midnight, as the sun of this zone has it."""
    hour = zone.get("hour")
    return hours(hour) if type(hour) is int else minute_of_day(zone._scope.state.tick)


@lru_cache(maxsize=1)
def half_day(tick: int) -> int:
    """The minutes from sunrise to noon: eight hours at midsummer, and four at midwinter."""
    from_midsummer = abs((day_of(tick) - _MIDSUMMER + _YEAR_DAYS // 2) % _YEAR_DAYS - _YEAR_DAYS // 2)
    return hours(8) - hours(8) * from_midsummer // _YEAR_DAYS


def daylight(zone: Entity) -> int:
    """From 0 at night to `TWILIGHT` while the sun is up."""
    below_horizon = abs(sun_time(zone) - hours(12)) - half_day(zone._scope.state.tick)
    return min(TWILIGHT, max(0, TWILIGHT - below_horizon))


@lru_cache(maxsize=4096)
def _lattice(key: str, i: int, j: int, k: int) -> int:
    return xxh3_64_intdigest(f"{key}|{i}|{j}|{k}".encode()) % 1001


def _noise(key: str, x: int, y: int, tick: int, cell_m: int, cell_ticks: int) -> int:
    """From 0 to 1,000, changing smoothly over about a cell."""
    (i, u), (j, v), (k, w) = divmod(x, cell_m), divmod(y, cell_m), divmod(tick, cell_ticks)
    total = sum(
        _lattice(key, i + a, j + b, k + c) * along * across * during
        for a, along in enumerate((cell_m - u, u))
        for b, across in enumerate((cell_m - v, v))
        for c, during in enumerate((cell_ticks - w, w))
    )
    return total // (cell_m * cell_m * cell_ticks)


def weather_at(zone: Entity, x: int, y: int) -> str:
    """One of `WEATHERS`, whether or not a ceiling keeps it off."""
    state = zone._scope.state
    if (fixed := zone.get("weather")) in WEATHERS:
        return str(fixed)
    return _weather(world_seed(state), x & ~63, y & ~63, state.tick // 10 * 10)


@lru_cache(maxsize=4096)
def _weather(seed: int, x: int, y: int, tick: int) -> str:
    if tick < _FIRST_MORNING:
        return "clear"
    season = season_of(tick)
    wetness = _noise(f"{seed} wet", x - _WIND_M * tick, y, tick, _FRONT_M, _FRONT_TICKS)
    cloudy, wet, stormy = _CLIMATE[season]
    if wetness > wet:
        return "snow" if season == "winter" else "storm" if wetness > stormy else "rain"
    is_chill = season != "summer" and hours(3) <= minute_of_day(tick) < hours(9)
    if is_chill and _noise(f"{seed} fog", x, y, tick, _FRONT_M, hours(24)) > 600:
        return "fog"
    return "cloudy" if wetness > cloudy else "clear"


def is_wet(zone: Entity, point: Point) -> bool:
    """Whether rain or snow falls on a point, or it lies in water."""
    x, y, _ = point
    is_falling = ceiling_at(zone, x, y) == "sky" and weather_at(zone, x, y) in ("rain", "storm", "snow")
    return is_falling or surface_at(zone, x, y) in WATERS


class Visibility(NamedTuple):
    """How far off a thing can be seen if a lamp lights it, and if none does."""

    lit_m: int
    unlit_m: int


_SKYLESS = Visibility(MAX_SIGHT_M, 0)


def is_skyless(zone: Entity, point: Point) -> bool:
    """Whether no light at all comes from the sky."""
    return bool(zone.get("dark")) or ceiling_at(zone, point[0], point[1]) == "cave"


def visibility(zone: Entity, point: Point) -> Visibility:
    if is_skyless(zone, point):
        return _SKYLESS
    return _under_the_sky(weather_at(zone, point[0], point[1]), daylight(zone))


@cache
def _under_the_sky(weather: str, light: int) -> Visibility:
    lit_m = WEATHERS[weather]
    # Even on the darkest night, one can make out what is a few strides away.
    night_m = 2 * APPROACH_M if lit_m == MAX_SIGHT_M else APPROACH_M
    return Visibility(lit_m, min(lit_m, night_m + MAX_SIGHT_M * light**3 // TWILIGHT**3))


def current_at(zone: Entity, x: int, y: int) -> tuple[int, int]:
    """The metres in a tick that water moves along each coordinate. The sea turns in slow gyres, and has tides."""
    surface, state = surface_at(zone, x, y), zone._scope.state
    if surface == "river":
        east, north = BEARINGS.get(zone.get("river_flow"), BEARINGS["east"])
        return east * _RIVER_M, north * _RIVER_M * zone._scope.behaviour(zone.number).north
    if surface != "sea":
        return 0, 0
    tide = abs(state.tick % _TIDE_TICKS * 8 // _TIDE_TICKS - 4) - 2
    east, north = (
        (_noise(f"{world_seed(state)} {axis}", x, y, state.tick, _GYRE_M, _GYRE_TICKS) - 450) // 100
        for axis in "xy"
    )
    return (east + tide, north) if east + tide or north else (0, 1)


class Grass(NamedTuple):
    height_mm: int
    state: str  # `mown` or `trampled`, until it has grown back; and then empty


def cut_mark(tick: int, is_trampled: bool) -> int:
    """What the layer `cut` holds for grass that is laid low now."""
    return (tick // hours(1) + 1) % (1 << 30) * 2 + is_trampled


def grass_at(zone: Entity, x: int, y: int) -> Grass | None:
    if surface_at(zone, x, y) != "grass" or ceiling_at(zone, x, y) == "cave":
        return None
    today = day_of(zone._scope.state.tick)
    season, day = divmod(today % _YEAR_DAYS, SEASON_DAYS)
    uncut = (
        _UNCUT_MM[season] + (_UNCUT_MM[(season + 1) % len(SEASONS)] - _UNCUT_MM[season]) * day // SEASON_DAYS
    )
    if mark := painting_of(zone).cut.get(x, y):
        regrown = _CUT_MM + _grown_mm(today) - _grown_mm(day_of(hours(mark // 2 - 1)))
        if regrown < uncut:
            return Grass(regrown, "trampled" if mark % 2 else "mown")
    return Grass(uncut, "")


def _grown_mm(day: int) -> int:
    year, day = divmod(day, _YEAR_DAYS)
    return year * _GROWN_MM[-1] + _GROWN_MM[day]
