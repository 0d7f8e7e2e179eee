import pytest

from tests.support import build


def test_values_are_json_spaces_and_all_or_bare_words(field):
    build(
        field,
        '@spawn box as old chest at field#1,2,3 colour=dark red marks={"a": [1, 2.5]} weight=7 note="x y=z" age=12 years',
    )
    chest = field.find("old chest")
    assert (chest.colour, chest.marks, chest.weight, chest.note, chest.age) == (
        "dark red",
        {"a": (1, 2.5)},
        7,
        "x y=z",
        "12 years",
    )
    build(field, '@set "old chest" weight=8', '@move "old chest" bubba')
    assert (chest.weight, str(chest.position)) == (8, "bubba")
    build(field, "@destroy old chest")
    assert not chest.exists


def test_instances_are_named_by_kind_and_number_and_a_number_is_never_used_again(field):
    build(field, "@spawn ball at bubba")
    first = field.all("ball")[0]
    assert first.name == f"ball:{first.number}"
    build(field, f"@destroy {first.name}", "@spawn ball at bubba")
    assert field.all("ball")[0].number == first.number + 1


def test_what_a_destroyed_thing_held_is_left_behind(field):
    build(field, "@spawn box as crate at field#5,5", "@spawn ball as orb at crate", "@destroy crate")
    assert str(field.find("orb").position) == "field#5,5"


def test_only_builders_build_and_only_the_operator_makes_them(field):
    assert field.do("bubba", "@spawn tree").text == "Only a builder can do that."
    build(field, "@set bubba roles=builder")
    assert field.do("bubba", "@spawn tree").heard == {"alice": "A tree appears."}
    assert field.do("bubba", "@set alice roles=admin").outcome == "refused"


def test_an_exit_is_dug_both_ways_and_only_once(field):
    build(field, "@spawn room as hall", "@spawn room as attic", "@exit hall u attic")
    assert (field.find("hall").exits, field.find("attic").exits) == ({"up": "attic"}, {"down": "hall"})
    assert field.do("admin", "@exit hall up attic").outcome == "refused"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("@spawn tre at field#1,1", "Did you mean 'tree'?"),
        ("@spawn tree", "say where"),
        ("@spawn tree at field", "say where"),
        ("@spawn tree at moor#1,1", "nothing named 'moor'"),
        ("@spawn tree at field#1048576,0", "outside the world"),
        ("@spawn tree at bubba#1,1", "no coordinates"),
        ("@spawn tree as bubba at field#1,1", "is taken"),
        ("@spawn tree as admin at field#1,1", "reserved"),
        ("@spawn tree as a$b at field#1,1", "not a legal name"),
        ("@spawn tree at field#1,1 height=-1", "cannot be negative"),
        ("@spawn tree at field#1,1 height=tall", "must be a number"),
        ("@spawn tree at field#1,1 height=NaN", "NaN"),
        ("@spawn tree at field#1,1 height=1e999", "not a JSON number"),
        ("@spawn tree at field#1,1 name=x", "not a key"),
        ("@spawn player as Bubba at field#1,1", "by case"),
        ("@set buba x=1", "Did you mean 'bubba'?"),
        ("@spawn tree at field#1,1 leaves_behind=stmp", "Did you mean 'stump'?"),
        ("@set bubba", "Try '@set"),
        ("@set bubba x=[1,", "not valid JSON"),
        ('@set bubba x="\\u0000"', "U+0000"),
        ("@set bubba adjectives=[1]", "list of words"),
        ("@set bubba x=" + "[" * 50 + "]" * 50, "nested"),
        ("@set admin seed=1", "admin zone"),
        ("@move crate orb", "inside itself"),
        ("@destroy field", "not empty"),
        ("@scatter tree 0 over field#0,0 field#9,9", "from 1 to"),
        ("@scatter tree 99999999999 over field#0,0 field#9,9", "from 1 to"),
        ("@scatter tree 20000 over field#0,0 field#9,9", "widen the area"),
        ("@scatter tree many over field#0,0 field#9,9", "Try '@scatter"),
        ("@trait crate +flying", "no trait 'flying'"),
    ],
)
def test_a_builders_mistake_is_refused_with_its_cause_and_changes_nothing(field, line, complaint):
    build(field, "@spawn box as crate at field#5,5", "@spawn ball as orb at crate")
    digest, result = field.digest, field.do("admin", line)
    assert (result.outcome, field.digest) == ("refused", digest)
    assert complaint in result.text


def test_a_trait_is_refused_while_one_of_its_keys_holds_nonsense(field):
    build(field, "@spawn ball as it at field#5,5 fuel_ticks=plenty")
    assert field.do("admin", "@trait it +burning").text == "fuel_ticks must be a number."
