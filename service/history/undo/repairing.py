"""From cells that are to go back, to the changes that bring that about, in an order that works."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from oldgrowth.limits import MAX_NAME_CHARS
from oldgrowth.state import changes
from oldgrowth.state.changes import ENTITY, KIND, POSITION, Change
from oldgrowth.state.journal import snapshot_of
from oldgrowth.state.undo import Repair, references
from service.history.undo.cells import (
    INHERITED,
    Cell,
    Key,
    change_to,
    is_same,
    lasting,
    value_now,
    values_in,
)
from service.history.undo.evidence import Evidence
from service.history.undo.strands import Strand
from service.history.undo.verdicts import Left

Owned = tuple[Repair, Strand]


class InTheWay(Exception):
    def __init__(self, strand: Strand, left: Left) -> None:
        self.strand, self.left = strand, left


@dataclass
class Repairer(Evidence):
    def __post_init__(self) -> None:
        self._bearers = cache(self._find_bearers)

    def repairs(self, traced: Mapping[Strand, Mapping[Cell, int]]) -> list[Owned]:
        """Things come back, then values change, and then things are removed. Raises InTheWay."""
        state, names = self._state, self._cells.names
        targets: dict[int, dict[Key, tuple[int, Any, Strand]]] = {}
        for strand, wanted in traced.items():
            for (number, key), since in wanted.items():
                step, known = self._cells.since((number, key), since)[0], targets.setdefault(number, {})
                if key not in known or step.position < known[key][0]:
                    known[key] = step.position, step.before, strand
        returning: list[Owned] = []
        edits: list[Owned] = []
        moves: list[tuple[int, Owned]] = []
        leaving: dict[int, Strand] = {}
        for number, values in targets.items():
            name, exists = names[number], state.table.kind(number)
            if ENTITY in values and values[ENTITY][1] is None:
                if exists:
                    leaving[number] = values[ENTITY][2]
                continue
            if not exists:
                returning.append((self._return_of(number, values), values[ENTITY][2]))
            for key in sorted(values, key=lambda key: key != KIND):
                position, value, strand = values[key]
                if key == ENTITY or not (exists or isinstance(key, int)):
                    continue
                now = value_now(state, number, key)
                if not is_same(key, now, value):
                    owned = self.repair(number, key, now, value, position), strand
                    if key == POSITION:
                        moves.append((position, owned))
                    else:
                        edits.append(owned)
                if (
                    key == KIND and POSITION not in values
                ):  # so that the writer checks it has not been moved meanwhile
                    where = state.position_text(number)
                    edits.append((Repair(Change(number, name, POSITION, where, where)), strand))
        edits += [owned for _, owned in sorted(moves, key=lambda move: -move[0])]
        strokes = [
            (at, Repair(change.inverse()), strand) for strand in traced for at, change in strand.strokes
        ]
        strokes = sorted(strokes, key=lambda stroke: stroke[0])[::-1]
        moved = {repair.change.number for _, (repair, _) in moves}
        removals = self._removals(leaving, moved) if leaving else []
        coming = [
            *_holders_first(returning),
            *((repair, strand) for _, repair, strand in strokes if _adds(repair)),
        ]
        going = [(repair, strand) for _, repair, strand in strokes if not _adds(repair)]
        if {repair.change.name for repair, _ in returning}.isdisjoint(names[number] for number in leaving):
            return [*coming, *edits, *removals, *going]
        return [*removals, *coming, *edits, *going]  # one is to have the name that another has now

    def repair(self, number: int, key: Key, now: Any, wanted: Any, position: int) -> Repair:
        change = change_to(number, self._cells.names[number], key, now, wanted)
        if key == KIND or isinstance(key, int):
            return Repair(change)
        return Repair(change, self._needs(change.after, change.before, position))

    def _return_of(self, number: int, values: Mapping[Key, tuple[int, Any, Strand]]) -> Repair:
        last = self._cells.of(number)[ENTITY][-1].before
        wanted = values_in(last)
        wanted |= {
            key: value for key, (_, value, _) in values.items() if isinstance(key, str) and key != ENTITY
        }
        kind, where, born = wanted.pop(KIND), wanted.pop(POSITION), last.get("born", last["kind"])
        own = {key: value for key, value in sorted(wanted.items()) if value is not INHERITED}
        snapshot = {"kind": kind, "position": where, "state": own} | ({} if born == kind else {"born": born})
        position = min(position for position, _, _ in values.values())
        change = Change(number, self._cells.names[number], ENTITY, None, snapshot)
        return Repair(change, self._needs([where, own], None, position))

    def _removals(self, leaving: Mapping[int, Strand], moved: set[int]) -> list[Owned]:
        """The innermost first. What is still inside is set down beside it, unless a player put it there."""
        state, found = self._state, list[Owned]()
        for number in sorted(leaving, key=self._depth, reverse=True):
            name, strand, outermost = self._cells.names[number], leaving[number], number
            while state.table.holder(outermost) in leaving:
                outermost = state.table.holder(outermost)
            for held in state.table.inside(number) if state.table.load(number) else ():
                if held not in leaving and held not in moved:
                    self._check_may_spill(held, name, strand)
                    where = state.position_text(held), state.position_text(outermost)
                    found.append((Repair(Change(held, state.name_of(held), POSITION, *where)), strand))
            for timer in state.timers_of(number):
                found.append((Repair(Change(number, name, changes.TIMER, timer.as_json(), None)), strand))
            found.append((Repair(Change(number, name, ENTITY, snapshot_of(state, number), None)), strand))
        return found

    def _check_may_spill(self, number: int, holder: str, strand: Strand) -> None:
        name, natures = self._state.name_of(number), self._natures
        has_nowhere = natures.is_place(holder) or not self._state.table.holder(self._state.find(holder))
        if natures.is_living(name) and not has_nowhere:
            return
        self._cells.track(number, name)
        steps = self._cells.of(number)
        arrival = (lasting(POSITION, steps.get(POSITION, ())) or steps.get(ENTITY, []))[-1:]
        if has_nowhere or any(map(self._is_in_the_way, arrival)):
            what = f"{name} has been put in {holder} since"
            raise InTheWay(strand, Left.because_of(holder, what, [step.event for step in arrival]))

    def _depth(self, number: int) -> int:
        holder = self._state.table.holder(number)
        return 1 + self._depth(holder) if holder else 0

    def _needs(self, wanted: Any, now: Any, position: int) -> list[tuple[str, int]]:
        """The named entities that a value would refer to again, as they were at its event."""
        needs = []
        for name in sorted(set(references(wanted)).difference(references(now))):
            if numbers := [number for made_at, number in self._bearers(name) if made_at <= position]:
                needs.append((name, numbers[0]))
        return needs

    def _find_bearers(self, name: str) -> list[tuple[int, int]]:
        """When each entity that has had a given name was made, and its number; the newest first."""
        if len(name) > MAX_NAME_CHARS or ":" in name:
            return []
        return [
            (event.position, change.number) for event, change in self._trail.makings_of(name) if change.after
        ]


def _adds(stroke: Repair) -> bool:
    """Paint goes on before a zone is removed, and a scatter is lifted after its things have been put back."""
    return stroke.change.after is not None


def _holders_first(returning: list[Owned]) -> list[Owned]:
    places = {repair.change.name: repair.change.after["position"] or "" for repair, _ in returning}

    def depth(name: str, seen: int = 0) -> int:
        return (
            seen
            if name not in places or seen > len(places)
            else depth(places[name].partition("#")[0], seen + 1)
        )

    return sorted(returning, key=lambda owned: depth(owned[0].change.name))
