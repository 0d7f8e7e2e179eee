"""The forest: ten kilometres each way, with the town in the middle."""

from oldgrowth import Act, Entity, Position, can_see, provides
from oldgrowth.systems.forestry import Standing

from .world import world

OUTSIDE_THE_GATE = "forest#5000,4997"

world.ground(
    "forest",
    title="The Old Forest",
    description="Light falls through the leaves in long, slow shafts. The ground is soft with many autumns.",
)

# The town takes up 4950 to 5050 east, and 5000 to 5100 north. The trees keep clear of its wall.
world.scatter("south", "tree", 100_000, over=("forest#0,0", "forest#9999,4930"))
world.scatter("north", "tree", 100_000, over=("forest#0,5110", "forest#9999,9999"))
world.scatter("west", "tree", 2_000, over=("forest#0,4931", "forest#4939,5109"))
world.scatter("east", "tree", 2_000, over=("forest#5061,4931", "forest#9999,5109"))
world.scatter("gate wood", "tree", 600, over=("forest#4940,4931", "forest#5060,4994"))

world.thing(
    "gate",
    "town-gate",
    at="forest#5000,5000",
    adjectives=["town"],
    leads_to="gatehouse",
    description="Two leaves of black oak in a high stone wall. They stand open: you can enter.",
)


def edge_of_the_wood(act: Act) -> Position | str:
    """Outside the gate; or, once the trees there have been felled, by the nearest that still stands."""
    gate = act.find("town-gate")
    if gate is not None:
        for path in act.search(can_see(2000) & provides(Standing), gate):
            if path.distance_m <= 11:
                break
            if isinstance(path.target, Entity) and (place := path.target.place) and place.point:
                return Position(place.holder, (place.point[0], place.point[1] + 2, 0))
    return OUTSIDE_THE_GATE


world.arrival(edge_of_the_wood, carrying=["axe", "shovel"])
