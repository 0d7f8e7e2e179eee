"""What there is to find in the forest: roads, a river, the coast, and a few places with names."""

from oldgrowth import Physical
from oldgrowth.systems.carrying import Fixed

from .forest import COMMONS, CRAG, MERE, OUTSIDE_THE_GATE, RING, corners
from .world import world

world.paint("road", "south road", over=corners((4998, 3020, 5002, 4999)))
world.paint("road", "coast road", over=corners((5003, 4950, 6399, 4954)))
world.paint("road", "west track", over=corners((4320, 4951, 4997, 4953)))
world.place("Harrowmede gate", at=OUTSIDE_THE_GATE)
world.place(
    "the Commons",
    at="forest#5000,4900",
    over=corners((*COMMONS[:3], 4999)),
    description="Under the wall of Harrowmede the wood belongs to everyone, and has the thin look of it.",
    scenery={"Harrowmede|town": "Roofs and chimneys show above the wall. The way in is the town gate."},
)
world.place("crossroads", at="forest#5000,4952")
world.kind("fingerpost", Physical, Fixed, noun="signpost", height=2.2, weight=30, aliases=["sign", "post"])
world.rename_kind("signpost", "fingerpost")  # stock has a `signpost` of its own
world.thing(
    "fingerpost",
    "crossroads-sign",
    at="forest#4996,4956",
    description="North: Harrowmede. East: the Strand. South: the bridge, and the Nine Sisters. West: Heron Mere.",
)

# The river winds east through its meadows, a reach at a time.
_BENDS = (0, 6, 11, 15, 17, 15, 11, 6, 0, -6, -11, -15, -17, -15, -11, -6)
for reach in range(65):
    middle = 4700 + _BENDS[(reach - 50) % len(_BENDS)]
    world.paint(
        "river", f"reach {reach}", over=corners((reach * 100, middle - 7, reach * 100 + 99, middle + 7))
    )
world.paint("bridge", "bridge", over=corners((4998, 4687, 5002, 4707)))
world.place(
    "the Water Meadows",
    at="forest#5000,4730",
    over=corners((0, 4650, 6399, 4750)),
    description="The trees stand back from the river, which takes these fields for itself most winters.",
    scenery={"fields|meadows": "Flat, wet and very green. A footbridge would save the walk to the road."},
)
world.place("river bank", at="forest#5010,4709")
world.place("bridge", at="forest#5000,4700")
world.thing(
    "scythe", "meadow-scythe", at="forest#5006,4732", description="Somebody meant to come back for it."
)

world.paint("sea", "sea", over=corners((6500, 0, 400_000, 400_000)))
for name, beach in (("south", (6400, 0, 6499, 4692)), ("north", (6400, 4708, 6499, 15999))):
    world.paint("sand", f"{name} beach", over=corners(beach))
world.paint("river", "river mouth", over=corners((6400, 4682, 6499, 4707)))
world.place(
    "the Strand",
    at="forest#6495,4952",
    over=corners((6400, 0, 6499, 15999)),
    description="A long pale beach, ribbed by the tide. Whatever the river takes turns up here in the end, or never.",
    scenery={"beach|sand|tide": "The ribs in the sand are as regular as knitting."},
)
world.place("sea coast", at="forest#6499,4990")
world.things("log", "driftwood", 3, at="forest#6490,4960", adjectives=["bleached"], rot_days=3000)
world.thing("chest", "sea-chest", at="forest#6470,5210", adjectives=["barnacled"])
world.thing("sword", "drowned-sword", at="sea-chest", adjectives=["salt-pitted"])

world.paint("lake", "mere", over=corners((4110, 4890, 4290, 5030)))
world.paint("lake", "mere, its ends", over=corners((4140, 4865, 4260, 5055)))
world.place(
    "Heron Mere",
    at="forest#4295,4952",
    over=corners(MERE),
    description="Reeds ring a sheet of black water, so still that the forest hangs in it upside down.",
    scenery={"reeds|herons": "One of the reeds is a heron, and hopes that you have not noticed."},
)

world.kind(
    "standing_stone",
    Fixed,
    extends="boulder",
    height=2.8,
    collective="ring",
    description="It leans a little towards the others, as if to hear.",
)
_SISTERS = ((0, 9), (6, 7), (9, 2), (8, -5), (3, -8), (-3, -8), (-8, -5), (-9, 2), (-6, 7))
for number, (east, north) in enumerate(_SISTERS, 1):
    world.thing("standing_stone", f"sister-{number}", at=f"forest#{5000 + east},{2980 + north}")
world.place(
    "the Nine Sisters",
    at="forest#5000,2980",
    over=corners(RING),
    description="The road ends in a round green clearing where no tree has ever taken root.",
    scenery={"clearing": "The turf is as fine as a lawn, and nobody mows it."},
)

world.paint("rock", "crag", over=corners(CRAG))
world.paint("wall", "cliff", over=corners((5630, 5460, 5700, 5520)))
world.paint("rock", "tunnel", over=corners((5660, 5460, 5662, 5490)))
world.paint("rock", "den", over=corners((5650, 5490, 5675, 5510)))
world.paint("cave", "den roof", over=corners((5630, 5463, 5700, 5520)))
world.place(
    "Wyrm Crag",
    at="forest#5661,5450",
    over=corners(CRAG),
    description="Scorched rock heaves up out of the trees. On its south side, a cleft leads into the cliff.",
    scenery={
        "rock|cliff|cleft|crag": "In places the rock has run like wax. The cleft is dark: bring a light."
    },
)
world.place(
    "the Den",
    at="forest#5661,5500",
    over=corners((5650, 5490, 5675, 5510)),
    description="The floor has been polished by something large turning round before it sleeps.",
)
world.thing("dragon", "old-bronze", at="forest#5665,5440,120")
world.thing("armour", "dented-armour", at="forest#5657,5505", adjectives=["dented"])
