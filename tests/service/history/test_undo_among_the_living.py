"""Undo where animals, citizens, victims and bystanders have gone on with their lives."""

import asyncio
from pathlib import Path

import pytest

from service.history.cursor import Cursor
from service.history.selection import Selection
from service.history.undo import operations
from service.history.undo.choosing import choose

BLAZE = """
    admin: @set field weather=clear
    admin: @spawn tree as ash at field#1006,1001
    admin: @spawn tree as yew at field#1012,1001
    admin: @spawn torch at bubba
    admin: @spawn food at alice
    admin: @move alice field#1001,1001
    bubba: burn oak
"""


def undo(cli, *args):
    """Applies it, having checked that the preview says the same."""
    previewed, applied = cli.rows("undo", *args), cli.rows("undo", *args, "--apply")
    assert previewed == [{**row, "operation": None} for row in applied]
    return applied


def results(rows):
    return [row["result"] for row in rows]


def thing(cli, name):
    return cli.last("state", name)


def test_a_deer_that_heard_two_axes_keeps_no_tree_from_standing(grove):
    grove.play("""
        admin: @spawn tree as ash at field#1020,1000
        admin: @spawn deer as hart at field#1010,1000 roam_m=2
        admin: @move alice field#1019,1000
        bubba: fell oak
        wait 3
        alice: fell ash
        wait 3
    """)
    hart = thing(grove, "hart")
    assert results(undo(grove, "--actor", "bubba")) == ["undone"]
    assert [thing(grove, name)["kind"] for name in ("oak", "ash")] == ["tree", "fallen_tree"]
    assert thing(grove, "hart") == hart


def test_a_fire_goes_back_tree_by_tree_and_the_rest_once_the_way_is_clear(grove):
    oak = thing(grove, "oak")
    grove.play(
        BLAZE
        + "    wait 60\n    alice: eat food\n    admin: @move alice field#1006,1002\n    alice: pull stump"
    )
    pulling, health = grove.head(), thing(grove, "alice")["state"]["health"]
    assert len(grove.rows("state", "--kind", "stump")) == 2
    (verdict,) = undo(grove, "--actor", "bubba")
    (left,) = [each for each in verdict["left"] if each["conflict"]]
    assert (verdict["result"], left["by"], left["event"]) == ("undone", "alice", pulling)
    assert f"undo event {pulling}" in left["reason"]
    assert sorted(grove.column("name", "state", "--kind", "tree")) == ["elm", "oak", "yew"]
    assert (thing(grove, "oak"), thing(grove, "alice")["state"]["health"]) == (oak, health)
    assert results(undo(grove, "--actor", "bubba")) == ["conflict"]

    undo(grove, "--event", pulling)
    assert results(undo(grove, "--actor", "bubba")) == ["undone"]
    grove.play("wait 100")
    assert (len(grove.rows("state", "--kind", "tree")), grove.rows("state", "--kind", "stump")) == (4, [])
    assert (undo(grove, "--actor", "bubba"), grove.last("verify")["ok"]) == ([], True)


def test_a_fire_that_spreads_between_the_plan_and_the_repair_is_planned_again(grove, store):
    grove.play(BLAZE + "    wait 1")
    search, chosen = choose(store, Cursor(store), [], Selection(actor=["bubba"]))
    grove.play("wait 9")
    asyncio.run(operations.apply(search.trail, chosen, account := operations.Account()))
    grove.play("wait 100")
    assert [verdict.conflict for verdict in account.verdicts] == [None]
    assert len(grove.rows("state", "--kind", "tree")) == 4


def test_a_part_of_a_fire_is_not_undone_only_to_burn_again(grove):
    grove.play(BLAZE + "    wait 60")
    last = grove.last("audit", "--actor", "oak")
    (verdict,) = undo(grove, "--event", last["position"])
    assert f"follows from event {last['cause']}" in verdict["conflict"]


def test_a_leg_of_a_walk_stays_undone(grove):
    grove.play("bubba: north 250\nwait 30")
    assert results(undo(grove, "--event", grove.last("audit", "--verb", "walk")["position"])) == ["undone"]
    where = thing(grove, "bubba")["position"]
    grove.play("wait 30")
    assert thing(grove, "bubba")["position"] == where != "field#1000,1250"


def kill(cli, victim):
    cli.play(f"admin: @set {victim} health=30\nbubba: hit {victim}\nbubba: hit {victim}")


def test_the_killed_and_looted_get_back_all_that_no_other_player_has_taken(grove):
    grove.play("alice: get blade\ncarol: i")
    axe, shovel = (grove.column("name", "state", "--kind", kind)[1] for kind in ("axe", "shovel"))
    kill(grove, "alice")
    grove.play("bubba: get blade from body\ncarol: get shovel from body\nalice: north 50\nwait 9")
    walked_to = thing(grove, "alice")["position"]
    rows = undo(grove, "--actor", "bubba")
    assert results(rows) == ["undone"] * 3
    assert [(each["name"], each["by"]) for row in rows for each in row["left"] if each["conflict"]] == [
        (shovel, "carol")
    ]
    assert [thing(grove, name)["position"] for name in ("blade", axe, shovel)] == ["alice", "alice", "carol"]
    assert (thing(grove, "alice")["position"], grove.rows("state", "--kind", "body")) == (walked_to, [])

    taking = grove.last("audit", "--actor", "carol", "--verb", "get")["position"]
    assert (results(undo(grove, "--event", taking)), thing(grove, shovel)["position"]) == (
        ["undone"],
        "alice",
    )
    assert (results(undo(grove, "--actor", "bubba")), undo(grove, "--actor", "bubba")) == (["undone"], [])


def test_an_undo_that_was_taken_back_is_done_again_just_as_before(grove):
    grove.play(
        BLAZE
        + "    wait 60\n    admin: @spawn deer as hart at field#1000,1000\n    bubba: hit hart\n    bubba: hit hart"
    )
    first = undo(grove, "--actor", "bubba")
    repaired = grove.digest()
    undo(grove, "--operation", first[0]["operation"])
    again = undo(grove, "--actor", "bubba")
    assert [row["left"] for row in again] == [row["left"] for row in first]
    assert (grove.digest(), thing(grove, "hart")["state"]["health"]) == (repaired, 30)


def test_clearing_up_a_place_lifts_no_ban(grove):
    grove.play("bubba: dig\nadmin: @ban bubba")
    assert [row["position"] for row in undo(grove, "--near", "oak")] == [4]
    assert [row["position"] for row in undo(grove, "--verb", "ban")] == [5]


def test_what_a_victim_took_back_for_themselves_is_no_conflict(grove):
    kill(grove, "alice")
    grove.play("alice: get axe from body\nalice: north 5\nwait 2\nalice: drop axe")
    rows = undo(grove, "--actor", "bubba")
    assert not any(each["conflict"] for row in rows for each in row["left"])
    assert sorted(grove.column("position", "state", "--kind", "axe")) == ["bubba", "field#1000,1005"]
    assert grove.rows("state", "--kind", "body") == []


def test_one_who_healed_between_blows_and_then_died_is_not_wounded_again(grove):
    grove.play("admin: @spawn food at alice\nbubba: hit alice\nalice: eat food" + "\nbubba: hit alice" * 5)
    assert len(grove.rows("state", "--kind", "body")) == 1
    assert set(results(undo(grove, "--actor", "bubba"))) == {"undone"}
    assert thing(grove, "alice")["state"]["health"] >= 75


def test_a_key_that_players_have_traded_since_is_never_minted(grove, edited):
    rules = """
        @world.verb("sell {thing}", thing=carried())
        def sell(act, thing):
            act.destroy(thing)
            act.actor.coins = act.actor.get("coins", 0) + 10
    """
    grove.play("bubba: sell axe\nbubba: sell shovel", edited(rules))
    (verdict,) = undo(grove, "--event", grove.head() - 1)
    assert "the coins of bubba has been changed since, by bubba" in verdict["conflict"]
    assert results(undo(grove, "--verb", "sell")) == ["undone"] * 2


def test_an_operation_is_listed_and_taken_back_whole_or_in_part_with_its_news(cli):
    cli.play("mal: i\nned: i\nbob: fell tree\n" + "mal: fell tree\nned: fell tree\n" * 2, "woodland")
    fellings = cli.column("position", "audit", "--verb", "fell")

    def news():
        printed = cli("gazette").out.strip()
        assert cli.last("do", "--as", "bob", "read gazette")["text"].strip() == printed
        return [story["position"] for story in cli.rows("gazette") if story["position"] in fellings]

    reported = news()
    assert fellings[-1] in reported
    (operation,) = {row["operation"] for row in undo(cli, "--actor", "mal", "--actor", "ned")}
    assert news() == fellings[:1]
    assert [by is None for by in cli.column("undone_by", "audit", "--verb", "fell")] == [True, *[False] * 4]
    assert [(row["operation"], row["events"], row["taken_back"]) for row in cli.rows("undos")] == [
        (operation, 4, 0)
    ]

    assert results(undo(cli, "--event", operation + 1)) == ["undone"]
    assert results(undo(cli, "--operation", operation)) == ["undone"] * 3
    assert (news(), cli.rows("undos")[0]["taken_back"]) == (reported, 4)
    assert {row["name"] for row in cli.rows("diff", operation - 1, "now")} <= {"mal"}
    assert cli.last("verify")["ok"]
    assert "no operation 3" in cli.complaint("undo", "--operation", 3)


JOINERY = """<job name="Joinery">
  <requires_item kind="fallen_tree" tag="trunk"/>
  <utility><base_job_utility weight="50"/></utility>
  <fsm>
    <walk_to tag="trunk"/> <use verb="cut" tag="trunk" makes="logs"/> <carry tag="logs"/>
    <make kind="chair" from="logs" makes="seat"/> <drop tag="seat"/>
  </fsm>
</job>"""


@pytest.mark.parametrize("is_taken", [False, True])
def test_what_a_citizen_made_of_a_vandals_tree_goes_unless_a_player_has_it(grove, edited, is_taken):
    rules = edited(
        'world.thing("citizen", "joe", at="field#1005,1001")\nworld.thing("axe", "adze", at="joe")'
    )
    Path(rules, "jobs").mkdir()
    Path(rules, "jobs", "joinery.xml").write_text(JOINERY)
    grove.play("bubba: fell oak\nwait 200", rules)
    (chair,) = grove.column("name", "state", "--kind", "chair")
    if is_taken:
        grove.play(f"admin: @move {chair} alice")
    (verdict,) = undo(grove, "--actor", "bubba")
    counts = [len(grove.rows("state", "--kind", kind)) for kind in ("tree", "stump", "log", "chair")]
    assert (counts, f"{chair} has been moved" in str(verdict["conflict"])) == (
        [1, 1, 0, 1] if is_taken else [2, 0, 0, 0],
        is_taken,
    )
    assert grove.last("verify")["ok"]
