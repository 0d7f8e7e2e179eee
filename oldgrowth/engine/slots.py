"""Slots that name a thing: finding what a player meant, or saying why it cannot be had."""

import re
from collections.abc import Callable
from functools import lru_cache

from oldgrowth.engine.entity import Entity
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever, can_reach, can_see, named, provides
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import HOLDER, REACH
from oldgrowth.language.compass import whereabouts
from oldgrowth.language.english import listed
from oldgrowth.language.grammar import Slot
from oldgrowth.limits import MAX_SIGHT_M, REACH_M

_ARTICLE = re.compile(r"^(?:the|an?|some|my) ")
_SELF = frozenset({"me", "myself", "self"})
_MAX_CHOICES = 8


def sight_of(viewer: Idea) -> Retriever:
    """All that a viewer can see."""
    range_m = viewer.get("sight_range", MAX_SIGHT_M) if isinstance(viewer, Entity) else MAX_SIGHT_M
    return can_see(min(range_m, MAX_SIGHT_M))


def where(viewer: Idea, thing: Idea) -> str | None:
    """`12 m to the north`, if both are on the same open ground."""
    if isinstance(viewer, Entity) and isinstance(thing, Entity):
        here, there = viewer.place, thing.place
        if here and there and here.holder == there.holder and here.point and there.point:
            return whereabouts(here.point, there.point)
    return None


@lru_cache(maxsize=1024)
def _bare(typed: str) -> str:
    return _ARTICLE.sub("", " ".join(typed.casefold().split()))


@lru_cache(maxsize=4096)
def _joined(scope: Retriever, wanted: Retriever, name: Retriever) -> Retriever:
    return scope & wanted & name


class Thing(Slot):
    """Something that the actor can find by `scope`, and that has all of `traits`."""

    def __init__(self, scope: Callable[[Idea], Retriever], traits: tuple[type, ...]) -> None:
        self.scope = scope
        self.wanted = provides(*traits)

    def resolve(self, actor: Idea, typed: str, verb: str) -> object:
        phrase = _bare(typed)
        if phrase in _SELF:
            self.validate(actor, actor, verb)
            return actor
        paths = self._candidates(actor, named(phrase))
        if len(paths) == 1:
            return paths[0].target
        if not paths:
            raise self._why_not(actor, named(phrase), phrase, verb)
        return self._choose(paths, phrase)

    def validate(self, actor: Idea, value: object, verb: str) -> None:
        # Asking by its own words keeps a crowd of other things from using up the search's budget.
        retriever = named(value.label) if isinstance(value, Idea) else Retriever()
        if not any(path.target == value for path in self._candidates(actor, retriever)):
            raise Refusal("You can't {verb} {thing}.", verb=verb, thing=value)

    def _candidates(self, actor: Idea, retriever: Retriever) -> list[Path]:
        return list(search(actor, _joined(self.scope(actor), self.wanted, retriever)))

    def _rank(self, path: Path) -> tuple[bool, bool]:
        """Lower is likelier. The actor and what encloses it are seldom what a bare word means."""
        return path.link is None or path.link.relation == HOLDER, False

    def _choose(self, paths: list[Path], phrase: str) -> Idea:
        exact = [
            path
            for path in paths
            if path.target.label.casefold() == phrase
            or (isinstance(path.target, Entity) and path.target.name.casefold() == phrase)
        ]
        # All that is within reach counts as equally near; beyond it, the nearest wins.
        nearest_m = max(REACH_M, min(path.distance_m for path in paths))
        paths = exact or [path for path in paths if path.distance_m <= nearest_m]
        best = min(map(self._rank, paths))
        paths = sorted((p for p in paths if self._rank(p) == best), key=lambda path: path.distance_m)
        choices = {path.target.label: path.target for path in paths}
        if len(choices) > 1:
            labels = [label if idea.is_proper else f"the {label}" for label, idea in choices.items()]
            raise Refusal("Which do you mean: {choices}?", choices=listed(labels[:_MAX_CHOICES], "or"))
        return paths[0].target

    def _why_not(self, actor: Idea, name: Retriever, phrase: str, verb: str) -> Refusal:
        seen = list(search(actor, sight_of(actor) & name))
        if not seen:
            return Refusal("You see no '{phrase}' here.", phrase=phrase)
        fitting = [path for path in seen if all(test(path.target) for test in self.wanted.tests)]
        path = min(fitting or seen, key=lambda path: path.distance_m)
        if not fitting:
            return Refusal("You can't {verb} {thing}.", verb=verb, thing=path.target)
        return self._out_of_scope(actor, path)

    def _out_of_scope(self, actor: Idea, path: Path) -> Refusal:
        for annotation in path.annotations:
            if annotation.blocks & REACH:
                return Refusal(annotation.reason, barrier=annotation.barrier, thing=path.target)
        away = where(actor, path.target) or "too far away"
        return Refusal("{Thing} {be} out of reach, {away}.", thing=path.target, away=away)


class _Loose(Thing):
    def _rank(self, path: Path) -> tuple[bool, bool]:
        return super()._rank(path)[0], path.is_carried


class _Held(Thing):
    def _candidates(self, actor: Idea, retriever: Retriever) -> list[Path]:
        return [path for path in super()._candidates(actor, retriever) if path.is_carried]

    def _why_not(self, actor: Idea, name: Retriever, phrase: str, verb: str) -> Refusal:
        for path in self._candidates(actor, name):
            return Refusal("You can't {verb} {thing}.", verb=verb, thing=path.target)
        return Refusal("You are not carrying any '{phrase}'.", phrase=phrase)


def within_reach(*traits: type, metres: float = REACH_M) -> Slot:
    """A thing that the actor could lay a hand on; for choice, not one that it already carries."""
    reach = can_reach(metres)
    return _Loose(lambda actor: reach, traits)


def carried(*traits: type) -> Slot:
    """A thing that the actor carries."""
    reach = can_reach(0)
    return _Held(lambda actor: reach, traits)


def in_sight(*traits: type) -> Slot:
    """A thing that the actor can see."""
    return Thing(sight_of, traits)
