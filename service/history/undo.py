"""Choosing what to undo, and in what order. Whether each undo is safe is for `oldgrowth.state.undo` to say."""

from collections.abc import Awaitable, Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

from oldgrowth.engine import events
from oldgrowth.engine.events import Event
from oldgrowth.engine.inputs import Undo
from oldgrowth.state import changes
from oldgrowth.state.journal import ANYTHING, Journal
from oldgrowth.state.state import State
from oldgrowth.state.undo import Conflict, Step, take_back
from projections.audit import Filter
from service.history.trail import Trail

# Tries some undos, in order, and gives the conflict of each, or None.
Attempt = Callable[[list[Undo]], Awaitable[list[str | None]]]
_UNDOS_PER_REQUEST = 100


class Verdict(NamedTuple):
    event: Event
    consequences: list[int]
    conflict: str | None


def can_be_undone(event: Event) -> bool:
    """Joining, connecting, roles and rules have ways back of their own."""
    is_deed = event.origin != events.INPUT or event.verb == events.UNDO
    return is_deed and any(change.key != changes.TOUCH for change in event.changes)


def rehearsal(state: State) -> Attempt:
    """Tries undos on a copy of the world, for a preview."""
    journal = Journal(state)
    journal.writable = ANYTHING

    def try_one(undo: Undo) -> str | None:
        journal.begin()
        try:
            take_back(journal, undo.steps)
        except Conflict as conflict:
            journal.rollback()
            return str(conflict)
        return None

    async def attempt(undos: list[Undo]) -> list[str | None]:
        return [try_one(undo) for undo in undos]

    return attempt


def as_request(undos: list[Undo]) -> dict[str, Any]:
    return {"op": "undo", "undos": [(undo.positions, undo.steps, undo.place) for undo in undos]}


class Undoing:
    def __init__(self, trail: Trail, attempt: Attempt, report: Callable[[Verdict], None]) -> None:
        self._trail, self._attempt, self._report = trail, attempt, report
        self.already_undone = 0
        self._undone: set[int] = set()
        for event in trail.events(Filter(verb=events.UNDO), newest_first=True):
            if event.origin == events.INPUT and event.position not in self._undone:
                self._undone.update(event.args["events"])

    async def run(self, newest_first: Iterable[Event]) -> None:
        conflicts: list[Verdict] = []
        took_consequences = False
        candidates = filter(self._is_candidate, newest_first)
        while group := list(islice(candidates, _UNDOS_PER_REQUEST)):
            for verdict in await self._try(group):
                conflicts.append(verdict) if verdict.conflict else self._report(verdict)
                took_consequences |= bool(verdict.consequences and not verdict.conflict)
        # An older event's consequences can be newer than a conflict, and can have been its cause.
        standing = [verdict.event for verdict in conflicts if verdict.event.position not in self._undone]
        for verdict in await self._try(standing) if took_consequences else conflicts:
            self._report(verdict)

    def _is_candidate(self, event: Event) -> bool:
        self.already_undone += event.position in self._undone
        return can_be_undone(event) and event.position not in self._undone

    async def _try(self, group: list[Event]) -> list[Verdict]:
        """Events go to the writer together, unless one must know how those before it fared."""
        verdicts: list[Verdict] = []
        waiting: list[tuple[Event, Undo]] = []

        async def flush() -> None:
            results = await self._attempt([undo for _, undo in waiting]) if waiting else []
            for (event, undo), conflict in zip(waiting, results, strict=True):
                verdicts.append(Verdict(event, list(undo.positions[1:]), conflict))
                self._undone.update(() if conflict else undo.positions)
            waiting.clear()

        caused = {
            event.cause for event in self._trail.events(Filter(causes=tuple(e.position for e in group)))
        }
        for event in group:
            remade = {change.name for change in event.changes if change.key == changes.KIND}
            following: list[Event] = []
            if remade or event.position in caused:
                await flush()
                following = self._trail.consequences(event.position, passing_over=events.UNDO)
                following = [e for e in following if e.position not in self._undone and can_be_undone(e)]
            if conflict := self._built_upon(event, remade, {e.position for e in following}):
                verdicts.append(Verdict(event, [], conflict))
            else:
                steps = [step for member in (event, *following) for step in _steps(member)]
                waiting.append(
                    (event, Undo([event.position, *(e.position for e in following)], steps, event.place))
                )
        await flush()
        return verdicts

    def _built_upon(self, event: Event, remade: set[str], own: set[int]) -> str | None:
        """A tree must not stand up again where somebody has dragged it, though felling never moved it."""
        for name in sorted(remade):
            for later in self._trail.events(Filter(entity=name), event.position):
                stands = later.position not in self._undone and later.position not in own
                changed = any(c.name == name and c.key != changes.TOUCH for c in later.changes)
                if stands and changed and later.origin != events.INPUT:
                    return f"{name} has been changed since, by {later.actor} at event {later.position}"
        return None


def _steps(event: Event) -> list[Step]:
    """Stepping up to a tree is no part of felling it, so it does not matter if the feller has walked on."""
    made = [change for change in event.changes if change.key != changes.TOUCH]
    strides = [change.key == changes.POSITION and change.name == event.actor for change in made]
    return [Step(change, stride and not all(strides)) for change, stride in zip(made, strides, strict=True)]
