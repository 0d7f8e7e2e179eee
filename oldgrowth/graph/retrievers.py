"""Retrievers: what a search wants, and how far it will go for it."""

import re
from collections.abc import Callable
from functools import lru_cache
from math import inf
from typing import NamedTuple

from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.senses import REACH, SIGHT, SOUND
from oldgrowth.graph.words import words_in
from oldgrowth.limits import MAX_BYSTANDERS, MAX_ENTITY_NUMBER
from oldgrowth.state.state import GIVEN_NAME, OWN_STATE, TOUCHED

ALL = 1 << 30


class Retriever(NamedTuple):
    """A search goes on while any of `senses` gets through (if there are any) and it is within range.

    It keeps the ideas that pass every test. The tests are also put to each kind, so that the table can pass
    over whole forests unasked; `marks` names the entities that may pass even though their kind does not.
    """

    senses: int = 0
    range_m: float = inf
    tests: tuple[Callable[[Idea], bool], ...] = ()
    marks: int = 0
    # Whether something is leaving the start (a notification), not arriving at it (a look).
    outward: bool = False
    decibels: int = 0  # of a sound that is leaving
    way: str = ""  # an exit to look or go through
    number: int = 0  # of the one entity that it wants, so that a zone need not offer the rest
    words: frozenset[str] = frozenset()  # what it wants answers to all of these
    # The rest let a search leave out what could not matter to it. `entities/selection.pyx` heeds them.
    crowd: int = ALL  # it goes through only so many players in each place, besides any that it names
    alike: int = ALL  # and so many touched things, besides any that it names by a word of their own
    inward: bool = False  # it never goes out to a holder
    beyond: int = 0  # it wants the way to this entity, and all that lies past it
    # It is only for showing: it takes a fair sample of much that is alike, and prefers players who are present.
    glance: bool = False

    def __and__(self, other: "Retriever") -> "Retriever":
        return Retriever(
            self.senses | other.senses,
            min(self.range_m, other.range_m),
            self.tests + other.tests,
            self.marks | other.marks,
            self.outward or other.outward,
            self.decibels or other.decibels,
            self.way or other.way,
            self.number or other.number,
            self.words | other.words,
            min(self.crowd, other.crowd),
            min(self.alike, other.alike),
            self.inward or other.inward,
            self.beyond or other.beyond,
            self.glance or other.glance,
        )


CARRIED = Retriever(inward=True)
GLANCE = Retriever(crowd=MAX_BYSTANDERS, glance=True)


def can_reach(range_m: float) -> Retriever:
    return Retriever(REACH, range_m)


def can_see(range_m: float) -> Retriever:
    return Retriever(SIGHT, range_m)


def can_hear(range_m: float) -> Retriever:
    return Retriever(SOUND, range_m)


@lru_cache(maxsize=1024)
def provides(*traits: type) -> Retriever:
    """Keeps the ideas that have all of these traits."""
    return Retriever(tests=tuple(_having(trait) for trait in traits))


def _having(trait: type) -> Callable[[Idea], bool]:
    return lambda idea: idea.has(trait)


@lru_cache(maxsize=1024)
def named(phrase: str) -> Retriever:
    """Keeps the ideas that answer to every word of the phrase."""
    words, as_typed = frozenset(words_in(phrase)), frozenset(phrase.casefold().split())

    def answers(idea: Idea) -> bool:
        return idea.answers_to(words) or (words != as_typed and idea.answers_to(as_typed))

    wanted = Retriever(tests=(answers,), marks=OWN_STATE | GIVEN_NAME, words=words)
    # No kind answers to `tree:55`.
    exact = re.search(r":([0-9]{1,10})(?!\S)", phrase)
    return wanted & numbered(int(exact[1])) if exact else wanted


@lru_cache(maxsize=1024)
def numbered(number: int) -> Retriever:
    """Keeps one entity."""
    return Retriever(
        tests=(lambda idea: idea.number == number,),
        marks=TOUCHED,
        number=min(number, MAX_ENTITY_NUMBER),
    )
