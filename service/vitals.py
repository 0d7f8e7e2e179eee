"""How long the writer's work takes, counted cheaply enough to be always on."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate

_BOUNDS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)


class Timing:
    """A histogram of durations."""

    def __init__(self) -> None:
        self.sum_s = 0.0
        self._counts = [0] * (len(_BOUNDS_S) + 1)

    @property
    def count(self) -> int:
        return sum(self._counts)

    def add(self, seconds: float) -> None:
        self.sum_s += seconds
        self._counts[bisect_left(_BOUNDS_S, seconds)] += 1

    def buckets(self) -> list[tuple[str, int]]:
        """Each bound, and how many durations were within it."""
        return list(zip([*map(str, _BOUNDS_S), "+Inf"], accumulate(self._counts), strict=True))


@dataclass(frozen=True)
class Vitals:
    tick: Timing = field(default_factory=Timing)  # the engine's work for the ticks that were due
    tick_lag: Timing = field(default_factory=Timing)  # how long after it was due that work began
    commit: Timing = field(default_factory=Timing)  # from sending a batch to knowing that it is durable
