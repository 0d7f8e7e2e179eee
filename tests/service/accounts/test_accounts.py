"""Roles, moderation, passwords, and the limits on coming in."""

import socket

import httpx
import pytest

from oldgrowth.language.lookalikes import skeleton
from service.limits import ACCOUNTS_PER_HOUR, LOGIN_FAILURE_BURST


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("bubba", "BUBBA"),
        ("bubba", "bubb\u0430"),
        ("Bob", "\u0412ob"),
        ("bill", "BiII"),
        ("bob", "b0b"),
        ("mary", "rnary"),
        ("anna", "\uff41nna"),
        ("josé", "jose\u0301"),
        ("anna", "anna\u3164"),
        ("cop", "\u0441\u043e\u0440"),
    ],
)
def test_names_that_look_alike_have_one_skeleton(name, other):
    assert skeleton(name) == skeleton(other)


def test_names_that_can_be_told_apart_do_not():
    names = ["jose", "josé", "anna", "ana", "p1", "p2", "Иван", "Ирина", "森", "林"]
    assert len(set(map(skeleton, names))) == len(names)


def test_nobody_can_pass_for_a_player_an_account_or_the_operator(cli, server):
    cli("do", "--as", "scripted", "look")
    assert cli.process("account", "create", "absent", input="hunter2\n").status == 0
    client = server.connect()
    for name in ("s\u0441ripted", "\u0430bsent", "\u0430dmin", "adrnin"):
        assert " like " in client.ask(f"create {name} hunter2")
    assert "looks too like 'scripted'" in cli.complaint("do", "--as", "scrlpted", "look")


def test_an_admin_mutes_boots_bans_and_announces_and_each_is_on_record(cli, server):
    alice, bubba = server.player("alice"), server.player("bubba")
    cli.rows("account", "grant", "ALICE", "admin")
    alice.ask("@mute bubba for shouting")
    for line in ("say hi", "shout hi", "whisper alice hi", "tell alice hi", "emote waves"):
        assert "have been muted" in bubba.ask(line)
    alice.ask("@unmute bubba")
    alice.ask("@announce {tea} at four")
    assert 'Announcement: {tea} at four\r\nYou say, "hi"' in bubba.ask("say hi")
    alice.ask("@boot bubba")
    assert "sent off" in bubba.rest()
    bubba = server.player("bubba", "connect")
    alice.ask("@ban bubba for good")
    assert "You have been banned. Reason: for good" in bubba.rest()
    assert "has been banned" in server.player("bubba", "connect").arrival
    assert cli.rows("account", "list")[1] == {
        "name": "bubba",
        "roles": [],
        "banned": True,
        "muted": False,
        "frozen": False,
    }
    alice.ask("@unban bubba")
    alice.ask("@grant bubba admin")
    assert "Only the operator" in server.player("bubba", "connect").ask("@ban alice")
    powers = ["@mute", "@unmute", "@announce", "@boot", "@ban", "@unban", "@grant"]
    assert cli.column("verb", "audit", "--actor", "alice") == ["join", "connect", *powers]
    assert cli.last("replay")["diverged_at"] is None


@pytest.mark.parametrize("role", [None, "auditor", "builder"])
def test_a_power_needs_its_role(field, role):
    if role:
        field.do("admin", f"@grant bubba {role}")
    lines = ["@boot alice", "@ban alice", "@unban alice", "@mute alice", "@unmute alice", "@announce hi"]
    for line in [*lines, "@grant alice admin", "@revoke alice admin"]:
        assert field.do("bubba", line).text == "Only an admin can do that."
    assert (field.do("bubba", "@spawn ball").outcome == "done") == (role == "builder")
    assert field.do("bubba", '@set bubba roles=["admin"]').outcome == "refused"


def test_an_account_that_has_never_played_can_be_made_an_admin(cli):
    cli.play("", "sandbox")
    cli.process("account", "create", "alice", input="hunter2\n")
    cli.rows("account", "grant", "alice", "admin")
    assert cli.last("account", "list")["roles"] == ["admin"]
    assert "no role 'king'" in cli.complaint("account", "grant", "alice", "king")
    assert "grant NAME ROLE" in cli.complaint("account", "grant", "alice")


def test_changing_a_password_ends_its_tokens_and_no_secret_is_stored(cli, server):
    bubba = server.player("bubba")
    token = bubba.ask("token new my bot").split()[-2]
    assert "my bot" in bubba.ask("token")

    def status():
        return httpx.get(
            f"{server.url}/api/v1/session", headers={"Authorization": f"Bearer {token}"}
        ).status_code

    assert "not your password" in bubba.ask("password wrong sesame")
    assert status() == 200
    stored = cli.sql("SELECT c::text FROM credentials c UNION SELECT a::text FROM access_log a")
    bubba.send("password")
    assert bubba.read_until(b"> ").startswith(b"\xff\xfb\x01")
    assert "is changed" in [bubba.ask(line) for line in ("hunter2", "open sesame", "open sesame")][-1]
    assert status() == 401
    assert "Wrong" in server.connect().ask("connect bubba hunter2")
    assert "The Field" in server.connect().ask("connect bubba open sesame")
    assert cli.column("action", "account", "log")[-1] == "set the password of bubba"
    assert token[3:] not in str(stored)
    assert "sesame" not in str(cli.sql("SELECT body, words FROM events"))


def test_tokens_go_with_an_export_of_accounts(cli, new_cli, tmp_path):
    cli.play("", "sandbox")
    cli.process("account", "create", "alice", input="hunter2\n")
    cli.rows("account", "token", "alice", "bot")
    cli.rows("export", tmp_path / "all.jsonl", "--with-accounts")
    other = new_cli()
    other.rows("import", tmp_path / "all.jsonl", "--with-accounts")
    assert other.sql("TABLE credentials") == cli.sql("TABLE credentials") != []


def test_one_address_has_limits_that_hold_over_all_its_connections_and_doors(serve):
    server = serve("sandbox", "--connections-per-address", 3, throttle=True)
    held = [server.connect() for _ in range(3)]
    for door in ("telnet", "http", "ssh"):
        with socket.create_connection(("127.0.0.1", server.ports[door]), timeout=30) as extra:
            assert b"already 3 connections from your address" in extra.makefile("rb").read()
    for client in held:
        client.send("quit")
        client.rest()

    def try_once(line):
        client = server.connect()
        client.send(f"{line}\nquit")
        return client.rest()

    assert all("The Field" in try_once(f"create p{n} hunter2") for n in range(ACCOUNTS_PER_HOUR))
    assert "too many new accounts" in try_once("create another hunter2")
    assert all("Wrong" in try_once("connect nobody guess") for _ in range(LOGIN_FAILURE_BURST))
    assert "too many wrong passwords" in try_once("connect p2 hunter2")
    refused = httpx.post(f"{server.url}/api/v1/session", json={"name": "p2", "password": "hunter2"})
    assert (refused.status_code, int(refused.headers["retry-after"]) > 0) == (429, True)
    assert server.complaints == ""


def test_an_address_that_is_allowed_more_connections_is_allowed_more_accounts(serve):
    server = serve("sandbox", "--connections-per-address", 200, throttle=True)
    for index in range(ACCOUNTS_PER_HOUR + 1):
        assert "The Field" in server.connect().ask(f"create p{index} hunter2")
