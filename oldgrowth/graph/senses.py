"""The vocabulary in which systems meet: senses, what travels along a path, and what a link can do to it."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.words import spellings

# What may get along a link, as bits.
REACH = 1  # a hand, or a blow
SIGHT = 2
SOUND = 4
LIGHT = 8  # darkness stops sight, but not the light that would end it
HEAT = 16
PASSAGE = 32  # a whole body
ALL_SENSES = 63

# Relations that the core knows. A system may invent others.
HOLDER = "holder"
CONTENTS = "contents"
EXIT = "exit"
FACES = "faces"

# The spot at which a living holds what it wears.
WORN = "worn"
# Spots that raise the eye: part of the way up a thing, and in someone's arms.
CLIMBING = "climbing"
LIFTED = "lifted by"

AUDIBLE_DB = 30
CLEAR_DB = 45


class Concept(Idea):
    """An idea with no body, such as a memory."""

    def __init__(self, label: str) -> None:
        self._label = label

    @property
    def label(self) -> str:
        return self._label

    def answers_to(self, words: frozenset[str]) -> bool:
        return words <= spellings(self._label)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Concept) and (type(other), other._label) == (type(self), self._label)

    def __hash__(self) -> int:
        return hash(self._label)


class Sound(NamedTuple):
    """A noise. `text` is what it sounds like: `a crash`. It carries twice as far for every 6 decibels.

    `speech` is a whole template, such as `{Actor} {say}, "{words}"`, for those who can make out the words.
    """

    text: str
    decibels: int = 60
    speech: str | None = None

    @property
    def range_m(self) -> int:
        return 1 << (self.decibels - AUDIBLE_DB) // 6 if self.decibels >= AUDIBLE_DB else 0


class Notification(NamedTuple):
    """Something that happened, as it leaves its source or as it reaches a receiver."""

    verb: str
    sight: str | None
    sound: Sound | None
    roles: Mapping[str, Any]


class Harm(NamedTuple):
    """`nature` is `blow`, `heat`, `horror` or a world's own. `returned` is what its source will suffer."""

    nature: str
    amount: int
    returned: int = 0


class Annotation:
    """A fact about a link. Subclass it to stop senses there, or to change what passes."""

    blocks: ClassVar[int] = 0
    damping_db: ClassVar[int] = 0
    # Why a hand or a body is stopped. `barrier` is the idea that gave the annotation; `thing`, what was wanted.
    reason: ClassVar[str] = "{Barrier} {be} in the way."
    # What a looker reads in place of the idea at the end of the link, and when it cannot find what it names.
    veil: ClassVar[str | None] = None
    # Where things seen along this link are said to be: `in {barrier}`.
    vantage: ClassVar[str | None] = None
    # True if it stops a hand only by being too far, and so does not stop an arrow.
    is_distance: ClassVar[bool] = False
    disguises: ClassVar[bool] = False

    def __init__(self, barrier: Idea) -> None:
        self.barrier = barrier

    def __init_subclass__(cls) -> None:
        cls.disguises = cls.disguise is not Annotation.disguise

    def disguise(self, looks: Mapping[str, Any]) -> Mapping[str, Any] | None:
        """The state that a thing beyond this link seems to have, such as another colour. None hides it."""
        return looks

    def alter(self, notification: Notification) -> Notification:
        return notification

    def temper(self, harm: Harm) -> Harm:
        return harm


def tempered(harm: Harm, path: Path) -> Harm:
    """What is left of a harm by the end of a path."""
    for annotation in path.annotations:
        harm = annotation.temper(harm)
    return harm
