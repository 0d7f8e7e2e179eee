"""Which sights have lately been told of, and where. It is not state: it only keeps a forest fire to a few lines."""

from dataclasses import dataclass

from oldgrowth.language.compass import distance_m
from oldgrowth.limits import MAX_NOTICE_SIGHT_M, REFRAIN_TICKS
from oldgrowth.state.positions import Position

_SPELL_TICKS = 2 * REFRAIN_TICKS  # after so long without it, a sight is new again


@dataclass
class _Spell:
    sight: str
    place: Position
    told_at: int
    seen_at: int

    def includes(self, sight: str, place: Position) -> bool:
        here, there = self.place.point, place.point
        is_near = not (here and there) or distance_m(here, there) <= MAX_NOTICE_SIGHT_M // 2
        return (sight, place.holder) == (self.sight, self.place.holder) and is_near


class Refrains:
    def __init__(self) -> None:
        self._spells: list[_Spell] = []

    def wording(self, sight: str, then: str, place: Position, tick: int) -> str:
        """The sight, the first time; after that `then`, or for a while nothing."""
        self._spells = [spell for spell in self._spells if 0 <= tick - spell.seen_at <= _SPELL_TICKS]
        spell = next((spell for spell in self._spells if spell.includes(sight, place)), None)
        if spell is None:
            self._spells.append(_Spell(sight, place, tick, tick))
            return sight
        spell.seen_at = tick
        if tick - spell.told_at < REFRAIN_TICKS:
            return ""
        spell.told_at = tick
        return then
