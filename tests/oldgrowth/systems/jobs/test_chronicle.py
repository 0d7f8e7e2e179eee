import pytest

from oldgrowth import days
from tests.oldgrowth.systems.jobs.village import ANN, FARM, GATHER, job


def feat(name, importance, longevity, *headlines):
    papers = "".join(f'<newspaper headline="{headline}"/>' for headline in headlines or [name])
    event = f'<event importance="{importance}" longevity="{longevity}">{papers}</event>'
    return job(name, event, steps='<wait ticks="1"/>', heading='posted="1"')


def happen(town, *names):
    town.build(*(f"@post {name}" for name in names))
    town.wait(40)


def headlines(town):
    blocks = town.do("bubba", "read newspaper").text.split("\n\n")[1:]
    return [block.splitlines()[0] for block in blocks if not block.startswith("To the Editor")]


def test_berry_picking_makes_the_page_once_and_only_on_a_quiet_day(village):
    town = village(
        GATHER + feat("Flood", 8, 1),
        *FARM,
        ANN,
        "berry_bush at field#1030,1000",
        "citizen at field#1000,1000",
    )
    assert headlines(town) == ["Nothing Has Happened"]
    town.wait(days(1))
    assert len(town.all("berries")) >= 10
    assert len(headlines(town)) == 1 and "Strips berry bush" in headlines(town)[0]
    town.build("@post Flood")
    town.wait(220)
    assert headlines(town) == ["Flood"]


def test_stories_are_ranked_by_importance_and_fade_by_longevity(village):
    town = village(feat("Comet", 9, 1) + feat("Treaty", 6, 10) + feat("Fair", 4, 2), ANN)
    happen(town, "Fair", "Comet", "Treaty")
    assert headlines(town) == ["Comet", "Treaty", "Fair"]
    town.wait(days(1) // 2)
    assert headlines(town) == ["Treaty", "Comet", "Fair"]
    town.wait(days(2))
    assert headlines(town) == ["Treaty"]
    town.wait(days(8))
    assert headlines(town) == ["Nothing Has Happened"]


def test_a_job_uses_all_of_its_headlines_before_any_again(village):
    town, leads = village(feat("Duel", 3, 1, "[CITIZEN] Wins", "[CITIZEN] Loses", "Draw"), ANN), []
    for _ in range(6):
        happen(town, "Duel")
        leads += headlines(town)
    assert sorted(leads[:3]) == ["Ann Loses", "Ann Wins", "Draw"] and leads[3:] == leads[:3]


def test_a_name_is_printed_as_it_is_whatever_it_looks_like(village):
    town = village(GATHER, *FARM, f'{ANN} title="{{actor}} #TAG bush# [CITIZEN]"')
    town.wait(220)
    page = town.do("bubba", "newspaper").text
    assert "{actor} #TAG bush# [CITIZEN] Strips berry bush" in page
    assert "about {actor} #TAG bush# [CITIZEN]. " in page.split("To the Editor")[1]


def test_a_players_deed_is_news_and_one_that_failed_or_was_only_supposed_is_not(village):
    town = village(job("Rest"), "tree at field#1001,1000")
    assert town.do("bubba", "fell boulder").outcome == "refused"
    with town.supposing():
        town.do("bubba", "fell tree")
    assert headlines(town) == ["Nothing Has Happened"]
    town.do("bubba", "fell tree")
    assert "Bubba" in headlines(town)[0]


def test_a_killing_outranks_the_blows_and_names_the_dead(village):
    town = village(job("Rest"), f"{ANN} health=30")
    while town.find("ann"):
        town.do("bubba", "hit ann")
    assert headlines(town) == ["Ann Slain by Bubba", "Bubba Strikes Ann"]


def test_a_worlds_own_deed_replaces_the_stock_one(village):
    deed = '<deed verb="fell"><event><newspaper headline="[CITIZEN] v. #TAG tree#"/></event></deed>'
    town = village(deed, "tree at field#1001,1000 colour=red")
    town.do("bubba", "fell tree")
    assert headlines(town) == ["Bubba v. red tree"]


@pytest.mark.parametrize(
    ("form", "noun", "subject"),
    [("poem", "poem", "on Ann and a berry bush"), ("art", "art", "Ann in a berry bush")],
)
def test_a_remembered_event_becomes_a_lasting_work_that_a_player_can_examine(village, form, noun, subject):
    steps = f'<use verb="compose" form="{form}" makes="it"/><drop tag="it"/>'
    muse = job("Muse", f'<requires_memory form="{form}"/>', steps=steps)
    town = village(GATHER + muse, *FARM, ANN, "citizen as bob at field#1001,1000 jobs=Muse")
    assert "invalid: nothing fresh is remembered" in town.thoughts("bob")
    town.wait(220)
    town.build("@destroy ann")
    town.wait(days(30))
    text = town.do("bubba", f"examine {noun}").text
    assert "by Bob" in text and subject in text and "thorns" in text
    assert len(town.all("poem") + town.all("artwork")) == 1
