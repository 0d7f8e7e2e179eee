from oldgrowth.builtin.menus import GAP, first_words, menu_of_all, menu_of_thing
from oldgrowth.testing import Simulation
from tests.support import build


def menu(world, name, player="ann"):
    engine = world._engine
    return {entry.label: entry for entry in menu_of_thing(engine.find(player), engine.find(name).number)}


def likeliest(world, name):
    return {label for label, entry in menu(world, name).items() if not entry.group}


def test_a_thing_offers_the_verbs_of_its_traits_and_of_where_it_is(meadow):
    world = meadow()
    build(world, "@spawn tree as elm at field#1000,1040", "@spawn ball as toy at field#1000,1001")
    assert (
        {"fell", "climb", "examine", "go to"} <= likeliest(world, "elm") - {"get"} == likeliest(world, "elm")
    )
    assert menu(world, "elm")["fell"].first.startswith("go to #")
    assert "get" in likeliest(world, "toy") and "drop" not in menu(world, "toy")
    assert world.do("ann", menu(world, "toy")["get"].line).outcome == "done"
    assert "drop" in likeliest(world, "toy") and not {"get", "go to"} & menu(world, "toy").keys()
    assert menu(world, "toy")[f"give to {GAP}"].line == f"give ball to {GAP}"
    assert menu(world, "bob")["hug"].group == "more"


def test_a_worlds_own_verbs_are_offered_but_not_those_of_a_role_that_one_lacks(meadow):
    world = meadow("""
        @world.verb("polish {thing}", thing=within_reach())
        def polish(act, thing): ...

        @world.verb("pray")
        def pray(act): ...

        @world.verb("smite {thing}", thing=in_sight(), role="admin")
        def smite(act, thing): ...
    """)
    ann = world._engine.find("ann")
    assert "polish" in likeliest(world, "bob") and "smite" not in (*menu(world, "bob"), *first_words(ann))
    assert "pray" in [entry.line for entry in menu_of_all(ann)]
    build(world, "@grant ann admin")
    assert "smite" in menu(world, "bob") and "smite" in first_words(ann)


def test_in_woodland_no_entry_of_any_menu_is_misunderstood_or_crashes():
    world = Simulation("woodland")
    world.connect("ann")
    ann, tried = world._engine.find("ann"), 0
    for move in ("look", "@move ann square"):
        world.do("admin", move)
        seen = [world._engine.find(name) for name in world.do("ann", "look").seen]
        things = {thing.kind: thing for thing in [*seen, *ann.contents]}.values()
        for entry in [
            *menu_of_all(ann),
            *(each for thing in things for each in menu_of_thing(ann, thing.number)),
        ]:
            if GAP not in entry.line and not entry.first:
                with world.supposing():
                    said = world.do("ann", entry.line).text
                assert "don't know" not in said and "You see no '#" not in said, entry
                tried += 1
    assert tried > 500
