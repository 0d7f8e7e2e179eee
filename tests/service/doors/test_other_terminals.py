"""`do`, `play` and `account`, with and without a server running."""

import signal
import subprocess

import pytest

from service.limits import MAX_UNSENT_BYTES
from tests.support import ANY_PORTS


@pytest.fixture(params=["alone", "with a server"])
def world(request, cli, serve):
    return cli.play("", "woodland") if request.param == "alone" else serve("--tick-seconds", 3600)


def test_do_gives_one_command_and_its_exit_status_says_how_it_went(cli, world):
    done = cli.last("do", "--as", "bubba", "fell tree")
    assert list(done) == ["actor", "command", "outcome", "tick", "text", "heard", "seen"]
    assert (done["outcome"], done["text"][:18]) == ("done", "You fell the tree.")
    assert [cli("do", "--as", "bubba", line).status for line in ("get stump", "xyzzy")] == [1, 1]
    head = cli.head()
    assert cli.last("state", "--kind", "stump")["name"] in cli.last("do", "--as", "bubba", "look")["seen"]
    assert cli.head() == head
    assert "not a player" in cli.complaint("do", "--as", "forest", "look")
    assert "by case" in cli.complaint("do", "--as", "BUBBA", "look")


def test_play_reads_lines_to_their_end(cli, world):
    played = cli.process("play", "--as", "bubba", input="fell tree\r\nsay café\ndig")
    assert (played.status, played.err) == (0, "")
    assert played.out.splitlines()[-2:] == ['You say, "café"', "You dig a hole."]
    assert cli.column("verb", "audit", "--actor", "bubba") == [
        "join",
        "connect",
        "fell",
        "say",
        "dig",
        "disconnect",
    ]
    assert cli.process("play", "sandbox", "--as", "bubba").status == 2


def test_roles_are_granted_and_revoked_as_events(cli, world):
    cli("do", "--as", "bubba", "look")
    cli.rows("account", "grant", "bubba", "builder")
    assert cli("do", "--as", "bubba", "@spawn ball").status == 0
    cli.rows("account", "revoke", "bubba", "builder")
    assert cli("do", "--as", "bubba", "@spawn ball").status == 1
    assert "no player" in cli.complaint("account", "grant", "nobody", "builder")
    assert cli.last("replay")["diverged_at"] is None


def test_the_operator_can_give_a_scripted_player_a_password(cli, serve):
    cli.play("bubba: dig", "woodland")
    assert cli.process("account", "create", "bubba", input="first\n").status == 0
    assert cli.process("account", "password", "bubba", input="hunter2\n").status == 0
    assert "a hole" in serve().player("bubba", "connect").arrival.lower()


def test_a_terminal_and_a_telnet_player_hear_each_other_until_the_terminal_is_killed(cli, serve):
    alice = serve().player("alice")
    with subprocess.Popen(
        cli.command("play", "--as", "bubba"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as bubba:
        print("say hello", file=bubba.stdin, flush=True)
        alice.read_until(b'Bubba says, "hello"')
        alice.ask("say welcome")
        assert 'Alice says, "welcome"\n' in iter(bubba.stdout.readline, "")
        bubba.kill()
    alice.read_until(b"Bubba has disconnected.")

    # One that is suspended is dropped, as any client is that stops reading.
    with subprocess.Popen(
        cli.command("play", "--as", "carol"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as carol:
        carol.stdout.readline()
        carol.send_signal(signal.SIGSTOP)
        try:
            heard = [alice.ask("say " + "x" * 3900) for _ in range(MAX_UNSENT_BYTES // 3900 + 5)]
            if "Carol has disconnected" not in "".join(heard):
                alice.read_until(b"Carol has disconnected.")
        finally:
            carol.send_signal(signal.SIGCONT)
        assert "too far behind" in carol.stdout.read()


def test_a_second_server_or_a_run_is_refused_with_who_holds_the_world(cli, serve):
    server = serve()
    for command in (
        ["serve", *ANY_PORTS],
        ["serve", "--telnet-port", server.port],
        ["run", "--ticks", 1],
    ):
        assert f"`oldgrowth serve` (pid {server.process.pid} on " in cli.complaint(*command)
    assert "You dig" in server.player("bubba").ask("dig")


def test_do_reaches_a_server_again_after_its_connections_were_cut(cli, serve):
    server = serve()
    cli.sql(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    assert cli("do", "--as", "bubba", "dig").status == 0
    # And when it is only the one by which the server answers.
    assert cli.sql(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND query LIKE '%INSERT INTO mail%' AND pid <> pg_backend_pid()"
    )
    assert cli("do", "--as", "bubba", "look").status == 0
    assert server.stop() == 0
