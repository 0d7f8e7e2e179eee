"""A bundle's changes, sorted into strands. A strand goes back whole or not at all, whatever becomes of the others.

A deed's substance is one strand, so that nothing is duplicated or lost. Only what fell out of a thing that it
destroyed, or into one that it made, goes by itself. In nature's events, such as a fire's, each thing goes by itself
with its remains. The bodily state of living things is in no strand: it goes back if nothing has disturbed it.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from oldgrowth.log.events import TIMER, Event
from oldgrowth.state import changes
from oldgrowth.state.changes import ENTITY, KIND, POSITION, Change
from oldgrowth.state.piles import STACKS, Pile
from service.history.natures import Natures
from service.history.undo.cells import Cell, key_of
from service.history.undo.choosing import Bundle

_BODILY = frozenset({POSITION, changes.TIMER, "health", "sanity", "route", "climbed_from"})
_STROKES = (changes.PAINT, changes.SCATTER)


@dataclass(eq=False)
class Strand:
    cells: dict[Cell, int] = field(default_factory=dict)  # each with the position of its first change
    remade: dict[int, int] = field(default_factory=dict)  # entities made, or made another kind, and when
    strokes: list[tuple[int, Change]] = field(default_factory=list)  # of paint and scatters
    piles: list[Pile] = field(default_factory=list)  # what it did to stacks, which are in none of its cells
    positions: set[int] = field(default_factory=set)
    names: set[str] = field(default_factory=set)

    def transforms(self, number: int) -> bool:
        """Whether it makes the entity, destroys it, or makes it another kind."""
        return (number, ENTITY) in self.cells or number in self.remade

    def add(self, position: int, change: Change) -> None:
        self.positions.add(position)
        self.names.add(change.name)
        if change.key in _STROKES:
            self.strokes.append((position, change))
            return
        self.cells.setdefault((change.number, key_of(change)), position)
        if change.key == KIND or (change.key == ENTITY and change.after):
            self.remade.setdefault(change.number, position)


@dataclass
class Sorted:
    bundle: Bundle
    strands: list[Strand]
    bodily: dict[int, dict[Cell, int]]  # by entity


def stacks_of(event: Event) -> Collection[str]:
    """The names of those whose changes still stand."""
    return (
        set(event.args[STACKS]["names"]).intersection(c.name for c in event.changes)
        if STACKS in event.args
        else ()
    )


def transformed_together(event: Event, is_by_nature: bool) -> list[list[Change]]:
    """The makings, ends and changes of kind in an event, in groups that each stand for one thing becoming another."""
    stacks = stacks_of(event)
    found = [change for change in event.changes if change.key in (ENTITY, KIND) and change.name not in stacks]
    if not is_by_nature or any(change.key == KIND for change in found):
        return [found] if found else []
    at: dict[str | None, list[Change]] = {}
    ends = {change.before["position"] for change in found if change.before}
    next_end = None
    for change in reversed(found):
        position = (change.before or change.after)["position"]
        if change.before:
            next_end = position
        elif position not in ends and "#" not in (position or ""):
            position = next_end  # a note of a thing's end, such as word for its owner, goes with that thing
        at.setdefault(position, []).insert(0, change)
    are_remains = all(any(change.before for change in group) for group in at.values())
    return sorted(at.values(), key=lambda group: found.index(group[0])) if are_remains else [found]


def is_spent_timer(event: Event, change: Change) -> bool:
    """Whether it is the end of the very timer whose firing the event is."""
    is_ending = event.origin == TIMER and change.key == changes.TIMER and change.before
    return bool(is_ending and (change.name, change.before["name"]) == (event.actor, event.verb))


def sort(bundle: Bundle, natures: Natures) -> Sorted:
    joined: dict[object, object] = {}  # each unit leads to another of its strand, and the last to itself
    substance: list[tuple[object, int, Change]] = []
    ledgers: list[tuple[object, int, list[Pile], Collection[str]]] = []
    bodily: dict[int, dict[Cell, int]] = {}
    unit: object

    def last_of(unit: object) -> object:
        while (following := joined.setdefault(unit, unit)) != unit:
            unit = following
        return unit

    for event in bundle.events:
        is_by_nature = natures.is_by_nature(event)
        transformed = transformed_together(event, is_by_nature)
        remade = {change.name for group in transformed for change in group}
        together: list[list[object]] = [[change.number for change in group] for group in transformed]
        core: list[object] = []
        if stacks := stacks_of(event):
            piles = [Pile(*pile) for pile in event.args[STACKS]["piles"]]
            ledgers.append((unit := (STACKS, event.position), event.position, piles, stacks))
            if not (is_by_nature or _are_spilling(piles, remade)):
                core.append(unit)
        for change in event.changes:
            number, name, key = change[:3]
            if key in (changes.TOUCH, changes.DEFINITION) or name in stacks:
                continue
            unit = number
            if name not in remade and natures.is_living(name):
                if key in _BODILY or (name == event.actor and not natures.is_player(name)):
                    if not (event is bundle.root and is_spent_timer(event, change)):  # or it would fire again
                        bodily.setdefault(number, {}).setdefault((number, key_of(change)), event.position)
                    continue
                unit = number, key
            substance.append((unit, event.position, change))
            if not (is_by_nature or _is_spilling(change, remade)):
                core.append(unit)
        for first, *others in [*together, core] if core else together:
            for unit in others:
                joined[last_of(unit)] = last_of(first)
    strands: dict[object, Strand] = {}
    for unit, position, change in substance:
        last = last_of(unit)
        (strands.get(last) or strands.setdefault(last, Strand())).add(position, change)
    for unit, position, piles, stacks in reversed(ledgers):
        strand = strands.setdefault(last_of(unit), Strand())
        strand.piles += piles
        strand.positions.add(position)
        strand.names.update(stacks)
    return Sorted(bundle, list(strands.values()), bodily)


def _are_spilling(piles: list[Pile], remade: set[str]) -> bool:
    """Whether they only fell out of what was destroyed, or into what was made, and none was made or used up."""
    is_moved = sum(pile.amount for pile in piles) == 0
    sides = [[pile for pile in piles if (pile.amount > 0) == grew] for grew in (True, False)]
    return is_moved and any(
        all((pile.position or "").partition("#")[0] in remade for pile in side) for side in sides
    )


def _is_spilling(change: Change, remade: set[str]) -> bool:
    if change.key != POSITION or change.name in remade:
        return False
    return any(
        position and position.partition("#")[0] in remade for position in (change.before, change.after)
    )
