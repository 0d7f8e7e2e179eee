"""Blackthorn Manor. The dead host still keeps a guest book, in the crypt. Sign it, and get out again."""

from oldgrowth import Living, Physical, World, stock
from oldgrowth.systems.carrying import Fixed

world = World("manor")
world.use(stock.system)

world.kind("fixture", Physical, Fixed, weight=100)
world.kind("creature", Living, Physical, height=1.6, weight=50)

manor = world.zone("manor", title="Blackthorn Manor")
world.arrival("porch")
