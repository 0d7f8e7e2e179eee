"""What a line is taken to mean."""

import pytest

from tests.support import build


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("whisper bob do not talk to cleo", "do not talk to cleo"),
        ("whisper to bob cleo is listening", "cleo is listening"),
        ('whisper "not to cleo" to bob', "not to cleo"),
        ("tell Bob, hi", "hi"),
        ("tell bob: give it to cleo", "give it to cleo"),
    ],
)
def test_private_words_reach_only_the_one_who_was_named(meadow, line, words):
    heard = meadow().do("ann", line).heard
    assert f'"{words}"' in heard["bob"]
    assert words not in heard.get("cleo", "")


def test_a_whisper_to_a_misspelt_name_reaches_nobody(meadow):
    result = meadow().do("ann", "whisper bbo do not tell this to cleo")
    assert result.outcome != "done" and not any(result.heard.values())


@pytest.mark.parametrize(
    ("line", "arrows", "swords"),
    [
        ("get 3 arrows", 3, 0),
        ("get two arrows", 2, 0),
        ("get all.arrow", 5, 0),
        ("get third arrow", 1, 0),
        ("get 3.arrow", 1, 0),
        ("get sword and arrow", 1, 1),
        ("get 2 arrows, the sword", 2, 1),
        ("get all but sword", 5, 0),
    ],
)
def test_counts_and_lists(meadow, line, arrows, swords):
    world = meadow()
    build(world, *[f"@spawn {kind} at field#1000,1000" for kind in ["arrow"] * 5 + ["sword"]])
    assert world.do("ann", line).outcome == "done"
    held = [thing.kind for thing in world.find("ann").contents]
    assert (held.count("arrow"), held.count("sword")) == (arrows, swords)


@pytest.mark.parametrize(
    ("title", "typed"),
    [
        ("Grimsby, the Bold", "grimsby"),
        ("Grimsby, the Bold", "Grimsby, the Bold"),
        ("épée", "epee"),
        ("Salt and Pepper", "salt and pepper"),
        ("Jack-in-the-Box", "jack in the box"),
        ("Mr. O'Neil", "mr oneil"),
        ("Letter from Home", "letter from home"),
    ],
)
def test_a_name_is_found_as_people_type_it(meadow, title, typed):
    world = meadow(f"world.thing('ball', 'it1', at='field#1000,1000', title={title!r})")
    world.do("ann", f"get {typed}")
    assert world.find("it1").holder.name == "ann"


def test_a_verb_prefers_the_thing_that_makes_sense(meadow):
    world = meadow()
    build(
        world, "@spawn torch as lying at field#1000,1000 lit=false", "@spawn torch as held at ann lit=false"
    )
    world.do("ann", "light torch")
    assert (world.find("held").lit, world.find("lying").lit) == (True, False)


@pytest.mark.parametrize(
    ("line", "heard"),
    [
        ('"hello', 'Ann says, "hello"'),
        ("'hello", 'Ann says, "hello"'),
        (":waves", "Ann waves"),
        ("emote 's hat falls off", "Ann's hat falls off"),
        ("smile", "Ann smiles"),
    ],
)
def test_speech_and_poses(meadow, line, heard):
    assert heard in meadow().do("ann", line).heard["bob"]


def test_a_guess_is_offered_only_when_it_is_near(meadow):
    world = meadow()
    assert "'inventory'" in world.do("ann", "invetory").text
    assert "Did you mean" not in world.do("ann", "frobnicate").text


RULES = """
@world.verb("chant {words}", words=Text())
def chant(act, words):
    "Raise your voice."
    act.tell("You chant {words}.")

@chant.validate
def is_a_psalm(act, words):
    if words != "psalms":
        raise NotMeant("That is no chant.")

world.synonym("intone {words}", "chant {words}")
world.hint("levitate", "Only the abbot can.")
world.help_page("abbey|monks", "Matins is at three.", ["chant"])
"""


def test_a_world_adds_synonyms_hints_and_pages_of_help(meadow):
    world = meadow(RULES)
    assert world.do("ann", "intone psalms").text == "You chant psalms."
    assert world.do("ann", "chant shanties").text == "That is no chant."
    assert world.do("ann", "levitate now").text == "Only the abbot can."
    assert "abbey" in world.do("ann", "help").text
    page = world.do("ann", "help monks").text
    assert "Matins is at three." in page and "Raise your voice." in page


def test_a_whisper_that_may_be_about_the_first_name_asks_who_it_is_for(meadow):
    world = meadow()
    asked = world.do("ann", "whisper Cleo is a fool to Bob")
    assert asked.text == "Which do you mean, Cleo or Bob?" and not any(asked.heard.values())
    heard = world.do("ann", "bob").heard
    assert '"Cleo is a fool"' in heard["bob"] and "fool" not in heard["cleo"]


def test_a_near_thing_beats_a_far_one_that_has_just_that_name(meadow):
    world = meadow("world.kind('oak', extends='tree', aliases=['tree'])")
    build(world, "@spawn oak at field#1040,1000", "@spawn tree at field#1150,1000")
    assert world.do("ann", "x tree").text.startswith("An oak")
