"""A small world that has something of everything that is stored. Its source is part of each stored history."""

from oldgrowth import Act, Entity, Physical, Sound, Trait, World, hours, stock, within_reach

world = World("keepsake")
world.use(stock.system)


class Bell(Trait):
    times_rung: int = 0


world.kind("bell", Physical, Bell)


@world.timer()
def echo(act: Act, bell: Entity, ringer: str) -> None:
    bell.last_echoed_for = ringer


@world.verb("ring {bell}", bell=within_reach(Bell))
def ring(act: Act, bell: Entity) -> None:
    bell.times_rung += 1
    act.notify("{Actor} {ring} {bell}.", Sound("a bell", 95))
    act.after(hours(10), echo, bell, act.actor.name)


world.ground("field", hour=12, weather="clear")
world.paint("river", "stream", over=("field#0,1040", "field#9000,1045"))
world.place("ford", at="field#1000,1030")
world.scatter("tree", "wood", 300, over=("field#990,900", "field#1100,995"))
world.room("chapel", exits={"out": "field#1000,1000"})
world.thing("bell", "handbell", at="field#1000,1000")
world.thing("citizen", "maud", at="field#1010,1000")
world.thing("berry_bush", "bramble", at="field#1040,1000")
world.arrival("field#1000,1000", carrying=["axe", "shovel"])
