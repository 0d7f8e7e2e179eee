"""Much-used ways wear into paths, which are quick to walk, and grow over when they are left.

A walk writes nothing of this. One leg in a few is noted by the ground, in an event of its own, so that undoing a
walk never conflicts with other walkers. The notes are a small table for each square kilometre, in which a way that is
often trodden holds its place and a stray one is soon pushed out.
"""

from collections.abc import Iterator, Sequence

from oldgrowth import Act, Entity, Living, Position, System, Trait, days
from oldgrowth.toolkit import Dice, check_whole_numbers, distance_m, open_ground, surface_at

__all__ = ["Footpath", "Wearing", "system"]

system = System("footpaths")
_ONE_LEG_IN = 4
_CELL_BITS, _SQUARE_BITS, _SLOTS = 3, 10, 128
_SHORTEST_M = 6


@system.trait
class Wearing(Trait):
    """Ground on which about `treads_to_wear` walks make a path (0: never), which lasts `path_days` once it is left."""

    treads_to_wear: int = 16
    path_days: int = 30

    def check(self, entity: Entity) -> None:
        check_whole_numbers(entity, *Wearing.defaults)


@system.trait
class Footpath(Trait):
    ground: str = ""
    ends: tuple[int, ...] = ()
    trodden_at: int = 0


system.amend("ground", Wearing)
system.kind("footpath", Footpath)
system.kind("footfalls")


@system.when("tread", Living)
def leave_footprints(act: Act, walker: Entity) -> None:
    if act.random.below(_ONE_LEG_IN) or (found := open_ground(walker)) is None:
        return
    start, end = act.roles["start"], act.roles["end"]
    if found[0].get("treads_to_wear") and start.point and distance_m(start.point, end.point) >= _SHORTEST_M:
        ends = sorted(
            [start.point[:2], end.point[:2]], key=lambda point: [each >> _CELL_BITS for each in point]
        )
        act.intend(wear_ground, found[0], ends=[*ends[0], *ends[1]])


@system.verb()
def wear_ground(act: Act, ends: Sequence[int]) -> None:
    zone, way = act.actor, "x".join(str(each >> _CELL_BITS) for each in ends)
    if (path := act.find(name := f"footpath {zone.number}x{way}")) is not None:
        if act.tick - path.trodden_at >= days(1):
            path.trodden_at = act.tick
            _lay(act, zone, path.ends, "grass", "path")  # where another that crossed it has grown over
        return
    if all(surface_at(zone, x, y) != "grass" for x, y in _line(ends, 8)):
        return
    square = f"footfalls {zone.number}x{ends[0] >> _SQUARE_BITS}x{ends[1] >> _SQUARE_BITS}"
    table, slot = act.find(square) or act.spawn("footfalls", None, square), f"way{Dice(way).below(_SLOTS)}"
    other, count, last = table.get(slot) or (way, 0, act.tick)
    count = count if act.tick - last < days(zone.path_days) else 0
    if other != way and count > 1:
        setattr(table, slot, (other, count - 1, last))
    elif (count := count + 1 if other == way else 1) * _ONE_LEG_IN < zone.treads_to_wear:
        setattr(table, slot, (way, count, act.tick))
    else:
        delattr(table, slot)
        path = act.spawn("footpath", None, name, ground=zone.name, ends=ends, trodden_at=act.tick)
        _lay(act, zone, ends, "grass", "path")
        act.after(max(1, days(zone.path_days)), grow_over, path)


@system.timer()
def grow_over(act: Act, path: Entity) -> None:
    zone = act.find(path.ground)
    if zone is not None and (left := path.trodden_at + days(zone.get("path_days", 0)) - act.tick) > 0:
        return act.after(left, grow_over, path)
    if zone is not None:
        _lay(act, zone, path.ends, "path", "grass")
    return act.destroy(path)


def _line(ends: Sequence[int], step_m: int = 1) -> Iterator[tuple[int, int]]:
    x, y, to_x, to_y = ends
    length = max(abs(to_x - x), abs(to_y - y), 1)
    for along in range(0, length + 1, step_m):
        yield (
            x + (2 * (to_x - x) * along + length) // (2 * length),
            y + (2 * (to_y - y) * along + length) // (2 * length),
        )


def _lay(act: Act, zone: Entity, ends: Sequence[int], old: str, new: str) -> None:
    """Each straight run of the line that is still `old` is one stroke."""
    runs: list[list[tuple[int, int]]] = []
    for x, y in _line(ends):
        if surface_at(zone, x, y) == old:
            first, last = (runs[-1][0], runs[-1][-1]) if runs else ((-9, -9), (-9, -9))
            if abs(x - last[0]) + abs(y - last[1]) == 1 and (x == first[0] or y == first[1]):
                runs[-1].append((x, y))
            else:
                runs.append([(x, y)])
    for run in runs:
        act.paint(new, Position(zone.name, (*run[0], 0)), Position(zone.name, (*run[-1], 0)))
