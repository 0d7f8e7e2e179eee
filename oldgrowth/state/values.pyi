from typing import Any

class FrozenDict(dict[str, Any]): ...

def freeze(value: object) -> Any:
    """A checked, deeply frozen copy: lists become tuples, and keys are sorted. Raises StateError."""

def refreeze(value: object) -> Any:
    """Freezes parsed JSON that was checked when it was first written."""

def same(a: object, b: object) -> bool:
    """Equality as JSON sees it: 1, 1.0 and true all differ, and a list is the same as its tuple."""
