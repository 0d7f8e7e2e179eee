"""What tracing and repairing both go by."""

from dataclasses import dataclass

from oldgrowth.state.state import State
from service.history.natures import Natures
from service.history.trail import Trail
from service.history.undo.cells import Cells, Step


@dataclass
class Evidence:
    _trail: Trail
    _state: State  # the copy of the world on which the plan is tried
    _natures: Natures
    _cells: Cells
    _members: set[int]  # the positions of all that the operation is to take back

    def _is_in_the_way(self, step: Step) -> bool:
        return step.position not in self._members and self._natures.is_by_a_person(step.event)
