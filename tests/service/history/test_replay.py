import time

import pytest

BELL = """
    @world.verb("ring")
    def ring(act):
        act.actor.rung = act.actor.get("rung", 0) + {step}
        act.tell("{prose}")
"""
CRASH = """
    @world.verb("juggle")
    def juggle(act):
        balls = 0
        act.actor.skill = 1 / balls
"""


def test_history_is_rerun_under_the_rules_of_its_time(grove, edited, tmp_path):
    for step in (1, 10):
        grove.play("bubba: ring\nwait 5", edited(BELL.format(step=step, prose="Ding.")))
    (tmp_path / "edited" / "world.py").unlink()
    assert grove.last("state", "bubba")["state"]["rung"] == 11
    assert grove.last("replay") == {
        "events": grove.head(),
        "digest": grove.digest(),
        "diverged_at": None,
        "restored": 0,
        "differed": 0,
        "differed_at": [],
    }


def test_replay_as_shows_what_one_player_typed_and_read(grove):
    grove.script("bubba: fell oak\nalice: get oak\nalice: east 100\nwait 5\nbubba: say unheard")
    lines = grove("replay", "--as", "alice", "--from", 3).out.splitlines()
    assert lines[:3] == [
        "Bubba fells the tree. It comes down with a crash.",
        "> get oak",
        "The fallen tree is too heavy to lift.",
    ]
    assert "unheard" not in "".join(lines)


def test_a_recorded_crash_comes_back_with_its_traceback_and_pdb_stops_there(grove, edited):
    assert grove.script("bubba: juggle", edited(CRASH))[0]["outcome"] == "error"
    replayed = grove("replay")
    assert replayed.status == 0
    assert "act.actor.skill = 1 / balls" in replayed.out
    assert "ZeroDivisionError" in replayed.out
    assert "('bubba', 0)" in grove.process("replay", "--pdb", input="p (act.actor.name, balls)\nc\n").out


def test_a_replay_at_a_speed_waits_for_its_ticks(grove):
    grove.play("wait 50\nbubba: dig\nwait 50")
    began = time.monotonic()
    assert grove.last("replay", "--speed", 100)["digest"] == grove.digest()
    assert time.monotonic() - began >= 1
    assert grove.last("replay", "--speed", 1e9)["digest"] == grove.digest()


def test_edited_rules_show_the_first_event_that_differs_and_how_things_end(grove, edited):
    grove.play("bubba: dig\nbubba: ring\nwait 3\nbubba: ring", edited(BELL.format(step=1, prose="Ding.")))
    before = grove.sql(
        "SELECT (SELECT count(*) FROM sources), (SELECT count(*) FROM checkpoints), * FROM timelines"
    )
    assert (
        grove.last("replay", "--rules", edited(BELL.format(step=1, prose="Dong!")))["digest"]
        == grove.digest()
    )

    changed = edited(BELL.format(step=2, prose="Ding."))
    first, difference, summary = grove.rows("replay", "--rules", changed, status=1)
    assert (
        summary["diverged_at"] == first["position"] == grove.column("position", "audit", "--verb", "ring")[0]
    )
    assert [first[side]["changes"][0]["after"] for side in ("recorded", "rerun")] == [1, 2]
    assert [difference[side]["state"]["rung"] for side in ("before", "after")] == [2, 4]
    assert "bubba rung: null -> 1" in next(
        line for line in grove("replay", "--rules", changed).out.splitlines() if "null -> 2" in line
    )
    assert (
        grove.sql(
            "SELECT (SELECT count(*) FROM sources), (SELECT count(*) FROM checkpoints), * FROM timelines"
        )
        == before
    )


def test_rules_that_drop_a_verb_or_add_a_timer_diverge(grove, edited):
    bell = BELL.format(step=1, prose="Ding.")
    grove.play("wait 20\nbubba: ring", edited(bell))
    assert grove.rows("replay", "--rules", edited(""), status=1)[0]["rerun"] is None
    ageing = "\n    world.every(15, Player)(lambda act, player: setattr(player, 'age', act.tick))"
    first, _, *differences, _ = grove.rows("replay", "--rules", edited(bell + ageing), "--from", 4, status=1)
    assert first["rerun"]["tick"] == 15
    assert [(row["name"], row["after"]["state"].get("rung")) for row in differences] == [
        ("bubba", 1),
        ("alice", None),
    ]


def test_adding_a_heron_is_safe_and_renames_no_stump(grove, edited):
    grove.play("bubba: fell oak\nwait 900000")
    rows = grove.rows(
        "replay", "--rules", edited("world.thing('log', 'heron', at='field#5,5', rot_days=99999)")
    )
    assert [(row["name"], row["change"]) for row in rows[:-1]] == [("admin", "changed"), ("heron", "created")]


def test_the_rules_of_another_world_are_refused(grove):
    assert "declares 'sandbox'" in grove.complaint("replay", "--rules", "sandbox")


def test_a_rule_that_reads_the_wall_clock_is_caught(grove, edited):
    grove.play(
        "bubba: peek",
        edited(
            "import time\nworld.verb('peek', name='peek')(lambda act: setattr(act.actor, 't', time.time_ns()))"
        ),
    )
    assert (
        grove.last("replay", status=1)["diverged_at"]
        == grove.last("verify", status=1)["first_bad"]
        == grove.head()
    )


@pytest.fixture
def forked(grove):
    grove.play("bubba: fell oak\nalice: dig")
    grove.rows("fork", "spared", "--at", 3)
    return grove


def test_a_fork_copies_nothing_and_never_affects_its_parent(forked, serve):
    before = forked.last("status")
    assert forked.sql("SELECT count(*) FROM events") == [(5,)]
    assert forked.digest("--timeline", "spared") == forked.digest("--at", 3)
    main, spared = serve("--tick-seconds", 3600), serve("--timeline", "spared")
    assert "You fell the tree" in spared.player("carol").ask("fell oak")
    assert (spared.stop(), forked.last("status")) == (0, before)
    assert "a hole" in main.player("carol", "connect").arrival.lower()
    assert forked.column("actor", "audit", "--entity", "oak", "--timeline", "spared") == ["admin", "carol"]
    assert forked.sql("SELECT timeline FROM things WHERE kind = 'hole'") == [("main",)]
    assert [(row["name"], row["parent"]) for row in forked.rows("timelines")] == [
        ("main", None),
        ("spared", "main"),
    ]
    assert forked.last("verify", "--timeline", "spared")["ok"]
    assert "already a timeline" in forked.complaint("fork", "spared")


def test_a_fork_from_the_middle_of_a_tick_goes_on_and_replays(grove):
    grove.play("admin: @spawn stump at field#1,1 rot_days=0.0001\n" * 3 + "wait 1")
    grove.rows("fork", "torn", "--at", grove.head() - 1)
    grove.play("bubba: dig\nwait 10", "--timeline", "torn")
    assert grove.rows("state", "--kind", "stump", "--timeline", "torn") == []
    assert grove.last("replay", "--timeline", "torn")["digest"] == grove.digest("--timeline", "torn")


def test_a_fork_at_a_tick_starts_at_that_tick(grove):
    grove.play("bubba: dig\nwait 500")
    grove.rows("fork", "noon", "--at", "tick:240")
    assert grove.last("status", "--timeline", "noon") == grove.last("status", "--at", "tick:240") | {
        "timeline": "noon"
    }
    assert grove.last("do", "--as", "bubba", "dig", "--timeline", "noon")["tick"] == 240
    assert grove.last("verify", "--timeline", "noon")["ok"]
