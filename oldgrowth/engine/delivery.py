"""From a notification to the messages of those who are reading. Nothing here bears on any event.

A message is worded once for each company of readers who perceive it alike. Three things are summed up for
onlookers: one line that is done to many things, the small deeds of strangers in a crowd, and refrains. The actor reads
a line for each sort of thing. Speech is never summed up.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from oldgrowth.engine.output import Message
from oldgrowth.entities.arriving import Perception
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.notifications import readers, text_for
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.senses import Notification
from oldgrowth.language.english import counted, listed
from oldgrowth.language.templates import render
from oldgrowth.limits import CROWD
from oldgrowth.state.positions import Position
from oldgrowth.state.state import READER

_BUSTLE = "The crowd bustles, with {count} more comings, goings and small deeds."
_SQUARE_BITS = 5  # a ration of small deeds is for a room, or for a square of ground 32 m across
_MAX_SORTS = 3

_Things = dict[str, tuple[int, str, str]]  # by role: its number, and what one and many of it are called


class _Repeats(NamedTuple):
    """Like notifications from one line, and who perceived the first."""

    source: Entity
    perceptions: list[Perception]
    involved: set[int]


class _Repeat(str):
    """In place of a message's text, until `sum_up` has seen them all."""

    repeats: _Repeats
    things: _Things


class _OneOfMany(str):
    """What the actor reads of one of the things that a line is done to."""

    template: str
    roles: Mapping[str, object]
    things: _Things


def one_of_many(template: str, roles: Mapping[str, object], reader: Entity) -> str:
    line = _OneOfMany(render(template, roles, reader))
    line.template, line.roles, line.things = template, roles, _things_in(roles)
    return line


def _things_in(roles: Mapping[str, object]) -> _Things:
    return {
        name: (role.number, role.label if role.is_proper else counted(1, role.label, ""), role.plural_label)
        for name, role in roles.items()
        if type(role) is Entity and role.exists
    }


def note_dealings(actor: Entity, others: Iterable[object]) -> None:
    scope = actor._scope
    is_person = scope.table.is_person
    for other in others:
        if type(other) is Entity and other != actor and is_person(other.number) and is_person(actor.number):
            scope.dealings.note(actor.number, other.number, scope.state.tick)


def messages_of(
    sent: Notification, actor: Entity, source: Entity, unless: Sequence[Entity], is_typed: bool
) -> list[Message]:
    scope = source._scope
    if not is_typed and (then := scope.rulebook.refrains.get(sent.sight or "")) is not None:
        place = source.place or Position(source.name)
        if not (sight := scope.refrains.wording(sent.sight or "", then, place, scope.state.tick)):
            return []
        sent = sent._replace(sight=sight)
    note_dealings(actor, sent.roles.values())
    involved = {role.number for role in sent.roles.values() if isinstance(role, Idea)}
    apart = involved.union([entity.number for entity in unless])
    if sent.sound is None:
        if scope.repeats is not None and is_typed:
            return _repeated(sent, source, unless, apart)
        if scope.bustle is not None and sent.verb in scope.rulebook.small_deeds:
            crowd = crowd_about(source)
            if crowd and (untold := scope.bustle.untold(crowd)) is not None:
                return _rationed(sent, actor, source, unless, apart, untold)
    return _worded(readers(source, sent, unless, apart), source)


def _worded(perceptions: Iterable[Perception], source: Entity) -> list[Message]:
    return [(found.company or found.receiver.name, text_for(found, source)) for found in perceptions]


def crowd_about(source: Entity) -> object:
    """Names the place, if there is a crowd of readers in it."""
    scope, place = source._scope, source.place
    if place is None:
        return None
    holder, point = scope.state.find(place.holder), place.point
    if scope.table.count_people(holder, point, 1 << _SQUARE_BITS, CROWD + 1, READER) <= CROWD:
        return None
    return holder if point is None else (holder, point[0] >> _SQUARE_BITS, point[1] >> _SQUARE_BITS)


def _rationed(
    sent: Notification, actor: Entity, source: Entity, unless: Sequence[Entity], apart: set[int], untold: int
) -> list[Message]:
    scope, messages = source._scope, []
    concerned = {*apart, *scope.dealings.of(actor.number, scope.state.tick)}
    concerned = set(filter(scope.table.is_person, concerned)) - {entity.number for entity in unless}
    if concerned:
        messages += _worded(readers(source, sent, unless, concerned, is_private=True), source)
    if untold:
        summary = Notification(sent.verb, _BUSTLE, None, {"count": f"{untold:,}"})
        messages += _worded(readers(source, summary, (), set()), source)
    return messages


def _repeated(sent: Notification, source: Entity, unless: Sequence[Entity], apart: set[int]) -> list[Message]:
    known = source._scope.repeats
    assert known is not None
    people = frozenset(filter(source._scope.table.is_person, apart))
    if (repeats := known.get(key := (sent.sight, source.number, people))) is None:
        repeats = known[key] = _Repeats(source, list(readers(source, sent, unless, apart)), apart)
    repeat = _Repeat()
    repeat.repeats, repeat.things = repeats, _things_in(sent.roles)
    own = [found for found in repeats.perceptions if found.receiver.number in repeats.involved]
    told = [found._replace(arrived=found.arrived._replace(roles=sent.roles)) for found in own]
    return [*_worded(told, source), ("", repeat)]


def sum_up(messages: list[Message]) -> list[Message]:
    """Puts one message for each reader in the place of the first of each run of repeats."""
    runs: dict[int, list[_Repeat]] = {}
    alike: dict[tuple[object, str], list[_OneOfMany]] = {}
    for reader, text in messages:
        if type(text) is _Repeat:
            runs.setdefault(id(text.repeats), []).append(text)
        elif type(text) is _OneOfMany:
            alike.setdefault((reader, text), []).append(text)
    summed, is_all = list[Message](), len(alike) == 1
    for reader, text in messages:
        if type(text) is _OneOfMany:
            summed += [(reader, line) for line in _as_one(alike.pop((reader, text), []), is_all)]
        elif type(text) is not _Repeat:
            summed.append((reader, text))
        elif run := runs.pop(id(text.repeats), None):
            summed += _summed(run)
    return summed


def _lists(run: Sequence[_Repeat | _OneOfMany]) -> dict[str, str]:
    """For each role that was not always the same thing, all that it was."""
    varied = {name: [each.things[name] for each in run if name in each.things] for name in run[0].things}
    return {
        name: _listed(things) for name, things in varied.items() if len({thing[0] for thing in things}) > 1
    }


def _as_one(lines: list[_OneOfMany], is_all: bool) -> list[str]:
    """`You pick up three arrows.` A mere pair among others stays as it is, as do lines that cannot be put so."""
    if len(lines) > (1 if is_all else 2) and (lists := _lists(lines)):
        template, roles = lines[0].template, {**lines[0].roles, **lists}
        reader = roles["actor"]
        is_subject = ". " in template or any(f"{{{name.capitalize()}" in template for name in lists)
        if (
            isinstance(reader, Entity)
            and not is_subject
            and (text := render(template, roles, reader)) != lines[0]
        ):
            return [text]
    return list(map(str, lines))


def _summed(run: list[_Repeat]) -> list[Message]:
    (source, perceptions, involved), lists = run[0].repeats, _lists(run)
    summed = []
    for found in perceptions:
        if found.receiver.number not in involved:
            words = dict.fromkeys(lists, "several things") if found.path.is_disguised else lists
            summed.append(
                found._replace(arrived=found.arrived._replace(roles={**found.arrived.roles, **words}))
            )
    return _worded(summed, source)


def _listed(things: list[tuple[int, str, str]]) -> str:
    sorts = Counter((one, many) for _, one, many in things).most_common()
    phrases = [one if count == 1 else counted(count, one, many) for (one, many), count in sorts[:_MAX_SORTS]]
    others = sum(count for _, count in sorts[_MAX_SORTS:])
    return listed([*phrases, counted(others, "other thing", "other things")] if others else phrases)
