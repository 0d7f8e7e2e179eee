"""What stands on open ground, as prose.

The few most notable sights are kept. Each is placed by another that it is behind, beside or above, if there is one,
and otherwise by its direction and distance.
"""

import re
from collections.abc import Sequence
from math import hypot
from operator import attrgetter

from oldgrowth.entities.entity import Entity, Guise
from oldgrowth.graph.ideas import Path
from oldgrowth.graph.senses import CLIMBING, LIFTED
from oldgrowth.language.compass import roughly
from oldgrowth.language.english import capitalise, counted, listed
from oldgrowth.rules.traits import Living, Player
from oldgrowth.space.seen import count_of
from oldgrowth.space.sights import ALOFT_M, AROUND, AT_HAND_M, Sight, gather
from oldgrowth.state.positions import Point

_MAX_SIGHTS = 6
_MAX_RIDERS = 3
_BESIDE_M = 3
_BEHIND_M = 60
_ARTICLE = re.compile("^an? ")


def describe_scene(zone: Entity, point: Point, paths: Sequence[Path], wind: str | None = None) -> str:
    """`paths` lead to all that is seen from a point. Given a `wind`, only what lies that way is told."""
    kept, rest = _most_notable(gather(zone, point, paths, wind))
    sentences = _sentences(_by_whereabouts(_relate(kept)))
    told = {label for sight in kept for label in sight.kinds}
    names: list[str] = []
    for sight in rest:
        if len(names) <= _MAX_RIDERS and sight.label not in told and (phrase := _phrase(sight)) not in names:
            names.append(phrase)
    if names:
        more = ["more besides"] if len(names) > _MAX_RIDERS else []
        sentences.append(f"You can also make out {listed(names[:_MAX_RIDERS] + more)}.")
    return " ".join(sentences)


def _most_notable(sights: list[Sight]) -> tuple[list[Sight], list[Sight]]:
    """Those to tell of, and the rest. A second of a sort counts for less, and what is at hand takes little telling."""
    sorts, by_note = set(), attrgetter("note")
    for sight in sorted(sights, key=by_note, reverse=True):
        sight.note *= 0.4 if sight.label in sorts else 1
        sorts.add(sight.label)
    sights.sort(key=by_note, reverse=True)
    most = _MAX_SIGHTS + min(_MAX_RIDERS, sum(sight.metres <= AT_HAND_M for sight in sights[1:]))
    underfoot = [sight for sight in sights[most:] if sight.metres <= AT_HAND_M][: most - _MAX_SIGHTS]
    kept = sights[: most - len(underfoot)] + underfoot
    return kept, [sight for sight in sights if sight not in kept]


# Placing


def _relate(sights: list[Sight]) -> list[Sight]:
    """Gives the sights that are placed from the viewer, the most notable first. Each of the rest goes to one."""
    roots: list[Sight] = []
    for sight in sorted(sights, key=lambda sight: (sight.away[2] >= ALOFT_M, sight.metres)):
        anchors = (root for root in roots if root.count == 1 and len(root.others) < _MAX_RIDERS)
        if sight.spread:
            found = next(((root, "beyond") for root in roots if root.spread == AROUND == sight.spread), None)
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
    if (
        anchor_z >= ALOFT_M
        or (z < ALOFT_M and apart_m > _BESIDE_M and not anchor.is_solid)
        or anchor.thing.has(Player)
    ):
        return None
    if z >= ALOFT_M and apart_m <= max(anchor.width, anchor.depth, z / 5):
        return "above"
    if anchor.is_solid and sight.metres > anchor.metres and _is_beyond(sight, anchor):
        return "behind" if apart_m <= _BEHIND_M and z < ALOFT_M else "beyond"
    return "beside" if apart_m <= _BESIDE_M and z < ALOFT_M and anchor.metres > AT_HAND_M else None


def _is_beyond(sight: Sight, wall: Sight) -> bool:
    """Whether the line to a sight passes over a wall."""
    table, enter, leave = wall.thing._scope.table, 0.0, 1.0
    viewer = wall.path.before and wall.path.before.link and table.point(wall.path.before.link.source.number)
    middle, end = table.point(wall.thing.number), table.point(sight.thing.number)
    if not (viewer and middle and end):
        return False
    for axis, size in enumerate((wall.width, wall.depth)):
        run, away = end[axis] - viewer[axis], middle[axis] - viewer[axis]
        low, high = away - size / 2, away + size / 2
        if run:
            enter, leave = max(enter, min(low / run, high / run)), min(leave, max(low / run, high / run))
        elif not low < 0 < high:
            return False
    return enter < leave < 1


def _whereabouts(sight: Sight) -> str:
    if sight.spread:
        return sight.spread
    if sight.away[2] >= ALOFT_M:
        height = _how_high(sight)
        is_overhead = hypot(*sight.away[:2]) * 2 <= sight.away[2]
        return f"{height}overhead" if is_overhead else f"{height}in the air {roughly(sight.away)}"
    if sight.metres <= AT_HAND_M and not sight.is_solid:
        return "beside you" if sight.height >= 1.3 or sight.thing.has(Living) else "at your feet"
    return roughly(sight.away)


def _how_high(sight: Sight) -> str:
    return "high " if sight.away[2] > 30 else ""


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
    verb_before, told = "", set[str]()
    for where, together in groups:
        first, verb, things = together[0], _verb(together), _told([_phrase(s) for s in together], told)
        is_short = not (first.others or first.riders or first.spread) and len(together) == 1
        if is_short and verb_before:
            verb = "" if verb == verb_before else f"{verb} "
            sentences[-1], verb_before = f"{sentences[-1][:-1]}, and {things} {verb}{where}.", ""
            continue
        verb_before = ""
        if first.spread and first.metres > AT_HAND_M and not first.collective:
            where += f", the nearest {roughly(first.away)}"
        if not sentences:
            opening = f"{capitalise(where)} {verb if where.endswith('you') else 'you see'} {things}"
            main = opening if first.riders else f"You see {things} {where}"
        elif first.spread or (is_short and len(sentences) % 2):
            main, verb_before = f"{capitalise(things)} {verb} {where}", verb if is_short else ""
        else:
            main = f"{capitalise(where)} {verb} {things}"
        sentences.append("; ".join([main, *_placed_by(first, told)]) + ".")
    return sentences


def _placed_by(anchor: Sight, told: set[str]) -> list[str]:
    by_relation: dict[str, list[Sight]] = {}
    for how, sight in sorted(
        anchor.others, key=lambda other: (other[1].away[2] >= ALOFT_M, bool(other[1].riders))
    ):
        how = f"{_how_high(sight)}in the air {how}" if sight.away[2] >= ALOFT_M else how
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
            clauses.append(f"{how} {name} {verb} {_told(phrases, told)}")
    return clauses


def _told(phrases: list[str], told: set[str]) -> str:
    """A list, in which whatever has been told of before is `another`."""
    worded = []
    for phrase in phrases:
        worded.append(_ARTICLE.sub("another ", phrase) if phrase in told else phrase)
        told.add(phrase)
    return listed(worded)


def _verb(together: list[Sight]) -> str:
    is_plural = len(together) > 1 or _is_plural(together[0])
    if any(
        sight.thing.has(Living) or not sight.height or sight.away[2] or sight.collective for sight in together
    ):
        return "are" if is_plural else "is"
    stances = {"stand" if _is_upright(sight) else "lie" for sight in together}
    return stances.pop() + ("" if is_plural else "s") if len(stances) == 1 else "are"


def _is_upright(sight: Sight) -> bool:
    is_long = max(sight.width, sight.depth) > 4 * sight.height and not sight.is_solid
    return bool(sight.height >= 0.75 and sight.thing.get("weight", 0) >= 5 and not is_long)


def _is_plural(sight: Sight) -> bool:
    return sight.count > 1 and not sight.collective


def _phrase(sight: Sight) -> str:
    if sight.riders:
        return f"{_one(sight.path)}{_riders(sight)}"
    commonest = sorted(sight.kinds.values(), key=len, reverse=True)[:_MAX_RIDERS]
    if sight.spread or sight.collective:
        # Where some are plain trees, oaks are trees too.
        plain = next(
            (kind for kind in sight.kinds if all(_goes_by(alike[0], kind) for alike in commonest)), ""
        )
        special = [_plural(alike[0]) for alike in commonest if plain in alike[0].seen.label != plain]
        names = listed(
            [*special, ("other " if special else "") + _plural(sight.kinds[plain][0])] if plain else special
        )
        return names if not sight.collective else f"{counted(1, sight.collective, '')} of {names}"
    return listed([_several(alike) for alike in commonest])


def _goes_by(path: Path, label: str) -> bool:
    return path.seen.answers_to(frozenset(label.casefold().split()))


def _riders(sight: Sight) -> str:
    by_spot: dict[str, dict[str, list[Path]]] = {}
    for path in sight.riders:
        assert isinstance(path.target, Entity) and path.target.position is not None
        spot = path.target.position.spot or sight.thing.get("preposition") or "in"
        by_spot.setdefault(spot, {}).setdefault(path.seen.label, []).append(path)
    clauses = []
    for spot, kinds in by_spot.items():
        names = [_several(alike) for alike in kinds.values()]
        things = listed([*names[:_MAX_RIDERS], "more"] if len(names) > _MAX_RIDERS else names)
        clauses.append(f" holding up {things}" if spot == LIFTED else f" with {things} {spot} it")
    return " and".join(sorted(clauses, key=lambda clause: CLIMBING not in clause))


def _several(alike: list[Path]) -> str:
    count = count_of(alike)
    if count == 1:
        return _one(alike[0])
    if count <= 10:
        return counted(count, "", _plural(alike[0]))
    return f"{'a dozen or so' if count < 20 else 'dozens of' if count < 200 else 'hundreds of'} {_plural(alike[0])}"


def _one(path: Path) -> str:
    return path.seen.label if path.seen.is_proper else counted(1, path.seen.label, "")


def _plural(path: Path) -> str:
    return path.seen.plural_label if isinstance(path.seen, Entity | Guise) else path.seen.label
