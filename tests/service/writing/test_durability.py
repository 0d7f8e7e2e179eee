"""Nothing that was acknowledged is lost, and nothing is shown before it is safe. `tests/faults` has more."""

import signal

import psycopg
import pytest

from tests.support import eventually, write_world


def test_fell_a_tree_kill_the_server_find_the_stump(cli, serve):
    server = serve(afresh=True)
    bubba, alice = server.player("bubba"), server.player("alice")
    assert "tree" in bubba.ask("look").lower()
    assert "You fell the tree." in bubba.ask("fell tree")
    assert "You dig a hole." in bubba.ask("dig")
    assert b"Bubba fells the tree." in alice.read_until(b"Bubba digs a hole.")
    server.kill()

    server = serve(afresh=True)
    view = server.player("bubba", "connect").arrival
    assert all(thing in view.lower() for thing in ("a stump", "a fallen tree", "a hole"))
    assert [(row["actor"], row["args"]["cut_off"]) for row in cli.rows("audit", "--verb", "disconnect")] == [
        ("bubba", True),
        ("alice", True),
    ]
    assert server.stop() == 0

    # A dozen citizens would fill five years with more than this needs.
    sacked = "".join(f"admin: @destroy {name}\n" for name in cli.column("name", "state", "--kind", "citizen"))
    view = cli.play(f"{sacked}wait 864000\nbubba: look")[-1]["text"].lower()
    assert ("a hole" in view, "stump" in view, "fallen tree" in view) == (True, False, False)
    for name in cli.column("name", "checkpoints"):
        assert cli.last("replay", "--from", f"checkpoint:{name}")["digest"] == cli.digest()


def test_nobody_sees_a_change_until_it_is_committed_not_even_by_looking(cli, serve):
    server = serve(afresh=True)
    bubba, alice = server.player("bubba"), server.player("alice")
    bubba.ask("look")
    with psycopg.connect(cli.url) as blocker:
        blocker.execute("LOCK events")
        bubba.send("dig")
        eventually(
            lambda: cli.sql(
                "SELECT 1 FROM pg_locks WHERE NOT granted AND mode = 'RowExclusiveLock' AND relation = 'events'::regclass"
            )
        )
        alice.send("look")
        for client in (bubba, alice):
            assert b"hole" not in client.read_until(b"The world holds still")
    assert "You dig a hole." in bubba.reply()
    assert "a hole" in alice.reply().partition("You see")[2].lower()
    alice.read_until(b"The world moves again.")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_the_server_cleanly_and_time_then_stands_still(cli, serve, how):
    server = serve("--tick-seconds", 0.01, afresh=True)
    bubba = server.player("bubba")
    eventually(lambda: "08:00" not in bubba.ask("time"))
    assert server.stop(how) == 0
    assert "The server is stopping" in bubba.rest()
    assert server.complaints == ""
    status = cli.last("status")
    assert status["tick"] > 0
    assert cli.last("checkpoints")["position"] == status["position"]
    assert cli.last("state", "bubba")["state"]["connected"] is False
    assert f"tick {status['tick']:,})" in serve(afresh=True).ready


def test_checkpoints_are_taken_as_a_server_runs(cli, serve, tmp_path):
    rules = """
        class Busy(Trait):
            count: int = 0

        world.kind("bee", Busy)
        for index in range(200):
            world.thing("bee", f"bee{index}")

        @world.every(1, Busy)
        def buzz(act, bee):
            bee.count += 1
    """
    server = serve(write_world(tmp_path / "hive", rules), "--tick-seconds", 0.02)
    eventually(lambda: len(cli.rows("checkpoints")) > 1)
    server.kill()
    assert cli.last("verify")["ok"]
