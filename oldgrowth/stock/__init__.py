"""Ready-made kinds, each a combination of the systems' traits. `world.use(stock.system)` brings in all."""

from oldgrowth import Physical, System
from oldgrowth.systems import building, carrying, digging, fire, forestry, looking, movement, rot, speech
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.digging import Digs, Dug
from oldgrowth.systems.fire import Flame, Flammable
from oldgrowth.systems.forestry import Chops, Rooted, Standing, Timber
from oldgrowth.systems.movement import Entrance
from oldgrowth.systems.rot import Rots

__all__ = ["system"]

system = System("stock")
system.use(*(s.system for s in (looking, movement, carrying, speech, forestry, digging, rot, fire, building)))

system.kind(
    "tree",
    Physical,
    Fixed,
    Standing,
    height=18,
    width=1,
    depth=1,
    weight=4000,
    description="It was here long before you, and it is in no hurry.",
)
system.kind(
    "fallen_tree",
    Physical,
    Timber,
    Flammable,
    Rots,
    height=1,
    width=18,
    depth=1,
    weight=4000,
    rot_days=200,
    aliases=["trunk"],
    description="It lies where it came down, its branches crushed beneath it.",
)
system.kind(
    "stump",
    Physical,
    Fixed,
    Rooted,
    Flammable,
    Rots,
    height=0.5,
    width=1,
    depth=1,
    weight=300,
    rot_days=500,
    description="An axe did this.",
)
system.kind(
    "log",
    Physical,
    Flammable,
    Rots,
    width=1,
    weight=20,
    rot_days=300,
    description="A length of trunk, cut for carrying.",
)
system.kind(
    "hole",
    Physical,
    Fixed,
    Dug,
    height=0,
    width=1,
    depth=1,
    weight=0,
    description="It is about knee deep, with the spoil heaped beside it.",
)
system.kind(
    "axe", Physical, Chops, height=0.8, weight=2, description="A felling axe, with a long ash handle."
)
system.kind(
    "shovel",
    Physical,
    Digs,
    height=1.2,
    weight=2,
    aliases=["spade"],
    description="Its blade has been worn bright.",
)
system.kind(
    "torch", Physical, Flame, height=0.6, description="A stick wrapped in pitch and rags, burning steadily."
)
system.kind("gate", Physical, Fixed, Entrance, height=4, width=3, weight=900)
system.kind("wall", Physical, Fixed, height=2, width=5, weight=7000)
system.kind("boulder", Physical, height=1, width=1, depth=1, weight=1500)
system.kind("ball", Physical, weight=0.4)
system.kind("box", Physical, height=0.5, width=0.5, depth=0.5, weight=3)
system.kind("sword", Physical, height=1, weight=1.5)
