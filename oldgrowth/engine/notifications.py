"""Who perceives a notification, and what is left of it by the time it reaches them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from oldgrowth.engine.entity import Entity
from oldgrowth.engine.scope import Specimen
from oldgrowth.graph.ideas import SIGHT, SOUND, Idea, Notification
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.search import Path, search
from oldgrowth.language.compass import bearing
from oldgrowth.language.templates import render
from oldgrowth.limits import MAX_NOTICE_SIGHT_M
from oldgrowth.state.state import READER

_FAR_M = 100


def _is_reader(idea: Idea) -> bool:
    return type(idea) is Entity and idea.name in idea._scope.state.readers


READERS = Retriever(tests=(_is_reader,), marks=READER, outward=True)


@lru_cache(maxsize=1024)
def handlers_of(verb: str) -> Retriever:
    def handles(idea: Idea) -> bool:
        if type(idea) is Entity:
            return verb in idea._scope.behaviour(idea.number).handlers
        return type(idea) is Specimen and verb in idea.behaviour.handlers

    return Retriever(tests=(handles,), outward=True)


def perceivers(
    source: Entity, sent: Notification, actor: Entity, among: Retriever
) -> Iterator[tuple[Entity, Notification, bool]]:
    """Each receiver but the actor, once: what reached it, and whether it can see the source."""
    range_m = max(MAX_NOTICE_SIGHT_M if sent.sight else 0, sent.sound.range_m if sent.sound else 0)
    senses = (SIGHT if sent.sight else 0) | (SOUND if sent.sound else 0)
    reached = {actor.number}
    for path in search(source, Retriever(senses, range_m, among.tests, among.marks, True)):
        receiver = path.target
        assert isinstance(receiver, Entity)
        if receiver.number not in reached:
            in_sight_m = min(receiver.get("sight_range", MAX_NOTICE_SIGHT_M), MAX_NOTICE_SIGHT_M)
            sees = bool(path.senses & SIGHT) and path.distance_m <= in_sight_m
            arrived = _carry(sent, path, sees)
            if arrived.sight or arrived.sound:
                reached.add(receiver.number)
                yield receiver, arrived, sees


def _carry(notification: Notification, path: Path, sees: bool) -> Notification:
    for annotation in path.annotations:
        notification = annotation.alter(notification)
    sound = notification.sound
    if sound and not (path.senses & SOUND and path.distance_m <= sound.range_m):
        notification = replace(notification, sound=None)
    return notification if sees or not notification.sight else replace(notification, sight=None)


def text_for(reader: Entity, source: Entity, arrived: Notification, sees: bool) -> str:
    """Whoever sees it reads the sight; anyone else, the sound."""
    if arrived.sight:
        return render(arrived.sight, arrived.roles, reader)
    assert arrived.sound is not None
    roles = {"direction": _direction(reader, source), **arrived.roles}
    return render(arrived.sound.template(), roles, reader, unseen=not sees)


def _direction(reader: Entity, source: Entity) -> str:
    here, there = reader.place, source.place
    if not (here and there and here.holder == there.holder and here.point and there.point):
        return "nearby"
    wind = bearing(here.point, there.point)
    far = max(abs(here.point[0] - there.point[0]), abs(here.point[1] - there.point[1])) > _FAR_M
    return "nearby" if wind is None else f"{'far ' * far}to the {wind}"
