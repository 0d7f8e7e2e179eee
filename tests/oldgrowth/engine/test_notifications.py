from oldgrowth import Physical, Trait
from oldgrowth.log import codec
from tests.oldgrowth.engine.scenes import Recorded
from tests.support import build, hall_world


class Listens(Trait):
    heard: int = 0


def pond(handler, verb="say", geese=("goose",)):
    world = hall_world()
    world.kind("goose", Physical, Listens)
    for name in geese:
        world.thing("goose", name, at="hall")
    world.on(verb, Listens)(handler)
    return world


def test_actor_target_and_onlooker_each_get_their_own_wording_once(field):
    field.do("carol", "look")
    build(field, "@spawn ball at bubba")
    result = field.do("bubba", "give ball to alice")
    assert result.text == "You give the ball to Alice."
    assert result.heard == {
        "alice": "Bubba gives the ball to you.",
        "carol": "Bubba gives the ball to Alice.",
    }


def test_those_too_far_to_see_a_tree_fall_hear_where_it_fell(field):
    for name, where in (("near", "1000,1090"), ("far", "1000,700"), ("gone", "1000,5000")):
        field.do(name, "look")
        build(field, f"@move {name} field#{where}")
    build(field, "@spawn axe at bubba", "@spawn tree at field#1000,1001")
    heard = field.do("bubba", "fell tree").heard
    assert heard["near"].startswith("To the south: Bubba fells the tree.")
    assert heard["far"] == "You hear a crash, far to the north."
    assert "gone" not in heard
    assert "near" not in field.do("bubba", "say timber").heard


def test_a_goose_answers_after_the_deed_in_an_event_of_its_own():
    def honk(act, goose, notification):
        goose.heard += 1
        act.notify("{Actor} {honk} at {other}.", other=notification.roles["actor"])

    sim = Recorded(pond(honk))
    assert sim.do("bubba", "say boo").text == 'You say, "boo"\nThe goose honks at you.'
    assert (sim.events[-1].actor, sim.events[-1].cause) == ("goose", sim.events[-2].position)
    sim.do("bubba", "north")
    sim.do("bubba", "say boo")
    assert sim.find("goose").heard == 1


def test_a_receiver_may_change_only_itself_and_its_crash_does_not_undo_the_deed():
    def peck(act, goose, notification):
        notification.roles["actor"].bruised = True

    sim = Recorded(pond(peck), allow_crashes=True)
    assert sim.do("bubba", "say boo").outcome == "done"
    assert "only itself" in sim.events[-1].traceback
    assert sim.find("bubba").get("bruised") is None


def test_handlers_that_set_each_other_off_stop_at_a_stated_depth():
    def say(act, goose, notification):
        act.notify("{Actor} {echo}.")

    sim = Recorded(pond(say, geese=("one", "other")), allow_crashes=True)
    sim.do("bubba", "say boo")
    assert "8 deep" in sim.events[-1].traceback
    assert len(sim.events) < 30


def test_a_report_uses_the_name_that_a_thing_had_when_it_was_made(field):
    build(field, "@spawn axe at bubba", "@spawn tree at field#1000,1001")
    assert field.do("bubba", "fell tree").heard["alice"].startswith("Bubba fells the tree.")


def test_who_is_reading_makes_no_difference_to_the_events():
    def run(readers):
        sim = Recorded(pond(lambda act, goose, notification: setattr(goose, "heard", goose.heard + 1)))
        sim.do("alice", "look")
        sim.state.set_reader("alice", readers)
        sim.do("bubba", "say boo")
        return [codec.encode_body(event, 0) for event in sim.events]

    assert run(True) == run(False)
