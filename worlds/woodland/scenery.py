"""What there is to see, hear and smell in the town, on a closer look."""

from .world import world

world.zone(
    "town",
    scenery={
        "Harrowmede|town|houses|roofs|buildings": "It has been here a long time, and has settled, like a cake.",
        "walls": "Grey stone, patched by every generation.",
        "floor|ground|ceiling": "Sound, for the most part.",
    },
)
world.room(
    "gatehouse",
    odour="Pitch and cold stone.",
    sounds="The wind hums in the bell.",
    scenery={
        "stone arch|gatehouse|gate|end": "The keystone has slipped an inch in a hundred years. It is being watched.",
        "smoke|soot": "Somebody has written WASH ME in it, in the old script.",
        "torch brackets|torches": "There are three brackets. The torches are for anyone who is going out after dark.",
        "forest|trees": "It comes almost up to the gate, and looks as if it would like to come further.",
        "bell|rope": "It is rung for fire, flood and dinner. To have it rung, type post ring the bell.",
    },
)
world.room(
    "square",
    odour="Sawdust, woodsmoke, and on a good day bread.",
    sounds="Somewhere, somebody is being told something at length.",
    scenery={
        "cobbles|cobblestones|square|market": "Each was chosen for being the wrong shape for its neighbour.",
        "dry fountain": "![A stone dolphin](fountain.svg) gapes at the sky. It last ran on the day that it was opened.",
        "dolphin": "The mason had had one described to him.",
        "sawdust": "It comes from the Timber Yard, to the east, and gets into everything but the sawpit.",
        "woodsmoke|smoke": "It comes from the Green Man, to the west, and brings some of the conversation with it.",
        "honesty box|payment": "There are four screw holes, and a paler patch. These days you type buy.",
        "carrier|cart": "He comes most days, and is always just leaving.",
    },
)
world.room(
    "timber-yard",
    odour="Resin, and tea that could be used on fences.",
    sounds="A kettle is muttering.",
    scenery={
        "resin|sawdust|yard|timber": "It is on every surface, and shortly on you.",
        "tea|kettle|teapot": "A spoon is standing up in it, and has been since dawn.",
        "nail": "It won.",
    },
)
world.room(
    "garden",
    odour="Tar, smoke and carp, in that order.",
    sounds="A carp turns over in the pond.",
    scenery={
        "marrows|garden|vegetables": "Two have names. Both are the biggest, according to their owners.",
        "pigs": "On a closer look they are marrows. All but one.",
        "smoke": "It has been through a good many carp, and is glad of the air.",
        "old carp": "They hang under the lily pads like aldermen. You could catch carp.",
    },
)
world.room(
    "taproom",
    odour="Gin, chiefly. It makes your eyes water from here.",
    sounds="The fire ticks, and the cask creaks.",
    scenery={
        "low beams": "Each has a dent, at the height of Wilmot Sprake.",
        "fire|hearth|fireplace": "It is older than the chimney, which was built round it. It eats a lot of logs.",
        "Green Man|taproom|sign|bar": "A face made of leaves, with the look of having tried the gin.",
        "memory": "Living memory goes back to about Tuesday, in here.",
    },
)
world.room(
    "undercroft",
    odour="Damp stone, and barley that has come up in the world.",
    sounds="Something drips, and somebody once left a cup under it.",
    scenery={
        "candle": "It is stuck on the remains of all the others, and is now at shoulder height.",
        "groove|steps|stairs|walk": "The groove runs straight on the way down, and wanders on the way up.",
    },
)
world.room(
    "bakehouse",
    odour="New bread. It is the best argument that the town has.",
    sounds="The oven roars gently.",
    scenery={
        "oven": "It takes a log and a sheaf, and gives back three loaves and a great deal of heat.",
        "flour": "It lies in drifts. There are mouse tracks, and the outline of Barnaby Dough.",
        "mice|slats|lid": "All present and correct.",
    },
)
world.room(
    "long-house",
    odour="Twelve people, and lavender doing its best.",
    sounds="Even by day, the rafters seem to snore.",
    scenery={
        "twelve beds|row|order": "The quietest is by the door. Ezra's is some way beyond the eleventh.",
        "snoring": "It has loosened the plaster at the far end.",
        "rafters|plaster|house": "They have borne a great deal.",
    },
)
world.room(
    "institute",
    odour="Ink, turpentine and good intentions.",
    sounds="A pen scratches, stops, and crosses something out.",
    scenery={
        "improvement|institute|plaque": "A plaque says that it is expected shortly.",
        "paintings|verse|writings|nails": "All the news ends up here, on the shelf or in the gallery.",
        "money": "It is in the strongbox, and there it stays until it is earned.",
    },
)
