"""Things that float go where the water goes, until they wash ashore.

The longer a thing has been adrift the less often it is moved, so one that is lost at sea costs an event a day.
"""

from oldgrowth import Act, Entity, Position, System, Trait, days
from oldgrowth.toolkit import WATERS, WORLD_SIZE_M, Point, current_at, surface_at

__all__ = ["Floats", "system"]

system = System("floating")
_FIRST_TICKS = 2
_MAX_STRIDES = 200
_SPANNED = (*WATERS, "bridge")


@system.trait
class Floats(Trait):
    def gained(self, act: Act, entity: Entity) -> None:
        self.arrived(act, entity)

    def lost(self, act: Act, entity: Entity) -> None:
        act.cancel(drift, entity)

    def arrived(self, act: Act, entity: Entity) -> None:
        act.cancel(drift, entity)
        if _is_adrift(entity):
            act.after(_FIRST_TICKS, drift, entity, _FIRST_TICKS)


def _is_adrift(thing: Entity) -> bool:
    position, zone = thing.position, thing.holder
    if position is None or position.point is None or zone is None or position.point[2]:
        return False
    return any(current_at(zone, *position.point[:2]))


@system.timer()
def drift(act: Act, thing: Entity, ticks: int) -> None:
    position, zone = thing.position, thing.holder
    if not _is_adrift(thing):
        return
    assert position is not None and position.point is not None and zone is not None
    act.notify("{Thing} {drift} away on the current.", thing=thing)
    act.move(thing, Position(zone.name, _carried(zone, position.point, ticks)), force=True)
    if _is_adrift(thing):
        act.cancel(drift, thing)
        ticks = min(days(1), ticks + ticks // 2)
        act.after(ticks, drift, thing, ticks)
    else:
        act.notify("{A thing} {wash} ashore.", thing=thing)


def _carried(zone: Entity, start: Point, ticks: int) -> Point:
    """A river turns a thing along its bank, and under bridges. The sea leaves it on the shore."""
    (x, y, _), strides = start, min(ticks, _MAX_STRIDES)
    east = north = 0
    for _ in range(strides * 2):
        surface = surface_at(zone, x, y)
        if surface != "bridge":
            east, north = current_at(zone, x, y)
        for _ in range(max(abs(east), abs(north)) * ticks // strides // 2 or 1):
            ahead = (east > 0) - (east < 0), (north > 0) - (north < 0)
            if (step := _way_on(zone, x, y, ahead, surface != "sea")) is None:
                return (
                    min(max(x + ahead[0], 0), WORLD_SIZE_M - 1),
                    min(max(y + ahead[1], 0), WORLD_SIZE_M - 1),
                    0,
                )
            x, y = x + step[0], y + step[1]
    while surface_at(zone, x, y) == "bridge" and (east or north):
        x, y = x + (east > 0) - (east < 0), y + (north > 0) - (north < 0)
    return x, y, 0


def _way_on(zone: Entity, x: int, y: int, ahead: tuple[int, int], may_turn: bool) -> tuple[int, int] | None:
    def is_water(east: int, north: int) -> bool:
        is_within = 0 <= x + east < WORLD_SIZE_M and 0 <= y + north < WORLD_SIZE_M
        return is_within and surface_at(zone, x + east, y + north) in _SPANNED

    if is_water(*ahead):
        return ahead
    for aside in (
        (sign * metres for metres in range(1, _MAX_STRIDES // 4) for sign in (1, -1)) if may_turn else ()
    ):
        step = ahead[0] + aside * ahead[1], ahead[1] + aside * ahead[0]
        if is_water(*step) and is_water(step[0] - ahead[0], step[1] - ahead[1]):
            return step
    return None
