"""A story's elements, made ready to stand in a sentence."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from oldgrowth.toolkit import Dice, Story, capitalise, conjugate

T = TypeVar("T")
_SLOT = re.compile(r"\{(\w+)\}")
_HAS_ARTICLE = re.compile(r"(?:the|an?|some|no|his|her|their) ")


class Subject(NamedTuple):
    name: str
    is_plural: bool

    @property
    def is_proper(self) -> bool:
        return self.name[:1].isupper()

    def into(self, template: str) -> str:
        """`{it}` is the subject, `{bare}` the same with no article, and any other slot a verb that agrees."""
        phrase = self.name if self.is_proper or _HAS_ARTICLE.match(self.name) else f"the {self.name}"
        nouns = {"it": phrase, "It": capitalise(phrase), "bare": self.name.removeprefix("the ")}
        nouns["was"] = "were" if self.is_plural else "was"
        return _SLOT.sub(lambda slot: nouns.get(slot[1]) or conjugate(slot[1], self.is_plural), template)


def subjects_of(story: Story) -> list[Subject]:
    return [Subject(name, bool(plural)) for name, plural in story.elements] or [Subject("occasion", False)]


def shuffled(dice: Dice, items: Sequence[T]) -> list[T]:
    left = list(items)
    return [left.pop(dice.below(len(left))) for _ in items]
