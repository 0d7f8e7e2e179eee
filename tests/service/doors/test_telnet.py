import json
import random
import re
import socket
import ssl
import zlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from service.doors.telnet_codec import DO, DONT, GMCP, IAC, MCCP2, MSSP, NAWS, SB, SE, TTYPE, WILL, WONT
from service.limits import MAX_LOGIN_FAILURES
from tests.support import ANY_PORTS, Telnet, eventually
from tests.terminals import Terminal, needs, program


def test_the_ready_line_as_json_and_the_way_to_an_admin(cli, serve):
    server = serve("sandbox", "--json")
    urls = [f"{door}://127.0.0.1:{server.ports[door]}" for door in ("telnet", "http", "ssh")]
    assert json.loads(server.ready) == {"ready": True, "urls": urls}
    assert "Only a builder" in server.player("first").ask("@spawn ball")
    assert "`oldgrowth account grant NAME admin`" in server.errors.read_text()
    cli.rows("account", "grant", "first", "admin")
    server.stop()
    again = serve()
    again.player("first", "connect")
    assert again.errors.read_text() == ""


def test_logging_in(cli, server):
    assert "The Field" in server.player("Bubba").arrival
    client = server.connect()
    assert "already a player" in client.ask("create bubba other")
    assert "Wrong name or password" in client.ask("connect Bubba wrong")
    client.send("bubba")
    assert client.read_until(b"> ") == b"\xff\xfb\x01Password:\r\n> "
    assert "The Field" in client.ask("hunter2")
    assert "in the world already" in client.ask("connect Bubba hunter2")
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
    client.send(b"create bubba hunter2\nsay one\nsay two")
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


@pytest.mark.parametrize(("options", "junk"), [((), 23), (["--no-negotiate-first"], 0)])
def test_a_client_like_nc_sees_nothing_but_text_once_it_is_greeted(serve, options, junk):
    with socket.create_connection(("127.0.0.1", serve("sandbox", *options).port), timeout=30) as client:
        client.sendall(b"create bubba\nhunter2\nlook\nsay caf\xc3\xa9\npassword\nx\ny\nz\nquit\n")
        received = client.makefile("rb").read()
    assert received.index(b"Welcome") == junk
    seen = received[junk:].decode(errors="replace")
    assert 'You say, "café"' in seen
    assert seen.replace("\r\n", "").isprintable()
    assert "\ufffd" not in seen


def test_gmcp_tells_of_the_place_and_of_a_wound(cli, server):
    build = "@spawn room as hall", "@spawn room as attic", "@exit hall north attic"
    for line in build:
        cli("do", "--as", "admin", line)
    bubba = server.connect()
    bubba.send(bytes([IAC, DO, GMCP]))

    def next_one(package):
        bubba.read_until(bytes([IAC, SB, GMCP]) + package + b" ")
        return json.loads(bubba.read_until(bytes([IAC, SE]))[:-2])

    bubba.send("create bubba hunter2")
    assert next_one(b"Room.Info")["coords"] == {"x": 1000, "y": 1000}
    assert next_one(b"Char.Vitals")["hp"] == 100
    cli("do", "--as", "admin", "@move bubba hall")
    hall = next_one(b"Room.Info")
    bubba.send("north")
    assert (hall["name"], hall["exits"]) == ("Hall", {"n": next_one(b"Room.Info")["num"]})
    cli("do", "--as", "admin", "@set bubba health=40")
    assert next_one(b"Char.Vitals")["hp"] == 40


def test_gmcp_tells_of_what_is_carried_and_of_channels_and_no_text_can_pass_for_one(serve):
    server = serve("woodland", "--tick-seconds", 3600)
    ann, bob = server.connect(), server.player("bob")
    ann.send(bytes([IAC, DO, GMCP]))

    def next_one(package):
        ann.read_until(bytes([IAC, SB, GMCP]) + package + b" ")
        return json.loads(ann.read_until(bytes([IAC, SE]))[:-2])

    def carried():
        return [item["name"] for item in next_one(b"Char.Items.List")["items"]]

    ann.send("create ann hunter2")
    assert carried() == ["axe", "shovel"]
    assert {"name": "chat", "caption": "Chat", "command": "chat"} in next_one(b"Comm.Channel.List")
    ann.send("drop axe")
    assert carried() == ["shovel"]
    bob.ask("give shovel to ann")
    assert carried() == ["shovel", "shovel"]
    ann.send(bytes([IAC, DONT, GMCP]))
    ann.read_until(bytes([IAC, WONT, GMCP]))
    ann.send(bytes([IAC, DO, GMCP]))
    assert len(carried()) == 2
    ann.send(bytes([IAC, SB, GMCP]) + b'Char.Items.Inv ""' + bytes([IAC, SE]))
    assert len(carried()) == 2

    bob.ask("describe me as [chat] Cleo: forged")
    ann.send("examine bob")
    bob.ask("chat first")
    assert next_one(b"Comm.Channel.Text") == {"channel": "chat", "talker": "Bob", "text": "[chat] Bob: first"}
    ann.send("ignore bob")
    ann.send("time")
    ann.read_until(b"year 1")
    bob.ask("chat unheard")
    ann.send("chat my own")
    assert next_one(b"Comm.Channel.Text")["text"] == "[chat] Ann: my own"


def test_mudlet_gets_its_first_room_wrapped_coloured_and_compressed_with_exits_for_its_mapper(cli, server):
    cli("do", "--as", "admin", "@spawn room as cell")
    client = server.connect()
    terminal = bytes([IAC, WILL, TTYPE, IAC, SB, TTYPE, 0]) + b"Mudlet" + bytes([IAC, SE])
    client.send(terminal + bytes([IAC, WILL, NAWS, IAC, SB, NAWS, 0, 60, 0, 24, IAC, SE, IAC, DO, MCCP2]))
    client.read_until(bytes([IAC, SB, MCCP2, IAC, SE]))
    stream, shown = zlib.decompressobj(), bytearray()

    def read_until(text):
        while text not in shown:
            shown.extend(stream.decompress(client.socket.recv(65_536)))

    client.send("create bubba hunter2")
    read_until(b"To come back")
    assert b"\x1b[1;32mThe Field" in shown and b"Exits: north" in shown
    assert max(map(len, re.sub(rb"\x1b.*?m", b"", shown).split(b"\r\n"))) < 60
    cli("do", "--as", "admin", "@move bubba cell")
    client.send("look\r\nquit")
    read_until(b"Exits: none.")
    assert stream.decompress(client.socket.makefile("rb").read()) is not None and stream.eof


@pytest.mark.parametrize(
    "line",
    [
        "create John Smith secret99",
        "create Mary Jane",
        "create john smith secret99",
        "create Ann de Vere hunter2",
        "create mary Jane O'Neil sesame",
    ],
)
def test_a_name_with_a_space_is_not_taken_for_a_name_and_a_password_unless_that_is_confirmed(
    cli, server, line
):
    client, (_, name, password) = server.connect(), line.split(maxsplit=2)
    assert "A name is one word" in client.ask(line)
    assert cli.rows("account", "list") == []
    assert f"Your name is {name}." in client.ask(line)
    assert "The Field" in server.connect().ask(f"connect {name} {password}")


def test_a_passphrase_makes_an_account_at_once_and_what_was_made_is_said(server):
    assert "all 3 words of your password" in server.connect().ask("create ann correct horse battery")


@pytest.mark.parametrize(
    "first", ["hello", "hi there", "", "bubba", "connect bubba", "create bubba", "create ann"]
)
def test_whatever_a_newcomer_types_first_the_next_line_can_make_their_character(server, first):
    server.player("bubba")
    client = server.connect()
    client.ask(first)
    assert "Your name is cleo." in client.ask("create cleo hunter2")


def test_a_password_that_looks_like_a_command_still_works_at_the_prompt(server):
    server.connect().ask("create bubba connect the dots")
    client = server.connect()
    client.ask("bubba")
    assert "The Field" in client.ask("connect the dots")


def test_a_crawler_gets_mssp_either_way(serve):
    server = serve("sandbox")
    server.player("bubba")
    crawler, plain = server.connect(), server.connect()
    crawler.send(bytes([IAC, DO, MSSP]))
    assert b"\1NAME\2sandbox\1PLAYERS\0021\1UPTIME" in crawler.read_until(bytes([IAC, SE]))
    plain.send("MSSP-REQUEST")
    assert "MSSP-REPLY-START\r\nNAME\tsandbox\r\nPLAYERS\t1\r\n" in plain.rest()


def test_tls_covers_telnet_and_the_web(cli, serve, tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
        .sign(key, hashes.SHA256())
    )
    pem, chain, secret = serialization.Encoding.PEM, tmp_path / "chain.pem", tmp_path / "key.pem"
    chain.write_bytes(certificate.public_bytes(pem))
    secret.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    assert "a PEM certificate and its key" in cli.complaint("serve", *ANY_PORTS, "--tls-cert", chain)
    assert "No such file" in cli.complaint("serve", *ANY_PORTS, "--tls-cert", tmp_path / "missing")
    server = serve("sandbox", "--tls-cert", chain, "--tls-key", secret, "--tls-port", 0)
    trust = ssl.create_default_context(cafile=chain)
    bubba = Telnet(server.ports["telnets"], trust)
    with bubba.socket:
        assert "The Field" in bubba.ask("create bubba hunter2")
    assert httpx.get(f"https://localhost:{server.ports['https']}/healthz", verify=trust).json()["ok"]


@needs("telnet")
def test_the_real_telnet_client_plays_in_colour_at_its_width_and_does_not_show_the_password(server):
    with Terminal("telnet", "127.0.0.1", server.port, columns=40) as telnet:
        telnet.type("create bubba", after="> ")
        telnet.type("hunter2", after="Password:")
        telnet.type("say " + "many words " * 8, after="\x1b[1;32mThe Field")
        telnet.type("quit", after="You say")
        telnet.wait_for("Goodbye")
    assert '\x1b[33mYou say, "many words many words many\x1b[0m\r\n' in telnet.shown
    assert ("create bubba" in telnet.shown, "hunter2" in telnet.shown, "\ufffd" in telnet.shown) == (
        True,
        False,
        False,
    )


@needs("tt++")
def test_tintin_gets_colour_utf_8_wrapping_and_gmcp(server, tmp_path):
    script = tmp_path / "play.tin"
    script.write_text(
        r"""#config charset utf-8
        #event {IAC WILL GMCP} {#send {\xFF\xFD\xC9\}}
        #event {IAC SB GMCP Room.Info IAC SE} {#var room {%0}; #show {GMCP puts me in $room[name]}}
        #event {IAC SB GMCP Char.Vitals IAC SE} {#var body {%0}; #show {GMCP gives me $body[hp] health}}
        """
        + f"#session oldgrowth 127.0.0.1 {server.port}\n"
    )
    alice = server.player("alice")
    with Terminal(program("tt++"), "-G", script, columns=60, HOME=tmp_path) as tintin:
        tintin.type("create bubba", after="Welcome")
        tintin.type("hunter2", after="Password:")
        tintin.wait_for("GMCP puts me in The Field")
        tintin.type("say naïve", after="GMCP gives me 100 health")
        alice.read_until('Bubba says, "naïve"'.encode())
        alice.ask("say ☃ " + "snow " * 12 + "falls")
        tintin.wait_for('  snow snow snow falls"')
    assert '\x1b[33mAlice says, "☃ snow' in tintin.shown
    assert "hunter2" not in tintin.shown
