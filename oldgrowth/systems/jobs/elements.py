"""What a job is made of. Each class is an XML element, and its annotated attributes are the element's."""

from collections.abc import Callable, Iterable
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar, NewType, TypeVar

from oldgrowth import Entity, Idea, System
from oldgrowth.limits import MAX_JOB_AMOUNT, MAX_JOB_SEARCH_M
from oldgrowth.rules.records import Contribution
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.system import declare
from oldgrowth.rules.traits import snake_name
from oldgrowth.systems.jobs import finding

if TYPE_CHECKING:
    from oldgrowth.systems.jobs.mind import Mind
    from oldgrowth.systems.jobs.work import Work

JOBS = "jobs"  # the reader's name

# Besides str, int, float and bool, the types that an attribute may have.
Tag = NewType("Tag", str)  # a tag that is already declared
Tags = NewType("Tags", str)  # several, with spaces between
NewTag = NewType("NewTag", str)  # one that the element declares
Prose = NewType("Prose", str)  # text in which [CITIZEN] and #TAG x# are filled in
RoundedUp = NewType("RoundedUp", int)  # a measure that is used whole, but may be written with a point
KindName = NewType("KindName", str)
NeedName = NewType("NeedName", str)
TraitName = NewType("TraitName", str)

E = TypeVar("E", bound=type["Element"])


class Element:
    """It is written as its class name in snake case. An attribute with no default must be given."""

    element_name: ClassVar[str]
    _types: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        cls.element_name = snake_name(cls)

    def __init__(self, **attributes: Any) -> None:
        vars(self).update(attributes)

    @classmethod
    def more_attributes(cls, given: dict[str, str], rulebook: Rulebook) -> dict[str, Any]:
        """The types of any attributes that it takes only in the light of others."""
        return {}

    def check(self) -> None:
        """Raises ValueError if its attributes make no sense."""


def element(system: System) -> Callable[[E], E]:
    """Decorates a subclass of Requirement, Term or Step, so that the world's jobs can use it."""

    def contribute(cls: E) -> E:
        declare(system, Contribution(JOBS, cls))
        return cls

    return contribute


class Requirement(Element):
    def unmet(self, mind: "Mind") -> str | None:
        """Why the job cannot be done just now, or None."""
        return None


class Resource(Requirement):
    """A requirement that there be something, which its tag then stands for."""

    tag: NewTag = NewTag("")
    amount: int = 1
    at: str = ""
    within: RoundedUp = RoundedUp(1_000)
    is_claimed: ClassVar[bool] = True
    least_amount: ClassVar[int] = 1

    def check(self) -> None:
        if not self.least_amount <= self.amount <= MAX_JOB_AMOUNT:
            raise ValueError(f"amount must be from {self.least_amount} to {MAX_JOB_AMOUNT}")
        if self.within > MAX_JOB_SEARCH_M:
            raise ValueError(f"within may be {MAX_JOB_SEARCH_M:,} metres at most")

    @property
    def count(self) -> int:
        """How many things the tag stands for."""
        return self.amount

    @property
    def claims(self) -> bool:
        return self.is_claimed

    @property
    def _is_found_by_index(self) -> bool:
        return type(self).candidates is Resource.candidates

    @property
    def sought(self) -> str:
        """What is missing, as it follows the word `no`."""
        return self.tag or self.element_name

    def could_be(self, sort: Idea) -> bool:
        """Asked of each kind too, so that the index can pass over whole forests: `sort.has(Trait)`."""
        return True

    def fits(self, thing: Entity, mind: "Mind") -> bool:
        return True

    def candidates(self, mind: "Mind", most: int) -> Iterable[Entity]:
        """The nearest that fit, and that nobody else has claimed."""
        return finding.nearest(mind, self, most)


class Term(Element):
    """Adds `weight` times its value to a job's utility; with a `personality`, times that word's strength."""

    weight: float = 1
    personality: str = ""
    tag: Tag = Tag("")

    def value(self, mind: "Mind", thing: Entity | None) -> float:
        """`thing` is a candidate for its tag, if it has one."""
        raise NotImplementedError

    def _ceiling(self, mind: "Mind") -> float:
        """The most that it could add, whatever the resource: enough to rule a job out without a search."""
        return inf if self.tag else self.factor(mind) * self.value(mind, None)

    def factor(self, mind: "Mind") -> float:
        return self.weight * mind.strength(self.personality) if self.personality else self.weight


class Step(Element):
    """A small state machine, whose state is `work.phase`: how many times it has waited."""

    def advance(self, work: "Work") -> int | None:
        """Returns the ticks to wait before it is called again, or nothing when done. Refusal ends the job."""
        raise NotImplementedError
