"""What a world of edition 2 gets from `stock.system`, beyond what edition 1 has."""

from oldgrowth import Physical, Stack, System
from oldgrowth.systems import (
    carpentry,
    channels,
    decay,
    errands,
    footbridges,
    footpaths,
    healing,
    homecoming,
    huts,
    ignoring,
    lairs,
    mail,
    notices,
    pastimes,
    peace,
    persona,
    regrowth,
    socials,
    talking,
    trade,
)
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.healing import Healing
from oldgrowth.systems.lairs import Lair
from oldgrowth.systems.peace import Peaceable

system = System("second edition")
_PEOPLE = (socials, pastimes, homecoming, ignoring, mail, channels, notices, persona)
_SAFETY = (healing, peace, decay)
_TOWN = (talking, trade, errands)
_MARKS = (carpentry, huts, footbridges, footpaths, regrowth, lairs)
system.use(*(module.system for module in (*_PEOPLE, *_SAFETY, *_TOWN, *_MARKS)))

system.reserve("frozen_by_admin", "moderation_terms")
for _kind in ("player", "citizen", "squirrel", "deer", "dragon"):
    system.amend(_kind, Healing)
system.amend("citizen", Peaceable, fought_by_players="always", lifted_by_players="never")

system.kind(
    "coin",
    Physical,
    Stack,
    height=0.02,
    width=0.03,
    depth=0.03,
    weight=0,
    description="Small, worn and good anywhere.",
)
system.kind(
    "lair", Physical, Fixed, Lair, height=1, width=2, depth=2, weight=0, description="Something lives here."
)
