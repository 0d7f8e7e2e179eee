"""What stands on open ground, as prose.

Things that are alike and near each other become one sight. The few most notable sights are kept. Each is placed by
another that it is behind, beside or above, if there is one, and otherwise by its direction and distance.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import hypot, inf

from oldgrowth.engine.entity import Entity, Guise
from oldgrowth.engine.traits import Living, Player
from oldgrowth.graph.ideas import Path
from oldgrowth.graph.senses import CLIMBING, CONTENTS, LIFTED
from oldgrowth.language.compass import BEARINGS, ORIGIN, bearing, roughly
from oldgrowth.language.english import capitalise, counted, listed
from oldgrowth.space.bodies import Solid
from oldgrowth.state.positions import Point

_MAX_SIGHTS = 6
_MAX_RIDERS = 3
_AT_HAND_M = 2
_BESIDE_M = 3
_NEAR_M = 40
_ALOFT_M = 3
_BEHIND_M = 60
_A_GROUP = 5
_A_CROWD = 12
_ARTICLE = re.compile("^an? ")
_AROUND = "all around you"
_WINDS = {wind: index for index, wind in enumerate(BEARINGS)}

Placed = tuple[float, Point, Path]  # how far off, the offset, and the way to it


@dataclass(eq=False)
class Sight:
    """One thing, or several that are spoken of together; the nearest comes first."""

    members: list[Placed]
    riders: Sequence[Path] = ()
    spread: str = ""  # where they are, if they lie in many directions
    note: float = 0
    others: list[tuple[str, "Sight"]] = field(default_factory=list)  # those placed by it, and how

    def __post_init__(self) -> None:
        self.metres, self.away, self.path = self.members[0]
        assert isinstance(self.path.target, Entity)
        self.thing = thing = self.path.target
        self.width, self.depth, self.height = (thing.get(key, 0.3) for key in ("width", "depth", "height"))
        size = min(max(self.width, self.depth, self.height, 0.5), 12) ** 0.5
        interest = max([_interest(thing), *(_interest(path.target) for path in self.riders)])
        self.note = size * interest * len(self.members) ** 0.2 / (self.metres + 4)


def _interest(thing: object) -> float:
    """People come before beasts, and what is one of a kind before what merely grew."""
    assert isinstance(thing, Entity)
    if thing.has(Living):
        return 60 if thing.has(Player) or thing.is_proper else 12
    return 1 if thing.get("collective") and ":" in thing.name else 4


def _catches_the_eye(path: Path) -> bool:
    """Not all that can be seen by looking for it does."""
    thing = path.target
    assert isinstance(thing, Entity)
    if path.distance_m <= _NEAR_M or thing.has(Player):
        return True
    size = max(thing.get(key, 0) for key in ("width", "depth", "height"))
    return bool(path.distance_m <= _NEAR_M + size * (80 if thing.has(Living) else 30))


def describe_scene(zone: Entity, point: Point, paths: Sequence[Path], wind: str | None = None) -> str:
    """`paths` lead to all that is seen from a point. Given a `wind`, only what lies that way is told."""
    sights = sorted(_gather(zone, point, paths, wind), key=lambda sight: -sight.note)
    kept, rest = sights[:_MAX_SIGHTS], sights[_MAX_SIGHTS:]
    sentences = _sentences(_by_whereabouts(_relate(kept)))
    told = {path.seen.label for sight in kept for _, _, path in sight.members}
    if names := [*dict.fromkeys(_phrase(sight) for sight in rest if sight.path.seen.label not in told)]:
        more = ["more besides"] * (len(names) > _MAX_RIDERS)
        sentences.append(f"You can also make out {listed(names[:_MAX_RIDERS] + more)}.")
    return " ".join(sentences)


# Gathering


def _gather(zone: Entity, point: Point, paths: Sequence[Path], wind: str | None) -> list[Sight]:
    table, north, (x, y, z) = zone._scope.table, zone._scope.behaviour(zone.number).north or 1, point
    standing: list[Placed] = []
    riders: dict[int, list[Path]] = {}
    for path in filter(_catches_the_eye, paths):
        link = path.link
        assert link is not None
        if (at := table.point(path.target.number)) is None:
            if link.relation == CONTENTS:
                riders.setdefault(link.source.number, []).append(path)
        elif link.relation == CONTENTS or path.target.number in riders:
            away = at[0] - x, (at[1] - y) * north, at[2] - z
            if link.distance_m + 1 < hypot(*away) and away[2] < _ALOFT_M:
                away = _nearest_part(path, away)
            if wind is None or _is_towards(away, wind):
                standing.append((link.distance_m, away, path))
    standing.sort(key=lambda placed: placed[0])
    sights, alike = [], dict[str, list[Placed]]()
    for placed in standing:
        path = placed[2]
        if (
            (carried := riders.pop(path.target.number, None))
            or placed[1][2] >= _ALOFT_M
            or path.seen.is_proper
        ):
            sights.append(Sight([placed], carried or ()))
        else:
            alike.setdefault(path.seen.label, []).append(placed)
    # Whoever shares the viewer's own tree or bench.
    outer = {path.target.number for path in paths if path.link and path.link.relation != CONTENTS}
    sights += [
        Sight([(0, ORIGIN, path)]) for number, held in riders.items() if number in outer for path in held
    ]
    return sights + _grouped(alike)


def _nearest_part(path: Path, away: Point) -> Point:
    """A long wall is where it is nearest, and not where its middle is."""
    thing = path.target
    assert isinstance(thing, Entity)
    wide, deep = int(thing.get("width", 0) / 2), int(thing.get("depth", 0) / 2)
    return min(max(0, away[0] - wide), away[0] + wide), min(max(0, away[1] - deep), away[1] + deep), away[2]


def _is_towards(away: Point, wind: str) -> bool:
    found = bearing(ORIGIN, away)
    return found is not None and (_WINDS[found] - _WINDS[wind]) % 8 in (0, 1, 7)


def _grouped(alike: Mapping[str, list[Placed]]) -> list[Sight]:
    """Kinds that share a `collective`, as oaks and birches do, are grouped together."""
    families: dict[str, list[Placed]] = {}
    for label, members in alike.items():
        first = members[0][2].target
        assert isinstance(first, Entity)
        families.setdefault(first.get("collective") or f"{label}.", []).extend(members)
    sights = []
    for members in families.values():
        members.sort(key=lambda placed: placed[0])
        winds = [_WINDS.get(bearing(ORIGIN, away) or "", -1) for _, away, _ in members]
        spread = _spread(set(winds)) if len(members) > _A_GROUP else ""
        if spread == _AROUND or (spread and len(members) >= _A_CROWD):
            sights.append(Sight(members, spread=spread))
        else:
            sights += map(Sight, _clusters(members, winds))
    return sights


def _spread(winds: set[int]) -> str:
    """Empty if they are within a quarter of the compass."""
    names, taken = list(BEARINGS), sorted(winds - {-1})
    gaps = [
        ((after - before) % 8 or 8, before, after)
        for before, after in zip(taken, taken[1:] + taken[:1], strict=True)
    ]
    gap, last, first = max(gaps, default=(8, 0, 0))
    if gap <= 3:
        return _AROUND
    if gap == 4:
        return f"on every side but the {names[(last + 2) % 8]}"
    if gap == 5:
        return f"to the {names[first]} and {names[last]}"
    return ""


def _clusters(members: list[Placed], winds: list[int]) -> list[list[Placed]]:
    """Each is the nearest thing that is left, with those in about its direction that are not much farther."""
    clusters: list[tuple[int, float, list[Placed]]] = []
    spread = (0, 1, 7) if len(members) >= _A_GROUP else (0,)
    for placed, wind in zip(members, winds, strict=True):
        wind = -1 if placed[0] <= _AT_HAND_M else wind
        for first_wind, farthest_m, cluster in clusters:
            is_same_way = wind == first_wind or (
                min(wind, first_wind) >= 0 and (wind - first_wind) % 8 in spread
            )
            if is_same_way and placed[0] <= max(farthest_m, cluster[-1][0] * 1.3):
                cluster.append(placed)
                break
        else:
            clusters.append((wind, placed[0] * 2 + 12 if placed[0] < _NEAR_M else inf, [placed]))
    return [cluster for _, _, cluster in clusters]


# Placing


def _relate(sights: list[Sight]) -> list[Sight]:
    """Gives the sights that are placed from the viewer, the most notable first. Each of the rest goes to one."""
    roots: list[Sight] = []
    for sight in sorted(sights, key=lambda sight: (sight.away[2] >= _ALOFT_M, sight.metres)):
        anchors = (root for root in roots if len(root.members) == 1 and len(root.others) < _MAX_RIDERS)
        if sight.spread:
            found = next(((root, "beyond") for root in roots if root.spread == _AROUND == sight.spread), None)
        else:
            found = next(((root, how) for root in anchors if (how := _relation(sight, root))), None)
        if found is None:
            roots.append(sight)
        else:
            found[0].others.append((found[1], sight))
            found[0].note = max(found[0].note, sight.note)
    return sorted(roots, key=lambda sight: -sight.note)


def _relation(sight: Sight, anchor: Sight) -> str | None:
    (x, y, z), (anchor_x, anchor_y, anchor_z) = sight.away, anchor.away
    apart_m = hypot(x - anchor_x, y - anchor_y)
    if anchor_z >= _ALOFT_M or anchor.thing.has(Player):
        return None
    if z >= _ALOFT_M and apart_m <= max(anchor.width, anchor.depth, z / 5):
        return "above"
    if anchor.thing.has(Solid) and sight.metres > anchor.metres and _is_beyond(sight, anchor):
        return "behind" if apart_m <= _BEHIND_M and z < _ALOFT_M else "beyond"
    return "beside" if apart_m <= _BESIDE_M and z < _ALOFT_M and anchor.metres > _AT_HAND_M else None


def _is_beyond(sight: Sight, wall: Sight) -> bool:
    """Whether the line to a sight passes over a wall."""
    table, enter, leave = wall.thing._scope.table, 0.0, 1.0
    viewer = wall.path.before and wall.path.before.link and table.point(wall.path.before.link.source.number)
    middle, end = table.point(wall.thing.number), table.point(sight.thing.number)
    if not (viewer and middle and end):
        return False
    for axis, size in enumerate((wall.width, wall.depth)):
        run, low, high = (
            end[axis] - viewer[axis],
            *(middle[axis] - viewer[axis] + s * size / 2 for s in (-1, 1)),
        )
        if run:
            enter, leave = max(enter, min(low / run, high / run)), min(leave, max(low / run, high / run))
        elif not low < 0 < high:
            return False
    return enter < leave < 1


def _whereabouts(sight: Sight) -> str:
    if sight.spread:
        return sight.spread
    if sight.away[2] >= _ALOFT_M:
        height = "high " * (sight.away[2] > 30)
        is_overhead = hypot(*sight.away[:2]) * 2 <= sight.away[2]
        return f"{height}overhead" if is_overhead else f"{height}in the air {roughly(sight.away)}"
    if sight.metres <= _AT_HAND_M and not sight.thing.has(Solid):
        return "beside you" if sight.height >= 1.3 or sight.thing.has(Living) else "at your feet"
    return roughly(sight.away)


def _by_whereabouts(roots: list[Sight]) -> list[tuple[str, list[Sight]]]:
    """Those in one place share a sentence, unless one has more to be said of it."""
    shared: dict[object, tuple[str, list[Sight]]] = {}
    for sight in roots:
        where = _whereabouts(sight)
        shared.setdefault(sight if sight.others or sight.riders else where, (where, []))[1].append(sight)
    return list(shared.values())


# Wording


def _sentences(groups: list[tuple[str, list[Sight]]]) -> list[str]:
    """The first begins `You see`. After it the place and the thing take turns to lead, and short ones pair up."""
    sentences: list[str] = []
    verb_before = ""
    for where, together in groups:
        first, verb, things = together[0], _verb(together), _without_repeats([_phrase(s) for s in together])
        is_short = not (first.others or first.riders or first.spread) and len(together) == 1
        if is_short and verb_before:
            verb = "" if verb == verb_before else f"{verb} "
            sentences[-1], verb_before = f"{sentences[-1][:-1]}, and {things} {verb}{where}.", ""
            continue
        verb_before = ""
        if first.spread and first.metres > _AT_HAND_M and not _collective(first):
            where += f", the nearest {roughly(first.away)}"
        if not sentences:
            opening = f"{capitalise(where)} {verb if where.endswith('you') else 'you see'} {things}"
            main = opening if first.riders else f"You see {things} {where}"
        elif first.spread or (is_short and len(sentences) % 2):
            main, verb_before = f"{capitalise(things)} {verb} {where}", verb * is_short
        else:
            main = f"{capitalise(where)} {verb} {things}"
        sentences.append("; ".join([main, *_placed_by(first)]) + ".")
    return sentences


def _placed_by(anchor: Sight) -> list[str]:
    by_relation: dict[str, list[Sight]] = {}
    for how, sight in sorted(
        anchor.others, key=lambda other: (other[1].away[2] >= _ALOFT_M, bool(other[1].riders))
    ):
        how = f"{'high ' * (sight.away[2] > 30)}in the air {how}" if sight.away[2] >= _ALOFT_M else how
        by_relation.setdefault(how, []).append(sight)
    seen, clauses = anchor.path.seen, list[str]()
    for how, sights in by_relation.items():
        name = (
            seen.label
            if seen.is_proper
            else "it"
            if clauses and not sights[0].riders
            else f"the {seen.label}"
        )
        name = "them" if anchor.spread else name
        phrases = [_phrase(sight) for sight in sights]
        if how == "beside" and phrases[1:] == phrases[:1]:
            clauses.append(f"on either side of {name} {_verb(sights[:1])} {phrases[0]}")
        else:
            verb = "are" if len(sights) > 1 or _is_plural(sights[0]) else "is"
            clauses.append(f"{how} {name} {verb} {_without_repeats(phrases)}")
    return clauses


def _without_repeats(phrases: list[str]) -> str:
    return listed(
        [
            _ARTICLE.sub("another ", phrase) if phrase in phrases[:turn] else phrase
            for turn, phrase in enumerate(phrases)
        ]
    )


def _verb(together: list[Sight]) -> str:
    is_plural = len(together) > 1 or _is_plural(together[0])
    if any(
        sight.thing.has(Living) or not sight.height or sight.away[2] or _collective(sight)
        for sight in together
    ):
        return "are" if is_plural else "is"
    stances = {"stand" if _is_upright(sight) else "lie" for sight in together}
    return stances.pop() + "s" * (not is_plural) if len(stances) == 1 else "are"


def _is_upright(sight: Sight) -> bool:
    is_long = max(sight.width, sight.depth) > 4 * sight.height and not sight.thing.has(Solid)
    return bool(sight.height >= 0.75 and sight.thing.get("weight", 0) >= 5 and not is_long)


def _collective(sight: Sight) -> str:
    is_one_group = len(sight.members) >= _A_GROUP and not (sight.spread and len(sight.members) >= _A_CROWD)
    return sight.thing.get("collective", "") if is_one_group else ""


def _is_plural(sight: Sight) -> bool:
    return len(sight.members) > 1 and not _collective(sight)


def _phrase(sight: Sight) -> str:
    if sight.riders:
        return f"{_one(sight.path)}{_riders(sight)}"
    kinds: dict[str, list[Path]] = {}
    for _, _, path in sight.members:
        kinds.setdefault(path.seen.label, []).append(path)
    commonest = sorted(kinds.values(), key=len, reverse=True)[:_MAX_RIDERS]
    if sight.spread or _collective(sight):
        names = listed([_plural(alike[0]) for alike in commonest])
        return names if not _collective(sight) else f"{counted(1, _collective(sight), '')} of {names}"
    return listed([_several(alike) for alike in commonest])


def _riders(sight: Sight) -> str:
    by_spot: dict[str, dict[str, list[Path]]] = {}
    for path in sight.riders:
        assert isinstance(path.target, Entity) and path.target.position is not None
        spot = path.target.position.spot or sight.thing.get("preposition") or "in"
        by_spot.setdefault(spot, {}).setdefault(path.seen.label, []).append(path)
    clauses = []
    for spot, kinds in by_spot.items():
        names = [_several(alike) for alike in kinds.values()]
        things = listed(names[:_MAX_RIDERS] + ["more"] * (len(names) > _MAX_RIDERS))
        clauses.append(f" holding up {things}" if spot == LIFTED else f" with {things} {spot} it")
    return " and".join(sorted(clauses, key=lambda clause: CLIMBING not in clause))


def _several(alike: list[Path]) -> str:
    count = len(alike)
    if count == 1:
        return _one(alike[0])
    if count <= 10:
        return counted(count, "", _plural(alike[0]))
    return f"{'a dozen or so' if count < 20 else 'dozens of' if count < 200 else 'hundreds of'} {_plural(alike[0])}"


def _one(path: Path) -> str:
    return path.seen.label if path.seen.is_proper else counted(1, path.seen.label, "")


def _plural(path: Path) -> str:
    return path.seen.plural_label if isinstance(path.seen, Entity | Guise) else path.seen.label
