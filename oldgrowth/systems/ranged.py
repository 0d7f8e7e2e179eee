"""Throwing and shooting. A missile flies along the line of sight, and lies where it falls."""

from oldgrowth import (
    REACH,
    Act,
    Entity,
    Harm,
    Idea,
    OneOf,
    Path,
    Place,
    Position,
    Refusal,
    Retriever,
    Sound,
    System,
    Trait,
    carried,
)
from oldgrowth.toolkit import (
    BEARINGS,
    DIRECTION_WORDS,
    WATERS,
    Landmark,
    View,
    around,
    at_hand,
    flight_end,
    footing,
    heft,
    in_view,
    need_tool,
    path_in_view,
    path_length_m,
    point_beyond,
    point_towards,
    surface_at,
    way_out,
    zone_of,
)

__all__ = ["Launcher", "Missile", "system"]

system = System("ranged")
_THROW_M = 40
_SURE_M = 10  # nobody misses from nearer
_OVERSHOOT_M = 4
_BLOW = Retriever(REACH, outward=True)


@system.trait
class Launcher(Trait):
    """A bow: it sends a missile up to `range_m` metres."""

    range_m: float = 150


@system.trait
class Missile(Trait):
    """An arrow: it does `damage` when it is shot."""

    damage: int = 15


@system.verb(
    "shoot {target}",
    "shoot|fire arrow at {target}",
    "shoot|fire an arrow at {target}",
    "shoot|fire at {target}",
    "shoot {target} with {bow}",
    target=in_view(),
    bow=carried(Launcher),
)
def shoot(act: Act, target: Idea, bow: Entity | None = None) -> None:
    """Shoot at something that you can see. You need a bow and an arrow."""
    if bow is None:
        need_tool(act, Launcher, "You need a bow to shoot.")
        bow = act.roles["tool"]
    if not (arrows := at_hand(act, Missile)):
        raise Refusal("You have no arrows.")
    act.involve(missile=arrows[0])
    _let_fly(
        act, arrows[0], target, bow.range_m, arrows[0].damage, "{Actor} {shoot} {a missile} at {target}."
    )


@system.verb(
    "throw|hurl|toss {missile} at|to|in|into {target}",
    "throw|hurl|toss {missile} {direction}",
    missile=carried(),
    target=in_view(),
    direction=OneOf(DIRECTION_WORDS),
)
def throw(act: Act, missile: Entity, target: Idea | None = None, direction: str | None = None) -> None:
    """Throw something at what you can see, into water, through an exit, or as far as you can."""
    if target is not None:
        _throw_at(act, missile, target)
    elif direction is not None:
        _throw_towards(act, missile, direction)
    else:
        raise Refusal("Throw {missile} at what?")


def _throw_at(act: Act, missile: Entity, target: Idea) -> None:
    damage = missile.get("damage", 0) // 2 + min(10, 1 + heft(missile) // 500)
    deed = (
        "{Actor} {throw} {missile} into {target}."
        if isinstance(target, Landmark)
        else "{Actor} {throw} {missile} at {target}."
    )
    _let_fly(act, missile, target, _throw_m(missile), damage, deed)


def _throw_towards(act: Act, missile: Entity, direction: str) -> None:
    if (found := zone_of(act.actor)) and direction in BEARINGS:
        zone, start = found
        end = point_towards(zone, start, direction, _throw_m(missile))
        landing = Position(zone.name, flight_end(zone, start, end))
    elif (path := way_out(act, direction)) and isinstance(path.target, View):
        _check_clear(path)
        landing = path.target.position
    else:
        raise Refusal("There is no way to throw {missile} {direction}.")
    act.notify("{Actor} {throw} {missile} {direction}.")
    _land(act, missile, landing)


def _throw_m(missile: Entity) -> int:
    return max(2, _THROW_M * 2000 // max(2000, heft(missile)))


def _check_clear(path: Path) -> None:
    for annotation in path.annotations:
        if annotation.blocks & REACH and not annotation.is_distance:
            raise Refusal(annotation.reason, barrier=annotation.barrier, thing=path.target)


def _let_fly(act: Act, missile: Entity, target: Idea, range_m: float, damage: int, deed: str) -> None:
    path = path_in_view(act, target)
    is_thing = isinstance(target, Entity) and not target.has(Place) and target not in around(act.actor)
    if path is None or path.is_carried or not (is_thing or isinstance(target, Landmark)):
        raise Refusal("You can't aim at {target}.")
    _check_clear(path)
    metres = path_length_m(path)
    if metres > range_m:
        raise Refusal(
            "{Target} {be} out of range: {metres} m off, and you can reach {most}.",
            metres=f"{metres:,}",
            most=int(range_m),
        )
    act.notify(deed, Sound("something whistling through the air", 50))
    if isinstance(target, Landmark):
        return _land(act, missile, target.position)
    assert isinstance(target, Entity)
    # The chance falls from certainty to evens at the end of the range, and a large thing is twice as easy.
    odds = (
        50
        * max(0, metres - _SURE_M)
        // max(1, int(range_m) - _SURE_M)
        // (2 if target.get("height", 0) > 3 else 1)
    )
    if act.random.below(100) < odds:
        act.notify("{Missile} {fly} past {target}.", source=target)
        return _land(act, missile, _beyond(act, target))
    blow = Harm("blow", max(1, int(damage)))
    assert path.link is not None and path.before is not None
    for annotation in target.annotations(path.link, path.before, _BLOW):
        blow = annotation.temper(blow)
    _land(act, missile, footing(target), is_told=False)
    wound = ", for {amount}." if target.get("health") is not None else "."
    act.notify("{Missile} {strike} {target}.", Sound("a thud", 60), source=target, unless=[act.actor, target])
    for party in (act.actor, target):
        act.tell("{Missile} {strike} {target}" + wound, to=party, amount=blow.amount)
    return act.inflict(blow._replace(returned=0), target)


def _beyond(act: Act, target: Entity) -> Position:
    here, there = zone_of(act.actor), zone_of(target)
    if not (here and there and here[0] == there[0] and here[1][:2] != there[1][:2]):
        return footing(target)
    return Position(
        there[0].name, flight_end(there[0], there[1], point_beyond(here[1], there[1], _OVERSHOOT_M))
    )


def _land(act: Act, missile: Entity, position: Position, is_told: bool = True) -> None:
    act.move(missile, position)
    found = zone_of(missile)
    if found and surface_at(found[0], *found[1][:2]) in WATERS:
        act.notify("{Missile} {hit} the water with a splash.", Sound("a splash", 62), source=missile)
    elif is_told:
        act.notify(
            "{A missile} {land} on the ground.", Sound("a thump", 50), source=missile, unless=[act.actor]
        )
