"""Blackthorn Manor. The dead host still keeps a guest book, in the crypt. Sign it, and get out again."""

from oldgrowth import Living, Physical, World, stock
from oldgrowth.systems import pastimes, socials
from oldgrowth.systems.carrying import Fixed

world = World("manor")
world.use(stock.system, socials.system, pastimes.system)

world.kind("fixture", Physical, Fixed, weight=100)
world.kind("creature", Living, Physical, height=1.6, weight=50)

manor = world.zone("manor", title="Blackthorn Manor")
world.arrival("porch")
world.help_page(
    "start",
    """
    You are a guest at Blackthorn Manor. Type a short command, and press Enter. Try these first:
      read invitation    it says what you are here for
      open door          and then north
      examine X          nearly everything that is mentioned will bear a closer look
      get X              inventory lists what you have
      listen             or search, knock, climb, or talk to your host when you have found him
    """,
)
