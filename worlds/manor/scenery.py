"""What bears a closer look, and the verbs that the house's own descriptions suggest."""

from collections.abc import Mapping

from oldgrowth import Act, Entity, Idea, NotMeant, Trait, in_sight
from oldgrowth.toolkit import Detail

from .world import world


class Climbing(Trait):
    """`ways` gives the exit that each part of a room's scenery leads to."""

    ways: Mapping[str, str] = {}


def _dress(room: str, sounds: str, scenery: Mapping[str, str], ways: Mapping[str, str] = {}) -> None:
    if ways:
        world.room(room, traits=[Climbing], ways=ways)
    world.room(room, sounds=sounds, scenery=scenery)


_dress(
    "porch",
    "Rain drums on the slates.",
    {
        "rain|slates|roof": "It has been raining here since the funeral.",
        "nail": "A coffin nail, second hand.",
        "house|manor|porch": "It leans over you, like someone reading your newspaper.",
    },
)
_dress(
    "hall",
    "Under the floor, something is gnawing.",
    {
        "stair|stairs|staircase": "It goes up to the gallery. Every tread has its own note.",
        "gallery": "Somebody up there is watching you. It is only a portrait, probably.",
        "steps|cellar": "They go down, behind the cellar door.",
        "bell pull|bell|rope": "A card says: GUESTS WHO FIND THEMSELVES WITHOUT LIGHT OR KEY MAY RING.",
    },
    {"stair": "up", "gallery": "up", "steps": "down"},
)
_dress(
    "parlour",
    "The dust settles.",
    {
        "dust|skin|tricks": "It lies on everything but the lid of the display case, which opens.",
        "label": "'Item, two balls. Item, one key, red.' Through red glass, red things are hard to see.",
        "holes|eyeholes": "One for each eye. Examine the peepshow to look through them.",
        "slot": "In the side of the peepshow, just wide enough for a wax doll.",
    },
)
_dress(
    "dining-room",
    "A draught moans up through the hatch.",
    {
        "serving hatch|floor|nails": "It is open, and drops into a larder. You would not get back this way.",
        "place|plate|cutlery": "Laid for one, who has not needed it for some time.",
    },
    {"serving hatch": "down"},
)
_dress(
    "larder",
    "Rain is trickling down the chute.",
    {"hatch": "Well out of reach.", "coal chute": "Steep and black, but you can climb it to the porch."},
    {"coal chute": "up"},
)
_dress(
    "gallery",
    "The boards creak, a step behind you.",
    {
        "rail|hall": "From here you can see the whole hall, and it can see you.",
        "ladder|skylight": "It goes up to the observatory.",
        "stair|stairs": "It goes down to the hall.",
    },
    {"ladder": "up", "stair": "down"},
)
_dress(
    "bedroom",
    "Something in the wardrobe clinks.",
    {"bed": "The sheets are cold, and tucked in like a shroud."},
)
_dress(
    "observatory",
    "The dish gathers a faint dry whisper from far below.",
    {
        "telescope": "There is only its stand. Lord Blackthorn lost interest in the sky.",
        "floor": "The dish is aimed through it, at the crypt.",
        "ladder": "It goes down to the gallery.",
    },
    {"ladder": "down"},
)
_dress(
    "cellar",
    "Glass crunches, somewhere that you are not standing.",
    {"racks|bottles|things": "Burst from within, and then licked clean.", "steps": "They go up to the hall."},
    {"steps": "up"},
)
_dress(
    "undercroft",
    "The leaves rustle. They are very dry.",
    {
        "grating|daylight": "Too high, too small, and rusted shut.",
        "leaves|floor": "Knee deep, and they would burn like anything.",
        "arch": "It leads east, to the crypt.",
    },
    {"arch": "east"},
)
_dress(
    "crypt",
    "Nine generations are keeping very quiet.",
    {
        "shelves|generations|Blackthorns|ancestors": "They are in order of date, and take up less room as they go back."
    },
)


@world.verb("climb|use|enter|open {way}", "climb|go up|down|through {way}", way=in_sight())
def take_the_way(act: Act, way: Idea) -> None:
    """Go by a stair, a ladder, a hatch or a chute."""
    act.intend("go", direction=_exit_by(act.actor, way))


@take_the_way.validate
def _leads_somewhere(act: Act, way: Idea) -> None:
    if not _exit_by(act.actor, way):
        raise NotMeant("{Way} {lead} nowhere.")


def _exit_by(guest: Entity, way: Idea) -> str:
    room = guest.place and guest.find(guest.place.holder)
    return str(room.get("ways", {}).get(way.label, "")) if room and isinstance(way, Detail) else ""


world.synonym("look|l|peer|peep through|into|in holes|hole", "examine peepshow")
world.synonym("peep|peer in|into|through {thing}", "examine {thing}")
world.synonym("look|l over rail", "look down")
world.synonym("count {things}", "examine case")
world.synonym("think of|about|on {memory}", "reflect on {memory}")
world.synonym("think|reflect", "reflect on my childhood")
world.synonym("sign", "sign book")
world.synonym("sign name|in", "sign book")
world.synonym("sign my name", "sign book")
world.synonym("write name in book", "sign book")
world.synonym("drink brandy", "drink decanter")
world.hint("sleep|lie", "Not in this house.")
