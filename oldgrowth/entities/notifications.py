"""Who perceives a notification, and what is left of it by the time it reaches them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from oldgrowth.entities.arriving import WORDS_CARRY, Perception, arrivals
from oldgrowth.entities.audience import Audience
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import offset
from oldgrowth.entities.scope import Specimen
from oldgrowth.entities.selection import ALSO
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import EXIT, FACES, SIGHT, SOUND, Notification, Sound
from oldgrowth.language.compass import ORIGIN, bearing, coming_from
from oldgrowth.language.english import capitalise
from oldgrowth.language.plain import plain_text
from oldgrowth.language.templates import render
from oldgrowth.limits import MAX_NOTICE_SIGHT_M
from oldgrowth.state.state import PLAYER_KIND, READER

_NEAR_M = 20
_FAR_M = 100
_MUFFLED_DB = 40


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


@lru_cache(maxsize=1024)
def _spreading(among: Retriever, is_visible: bool, decibels: int | None) -> Retriever:
    range_m = max(MAX_NOTICE_SIGHT_M if is_visible else 0, Sound("", decibels or 0).range_m)
    # Sight is followed even for a sound, to know whether the hearer can see who made it.
    senses = SIGHT if decibels is None else SIGHT | SOUND
    return among & Retriever(senses, range_m, decibels=decibels or 0)


def perceivers(
    source: Entity,
    sent: Notification,
    unless: Sequence[Entity],
    among: Retriever,
    memo: dict[object, object] | None = None,
) -> Iterator[Perception]:
    """Each receiver once, by the first path that brings it anything."""
    spreading = _spreading(among, bool(sent.sight), sent.sound.decibels if sent.sound else None)
    return arrivals(search(source, spreading, memo), sent, {entity.number for entity in unless})


def readers(
    source: Entity, sent: Notification, unless: Sequence[Entity], apart: set[int], is_private: bool = False
) -> Iterator[Perception]:
    """As `perceivers`, but a crowd comes in companies. Those `apart` come singly; if it `is_private`, alone."""
    usual = source._scope.state.kinds.get(PLAYER_KIND)
    sight_m = usual.defaults.get("sight_range", MAX_NOTICE_SIGHT_M) if usual else MAX_NOTICE_SIGHT_M
    audience = Audience(
        apart,
        is_private,
        *_distances(
            sight_m,
            bool(sent.sight),
            sent.sound.range_m if sent.sound else None,
            bool(sent.sound and sent.sound.speech),
        ),
    )
    memo: dict[object, object] = {Audience: audience, ALSO: apart} if is_private else {Audience: audience}
    for found in perceivers(source, sent, unless, READERS, memo):
        number = found.receiver.number
        if number in apart or not is_private:
            company = audience.take(number, found.receiver.name)
            yield found if company is None else found._replace(company=company)


@lru_cache(maxsize=256)
def _distances(
    sight_m: float, is_visible: bool, sound_m: int | None, has_words: bool
) -> tuple[float, tuple[float, ...]]:
    """Within what distance all who see the source read the same; and each at which `arrivals` or `text_for` changes."""
    edges = [0, _NEAR_M, _FAR_M, sight_m, MAX_NOTICE_SIGHT_M]
    if sound_m is not None:
        edges += [sound_m * WORDS_CARRY, sound_m]
    return min(edges[1:]) if is_visible or has_words else -1, tuple(edges)  # a mere noise has its direction


def text_for(perception: Perception, source: Entity) -> str:
    """Words that can be made out come first, then the sight, and last a mere noise."""
    reader, (_, sight, sound, roles), sees, path, _ = perception
    if sees and path.is_disguised:
        guises = {
            k: v.seen_through(path.annotations) or Idea() for k, v in roles.items() if isinstance(v, Idea)
        }
        roles = {**roles, **guises}
    away = _direction(reader, source, path) if path.distance_m else None
    prefix = away if path.distance_m > _NEAR_M or not sees else None
    if sound is not None and sound.speech:
        text = render(sound.speech, roles, reader, unseen=not sees)
        prefix = prefix if sees else _way_in(path) or prefix
    elif sight:
        text = render(sight, roles, reader)
    else:
        assert sound is not None
        whence = _way_in(path) or away or "nearby"
        gap = ", muffled, " if path.damping_db > _MUFFLED_DB else ", " if whence.startswith("far") else " "
        return plain_text(f"You hear {sound.text}{gap}{whence}.")
    return f"{capitalise(prefix)}: {text}" if prefix else text


def _way_in(path: Path) -> str | None:
    """How something came into the receiver's place, if it came from another."""
    for link in reversed(path.links):
        if link.relation == FACES:
            return render("from {thing}", {"thing": link.target}, None)
        if link.relation == EXIT:
            return coming_from(link.way) or "from somewhere near"
    return None


def _direction(reader: Entity, source: Entity, path: Path) -> str | None:
    away = offset(reader, source)
    wind = away and bearing(ORIGIN, away)
    return wind and (f"far to the {wind}" if path.distance_m > _FAR_M else f"to the {wind}")
