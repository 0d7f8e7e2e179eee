"""The Three Stumps, outside the wall. Its two floors are the Tiled maps in `maps/`."""

from oldgrowth.systems.peace import Haven

from .world import world

world.thing(
    "wall",
    "three-stumps",
    at="forest#5020,4938",
    noun="inn",
    adjectives=["thatched"],
    height=7,
    width=21,
    depth=15,
    description="Over its west door hangs ![a painted sign](inn-sign.svg): the Three Stumps.",
    scenery={"inn sign|painted sign": "It shows three stumps. The painter has got one of them wrong."},
)
world.thing(
    "gate",
    "inn-door",
    at="forest#5009,4938",
    noun="door",
    adjectives=["inn"],
    height=2,
    width=1,
    leads_to="inn#1,6",
    description="It is never shut: you can enter.",
)

world.tiles(
    "inn",
    traits=[Haven],
    odour="Smoke, ale, and a dog that is not here.",
    scenery={
        "smoke|hearth|fire": "The chimney draws on alternate days.",
        "dog": "It has gone out, and left its smell in charge.",
        "doorways": "The northern leads to the Snug, and the southern to the Kitchen.",
        "hams|beams": "The hams are hung out of reach, by somebody who has met travellers.",
        "steps|corner": "They go down to the cellar, where you will want a light.",
        "landlord|innkeeper|barman": "He stepped out some years ago. People serve themselves.",
    },
)
world.thing("table", "long-table", at="inn#6,3", adjectives=["long"])
world.things("chair", "inn chairs", 3, at="inn#6,4")
world.thing("table", "inn-bar", at="inn#12,8", noun="bar", height=1.3)
world.thing("flask", "inn-ale", at="inn-bar#on", noun="jug of ale", plural="jugs of ale")
world.thing("lamp", "inn-lamp", at="inn-bar#on", lit=True)
world.thing("bow", "poachers-bow", at="inn#17,2", adjectives=["yew"])
world.things("arrow", "poacher's arrows", 6, at="inn#17,2")

world.tiles("cellar", dark=True)
world.things("box", "barrels", 4, at="cellar#7,2", noun="barrel", height=1, weight=40, open=False)
