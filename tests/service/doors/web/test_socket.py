import json
import re
import socket

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from service.doors.drawings import SHAPES
from service.limits import MAX_REQUEST_BYTES
from tests.support import eventually, write_world


def opened(server, **options):
    return connect(f"ws://127.0.0.1:{server.ports['http']}/ws", proxy=None, open_timeout=30, **options)


def next_of(websocket, type):
    while (message := json.loads(websocket.recv(30)))["type"] != type:
        pass
    return message


def test_only_the_servers_own_pages_and_those_of_its_proxy_may_open_a_socket(serve):
    server = serve("sandbox", "--origin", "https://mud.test")
    for origin in (server.url, "https://mud.test", None):
        with opened(server, origin=origin) as websocket:
            assert "Welcome" in next_of(websocket, "reply")["text"]
    for origin in ("https://other.test", "http://mud.test", "null", f"{server.url}.other.test"):
        with pytest.raises(InvalidStatus, match="403"), opened(server, origin=origin):
            pass


def test_a_ticket_takes_up_the_character_again_and_opens_nothing_else(server):
    with opened(server) as first:
        first.send("create bubba hunter2")
        ticket = next_of(first, "ticket")["ticket"]
        with opened(server, subprotocols=["oldgrowth", ticket]) as second:
            assert next_of(second, "scene")["name"] == "bubba"
            assert next_of(first, "close")["may_return"] is False
            second.send("say " + "x" * MAX_REQUEST_BYTES)
            with pytest.raises(ConnectionClosed, match="1009"):
                next_of(second, "show")
    assert (
        httpx.get(f"{server.url}/api/v1/session", headers={"Authorization": f"Bearer {ticket}"}).status_code
        == 401
    )
    with opened(server, subprotocols=["oldgrowth", "og_made_up"]) as stranger:
        assert "Welcome" in next_of(stranger, "reply")["text"]


def test_a_scene_and_a_bystander_learn_no_more_than_a_look_would_tell(cli, serve, person, tmp_path):
    rules = """
        world.room("cellar", dark=True, exits={"up": "field#1,1"})
        world.thing("ball", "toy", at="cellar")
    """
    server = serve(write_world(tmp_path / "world", rules))
    carol, alice, bubba = person(server, "carol"), server.player("alice"), server.player("bubba")
    with opened(server, additional_headers={"Authorization": carol.headers["Authorization"]}) as websocket:
        assert {thing["label"] for thing in next_of(websocket, "scene")["things"]} == {"Alice", "Bubba"}
        alice.ask("whisper bubba the secret")
        bubba.read_until(b"the secret")
        assert next_of(websocket, "show")["text"] == "Alice whispers something to Bubba."
        websocket.send("say one\u2028dig\x85dig\x0cdig\r\nsay two")
        bubba.read_until(b'Carol says, "two"')
        assert cli.column("verb", "audit", "--actor", "carol") == ["join", "connect", "say", "say"]
        cli.rows("do", "--as", "admin", "@move carol cellar")
        dark = eventually(lambda: (scene := next_of(websocket, "scene"))["point"] is None and scene)
        assert (dark["things"], dark["exits"], "ellar" in str(dark)) == ([], [], False)


def test_a_socket_that_stops_reading_is_dropped(server):
    bubba, raw = server.player("bubba"), socket.create_connection(("127.0.0.1", server.ports["http"]))
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    with opened(server, sock=raw, max_queue=4, close_timeout=0) as deaf:
        deaf.send("create deaf hunter2")
        bubba.read_until(b"Deaf has connected")
        eventually(lambda: any("Deaf has disconnected" in bubba.ask("say " + "x" * 3900) for _ in range(200)))


def test_a_monitor_may_ask_for_the_head_of_anything_outside_the_api(server):
    for path in ("healthz", "metrics", "", "console", "static/play.js"):
        answer = httpx.head(f"{server.url}/{path}")
        assert (answer.status_code, answer.content, int(answer.headers["content-length"]) > 0) == (
            200,
            b"",
            True,
        )


def page_socket(server):
    return connect(f"ws://127.0.0.1:{server.ports['http']}/ws?version=2", proxy=None, open_timeout=30)


def ask(websocket, answer, **request):
    websocket.send(json.dumps(request).encode())
    return next_of(websocket, answer)


def test_a_request_that_is_wrong_is_refused_without_its_secrets(server):
    with page_socket(server) as page:
        assert ask(page, "refusal", type="menu")["text"] == "Sign in first."
        refusal = ask(page, "refusal", type="sign_in", password=["hunter2"], name="x")["text"]
        assert "sign_in.password" in refusal and "hunter2" not in refusal
        assert "one word" in ask(page, "refusal", type="sign_up", name="Mary Jane", password="x")["text"]
        assert ask(page, "scene", type="sign_up", name=" Mary ", password="Jane Doe")["name"] == "Mary"
        assert "already" in ask(page, "refusal", type="resume", ticket="x")["text"]
    assert "The Field" in server.connect().ask("connect mary Jane Doe")


def test_the_drawing_and_the_menus_hold_only_what_can_be_seen(cli, serve, tmp_path):
    rules = """
        world.thing("wall", "screen", at="field#1000,1005", width=41, depth=1, height=4)
        world.thing("ball", "near", at="field#1000,997", noun="near ball")
        world.thing("ball", "hidden", at="field#1000,1010", noun="hidden ball")
        world.room("cellar", dark=True)
    """
    server = serve(write_world(tmp_path / "world", rules, edition=2), "--tick-seconds", 3600)
    with page_socket(server) as page:
        scene = ask(page, "scene", type="sign_up", name="ann", password="hunter2")
        numbers = {mark[1]: mark[0] for mark in scene["marks"]}
        horizon = scene["land"][2]
        north, south = horizon[len(horizon) // 4], horizon[3 * len(horizon) // 4]
        assert (set(numbers), north, south) == ({"wall", "near ball"}, 5, 70)
        assert ask(page, "menu", type="menu", number=numbers["near ball"])["entries"]
        assert ask(page, "menu", type="menu", number=numbers["near ball"] + 1)["entries"] == []
        cli.rows("do", "--as", "admin", "@set field hour=0")
        assert max(eventually(lambda: next_of(page, "scene").get("land"))[2]) <= 30
        cli.rows("do", "--as", "admin", "@move ann cellar")
        dark = eventually(lambda: (scene := next_of(page, "scene")).get("number") == 0 and scene)
        assert (dark["land"], dark["marks"]) == (None, [])


def test_the_server_names_only_the_shapes_that_the_page_can_draw(server):
    glyphs = httpx.get(f"{server.url}/static/glyphs.js").text
    assert tuple(re.findall(r"(?m)^  (\w+): \{ metres", glyphs)) == SHAPES
