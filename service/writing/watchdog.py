"""Cuts short a rule that never returns. The engine has no clock, so it is told from here.

A timer signal looks in on the engine ten times a second. What counts is how many looks in a row find the same
intention, not the time on a clock. So a process that was frozen, or one long call into compiled code such as
a scatter, costs a rule one look and no more.
"""

import gc
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from oldgrowth.engine.engine import Engine
from oldgrowth.engine.intentions import Intention
from oldgrowth.log.events import INPUT, RULES
from oldgrowth.rules.rulebook import Rulebook
from service.limits import MAX_ADOPTION_S, MAX_REPEAT_RULE_S, MAX_RULE_S

_LOOK_S = 0.1
_INSIST_S = 0.001


class _Watchdog:
    def __init__(self, engine: Callable[[], Engine]) -> None:
        self._engine = engine
        self._watched: Intention | None = None
        self._looks = 0
        self._is_insisting = self._is_collecting = False
        # The verbs that have overrun, and under which rules. Each try would stop the world as long again.
        self._offenders: dict[str, Rulebook] = {}

    def note_collection(self, phase: str, _: object) -> None:
        self._is_collecting = phase == "start"

    def look(self, _: int, frame: FrameType | None) -> None:
        # The garbage collector's time is not the rule's, and an exception in a finaliser would be lost.
        if self._is_collecting or (frame is not None and frame.f_code is _Watchdog.note_collection.__code__):
            return
        engine = self._engine()
        running = engine.running
        if running is not self._watched or running is None:
            self._watched, self._looks = running, 0
            self._insist(False)
            return
        self._looks += 1
        is_overdue = self._looks * _LOOK_S >= self._limit_s(running, engine.scope.rulebook)
        if is_overdue and not _is_being_debugged(frame):
            self._offenders[running.verb] = engine.scope.rulebook
            self._insist(True)  # this may not be a safe moment, and a rule may swallow the exception
            engine.interrupt(frame)

    def _limit_s(self, running: Intention, rulebook: Rulebook) -> float:
        if (running.origin, running.verb) == (INPUT, RULES):
            return MAX_ADOPTION_S
        return MAX_REPEAT_RULE_S if self._offenders.get(running.verb) is rulebook else MAX_RULE_S

    def _insist(self, is_insisting: bool) -> None:
        if is_insisting != self._is_insisting:
            self._is_insisting = is_insisting
            period_s = _INSIST_S if is_insisting else _LOOK_S
            signal.setitimer(signal.ITIMER_REAL, period_s, period_s)


def _is_being_debugged(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_globals.get("__name__") != "bdb":
        frame = frame.f_back
    return frame is not None


@contextmanager
def watching(engine: Callable[[], Engine]) -> Iterator[None]:
    """Only the main thread can take signals, so on any other this does nothing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    watchdog = _Watchdog(engine)
    gc.callbacks.append(watchdog.note_collection)
    handler = signal.signal(signal.SIGALRM, watchdog.look)
    timer = signal.setitimer(signal.ITIMER_REAL, _LOOK_S, _LOOK_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
        gc.callbacks.remove(watchdog.note_collection)
