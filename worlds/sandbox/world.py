"""An empty field to build in."""

from oldgrowth import World, stock

world = World("sandbox")
world.use(stock.system)

world.ground(
    "field", hour=12, weather="clear", title="The Field", description="Level grass runs to every horizon."
)
world.arrival("field#1000,1000")
