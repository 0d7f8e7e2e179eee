"""What a map of one moment needs. However much stands in an area, the answer is small."""

import base64
from math import ceil
from typing import Any

from oldgrowth.limits import WORLD_SIZE_M
from oldgrowth.space.solids import bulky_in
from oldgrowth.state.painting import SURFACES
from oldgrowth.state.positions import Area
from oldgrowth.state.state import ADMIN_NUMBER, State
from service.errors import BadInput
from service.history.entities import number_of
from service.limits import MAX_MAP_THINGS, MAX_PAGE_ROWS

_DENSITY_CELLS = 96
_GROUND_CELLS = 320
_MAX_PATCHES = 3_000
_MAX_IN_A_ROOM = 24


def outline(state: State) -> dict[str, Any]:
    """The zones, and the players."""
    zones, players = [], []
    for number in sorted(state.given - {ADMIN_NUMBER}):
        traits = _get(state, number, "traits", ())
        if "player" in traits:
            connected = bool(_get(state, number, "connected"))
            players.append({"name": state.name_of(number), "connected": connected, **spot_of(state, number)})
        elif shape := _shape_of(state, number):
            size = [_get(state, number, key, WORLD_SIZE_M) for key in ("columns", "rows")]
            middle = [side // 2 for side in size] if shape == "tiles" else _heart_of(state, number)
            zones.append({**_named(state, number), "shape": shape, "size": size, "middle": middle})
    players.sort(key=lambda player: not player["connected"])
    return {"zones": zones[:MAX_PAGE_ROWS], "players": players[:MAX_PAGE_ROWS]}


def _heart_of(state: State, zone: int) -> tuple[int, int]:
    """Where the first thing with a name stands, which is a better start than the middle of a million metres."""
    points = (
        state.table.point(number) for number in sorted(state.given) if state.table.holder(number) == zone
    )
    return next(filter(None, points), (1000, 1000, 0))[:2]


def spot_of(state: State, number: int) -> dict[str, Any]:
    """Where on which map a thing is drawn, however deep inside others it is."""
    room = None
    while number:
        holder = state.table.holder(number)
        if point := state.table.point(number):
            return {"zone": state.name_of(holder), "room": None, "point": point[:2]}
        if room is None and "room" in _get(state, number, "traits", ()):
            room = state.name_of(number)
        if _shape_of(state, number):
            return {"zone": state.name_of(number), "room": room, "point": None}
        number = holder
    return {"zone": None, "room": None, "point": None}


def map_of(state: State, name: str, area: Area) -> dict[str, Any]:
    zone = number_of(state, name)
    shape = _shape_of(state, zone)
    if shape is None:
        raise BadInput(f"{name!r} is not a zone")
    if area[0] > area[2] or area[1] > area[3]:
        raise BadInput("the area is inside out; west may not be beyond east, nor south beyond north")
    drawn = _rooms(state, zone) if shape == "rooms" else _open_ground(state, zone, area)
    kinds = {kind.name: _looks_of(kind.extends, kind.defaults) for kind in state.kinds.values()}
    return {"zone": name, "shape": shape, "area": area, "kinds": kinds, **drawn}


def _looks_of(extends: tuple[str, ...], defaults: Any) -> dict[str, Any]:
    return {"extends": extends, "traits": defaults.get("traits", ())}


def _open_ground(state: State, zone: int, area: Area) -> dict[str, Any]:
    """Where there is too much to list, it gives the density, and lists only what has been touched or named."""
    table, density = state.table, None
    numbers = table.within(zone, *area, MAX_MAP_THINGS)
    if numbers is None:
        grid = _grid(area, _DENSITY_CELLS)
        density = {**grid, "counts": table.density(zone, *grid.values())}
        numbers = table.within(zone, *area, MAX_MAP_THINGS, True)
    if numbers is None:
        numbers = [n for n in sorted(state.given) if table.holder(n) == zone and table.point(n)][
            :MAX_MAP_THINGS
        ]
    # A long wall's middle may be far out of view.
    numbers = sorted({*numbers, *bulky_in(state, zone, area)})
    places = _get(state, zone, "places", {})
    perched = [_thing(state, player, base) for player, base in _perched(state) if table.holder(base) == zone]
    return {
        "things": [*(_thing(state, number) for number in numbers[: 2 * MAX_MAP_THINGS]), *perched],
        "density": density,
        "ground": _ground(state, zone, area),
        "labels": [{"name": name, "point": place["point"]} for name, place in places.items()],
    }


def _ground(state: State, zone: int, area: Area) -> dict[str, Any]:
    found: dict[str, Any] = {"surfaces": SURFACES, "patches": [], "samples": None}
    if painting := state.paintings.get(zone):
        try:
            found["patches"] = painting.ground.patches(*area, _MAX_PATCHES)
        except OverflowError:
            grid = _grid(area, _GROUND_CELLS)
            found["samples"] = {
                **grid,
                "values": base64.b64encode(painting.ground.sample(*grid.values())).decode(),
            }
    return found


def _grid(area: Area, cells: int) -> dict[str, int]:
    """Its lines fall on multiples of its step, so that it does not shimmer as the map is moved."""
    step_m = ceil((max(area[2] - area[0], area[3] - area[1]) + 1) / cells)
    west, south = area[0] // step_m * step_m, area[1] // step_m * step_m
    columns, rows = (area[2] - west) // step_m + 1, (area[3] - south) // step_m + 1
    return {"west": west, "south": south, "step_m": step_m, "columns": columns, "rows": rows}


def _perched(state: State) -> list[tuple[int, int]]:
    """Players who sit on, have climbed or are inside something, each with what stands on the ground or the floor."""
    table, found = state.table, []
    for player in sorted(number for number in state.given if table.is_person(number)):
        base = player
        while not table.point(base) and (holder := table.holder(base)):
            if "room" in _get(state, holder, "traits", ()):
                break
            base = holder
        if base != player:
            found.append((player, base))
    return found[:MAX_PAGE_ROWS]


def _thing(state: State, number: int, base: int | None = None) -> tuple[Any, ...]:
    x, y, _ = state.table.point(base or number) or (0, 0, 0)
    sizes = (_get(state, number, key, 1) for key in ("width", "depth"))
    width, depth = (size if isinstance(size, int | float) else 1 for size in sizes)
    return state.name_of(number), state.kind_of(number).name, x, y, width, depth


def _rooms(state: State, zone: int) -> dict[str, Any]:
    rooms = [n for n in (zone, *state.table.inside(zone)) if "room" in _get(state, n, "traits", ())]

    perched = _perched(state)

    def record(room: int) -> dict[str, Any]:
        held = [
            *state.table.inside(room),
            *(player for player, base in perched if state.table.holder(base) == room),
        ]
        held.sort(key=lambda number: not state.table.is_person(number))
        things = [_thing(state, number) for number in held[:_MAX_IN_A_ROOM]]
        return {**_named(state, room), "exits": _get(state, room, "exits", {}), "things": things}

    return {"rooms": [record(room) for room in rooms[:MAX_PAGE_ROWS]]}


def _shape_of(state: State, number: int) -> str | None:
    traits = _get(state, number, "traits", ())
    if shape := next((shape for shape in ("tiles", "ground") if shape in traits), None):
        return shape
    return "rooms" if "zone" in traits or ("room" in traits and not state.table.holder(number)) else None


def _named(state: State, number: int) -> dict[str, str]:
    name = state.name_of(number)
    return {"name": name, "title": _get(state, number, "title") or name}


def _get(state: State, number: int, key: str, default: Any = None) -> Any:
    extra = state.extras.get(number)
    return extra.own[key] if extra and key in extra.own else state.kind_of(number).defaults.get(key, default)
