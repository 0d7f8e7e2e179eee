"""A walled town in a wide forest."""

from oldgrowth import World, stock

world = World("woodland", edition=2)
world.use(stock.system)
