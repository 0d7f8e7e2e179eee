"""How far back each cell must go for a strand to be taken back, and who stands in the way.

What citizens, animals and nature have done to the same things is swept back with it. If they made one thing into
another, what they made goes too. What another player has done holds the strand back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from oldgrowth.log.events import RULES, UNDO
from oldgrowth.state.changes import ENTITY, KIND, POSITION
from oldgrowth.state.piles import STACKS
from service.history.reading import events_at
from service.history.undo.cells import Cell, Key, Step, is_same, lasting
from service.history.undo.evidence import Evidence
from service.history.undo.strands import Strand, transformed_together
from service.history.undo.verdicts import Held, Left


@dataclass
class Tracer(Evidence):
    """It is given strands newest first."""

    def __post_init__(self) -> None:
        self._holds: dict[Cell, Left] = {}
        self._mended: dict[Cell, Left] = {}

    def hold(self, strand: Strand, left: Left) -> None:
        """Older strands that need the same cells are held for the same reason."""
        self._holds.update(dict.fromkeys(strand.cells, left))

    def trace(self, strand: Strand, own: set[int], left: list[Left]) -> dict[Cell, int]:
        """The position from which each cell's steps are to be taken back. `own` has its bundle's. Raises Held."""
        wanted: dict[Cell, int] = {}
        starts = [
            entry for number, position in strand.remade.items() for entry in self._all_of(number, position)
        ]
        queue = list(dict.fromkeys([*strand.cells.items(), *starts]))
        doomed = {number for number in strand.remade if self._was_made(number, strand)}
        only_makes = not (strand.strokes or strand.piles) and all(
            number in doomed for number, _ in strand.cells
        )
        while queue:
            cell, since = queue.pop()
            number, key = cell
            if wanted.get(cell, since + 1) <= since or not (steps := self._cells.since(cell, since)):
                continue
            exists = self._state.table.kind(number)
            is_unmade = self._cells.of(number).get(ENTITY) == []  # with the newer deed that had made it
            if not exists and key != ENTITY and (number in doomed or is_unmade):
                continue
            if cell in self._holds:
                raise Held(self._holds[cell])
            is_living = self._natures.is_living(self._cells.names[number])
            is_bystander = is_living and not strand.transforms(number)
            is_making = key == ENTITY and steps[0].before is None  # its being used up does not cancel that
            others = _lasting_of_others(key, steps[is_making:], own)
            if others and cell in strand.cells and number not in strand.remade:
                if key != ENTITY and (exists or (number, ENTITY) in strand.cells) and _is_back(key, steps):
                    left += [] if others[-1].event.verb == UNDO else [self._put_right(number, others[-1])]
                    others = []
                elif mended := self._mending(cell, steps, own):
                    left.append(mended)
                    continue
            # What a citizen has paid for, or been paid for, cannot be swept back without the money.
            people = [step for step in others if self._is_in_the_way(step) or STACKS in step.event.args]
            if isinstance(key, int) or (number in doomed and key not in (ENTITY, KIND, POSITION)):
                # New rules give timers and keys to all of a kind, and that builds on nothing.
                people = [step for step in people if step.event.verb != RULES]
            if people and key == ENTITY and not exists and only_makes and not _makes_anything(people[-1]):
                left.append(self._put_right(number, people[-1]))
                continue
            if people and not (is_living and number in doomed and key != ENTITY):
                raise self._held_by(cell, people)
            if is_bystander and cell in strand.cells and (others or not exists):
                continue
            for step in others if key in (ENTITY, KIND) else ():
                queue += self._partners(number, step, doomed)
            if not exists and key != ENTITY:
                queue.append(((number, ENTITY), self._end_of(number)))
            wanted[cell] = since
            if key == POSITION:
                queue += self._lost_holder(self._past_undone_holder(cell, steps[0]), own)
            elif key == ENTITY and not exists and steps[0].before:
                queue += self._lost_holder(steps[0].before["position"], own)
        return wanted

    def _was_made(self, number: int, strand: Strand) -> bool:
        steps = self._cells.since((number, ENTITY), strand.remade[number])
        return bool(steps) and steps[0].before is None

    def _all_of(self, number: int, position: int) -> list[tuple[Cell, int]]:
        return [((number, key), position) for key in self._cells.of(number)]

    def _mending(self, cell: Cell, steps: Sequence[Step], own: set[int]) -> Left | None:
        """Somebody has put it right already, as a victim does who takes back what was theirs."""
        number, key = cell
        if cell not in self._mended and key != ENTITY and not isinstance(key, int):
            first = next(step for step in self._cells.of(number)[key] if step.position in self._members)
            last_own = max(step.position for step in steps if step.position in own)
            for step in steps:
                if step.position > last_own and is_same(key, step.after, first.before):
                    return self._mended.setdefault(cell, self._put_right(number, step))
        return self._mended.get(cell)

    def _put_right(self, number: int, step: Step) -> Left:
        name = self._cells.names[number]
        return Left.because_of(name, f"{name} has been put right already", [step.event], conflict=False)

    def _past_undone_holder(self, cell: Cell, step: Step) -> str | None:
        """What was taken from a body whose death has since been undone goes back to whoever had died."""
        was: str | None = step.before
        if was is None or self._state.find(holder := was.partition("#")[0]):
            return was
        end, _ = next(self._trail.makings_of(holder), (None, None))
        if end is not None and end.verb == UNDO and self._cells.names[cell[0]] in end.args.get("held", ()):
            for event in events_at(self._trail.log, end.args["events"]):
                for change in event.changes:
                    if (change.number, change.key, change.after) == (*cell, was):
                        self._cells.replace(cell, step._replace(before=change.before))
                        return str(change.before)
        return was

    def _held_by(self, cell: Cell, people: Sequence[Step]) -> Held:
        (number, key), name = cell, self._cells.names[cell[0]]
        if key == ENTITY:
            what = (
                f"{name} has been {'brought back' if self._state.table.kind(number) else 'destroyed'} since"
            )
        elif key in (POSITION, KIND) or isinstance(key, int):
            what = f"{name} has been {'moved' if key == POSITION else 'changed'} since"
        else:
            what = f"the {key} of {name} has been changed since"
        return Held(Left.because_of(name, what, [step.event for step in people]))

    def _partners(self, number: int, step: Step, doomed: set[int]) -> list[tuple[Cell, int]]:
        """All that was made, used up or remade along with an entity, in a step that is to be swept back."""
        groups = transformed_together(step.event, self._natures.is_by_nature(step.event))
        found = []
        for change in next(group for group in groups if any(each.number == number for each in group)):
            self._cells.track(change.number, change.name)
            if change.key == ENTITY and change.after:
                doomed.add(change.number)
            found += self._all_of(change.number, step.position)
        return found

    def _end_of(self, number: int) -> int:
        if steps := self._cells.of(number).get(ENTITY):
            return steps[-1].position
        name = self._cells.names[number]
        raise Held(Left(name, f"{name} no longer exists", conflict=True))

    def _lost_holder(self, position: str | None, own: set[int]) -> list[tuple[Cell, int]]:
        """A holder that has rotted or burnt must come back first. One that the bundle destroyed has its own strand."""
        if position is None or self._state.find(name := position.partition("#")[0]):
            return []
        for event, change in self._trail.makings_of(name):
            if change.before and event.position not in own:
                self._cells.track(change.number, name)
                return [((change.number, ENTITY), event.position)]
            break
        return []


def _lasting_of_others(key: Key, steps: Sequence[Step], own: set[int]) -> list[Step]:
    if len(steps) < 2:
        return [step for step in steps if step.position not in own]
    runs = groupby(steps, lambda step: step.position in own)
    return [step for is_own, run in runs if not is_own for step in lasting(key, list(run))]


def _is_back(key: Key, steps: Sequence[Step]) -> bool:
    return is_same(key, steps[0].before, steps[-1].after)


def _makes_anything(step: Step) -> bool:
    return any(change.key == ENTITY and change.after for change in step.event.changes)
