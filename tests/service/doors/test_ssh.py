import asyncio
import subprocess

import asyncssh
import pytest

from tests.support import eventually
from tests.terminals import Terminal, needs, ssh_command


@pytest.fixture
def public_key(tmp_path):
    key = asyncssh.generate_private_key("ssh-ed25519", comment="bubba's laptop")
    key.write_private_key(tmp_path / "id")
    (tmp_path / "id").chmod(0o600)
    key.write_public_key(tmp_path / "id.pub")
    return tmp_path / "id.pub"


def batch(server, folder, user, *options, command=(), input=""):
    arguments = [*ssh_command(server, folder, user, "-T", "-oBatchMode=yes", *options), *command]
    return subprocess.run(arguments, input=input, capture_output=True, text=True, timeout=30)


def connect(server, user, password=None):
    options = {"known_hosts": None, "client_keys": None, "config": None, "agent_path": None}
    return asyncssh.connect("127.0.0.1", server.ports["ssh"], username=user, password=password, **options)


@needs("ssh")
def test_a_newcomer_makes_an_account_edits_lines_and_comes_back_by_password(server, tmp_path):
    alice = server.player("alice")
    with Terminal(*ssh_command(server, tmp_path, "new")) as ssh:
        ssh.type("create bubba", after="> ")
        ssh.type("hunter2", after="Password:")
        ssh.type("oops\x03ay helx\x7flo\x01s", after="\x1b[1;32mThe Field")
        ssh.type("\x1b[A again", after='You say, "hello"')
        ssh.type("say half", after='You say, "hello again"', end="")
        ssh.wait_for("say half")
        alice.ask("say \x1b[2Jboo")
        ssh.wait_for('Alice says, "boo"')
        ssh.type(" done", after="> say half")
        ssh.type("\x04", after='You say, "half done"', end="")
        assert ssh.process.wait(30) == 0
    assert ("hunter2" in ssh.shown, "\x1b[2J" in ssh.shown) == (False, False)
    with Terminal(*ssh_command(server, tmp_path, "BUBBA")) as ssh:
        ssh.type("wrong", after="password: ")
        ssh.type("hunter2", after="password: ")
        ssh.type("who", after="The Field")
        ssh.wait_for("Alice and Bubba")


@needs("ssh")
def test_a_key_opens_its_own_account_only_and_the_host_key_outlives_the_server(
    cli, serve, tmp_path, public_key
):
    server = serve("sandbox")
    bubba = server.player("bubba")
    server.player("alice")
    assert "Permission denied" in batch(server, tmp_path, "bubba").stderr
    assert "not a public key" in bubba.ask(f"sshkey add {public_key.read_text()[:40]}")
    assert "private key" in cli.complaint("account", "sshkey", "bubba", tmp_path / "id")
    assert "Added" in bubba.ask(f"sshkey add {public_key.read_text().strip()}")
    assert "Permission denied" in batch(server, tmp_path, "alice").stderr
    server.stop()

    server = serve()
    played = batch(server, tmp_path, "bubba", "-oStrictHostKeyChecking=yes", input="say one\nsay two")
    assert (played.returncode, 'You say, "one"\n> You say, "two"' in played.stdout.replace("> \n", "> ")) == (
        0,
        True,
    )
    assert "\x1b" not in played.stdout
    cli.rows("account", "ban", "bubba")
    assert "has been banned" in batch(server, tmp_path, "bubba").stderr
    cli.rows("account", "unban", "bubba")
    cli.rows("account", "remove-credential", "bubba", cli.last("account", "credentials", "bubba")["id"])
    assert "Permission denied" in batch(server, tmp_path, "bubba").stderr


@needs("ssh")
def test_there_is_no_command_no_file_transfer_and_no_forwarding(server, tmp_path):
    own_port = f"127.0.0.1:{server.port}"
    for options, command, complaint in (
        ([], ["echo", "hello"], "exec request failed"),
        (["-s"], ["sftp"], "subsystem request failed"),
        (["-W", own_port], [], "stdio forwarding failed"),
        (["-oExitOnForwardFailure=yes", "-R", f"0:{own_port}"], [], "forwarding failed"),
    ):
        refused = batch(server, tmp_path, "new", *options, command=command)
        assert (refused.returncode, complaint in refused.stderr) == (255, True), refused.stderr


def test_keys_that_each_redraw_a_long_line_take_turns_with_other_players(cli, server):
    bubba = server.player("bubba")
    server.player("carol")

    async def lean_on_a_key():
        async with connect(server, "carol", "hunter2") as connection:
            keys, screen, _ = await connection.open_session(term_type="xterm", term_size=(80, 24))
            keys.write("say first\rsay " + "x" * 3000 + "\x12" * 60 + "\r")
            await asyncio.to_thread(bubba.read_until, b'"first"')
            await asyncio.to_thread(bubba.ask, "say second")
            await screen.readuntil('x"')

    asyncio.run(lean_on_a_key())
    assert cli.column("actor", "audit", "--verb", "say") == ["carol", "bubba", "carol"]


def test_a_long_line_is_refused_and_a_client_that_stops_reading_is_dropped(server):
    bubba = server.player("bubba")
    server.player("deaf")

    async def listen_and_then_stop():
        async with connect(server, "deaf", "hunter2") as connection:
            keys, screen, _ = await connection.open_session(term_type="xterm", window=32_768)
            keys.write("say " + "x" * 5000 + "\r")
            await screen.readuntil("too long")
            with pytest.raises(asyncssh.ChannelOpenError):
                await connection.open_session()
            await asyncio.to_thread(
                eventually,
                lambda: any("Deaf has disconnected" in bubba.ask("say " + "x" * 3900) for _ in range(200)),
            )

    asyncio.run(listen_and_then_stop())
