"""The stock terms of a utility function."""

from math import fsum, inf

from oldgrowth import Entity, System
from oldgrowth.limits import MAX_JOB_SEARCH_M
from oldgrowth.systems.jobs.elements import NeedName, Tag, Term, element
from oldgrowth.systems.jobs.mind import Mind

system = System("terms")


@element(system)
class BaseJobUtility(Term):
    def value(self, mind: Mind, thing: Entity | None) -> float:
        return 1


@element(system)
class Need(Term):
    name: NeedName

    def value(self, mind: Mind, thing: Entity | None) -> float:
        return mind.need(self.name)


@element(system)
class Personality(Term):
    name: str

    def value(self, mind: Mind, thing: Entity | None) -> float:
        return mind.strength(self.name)


@element(system)
class DistanceFrom(Term):
    """Metres, from the citizen."""

    tag: Tag

    def value(self, mind: Mind, thing: Entity | None) -> float:
        return _or_far(thing and mind.distance_m(thing))

    def _ceiling(self, mind: Mind) -> float:
        return 0 if self.factor(mind) <= 0 else inf


@element(system)
class DistanceBetween(Term):
    """Metres. It is the one term that depends on two resources."""

    tag: Tag
    and_: Tag

    def check(self) -> None:
        if self.tag == self.and_:
            raise ValueError("name two different tags")

    @property
    def tags(self) -> tuple[str, str]:
        return self.tag, self.and_

    def between(self, mind: Mind, one: Entity, other: Entity) -> float:
        return _or_far(mind._between_m(one, other))


@element(system)
class Quality(Term):
    """A number in the resource's state."""

    tag: Tag
    key: str = "quality"

    def value(self, mind: Mind, thing: Entity | None) -> float:
        value = thing and thing.get(self.key)
        return value if isinstance(value, int | float) else 0


@element(system)
class Preference(Term):
    """The strengths of the words in the citizen's personality that the resource answers to."""

    tag: Tag

    def value(self, mind: Mind, thing: Entity | None) -> float:
        total = 0.0
        for words, strength in mind._personality.items():
            total += strength if thing and thing.answers_to(frozenset(words.split())) else 0
        return total

    def _ceiling(self, mind: Mind) -> float:
        return fsum(max(0, self.factor(mind) * strength) for strength in mind._personality.values())


@element(system)
class Whim(Term):
    """From 0 to 1, and different for each citizen, resource and day."""

    def value(self, mind: Mind, thing: Entity | None) -> float:
        return mind._luck_of_the_day(thing.name if thing else "").below(1_000) / 1_000


def _or_far(distance_m: int | None) -> int:
    return MAX_JOB_SEARCH_M if distance_m is None else distance_m
