"""Inside the wall."""

from .forest import OUTSIDE_THE_GATE
from .world import world

town = world.zone("town", title="Harrowmede")

gatehouse = world.room(
    "gatehouse",
    at=town,
    title="The Gatehouse",
    description="A cold stone arch, black with the smoke of torches. The forest begins at its southern end.",
    exits={"north": "square", "south": OUTSIDE_THE_GATE, "out": OUTSIDE_THE_GATE},
)
for ordinal in ("first", "second", "third"):
    world.thing("torch", f"{ordinal}-torch", at=gatehouse)

square = world.room(
    "square",
    at=town,
    title="Market Square",
    description="Cobbles slope to a dry fountain. Sawdust blows in from the east, and woodsmoke from the west.",
    exits={
        "south": gatehouse,
        "east": "timber-yard",
        "west": "taproom",
        "north": "long-house",
        "northeast": "bakehouse",
        "northwest": "institute",
    },
)
world.thing(
    "boulder",
    "founders-stone",
    at=square,
    adjectives=["founders'"],
    noun="stone",
    description="The town was laid out around it, since nobody could move it.",
)
world.thing(
    "stockpile",
    "berry-stall",
    at=square,
    noun="stall",
    type="food",
    holds=12,
    preposition="on",
    description="Payment is by honesty box, and the box has been stolen.",
)
world.thing(
    "fixture",
    "pump",
    at=square,
    noun="pump",
    description="A notice on it says that the town's work is on the `blackboard`, and its doings in the `newspaper`.",
)

yard = world.room(
    "timber-yard",
    at=town,
    title="The Timber Yard",
    description="It smells of resin, and of tea that has been stewing since dawn.",
    exits={"west": square, "east": "garden"},
)
world.thing("axe", "yard-axe", at=yard, adjectives=["notched"], description="It has met more than one nail.")
world.thing("stockpile", "woodpile", at=yard, noun="woodpile", type="timber", holds=12, preposition="on")
world.things("log", "first logs", 2, at="woodpile")

garden = world.room(
    "garden",
    at=town,
    title="The Kitchen Garden",
    description="Marrows lie about under the wall like sleeping pigs. Smoke leaks from a tarred shed.",
    exits={"west": yard},
)
world.thing("stew_pond", "stew-pond", at=garden)
world.thing("stockpile", "smokehouse", at=garden, noun="smokehouse", type="food", holds=10)

taproom = world.room(
    "taproom",
    at=town,
    title="The Taproom of the Green Man",
    description="Low beams, a long table and a fire that has not been out in living memory.",
    exits={"east": square, "down": "undercroft"},
)
world.thing("cask", "gin-cask", at=taproom, adjectives=["gin"], made_from="berries", quality=1)

cellar = world.room(
    "undercroft",
    at=town,
    title="The Undercroft",
    description="One candle, and a groove worn in the steps by those who think the walk worth it.",
    exits={"up": taproom},
)
world.thing("cask", "whisky-cask", at=cellar, adjectives=["whisky"], made_from="sheaf", quality=3)

bakehouse = world.room(
    "bakehouse",
    at=town,
    title="The Bakehouse",
    description="The oven takes up one wall, and flour has taken the rest.",
    exits={"southwest": square},
)
world.thing("stockpile", "bread-rack", at=bakehouse, noun="rack", adjectives=["bread"], type="food", holds=12)
world.things("loaf", "first loaves", 4, at="bread-rack")
world.thing("stockpile", "grain-bin", at=bakehouse, noun="bin", adjectives=["grain"], type="grain", holds=72)
world.things("sheaf", "last harvest", 30, at="grain-bin")

world.room(
    "long-house",
    at=town,
    title="The Long House",
    description="Twelve beds stand in a row, in order of snoring.",
    exits={"south": square},
)

institute = world.room(
    "institute",
    at=town,
    title="The Institute",
    description="It was founded for the improvement of the town, and keeps whatever the town writes or paints.",
    exits={"southeast": square},
)
world.thing("stockpile", "poetry-shelf", at=institute, noun="shelf", type="poem", holds=50, preposition="on")
world.thing("stockpile", "gallery", at=institute, noun="gallery", type="art", holds=50)

# The commons, outside the gate
world.scatter("berry_bush", "brambles", 24, over=("forest#4940,4965", "forest#4975,4990"))
world.scatter("barley_strip", "barley", 8, over=("forest#5045,4970", "forest#5075,4990"))
world.scatter("tree", "woodlot", 120, over=("forest#4900,4900", "forest#4960,4950"))
world.thing(
    "fixture",
    "woodlot",
    at="forest#4940,4940",
    noun="post",
    adjectives=["boundary"],
    description="It marks the town's woodlot. The rule is cut into it: FELL ONE, PLANT ONE.",
)
