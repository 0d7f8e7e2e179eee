"""One copy of the world that slides along history, for questions that come close together."""

from eventstore.errors import DamagedLog
from oldgrowth.state.state import State
from projections.world import fold_to
from service.history.reading import events_between
from service.store import Store

_MAX_SLIDE_EVENTS = 10_000


class Cursor:
    """Every change has an inverse, so a short way back is as cheap as a short way on.

    Entities, kinds, timers and ground are exact. Counters are not wound back, so no rule may run on this state.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._state: State | None = None
        self._hash = b""  # of its last event

    def at(self, position: int) -> State:
        """It is good until the next call."""
        log = self._store.log
        state, self._state = self._state, None  # a failure half-way leaves nothing behind
        hash = log.hash_at(position)
        if state is None or abs(position - state.position) > _MAX_SLIDE_EVENTS or self._is_lost(state):
            del state
            state = self._store.state_at(position)
        elif position > state.position:
            fold_to(state, log, position)
        elif position < state.position:
            last, *later = events_between(log, position - 1, state.position)
            for event in reversed(later):
                for change in reversed(event.changes):
                    state.apply(change.inverse())
            state.position, state.tick = position, last.tick
        self._state, self._hash = state, hash
        return state

    def _is_lost(self, state: State) -> bool:
        """After a restore from backup, or a replica's promotion, the log may no longer be the one that it followed."""
        try:
            return self._store.log.hash_at(state.position) != self._hash
        except DamagedLog:
            return True
