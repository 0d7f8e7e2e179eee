"""History by cell: one value of one entity, such as its position, a key or a timer, and each step that it has taken."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import orjson

from oldgrowth.log.events import Event
from oldgrowth.state import changes
from oldgrowth.state.changes import (
    ENTITY,
    INHERITED_AFTER,
    INHERITED_BEFORE,
    KIND,
    POSITION,
    Change,
    new_tuple,
)
from oldgrowth.state.journal import snapshot_of
from oldgrowth.state.state import State
from oldgrowth.state.values import same
from projections.audit import ANY_KEY, cell_of
from projections.searching import changing
from service.history.reading import events_at
from service.history.trail import Trail

Key = str | int  # a timer goes by its id
Cell = tuple[int, Key]
INHERITED = object()  # the value of a key that an entity does not have of its own
NOT_CELLS = frozenset({changes.TOUCH, changes.DEFINITION, changes.PAINT, changes.SCATTER})


class Step(NamedTuple):
    position: int
    before: Any
    after: Any
    event: Event


def key_of(change: Change) -> Key:
    key: Key = (change.before or change.after)["id"] if change.key == changes.TIMER else change.key
    return key


def is_same(key: Key, first: Any, second: Any) -> bool:
    if key == ENTITY or type(key) is int:
        return (first is None) == (second is None)
    if first is INHERITED or second is INHERITED:
        return first is second
    return same(first, second)


def value_now(state: State, number: int, key: Key) -> Any:
    """Of an entity that exists."""
    if isinstance(key, int):
        return timer.as_json() if (timer := state.timers.get(key)) else None
    if key == POSITION:
        return state.position_text(number)
    if key == KIND:
        return state.kind_of(number).name
    if key == ENTITY:
        return snapshot_of(state, number)
    extra = state.extras.get(number)
    return extra.own.get(key, INHERITED) if extra else INHERITED


def change_to(number: int, name: str, key: Key, now: Any, wanted: Any) -> Change:
    inherited = (INHERITED_BEFORE if now is INHERITED else 0) | (
        INHERITED_AFTER if wanted is INHERITED else 0
    )
    before, after = (None if now is INHERITED else now), (None if wanted is INHERITED else wanted)
    return new_tuple(
        Change, (number, name, key if type(key) is str else changes.TIMER, before, after, inherited)
    )


def lasting(key: Key, steps: Sequence[Step]) -> list[Step]:
    """Without each run of steps that came back to where it began, as a deed and its undo do."""
    kept: list[Step] = []
    starts: dict[bytes, int] = {}
    for step in steps:
        starts[_mark(key, step.before)] = len(kept)
        kept.append(step)
        start = starts.get(_mark(key, step.after), len(kept))
        if start < len(kept) and is_same(key, kept[start].before, step.after):
            del kept[start:]
    return kept


def _mark(key: Key, value: Any) -> bytes:
    if key == ENTITY or type(key) is int or value is INHERITED:
        return b"" if value is None or value is INHERITED else b"+"
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


class Cells:
    """The steps of the entities that an undo is about. Those that it takes back are dropped as it goes."""

    def __init__(self, trail: Trail, known: Iterable[Event], after: int) -> None:
        self.names: dict[int, str] = {}
        self._trail, self._after = trail, after
        self._known = {event.position: event for event in known}
        self._steps: dict[int, dict[Key, list[Step]]] = {}

    def load(self, names: dict[int, str], cells: Collection[int], also: Iterable[int] = ()) -> None:
        """The steps of these entities in each event that changed one of the cells, and in those at `also`."""
        log = self._trail.log
        positions = sorted({*changing(log, cells, self._after, self._trail.head), *also})
        unread = [position for position in positions if position not in self._known]
        self._known.update((event.position, event) for event in events_at(log, unread))
        self.names |= names
        self._steps.update((number, {}) for number in names)
        for position in positions:
            event = self._known[position]
            for change in event.changes:
                if change[0] in names and change[2] not in NOT_CELLS:
                    self._add(event, change)

    def track(self, number: int, name: str) -> None:
        if number not in self.names:
            self.load({number: name}, [cell_of(name, ANY_KEY)])

    def of(self, number: int) -> dict[Key, list[Step]]:
        return self._steps[number]

    def since(self, cell: Cell, position: int) -> list[Step]:
        steps = self._steps[cell[0]].get(cell[1], [])
        return steps[bisect_left(steps, (position,)) :]

    def has_steps(self, cell: Cell, since: int) -> bool:
        steps = self._steps[cell[0]].get(cell[1])
        return steps is not None and bool(steps) and steps[-1].position >= since

    def replace(self, cell: Cell, step: Step) -> None:
        """In place of the first step at its position."""
        steps = self._steps[cell[0]][cell[1]]
        steps[bisect_left(steps, (step.position,))] = step

    def drop(self, cell: Cell, position: int) -> None:
        steps = self._steps[cell[0]].get(cell[1], [])
        del steps[bisect_left(steps, (position,)) :]

    def _add(self, event: Event, change: Change) -> None:
        number, _, key, before, after, inherited = change
        steps = self._steps[number]
        if key == ENTITY and after and ENTITY in steps and (last := steps[ENTITY][-1].before):
            # An undo brought it back, and perhaps not as it last was.
            was, now = values_in(last), values_in(after)
            for each in was.keys() | now.keys():
                values = was.get(each, INHERITED), now.get(each, INHERITED)
                if not is_same(each, *values):
                    steps.setdefault(each, []).append(Step(event.position, *values, event))
        if inherited:
            before = INHERITED if inherited & INHERITED_BEFORE else before
            after = INHERITED if inherited & INHERITED_AFTER else after
        steps.setdefault(key_of(change), []).append(new_tuple(Step, (event.position, before, after, event)))


def values_in(snapshot: Any) -> dict[str, Any]:
    return {**snapshot["state"], KIND: snapshot["kind"], POSITION: snapshot["position"]}
