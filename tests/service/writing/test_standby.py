"""Failing over, and reading from a replica. The fault harness has more: a standby stands by through every fault."""

import asyncio
import re
import signal
import socket
import time
from contextlib import closing

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from eventstore.appender import Appender
from eventstore.database import Address, Database
from eventstore.limits import SILENCE_S
from eventstore.succession import WriterWatch, pulse
from projections import sql
from projections.catalogue import catch_up_all
from service.accounts import accounts
from tests.faults.postgres import Postgres
from tests.faults.rig import Process
from tests.support import ANY_PORTS, Cli, Telnet, eventually, write_world


@pytest.fixture
def stand_by(cli):
    processes = []

    def start(*args, on=cli):
        processes.append(Process(on.command("serve", "--standby", *ANY_PORTS, *args), cli.folder))
        processes[-1].says("standing by")
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


@pytest.fixture
def open_console(tmp_path):
    processes = []

    def start(on):
        processes.append(Process(on.command("console", "--http-port", 0), tmp_path))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


def log_in(standby, name):
    client = Telnet(standby.port())
    with client.socket:
        return client.ask(f"connect {name} hunter2")


def test_a_standby_takes_over_with_the_world_and_rules_that_it_followed(
    cli, store, serve, stand_by, tmp_path
):
    folder = write_world(tmp_path / "world")
    server = serve(folder)
    standby = stand_by(folder, "--telnet-port", server.port)
    server.player("bubba").ask("dig")
    write_world(tmp_path / "world", 'world.amend("hole", noun="pit")')
    assert cli.last("reload")["reloaded"]
    # Were it to restore now, it would find no checkpoint, and the log damaged.
    eventually(lambda: cli.rows("checkpoints")[1:])
    catch_up_all(store.log)  # or the server would do that as it stops, meet the damage, and exit 1
    cli.sql("DELETE FROM checkpoints")
    cli.tamper("UPDATE events SET body = 'forged' WHERE position = 1")

    assert server.stop() == 0
    assert standby.port() == server.port
    assert "a pit" in log_in(standby, "bubba")


def test_of_two_standbys_one_brings_in_the_rules_that_it_was_given_and_the_other_goes_on_waiting(
    cli, serve, stand_by, tmp_path
):
    server = serve(write_world(tmp_path / "world"))
    folder = write_world(tmp_path / "world", 'world.kind("orb")')
    pair = [stand_by(folder), stand_by(folder)]
    server.kill()
    first = eventually(lambda: next((each for each in pair if "ready" in each.output), None))
    assert cli("do", "--as", "admin", "@spawn orb as kept at field#1,1").status == 0
    pair.remove(first)
    assert "ready" not in pair[0].output
    first.kill()
    pair[0].port()
    assert cli("do", "--as", "admin", "@destroy kept").status == 0


def test_a_standby_does_not_keep_free_ports_from_the_one_that_takes_over(serve, stand_by):
    server = serve("sandbox")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    standby = stand_by("--telnet-port", port)
    socket.create_server(("127.0.0.1", port)).close()
    server.kill()
    assert standby.port() == port


def test_a_standby_that_is_stopped_leaves_no_trace(cli, serve, stand_by):
    serve("sandbox")
    standby = stand_by()
    standby.popen.terminate()
    assert standby.ended() == 0
    assert re.fullmatch(r"standing by.*\n", standby.output)
    assert cli.sql("SELECT epoch FROM timelines") == [(1,)]
    assert "holds the world 'sandbox'" in cli.complaint("serve", "manor", "--standby", *ANY_PORTS)


def test_a_standby_does_not_make_a_world_unless_it_is_given_one(cli):
    assert "holds no world" in cli.complaint("serve", "--standby", *ANY_PORTS)


def test_a_command_does_not_wait_for_ever_on_a_frozen_server(cli, serve):
    serve("sandbox").process.send_signal(signal.SIGSTOP)
    assert "froze" in cli.complaint("do", "--as", "bubba", "look")
    cli.play("bubba: look")


def test_a_writer_whose_loop_is_busy_and_whose_lock_is_lost_still_has_a_pulse(cli, store):
    async def main():
        appender = Appender(store.database, store.timeline, "serve")
        cli.sql('UPDATE timelines SET holder = holder || \'{"pid_space": "another host"}\'')
        appender.close()
        with closing(WriterWatch(store.database, store.timeline)) as watch:
            with pulse(store.database):
                for _ in range((SILENCE_S + 1) * 10):
                    time.sleep(0.1)
                    watch.look()
                    assert not watch.is_vacant
            eventually(lambda: watch.look() or watch.is_vacant)

    asyncio.run(main())


def try_the_console(console, primary, replicated, hole):
    url = console.says(r"ready (http://\S+) \(read-only")[1]

    def account(*args):
        rows = primary.rows("account", *args)
        replicated()
        return rows

    with httpx.Client(base_url=f"{url}/api/v1", headers={"X-Requested-With": "test"}, timeout=60) as browser:
        assert 'id="slider"' in browser.get(url, follow_redirects=True).text
        assert browser.get("status").status_code == 401
        password = {"name": "bubba", "password": "hunter2"}
        assert browser.post("session", json=password | {"password": "wrong"}).status_code == 401
        assert browser.post("session", json=password).json() == {
            "name": "bubba",
            "roles": [],
            "read_only": True,
        }
        assert browser.get("status").status_code == 403
        account("grant", "bubba", "admin")
        assert browser.get("status").json()["digest"] == primary.digest()
        assert [event["verb"] for event in browser.get(f"why/{hole}").json()["events"]] == ["dig"]
        assert browser.get("events?after=0&follow=false").text.count("data: ") == primary.head()
        assert browser.get(f"{url}/healthz").json()["position"] == primary.head()
        assert f"oldgrowth_events_total {primary.head()}" in browser.get(f"{url}/metrics").text
        assert "bubba read why on main" in console.output

        assert "dig" in browser.post("undo", json={"verb": "dig"}).json()["results"][0]["summary"]
        for path, body in (
            ("undo", {"verb": "dig", "apply": True}),
            ("commands", {"command": "dig"}),
            ("tokens", password),
        ):
            refused = browser.post(path, json=body)
            assert (refused.status_code, "only reads" in refused.text) == (403, True)
        with pytest.raises(InvalidStatus) as refusal, connect(f"ws{url[4:]}/ws", proxy=None):
            pass
        assert b"only reads" in refusal.value.response.body

        token = {"Authorization": f"Bearer {account('token', 'bubba')[0]['token']}"}
        account("ban", "bubba")
        assert "banned" in browser.get("status").text
        account("unban", "bubba")
        assert [browser.get("status", headers=each).status_code for each in ({}, token)] == [200, 200]
        with Database(Address(primary.folder, primary.url)) as database:
            accounts.set_password(database, "bubba", "hunter2", "admin")
        replicated()
        assert [browser.get("status", headers=each).status_code for each in ({}, token)] == [401, 401]
    console.popen.terminate()
    assert console.ended() == 0
    assert all(re.match("ready|oldgrowth: bubba read", line) for line in console.output.splitlines()), (
        console.output
    )


def test_the_console_and_every_command_that_only_reads_work_on_a_streaming_replica(
    serve, stand_by, open_console, tmp_path, capsys, monkeypatch, caplog
):
    with Postgres() as first, Postgres(primary=first) as second:
        primary, replica = (Cli(["--database", each.url()], tmp_path, capsys) for each in (first, second))

        def replicated():
            (sent,) = first.sql("SELECT pg_current_wal_insert_lsn()")[0]
            eventually(lambda: second.sql("SELECT pg_last_wal_replay_lsn() >= %s", sent)[0][0])

        server = serve(write_world(tmp_path / "world"), "--tick-seconds", 86_400, on=primary)
        server.player("bubba").ask("dig")
        eventually(lambda: primary.rows("checkpoints"))
        replicated()
        console, standby = open_console(replica), stand_by(on=replica)
        (hole,) = replica.column("name", "state", "--kind", "hole")
        for command in (
            ["audit", "--actor", "bubba"],
            ["sql", "SELECT name FROM things ORDER BY name"],
            ["why", hole],
            ["status"],
            ["diff", "start", "now"],
            ["undo", "--verb", "dig"],
            ["redact", "--actor", "bubba"],
            ["checkpoints"],
            ["timelines"],
            ["account", "list"],
            ["replay"],
            ["verify"],
            ["export", tmp_path / "history.jsonl"],
        ):
            assert replica.rows(*command) == primary.rows(*command) != [], command
        for command in (["do", "--as", "bubba", "dig"], ["run"], ["rebuild"], ["fork", "x"], ["checkpoint"]):
            assert "read-only" in replica.complaint(*command)

        try_the_console(console, primary, replicated, hole)

        # With no projector, it answers from what there is, and says so.
        server.kill()
        first.sql(
            "UPDATE projection_cursors SET position = position - 1 WHERE timeline <> 0 AND projection = 'things'"
        )
        replicated()
        monkeypatch.setattr(sql, "REPLICA_PATIENCE_S", 0.1)
        assert replica.rows("sql", "SELECT 1 AS one") == [{"one": 1}]
        assert "the projection things lacks the events after" in caplog.text

        first.sql(
            "UPDATE projection_cursors SET position = position + 1 WHERE timeline <> 0 AND projection = 'things'"
        )
        replicated()

        assert "ready" not in standby.output
        first.crash()
        with Database(Address(tmp_path, replica.url)) as database:
            assert database.is_read_only
            second.promote()
            assert not database.is_read_only
        assert "a hole" in log_in(standby, "bubba").lower()
        assert replica("do", "--as", "bubba", "say promoted").status == 0
        standby.popen.terminate()
        assert standby.ended() == 0, standby.output
        assert "read-only" not in standby.output
        assert second.sql("SELECT min(position) FROM projection_cursors WHERE timeline <> 0") == [
            (replica.head(),)
        ]


def test_status_shows_the_idle_ticks_of_a_running_server_though_they_are_not_logged(cli, serve):
    serve("sandbox", "--tick-seconds", 0.01)
    before = cli.last("status")
    after = eventually(lambda: (now := cli.last("status"))["tick"] > before["tick"] + 50 and now)
    assert after["position"] == before["position"]
    assert cli.digest("--at", f"tick:{after['tick']}") == before["digest"]
