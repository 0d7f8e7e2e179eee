import json
import socket

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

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
