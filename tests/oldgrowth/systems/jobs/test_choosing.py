import random
from math import dist

import pytest

from oldgrowth import hours
from tests.oldgrowth.systems.jobs.village import ANN, FARM, GATHER, job


def test_a_job_with_missing_resources_is_invalid_until_they_come(village):
    town = village(GATHER, ANN, FARM[0], "stockpile at field#990,1000 type=timber")
    assert town.job_after(40) == ""
    assert "Gather: invalid: no food stockpile with room" in town.thoughts()
    assert town.verbs() == []
    town.spawn("stockpile at field#980,1000")  # one with no type takes anything
    assert town.job_after(30) == "Gather"


def test_a_negative_utility_still_beats_doing_nothing(village):
    assert village(job("Worse", utility=-90) + job("Bad", utility=-50), ANN).job_after(1) == "Bad"


def test_the_dispatcher_offers_only_what_is_on_the_whitelist_and_personal_jobs_need_no_place_on_it(village):
    xml = (
        job("Rule", utility=90) + job("Sweep Up", utility=10) + job("Nap", utility=5, heading='personal="1"')
    )
    town = village(xml, f"{ANN} jobs=sweep up", "citizen as bob at field#5,5 jobs=[]")
    assert (town.job_after(1), town.find("bob").job) == ("Sweep Up", "Nap")
    assert "Rule: invalid: not on its whitelist" in town.thoughts()
    assert "Did you mean 'Rule'?" in town.do("admin", "@set ann jobs=Rulle").text


@pytest.mark.parametrize(("hunger", "chosen"), [(20, "Work"), (60, "Eat")])
def test_the_offer_is_weighed_against_personal_jobs(village, hunger, chosen):
    eat = job("Eat", utility=0, terms='<need name="hunger"/>', heading='personal="1"')
    assert village(job("Work", utility=40) + eat, f"{ANN} hunger={hunger}").job_after(1) == chosen


@pytest.mark.parametrize(
    ("taste", "personality", "drink"),
    [(1, "plain", "gin"), (10, "plain", "whisky"), (10, "lazy", "gin"), (1, '{"whisky": 3}', "whisky")],
)
def test_near_gin_or_better_whisky_goes_by_the_weights_and_the_drinker(village, taste, personality, drink):
    terms = f"""<quality tag="it" weight="{taste}"/> <distance_from tag="it" weight="-0.1"/>
        <distance_from tag="it" weight="-1" personality="lazy"/> <preference tag="it" weight="4"/>"""
    steps = '<walk_to tag="it"/><use verb="drink" tag="it"/><wait ticks="99"/>'
    town = village(
        job("Drink", '<requires_item kind="flask" tag="it"/>', terms=terms, steps=steps),
        "flask as gin at field#1010,1000 quality=1",
        "flask as whisky at field#1000,1100 quality=3",
        f"{ANN} personality={personality}",
    )
    town.wait(20)
    assert [flask.name for flask in town.all("flask") if flask.portions == 2] == [drink]


HAUL = job(
    "Haul",
    '<requires_item kind="ball" tag="ball"/><requires_stockpile tag="barn"/>',
    terms='<distance_from tag="ball" weight="-1"/><distance_between tag="ball" and="barn" weight="-2"/>',
)


@pytest.mark.parametrize("seed", range(5))
def test_the_combination_chosen_is_the_one_that_trying_them_all_would_find(village, seed):
    luck = random.Random(seed)
    balls, barns = ([(luck.randrange(800, 1200), luck.randrange(800, 1200)) for _ in range(8)] for _ in "ab")
    things = [
        f"{kind} at field#{x},{y}" for kind, at in (("ball", balls), ("stockpile", barns)) for x, y in at
    ]
    town = village(HAUL, ANN, *things)
    town.wait(1)
    best = max(1 - int(dist((1000, 1000), a)) - 2 * int(dist(a, b)) for a in balls for b in barns)
    assert town.find("ann").plan["utility"] == best


def test_a_far_resource_wins_if_it_lies_beside_its_partner(village):
    near = [f"ball at field#{990 - n},1000" for n in range(20)]
    town = village(HAUL, ANN, *near, "ball as far at field#1300,1000", "stockpile at field#1301,1000")
    town.wait(1)
    assert town.find("ann").tags["ball"] == ("far",)


def test_six_tags_over_many_thousands_of_things_take_one_each(village):
    wants = "".join(f'<requires_item kind="ball" tag="b{n}"/>' for n in range(6))
    chain = "".join(f'<distance_between tag="b{n}" and="b{n + 1}" weight="-1"/>' for n in range(5))
    town = village(job("Juggle", wants, terms=chain), ANN)
    town.build("@scatter ball 50000 over field#500,500 field#1500,1500")
    town.wait(1)
    assert len(set(town.find("ann").tags.values())) == 6


def test_two_tags_cannot_both_claim_the_only_thing(village):
    wants = '<requires_item kind="ball" tag="a"/><requires_item kind="ball" tag="b"/>'
    town = village(job("Juggle", wants), ANN, "ball at field#1001,1000")
    assert "invalid: two of its requirements want the same thing" in town.thoughts()


def test_a_crowd_that_decides_at_once_never_claims_the_same_bush(village):
    bushes = [f"berry_bush at field#{1020 + 3 * n},1000" for n in range(12)]
    town = village(GATHER, FARM[1], *bushes, *["citizen at field#1000,1000"] * 15)
    for ticks in (1, *[7] * 40):
        town.wait(ticks)
        claimed = [each.tags["bush"] for each in town.all("citizen") if each.job]
        assert len(claimed) == len(set(claimed))
        assert len(claimed) == 12 or town.tick > 200
    assert [event for event in town.events if event.outcome != "done"] == []


def test_a_decision_does_not_see_what_another_citizen_does_in_the_same_tick(village):
    ring = job("Ring", '<requires_personality name="ringer"/>', 9, steps='<make kind="ball"/>')
    chase = job("Chase", '<requires_item kind="ball" tag="it" shared="1"/>', 5)
    for names in (("ann", "bob"), ("bob", "ann")):
        town = village(ring + chase + job("Rest"), *(f"citizen as {name} at field#5,5" for name in names))
        town.build("@set bob personality=ringer")
        assert town.job_after(1) == "Rest"
        assert town.kinds_in("bob") == ["ball"]


def test_what_is_shut_away_or_in_other_hands_is_not_a_resource(village):
    town = village(
        job("Play", '<requires_item kind="ball" tag="it"/>'), ANN, "box as box at field#1003,1000 open=false"
    )
    town.do("bubba", "look")
    town.spawn("ball at box", "ball at bubba")
    assert "invalid: no unclaimed ball" in town.thoughts()
    town.build("@set box open=true")
    assert town.job_after(1) == "Play"


@pytest.mark.parametrize(
    ("requirement", "reason", "ticks"),
    [
        ('<requires_time from="22" until="3"/>', "the hour is not from 22 until 3", hours(14)),
        ('<requires_season name="summer winter"/>', "it is not summer or winter", hours(30 * 24 - 8)),
        ('<requires_need name="hunger" at_least="30"/>', "hunger is 0, under 30", hours(12)),
    ],
)
def test_a_condition_holds_from_its_moment(village, requirement, reason, ticks):
    town = village(job("Howl", requirement), ANN)
    assert f"Howl: invalid: {reason}" in town.thoughts()
    assert town.job_after(ticks - 1) == ""
    assert town.job_after(30) == "Howl"


def test_chance_is_drawn_once_a_day_and_a_cooldown_holds_a_job_back(village):
    town = village(
        job(
            "Gloat",
            '<requires_chance one_day_in="4"/>',
            steps='<wait ticks="1"/>',
            heading='cooldown_hours="24"',
        ),
        ANN,
    )
    town.wait(hours(24 * 80))
    assert 10 <= town.verbs().count("begin") <= 30


def test_think_shows_each_terms_score_and_changes_nothing(village):
    town = village(
        GATHER + job("Preen", '<requires_personality name="vain"/>', heading='personal="1"'), *FARM, ANN
    )
    digest = town.digest
    assert town.thoughts().splitlines() == [
        "Ann (fatigue 0, hunger 0, thirst 0) is idle.",
        "  Gather [offered]: utility 28 (bush = bush; barn = barn)",
        "         +30  base_job_utility",
        "          -2  distance_from bush",
        "  Preen [personal]: invalid: vain is not in its personality",
        "If idle, it would choose: Gather.",
    ]
    assert town.digest == digest
    assert town.do("bubba", "@think ann").outcome == town.do("admin", "@think barn").outcome == "refused"


BELL = job("Ring Bell", utility=1, heading='posted="1"', steps='<wait ticks="100"/>')


def test_a_posted_job_is_offered_first_and_done_once(village):
    town = village(BELL + job("Work", utility=50), ANN, "citizen as bob at field#5,5")
    assert town.do("bubba", "post ring bell").text == "Ring Bell is on the blackboard."
    assert "Waiting: Ring Bell (for Bubba)." in town.do("bubba", "blackboard").text
    assert (town.job_after(2), town.find("bob").job) == ("Ring Bell", "Work")
    assert town.job_after(110) == "Work"
    assert "Waiting: nothing." in town.do("bubba", "blackboard").text


def test_a_rule_can_post_and_an_interrupted_posting_goes_back(village):
    rules = """
        from oldgrowth.systems.jobs import post

        @world.verb("pray")
        def pray(act):
            post(act, "Ring Bell")
    """
    town = village(BELL, ANN, rules=rules)
    town.do("bubba", "pray")
    assert town.job_after(1) == "Ring Bell"
    town.do("bubba", "hit ann")
    assert town.job_after(1) == ""
    assert "Waiting: Ring Bell (for Bubba)." in town.do("bubba", "blackboard").text


def test_the_blackboard_refuses_what_is_unknown_personal_or_too_much(village):
    town = village(BELL + job("Nap", heading='personal="1"'))
    assert "Did you mean 'Ring Bell'?" in town.do("bubba", "post ring bel").text
    assert "personal" in town.do("bubba", "post nap").text
    assert [town.do("bubba", "post ring bell").outcome for _ in range(4)] == ["done"] * 3 + ["refused"]
    assert [town.do("admin", "@post Ring Bell").outcome for _ in range(62)] == ["done"] * 61 + ["refused"]


def test_only_its_poster_or_a_builder_can_take_a_posting_down(village):
    town = village(BELL)
    town.do("bubba", "post ring bell")
    town.do("bubba", "post ring bell")
    outcomes = [town.do(actor, "unpost ring bell").outcome for actor in ("alice", "bubba", "admin", "bubba")]
    assert outcomes == ["refused", "done", "done", "refused"]


@pytest.mark.parametrize(
    "state", ["hunger=101", "job=Gather", "personality=3", 'needs={"hunger": "x"}', "jobs=[1]"]
)
def test_a_builder_cannot_give_a_citizen_state_that_makes_no_sense(village, state):
    town = village(GATHER, ANN)
    assert town.do("admin", f"@set ann {state}").outcome == "refused"
    assert town.do("admin", f"@spawn citizen at field#1,1 {state}").outcome == "refused"


def test_a_patient_citizen_looks_round_less_often_but_sees_a_posting_as_soon(village):
    town = village(
        GATHER + BELL, f"{ANN} patience_ticks=600", "citizen as bob at field#5,5 patience_ticks=600", FARM[1]
    )
    town.wait(10)
    town.spawn(FARM[0])
    town.build("@set bob jobs=Ring Bell")
    assert town.job_after(500) == ""
    assert town.job_after(130) == "Gather"
    town.build("@post Ring Bell")
    assert town.job_after(30, "bob") == "Ring Bell"
