"""Ready-made kinds, each a combination of the systems' traits. `world.use(stock.system)` brings in all."""

from oldgrowth import Physical, Solid, System
from oldgrowth.stock import second_edition, townsfolk
from oldgrowth.systems import (
    acoustics,
    building,
    carrying,
    climbing,
    clothing,
    combat,
    containers,
    digging,
    doors,
    fire,
    floating,
    food,
    forestry,
    furniture,
    glass,
    handbook,
    light,
    looking,
    meadows,
    mirrors,
    movement,
    phrasebook,
    portals,
    ranged,
    rot,
    sanity,
    speech,
    wildlife,
)
from oldgrowth.systems.acoustics import Dish
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.climbing import Footholds
from oldgrowth.systems.clothing import Garment
from oldgrowth.systems.combat import Armour, Mortal, Weapon
from oldgrowth.systems.containers import Container
from oldgrowth.systems.digging import Digs, Dug
from oldgrowth.systems.doors import Door, Key, Lockable, Openable
from oldgrowth.systems.fire import Flame, Flammable
from oldgrowth.systems.floating import Floats
from oldgrowth.systems.food import Drinkable, Edible
from oldgrowth.systems.forestry import Chops, Rooted, Standing, Timber
from oldgrowth.systems.furniture import Seat, Surface
from oldgrowth.systems.glass import Glass
from oldgrowth.systems.light import Blinding, Lamp, Shade
from oldgrowth.systems.meadows import Mows
from oldgrowth.systems.mirrors import Mirror
from oldgrowth.systems.portals import Portal
from oldgrowth.systems.ranged import Launcher, Missile
from oldgrowth.systems.rot import Rots
from oldgrowth.systems.sanity import Sane
from oldgrowth.systems.wildlife import Wild

__all__ = ["system"]

system = System("stock")
# Where two verbs fit a line equally, the later system's is tried first.
_BASICS = (
    looking,
    movement,
    speech,
    building,
    containers,
    doors,
    portals,
    furniture,
    clothing,
    carrying,
    food,
)
_SENSES = (light, glass, mirrors, acoustics, combat, fire, sanity)
_OUTDOORS = (forestry, digging, rot, climbing, ranged, floating, meadows, wildlife)
system.use(*(module.system for module in (*_BASICS, *_SENSES, *_OUTDOORS, townsfolk, phrasebook, handbook)))
system.use(second_edition.system, from_edition=2)

system.amend("room", Shade)
system.amend("player", Mortal, Sane)

system.kind(
    "tree",
    Physical,
    Fixed,
    Standing,
    Footholds,
    Flammable,
    burn_ticks=20,
    burns_to="stump",
    collective="stand",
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
    Floats,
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
    Floats,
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
    "axe", Physical, Chops, Weapon, height=0.8, weight=2, description="A felling axe, with a long ash handle."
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
    "torch", Physical, Flame, Lamp, lit=True, height=0.6, description="A stick wrapped in pitch and rags."
)
system.kind("gate", Physical, Fixed, Portal, height=4, width=3, weight=900)
system.kind("wall", Physical, Fixed, Solid, Footholds, height=2, width=5, weight=7000)
system.kind("boulder", Physical, Solid, Footholds, height=1, width=1, depth=1, weight=1500)
system.kind("ball", Physical, Floats, weight=0.4)
system.kind("box", Physical, Floats, Container, Openable, height=0.5, width=0.5, depth=0.5, weight=3)
system.kind("glass_box", Glass, extends="box", open=False)
system.kind("chest", Lockable, extends="box", width=1, weight=25, capacity=120, open=False)
system.kind("bag", Physical, Container, Flammable, weight=0.2, capacity=15)
system.kind("door", Physical, Fixed, Door, Openable, Lockable, height=2, width=1, weight=40, open=False)
system.kind("key", Physical, Key, weight=0.1)
system.kind("chair", Physical, Seat, Flammable, height=1, weight=6)
system.kind("table", Physical, Surface, Flammable, height=0.8, width=2, depth=1, weight=70)
system.kind("lamp", Physical, Lamp, aliases=["lantern"])
system.kind("mirror", Physical, Mirror, height=1.5, width=0.6, weight=12)
system.kind("dish", Physical, Fixed, Dish, height=2, width=2, weight=80, adjectives=["parabolic"])
system.kind("garment", Physical, Garment, Flammable, weight=0.5)
system.kind("blindfold", Blinding, extends="garment", covers=["eyes"], weight=0.1)
system.kind(
    "armour", Physical, Garment, Armour, noun="suit of armour", plural="suits of armour", bulk=5, weight=15
)
system.kind("sword", Physical, Weapon, height=1, weight=1.5)
system.kind("food", Physical, Edible, weight=0.3)
system.kind("flask", Physical, Floats, Drinkable, portions=3)
system.kind(
    "body", Physical, Container, width=1.8, weight=70, capacity=500, plural="bodies", preposition="on"
)
system.kind("bow", Physical, Launcher, Floats, height=1.2, weight=1)
system.kind("arrow", Physical, Missile, Floats, height=0.02, width=0.7, weight=0.05, collective="scatter")
system.kind("scythe", Physical, Mows, height=1.6, weight=2)
system.kind(
    "squirrel",
    Physical,
    Wild,
    Mortal,
    height=0.25,
    weight=0.5,
    health=5,
    max_health=5,
    climbs=True,
    roam_m=12,
    description="Red, quick, and cross about something.",
)
system.kind(
    "deer",
    Physical,
    Wild,
    Mortal,
    height=1.3,
    width=1.5,
    weight=110,
    health=30,
    max_health=30,
    plural="deer",
    collective="herd",
    wary_m=25,
    rest_ticks=40,
    roam_m=30,
    description="Its ears turn to every sound.",
)
system.kind(
    "dragon",
    Physical,
    Wild,
    Mortal,
    height=4,
    width=12,
    depth=8,
    weight=9000,
    health=2000,
    max_health=2000,
    flies=True,
    wary_m=0,
    rest_ticks=120,
    roam_m=200,
    description="Old bronze, with a long slow beat of the wings.",
)
