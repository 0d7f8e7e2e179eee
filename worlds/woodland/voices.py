"""What the people of Harrowmede look like, and what they have to say."""

from typing import Any

from .world import world


def _voice(gender: str, calling: str, looks: str, about_self: str, **lore: str) -> dict[str, Any]:
    return {
        "gender": gender,
        "aliases": calling.split(),
        "description": looks,
        "about_self": about_self,
        "lore": lore,
    }


VOICES = {
    "osric": _voice(
        "he",
        "woodcutter",
        "A woodcutter, with forearms like hams and nine fingers.",
        "Osric Thrupp. I cut the town's timber, and I've never lost an argument with a tree.",
        finger="It's about somewhere.",
        whisky="Down in the Undercroft. Worth every stair.",
    ),
    "wilmot": _voice(
        "he",
        "woodcutter",
        "A very large woodcutter, with a flower behind his ear.",
        "Wilmot Sprake. I fell trees, but I always say sorry first.",
        love="It's like being hit by an oak, only you want it to happen again.",
    ),
    "hester": _voice(
        "she",
        "baker",
        "The baker. She holds her rolling pin like a point of view.",
        "Hester Crumb. I bake the bread, and I've heard all the remarks.",
        oven="It eats a log for every batch. That's why we're always short.",
    ),
    "barnaby": _voice(
        "he",
        "baker",
        "The other baker, floury on the side that he leans on.",
        "Barnaby Dough. I help Hester, chiefly by keeping out of the way.",
        marrow="Mine's the big one. Don't listen to Dunstan.",
    ),
    "tansy": _voice(
        "she",
        "picker",
        "Purple to the elbows, and hung about with charms.",
        "Tansy Pickerel. I pick the berries, and I see what's coming.",
        omens="Yesterday a hen looked at me. I say no more.",
    ),
    "dunstan": _voice(
        "he",
        "gardener",
        "A gardener, much the colour of his garden.",
        "Dunstan Mole. I plant what the others cut down.",
        marrow="Mine's the big one. Don't listen to Barnaby.",
    ),
    "ezra": _voice(
        "he",
        "angler fisherman",
        "He has the stillness of a great angler, or of a man asleep.",
        "Ezra Tench. I fish the stew pond. It's mostly waiting, and I've a gift for it.",
        fishing="Go to the Kitchen Garden, and catch carp. Mine took longer.",
    ),
    "marigold": _voice(
        "she",
        "landlady",
        "She keeps the Green Man, and has no eyebrows just at present.",
        "Marigold Sloe. I make the gin and the whisky. Help yourself; everybody does.",
        gin="It's only berries. It's what I do to them.",
    ),
    "peregrine": _voice(
        "he",
        "poet",
        "The poet. His collar is open, on medical advice from himself.",
        "Peregrine Blott. I put the town's doings into verse, whether it likes it or not.",
        poems="They're on the shelf at the Institute. Do something notable, and you may be in one.",
    ),
    "lavinia": _voice(
        "she",
        "painter artist",
        "The painter. She is looking at you with one eye shut.",
        "Lavinia Daub. I paint whatever has been in the paper. Hold still.",
        art="It's in the gallery at the Institute. The right way up, mostly.",
        painting="I paint what I see. It is not my fault what people look like.",
    ),
    "gudrun": _voice(
        "she",
        "guard watch",
        "The watch: all of it.",
        "Gudrun Pike. I keep the gate, and the peace. Neither has gone anywhere.",
        crime="None. I put that down to me.",
    ),
    "aldous": _voice(
        "he",
        "mayor",
        "The mayor, wearing a chain that may once have been for something else.",
        "Aldous Pomfret, Mayor. I have been returned unopposed, or at any rate unnoticed, eleven times.",
        mayor="You are addressing him.",
    ),
}

world.amend(
    "citizen",
    local_lore={
        "building|build|hut|house|home|plank|saw": (
            "One tree makes a hut. Fell it, cut it up, saw the logs, and build hut, a little way off from the gate."
        ),
        "the town|harrowmede|here|place": (
            "Harrowmede: twelve of us, and a wall. The square is the middle, and everything else is off it."
        ),
        "the forest|wood|tree|timber": (
            "Fell what you like. It seeds itself back in time, but the stumps remember who did it."
        ),
        "the dragon|wyrm|crag|bronze": "Old Bronze, up at Wyrm Crag. Nobody has come back to complain.",
        "the river|bridge|footbridge": "It's south, down the road. There's the one bridge, unless you build another.",
        "inn|stumps|pub|drink|ale": "There's the Green Man off the square, and the Three Stumps outside the gate.",
        "food|eat|hungry": "There's bread, berries and carp to be bought. Type list for the prices.",
        "gate|wall": "The wall keeps the forest out, and the gate lets it in again a log at a time.",
        "newspaper|paper|gazette": "Type newspaper. Do anything at all here, and you'll be in it.",
        "grudge|erasmus|major": "Major Grudge? Nobody has ever seen him. We only get the letters.",
        "sisters|stones": "Nine stones, where the south road ends. Count them twice, and you'll still get nine.",
        "sea|strand|beach|coast": "East along the coast road. Things wash up there.",
        "mere|lake|heron": "West along the track. It's very still, and so is the heron.",
        "mayor": "That's Aldous Pomfret. He's usually in the square, and usually speaking.",
        "carrier|capital": "He takes our spare logs to the capital, and brings back ironmongery for the barrow.",
        "mail|letter|note|friend": "Type mail, a name and your words. It'll wait as long as it has to.",
        "path|road": "Walk a way often enough, and it turns into a path. Leave off, and the grass has it back.",
        "danger|fight|safe|monster": "Nobody fights in the town, or by the gate. Beyond that, mind the holes.",
        "weather|rain": "There's been a lot of it lately.",
        "sleep|bed": "We're all in the Long House by night. Wake us if you must.",
    },
)
