"""Rations what is written for a crowd: its small deeds, and the looks within one tick. Only a server has one."""

from collections.abc import Callable
from dataclasses import dataclass

from oldgrowth.limits import BUSTLE_S, MAX_LOOKS_PER_TICK, SMALL_DEED_BURST, SMALL_DEEDS_PER_SECOND

_FIRST_SUMMARY_S = 2
_MAX_PLACES = 4_096


@dataclass(slots=True)
class _Place:
    full_at: float = 0  # when its whole ration will be back
    untold: int = 0
    summary_at: float = 0


class Bustle:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._places: dict[object, _Place] = {}
        self._tick = self._looks = 0
        self.scenes_first: set[str] = set()  # players whose clients need the scene before the look

    def puts_off_look(self, name: str, tick: int) -> bool:
        """Each who ends a walk looks around, and a tick cannot be cut short."""
        if name in self.scenes_first:
            return True
        self._tick, self._looks = tick, self._looks + 1 if tick == self._tick else 1
        return self._looks > MAX_LOOKS_PER_TICK

    def untold(self, where: object) -> int | None:
        """None if this deed is to be told. Otherwise, how many are to be summed up now, which is usually 0."""
        now = self._clock()
        if (place := self._places.get(where)) is None or place.full_at < now - BUSTLE_S:
            if len(self._places) >= _MAX_PLACES:
                self._places.clear()
            place = self._places[where] = _Place()
        if place.full_at - now <= (SMALL_DEED_BURST - 1) / SMALL_DEEDS_PER_SECOND:
            place.full_at = max(place.full_at, now) + 1 / SMALL_DEEDS_PER_SECOND
            return None
        place.untold += 1
        if not place.summary_at:
            place.summary_at = now + _FIRST_SUMMARY_S
        if now < place.summary_at or place.untold == 1:
            return 0
        count, place.untold, place.summary_at = place.untold, 0, now + BUSTLE_S
        return count
