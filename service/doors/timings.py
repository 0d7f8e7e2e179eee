"""How long a server's work takes, for `/metrics`."""

from prometheus_client import Histogram

_BOUNDS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)


class Timings:
    def __init__(self) -> None:
        self.tick = _histogram("tick", "The work of the ticks that were due.")
        self.tick_lag = _histogram("tick_lag", "How late that work began.")
        self.commit = _histogram("commit", "From sending a batch to knowing that it is durable.")


def _histogram(name: str, about: str) -> Histogram:
    return Histogram(f"oldgrowth_{name}_seconds", about, buckets=_BOUNDS_S, registry=None)
