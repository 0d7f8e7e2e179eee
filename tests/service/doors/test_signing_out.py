"""A session ends when it should, whatever its door, and nothing that it was given lets anyone back in."""

import httpx
import pytest

from service.accounts import accounts, credentials
from service.errors import BadInput
from tests.service.doors.web.test_socket import next_of, opened
from tests.support import eventually
from tests.terminals import Terminal, needs, ssh_command


def ticket_for(websocket, line="create mary hunter2"):
    websocket.send(line)
    return next_of(websocket, "ticket")["ticket"]


def lets_in(server, ticket):
    with opened(server, subprotocols=["oldgrowth", ticket]) as websocket:
        return "Welcome to" not in next_of(websocket, "reply")["text"]


@pytest.mark.parametrize("how", ["quit", "quit by telnet", "boot", "ban", "password", "expiry"])
def test_a_ticket_does_not_outlive_its_session(cli, server, how):
    with opened(server) as websocket:
        ticket = ticket_for(websocket)
        if how == "quit":
            websocket.send("quit")
        elif how == "quit by telnet":
            mary = server.player("mary", "connect")
            mary.send("quit")
            mary.rest()
        elif how == "expiry":
            cli.sql("UPDATE credentials SET expires = now()")
        else:
            assert cli.process("account", how, "mary", input="sesame\n").status == 0
        assert next_of(websocket, "close")["may_return"] is False
    if how == "ban":
        cli.rows("account", "unban", "mary")
    assert not lets_in(server, ticket)


def test_a_ban_ends_the_sign_ins_of_one_who_is_away_for_good(cli, server):
    alice = server.player("alice")
    cli.rows("account", "grant", "alice", "admin")
    with opened(server) as websocket:
        ticket = ticket_for(websocket)
    alice.read_until(b"Mary has disconnected")
    with httpx.Client(base_url=f"{server.url}/api/v1") as browser:
        assert browser.post("session", json={"name": "mary", "password": "hunter2"}).status_code == 200
        alice.ask("@ban mary")
        alice.ask("@unban mary")
        assert not lets_in(server, ticket)
        assert browser.get("session").status_code == 401


@needs("ssh")
def test_a_reset_by_the_operator_ends_sessions_by_telnet_and_ssh_and_no_others(cli, server, tmp_path):
    mary, bystander = server.player("mary"), server.player("bystander")
    with Terminal(*ssh_command(server, tmp_path, "new")) as ssh:
        ssh.type("create sam hunter2", after="Welcome")
        ssh.wait_for("The Field")
        for name in ("mary", "sam"):
            cli.process("account", "password", name, input="hunter2\n")
        assert "password has been changed" in mary.rest()
        ssh.wait_for("password has been changed")
    assert "Playing now: Bystander." in eventually(
        lambda: "Playing" in (said := bystander.ask("who")) and said
    )


def test_changing_your_own_password_keeps_your_session_with_a_new_ticket(cli, server):
    other = server.player("other")
    with opened(server) as websocket:
        old, new = ticket_for(websocket), ticket_for(websocket, "password hunter2 sesame")
        cli.process("account", "password", "other", input="sesame\n")
        other.rest()  # so the sessions have been checked since
        websocket.send("say still here")
        eventually(lambda: "still here" in next_of(websocket, "reply")["text"])
    assert (lets_in(server, old), lets_in(server, new)) == (False, True)


def test_a_session_that_came_by_a_token_ends_with_it(cli, server):
    server.player("bot")
    token = cli.last("account", "token", "bot")["token"]
    with opened(server, additional_headers={"Authorization": f"Bearer {token}"}) as websocket:
        next_of(websocket, "scene")
        cli.rows("account", "remove-credential", "bot", cli.last("account", "credentials", "bot")["id"])
        assert "revoked" in next_of(websocket, "close")["text"]


def test_no_credential_can_be_made_in_the_moment_between_a_reset_and_the_end_of_the_session(store):
    proof = accounts.create(store.database, "mary", "hunter2")
    credentials.issue(store.database, "mary", credentials.TOKEN, "mary", proof=proof)
    accounts.set_password(store.database, "mary", "hunter2", "admin")
    with pytest.raises(BadInput, match="sign in again"):
        credentials.issue(store.database, "mary", credentials.TOKEN, "mary", proof=proof)
    assert credentials.listed(store.database, "mary") == []
