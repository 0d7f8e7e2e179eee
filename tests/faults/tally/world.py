"""One room and one tally. Its chain depends on every mark and on their order, so it names a state exactly."""

import time

from oldgrowth import Number, Trait, World, stock

TOKEN = Number(0, 10**9)


class Tally(Trait):
    total: int = 0
    chain: int = 0
    echoes: int = 0
    beats: int = 0


world = World("tally")
world.use(stock.system)
world.kind("tally", Tally)
world.kind("seedling")
world.room("hall")
world.room("garden")
world.thing("tally", "tally")
world.arrival("hall")


@world.verb("mark {token}", token=TOKEN)
def mark(act, token):
    tally = act.find("tally")
    tally.total += 1
    tally.chain = (tally.chain * 1_000_003 + int(token)) % 999_999_999_989
    act.after(1 + act.random.below(20), echo, act.actor)  # the tally alone could not own so many timers
    act.notify("[tally {total} {chain}]", total=str(tally.total), chain=str(tally.chain))
    act.tell("[done {token}]", token=str(int(token)))


@world.verb("peek {token}", token=TOKEN)
def peek(act, token):
    tally = act.find("tally")
    act.tell("[tally {total} {chain}]", total=str(tally.total), chain=str(tally.chain))
    act.tell("[done {token}]", token=str(int(token)))


@world.verb("sow {token}", token=TOKEN)
def sow(act, token):
    act.spawn("seedling", "garden")
    act.tell("[done {token}]", token=str(int(token)))


@world.verb("call {token}", token=TOKEN)
def call(act, token):
    """It changes nothing, and is an event only because others see it."""
    act.notify("[call]")
    act.tell("[done {token}]", token=str(int(token)))


@world.verb("clock")
def tell_the_time(act):
    """It is no event, so no re-run meets the wall clock."""
    act.tell("[clock {now}]", now=str(time.time()))


@world.verb("toil")
def toil(act):
    time.sleep(0.05)


@world.verb("fumble")
def fumble(act):
    mark.apply(act, 0)
    raise ValueError("on purpose")


@world.verb("spin")
def spin(act):
    mark.apply(act, 0)
    while True:
        act.find("tally").total += 0


@world.timer()
def echo(act, player):
    act.find("tally").echoes += 1


@world.every(1, Tally)
def beat(act, tally):
    tally.beats += 1
