from oldgrowth import Physical, Refusal, Trait, within_reach
from oldgrowth.engine.engine import Engine
from oldgrowth.log import codec
from oldgrowth.state import snapshot
from tests.oldgrowth.engine.scenes import Recorded
from tests.support import build, hall_world


class Busy(Trait):
    count: int = 0


def apiary(*hives):
    world = hall_world()
    world.kind("hive", Physical, Busy)
    for name in hives:
        world.thing("hive", name, at="hall")
    return world


def test_a_three_tick_timer_first_fires_on_tick_three():
    world = apiary("hive")

    @world.every(3, Busy)
    def hum(act, hive):
        hive.count += 1

    sim = Recorded(world)
    sim.wait(10)
    assert [(event.tick, event.actor, event.verb) for event in sim.events[1:]] == [
        (t, "hive", "hum") for t in (3, 6, 9)
    ]


def test_idle_ticks_and_turns_that_do_nothing_write_no_event():
    world = apiary("hive")
    world.every(1000, Busy)(lambda act, hive: None)
    sim = Recorded(world)
    digest = sim.digest
    sim.wait(10**6)
    assert (len(sim.events), sim.tick, sim.digest) == (1, 10**6, digest)


def test_timers_of_one_tick_go_by_priority_and_then_by_entity_number():
    world, order = apiary("first", "second"), []
    low = world.timer()(lambda act, owner, label: order.append((label, owner.name)))

    @world.timer(priority=5)
    def high(act, owner):
        order.append(("high", owner.name))

    @world.verb("wind")
    def wind(act):
        for name in ("second", "first"):
            act.after(2, low, act.find(name), "low")
        act.after(2, high, act.find("second"))

    sim = Recorded(world)
    sim.do("bubba", "wind")
    sim.wait(2)
    assert order == [("high", "second"), ("low", "first"), ("low", "second")]
    assert {event.cause for event in sim.events[-3:]} == {sim.events[-4].position}


def test_a_timer_dies_with_its_owner_even_within_the_tick_that_it_was_due():
    world = apiary("first", "second")

    @world.every(1, Busy)
    def fight(act, hive):
        act.destroy(act.find("second" if hive.name == "first" else "first"))
        act.remove_trait(hive, Busy)

    sim = Recorded(world)
    sim.wait(5)
    assert sim.deeds(1) == [("first", "fight", "done")]
    assert sim.state.timers == {}


def test_a_timer_that_crashes_is_undone_and_removed_by_an_event_and_others_still_act():
    world = apiary("broken", "sound")

    @world.every(1, Busy)
    def work(act, hive):
        hive.count += 1
        assert hive.name != "broken"

    sim = Recorded(world, allow_crashes=True)
    sim.wait(3)
    assert sim.deeds(1) == [("broken", "work", "error"), *[("sound", "work", "done")] * 3]
    assert [(change.key, change.after) for change in sim.events[1].changes] == [("$timer", None)]
    assert (sim.find("broken").count, sim.folded().digest()) == (0, sim.digest)


def test_a_repeating_timer_survives_a_refusal():
    world = apiary("hive")

    @world.every(1, Busy)
    def work(act, hive):
        if act.tick < 3:
            raise Refusal("Too cold.")
        hive.count += 1

    sim = Recorded(world)
    sim.wait(4)
    assert sim.find("hive").count == 2


def test_agents_all_decide_on_the_same_frozen_state_and_the_loser_is_refused():
    world, saw = apiary("first", "second"), []
    world.thing("ball", "prize", at="hall")

    @world.verb(thing=within_reach(Physical))
    def swallow(act, thing):
        act.destroy(thing)

    @world.decides(1, Busy)
    def covet(act, hive):
        saw.append(act.find("prize") is not None)
        act.intend(swallow, thing=act.find("prize"))

    sim = Recorded(world)
    sim.wait(1)
    assert saw == [True, True]
    assert sim.deeds(1) == [("first", "swallow", "done"), ("second", "swallow", "refused")]


def test_an_agent_cannot_write_while_it_decides():
    world = apiary("hive")
    world.decides(1, Busy)(lambda act, hive: setattr(hive, "count", 1))
    sim = Recorded(world, allow_crashes=True)
    sim.wait(1)
    assert "frozen" in sim.events[-1].traceback


def test_after_a_restore_each_timer_fires_once_at_its_own_tick():
    world = apiary("hive")

    @world.every(7, Busy)
    def hum(act, hive):
        hive.count += 1

    sim = Recorded(world)
    build(sim, "@spawn stump at hall rot_days=0.1")
    sim.wait(30)
    parts = snapshot.changed_parts(sim.state, sim.tick, everything=True)
    state = snapshot.assemble((name, parts[name]) for name in sorted(parts, key=snapshot.part_order))
    restored, start = Engine(state, sim._engine.scope.rulebook).advance(200).events, len(sim.events)
    sim.wait(200)
    assert [codec.encode_body(event, 0) for event in restored] == [
        codec.encode_body(event, 0) for event in sim.events[start:]
    ]
    assert sum(event.verb == "rot" for event in restored) == 4


def test_cancelled_timers_do_not_pile_up():
    sim = Recorded(hall_world())
    for _ in range(2000):
        build(sim, "@spawn log as fuel at hall", "@destroy fuel")
        sim.wait(1)
    assert sim._engine._schedule._size < 1100
