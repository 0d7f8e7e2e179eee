"""How long work reports its progress."""

from collections.abc import Callable

# Called now and then with what is being done, how much of it is done, and how much there is.
Meter = Callable[[str, int, int], None]


def unmetered(task: str, done: int, total: int) -> None:
    pass
