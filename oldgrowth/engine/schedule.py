"""Which timers are due when: an index over the state's timers, built afresh by each engine."""

from heapq import heappop, heappush

from oldgrowth.state.state import State, Timer


class Schedule:
    """A cancelled timer stays here until its tick comes, or until such timers outnumber the living."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.rebuild()

    def rebuild(self) -> None:
        self._due: dict[int, list[int]] = {}
        self._ticks: list[int] = []
        self._size = 0
        for timer in self._state.timers.values():
            self.add(timer)

    def add(self, timer: Timer) -> None:
        now, tick = self._state.tick, timer.due
        if tick <= now:
            # A repeating timer's state never changes: its next turn follows from its first.
            tick = now + (timer.every - (now - tick) % timer.every if timer.every else 1)
        if tick not in self._due:
            self._due[tick] = []
            heappush(self._ticks, tick)
        self._due[tick].append(timer.id)
        self._size += 1

    def next_tick(self) -> int | None:
        if self._size > 2 * len(self._state.timers) + 1024:
            self.rebuild()
        return self._ticks[0] if self._ticks else None

    def take_next(self) -> list[Timer]:
        tick = heappop(self._ticks)
        ids = self._due.pop(tick)
        self._size -= len(ids)
        # An id that was only supposed may since have gone to another timer.
        timers = [timer for id in dict.fromkeys(ids) if (timer := self._state.timers.get(id))]
        return [
            timer for timer in timers if timer.due <= tick and (tick - timer.due) % (timer.every or 1) == 0
        ]
