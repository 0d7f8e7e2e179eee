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
        ("--since 8 --since 7 --until 8 --until 9", [8, 9]),
        ("--actor bubba --actor admin --since 3", [4, 5, 7, 10]),
        ("--verb fell --verb drop", [4, 8, 9]),
        ("--entity oak --entity elm --since 1", [4, 6, 8]),
        ("--near elm --near oak --radius 0", [4, 6, 8]),
        ("--not-actor alice --not-actor admin --not-verb join --not-verb give", [4, 10]),
        ("--changed --actor alice --since 3", [8, 9]),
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


@pytest.mark.parametrize("verb", ["move", "Move", "@move"])
def test_an_undo_takes_a_verb_as_a_listing_does(grove, verb):
    grove.play("admin: @move oak field#5,5")
    assert (
        grove.column("position", "undo", "--verb", verb)
        == grove.column("position", "audit", "--verb", verb)
        == [4]
    )


def test_an_unknown_verb_is_named_and_an_undo_does_not_go_ahead_without_its_exception(story):
    assert "Did you mean 'fell'?" in story("audit", "--verb", "fel").err
    assert "Did you mean 'fell'?" in story.complaint(
        "undo", "--actor", "bubba", "--not-verb", "fel", "--apply"
    )


def test_a_range_that_can_hold_nothing_says_how_to_ask_for_the_day(story):
    day = story.last("audit")["time"][:10]
    outcome = story("audit", "--since", day, "--until", day)
    assert (outcome.out, "range is empty" in outcome.err, "whole day" in outcome.err) == ("", True, True)


@pytest.mark.parametrize(
    "command", ["state --kind tree --kind axe", "audit --limit 1 --limit 2", "status --at 1 --at 2"]
)
def test_an_option_that_takes_one_value_drops_none_in_silence(story, command):
    assert "was given twice" in story.complaint(*command.split())


def test_a_setting_that_is_overruled_says_so(story):
    outcome = story("--timeline", "other", "status", "--timeline", "main")
    assert (outcome.status, "--timeline was given twice" in outcome.err) == (0, True)


def test_what_was_typed_is_searched_by_its_words(grove):
    lines = [
        "say Burn the COMMONS!",
        "shout burning 100% of it",
        "say Straße café 森を焼く",
        "emote isn't a\\b",
        "dig",
    ]
    grove.play("\n".join(f"bubba: {line}" for line in lines))
    for words, found in {
        "commons burn": [0],
        "burn*": [0, 1],
        "100%": [1],
        "STRASSE cafe\u0301": [2],
        "焼く": [2],
        "isn't a\\b": [3],
        "dig": [4],
        "x' | 'burn": [],
    }.items():
        assert grove.column("command", "audit", "--text", words) == [lines[index] for index in found], words
    assert grove.column("command", "audit", "--text", "dig", "--text", "café") == [lines[2], lines[4]]
    assert grove.column("command", "audit", "--speech") == lines[:4]
    assert "no word" in grove.complaint("audit", "--text", "?!")
    grove.play("alice: say burn")
    assert grove.column("actor", "redact", "--actor", "Bubba", "--actor", "alice", "--apply") == [
        "bubba",
        "alice",
    ]
    assert grove.rows("audit", "--text", "burn*") == []
    assert grove.last("verify")["ok"]


def test_events_are_counted_and_each_key_is_a_filter(story):
    assert story.rows("audit", "--count-by", "actor", "--since", 3) == [
        {"key": key, "count": count} for key, count in (("alice", 3), ("bubba", 3), ("admin", 1))
    ]
    assert story.rows("audit", "--count-by", "verb", "--limit", 1) == [{"key": "fell", "count": 2}]
    assert (
        story.last("audit", "--count-by", "place", "--actor", "alice", "--verb", "fell")["key"]
        == "field#1150,1050"
    )
    hours = story.rows("audit", "--count-by", "hour")
    assert sum(hour["count"] for hour in hours) == 10
    assert len(story.rows("audit", "--since", min(hour["key"] for hour in hours))) == 10


def test_an_event_involves_whatever_holds_its_things_however_deep_and_custody_follows_the_bag(grove):
    grove.play("""
        admin: @spawn bag as sack at bubba
        admin: @spawn bag as purse at sack
        admin: @move blade purse
        admin: @set blade colour=red
        bubba: give sack to alice
    """)
    grove.rows("fork", "other")
    for timeline in ("main", "other"):
        on = "--timeline", timeline
        grove.play("admin: @set blade colour=blue\nadmin: @destroy blade", *on)
        assert grove.column("position", "audit", "--entity", "bubba", "--since", 3, *on) == [4, 5, 6, 7, 8]
        assert grove.column("position", "audit", "--entity", "alice", "--since", 3, *on) == [8, 9, 10]
        assert grove.last("verify", *on)["ok"]
    holders = grove.rows("custody", "Blade")
    assert [(row["position"], row["actor"], row["holder"]) for row in holders] == [
        (1, "admin", "field"),
        (6, "admin", "purse"),
        (10, "admin", None),
    ]
    assert [(row["name"], row["holder"]) for row in holders[1]["within"]] == [
        ("purse", "sack"),
        ("sack", "bubba"),
        ("sack", "alice"),
    ]


def test_names_and_times_are_taken_as_the_product_shows_them(cli):
    cli.play(
        "alice: fell tree\nwait 1500\nadmin: @move alice square\nalice: say hello\nadmin: @destroy gudrun",
        "woodland",
    )
    for shown, plain in (
        (["--actor", "Alice", "--verb", "Say"], ["--actor", "alice", "--verb", "say"]),
        (["--actor", "Gudrun Pike"], ["--actor", "gudrun"]),
        (["--near", "market square"], ["--near", "square"]),
        (["--near", "Crossroads", "--radius", 60], ["--near", "forest#5000,4952", "--radius", 60]),
        (["--near", "4995,4994"], ["--near", "forest#4995,4994"]),
        (["--near", "the commons", "--actor", "alice"], ["--actor", "alice", "--until", "tick:0"]),
        (["--since", "#130", "--until", "tick:1,440"], ["--since", 130, "--until", "tick:1440"]),
        (["--since", "day 2 of spring"], ["--since", "tick 960"]),
        (["--until", "08:00, day 2 of spring, year 1"], ["--until", "tick:1440"]),
    ):
        found = [row for row in cli.column("position", "audit", *shown) if row > 1]
        assert found == [row for row in cli.column("position", "audit", *plain) if row > 1] != [], shown
    assert cli.last("state", "Market Square")["name"] == "square"
    assert cli.last("audit", "--count-by", "place", "--verb", "fell", "--people")["key"] == "the Commons"
    assert "Did you mean 'crossroads'?" in cli.complaint("audit", "--near", "crosroads")
