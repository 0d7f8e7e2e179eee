"""Luck that can be replayed: SplitMix64, keyed by what the caller passes and nothing else."""

from collections.abc import Sequence
from typing import TypeVar

from xxhash import xxh3_64_intdigest

T = TypeVar("T")
_MASK = (1 << 64) - 1


class Dice:
    def __init__(self, *key: object) -> None:
        self._state = xxh3_64_intdigest("|".join(map(str, key)).encode())

    def below(self, bound: int) -> int:
        """A whole number from 0 up to, but not including, `bound`."""
        if bound < 1:
            raise ValueError("there is no whole number to choose")
        value = self._state = (self._state + 0x9E3779B97F4A7C15) & _MASK
        value = ((value ^ (value >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
        value = ((value ^ (value >> 27)) * 0x94D049BB133111EB) & _MASK
        return ((value ^ (value >> 31)) * bound) >> 64

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + self.below(high - low + 1)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]
