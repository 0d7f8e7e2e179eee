"""The embedded Postgres. As root, pytest's own folders have a parent of mode 700, which is the hard case."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from eventstore import processes
from eventstore.binaries import OVERRIDE, packaged_folders
from eventstore.database import Address, Database
from eventstore.embedded import durability_options
from eventstore.errors import StoreError
from tests.support import Cli, eventually


def is_running(folder):
    return (folder / "postgres" / "data" / "postmaster.pid").exists()


def postmaster(folder):
    return int((folder / "postgres" / "data" / "postmaster.pid").read_text().split()[0])


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def ask(database, query):
    with database.raw() as connection:
        return connection.execute(query).fetchone()[0]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my wörld, 100%" / ("long" * 30)


@pytest.fixture
def embedded(folder, tmp_path, capsys):
    return Cli(["--data", str(folder)], tmp_path, capsys)


def test_it_starts_in_an_awkward_folder_and_stops_when_its_last_user_leaves(folder, tmp_path):
    modes = [path.stat().st_mode for path in tmp_path.parents]
    with Database(Address(folder)) as first:
        with Database(Address(folder)) as second:
            assert [ask(second, f"SHOW {name}") for name in ("fsync", "listen_addresses")] == ["on", ""]
            sockets = Path(ask(second, "SHOW unix_socket_directories"))
        assert ask(first, "SELECT 1") == 1
        assert sockets.stat().st_mode & 0o777 == 0o700
        assert Path(f"/proc/{postmaster(folder)}").stat().st_uid != 0
    assert not is_running(folder)
    assert not sockets.exists()
    assert [path.stat().st_mode for path in tmp_path.parents] == modes


def test_the_packaged_binaries_serve_where_the_system_has_none(embedded, folder, monkeypatch):
    monkeypatch.setenv(OVERRIDE, str(packaged_folders()[0]))
    embedded.play("bubba: fell tree", "woodland")
    monkeypatch.delenv(OVERRIDE)
    assert len(embedded.rows("state", "--kind", "stump")) == 1
    assert (folder / "postgres" / "data" / "PG_VERSION").read_text() == "18\n"


def test_a_cluster_whose_version_is_gone_says_what_to_install(folder):
    (folder / "postgres" / "data").mkdir(parents=True)
    (folder / "postgres" / "data" / "PG_VERSION").write_text("99\n")
    with pytest.raises(StoreError, match="postgresql-99"):
        Database(Address(folder))


def test_it_stops_by_itself_after_its_user_is_killed(embedded, folder, serve):
    serve("sandbox", on=embedded).kill()
    eventually(lambda: not is_running(folder))
    assert embedded.last("status")["world"] == "sandbox"


def test_it_recovers_when_everything_is_killed_and_the_pid_has_gone_to_a_stranger(embedded, folder, serve):
    server = serve(on=embedded)
    server.player("bubba").ask("dig")
    pid = postmaster(folder)
    server.process.send_signal(signal.SIGSTOP)  # or it may clear the pid file, to start Postgres again
    for victim in (parent_of(pid), pid):
        os.kill(victim, signal.SIGKILL)
    server.kill()
    pid_file = folder / "postgres" / "data" / "postmaster.pid"
    pid_file.write_text(pid_file.read_text().replace(str(pid), "1", 1))
    assert len(embedded.rows("state", "--kind", "hole")) == 1
    eventually(lambda: not is_running(folder))


def test_the_last_user_stops_it_even_if_the_keeper_was_killed(folder):
    with Database(Address(folder)) as database:
        sockets = Path(ask(database, "SHOW unix_socket_directories"))
        os.kill(parent_of(postmaster(folder)), signal.SIGKILL)
    assert not is_running(folder)
    assert not sockets.exists()


def test_a_server_starts_its_postgres_again_and_loses_nothing(embedded, folder, serve):
    server = serve(on=embedded)
    bubba = server.player("bubba")
    bubba.ask("fell tree")
    os.kill(postmaster(folder), signal.SIGKILL)
    assert "You dig a hole." in bubba.ask("dig")
    assert embedded("do", "--as", "alice", "dig").status == 0
    assert server.stop() == 0
    assert embedded.column("verb", "audit", "--actor", "bubba") == [
        "join",
        "connect",
        "fell",
        "dig",
        "disconnect",
    ]


def test_many_commands_can_race_to_create_and_use_it(embedded, folder):
    racers = [
        subprocess.Popen(embedded.command("run", "sandbox", "--ticks", 10), stdout=subprocess.DEVNULL)
        for _ in range(4)
    ]
    assert [racer.wait(120) for racer in racers] == [0] * 4
    assert not is_running(folder)
    racers = [
        subprocess.Popen(embedded.command("do", "--as", f"p{i}", "say hi"), stdout=subprocess.DEVNULL)
        for i in range(4)
    ]
    assert [racer.wait(120) for racer in racers] == [0] * 4
    assert (embedded.last("status")["tick"], len(embedded.rows("audit", "--verb", "say"))) == (40, 4)


def test_a_copy_of_the_folder_is_a_world_of_its_own(embedded, folder, tmp_path, capsys):
    embedded.play("bubba: dig", "woodland")
    shutil.copytree(folder, tmp_path / "copy")
    copy = Cli(["--data", str(tmp_path / "copy")], tmp_path, capsys)
    with Database(Address(folder)):
        copy.play("bubba: dig")
        assert [len(each.rows("state", "--kind", "hole")) for each in (embedded, copy)] == [1, 2]


def test_variables_that_are_meant_for_another_postgres_are_ignored(embedded):
    variables = {
        "PGSSLROOTCERT": "system",
        "PGCHANNELBINDING": "require",
        "PGSERVICE": "absent",
        "PGREQUIREAUTH": "scram-sha-256",
        "PGSSLNEGOTIATION": "direct",
        "PGTARGETSESSIONATTRS": "standby",
        "PGOPTIONS": "-c default_transaction_read_only=on",
        "PGTZ": "nowhere",
    }
    outcome = embedded.process("run", "sandbox", "--script", "-", input="bubba: say hello", **variables)
    assert (outcome.status, outcome.err, "You say" in outcome.out) == (0, "", True)


def test_with_no_proc_as_on_a_mac_a_stale_pid_file_is_cleared_and_a_live_one_is_not(folder, monkeypatch):
    monkeypatch.setattr(processes, "PROC", folder / "absent")
    data = folder / "postgres" / "data"
    with Database(Address(folder)):
        pid, recorded = postmaster(folder), (data / "postmaster.pid").read_text()
        assert processes.may_be_postgres_in(pid, data)
    owner = data.stat().st_uid  # Postgres itself sees through the pid of another account's process
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=owner) as stranger:
        (data / "postmaster.pid").write_text(recorded.replace(str(pid), str(stranger.pid), 1))
        os.chown(data / "postmaster.pid", owner, -1)
        with Database(Address(folder)) as database:
            assert ask(database, "SELECT 1") == 1


def test_only_on_a_mac_is_postgres_told_to_flush_the_cache_of_the_drive():
    assert durability_options("darwin") == ["-c", "fsync=on", "-c", "wal_sync_method=fsync_writethrough"]
    assert durability_options("linux") == ["-c", "fsync=on"]


def test_a_command_that_only_reads_creates_nothing(embedded, folder):
    assert "holds no world" in embedded.complaint("status")
    assert not folder.exists()


def test_a_file_in_place_of_the_folder_is_named(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert "cannot use" in Cli(["--data", str(tmp_path / "file")], tmp_path, capsys).complaint(
        "run", "sandbox"
    )
