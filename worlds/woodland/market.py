"""The town's trade: its stockpiles, the carrier who links it with the capital, and its money."""

from collections.abc import Mapping

from oldgrowth.systems.jobs import Step, Tag, Work, element
from oldgrowth.toolkit import amount, transfer

from .town import STRONGBOX, square
from .world import world

_BARROW = {"plank": (2, 24), "axe": (9, 3), "shovel": (6, 3), "torch": (2, 6), "lamp": (8, 2), "bag": (3, 2)}
_LOGS_KEPT = 6

world.thing(
    "stockpile",
    "barrow",
    at=square,
    noun="barrow",
    type="ironmongery",
    holds=60,
    preposition="on",
    description="The carrier stocks it from the capital, where they know how to make things with edges.",
    prices={kind: price for kind, (price, _) in _BARROW.items()},
    treasury=STRONGBOX,
)
world.things("plank", "first planks", 1, at="barrow", quantity=24)
for _kind in ("axe", "shovel", "lamp", "torch", "bag"):
    world.things(_kind, f"first {_kind} for sale", _BARROW[_kind][1], at="barrow")

# A newcomer's first errand is for the first of these that is short.
world.amend(
    "citizen", stockpiles=["woodpile", "berry-stall", "bread-rack", "smokehouse", "grain-bin", "barrow"]
)


@world.invariant_of()
def no_coin_is_made_or_lost(made: Mapping[str, int]) -> bool:
    return "coin" not in made


@element(world)
class LoadTheCart(Step):
    """Half of the logs that can be spared leave the world, so there is always work for a woodcutter."""

    tag: Tag

    def advance(self, work: Work) -> None:
        pile = work.thing(self.tag)
        if (spare := amount(pile, "log") - _LOGS_KEPT) > 0:
            work.act.notify("{Actor} {load} the carrier's cart with logs for the capital.")
            transfer(work.act, "log", -(-spare // 2), pile, None)


@element(world)
class UnloadTheCart(Step):
    """The barrow is brought back to its usual stock."""

    tag: Tag

    def advance(self, work: Work) -> None:
        barrow, act = work.thing(self.tag), work.act
        for kind, (_, usual) in _BARROW.items():
            had = amount(barrow, kind)
            transfer(act, kind, max(0, had - usual), barrow, None)
            for _ in range(usual - had):
                act.spawn(kind, barrow)
        act.notify("{Actor} {set} out on the barrow what the carrier has brought.")
