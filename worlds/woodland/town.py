"""Inside the wall."""

from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.peace import Haven

from .forest import OUTSIDE_THE_GATE
from .townsfolk import Running
from .world import world

STRONGBOX = "strongbox"

town = world.zone("town", title="Harrowmede", traits=[Haven])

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
    prices={"berries": 2},
    wanted={"berries": 6},
    advice={"berries": "The brambles are west of the gate: go to bush, and pick berries."},
    treasury=STRONGBOX,
)
world.thing(
    "fixture",
    "pump",
    at=square,
    noun="pump",
    traits=[Running],
    scenery={"notice": "Type blackboard for the town's work, and newspaper for its doings."},
    description="A notice on it says that the town's work is on the `blackboard`, and its doings in the `newspaper`.",
)

world.thing("noticeboard", "square-board", at=square)

yard = world.room(
    "timber-yard",
    at=town,
    title="The Timber Yard",
    description="It smells of resin, and of tea that has been stewing since dawn.",
    exits={"west": square, "east": "garden"},
)
world.thing("axe", "yard-axe", at=yard, adjectives=["notched"], description="It has met more than one nail.")
world.thing(
    "stockpile",
    "woodpile",
    at=yard,
    noun="woodpile",
    aliases=["pile"],
    type="timber",
    holds=80,
    preposition="on",
    description="Every oven and hearth in the town feeds on it, and it is never high enough.",
    prices={"log": 4},
    wanted={"log": 45},
    advice={"log": "Out in the wood: fell tree, cut up tree, get logs."},
    treasury=STRONGBOX,
)
world.things("log", "first logs", 2, at="woodpile")

garden = world.room(
    "garden",
    at=town,
    title="The Kitchen Garden",
    description="Marrows lie about under the wall like sleeping pigs. Smoke leaks from a tarred shed.",
    exits={"west": yard},
)
world.thing("stew_pond", "stew-pond", at=garden)
world.thing(
    "stockpile",
    "smokehouse",
    at=garden,
    noun="smokehouse",
    aliases=["shed"],
    adjectives=["tarred"],
    type="food",
    holds=10,
    description="Black outside with tar, and inside with generations of carp.",
    prices={"carp": 4},
    wanted={"carp": 4},
    advice={"carp": "The pond is in the Kitchen Garden: catch carp."},
    treasury=STRONGBOX,
)

taproom = world.room(
    "taproom",
    at=town,
    title="The Taproom of the Green Man",
    aliases=["pub", "tavern"],
    description="Low beams, a long table and a fire that has not been out in living memory.",
    exits={"east": square, "down": "undercroft"},
)
world.thing(
    "cask",
    "gin-cask",
    at=taproom,
    adjectives=["gin"],
    made_from="berries",
    quality=1,
    description="The iron hoops are being eaten away from within.",
)

world.thing(
    "table",
    "taproom-table",
    at=taproom,
    adjectives=["long"],
    traits=[Fixed],
    description="Carved with every name that anyone here could spell.",
)
world.thing(
    "chair",
    "taproom-bench",
    at=taproom,
    noun="bench",
    aliases=["chair", "seat"],
    seats=8,
    traits=[Fixed],
    description="Polished by long service.",
)

cellar = world.room(
    "undercroft",
    at=town,
    title="The Undercroft",
    description="One candle, and a groove worn in the steps by those who think the walk worth it.",
    exits={"up": taproom},
)
world.thing(
    "cask",
    "whisky-cask",
    at=cellar,
    adjectives=["whisky"],
    made_from="sheaf",
    quality=3,
    description="It is kept down here so that people will think twice.",
)

bakehouse = world.room(
    "bakehouse",
    at=town,
    title="The Bakehouse",
    aliases=["bakery"],
    description="The oven takes up one wall, and flour has taken the rest.",
    exits={"southwest": square},
)
world.thing(
    "stockpile",
    "bread-rack",
    at=bakehouse,
    noun="rack",
    adjectives=["bread"],
    type="food",
    holds=12,
    description="Its slats have bowed under the weight of Hester's baking.",
    prices={"loaf": 3},
    treasury=STRONGBOX,
)
world.things("loaf", "first loaves", 4, at="bread-rack")
world.thing(
    "stockpile",
    "grain-bin",
    at=bakehouse,
    noun="bin",
    adjectives=["grain"],
    type="grain",
    holds=72,
    description="The lid is to keep the mice in, where they can be watched.",
    prices={"sheaf": 3},
    wanted={"sheaf": 24},
    advice={"sheaf": "The barley is east of the gate: go to barley, and harvest it."},
    treasury=STRONGBOX,
)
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
world.thing(
    "stockpile",
    "poetry-shelf",
    at=institute,
    noun="shelf",
    type="poem",
    holds=50,
    preposition="on",
    description="For the town's verse. It sags with feeling.",
)
world.thing(
    "stockpile",
    "gallery",
    at=institute,
    noun="gallery",
    type="art",
    holds=50,
    description="One wall, with nails in it.",
)

world.thing(
    "chest",
    STRONGBOX,
    at=institute,
    noun="strongbox",
    traits=[Fixed],
    locked=True,
    lock="the town's",
    description="All the town's money is in it. Whatever you are paid comes out, and whatever you spend goes in.",
)
world.things("coin", "the town's money", 1, at=STRONGBOX, quantity=1_000_000)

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
