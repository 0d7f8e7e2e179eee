"""Things that do not ship, each a few lines on the public API."""

from pathlib import Path

import pytest

from oldgrowth import (
    CONTENTS,
    HOLDER,
    Annotation,
    Link,
    Number,
    Place,
    Position,
    Refusal,
    Sound,
    Trait,
    carried,
    within_reach,
)
from oldgrowth.log import codec
from oldgrowth.systems.carrying import get
from oldgrowth.testing import Simulation
from tests.oldgrowth.engine.scenes import Recorded, everything
from tests.support import build, hall_world

MOOR = Path(__file__).parent / "moor"


def test_fog_in_under_sixty_lines_dims_mirrors_glass_and_see_through_exits():
    assert len((MOOR / "fog.py").read_text().splitlines()) < 60
    moor = Simulation(MOOR)
    assert all(f"a {colour} ball" in moor.do("bubba", "look").text for colour in ("green", "blue", "yellow"))
    for room, colour in (("yard", "yellow"), ("barn", "blue"), ("porch", "green")):
        with moor.supposing():
            build(moor, f"@trait {room} +foggy")
            view = moor.do("bubba", "look").text
            assert (f"{colour} ball" in view, "dim grey ball" in view) == (False, True)
    build(moor, "@trait barn +foggy", "@trait porch +foggy")
    assert "in-barn" not in moor.do("bubba", "look").seen


def test_a_ladle_chained_to_the_room_and_a_helmet_too(house_of):
    class Chained(Trait):
        to: str = ""

        def consider(self, act, entity, move):
            outer = move.destination
            while outer is not None and outer.name != entity.to:
                outer = outer.holder
            if outer is None and entity not in (move.source, move.destination):
                raise Refusal(
                    "{Chained} holds you back.", seen="{Actor} {strain} at a chain.", chained=entity
                )

    world = hall_world()
    world.thing("garment", "helmet", at="hall", traits=[Chained], to="hall", covers=["head"])
    house = house_of(world)
    house.does("get helmet", "wear helmet")
    assert house.refused("north").heard == {"alice": "Bubba strains at a chain."}
    house.does("remove helmet", "drop helmet", "north")


def test_a_curse_hides_foxes_from_one_player(house_of):
    class Foxless(Annotation):
        def disguise(self, looks):
            return None if looks.get("noun") == "fox" else looks

    class Cursed(Trait):
        may_disguise = True

        def annotate(self, entity, link, path, retriever):
            return (
                Foxless(entity)
                if path.start == entity and link.relation == HOLDER and not retriever.outward
                else None
            )

    world = hall_world()
    world.trait(Cursed)
    house = (
        house_of(world)
        .spawn("ball as fox at hall noun=fox", "ball as orb at hall")
        .build("@trait alice +cursed")
    )
    assert (house.sees("alice"), house.sees()) == ({"bubba", "orb"}, {"alice", "fox", "orb"})


def test_a_kiosk_sells_for_five_tokens_even_while_shut(house_of):
    class Vends(Trait):
        credit: int = 0

    world = hall_world()
    world.thing("box", "kiosk", at="hall", traits=[Vends], open=False)
    world.thing("food", "bun", at="kiosk")

    @world.verb("insert {token} in {kiosk}", token=carried(many=True), kiosk=within_reach(Vends))
    def insert(act, token, kiosk):
        act.destroy(token)
        kiosk.credit = (kiosk.credit + 1) % 5
        if kiosk.credit == 0:
            act.notify(sound=Sound("a clunk", 50), source=kiosk)
            for ware in kiosk.contents[:1]:
                act.move(ware, kiosk.holder, force=True)

    house = house_of(world).spawn(*["ball at bubba"] * 10)
    assert house.does("insert all in kiosk").heard == {
        "alice": "You hear a clunk nearby.\nYou hear a clunk nearby."
    }
    assert house.where("bun") == "hall"


def test_a_rattle_sounds_after_it_is_taken_and_a_parrot_runs_one_timer_for_all_its_visitors(house_of):
    class Rattles(Trait):
        pass

    class Quizzes(Trait):
        visitors: int = 0

    world = hall_world()
    world.thing("ball", "rattle", at="hall", traits=[Rattles])
    world.thing("ball", "parrot", at="attic", traits=[Quizzes])

    @world.on("get", Rattles)
    def rattle(act, thing, notification):
        if notification.roles["thing"] == thing:
            act.notify("{Actor} {rattle}.")

    @world.timer()
    def quiz(act, parrot):
        act.notify("Who goes there?")
        act.after(5, quiz, parrot)

    @world.on("go", Quizzes)
    def notice(act, parrot, notification):
        parrot.visitors += 1 if notification.roles["actor"].holder == parrot.holder else -1
        act.cancel(quiz, parrot)
        if parrot.visitors:
            act.after(5, quiz, parrot)

    house = house_of(world)
    assert house.text("get rattle") == "You pick up the ball.\nThe ball rattles."
    house.does("north")
    assert house.wait(10).heard["bubba"] == "Who goes there?\nWho goes there?"
    house.does("south")
    house.does("south", actor="carol")
    assert house._engine.state.timers == {}


def test_four_genders_agree(house_of):
    world = hall_world()
    world.verb("preen", name="preen")(
        lambda act: act.notify("{Actor} {pat} {their} hat; {they} {be} sure it suits {them}.")
    )
    house, heard = house_of(world), []
    for gender in ("he", "she", "they", "it"):
        heard.append(
            house.build(f"@set bubba gender={gender}")
            .does("preen")
            .heard["alice"]
            .removeprefix("Bubba pats ")
        )
    assert heard == [
        "his hat; he is sure it suits him.",
        "her hat; she is sure it suits her.",
        "their hat; they are sure it suits them.",
        "its hat; it is sure it suits it.",
    ]
    assert house.text("preen") == "You pat your hat; you are sure it suits you."


def test_of_two_verbs_that_fit_a_line_the_one_that_the_actor_may_use_runs(house_of):
    world = hall_world()
    world.verb("pray", name="pray")(lambda act: act.tell("Silence."))
    world.verb("pray", name="command", role="builder")(lambda act: act.tell("Yes?"))
    house = house_of(world)
    assert (house.text("pray"), house.text("pray", "admin")) == ("Silence.", "Yes?")


def test_a_world_can_have_its_own_kind_of_zone_with_its_own_coordinates():
    class Ring(Place):
        """Twelve stations on a circle, each in sight of its neighbours."""

        links_contents = False

        def admit(self, entity, position):
            if position.spot not in [f"station {n}" for n in range(12)]:
                raise Refusal("A place on the ring is a station, from 0 to 11.")
            return position

        def links(self, entity, path, retriever):
            def station(thing):
                return int(thing.position.spot.split()[1])

            gaps = (
                {thing: (station(thing) - station(path.link.source)) % 12 for thing in entity.contents}
                if path.link
                else {}
            )
            return [Link(entity, thing, CONTENTS, 900 * min(gap, 12 - gap)) for thing, gap in gaps.items()]

    world = hall_world()
    world.kind("ring", Ring)
    world.zone("orbit", kind="ring")
    for n in (0, 1, 2, 11):
        world.thing("ball", f"moon{n}", at=f"orbit#station {n}")
    world.verb("jump {n}", name="jump", n=Number(0, 99))(
        lambda act, n: act.move(act.actor, Position("orbit", spot=f"station {n}"))
    )
    sim = Simulation(world)
    assert [sim.do("bubba", line).outcome for line in ("jump 12", "jump 0", "get moon1", "get moon0")] == [
        "refused",
        "done",
        "refused",
        "done",
    ]
    assert set(sim.do("bubba", "look").seen) == {"moon1", "moon11"}


def test_a_rule_can_ask_what_would_happen_and_what_would_happen_if():
    world, answers = hall_world(), []
    world.thing("boulder", "rock", at="hall")

    @world.verb("ponder")
    def ponder(act):
        rock = act.find("rock")
        answers.append(act.would(get, thing=rock))
        with act.supposing():
            rock.weight = act.random.below(5)
            act.notify("{Actor} {dream}.")
            act.spawn("stump", "hall")
            answers.append(act.would(get, thing=rock))
        answers.append(rock.weight)

    sim = Recorded(world)
    sim.do("alice", "i")
    sim.do("bubba", "i")
    before, result = everything(sim.state), sim.do("bubba", "ponder")
    assert (answers, result.text, result.heard, everything(sim.state)) == (
        [False, True, 1500],
        "",
        {},
        before,
    )


@pytest.mark.parametrize(("ticks", "is_peopled"), [(0, False), (900_000, False), (1_500, True)])
def test_supposing_leaves_no_trace_on_what_happens_next(ticks, is_peopled):
    def play(daydream):
        sim = Recorded("woodland")
        for citizen in () if is_peopled else sim.all("citizen"):
            sim.do("admin", f"@destroy {citizen.name}")
        sim.do("bubba", "fell tree")
        sim.do("alice", "examine stump")
        if daydream:
            before, count = everything(sim.state), len(sim.events)
            with sim.supposing():
                for name, line in (
                    ("carol", "fell tree"),
                    ("bubba", "cut up fallen tree"),
                    ("alice", "x gate"),
                    ("admin", "@destroy bubba"),
                ):
                    assert sim.do(name, line).outcome == "done"
                sim.wait(ticks)
            assert everything(sim.state) == before
            del sim.events[count:]
        sim.do("bubba", "fell tree")
        sim.do("alice", "pull it")
        sim.wait(ticks or 900_000)
        return [codec.encode_body(event, 0) for event in sim.events]

    assert play(True) == play(False)
