"""What a newcomer is told."""

from .world import world

world.amend(
    "player",
    welcome=(
        "You have come to Harrowmede, a small town in a very large forest, with an axe, a shovel and no money. "
        "Whatever you do here stays done, and gets into the `newspaper`.\n"
        "The town is short of timber, and pays for it. Type `go to square`, and then `talk`.\n"
        "Or make a start on a hut of your own: `fell tree`. Type `help` at any time."
    ),
)

world.help_page(
    "start",
    """
    Type a short command, and press Enter. Try these first:
      look               see where you are; examine X looks closer
      go to square       walk into town; places lists the rest, and north goes ten metres
      talk               a citizen will give you an errand, and pay you for it
      fell tree          then cut up tree, saw logs, and build hut
      newspaper          see who has done what
      say hello          or chat hello for everyone, or mail NAME and a note for one who is away
    """,
)
world.help_page(
    "harrowmede|woodland|world",
    """
    A walled town of twelve, in a forest of a million trees. A day passes in 24 minutes.
    The road runs south to the river and the Nine Sisters, east to the sea, and west to Heron Mere.
    Nobody fights in the town, at the inn or by the gate.
    """,
)
