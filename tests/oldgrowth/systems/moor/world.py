"""From the porch, one ball is behind glass, one in a mirror, and one beyond an exit."""

from oldgrowth import World, stock

world = World("moor")
world.use(stock.system)
world.arrival("porch")

world.room("porch", exits={"north": "yard"}, see_through=["north"])
world.room("yard", exits={"south": "porch"})
world.room("barn")
world.thing("glass_box", "case", at="porch")
world.thing("mirror", "glass", at="porch", faces="barn")
world.thing("ball", "in-case", at="case", colour="green")
world.thing("ball", "in-barn", at="barn", colour="blue")
world.thing("ball", "in-yard", at="yard", colour="yellow")
