"""Choosing what to undo, and in what order. Whether each undo is safe is for `oldgrowth.state.undo` to say."""

from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from oldgrowth.engine.inputs import Undo
from oldgrowth.limits import MAX_NAME_CHARS
from oldgrowth.log import events
from oldgrowth.log.events import Event
from oldgrowth.state import changes
from oldgrowth.state.changes import Change
from oldgrowth.state.journal import ANYTHING, Journal
from oldgrowth.state.positions import ADMIN
from oldgrowth.state.state import State
from oldgrowth.state.undo import Conflict, Reversal, references, take_back
from projections.audit import Filter, naming_of
from service.control.remote import reach_writer
from service.control.requests import UndoEach
from service.errors import BadInput
from service.history.reading import events_at
from service.history.trail import Selection, Trail
from service.store import Store

# Tries some undos, in order, and gives the conflict of each, or None.
Attempt = Callable[[list[Undo]], Awaitable[list[str | None]]]
_UNDOS_PER_REQUEST = 100
_MAX_TANGLED = 50


class Verdict(NamedTuple):
    event: Event
    consequences: list[int]
    conflict: str | None

    def record(self) -> dict[str, Any]:
        result = "conflict" if self.conflict else "undone"
        return {
            "position": self.event.position,
            "result": result,
            "conflict": self.conflict,
            "consequences": self.consequences,
        }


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
            take_back(journal, undo.reversals)
        except Conflict as conflict:
            journal.rollback()
            return str(conflict)
        return None

    async def attempt(undos: list[Undo]) -> list[str | None]:
        return [try_one(undo) for undo in undos]

    return attempt


def choose(store: Store, positions: list[int], selection: Selection) -> tuple[Trail, Iterable[Event]]:
    """The events to undo, newest first: either those at some positions, or a selection."""
    if (selection != Selection(radius_m=selection.radius_m)) == bool(positions):
        raise BadInput(
            "say what to undo: either --event N, or a filter (--actor, --entity, --verb, --near, --since, --until)"
        )
    trail, wanted, after, upto = selection.resolve(store, exactly=True)
    if not positions:
        # An undo is itself undone only when it is asked for, or else undoing twice would redo.
        found = trail.events(wanted, after, upto, newest_first=True)
        return trail, (event for event in found if event.verb != events.UNDO or selection.verb)
    if max(positions) > trail.head:
        raise BadInput(f"event {max(positions)} is beyond the head; the last event is {trail.head}")
    named = list(events_at(store.log, sorted(set(positions), reverse=True)))
    for event in named:
        if not can_be_undone(event):
            reason = "is not a deed in the world" if event.origin == events.INPUT else "changed nothing"
            raise BadInput(f"event {event.position} ({event.verb}) {reason}, so it cannot be undone")
    return trail, named


async def undo_all(
    store: Store,
    trail: Trail,
    chosen: Iterable[Event],
    apply: bool,
    report: Callable[[Verdict], None],
    by: str = ADMIN,
) -> int:
    """Previews, unless told to `apply`. It returns how many had been undone already."""

    async def attempt(undos: list[Undo]) -> list[str | None]:
        request = UndoEach(by, [(undo.positions, undo.reversals, undo.place) for undo in undos])
        return list((await ask(request))["conflicts"])

    undoing = Undoing(trail, attempt if apply else rehearsal(store.state_at(trail.head)), report)
    if apply:
        async with reach_writer(store, "undo") as ask:
            await undoing.run(chosen)
    else:
        await undoing.run(chosen)
    return undoing.already_undone


class Undoing:
    def __init__(self, trail: Trail, attempt: Attempt, report: Callable[[Verdict], None]) -> None:
        self._trail, self._attempt, self._report = trail, attempt, report
        self.already_undone = 0
        self._bearers = lru_cache(maxsize=4096)(self._find_bearers)
        self._met_consequences = False
        self._undone: set[int] = set()
        for event in trail.events(Filter(verb=events.UNDO), newest_first=True):
            if event.origin == events.INPUT and event.position not in self._undone:
                self._undone.update(event.args["events"])

    async def run(self, newest_first: Iterable[Event]) -> None:
        conflicts: list[Verdict] = []
        candidates = filter(self._is_candidate, newest_first)
        while group := list(islice(candidates, _UNDOS_PER_REQUEST)):
            for verdict in await self._try(group):
                if verdict.conflict:
                    conflicts.append(verdict)
                else:
                    self._report(verdict)
        if self._met_consequences:
            await self._untangle(conflicts)
        for verdict in conflicts:
            self._report(
                verdict._replace(conflict=None) if verdict.event.position in self._undone else verdict
            )

    def _is_candidate(self, event: Event) -> bool:
        self.already_undone += event.position in self._undone
        return can_be_undone(event) and event.position not in self._undone

    async def _try(self, group: list[Event]) -> list[Verdict]:
        """Events go to the writer together, unless one must know how those before it fared."""
        verdicts: list[Verdict] = []
        waiting: list[list[Event]] = []

        async def flush() -> None:
            for (event, *following), conflict in zip(waiting, await self._take_back(waiting), strict=True):
                verdicts.append(Verdict(event, [later.position for later in following], conflict))
            waiting.clear()

        caused = {
            event.cause for event in self._trail.events(Filter(causes=tuple(e.position for e in group)))
        }
        for event in group:
            bundle = [event]
            if event.position in caused or _remade(event):
                await flush()
                bundle = self._with_consequences(event)
            if conflict := self._built_upon(bundle):
                verdicts.append(Verdict(event, [], conflict))
            else:
                waiting.append(bundle)
        await flush()
        return verdicts

    async def _untangle(self, conflicts: list[Verdict]) -> None:
        """A tree is felled, dragged, and then rots because it was felled. Neither deed can go back before the
        other, so each conflict is tried again along with the newer ones that touch the same things.
        """
        newer: dict[str, list[Event]] = {}
        for event, _, _ in conflicts:
            names = {reversal.change.name for reversal in self._reversals(event) if not reversal.incidental}
            deeds = [event, *(e for name in names for e in newer.get(name, ())[-_MAX_TANGLED:])]
            standing = [deed for deed in deeds if deed.position not in self._undone]
            members = {e.position: e for deed in standing for e in self._with_consequences(deed)}
            bundle = [members[position] for position in sorted(members)]
            if event.position in members and not self._built_upon(bundle):
                await self._take_back([bundle])
            for name in names:
                newer.setdefault(name, []).append(event)

    async def _take_back(self, bundles: list[list[Event]]) -> list[str | None]:
        undos = [
            Undo(
                [event.position for event in bundle],
                [s for e in bundle for s in self._reversals(e)],
                bundle[0].place,
            )
            for bundle in bundles
        ]
        conflicts = await self._attempt(undos) if undos else []
        for undo, conflict in zip(undos, conflicts, strict=True):
            self._undone.update(() if conflict else undo.positions)
        return conflicts

    def _reversals(self, event: Event) -> list[Reversal]:
        """Stepping up to a tree is no part of felling it, so it does not matter if the feller has walked on."""
        made = [change for change in event.changes if change.key != changes.TOUCH]
        strides = [change.key == changes.POSITION and change.name == event.actor for change in made]
        return [
            Reversal(change, stride and not all(strides), self._needs(change, event.position))
            for change, stride in zip(made, strides, strict=True)
        ]

    def _needs(self, change: Change, position: int) -> list[tuple[str, int]]:
        """The named entities that taking a change back would refer to again, as they were at its event."""
        old = change.before
        if change.key == changes.ENTITY and old:
            old = [old["position"], old["state"]]
        elif change.key == changes.KIND or change.key[0] == "$":
            return []
        needs = []
        for name in sorted(set(references(old)) - set(references(change.after))):
            if numbers := [number for made_at, number in self._bearers(name) if made_at <= position]:
                needs.append((name, numbers[-1]))
        return needs

    def _find_bearers(self, name: str) -> list[tuple[int, int]]:
        """When each entity that has had a given name was made, and its number."""
        if len(name) > MAX_NAME_CHARS or ":" in name:
            return []
        made = self._trail.events(Filter(entity=naming_of(name)))
        return [
            (e.position, c.number)
            for e in made
            for c in e.changes
            if c[1:3] == (name, changes.ENTITY) and c.after
        ]

    def _with_consequences(self, event: Event) -> list[Event]:
        following = self._trail.consequences(event.position, passing_over=events.UNDO)
        following = [
            later for later in following if later.position not in self._undone and can_be_undone(later)
        ]
        self._met_consequences |= bool(following)
        return [event, *following]

    def _built_upon(self, bundle: list[Event]) -> str | None:
        """A tree must not stand up again where somebody has dragged it, though felling never moved it."""
        own = {event.position for event in bundle}
        for name in _remade(bundle[0]):
            for later in self._trail.events(Filter(entity=name), bundle[0].position):
                stands = later.position not in self._undone and later.position not in own
                changed = any(c.name == name and c.key != changes.TOUCH for c in later.changes)
                if stands and changed and later.origin != events.INPUT:
                    return f"{name} has been changed since, by {later.actor} at event {later.position}"
        return None


def _remade(event: Event) -> list[str]:
    return [change.name for change in event.changes if change.key == changes.KIND]
