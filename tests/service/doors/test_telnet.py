import json
import os
import pty
import random
import re
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest

from service.limits import MAX_LOGIN_FAILURES
from tests.support import eventually


@pytest.fixture
def server(serve):
    started = serve("sandbox")
    yield started
    assert started.process.poll() is None
    assert started.errors.read_text() == ""


def test_the_ready_line_as_json(serve):
    server = serve("--json")
    assert json.loads(server.ready) == {"ready": True, "urls": [f"telnet://127.0.0.1:{server.port}"]}


def test_logging_in(cli, server):
    assert "The Field" in server.player("Bubba").arrival
    client = server.connect()
    assert "already a player" in client.ask("create bubba other")
    assert "Wrong name or password" in client.ask("connect Bubba wrong")
    client.send("bubba")
    assert client.read_until(b"> ") == b"\xff\xfb\x01Password:\r\n> "
    assert "The Field" in client.ask("hunter2")
    assert "don't know that command" in client.ask("connect Bubba hunter2")
    assert cli.sql("SELECT name, left(password_hash, 10) FROM accounts") == [("Bubba", "$argon2id$")]
    assert cli.sql(
        "SELECT count(*) FROM events WHERE position('hunter2' IN body || coalesce(words, '')) > 0"
    ) == [(0,)]


def test_names_that_are_reserved_taken_or_illegal_cannot_be_created(cli, server):
    cli("do", "--as", "scripted", "look")
    client = server.connect()
    for name, complaint in (
        ("admin", "reserved"),
        ("field", "taken"),
        ("scripted", "taken"),
        ("a#b", "legal"),
        ("Tree", "already means"),
        ("x" * 99, "one word"),
    ):
        assert complaint in client.ask(f"create {name} hunter2")
    assert cli.rows("account", "list") == []


def test_guessing_passwords_ends_the_connection(server):
    client = server.connect()
    client.send(b"connect nobody guess\n" * (MAX_LOGIN_FAILURES + 3))
    assert client.rest().count("Wrong name") == MAX_LOGIN_FAILURES


def test_a_second_login_takes_over_and_quit_leaves(cli, server):
    first, alice = server.player("bubba"), server.player("alice")
    second = server.player("bubba", "connect")
    assert "taken over" in first.rest()
    assert "Alice and Bubba" in alice.ask("who")
    second.send("quit")
    assert "Goodbye" in second.rest()
    assert "Playing now: Alice." in alice.ask("who")
    assert cli.column("verb", "audit", "--actor", "bubba") == ["join", "connect", "disconnect"]


def test_a_piped_session_is_answered_to_its_end(server):
    client = server.connect()
    client.send(b"create bubba hunter2\nsay one\nsay two\n")
    client.socket.shutdown(socket.SHUT_WR)
    assert re.findall(r'"(\w+)"', client.rest()) == ["one", "two"]


@pytest.mark.parametrize("throttle", [False, True])
def test_pasted_commands_run_in_order_while_others_take_their_turns(cli, serve, throttle):
    server, count = serve("sandbox", throttle=throttle), 130 if throttle else 3000
    bubba, alice = server.player("bubba"), server.player("alice")
    bubba.send(b"".join(b"say %d\r\n" % number for number in range(count)))
    alice.send("say excuse me")
    bubba.read_until(b'You say, "%d"' % (count - 1))
    said = cli.column("command", "audit", "--verb", "say")
    assert said[-1] != "say excuse me"
    assert [line for line in said if line != "say excuse me"] == [f"say {number}" for number in range(count)]


def test_a_megabyte_with_no_line_end_gets_one_refusal_and_the_next_command_works(server):
    bubba = server.player("bubba")
    bubba.send(b"say " + b"x" * 1_000_000)
    assert "too long" in bubba.reply()
    assert 'You say, "next"' in bubba.ask(b"\r\nsay next\r\n")


def test_whatever_one_player_sends_another_gets_only_plain_text(cli, server):
    alice, mallory = server.player("alice"), server.player("mallory")
    dice = random.Random(4)
    nasty = [
        b"caf\xe9",
        b"a\0b",
        b"\x1b[2J\x1b]0;x\x07",
        b"\xff\xff\xfb\x01",
        b"{braces} {0}",
        b"\xe2\x80\xa8\xc2\x85\xc2\x9b",
        b"\xed\xa0\x80",
    ]
    for words in nasty + [dice.randbytes(40).replace(b"\xff", b"\xff\xff") for _ in range(200)]:
        mallory.send(b"say " + words + b"\r\n")
    mallory.send("say the end")
    received = alice.read_until(b'"the end"\r\n').decode()
    assert 'says, "café"' in received
    assert 'says, "{braces} {0}"' in received
    for line in filter(None, received.split("\r\n")):
        assert line.startswith("Mallory ")
        assert not re.search(r"[\x00-\x1f\x7f-\x9f\u2028]", line)
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", cli("audit").out + cli("audit", "--json").out)


def test_noise_before_and_after_login_leaves_the_server_up(server):
    dice = random.Random(5)
    for index in range(6):
        client = server.player(f"p{index}") if index % 2 else server.connect()
        with suppress(OSError):
            client.send(dice.randbytes(20_000))
            client.socket.shutdown(socket.SHUT_WR)
            client.rest()
    assert "The Field" in server.player("bubba").arrival


def test_a_client_that_stops_reading_is_dropped(cli, server):
    server.player("deaf").socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    bubba = server.player("bubba")
    assert eventually(
        lambda: any("Deaf has disconnected" in bubba.ask("say " + "x" * 3900) for _ in range(200))
    )


@pytest.mark.skipif(not shutil.which("telnet"), reason="needs the telnet client")
def test_the_real_telnet_client_plays_and_does_not_show_the_password(server):
    screen, terminal = pty.openpty()
    shown = b""
    command = ["telnet", "127.0.0.1", str(server.port)]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal) as client:
        for awaited, typed in (
            (b"> ", b"create bubba"),
            (b"Password:", b"hunter2"),
            (b"The Field", b"say hi"),
            (b"You say", b"quit"),
        ):
            while awaited not in shown:
                shown += os.read(screen, 4096)
            os.write(screen, typed + b"\n")
        client.wait(30)
    for fd in (screen, terminal):
        os.close(fd)
    assert (b"create bubba" in shown, b"hunter2" in shown, b"\xff" in shown) == (True, False, False)
