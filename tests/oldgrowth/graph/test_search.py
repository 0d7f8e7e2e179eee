from oldgrowth import (
    REACH,
    SIGHT,
    Annotation,
    Concept,
    Link,
    Physical,
    Retriever,
    Trait,
    can_reach,
    can_see,
    in_sight,
    named,
    provides,
)
from oldgrowth.graph.search import search
from oldgrowth.limits import MAX_PATHS
from oldgrowth.testing import Simulation
from tests.support import build, hall_world


class Node(Concept):
    def __init__(self, label, graph):
        super().__init__(label)
        self.graph = graph

    def links(self, path, retriever):
        return [Link(self, Node(label, self.graph), "road", 1) for label in self.graph.get(self.label, "")]


def routes(graph, retriever):
    return ["".join(link.target.label for link in path.links) for path in search(Node("a", graph), retriever)]


def test_a_search_is_breadth_first_and_cuts_cycles_per_path_so_two_ways_give_two_paths():
    diamond = {"a": "bc", "b": "da", "c": "d", "d": "a"}
    assert routes(diamond, Retriever()) == ["", "b", "c", "bd", "cd"]
    assert routes(diamond, named("d")) == ["bd", "cd"]
    assert routes(diamond, named("d") & can_see(1)) == []


def test_a_tangle_is_searched_within_a_budget():
    letters = "abcdefghijklmn"
    assert len(routes(dict.fromkeys(letters, letters), Retriever())) == MAX_PATHS


def test_a_path_is_given_before_its_elders_are_followed():
    class Unwanted(Node):
        def links(self, path, retriever):
            raise AssertionError("followed too soon")

    class Start(Node):
        def links(self, path, retriever):
            return [Link(self, Unwanted("b", {}), "road"), Link(self, Node("c", {}), "road")]

    assert next(search(Start("a", {}), named("c"))).target.label == "c"


def test_a_search_is_lazy():
    class Unvisited(dict):
        def get(self, label, default):
            assert label == "a"
            return "bc"

    assert next(search(Node("a", Unvisited()), named("b"))).length == 1


class Pane(Annotation):
    blocks = REACH
    reason = "{Barrier} is shut."

    def alter(self, notification):
        return notification._replace(sight=f"Through glass: {notification.sight}")


class Cased(Trait):
    def annotate(self, entity, link, path, retriever):
        return Pane(entity) if entity in (link.source.holder, link.target.holder) else None


def museum():
    world = hall_world()
    world.kind("case", Physical, Cased)
    world.thing("case", "cabinet", at="hall")
    world.thing("ball", "orb", at="cabinet")
    return world


def test_one_annotation_governs_naming_looking_and_notifications():
    sim = Simulation(museum())
    sim.do("alice", "look")
    assert "orb" in sim.do("bubba", "look").seen
    assert sim.do("bubba", "get ball").text == "The case is shut."
    assert sim.do("bubba", "get unicorn").text == "You see no 'unicorn' here."
    build(sim, "@move alice cabinet", "@spawn sword at bubba")
    assert sim.do("bubba", "drop sword").heard == {"alice": "Through glass: Bubba drops the sword."}


def test_a_trait_taken_away_at_run_time_takes_its_annotations_with_it():
    sim = Simulation(museum())
    build(sim, "@trait cabinet -cased")
    assert sim.do("bubba", "get ball").outcome == "done"


def test_retrievers_combine():
    sim = Simulation(museum())
    sim.do("bubba", "look")

    def found(retriever):
        return [path.target.name for path in search(sim.find("bubba"), retriever)]

    assert found(can_see(9) & provides(Physical)) == ["bubba", "cabinet", "orb"]
    assert found(can_reach(9) & provides(Physical)) == ["bubba", "cabinet"]
    assert found(can_see(9) & provides(Physical) & named("BALL")) == ["orb"]
    (path,) = search(sim.find("bubba"), named("orb"))
    assert (path.senses & (SIGHT | REACH), [pane.barrier.name for pane in path.of(Pane)]) == (
        SIGHT,
        ["cabinet"],
    )


def test_an_idea_with_no_body_can_be_named():
    class Dream(Concept):
        pass

    class Dreams(Trait):
        def links(self, entity, path, retriever):
            return [Link(entity, Dream("flying"), "thought")]

    world = hall_world()
    world.trait(Dreams)
    world.verb("recall {dream}", name="recall", dream=in_sight(Dream))(
        lambda act, dream: act.tell("Ah, {dream}.")
    )
    sim = Simulation(world)
    assert sim.do("bubba", "recall flying").outcome == "refused"
    build(sim, "@trait bubba +dreams")
    assert sim.do("bubba", "recall flying").text == "Ah, flying."


def test_a_search_on_open_ground_never_meets_the_forest_that_it_does_not_want(field):
    build(field, "@scatter tree 40000 over field#990,990 field#1010,1010", "@spawn sword at field#1002,1002")
    asked = []
    counting = Retriever(tests=(lambda idea: asked.append(idea.number) or True,))
    assert len(list(search(field.find("bubba"), can_see(100) & counting & named("sword")))) == 1
    assert len([number for number in asked if number]) < 10
