"""Citizens, who choose their own work from the jobs in a world's `jobs/*.xml`.

A job is requirements, a utility function and steps (`elements`), read when the rules are gathered (`reading`).
A citizen has one timer, which comes round every half hour and is moved to the end of whatever it is waiting for.
The timer only decides (`choosing`), on the tick's frozen state, so a turn that changes nothing is no event. What
it decides on is queued (`working`): claims and progress are written, and each verb is an intention of its own,
just as if a player had typed it.
"""

from oldgrowth import System
from oldgrowth.rules.records import Activity
from oldgrowth.rules.system import declare
from oldgrowth.systems.jobs import (
    blackboard,
    citizens,
    reading,
    requirements,
    resources,
    steps,
    terms,
    thinking,
)
from oldgrowth.systems.jobs.blackboard import post
from oldgrowth.systems.jobs.citizens import Citizen, doing, is_asleep
from oldgrowth.systems.jobs.claims import CLAIMED_BY
from oldgrowth.systems.jobs.elements import Requirement, Resource, Step, Tag, Term, element
from oldgrowth.systems.jobs.mind import Mind
from oldgrowth.systems.jobs.needs import need_of
from oldgrowth.systems.jobs.resources import Source, Stockpile
from oldgrowth.systems.jobs.work import Work

__all__ = [
    "Citizen",
    "Mind",
    "Requirement",
    "Resource",
    "Source",
    "Step",
    "Stockpile",
    "Tag",
    "Term",
    "Work",
    "doing",
    "element",
    "is_asleep",
    "need_of",
    "post",
    "system",
]

system = System("jobs")
system.reserve(CLAIMED_BY, *(f"{need}_tick" for need in ("hunger", "thirst", "fatigue")))
_PARTS = (reading, requirements, terms, steps, resources, citizens, blackboard, thinking)
system.use(*(part.system for part in _PARTS))
for _verb in ("begin", "work", "give_up"):
    declare(system, Activity(_verb))
