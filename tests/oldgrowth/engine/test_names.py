"""The names by which rules refer to verbs and timers."""

import pytest

from oldgrowth import Physical, Refusal, Trait, WorldError, days, hour_of, hours, season_of
from oldgrowth.testing import Simulation
from tests.support import build, hall_world


class Odd(Trait):
    pass


def test_a_world_may_have_a_verb_that_builders_have_with_an_at_sign():
    world = hall_world()

    @world.verb("paint")
    def paint(act):
        """Daub the walls."""
        act.tell("You are {verb}ing.", verb=act.verb)

    sim = Simulation(world)
    assert sim.do("bubba", "paint").text == "You are painting."
    assert "Make a thing" in sim.do("admin", "help spawn").text


@pytest.mark.parametrize(
    ("verb", "line"),
    [
        ("throw", "throw ball north"),
        ("throw", "throw ball at box"),
        ("go_to", "go to box"),
        ("climb_in", "climb in box"),
        ("climb_out", "climb out"),
        ("climb_down", "climb down"),
        ("put_on", "put ball on table"),
        ("look_through", "look through gate"),
        ("post", "post anything"),
    ],
)
def test_a_stock_verb_is_named_as_it_is_typed(verb, line):
    world = hall_world()
    world.amend("player", Odd)

    @world.offer(verb, Odd)
    def forbid(act, player):
        raise Refusal("Not here.")

    sim = Simulation(world)
    sim.do("bubba", "i")
    build(sim, "@spawn ball at bubba", *(f"@spawn {kind} at hall" for kind in ("box", "table", "gate")))
    assert sim.do("bubba", line).text == "Not here."


def test_a_refusal_spells_a_verb_of_two_words_with_a_space():
    sim = Simulation(hall_world())
    build(sim, "@spawn ball at hall")
    assert sim.do("bubba", "look through ball").text == "You can't look through the ball."


def test_a_timer_may_be_given_a_name_that_is_not_its_functions():
    world = hall_world()
    world.kind("clock", Physical, Odd)

    def walk(act, clock):
        clock.log = [*clock.get("log", ()), act.verb]

    chime = world.timer(name="chime")(walk)
    world.every(2, Odd, name="tock")(walk)
    assert world.decides(9, Odd, name="muse")(walk).name == "muse"
    world.thing("clock", "clock", at="hall")
    world.once("wind")(lambda act: act.after(1, chime, act.find("clock")))
    sim = Simulation(world)
    sim.wait(2)
    assert sim.find("clock").log == ("chime", "tock")


def test_a_rule_has_a_creature_do_a_stock_verb_by_its_name():
    world = hall_world()
    world.thing("citizen", "maud", at="hall")

    @world.verb("shoo")
    def shoo(act):
        maud = act.find("maud")
        assert not act.would("go", maud, direction="west")
        act.intend("say", maud, words="Well!")
        act.intend("go", maud, direction="north")

    world.verb("slip", name="slip")(lambda act: act.intend("gte"))
    sim = Simulation(world)
    assert "Well!" in sim.do("bubba", "shoo").text
    assert sim.find("maud").holder.name == "attic"
    with pytest.raises(AssertionError, match=r"there is no verb 'gte'\."):
        sim.do("bubba", "slip")


def test_a_handler_of_a_misspelt_verb_is_a_mistake():
    world = hall_world()

    def echo(act, entity, notification):
        pass

    for verb in ("say", "walk", "join", "work", "echo"):
        world.on(verb, Odd)(echo)
    Simulation(world)
    world.on("shuot", Odd)(echo)
    with pytest.raises(WorldError, match=r"there is no verb 'shuot'\. Did you mean 'shout'"):
        Simulation(world)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("undo", "engine's own events"), ("join", "engine's own events"), ("a b", "one word"), (5, "one word")],
)
@pytest.mark.parametrize("sort", ["verb", "timer"])
def test_a_name_that_history_could_not_tell_apart_is_a_mistake(sort, name, complaint):
    world = hall_world()
    getattr(world, sort)(name=name)(lambda act: None)
    with pytest.raises(WorldError, match=complaint):
        Simulation(world)


def test_players_can_type_a_word_that_the_engine_has_as_a_name_and_help_suggests_what_can_be_typed():
    world = hall_world()
    world.verb("join", name="enlist")(lambda act: act.tell("You are in."))
    sim = Simulation(world)
    assert sim.do("bubba", "join").text == "You are in."
    assert "'climb'" in sim.do("bubba", "help climb_ib").text


def test_a_world_begins_at_eight_on_a_spring_morning():
    assert [hour_of(tick) for tick in (0, 59, 60, hours(16))] == [8, 8, 9, 0]
    assert [season_of(tick) for tick in (0, days(30), days(120))] == ["spring", "summer", "spring"]
