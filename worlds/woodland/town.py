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
    exits={"south": gatehouse, "east": "timber-yard", "west": "taproom"},
)
world.thing(
    "boulder",
    "founders-stone",
    at=square,
    adjectives=["founders'"],
    noun="stone",
    description="The town was laid out around it, since nobody could move it.",
)

yard = world.room(
    "timber-yard",
    at=town,
    title="The Timber Yard",
    description="Empty racks line three walls, waiting for somebody to bring in logs.",
    exits={"west": square},
)
world.thing("axe", "yard-axe", at=yard, adjectives=["notched"], description="It has met more than one nail.")

world.room(
    "taproom",
    at=town,
    title="The Taproom of the Green Man",
    description="Low beams, a long table and a fire that has not been out in living memory.",
    exits={"east": square},
)
