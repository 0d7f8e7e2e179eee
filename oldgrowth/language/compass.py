"""Directions, in whole numbers so that every machine agrees."""

from math import isqrt

from oldgrowth.state.positions import Point

ORIGIN = (0, 0, 0)
BEARINGS = {
    "north": (0, 1),
    "northeast": (1, 1),
    "east": (1, 0),
    "southeast": (1, -1),
    "south": (0, -1),
    "southwest": (-1, -1),
    "west": (-1, 0),
    "northwest": (-1, 1),
}
_BY_STEP = {step: name for name, step in BEARINGS.items()}
OPPOSITES = {name: _BY_STEP[-x, -y] for name, (x, y) in BEARINGS.items()} | {
    "up": "down",
    "down": "up",
    "in": "out",
    "out": "in",
}
_SHORT = dict(zip(("n", "ne", "e", "se", "s", "sw", "w", "nw"), BEARINGS, strict=True))
# Every way of typing a direction, and the direction meant.
DIRECTION_WORDS = {name: name for name in OPPOSITES} | _SHORT | {"u": "up", "d": "down"}
_DISTANCES = (
    (2, "just"),
    (7, "a few paces"),
    (18, "a dozen paces"),
    (45, "a stone's throw"),
    (150, "some way"),
    (1 << 32, "far"),
)


def bearing(start: Point, end: Point) -> str | None:
    """The nearest of the eight winds, or None for the same spot."""
    east, north = end[0] - start[0], end[1] - start[1]
    # 12/29 is the tangent of 22.5 degrees, near enough.
    x = 0 if 29 * abs(east) <= 12 * abs(north) else (1 if east > 0 else -1)
    y = 0 if 29 * abs(north) <= 12 * abs(east) else (1 if north > 0 else -1)
    return _BY_STEP.get((x, y))


def coming_from(way: str) -> str | None:
    """Whence something seems to come that left by this way: `north` gives `from the south`."""
    if way in BEARINGS:
        return f"from the {OPPOSITES[way]}"
    return {"up": "from below", "down": "from above", "in": "from outside", "out": "from inside"}.get(way)


def distance_m(start: Point, end: Point) -> int:
    """The straight distance, to the nearest metre."""
    return (isqrt(4 * sum((a - b) ** 2 for a, b in zip(start, end, strict=True))) + 1) // 2


def step(start: Point, direction: str, metres: int) -> Point:
    x, y = BEARINGS[direction]
    along = max(1, (metres * 707 + 500) // 1000) if x and y else metres
    return start[0] + x * along, start[1] + y * along, start[2]


def whereabouts(start: Point, end: Point) -> str:
    """`here`, `close by` or `12 m to the north`."""
    metres, wind = distance_m(start, end), bearing(start, end)
    if metres <= 2:
        return "close by" if metres else "here"
    rise, along = abs(end[2] - start[2]), distance_m(start, (*end[:2], start[2]))
    if wind is None or rise > 3 * along:
        return f"{metres:,} m {'above' if end[2] > start[2] else 'below'} you"
    if rise > 10:
        return f"{along:,} m to the {wind} and {rise:,} m {'up' if end[2] > start[2] else 'down'}"
    return f"{metres:,} m to the {wind}"


def roughly(away: Point) -> str:
    """An offset along the ground as one would say it: `a few paces to the north`."""
    square, wind = away[0] ** 2 + away[1] ** 2, bearing(ORIGIN, away)
    if wind is None:
        return "here"
    return next(f"{words} to the {wind}" for most_m, words in _DISTANCES if square <= most_m**2)
