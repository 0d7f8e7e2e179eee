import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oldgrowth.language.english import counted, indefinite, with_s
from oldgrowth.language.plain import plain_line
from oldgrowth.testing import Simulation
from tests.support import build

HERE = "at field#1000,1000"


@pytest.mark.parametrize(
    "line",
    [
        "get brass bell",
        "GET  the   Old BRASS bell",
        "take bell",
        "pick up a bell",
        "pick old up",
        "get tenor",
    ],
)
def test_a_thing_is_found_by_its_kind_its_adjectives_or_its_name_in_any_case(field, line):
    build(field, f'@spawn ball as tenor {HERE} noun=bell adjectives=["old", "brass"]')
    assert field.do("bubba", line).text == "You pick up the old brass bell."


def test_a_fragment_of_a_word_finds_nothing(field):
    build(field, f"@spawn sword {HERE}")
    assert field.do("bubba", "get swo").outcome == "refused"


def test_each_choice_offered_when_typed_back_finds_that_very_thing(field):
    build(field, f"@spawn box {HERE} colour=red", *[f"@spawn ball {HERE} noun=block colour=red"] * 2)
    build(field, f"@spawn box {HERE} colour=red adjectives=big")
    question = field.do("bubba", "look red").text
    choices = re.findall(r"the ([\w ]+?)(?:,| or|\?)", question)
    assert choices == ["red box", "red block", "big red box"]
    for choice in choices:
        assert field.do("bubba", f"look {choice}").text.startswith(f"A {choice}.")


def test_a_thing_can_always_be_named_exactly(field):
    build(field, "@scatter ball 3 over field#1000,1000 field#1000,1000")
    last = field.all("ball")[-1]
    field.do("bubba", f"get {last.name}")
    assert last.holder.name == "bubba"


def test_a_line_that_fits_no_verb_gets_a_hint_and_is_never_repeated(field):
    assert field.do("bubba", "lok").text == "I don't know that command. Did you mean 'look'?"
    assert "hunter2" not in field.do("bubba", "connect bubba hunter2").text
    assert field.do("bubba", "drop").text == "Try 'drop THING'."


def test_an_enormous_line_gets_one_refusal(field):
    assert "too long" in field.do("bubba", "say " + "x" * 10_000).text


@pytest.mark.parametrize("words", ["{actor}", "{0} {} {x.__class__} }{", "%s %(a)s", "|r|/ $(rm) <b>"])
def test_what_a_player_says_is_never_read_as_a_template(field, words):
    assert field.do("bubba", f"say {words}").heard == {"alice": f'Bubba says, "{words}"'}


def test_escape_codes_and_line_breaks_do_not_reach_a_listener(field):
    heard = field.do("bubba", "say a\x1b[2Jb\x00c\r\nAdmin says\u2028d\x9b31m\u202ee\x1b]0;title\x07").heard
    assert heard == {"alice": 'Bubba says, "abc  Admin says de"'}


def test_escape_codes_in_state_do_not_reach_a_reader_either(field):
    build(field, f'@spawn ball {HERE} colour="\\u001b[31mred\\nfake" description="\\u001b[2Jplain"')
    assert field.do("bubba", "examine ball").text == "A red fake ball.\nplain"


@given(st.text())
def test_a_plain_line_is_one_line_with_no_controls(text):
    line = plain_line(text)
    assert len(line.splitlines()) <= 1
    assert not re.search(r"[\x00-\x1f\x7f-\x9f]", line)


def test_no_line_crashes_a_rule():
    world = Simulation("woodland")
    world.do("bubba", "look")
    build(world, '@set bubba roles=["builder"]')
    verbs = sorted(world._engine.scope.rulebook.grammar)
    pieces = [
        "tree",
        "axe",
        "me",
        "gate",
        "forest",
        "to",
        "at",
        "as",
        "up",
        "in",
        "from",
        "all",
        "it",
        "north",
        "-1",
        "9" * 30,
    ]
    pieces += [
        "forest#5000,4990",
        "#",
        "=",
        "a=",
        "height=",
        "x=[",
        '"',
        "{}",
        "1e999",
        "İ",
        "²",
        "tree:9",
        "bubba",
        "over",
    ]

    @given(st.sampled_from(verbs), st.lists(st.sampled_from(pieces) | st.text(max_size=5), max_size=5))
    def check(verb, words):
        assert world.do("bubba", " ".join([verb, *words])).outcome in ("done", "refused")

    for _ in range(3):
        check()


def test_articles_and_plurals():
    assert [indefinite(word) for word in ("axe", "log", "unicorn", "hour")] == [
        "an axe",
        "a log",
        "a unicorn",
        "an hour",
    ]
    assert [with_s(word) for word in ("box", "torch", "berry", "key")] == [
        "boxes",
        "torches",
        "berries",
        "keys",
    ]
    assert [counted(n, "log", "logs") for n in (1, 3, 1200)] == ["a log", "three logs", "1,200 logs"]
