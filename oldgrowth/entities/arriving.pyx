"""What is left of a notification at the end of each path. arriving.pyi describes the members."""

from oldgrowth.entities.entity cimport Entity
from oldgrowth.graph.ideas cimport Path

from collections import namedtuple

from oldgrowth import limits
from oldgrowth.graph import senses
from oldgrowth.graph.senses import Notification, Sound
from oldgrowth.state.changes import new_tuple

cdef int SIGHT = senses.SIGHT, SOUND = senses.SOUND, AUDIBLE_DB = senses.AUDIBLE_DB, CLEAR_DB = senses.CLEAR_DB
cdef double MAX_SIGHT_M = limits.MAX_NOTICE_SIGHT_M

WORDS_CARRY = 0.75

Perception = namedtuple("Perception", "receiver arrived sees path company", defaults=[None])


cdef carried(notification, Path path, bint sees):
    for annotation in path.annotations:
        notification = annotation.alter(notification)
    verb, sight, sound, roles = notification
    if sound is not None:
        sound = heard(sound, path)
    return new_tuple(Notification, (verb, sight if sees else None, sound, roles))


cdef heard(sound, Path path):
    if not path.senses & SOUND:
        return None
    if path.damping_db:
        sound = Sound(sound.text, sound.decibels - path.damping_db, sound.speech)
    cdef double decibels = sound.decibels, range_m = sound.range_m
    if decibels < AUDIBLE_DB or path.distance_m > range_m:
        return None
    is_clear = (decibels >= CLEAR_DB or path.damping_db <= 0) and path.distance_m <= range_m * WORDS_CARRY
    return sound if is_clear or sound.speech is None else sound._replace(speech=None)


def arrivals(paths, sent, set reached):
    cdef Path path
    cdef Entity receiver
    cdef bint sees, has_sound = sent.sound is not None
    for path in paths:
        if type(path.target) is not Entity or (<Entity>path.target).boxed in reached:
            continue
        receiver, sees = <Entity>path.target, path.senses & SIGHT
        if sees and path.distance_m:
            sees = path.distance_m <= MAX_SIGHT_M and path.distance_m <= receiver.get("sight_range", MAX_SIGHT_M)
        arrived = carried(sent, path, sees) if path.annotations or has_sound or not sees else sent
        if arrived.sight or arrived.sound:
            reached.add(receiver.boxed)
            yield new_tuple(Perception, (receiver, arrived, sees, path, None))
