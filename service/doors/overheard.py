"""What players overhear, on its way to them. A write costs far more than a line, so a crowd's lines are gathered."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable
from time import perf_counter

from service.limits import GATHER_S, SLICE_S


class Overheard:
    """`send(name, text)` is called within `GATHER_S` of each line, unless the line is taken first."""

    def __init__(self, send: Callable[[str, str], None]) -> None:
        self._send, self._loop = send, asyncio.get_running_loop()
        self._lines: defaultdict[str, list[str]] = defaultdict(list)
        self._sweeping: deque[str] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._sweep_began = self._sweep_s = 0.0

    def add(self, names: list[str] | tuple[str], text: str) -> None:
        lines = self._lines
        for name in names:
            lines[name].append(text)
        if self._timer is None:
            # The last in a sweep waits for the whole of it; and no sweep comes hard on the heels of another.
            wait_s = max(GATHER_S - self._sweep_s, self._sweep_began + GATHER_S - perf_counter(), 0)
            self._timer = self._loop.call_later(wait_s, self._begin_sweep)

    def take(self, name: str) -> str | None:
        lines = self._lines.pop(name, None)
        return None if lines is None else "\n".join(lines)

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._sweeping.clear()

    def _begin_sweep(self) -> None:
        if self._sweeping:  # the last is not over yet
            self._timer = self._loop.call_later(GATHER_S / 4, self._begin_sweep)
        else:
            self._timer, self._sweep_began = None, perf_counter()
            self._sweeping.extend(self._lines)
            self._sweep()

    def _sweep(self) -> None:
        names, until = self._sweeping, perf_counter() + SLICE_S
        pop, send, last, text = self._lines.pop, self._send, None, ""
        while names:
            if lines := pop(name := names.popleft(), None):
                if lines != last:  # most of a crowd has the very same
                    last, text = lines, "\n".join(lines)
                send(name, text)
            if not len(names) % 16 and names and perf_counter() > until:
                self._loop.call_soon(self._sweep)
                return
        self._sweep_s = perf_counter() - self._sweep_began
