"""What a look around finds, in words."""

from oldgrowth.engine.act import Act
from oldgrowth.engine.entity import Entity
from oldgrowth.engine.slots import sight_of, where
from oldgrowth.engine.traits import Gripped
from oldgrowth.graph.ideas import Path
from oldgrowth.graph.senses import CONTENTS, HOLDER
from oldgrowth.language.compass import OPPOSITES
from oldgrowth.language.english import capitalise, counted, listed
from oldgrowth.space.places import Ground, Zone

_MAX_GROUPS = 24
_MANY = 12
_COMPASS_ORDER = {direction: rank for rank, direction in enumerate(OPPOSITES)}


def look_around(act: Act) -> None:
    actor = act.actor
    place: Entity | None = None
    found: dict[Entity, Path] = {}
    for path in act.search(sight_of(actor)):
        thing, link = path.target, path.link
        if link is None or not isinstance(thing, Entity):
            continue
        if link.relation == HOLDER and (thing.has(Zone) or thing.has(Ground)):
            place = thing
        elif not path.is_carried and not path.of(Gripped):
            found.setdefault(thing, path)
    act.saw(list(found))
    if place is None:
        act.tell("You are nowhere.")
        return
    lines = [
        capitalise(place.label if place.is_proper or ":" in place.name else place.name),
        place.describe(),
    ]
    lines.append(_things(actor, place, sorted(found.items(), key=lambda entry: entry[1].distance_m)))
    if exits := sorted(place.get("exits", ()), key=lambda way: _COMPASS_ORDER.get(way, len(_COMPASS_ORDER))):
        lines.append(f"Exits: {', '.join(exits)}.")
    act.tell("{view}", view="\n".join(filter(None, lines)))


def phrase_for(things: list[Entity], many: int | None = None) -> str:
    """`Bubba`, `a log` or `three logs`, for things that share a label."""
    first = things[0]
    if first.is_proper:
        return first.label
    if len(things) == 1:
        return counted(1, first.label, "")
    return (
        f"many {first.plural_label}"
        if many and len(things) >= many
        else counted(len(things), "", first.plural_label)
    )


def list_things(things: list[Entity]) -> str:
    """`an axe and three logs`."""
    groups: dict[str, list[Entity]] = {}
    for thing in things:
        groups.setdefault(thing.label, []).append(thing)
    return listed(_cut([phrase_for(group) for group in groups.values()]))


def _things(actor: Entity, place: Entity, found: list[tuple[Entity, Path]]) -> str:
    groups: dict[tuple[str, str], list[Entity]] = {}
    for thing, path in found:
        groups.setdefault((thing.label, _perch(thing, place, path)), []).append(thing)
    if not groups:
        return ""
    if not place.has(Ground):
        return f"You see {listed(_cut([phrase_for(group) + perch for (_, perch), group in groups.items()]))}."
    by_whereabouts: dict[str, list[str]] = {}
    for (_, perch), group in list(groups.items())[:_MAX_GROUPS]:
        away = where(actor, group[0]) or "here"
        phrase = phrase_for(group, _MANY) + perch
        if len(group) > 1 and (where(actor, group[-1]) or "here") != away:
            by_whereabouts[f"{phrase}, the nearest {away}"] = []
        else:
            by_whereabouts.setdefault(away, []).append(phrase)
    clauses = [f"{listed(phrases)} {away}".lstrip() for away, phrases in by_whereabouts.items()]
    return f"You see {'; '.join(clauses)}{'; and more beyond' * (len(groups) > _MAX_GROUPS)}."


def _perch(thing: Entity, place: Entity, path: Path) -> str:
    """` in the box` or ` climbing the oak`, for what is not in the place itself."""
    assert path.link is not None
    holder = path.link.source
    if path.link.relation != CONTENTS or holder == place:
        return ""
    position = thing.position
    return f" {(position and position.spot) or 'in'} {'the ' * (not holder.is_proper)}{holder.label}"


def _cut(phrases: list[str]) -> list[str]:
    return phrases if len(phrases) <= _MAX_GROUPS else [*phrases[:_MAX_GROUPS], "more besides"]
