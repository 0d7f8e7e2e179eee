"""Events counted: by who, what, where or when, and over the squares of a map."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, case, func, literal, text

from oldgrowth.state.positions import Area
from projections.audit import audit
from projections.searching import Region, rows, within
from service.history import entities
from service.history.selection import Search
from service.history.when import time_of
from service.limits import MAX_PAGE_ROWS

By = Literal["actor", "verb", "place", "hour"]
WAYS: tuple[By, ...] = get_args(By)
_SQUARE_M = 100
_QUARTER_US = 900_000_000  # every time zone is a whole number of these from UTC
_MAP_CELLS = 48
_LEAST_CELL_M = 8


def counts(search: Search, by: By) -> list[tuple[str | None, int]]:
    """The largest first. Each key can be given back as a filter."""
    tally = Counter[str | None]()
    if by == "hour":
        for quarter, count in _grouped(search, audit.c.time_us // _QUARTER_US):
            tally[time_of(quarter * _QUARTER_US).replace(minute=0).isoformat(timespec="minutes")] += count
    elif by == "place":
        tally = _by_place(search)
    else:
        tally.update(dict(_grouped(search, audit.c[by])))
    return sorted(tally.items(), key=lambda entry: (-entry[1], entry[0] or ""))


def _by_place(search: Search) -> Counter[str | None]:
    """A room; or on open ground the smallest named area, or else the middle of a square."""
    areas = [(place, place.area) for place in entities.places_in(search.trail.world()) if place.area]
    areas.sort(key=lambda each: (each[1][2] - each[1][0]) * (each[1][3] - each[1][1]))
    whens = [(Region(place.centre.holder, area).condition(), literal(place.name)) for place, area in areas]
    c, tally = audit.c, Counter[str | None]()
    named = case(*whens) if whens else func.nullif(c.place, c.place)
    for name, holder, x, y, count in _grouped(search, named, c.place, c.x // _SQUARE_M, c.y // _SQUARE_M):
        square = (
            x is not None and f"{holder}#{x * _SQUARE_M + _SQUARE_M // 2},{y * _SQUARE_M + _SQUARE_M // 2}"
        )
        tally[name or square or holder] += count
    return tally


def changes_in(search: Search, zone: str, area: Area) -> dict[str, Any]:
    """How many of the events changed something, in each square of an area or in each room."""
    c, wanted = audit.c, replace(search.wanted, changed=True)
    step_m = max(
        _LEAST_CELL_M, 1 << (ceil(max(area[2] - area[0], area[3] - area[1]) / _MAP_CELLS)).bit_length()
    )
    search = replace(search, wanted=wanted)
    squares = _grouped(search, c.x // step_m, c.y // step_m, where=Region(zone, area).condition())
    rooms = _grouped(search, c.place, where=c.x.is_(None) & c.place.is_not(None))
    return {
        "step_m": step_m,
        "squares": [(x * step_m, y * step_m, count) for x, y, count in squares],
        "rooms": dict(sorted(rooms, key=lambda room: -room[1])[:MAX_PAGE_ROWS]),
    }


def _grouped(
    search: Search, *keys: ColumnElement[Any], where: ColumnElement[bool] | None = None
) -> Sequence[Any]:
    log = search.trail.log
    query = within(log, search.wanted, search.after, search.upto, *keys, func.count())
    query = query.group_by(*(text(str(place)) for place in range(1, len(keys) + 1)))
    return rows(log, query if where is None else query.where(where))
