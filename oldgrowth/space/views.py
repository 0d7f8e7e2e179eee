"""What a look finds, in words. A thing that can be seen by several paths is described once, by the shortest."""

import logging
from collections.abc import Iterable, Sequence

from oldgrowth.engine.act import Act
from oldgrowth.engine.intentions import Intention
from oldgrowth.engine.output import LateLook, Message
from oldgrowth.entities.entity import Entity, Guise
from oldgrowth.entities.perception import glance_of, surroundings
from oldgrowth.entities.selection import ALSO
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import EXIT, HOLDER, SIGHT, SOUND, Annotation
from oldgrowth.language.compass import BEARINGS, OPPOSITES, roughly
from oldgrowth.language.english import capitalise, counted, listed
from oldgrowth.language.plain import in_words
from oldgrowth.language.templates import render
from oldgrowth.rules.traits import Place
from oldgrowth.space.geometry import gap_m
from oldgrowth.space.ground import Ground, Landmark, district_at
from oldgrowth.space.outdoors import lie_of_the_land, sky_over, underfoot
from oldgrowth.space.people import People, take_people
from oldgrowth.space.places import View
from oldgrowth.space.scenery import describe_scene
from oldgrowth.space.seen import count_of, things_about
from oldgrowth.space.ways import warps_of
from oldgrowth.state.positions import Point

log = logging.getLogger("oldgrowth")

_MAX_GROUPS = 24
_MAX_WARPS = 6
_COMPASS_ORDER = {direction: rank for rank, direction in enumerate(OPPOSITES)}


def glance(viewer: Entity) -> list[Path]:
    """What a look takes in. However thick the crowd, that includes those who are dealing with the viewer."""
    partners = viewer._scope.dealings.of(viewer.number, viewer._scope.state.tick)
    return list(search(viewer, glance_of(viewer), {ALSO: partners}))


def look_around(act: Act, wind: str | None = None) -> None:
    """On open ground, a `wind` narrows the view to what lies that way."""
    scope, viewer = act._scope, act.actor
    if act._is_answered:
        _look(act, wind)
    elif (
        wind is None
        and scope.bustle
        and viewer.get("connected")
        and scope.bustle.puts_off_look(viewer.name, act.tick)
    ):
        act._messages.append((viewer.name, LateLook()))
    elif viewer.name in scope.state.readers:
        try:
            _look(act, wind)
        except Exception:  # who is reading must not decide an intention
            log.exception("the surroundings of %s could not be shown", viewer.name)


def late_look(viewer: Entity) -> list[Message]:
    """What a `LateLook` stands for, as things are now. It is no intention, and can change nothing."""
    act = Act(viewer._scope, Intention(viewer.number, "look"))
    _look(act, None)
    return act._messages


def _look(act: Act, wind: str | None) -> None:
    paths = glance(act.actor)
    inside = (path for path in paths if path.link and path.link.relation == HOLDER and path.target.has(Place))
    to_place = next(inside, None) or surroundings(act.actor)
    if to_place is None:
        act.saw([])
        act.tell("You are nowhere.")
    else:
        _show(act, to_place, to_place.annotations, paths, wind)


def look_through(act: Act, way: str) -> None:
    """Shows the place beyond an exit."""
    paths = list(act.search(glance_of(act.actor) & Retriever(SOUND, way=way)))
    beyond = next((path for path in paths if path.link and path.link.relation == EXIT), None)
    if beyond is None or beyond.before is None:
        raise Refusal("There is no way to look through there.")
    for annotation in beyond.annotations:
        if annotation.blocks & SIGHT:
            raise Refusal(
                annotation.veil or annotation.reason, barrier=annotation.barrier, thing=beyond.target
            )
    there = [
        path for path in paths if path.senses & SIGHT and beyond.link in path.links and path is not beyond
    ]
    _show(act, beyond, beyond.annotations[len(beyond.before.annotations) :], there)


def _show(
    act: Act, to_place: Path, over_place: Sequence[Annotation], paths: list[Path], wind: str | None = None
) -> None:
    view = to_place.target
    place, position = (view.place, view.position) if isinstance(view, View) else (view, act.actor.place)
    assert isinstance(place, Entity)
    found = things_about(paths)
    act.saw(list(found))
    point = position.point if position is not None and place.has(Ground) else None
    people = people_among(found, act.actor, place, point, to_place)
    if point is None:
        things = describe_things(to_place, found)
    else:
        things = _things_outdoors(place, point, to_place, found, wind)
    things = f"{things} {(people if wind is None else people.towards(wind)).sentences()}".strip()
    title = title_of(place)
    if veil := next((annotation for annotation in over_place if annotation.veil), None):
        lines = [render(veil.veil or "", {"barrier": veil.barrier}, act.actor), things]
    elif point is None:
        exits = sorted(exits_of(place), key=lambda way: _COMPASS_ORDER.get(way, len(_COMPASS_ORDER)))
        lines = [title, place.describe(), things, f"Exits: {', '.join(exits) or 'none'}."]
    elif wind is not None:
        lines = [things or f"You see nothing of note to the {wind}."]
    else:
        x, y, _ = point
        name, description = district_at(place, x, y) or (title, "")
        features = [path.target for path in paths if type(path.target) is Landmark]
        setting = [sky_over(place, x, y), underfoot(place, x, y), lie_of_the_land(place, point, features)]
        lines = [
            capitalise(name),
            in_words(description) or place.describe(),
            " ".join(filter(None, setting)),
            things,
        ]
        lines += [_perch_of(act.actor), _ways_out(place, point)]
    act.tell("{view}", view="\n".join(filter(None, lines)))


def people_among(
    found: dict[Entity, Path], viewer: Entity, place: Entity, point: Point | None, origin: Path
) -> People:
    depth = len(origin.annotations)
    return take_people(
        viewer, place, point, found, lambda path: len(path.annotations) <= depth or not _vantage(path, origin)
    )


def title_of(place: Entity) -> str:
    return capitalise(place.label if place.is_proper or ":" in place.name else place.name)


def exits_of(place: Entity) -> dict[str, Entity]:
    """Where each way leads, if that place is still there."""
    ways = place.get("exits", {}).items()
    return {way: far for way, to in ways if (far := place.find(to.partition("#")[0])) is not None}


def _things_outdoors(
    zone: Entity, point: Point, origin: Path, found: dict[Entity, Path], wind: str | None
) -> str:
    depth = len(origin.annotations)
    elsewhere = {
        t: path for t, path in found.items() if len(path.annotations) > depth and _vantage(path, origin)
    }
    here = (
        [path for thing, path in found.items() if thing not in elsewhere]
        if elsewhere
        else list(found.values())
    )
    return f"{describe_scene(zone, point, here, wind)} {describe_things(origin, elsewhere)}".strip()


def _perch_of(viewer: Entity) -> str:
    position, holder = viewer.position, viewer.holder
    if position is None or holder is None or position.point is not None:
        return ""
    return render("You are {spot} {holder}.", {"spot": position.spot or "in", "holder": holder}, viewer)


def _ways_out(zone: Entity, point: Point) -> str:
    """The nearest warp to each other map."""
    ways: dict[str, str] = {}
    for warp in sorted(warps_of(zone), key=lambda warp: gap_m(point, warp.area)):
        if warp.area and (far := zone.find(warp.to.holder)):
            away = warp.area[0] - point[0], point[1] - warp.area[1], 0
            ways.setdefault(far.label if far.is_proper else far.name, roughly(away))
    exits = [f"{name}, {where}" for name, where in list(ways.items())[:_MAX_WARPS]]
    return f"Exits: {'; '.join(exits)}." if exits else ""


def list_things(things: Iterable[Idea]) -> str:
    """`an axe and three logs`."""
    groups: dict[str, list[Idea]] = {}
    for thing in things:
        groups.setdefault(thing.label, []).append(thing)
    return listed(_cut([_phrase(group[0], len(group)) for group in groups.values()]))


def describe_things(origin: Path, found: dict[Entity, Path], here: str = "") -> str:
    """Sentences for things found beyond `origin`: what is there, and then what is seen from each vantage.

    `here` says where the first are, as in `in it`.
    """
    scenes: dict[str, dict[tuple[str, str], list[Path]]] = {}
    for path in sorted(found.values(), key=lambda path: path.distance_m):
        vantage = _vantage(path, origin) if len(path.annotations) > len(origin.annotations) else ""
        scenes.setdefault(vantage, {}).setdefault((path.seen.label, _perch(path, origin)), []).append(path)
    sentences = []
    for vantage, groups in sorted(scenes.items(), key=lambda scene: bool(scene[0])):
        by_perch: dict[str, list[str]] = {}
        for (_, perch), group in groups.items():
            by_perch.setdefault(perch, []).append(_phrase(group[0].seen, count_of(group)))
        heaps = {perch: phrases for perch, phrases in by_perch.items() if perch and len(phrases) > 1}
        loose = [
            _phrase(group[0].seen, count_of(group)) + perch
            for (_, perch), group in groups.items()
            if perch not in heaps
        ]
        if loose:
            sentences.append(capitalise(f"{vantage or here} you see {listed(_cut(loose))}.".lstrip()))
        sentences += [
            f"{capitalise(perch.lstrip())} are {listed(_cut(each))}." for perch, each in heaps.items()
        ]
    return " ".join(sentences)


def _phrase(first: Idea, count: int) -> str:
    """`Bubba`, `a log` or `three logs`, for things that share a label."""
    if first.is_proper or not isinstance(first, Entity | Guise):
        return first.label
    return counted(count, first.label, first.plural_label)


def _vantage(path: Path, origin: Path) -> str:
    """`to the north` or `in the mirror`: by the first link past `origin` that says so."""
    for link in path.links:
        if link.relation == EXIT and link is not origin.link:
            return (
                f"to the {link.way}"
                if link.way in BEARINGS
                else {"up": "above", "down": "below"}.get(link.way, "beyond")
            )
        for annotation in link.annotations:
            if annotation.vantage and annotation.barrier != origin.target:
                return render(annotation.vantage, {"barrier": annotation.barrier}, None)
    return ""


def _perch(path: Path, origin: Path) -> str:
    """` in the box` or ` climbing the oak`, for what is not in the place itself."""
    link, thing = path.link, path.target
    assert link is not None and isinstance(thing, Entity)
    if link.relation == HOLDER:
        return ""
    holder = link.source
    if (
        holder == origin.target
        or holder.has(Place)
        or any(annotation.vantage for annotation in link.annotations)
    ):
        return ""
    position = thing.position
    relation = (position and position.spot) or getattr(holder, "preposition", "") or "in"
    return f" {relation} {'' if holder.is_proper else 'the '}{holder.label}"


def _cut(phrases: list[str]) -> list[str]:
    return phrases if len(phrases) <= _MAX_GROUPS else [*phrases[:_MAX_GROUPS], "more besides"]
