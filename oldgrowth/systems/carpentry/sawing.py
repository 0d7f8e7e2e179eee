"""Planks."""

from oldgrowth import Act, Entity, Physical, Refusal, Sound, Stack, System, Trait, within_reach
from oldgrowth.systems.fire import Flammable
from oldgrowth.systems.forestry import Chops
from oldgrowth.toolkit import (
    APPROACH_M,
    amount,
    approach,
    check_kinds,
    check_whole_numbers,
    count_of_kind,
    need_tool,
    transfer,
)

system = System("sawing")
PLANK = "plank"
_MOST_PLANKS = 100


@system.trait
class Sawable(Trait):
    saws_into: str = PLANK
    planks_in_it: int = 4

    def check(self, entity: Entity) -> None:
        check_kinds(entity, "saws_into")
        check_whole_numbers(entity, "planks_in_it", least=1, most=_MOST_PLANKS)


system.amend("log", Sawable)
system.kind(
    PLANK,
    Physical,
    Stack,
    Flammable,
    height=0.05,
    width=1.5,
    weight=1.5,
    aliases=["lumber"],
    description="Split along the grain, and nearly straight. Type build to see what planks will make.",
)


def _is_free(actor: Entity, log: Entity) -> int:
    """One in hand for choice, and one on a stockpile least of all."""
    return 2 if log.holder == actor else log.position == log.place


@system.verb(
    "saw|split {log}",
    "saw|split up {log}",
    log=within_reach(Sawable, range_m=APPROACH_M, many=True, prefer=_is_free),
)
def saw_planks(act: Act, log: Entity) -> None:
    """Make planks of a log. An axe will do it."""
    need_tool(act, Chops, "You need an axe to make planks.")
    approach(act, log)
    act.move(log, act.actor)  # whoever has it may object
    act.notify("{Actor} {split} {log} into planks.", Sound("chopping", 72))
    for _ in range(log.planks_in_it):
        act.spawn(log.saws_into, act.actor)
    act.destroy(log)


def spend_planks(act: Act, count: int, purpose: str) -> None:
    """Refuses if the actor has too few. `purpose` starts the sentence that says so: `A hut`."""
    if (had := amount(act.actor, PLANK)) < count:
        raise Refusal(
            "{purpose} takes {needed}, and you have {had}. To get some: fell tree, cut up tree, saw logs.",
            purpose=purpose,
            needed=count_of_kind(act.actor, PLANK, count),
            had=had or "none",
        )
    transfer(act, PLANK, count, act.actor, None)


system.synonym("make|craft|cut|build plank|planks", "saw logs")
system.synonym("make|craft|cut a|some plank|planks", "saw log")
system.synonym("make planks from|of {log}", "saw {log}")
system.synonym("saw|split|cut|chop|turn|make {log} into plank|planks", "saw {log}")
system.synonym("cut|chop up {log}", "saw {log}")
system.synonym("cut|chop {log}", "saw {log}")
system.hint("make|craft|build plank|planks", "Planks come from logs: fell tree, cut up tree, saw logs.")
