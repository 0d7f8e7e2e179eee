"""Footbridges. One paints a metre's width of `bridge` over the water, and gives the water back when it goes."""

from itertools import groupby

from oldgrowth import Act, Entity, Physical, Player, Position, Refusal, System, Trait, in_sight
from oldgrowth.systems import carpentry
from oldgrowth.systems.carpentry import Built, Plan
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.fire import Flammable
from oldgrowth.toolkit import BEARINGS, WATERS, WORLD_SIZE_M, Landmark, distance_m, surface_at, zone_of

__all__ = ["Spanning", "system"]

system = System("footbridges")
system.use(carpentry.system)
MAX_SPAN_M = 24
_BANK_M = 15  # how far off the water may begin
_METRES_PER_PLANK = 2

Cell = tuple[int, int]


@system.trait
class Spanning(Trait):
    """`spans` has each stretch of water under it: what it was, and its two ends."""

    spans: tuple[tuple[str | int, ...], ...] = ()

    def gained(self, act: Act, entity: Entity) -> None:
        _paint(act, entity, "bridge")


system.kind(
    "footbridge",
    Physical,
    Fixed,
    Flammable,
    Built,
    Spanning,
    aliases=["bridge"],
    planks=8,
    height=0.4,
    weight=200,
    burn_ticks=10,
    description="Planks on piles, just wide enough for one.",
)


def _paint(act: Act, bridge: Entity, surface: str | None) -> None:
    if (zone := bridge.holder) is not None:
        for water, x, y, to_x, to_y in bridge.spans:
            act.paint(surface or water, Position(zone.name, (x, y, 0)), Position(zone.name, (to_x, to_y, 0)))


def _crossing(plan: Plan, wind: str) -> tuple[int, list[Cell]] | None:
    """How far off the water begins that way, and each metre of it, up to one more than can be spanned."""
    (east, north), (x, y, _) = BEARINGS[wind], plan.start
    line = [(x + east * metres, y + north * metres) for metres in range(_BANK_M + MAX_SPAN_M + 2)]
    line = [cell for cell in line if min(cell) >= 0 and max(cell) < WORLD_SIZE_M]
    surfaces = [surface_at(plan.zone, *cell) for cell in line]
    bank = next((index for index, surface in enumerate(surfaces[: _BANK_M + 1]) if surface in WATERS), None)
    if bank is None or "wall" in surfaces[:bank]:
        return None
    far = next((index for index in range(bank, len(line)) if surfaces[index] not in WATERS), len(line))
    return bank, line[bank:far]


@system.when("siting", Player)
def span_the_water(act: Act, builder: Entity) -> None:
    plan: Plan = act.roles["plan"]
    if plan.kind != "footbridge":
        return
    if plan.wind is not None and all(BEARINGS[plan.wind]):
        raise Refusal("It must run straight: say north, south, east or west.")
    winds = [plan.wind] if plan.wind else ["north", "south", "east", "west"]
    crossings = [found for wind in winds if (found := _crossing(plan, wind)) and found[0]]
    if not crossings or surface_at(plan.zone, *plan.start[:2]) == "bridge":
        raise Refusal("A footbridge needs water to cross. Stand on the bank.")
    _, cells = min(crossings, key=lambda found: (len(found[1]) > MAX_SPAN_M, found[0], len(found[1])))
    if len(cells) > MAX_SPAN_M:
        raise Refusal("The water is too wide: a footbridge can span {most} m.", most=MAX_SPAN_M)
    stretches = [
        (water, list(run)) for water, run in groupby(cells, lambda cell: surface_at(plan.zone, *cell))
    ]
    length = "width" if len(cells) > 1 and cells[0][1] == cells[1][1] else "depth"
    plan.point, plan.planks = (*cells[len(cells) // 2], 0), -(-len(cells) // _METRES_PER_PLANK)
    plan.state = {"spans": [[water, *run[0], *run[-1]] for water, run in stretches], length: len(cells)}


@system.verb("cross {bridge}", "go|walk over|across {bridge}", bridge=in_sight(Spanning))
def cross_footbridge(act: Act, bridge: Entity) -> None:
    """Walk to the other end of a footbridge."""
    if (here := zone_of(act.actor)) is None or here[0] != bridge.holder or not bridge.spans:
        raise Refusal("You can't get on to {bridge} from here.")
    (x, y), (to_x, to_y) = bridge.spans[0][1:3], bridge.spans[-1][3:]
    (x, to_x), (y, to_y) = sorted((x, to_x)), sorted((y, to_y))
    east, north = (1, 0) if x != to_x or surface_at(here[0], x, y + 1) in WATERS else (0, 1)
    banks = [(x - east, y - north, 0), (to_x + east, to_y + north, 0)]
    far = max(banks, key=lambda bank: distance_m(here[1], bank))
    act.intend("go_to", goal=Landmark("other side", Position(here[0].name, far)))


@system.when("destruction", Spanning, role="thing")
def give_way(act: Act, bridge: Entity) -> None:
    _paint(act, bridge, None)


system.help_page("building", verbs=["cross_footbridge"])
