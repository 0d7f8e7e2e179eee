import pytest


@pytest.fixture
def balls(house):
    return house.spawn(
        "ball as one at hall colour=red",
        "ball as two at hall colour=green",
        "ball as three at hall colour=green",
    )


@pytest.mark.parametrize("answer", ["green", "the green one", "green ball", "2", "Second"])
def test_which_ball_and_the_answer_understood(balls, answer):
    assert balls.refused("get ball").text == "Which ball, the red or the green?"
    assert balls.text(answer) == "You pick up the green ball."


def test_a_question_lapses_when_something_else_is_typed(balls):
    balls.refused("get ball")
    balls.does("look")
    assert "don't know that command" in balls.refused("green").text


def test_two_questions_in_a_row(balls):
    balls.spawn("box as small at hall adjectives=small", "box as big at hall adjectives=big").does(
        "get all balls"
    )
    assert [balls.text(line) for line in ("put ball in box", "red", "big")] == [
        "Which ball, the red or the green?",
        "Which box, the small or the big?",
        "You put the red ball in the big box.",
    ]


@pytest.mark.parametrize(
    ("phrase", "name"),
    [("second ball", "two"), ("2.ball", "two"), ("the 3rd ball", "three"), ("2.green ball", "three")],
)
def test_ordinals(balls, phrase, name):
    balls.does(f"get {phrase}")
    assert balls.where(name) == "bubba"


def test_an_ordinal_past_the_end(balls):
    assert balls.refused("get fourth ball").text == "There are not so many as that."


def test_it_is_the_last_thing_named_by_that_player_while_they_can_perceive_it(balls):
    balls.refused("get it")
    balls.does("examine red ball")
    balls.does("get green ball", actor="alice")
    balls.does("get it", "drop it")
    assert balls.text("say get it all") == 'You say, "get it all"'
    balls.does("north")
    assert balls.refused("get it").text == "You don't see that here."


def test_all_takes_what_can_be_taken_one_deed_at_a_time(balls):
    balls.spawn("boulder at hall", "box as crate at hall capacity=1", "sword as blade at crate weight=0")
    assert len(balls.does("get all").text.splitlines()) == 4
    assert (
        balls.does("put all in box").text.splitlines()[-1]
        == "There is no room for the green ball in the box."
    )
    balls.does("drop all", "get all green from box")
    assert [thing.name for thing in balls.find("bubba").contents] == ["two"]
    balls.refused("drop all", actor="alice")


def test_a_typo_in_a_name_gets_a_suggestion_only_from_what_can_be_seen(house):
    house.spawn("sword at hall", "shovel at attic")
    assert house.refused("get swrod").text == "You see no 'swrod' here. Did you mean 'sword'?"
    assert house.refused("get shovle").text == "You see no 'shovle' here."


def test_even_an_exact_name_or_number_finds_only_what_is_perceived(house):
    house.spawn("sword as blade at attic")
    for phrase in ("blade", f"#{house.find('blade').number}"):
        house.refused(f"examine {phrase}")
