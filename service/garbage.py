"""Python's cycle collector, set for a process that holds much and makes few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def tune_garbage_collection() -> None:
    """What exists now is here to stay, and is never walked again. The rest is walked less often."""
    gc.freeze()
    # A tick's events die young with no help, and a larger world has more of them in hand at once.
    gc.set_threshold(max(100_000, 2 * gc.get_freeze_count()))


@contextmanager
def pausing_garbage_collection() -> Iterator[None]:
    """For work that builds up many objects and keeps them all, where each collection would be in vain."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
