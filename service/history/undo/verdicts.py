"""What an undo says of each event: whether it went back, and what was left as it is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from oldgrowth.log.events import Event
from service.history.records import some_of


class Left(NamedTuple):
    name: str | None
    reason: str
    conflict: bool = False  # somebody has built on it; or else there is nothing to repair
    by: str | None = None
    event: int | None = None
    undo_first: Sequence[int] = ()  # the events that stand in the way

    @classmethod
    def because_of(
        cls, name: str | None, what: str, events: Sequence[Event], conflict: bool = True
    ) -> "Left":
        if not events:
            return cls(name, what, conflict)
        first, positions = events[0], sorted({event.position for event in events})
        reason = f"{what}, by {first.actor} at event {first.position} ({first.verb})"
        if not conflict:
            return cls(name, reason, False, first.actor, first.position)
        advice = (
            f"leave it, or undo event{'s' * (len(positions) > 1)} {some_of(positions)} and then this again"
        )
        return cls(name, f"{reason}; {advice}", True, first.actor, first.position, positions)


class Held(Exception):
    """A strand cannot go back."""

    def __init__(self, left: Left) -> None:
        self.left = left


class Verdict(NamedTuple):
    event: Event
    consequences: Sequence[int] = ()
    conflict: str | None = None
    left: Sequence[Left] = ()
    operation: int | None = None

    @property
    def is_partial(self) -> bool:
        return not self.conflict and any(each.conflict for each in self.left)

    def record(self) -> dict[str, Any]:
        return {
            "position": self.event.position,
            "result": "conflict" if self.conflict else "undone",
            "conflict": self.conflict,
            "consequences": self.consequences,
            "left": [each._asdict() for each in self.left],
            "operation": self.operation,
        }
