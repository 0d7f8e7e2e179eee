"""Animals wander, flee and climb while someone is about. Left alone they soon lie still, and then cost nothing."""

from contextlib import suppress

from oldgrowth import (
    HEAT,
    Act,
    Entity,
    Ground,
    Harm,
    Living,
    Notification,
    Player,
    Position,
    Refusal,
    Retriever,
    Sound,
    System,
    provides,
    years,
)
from oldgrowth.toolkit import (
    APPROACH_M,
    BEARINGS,
    CLIMBING,
    REACH_M,
    Climbable,
    bearing,
    check_whole_numbers,
    distance_m,
    footing,
    is_set,
    nearest_playing,
    offset,
    point_towards,
    straight_on,
)

__all__ = ["Wild", "system"]

system = System("wildlife")
_MOVES = 4  # that it makes before it lies still, if nobody is watching
_LONGEST_REST_TICKS = years(1)
_FURTHEST_ROAM_M = 100_000
_HERE = (0, 0, 0)
_WATCHED_M = 100
_STARTLING_DB = 70
_STIRRING = ("go", "walk", "go_to", "shout", "fell", "shoot", "throw")
_TREES = Retriever(HEAT, APPROACH_M) & provides(Climbable)


@system.trait
class Wild(Living):
    """It rests for `rest_ticks` or up to twice that, and then goes up to `roam_m` metres.

    It flees from a loud noise, and from anyone within `wary_m` metres. One that `climbs` takes to the trees.
    """

    rest_ticks: int = 20
    roam_m: int = 20
    wary_m: float = 8
    climbs: bool = False
    flies: bool = False

    def check(self, entity: Entity) -> None:
        super().check(entity)
        check_whole_numbers(entity, "rest_ticks", least=1, most=_LONGEST_REST_TICKS)
        check_whole_numbers(entity, "roam_m", least=1, most=_FURTHEST_ROAM_M)

    def gained(self, act: Act, entity: Entity) -> None:
        _rest(act, entity, _MOVES)

    def lost(self, act: Act, entity: Entity) -> None:
        act.cancel(wander, entity)
        act.cancel(flee, entity)

    def suffer(self, act: Act, entity: Entity, harm: Harm) -> None:
        if harm.amount > 0:
            _take_fright(act, entity, act.actor)


def _rest(act: Act, beast: Entity, moves: int) -> None:
    act.after(act.random.between(int(beast.rest_ticks), 2 * int(beast.rest_ticks)), wander, beast, moves)


def _is_stirring(beast: Entity) -> bool:
    return is_set(wander, beast) or is_set(flee, beast)


def notice(act: Act, beast: Entity, notification: Notification) -> None:
    other, sound = notification.roles["actor"], notification.sound
    if (away := offset(beast, other)) is None:
        return
    metres, is_loud = distance_m(_HERE, away), sound is not None and sound.decibels >= _STARTLING_DB
    if metres <= (4 * beast.wary_m if is_loud else beast.wary_m if notification.sight else -1):
        _take_fright(act, beast, other)
    elif metres <= _WATCHED_M and other.has(Player) and not _is_stirring(beast):
        _rest(act, beast, _MOVES)


for verb in _STIRRING:
    system.on(verb, Wild)(notice)


def _take_fright(act: Act, beast: Entity, threat: Entity) -> None:
    position = beast.position
    if beast.wary_m and position is not None and position.point is not None and not is_set(flee, beast):
        act.cancel(wander, beast)
        away = offset(beast, threat) if threat.exists else None  # a fire's last heat comes as it is consumed
        act.after(1, flee, beast, bearing(away or _HERE, _HERE) or "north")


@system.timer()
def flee(act: Act, beast: Entity, wind: str) -> None:
    _rest(act, beast, _MOVES)
    if not (beast.climbs and _climb(act, beast)):
        winds = list(BEARINGS)
        turns = (winds[(winds.index(wind) + turn) % len(winds)] for turn in (0, 1, -1, 2, -2))
        any(_go(act, beast, way, 3 * beast.roam_m, "{A actor} {bolt} away to the {wind}.") for way in turns)


@system.timer()
def wander(act: Act, beast: Entity, moves: int) -> None:
    perch, place = beast.holder, beast.place
    if perch is None or place is None or place.point is None:
        return
    watcher = nearest_playing(beast, _WATCHED_M)
    if moves := _MOVES if watcher else moves - 1:
        _rest(act, beast, moves)
    if perch.has(Climbable):
        if watcher is None or watcher.distance_m > beast.wary_m:
            act.move(beast, footing(perch))
            act.notify("{A actor} {run} down {a perch}.", perch=perch)
    elif perch.has(Ground) and not (beast.climbs and act.random.below(3) == 0 and _climb(act, beast)):
        deed = (
            "{A actor} {wheel} away to the {wind}."
            if beast.flies
            else "{A actor} {wander} off to the {wind}."
        )
        _go(act, beast, act.random.choice(list(BEARINGS)), act.random.between(1, beast.roam_m), deed)


def _climb(act: Act, beast: Entity) -> bool:
    for path in act.search(_TREES):
        if isinstance(tree := path.target, Entity) and tree.get("height", 0) > REACH_M:
            act.move(beast, Position(tree.name, None, CLIMBING))
            act.notify("{A actor} {dart} up {a tree}.", tree=tree)
            return True
    return False


def _go(act: Act, beast: Entity, wind: str, metres: int, deed: str) -> bool:
    here, zone = beast.position, beast.holder
    if here is None or here.point is None or zone is None:
        return False
    with suppress(Refusal):
        if beast.flies and here.point[2]:
            end = Position(zone.name, (*point_towards(zone, here.point, wind, metres)[:2], here.point[2]))
        else:
            end = straight_on(beast, here, wind, metres)
        act.notify(deed, Sound("wingbeats", 72) if beast.flies else None, wind=wind)
        act.move(beast, end)
        return True
    return False
