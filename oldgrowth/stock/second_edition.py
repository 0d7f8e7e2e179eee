"""What a world of edition 2 gets from `stock.system`, beyond what edition 1 has."""

from oldgrowth import Physical, Solid, System
from oldgrowth.systems import healing, socials
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.climbing import Footholds
from oldgrowth.systems.fire import Flammable
from oldgrowth.systems.healing import Healing

system = System("second edition")
system.use(socials.system, healing.system)

system.reserve("frozen_by_admin", "moderation_terms")
system.amend("player", Healing)

system.kind(
    "fence",
    Physical,
    Fixed,
    Solid,
    Footholds,
    Flammable,
    burn_ticks=5,
    height=1.2,
    width=3,
    weight=60,
    description="Split rails, on posts driven into the ground.",
)
