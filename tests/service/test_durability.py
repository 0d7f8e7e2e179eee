"""Nothing that was acknowledged is lost, and nothing is shown before it is safe."""

import random
import signal
import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import psycopg
import pytest

from tests.support import Cli, eventually, write_world


def test_fell_a_tree_kill_the_server_find_the_stump(cli, serve):
    server = serve()
    bubba, alice = server.player("bubba"), server.player("alice")
    assert "tree" in bubba.ask("look").lower()
    assert "You fell the tree." in bubba.ask("fell tree")
    assert "You dig a hole." in bubba.ask("dig")
    assert b"Bubba fells the tree." in alice.read_until(b"Bubba digs a hole.")
    server.kill()

    server = serve()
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


def test_kill_9_under_load_loses_no_acknowledged_command(cli, serve):
    acknowledged, dice = [], random.Random(9)

    def chatter(client, prefix):
        with suppress(OSError):
            for count in range(10**6):
                client.send(f"say {prefix}-{count}")
                client.read_until(f'You say, "{prefix}-{count}"'.encode())
                acknowledged.append(f"say {prefix}-{count}")

    for life in range(3):
        server = serve("sandbox", "--tick-seconds", 0.01)
        clients = [server.player(f"p{i}", "connect" if life else "create") for i in range(8)]
        threads = [
            threading.Thread(target=chatter, args=(client, f"{life}.{i}")) for i, client in enumerate(clients)
        ]
        enough = len(acknowledged) + dice.randint(300, 900)
        for thread in threads:
            thread.start()
        eventually(lambda: len(acknowledged) >= enough)  # noqa: B023
        server.process.kill()
        for thread in threads:
            thread.join()

    logged = Counter(cli.column("command", "audit", "--verb", "say"))
    assert set(acknowledged) <= set(logged)
    assert set(logged.values()) == {1}
    assert cli.last("verify")["ok"]


def test_nobody_sees_a_change_until_it_is_committed_not_even_by_looking(cli, serve):
    server = serve()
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


class Saboteur:
    """A proxy to Postgres that cuts the writer's connection once: before its rows arrive, or after they commit."""

    def __init__(self, url):
        parts = urlsplit(url)
        self.path, self.cut = f"{unquote(parts.netloc.partition('@')[2])}/.s.PGSQL.5432", None
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = (
            f"postgresql://oldgrowth@127.0.0.1:{self.listener.getsockname()[1]}{parts.path}?sslmode=disable"
        )
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client, server, doomed = (
                    self.listener.accept()[0],
                    socket.socket(socket.AF_UNIX),
                    threading.Event(),
                )
                server.connect(self.path)
                for source, sink in ((client, server), (server, client)):
                    threading.Thread(
                        target=self.pump, args=(source, sink, client, doomed), daemon=True
                    ).start()

    def pump(self, source, sink, client, doomed):
        with suppress(OSError), source:
            while data := source.recv(65_536):
                if self.cut and b"PGCOPY" in data and b'"dig"' in data:
                    cut, self.cut = self.cut, None
                    doomed.set()
                    if cut == "after":
                        sink.sendall(data)
                if doomed.is_set():
                    client.shutdown(socket.SHUT_RDWR)  # the server's side is left half open, holding the lock
                    time.sleep(60)
                sink.sendall(data)
            if doomed.is_set():
                time.sleep(60)
            sink.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("cut", ["before", "after"])
def test_a_commit_whose_outcome_is_unknown_happens_exactly_once(cli, serve, tmp_path, capsys, cut):
    proxy = Saboteur(cli.url)
    server = serve(on=Cli(["--database", proxy.url], tmp_path, capsys))
    bubba = server.player("bubba")
    proxy.cut = cut
    assert "You dig a hole." in bubba.ask("dig")
    assert "You fell" in bubba.ask("fell tree")
    assert (proxy.cut, "Postgres is back" in server.errors.read_text()) == (None, True)
    assert len(cli.rows("state", "--kind", "hole")) == 1
    assert cli.last("verify")["ok"]
    proxy.listener.close()


def test_a_frozen_server_that_wakes_after_it_was_replaced_acknowledges_nothing(cli, serve):
    old = serve()
    bubba = old.player("bubba")
    old.process.send_signal(signal.SIGSTOP)
    cli.sql(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE classid = %s AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
        0x4F4C4447,
    )
    serve().player("alice").ask("fell tree")
    bubba.send("dig")
    old.process.send_signal(signal.SIGCONT)
    assert "hole" not in bubba.rest()
    assert old.process.wait(30) == 2
    assert "taken over" in old.errors.read_text()
    assert cli.rows("state", "--kind", "hole") == []


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_the_server_cleanly_and_time_then_stands_still(cli, serve, how):
    server = serve("--tick-seconds", 0.01)
    bubba = server.player("bubba")
    eventually(lambda: "08:00" not in bubba.ask("time"))
    assert server.stop(how) == 0
    assert "The server is stopping" in bubba.rest()
    assert server.complaints == ""
    status = cli.last("status")
    assert status["tick"] > 0
    assert cli.last("checkpoints")["position"] == status["position"]
    assert cli.last("state", "bubba")["state"]["connected"] is False
    assert f"tick {status['tick']:,})" in serve().ready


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
