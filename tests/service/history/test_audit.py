import csv
import io
import json
import signal
import subprocess

import pytest


@pytest.fixture
def story(grove, shared):
    def set_up():
        grove.script("""
            bubba: fell oak
            bubba: give axe to alice
            alice: get oak
            wait 5
            admin: @move alice field#1100,1000
            alice: fell elm
            alice: drop axe
            bubba: @destroy elm
        """)

    return shared(set_up)


@pytest.mark.parametrize(
    ("filters", "positions"),
    [
        ("--actor bubba", [2, 4, 5, 10]),
        ("--entity oak", [1, 4, 6]),
        ("--entity axe:7", [2, 4, 5, 8, 9]),
        ("--verb fell", [4, 8]),
        ("--verb @move", [7]),
        ("--verb move", [7]),
        ("--refused", [6, 10]),
        ("--near field#1103,1004 --radius 5", [8, 9]),
        ("--near field#1103,1004 --radius 4.9", [8]),
        ("--near elm", [8, 9]),
        ("--actor alice --verb fell --entity axe:7 --near field#1100,1000 --since tick:0 --until now", [8]),
        ("--actor alice --verb give", []),
        ("--actor bubba --limit 2", [2, 4]),
        ("--since 8", [9, 10]),
    ],
)
def test_filters_combine(story, filters, positions):
    assert story.column("position", "audit", *filters.split()) == positions


def test_a_row_has_the_promised_keys(story):
    row = story.last("audit", "--verb", "give")
    assert list(row)[:9] == [
        "position",
        "tick",
        "time",
        "actor",
        "verb",
        "command",
        "outcome",
        "place",
        "changes",
    ]
    assert (row["command"], row["place"], row["time"][-6]) in [
        ("give axe to alice", "field#1000,1000", sign) for sign in "+-"
    ]
    assert row["changes"] == [{"name": "axe:7", "key": "position", "before": "bubba", "after": "alice"}]


def test_in_csv_a_cell_that_starts_like_a_formula_stays_text(story):
    story.script('bubba: say =1+1, "quoted"')
    rows = list(csv.DictReader(io.StringIO(story("audit", "--csv", "--since", 8).out)))
    assert [row["command"] for row in rows] == ["drop axe", "'@destroy elm", 'say =1+1, "quoted"']
    assert json.loads(rows[0]["changes"])[0]["key"] == "position"


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("audit --actor buba", "no actor 'buba' in this history. Did you mean 'bubba'?"),
        ("audit --entity oka", "Did you mean 'oak'?"),
        ("audit --entity tree:999", "no entity"),
        ("audit --near feild#1,1", "Did you mean 'field'?"),
        ("audit --actor x';--", "no actor"),
        ("why oka", "Did you mean 'oak'?"),
        ("why oak hieght", "Did you mean 'height'?"),
        ("replay --as buba", "Did you mean 'bubba'?"),
        ("redact --actor buba", "Did you mean 'bubba'?"),
        ("audit --csv --json", "choose one"),
    ],
)
def test_an_unknown_name_says_so_rather_than_printing_nothing(story, command, complaint):
    assert complaint in story.complaint(*command.split())


def test_why_a_stump_is_gone(grove):
    grove.play("bubba: fell oak\nalice: dig")
    stump = grove.last("state", "--kind", "stump")["name"]
    grove.play("wait 900000")
    reasons = grove.rows("why", stump)
    assert [(row["actor"], row["verb"]) for row in reasons] == [("bubba", "fell"), *[(stump, "rot")] * 4]
    assert [row["cause"] for row in reasons[1:]] == [row["position"] for row in reasons[:-1]]


def test_why_gives_the_last_word_on_each_key_or_on_one(grove):
    grove.play(
        "admin: @set blade colour=red\nadmin: @set blade colour=blue\nbubba: get blade\nbubba: give blade to alice"
    )
    assert grove.column("position", "why", "blade") == [1, 5, 7]
    assert [grove.column("position", "why", "blade", key) for key in ("colour", "position", "weight")] == [
        [5],
        [7],
        [1],
    ]


def test_why_an_untouched_tree_is_there(grove):
    grove.play(
        "admin: @scatter tree 10 over field#0,0 field#9,9\nadmin: @scatter tree 10 over field#0,0 field#9,9"
    )
    tree = grove.column("name", "state", "--kind", "tree")[5]
    assert grove.column("position", "why", tree) == [4]
    assert grove.rows("audit", "--entity", tree) == []


def test_a_query_sees_all_that_was_committed_and_follow_sees_the_rest(grove, serve):
    carol = serve().player("carol")
    carol.ask("say one")
    assert grove.column("command", "audit", "--verb", "say") == ["say one"]
    with subprocess.Popen(
        grove.command("audit", "--verb", "say", "--follow", "--json"), stdout=subprocess.PIPE
    ) as follower:
        assert json.loads(follower.stdout.readline())["command"] == "say one"
        carol.ask("dig")
        carol.ask("say two")
        assert json.loads(follower.stdout.readline())["command"] == "say two"
        follower.send_signal(signal.SIGINT)
        assert follower.wait(30) == 0


def test_redacting_erases_ones_words_everywhere_and_leaves_history_whole(grove, edited, tmp_path):
    rules = """
        class Parrot(Trait):
            pass

        world.kind("parrot", Physical, Parrot)
        world.thing("parrot", "polly", at="field#1000,1000")

        @world.on("say", Parrot)
        def mimic(act, parrot, notification):
            raise ValueError(notification.roles["words"])
    """
    grove.script(
        "bubba: say rosebud\nbubba: get rosebud\nbubba: fell oak\nalice: say tulip\nwait 99999", edited(rules)
    )
    grove.rows("fork", "other")
    grove.script("bubba: say rosebud again", "--timeline", "other")
    before = [
        (grove.last("status", "--timeline", t), grove.last("verify", "--timeline", t)["head"])
        for t in ("main", "other")
    ]
    assert grove.last("redact", "--actor", "bubba")["applied"] is False
    assert "rosebud" in grove("audit").out

    assert grove.last("redact", "--actor", "bubba", "--apply")["timelines"] == {"main": 4, "other": 2}
    assert [
        (grove.last("status", "--timeline", t), grove.last("verify", "--timeline", t)["head"])
        for t in ("main", "other")
    ] == before
    for (table,) in grove.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        everything = str(grove.sql(f"SELECT t::text FROM {table} t"))
        assert "rosebud" not in everything
        assert b"rosebud".hex() not in everything
    heard = grove("replay", "--as", "alice")
    assert (heard.status, "rosebud" in heard.out, "tulip" in heard.out) == (0, False, True)
    assert "bubba: fell (words erased)" in grove("audit").out
    assert grove.last("redact", "--actor", "bubba", "--apply")["events"] == 0


def test_a_worlds_own_verb_is_told_from_the_builders_of_the_same_name(grove, edited):
    rules = edited("@world.verb('move')\ndef move(act):\n    act.actor.is_moved = True")
    grove.play("admin: @move oak field#5,5\nbubba: move", rules)
    assert grove.column("verb", "audit", "--verb", "move") == ["move"]
    assert grove.column("verb", "audit", "--verb", "@move") == ["@move"]


def test_an_undo_takes_a_verb_exactly_as_it_is_named(grove):
    grove.play("admin: @move oak field#5,5")
    head, outcome = grove.head(), grove("undo", "--verb", "move", "--apply")
    assert ("Did you mean '@move'" in outcome.err, grove.head()) == (True, head)
