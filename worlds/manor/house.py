"""Above ground: where a guest finds a light, a key, and something to wear."""

from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.containers import Perforated
from oldgrowth.systems.sanity import Horror

from .world import manor, world

porch = world.room(
    "porch",
    at=manor,
    title="The Porch",
    description="Rain drums on the slates. Somebody has nailed an invitation beside the front door.",
    exits={"north": "hall"},
    doors={"north": "front-door"},
)
world.thing("door", "front-door", at=porch, adjectives=["front"])
world.thing(
    "fixture",
    "invitation",
    noun="invitation",
    at=porch,
    description='"Lord Blackthorn is at home, and always will be. Guests will kindly sign the book in the crypt. '
    "Bring a light. If your nerve fails you, reflect on your childhood. I may be overheard from the observatory. "
    'If an earlier guest has made off with anything, ring in the hall."',
)

hall = world.room(
    "hall",
    at=manor,
    title="The Great Hall",
    description="A stair climbs to an open gallery. Behind it, a low door guards the steps to the cellar. "
    "A bell pull hangs by the front door.",
    exits={"south": porch, "west": "parlour", "east": "dining-room", "up": "gallery", "down": "cellar"},
    doors={"south": "front-door", "down": "cellar-door"},
)
world.thing("door", "cellar-door", at=hall, adjectives=["cellar"], locked=True, lock="cellar")
world.thing(
    "chair",
    "settle",
    at=hall,
    noun="settle",
    aliases=["bench"],
    seats=3,
    weight=80,
    description="Black oak, carved so as to discourage a long stay.",
)
world.things("torch", "hall torches", 4, at=hall, lit=False)

parlour = world.room(
    "parlour",
    at=manor,
    title="The Parlour",
    description="Lord Blackthorn collected tricks of the light, and here they stand under a skin of dust.",
    exits={"east": hall},
)
case = world.thing(
    "glass_box",
    "ruby-case",
    at=parlour,
    noun="display case",
    tint="red",
    traits=[Fixed],
    description="Its label lists two balls and a key. You count again.",
)
world.thing("ball", "red-ball", at=case, colour="red")
world.thing("ball", "green-ball", at=case, colour="green")
world.thing("key", "cellar-key", at=case, colour="red", opens="cellar")
peepshow = world.thing(
    "chest",
    "peepshow",
    at=parlour,
    noun="peepshow",
    aliases=["box"],
    locked=True,
    lock="lost",
    traits=[Fixed, Perforated],
    description="A locked box with two holes in it, one for each eye.",
)
world.thing(
    "fixture",
    "diorama",
    noun="diorama",
    at=peepshow,
    adjectives=["tiny"],
    description="A model of an undercroft, choked with brambles. A wax man holds a torch to them, and a second "
    "wax man, wiser, is already running for the door.",
)

dining_room = world.room(
    "dining-room",
    at=manor,
    title="The Dining Room",
    description="The table is laid for one. A serving hatch in the floor has been nailed down, then prised up.",
    exits={"west": hall, "down": "larder"},
)
world.thing("table", "dining-table", at=dining_room, adjectives=["long"])
world.things(
    "food", "loaves", 3, at="dining-table#on", noun="loaf", plural="loaves", aliases=["bread"], portions=4
)
world.thing(
    "flask",
    "brandy",
    at="dining-table#on",
    noun="decanter",
    portions=40,
    relieves="horror",
    relief=3,
    description="Brandy. It has steadied better nerves than yours.",
)
world.thing("sword", "sabre", at=dining_room, noun="sabre")

larder = world.room(
    "larder",
    at=manor,
    title="The Larder",
    description="The hatch is out of reach above you. A coal chute, just climbable, slopes up to the porch.",
    exits={"up": porch},
)
world.thing("lamp", "storm-lamp", at=larder, adjectives=["storm"])
world.thing(
    "bag",
    "sack",
    at=larder,
    noun="sack",
    description="It is marked COAL, in a hand that has crossed out COOK.",
)

gallery = world.room(
    "gallery",
    at=manor,
    title="The Gallery",
    description="Over the rail you can see the whole hall. A ladder goes on up, to a skylight.",
    exits={"down": hall, "up": "observatory", "east": "bedroom"},
    see_through=["down"],
)
world.thing(
    "fixture",
    "portrait",
    noun="portrait",
    at=gallery,
    traits=[Horror],
    description="Lord Blackthorn, painted some time after his death. He sat for it very patiently.",
)

bedroom = world.room(
    "bedroom",
    at=manor,
    title="The Bedroom",
    description="The bed has not been slept in. The mirror is not showing this room.",
    exits={"west": gallery},
)
world.thing("mirror", "scrying-glass", at=bedroom, adjectives=["tall"], faces="undercroft", traits=[Fixed])
wardrobe = world.thing("chest", "wardrobe", at=bedroom, noun="wardrobe", weight=90, capacity=200)
world.thing("garment", "shirt", at=wardrobe, noun="shirt", colour="white", covers=["chest", "arms"])
world.thing(
    "garment", "cloak", at=wardrobe, noun="cloak", colour="black", covers=["chest", "arms", "neck"], bulk=8
)
world.thing("blindfold", "sleeping-mask", at=wardrobe)
world.thing(
    "armour",
    "thorn-mail",
    at=wardrobe,
    adjectives=["barbed"],
    aliases=["mail"],
    protection=5,
    thorns=4,
    description="Every link has been filed to a point, on the outside only.",
)

world.room(
    "observatory",
    at=manor,
    title="The Observatory",
    description="Where a telescope should be, a great brass dish points at the floor. Stand a while, and listen.",
    exits={"down": gallery},
)
world.thing(
    "dish",
    "brass-dish",
    at="observatory",
    faces="crypt",
    description="It gathers up sounds from a long way below. Listen.",
)
