"""From a notification to the messages of those who are reading. Nothing here bears on any event.

A message is worded once for each company of readers who perceive it alike. Two things are summed up for onlookers:
one line that is done to many things, and the small deeds of strangers in a crowd. Neither is for a reader who has
a part in the deed, and speech never is.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from oldgrowth.engine.output import Message
from oldgrowth.entities.arriving import Perception
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.notifications import readers, text_for
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.senses import Notification
from oldgrowth.language.english import counted, listed
from oldgrowth.limits import CROWD
from oldgrowth.state.state import READER

_BUSTLE = "The crowd bustles, with {count} more comings, goings and small deeds."
_SQUARE_BITS = 5  # a ration of small deeds is for a room, or for a square of ground 32 m across
_MAX_SORTS = 3


class _Repeats(NamedTuple):
    """Like notifications from one line, and who perceived the first."""

    source: Entity
    perceptions: list[Perception]
    involved: set[int]


class _Repeat(str):
    """In place of a message's text, until `sum_up` has seen them all."""

    repeats: _Repeats
    things: dict[str, tuple[int, str, str]]  # by role: its number, and what one and many of it are called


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
    repeat.repeats = repeats
    repeat.things = {
        name: (role.number, role.label if role.is_proper else counted(1, role.label, ""), role.plural_label)
        for name, role in sent.roles.items()
        if type(role) is Entity and role.exists
    }
    own = [found for found in repeats.perceptions if found.receiver.number in repeats.involved]
    told = [found._replace(arrived=found.arrived._replace(roles=sent.roles)) for found in own]
    return [*_worded(told, source), ("", repeat)]


def sum_up(messages: list[Message]) -> list[Message]:
    """Puts one message for each onlooker in the place of the first of each run of repeats."""
    runs: dict[int, list[_Repeat]] = {}
    for _, text in messages:
        if type(text) is _Repeat:
            runs.setdefault(id(text.repeats), []).append(text)
    summed: list[Message] = []
    for reader, text in messages:
        if type(text) is not _Repeat:
            summed.append((reader, text))
        elif run := runs.pop(id(text.repeats), None):
            summed += _summed(run)
    return summed


def _summed(run: list[_Repeat]) -> list[Message]:
    source, perceptions, involved = run[0].repeats
    varied = {name: [each.things[name] for each in run if name in each.things] for name in run[0].things}
    lists = {
        name: _listed(things) for name, things in varied.items() if len({thing[0] for thing in things}) > 1
    }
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
