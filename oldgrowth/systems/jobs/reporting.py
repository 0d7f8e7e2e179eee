"""Event blocks: what a finished job, or a player's deed, gives the chronicle."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from oldgrowth import Act, Entity, Idea, Player, days
from oldgrowth.engine.operations import arguments_of, newest_stories, set_argument
from oldgrowth.limits import MAX_IMPORTANCE
from oldgrowth.log.chronicle import STORY
from oldgrowth.systems.jobs import elements
from oldgrowth.systems.jobs.elements import Prose

PLACEHOLDER = re.compile(r"\[CITIZEN\]|#TAG\s+([^#]*?)\s*#")
_NO_PROSE = Prose("")


def filled(text: str, citizen: str, labels: Mapping[str, str]) -> str:
    """In one pass, so that a name is never read as a placeholder."""
    return PLACEHOLDER.sub(
        lambda found: citizen if found[1] is None else labels.get(found[1], found[1]), text
    )


class Newspaper(elements.Element):
    headline: Prose
    subline: Prose = _NO_PROSE
    norton: Prose = _NO_PROSE

    def wrote(self, headline: str) -> bool:
        return all(piece in headline for piece in PLACEHOLDER.split(self.headline)[::2])


class Poem(elements.Element):
    type: Prose


class Art(elements.Element):
    type: Prose


class Element(elements.Element):
    name: Prose
    plural: bool = False


class Event(elements.Element):
    """Of several newspapers, poems or arts, luck picks one, and passes over headlines that were lately used."""

    importance: float = 1
    longevity: float = 1  # days
    _parts: Sequence[elements.Element] = ()

    def check(self) -> None:
        if not 0 <= self.importance <= MAX_IMPORTANCE:
            raise ValueError(f"importance must be from 0 to {MAX_IMPORTANCE}; each point doubles it")
        if self.longevity < 0:
            raise ValueError("longevity is a number of days, and cannot be negative")

    def holding(self, parts: Sequence[elements.Element]) -> "Event":
        self._parts = parts
        return self

    def report(self, act: Act, topic: str, citizen: str, labels: Mapping[str, str]) -> None:
        def one(parts: Sequence[elements.Element], *keys: str) -> list[str]:
            part = act.random.choice(parts) if parts else None
            return [filled(getattr(part, key, ""), citizen, labels) for key in keys]

        news = [part for part in self._parts if isinstance(part, Newspaper)]
        for earlier in newest_stories(act.actor, topic) if len(news) > 1 else ():
            news = [part for part in news if not part.wrote(earlier.headline)] or news
        texts = one(news, "headline", "subline", "norton")
        for form in (Poem, Art):
            texts += one([part for part in self._parts if isinstance(part, form)], "type")
        named = [[filled(p.name, citizen, labels), p.plural] for p in self._parts if isinstance(p, Element)]
        lasts = max(1, round(self.longevity * days(1)))
        set_argument(act, STORY, [topic, self.importance, lasts, *texts, named])


class Deed(elements.Element):
    """An event block for a verb, when a player does it. Its tags are the verb's slots."""

    verb: str
    destroys: elements.Tag = elements.Tag("")


class Reporter:
    """Stands by at one verb. Of the deeds that fit, one that destroys something is the one reported."""

    def __init__(self, deeds: Mapping[str, Event]) -> None:
        self._deeds = sorted(deeds.items(), key=lambda deed: deed[0], reverse=True)  # by what they destroy

    @contextmanager
    def __call__(self, act: Act) -> Iterator[None]:
        if not act.actor.has(Player):
            yield
            return
        # The deed may leave nothing to name, and what a player typed must stay where it can be erased.
        roles: dict[str, Any] = {role: idea for role, idea in act.roles.items() if isinstance(idea, Idea)}
        labels = {key: str(value) for key, value in arguments_of(act).items()}
        labels |= {role: idea.label for role, idea in roles.items()}
        yield
        for victim, event in self._deeds:
            if not victim or (isinstance(roles.get(victim), Entity) and not roles[victim].exists):
                return event.report(act, f"({act.verb} {victim})".replace(" )", ")"), labels["actor"], labels)
