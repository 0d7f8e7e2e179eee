import pytest

from oldgrowth import Physical, Refusal, StateError, Text, Trait, within_reach
from oldgrowth.log import codec
from tests.oldgrowth.engine.scenes import Recorded, everything
from tests.support import build, hall_world


class Bell(Trait):
    cracked: bool = False
    times_rung: int = 0


def belfry():
    world = hall_world()
    world.kind("bell", Physical, Bell)
    world.thing("bell", "tenor", at="hall")

    @world.verb("ring {bell}", bell=within_reach(Bell))
    def ring(act, bell):
        if bell.cracked:
            raise Refusal("{Bell} only clanks.")
        bell.times_rung += 1
        act.notify("{Actor} {ring} {bell}.")

    return world, ring


@pytest.mark.parametrize(
    ("failure", "outcome"),
    [(Refusal("No."), "refused"), (ZeroDivisionError(), "error"), (SystemExit(), "error")],
)
def test_an_aborted_intention_leaves_no_trace(failure, outcome):
    world, ring = belfry()
    world.ground("moor")
    world.scatter("tree", "pines", 50, over=("moor#0,0", "moor#9,9"))

    @world.timer()
    def later(act, owner):
        raise AssertionError("a timer outlived its intention")

    @world.verb("wreck")
    def wreck(act):
        tenor, tree = act.find("tenor"), act.find("tree:20")
        act.notify("{Actor} {wreck} everything.")
        act.after(5, later, act.spawn("box", act.actor, "crate", colour="red"))
        act.move(act.spawn("stump", "hall"), tree)
        act.become(tree, "fallen_tree")
        act.scatter("ball", 1000, "moor#0,0", "moor#99,99")
        act.add_trait(tenor, "rots")
        act.intend(ring, bell=tenor)
        act.actor.luck = act.random.below(100)
        act.destroy(act.find("alice"))
        act.destroy(tenor)
        raise failure

    sim = Recorded(world, allow_crashes=True)
    sim.do("alice", "ring bell")
    sim.do("bubba", "look")
    before, counters = everything(sim.state), sim.state.counters()
    result = sim.do("bubba", "wreck")

    assert (result.outcome, result.heard) == (outcome, {})
    assert "everything" not in result.text
    assert (sim.events[-1].outcome, sim.events[-1].changes, sim.events[-1].notifications) == (outcome, [], [])
    assert sim.state.counters() == {**counters, "position": counters["position"] + 1}
    assert everything(sim.state) == everything(sim.folded())
    sim.state.position -= 1
    assert everything(sim.state) == before
    sim.state.position += 1
    sim.wait(10**6)
    assert sim.events[-1].verb == "wreck"
    assert sim.do("bubba", "ring bell").heard == {"alice": "Bubba rings the bell."}


def test_a_crash_keeps_its_traceback_beside_the_event_and_not_in_it():
    world = hall_world()
    world.verb("count {words}", name="count", words=Text())(lambda act, words: int(words))
    sim = Recorded(world, allow_crashes=True)
    result = sim.do("bubba", "count my secrets")
    event = sim.events[-1]
    assert "Something went wrong" in result.text
    assert (event.reason, "my secrets" in event.traceback, b"secrets" in codec.encode_body(event, 0)) == (
        "ValueError",
        True,
        False,
    )


def test_state_cannot_be_written_outside_an_intention_or_while_one_is_validated():
    world, ring = belfry()

    @ring.validate
    def meddle(act, bell):
        bell.cracked = True

    sim = Recorded(world, allow_crashes=True)
    with pytest.raises(StateError, match="frozen"):
        sim.find("tenor").cracked = True
    assert sim.do("bubba", "ring bell").outcome == "error"
    assert "frozen" in sim.events[-1].traceback


def test_a_value_that_is_not_json_aborts_only_its_own_intention():
    world, _ = belfry()
    world.verb("spoil", name="spoil")(lambda act: setattr(act.actor, "mood", float("nan")))
    sim = Recorded(world, allow_crashes=True)
    assert [sim.do("bubba", line).outcome for line in ("spoil", "ring bell")] == ["error", "done"]


def test_reading_a_key_that_was_never_set_names_it():
    world = hall_world()
    world.verb("peek", name="peek")(lambda act: act.actor.wings)
    with pytest.raises(AssertionError, match="bubba> has no 'wings'"):
        Recorded(world).do("bubba", "peek")


def test_what_counts_as_an_event():
    sim = Recorded(belfry()[0])
    sim.do("bubba", "look")
    start = len(sim.events)
    for line in (
        "look",
        "examine bell",
        "i",
        "who",
        "help",
        "",
        "hunter2",
        "ring",
        "say hello",
        "ring bell",
        "ring gong",
    ):
        sim.do("bubba", line)
    assert sim.deeds(start) == [
        ("bubba", "say", "done"),
        ("bubba", "ring", "done"),
        ("bubba", "ring", "refused"),
    ]
    assert [event.position for event in sim.events] == list(range(1, len(sim.events) + 1))


def test_speech_and_typed_lines_stay_out_of_state_and_out_of_the_event_itself():
    sim = Recorded(hall_world())
    sim.do("bubba", "look")
    digest = sim.digest
    for line in ("say rosebud", "get rosebud", "@spawn rosebud"):
        sim.do("bubba", line)
        assert b"rosebud" not in codec.encode_body(sim.events[-1], 0)
        assert b"rosebud" in codec.encode_words(sim.events[-1])
    assert sim.digest == digest


def test_a_change_records_the_values_before_and_after_and_stores_only_what_differs_from_the_kind():
    sim = Recorded(belfry()[0])
    sim.do("bubba", "ring bell")
    assert [change[1:5] for change in sim.events[-1].changes] == [("tenor", "times_rung", 0, 1)]
    build(sim, "@set tenor times_rung=0")
    assert sim.state.own_values(sim.find("tenor").number) == {}


def test_the_things_involved_the_room_and_the_zone_may_each_block_change_or_add():
    world, _ = belfry()
    offered = []

    class Watchful(Trait):
        pass

    @world.offer("ring", Watchful)
    def watch(act, entity):
        offered.append(entity.name)
        if entity.get("forbids"):
            raise Refusal("{Place} forbids it.", place=entity)
        if entity.get("swaps"):
            act.roles["bell"] = act.find("treble")
        entity.noticed = entity.get("noticed", 0) + 1

    world.thing("bell", "treble", at="attic")
    sim = Recorded(world)
    build(sim, *(f"@trait {name} +watchful" for name in ("tenor", "treble", "hall", "attic", "house")))
    sim.do("bubba", "ring bell")
    assert offered == ["tenor", "hall", "house"]

    build(sim, "@set house forbids=true title=Convent")
    assert sim.do("bubba", "ring bell").text == "Convent forbids it."
    assert (sim.find("tenor").times_rung, sim.find("hall").noticed) == (1, 1)

    build(sim, "@set house forbids=false swaps=true")
    sim.do("bubba", "ring bell")
    assert (sim.find("tenor").times_rung, sim.find("treble").times_rung) == (1, 1)


def test_follow_ups_resolve_generation_by_generation_each_with_its_cause():
    world, order = hall_world(), []

    @world.verb("split")
    def split(act, path=""):
        order.append(path)
        act.notify("{Actor} {split}.")
        for side in "lr" * (len(path) < 2):
            act.intend(split, path=path + side)

    sim = Recorded(world)
    sim.do("bubba", "split")
    root = sim.events[-7].position
    assert order == ["", "l", "r", "ll", "lr", "rl", "rr"]
    assert [event.cause for event in sim.events[-7:]] == [
        None,
        root,
        root,
        root + 1,
        root + 1,
        root + 2,
        root + 2,
    ]


@pytest.mark.parametrize("children", [1, 3])
def test_an_intention_that_respawns_for_ever_ends_in_an_error_and_not_a_hang(children):
    world = hall_world()

    @world.verb("breed")
    def breed(act):
        for _ in range(children):
            act.intend(breed)

    sim = Recorded(world, allow_crashes=True)
    sim.do("bubba", "breed")
    assert "break the loop" in sim.events[-1].traceback


def test_a_queued_verb_is_validated_again_when_its_turn_comes():
    world, ring = belfry()

    @world.verb("tease")
    def tease(act):
        act.intend(ring, bell=act.find("tenor"))
        act.move(act.find("tenor"), "attic")

    sim = Recorded(world)
    sim.do("bubba", "tease")
    assert sim.deeds(-2) == [("bubba", "tease", "done"), ("bubba", "ring", "refused")]
    assert sim.find("tenor").times_rung == 0


def test_luck_follows_the_seed_and_ones_own_deeds_but_not_other_peoples():
    def rolls(seed, busy_neighbour):
        world = hall_world()
        world.verb("roll", name="roll")(lambda act: setattr(act.actor, "rolled", act.random.below(10**9)))
        sim, found = Recorded(world, seed), []
        for _ in range(5):
            for _ in range(busy_neighbour):
                sim.do("alice", "roll")
            sim.do("bubba", "roll")
            found.append(sim.find("bubba").rolled)
        return found

    assert rolls(1, 0) == rolls(1, 3) != rolls(2, 0)
    assert len(set(rolls(1, 0))) == 5
