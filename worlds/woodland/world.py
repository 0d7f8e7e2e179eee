"""A walled town in a wide forest."""

from oldgrowth import World, stock

world = World("woodland")
world.use(stock.system)
