"""Input, taken a slice at a time, so that a flood from one client cannot hold up the loop."""

import asyncio
import time
from collections.abc import Callable
from typing import AnyStr, Generic, Protocol

from service.limits import MAX_INTAKE_S

_REST_PER_WORK = 9


class Inlet(Protocol):
    def pause_reading(self) -> None: ...
    def resume_reading(self) -> None: ...
    def is_closing(self) -> bool: ...


class Intake(Generic[AnyStr]):
    """The inlet is not read while input is waiting here, or while it `is_held` by its session."""

    def __init__(
        self, inlet: Inlet, take: Callable[[AnyStr], None], slice_size: int, nothing: AnyStr
    ) -> None:
        self.is_paused = self.is_held = False
        self._inlet, self._slice_size = inlet, slice_size
        self._take: Callable[[AnyStr], None] = take
        self._waiting: AnyStr = nothing
        self._is_working = False
        self._at_end: Callable[[], None] | None = None

    def receive(self, data: AnyStr, *_: object) -> None:
        self._waiting += data
        if not self._is_working:
            self._work()

    def hold(self) -> None:
        self.is_held = True
        self._pause(True)

    def release(self) -> None:
        if self.is_held:
            self.is_held = False
            if not self._is_working:
                self._work()

    def end(self, then: Callable[[], None]) -> None:
        """Calls `then` once all has been taken."""
        self._at_end = then
        self.receive(self._waiting[:0])

    def _work(self) -> None:
        self._is_working, began = True, time.thread_time()
        while self._waiting and not self.is_held and not self._inlet.is_closing():
            data, self._waiting = self._waiting[: self._slice_size], self._waiting[self._slice_size :]
            self._take(data)
            if (spent_s := time.thread_time() - began) > MAX_INTAKE_S:
                self._pause(True)
                asyncio.get_running_loop().call_later(spent_s * _REST_PER_WORK, self._work)
                return
        self._is_working = False
        if self._at_end is not None and not self._waiting:
            then, self._at_end = self._at_end, None
            then()
        self._pause(self.is_held)

    def _pause(self, is_paused: bool) -> None:
        if is_paused != self.is_paused and not self._inlet.is_closing():
            self.is_paused = is_paused
            if is_paused:
                self._inlet.pause_reading()
            else:
                self._inlet.resume_reading()
