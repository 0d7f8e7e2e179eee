"""A real server with more than it can do."""

import json
import re
import socket
import subprocess
from contextlib import ExitStack

import httpx
from websockets.sync.client import connect

from oldgrowth.limits import MAX_LOOKS_PER_TICK
from tests.support import ANY_PORTS, PATIENCE_S, Telnet, eventually, write_world

TOIL = """
    import time

    @world.verb("toil")
    def toil(act):
        time.sleep(0.08)
        act.tell("Phew.")
"""


def metric(server, name):
    return float(re.search(rf"^oldgrowth_{name} (\S+)", httpx.get(f"{server.url}/metrics").text, re.M)[1])


def test_an_overloaded_server_says_so_goes_on_ticking_and_recovers(cli, serve, tmp_path):
    server = serve(write_world(tmp_path / "world", TOIL), "--tick-seconds", 0.5)
    crowd, far = [server.player(f"p{index}") for index in range(12)], server.player("far")
    cli.process("do", "--as", "admin", "@move far field#9000,9000")
    assert metric(server, "busy") == 0
    for player in crowd:
        player.send("toil\r\n" * 5 + "say finished")
    eventually(lambda: metric(server, "busy"))
    far.send("dig")
    far.read_until(b"You dig")
    assert metric(server, "waiting_turns") > 0 and httpx.get(f"{server.url}/healthz").status_code == 200
    for player in crowd:
        read = player.read_until(b"You say").decode()
        assert (read.count("Phew."), read.count("very busy"), "out of reach" in read) == (5, 1, False)
    eventually(lambda: not metric(server, "busy"))
    assert metric(server, "ticks_dropped_total") == 0


def test_the_throttle_counts_work_and_not_lines(serve, tmp_path):
    server = serve(write_world(tmp_path / "world", TOIL), throttle=True)
    server.player("bubba")
    token = httpx.post(f"{server.url}/api/v1/tokens", json={"name": "bubba", "password": "hunter2"}).json()[
        "token"
    ]

    def statuses(line):
        url, headers = f"{server.url}/api/v1/commands", {"Authorization": f"Bearer {token}"}
        return {httpx.post(url, json={"command": line}, headers=headers).status_code for _ in range(8)}

    assert statuses("inventory") == {200}
    assert statuses("toil") == {200, 429}


def test_a_whole_crowd_reads_all_speech_in_one_order(serve):
    server = serve("woodland")
    crowd = [server.player(f"p{index}") for index in range(20)]
    for index, player in enumerate(crowd):
        player.send("".join(f"say <{index}-{n}>\r\ndrop axe\r\nget axe\r\n" for n in range(5)) + "say done")
    heard = [b"".join(player.read_until(b'"done"') for _ in crowd) for player in crowd]
    orders = {tuple(re.findall(rb"<\d+-\d+>", read)) for read in heard}
    assert [len(set(order)) for order in orders] == [100]


def test_a_scene_is_sent_as_what_changed_only_to_a_client_that_asks(serve, tmp_path):
    server = serve(write_world(tmp_path / "world"))

    def scenes(query, name, deed):
        with connect(f"ws://127.0.0.1:{server.ports['http']}/ws{query}", proxy=None) as websocket:
            websocket.send(f"create {name} hunter2\nlook\n{deed}\nsay that is all")
            found = []
            while "You say" not in (message := json.loads(websocket.recv(PATIENCE_S))).get("text", ""):
                found += [message] if message["type"] == "scene" else []
            return found

    first, change = scenes("?version=2", "ann", "dig")
    assert (
        "title" in first
        and "title" not in change
        and "hole" in [thing["label"] for thing in change["things"]]
    )
    first, second = scenes("", "bob", "drop axe")
    assert first.keys() == second.keys() and second["chart"]


def test_with_few_open_files_it_warns_turns_callers_away_with_a_word_and_recovers(cli):
    command = ["prlimit", "--nofile=128:128", *cli.command("serve", "sandbox", *ANY_PORTS, "--no-throttle")]
    with ExitStack() as stack:
        errors = stack.enter_context((cli.folder / "errors").open("w"))
        server = stack.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        )
        stack.callback(server.kill)
        ports = {
            door: int(port) for door, port in re.findall(r"(\w+)://[\d.]+:(\d+)", server.stdout.readline())
        }
        with ExitStack() as crowd:
            greetings = set()
            for _ in range(140):
                caller = crowd.enter_context(
                    socket.create_connection(("127.0.0.1", ports["telnet"]), PATIENCE_S)
                )
                greetings.add(caller.makefile("rb").readline().rpartition(b"\0")[2][:17])
            assert greetings == {b"Welcome to sandbo", b"The world is full"}
            assert (
                "is full" in httpx.get(f"http://127.0.0.1:{ports['http']}/healthz", timeout=PATIENCE_S).text
            )
        eventually(lambda: httpx.get(f"http://127.0.0.1:{ports['http']}/healthz").status_code == 200)
        with (newcomer := Telnet(ports["telnet"])).socket:
            assert "The Field" in newcomer.ask("create ann hunter2")
    assert "leaves room for only 64 connections" in (cli.folder / "errors").read_text()


def test_all_who_end_a_walk_in_one_tick_see_where_they_are(serve):
    server = serve("sandbox", "--tick-seconds", 1)
    crowd = [server.player(f"p{index}") for index in range(3 * MAX_LOOKS_PER_TICK)]
    for player in crowd:
        player.send("north 2")
    for player in crowd:
        player.read_until(b"Level grass runs")
        assert "Level grass" not in player.ask("time")
    assert server.complaints == ""
