"""Going places: through the exits of rooms at once, and across open ground a leg at a time."""

from oldgrowth.systems.movement.verbs import system

__all__ = ["system"]
