import pytest

from oldgrowth import hours
from tests.oldgrowth.systems.jobs.village import ANN, FARM, GATHER, job

EAT = job(
    "Eat",
    '<requires_item type="food" tag="meal"/>',
    utility=-20,
    terms='<need name="hunger"/>',
    steps='<eat tag="meal"/>',
    heading='personal="1" mandatory_eval="1"',
)


def test_berries_go_from_bush_to_barn_by_the_players_own_verbs(village):
    town = village(GATHER, *FARM, ANN)
    town.do("bubba", "look")
    assert "Ann gathers a handful of berries" in town.wait(150).heard["bubba"]
    assert "Just now: Out gathering." in town.do("bubba", "look ann").text
    town.wait(70)
    assert town.kinds_in("barn") == ["berries"]
    assert [verb for verb in town.verbs() if verb != "work"] == ["begin", "harvest", "put", "begin"]


def test_a_bush_is_picked_clean_and_grows_again(village):
    town = village(job("Rest"), "berry_bush at field#1001,1000")
    assert [town.do("bubba", "pick bush").outcome for _ in range(6)] == ["done"] * 5 + ["refused"]
    town.wait(hours(8))
    assert [town.do("bubba", "pick bush").outcome for _ in range(3)] == ["done"] * 2 + ["refused"]


WOODCUT = job(
    "Woodcut",
    '<requires_item trait="chops" tag="axe"/><requires_item kind="tree" tag="tree"/><requires_stockpile tag="pile"/>',
    steps="""<carry tag="axe"/> <walk_to tag="tree"/> <use verb="fell" tag="tree" ticks="5"/>
        <use line="cut up #TAG tree#" makes="logs"/> <carry tag="logs"/> <walk_to tag="pile"/>
        <drop_item_in_stockpile tag="pile" item="logs"/> <drop tag="axe"/>""",
)
WOODS = (
    "axe as axe at field#1030,1000",
    "tree as oak at field#1030,1050",
    "stockpile as pile at field#990,1000",
)


def test_a_woodcutter_fetches_an_axe_and_leaves_a_real_stump(village):
    town = village(WOODCUT, ANN, *WOODS)
    town.wait(60)
    assert [str(stump.position) for stump in town.all("stump")] == ["field#1030,1050"]
    assert town.kinds_in("pile") == ["log"] * 3
    assert (town.kinds_in("ann"), town.find("axe").get("claimed_by")) == ([], None)


def test_a_worlds_offer_binds_a_citizen_as_it_does_a_player(village):
    rules = """
        @world.trait
        class Sacred(Trait):
            pass

        @world.offer("fell", Sacred)
        def spare(act, tree):
            raise Refusal("The axe will not bite.")
    """
    town = village(WOODCUT, ANN, *WOODS, rules=rules)
    town.build("@trait oak +sacred")
    assert town.job_after(hours(3)) == ""
    assert town.verbs("refused") == ["fell"]  # and it does not keep trying
    assert (town.find("oak").kind, town.find("oak").get("claimed_by")) == ("tree", None)
    assert town.kinds_in("ann") == ["axe"]


def test_making_uses_up_the_ingredients(village):
    steps = '<carry tag="wood"/><make kind="chair" from="wood" makes="it"/><drop tag="it"/>'
    logs = [f"log at field#{x},1000" for x in (1010, 1060, 1200)]
    town = village(job("Join", '<requires_item kind="log" amount="2" tag="wood"/>', steps=steps), ANN, *logs)
    town.wait(60)
    assert (len(town.all("chair")), [str(log.position) for log in town.all("log")]) == (
        1,
        ["field#1200,1000"],
    )
    assert "only 1 of 2 unclaimed log" in town.thoughts()


def test_sleep_and_water_relieve_their_needs(village):
    steps = '<sleep hours="1.5"/><relieve need="thirst" amount="30"/><wait ticks="99"/>'
    town = village(job("Rest", steps=steps), f"{ANN} fatigue=90 thirst=50")
    town.wait(90)
    assert "fatigue 95" in town.thoughts()
    town.wait(1)
    assert "(fatigue 0, hunger 3, thirst 22)" in town.thoughts()


def test_a_need_that_a_builder_sets_starts_from_that_value(village):
    town = village(job("Rest"), ANN)
    town.wait(hours(12))
    town.build("@set ann hunger=0 thirst=10")
    assert "(fatigue 40, hunger 0, thirst 10)" in town.thoughts()


@pytest.mark.parametrize(("mandatory", "verbs"), [("1", ["eat"]), ("0", [])])
def test_hunger_interrupts_only_if_eating_is_mandatory_and_has_become_more_useful(village, mandatory, verbs):
    xml = GATHER.replace('<wait ticks="100"', '<wait ticks="5000"') + EAT.replace(
        'eval="1"', f'eval="{mandatory}"'
    )
    town = village(xml, *FARM, ANN)
    town.wait(hours(19))
    assert (town.kinds_in("ann"), town.verbs().count("begin")) == (["berries"], 1)
    town.wait(hours(2))
    assert [verb for verb in town.verbs() if verb == "eat"] == verbs


def test_two_mandatory_jobs_that_rise_together_do_not_keep_interrupting_each_other(village):
    both = {"terms": '<need name="hunger"/>', "heading": 'personal="1" mandatory_eval="1"'}
    town = village(job("Fret", **both) + job("Pace", **both), ANN)
    town.wait(400)
    assert town.verbs() == ["begin"]


def alarmed_by(cause):
    inner = f'<requires_alarm cause="{cause}" tag="who"/>'
    return job("Panic", inner, 99, '<announce text="[CITIZEN] glares at #TAG who#."/><wait ticks="50"/>')


@pytest.mark.parametrize(
    ("cause", "actor", "line", "seen"),
    [
        ("blow", "bubba", "hit ann", "Ann glares at Bubba."),
        ("heat", "admin", "@trait ann +burning", "Ann glares at Ann."),
        ("shout", "bubba", "shout wolf", "Ann glares at Bubba."),
    ],
)
def test_an_alarm_interrupts_releases_the_claim_and_loses_nothing(village, cause, actor, line, seen):
    town = village(GATHER + alarmed_by(cause), *FARM, ANN, "berry_bush at field#970,1000")
    town.do("bubba", "look")
    town.wait(150)
    town.build(f"@move bubba {town.find('ann').position}")
    assert town.find("bush").claimed_by == "ann"
    town.do(actor, line)
    assert seen in town.wait(3).heard["bubba"]
    assert (town.find("ann").job, town.find("bush").get("claimed_by")) == ("Panic", None)
    assert town.kinds_in("ann") == ["berries"]
    town.wait(270)
    assert town.kinds_in("barn") == ["berries"] * 2


@pytest.mark.parametrize("line", ["@destroy barn", "@set barn holds=0", "@set barn open=false"])
def test_a_job_that_has_become_impossible_releases_its_claims(village, line):
    town = village(GATHER, *FARM, ANN)
    town.wait(150)
    town.build(line)
    assert town.job_after(100) == ""
    assert (town.kinds_in("ann"), town.find("bush").get("claimed_by")) == (["berries"], None)


def test_a_citizen_does_not_chase_a_player_who_took_its_dinner(village):
    town = village(EAT, "food as pie at field#1001,1000", "citizen as ann at field#1500,1000")
    assert town.job_after(1) == "Eat"
    assert town.do("bubba", "get pie").outcome == "done"
    assert town.job_after(30) == ""
    assert town.find("pie").holder.name == "bubba"


@pytest.mark.parametrize("line", ["@destroy ann", "@trait ann -citizen"])
def test_a_claim_ends_with_its_maker(village, line):
    town = village(GATHER, *FARM, ANN, "citizen as bob at field#1000,1000")
    assert town.job_after(10, "bob") == ""
    town.build(line)
    assert town.job_after(35, "bob") == "Gather"


def test_a_job_of_many_verbs_and_no_waits_is_spread_over_ticks(village):
    town = village(job("Mint", steps='<make kind="ball"/>' * 40, heading='cooldown_hours="9"'), ANN)
    town.wait(20)
    assert (len(town.all("ball")), town.verbs("error")) == (40, [])


def test_a_citizen_walks_round_a_wall_and_passes_over_what_it_cannot_reach(village):
    town = village(GATHER, *FARM, ANN, "berry_bush as far at field#1100,1000")
    town.build("@paint lake over field#1012,992 field#1028,1008")
    town.spawn("wall at field#1050,1000 width=1 depth=60")
    town.wait(250)
    assert (town.find("bush").stock, town.find("far").stock) == (5, 4)
    assert town.kinds_in("barn") == ["berries"]


@pytest.mark.parametrize(
    ("step", "seen"),
    [
        ('<use verb="say" words="I am [CITIZEN]"/>', '"I am Ann"'),
        ('<use line="emote waves at the #TAG it#"/>', "Ann waves at the ball"),
        ('<use line="get #TAG it#"/>', "Ann picks up the ball"),
    ],
)
def test_use_fills_in_words_and_things(village, step, seen):
    xml = job("Act", '<requires_item kind="ball" tag="it"/>', steps=step, heading='cooldown_hours="1"')
    town = village(xml, ANN, "ball at field#1001,1000")
    town.do("bubba", "look")
    assert seen in town.wait(2).heard["bubba"]
