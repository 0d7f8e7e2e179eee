"""Logs into planks, and planks into things that stand, weather and can be mended."""

from oldgrowth import System
from oldgrowth.systems.carpentry import fences, raising, sawing, upkeep
from oldgrowth.systems.carpentry.sawing import Sawable, spend_planks
from oldgrowth.systems.carpentry.siting import Plan
from oldgrowth.systems.carpentry.upkeep import Built, check_owner

__all__ = ["Built", "Plan", "Sawable", "check_owner", "spend_planks", "system"]

system = System("carpentry")
system.use(sawing.system, upkeep.system, raising.system, fences.system)
system.help_page(
    "building|carpentry|planks|plank",
    """
    Fell a tree, cut it up, and saw the logs into planks. Type build to see what they will make.
    What you build stays. It weathers, it can burn, and it can be mended.
    """,
    ["saw_planks", "build", "mend", "dismantle", "climb_over"],
)
