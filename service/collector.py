"""Python's cycle collector, set for a process that holds much and makes few cycles."""

import gc


def calm_collector() -> None:
    """What exists now is here to stay, and is never walked again. The rest is walked less often."""
    gc.freeze()
    gc.set_threshold(100_000)
