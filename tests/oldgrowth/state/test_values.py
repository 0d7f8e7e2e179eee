import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oldgrowth import Entity, StateError
from oldgrowth.state.journal import check_key
from oldgrowth.state.positions import Position, check_name, parse_position
from oldgrowth.state.values import freeze, refreeze, same

texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))
scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts
)
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=12)


@given(values)
def test_a_value_reads_back_from_json_exactly_as_it_was_written(value):
    frozen = freeze(value)
    restored = refreeze(orjson.loads(orjson.dumps(frozen)))
    assert same(restored, value)
    assert repr(restored) == repr(frozen)


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    "value",
    [
        float("nan"),
        [float("inf")],
        2**63,
        -(2**63) - 1,
        "a\0b",
        "\ud800",
        {1: 2},
        {"\0": 1},
        {1},
        b"",
        object(),
        nested(33),
        "x" * 70_000,
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_what_json_would_change_or_postgres_reject_is_refused(value):
    with pytest.raises(StateError):
        freeze(value)


def test_a_frozen_value_cannot_be_changed_at_any_depth():
    frozen = freeze({"a": [{"b": 1}]})
    with pytest.raises(StateError):
        frozen["a"][0]["b"] = 2
    with pytest.raises(StateError):
        frozen.update(c=3)
    assert frozen == {"a": ({"b": 1},)}


def test_one_and_true_and_one_point_zero_all_differ():
    assert not any([same(1, True), same(1, 1.0), same([1], [True]), same({"a": 0}, {"a": False})])


@pytest.mark.parametrize("name", ["Bobo", "old oak", "old-oak_2", "Café", "森", "हिन्दी"])
def test_names_take_letters_of_any_script(name):
    assert check_name(name) == name


@pytest.mark.parametrize("name", ["", "a#b", "a$", "tree:1", "it's", " a", "a\n", "admin", "Admin", "x" * 65])
def test_illegal_names_are_refused(name):
    with pytest.raises(StateError):
        check_name(name)


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("bubba", Position("bubba")),
        ("field#1000,1001", Position("field", (1000, 1001, 0))),
        ("field#0,1048575,100", Position("field", (0, 1048575, 100))),
        ("old-oak#climbing", Position("old-oak", None, "climbing")),
    ],
)
def test_positions_read_and_print(text, position):
    assert parse_position(text) == position
    assert str(position) == text


@pytest.mark.parametrize(
    "text", ["", "#1,2", "f#", "f#1", "f#1048576,0", "f#-1,0", "f#1.5,2", "f#1,2,65536", "f#a#b"]
)
def test_bad_positions_are_refused(text):
    with pytest.raises(StateError):
        parse_position(text)


def test_no_key_of_state_can_be_hidden_by_a_member_of_its_entity():
    members = [name for name in dir(Entity) if not name.startswith("_")]
    assert "links" in members
    for name in members:
        with pytest.raises(StateError, match=f"{name} is not a key"):
            check_key(name)
