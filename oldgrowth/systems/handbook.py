"""The pages of `help` for the stock verbs of every edition. A verb that a world does not have is left out."""

from oldgrowth import System

__all__ = ["system"]

system = System("handbook")

system.help_page(
    "start|basics",
    """
    Type a short command, and press Enter. Try these first:
      look          see where you are
      examine X     look closely at something
      north         walk; or go to X
      get X         pick it up; inventory lists what you have
      say hello     speak to those near you
    """,
)
system.help_page(
    "seeing|looking|sight",
    "You can name whatever you can see: the red ball, second ball, it. At night you need a light to see far.",
    ["look", "examine", "map", "places", "weather", "look_through"],
)
system.help_page(
    "moving|movement|walking|travel|directions",
    "Indoors an exit takes no time. Outdoors, north is ten metres and north 50 is fifty, and a walk takes a moment.",
    [
        "go",
        "go_to",
        "enter",
        "follow",
        "stop",
        "climb",
        "climb_down",
        "climb_in",
        "climb_out",
        "sit",
        "stand",
    ],
)
system.help_page(
    "things|items|objects|carrying",
    "You can name several: get 3 arrows, get axe and shovel, drop all, drop all but axe.",
    [
        "get",
        "drop",
        "give",
        "put",
        "put_on",
        "inventory",
        "open",
        "close",
        "lock",
        "unlock",
        "light",
        "douse",
    ],
)
system.help_page(
    "body|clothes|food",
    "You will not starve, but food mends wounds.",
    ["health", "eat", "drink", "wear", "remove", "equipment", "sanity", "reflect"],
)
system.help_page(
    "talking|speech|communication",
    """A line that starts with " is said, and one that starts with : is an emote.""",
    ["say", "shout", "whisper", "tell", "emote"],
)
system.help_page(
    "woodcraft|wood|trees|logs|axe|shovel|tools",
    "With an axe, fell tree and then cut up tree gives logs. Stumps and holes stay where you leave them.",
    ["fell", "cut", "drag", "pull", "dig", "fill", "harvest", "burn", "mow", "trample"],
)
system.help_page(
    "fighting|combat|death|dying",
    "If you die, you wake where players arrive. What you carried stays on your body.",
    ["hit", "shoot", "throw", "lift"],
)
system.help_page(
    "town|citizens|people",
    "Citizens choose their own work, and the newspaper reports what they and you get up to.",
    ["read_newspaper", "read_blackboard", "post", "unpost"],
)
