import os
import pty
import signal
import socket
import subprocess
from contextlib import suppress

import pytest

from service.cli import MODULES, build_commands
from tests.support import OLDGROWTH, Cli, write_world

SCRIPT = """# a comment
admin: @spawn tree as old-oak at field#1000,1001
alice: say café # not a comment: really
bubba: fell tree
wait 1440
bubba: look
"""


def test_run_reports_each_command_and_goes_on_past_a_refusal(cli):
    spawn, say, fell, look = cli.script(SCRIPT, "sandbox", "--ticks", 10)
    assert (spawn["outcome"], say["text"]) == ("done", 'You say, "café # not a comment: really"')
    assert fell == {
        "actor": "bubba",
        "command": "fell tree",
        "outcome": "refused",
        "tick": 0,
        "text": "You need an axe to fell the tree.",
        "heard": {"alice": ""},
        "seen": [],
    }
    assert (look["tick"], look["seen"]) == (1440, ["alice", "old-oak"])
    status = cli.last("status")
    assert list(status) == ["world", "timeline", "position", "tick", "digest", "entities", "edition"]
    assert (status["world"], status["tick"], status["entities"]) == ("sandbox", 1450, len(cli.rows("state")))


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r"), ("utf-8", " \t\n\n ")]
)
def test_a_script_means_the_same_however_it_was_saved(new_cli, tmp_path, encoding, end):
    (tmp_path / "saved.txt").write_bytes(SCRIPT.replace("\n", end).encode(encoding))
    assert new_cli().rows("run", "sandbox", "--script", tmp_path / "saved.txt") == new_cli().script(
        SCRIPT, "sandbox"
    )


@pytest.mark.parametrize(
    "line",
    [
        "fell tree",
        "wait",
        "wait -1",
        "wait 1.5",
        "bubba:",
        ": look",
        "a#b: look",
        "Bubba: look",
        "field: look",
    ],
)
def test_a_malformed_script_is_refused_before_any_of_it_runs(cli, tmp_path, line):
    cli.play("", "sandbox")
    (tmp_path / "bad.txt").write_text(f"bubba: say first\n{line}\n")
    assert "bad.txt, line 2" in cli.complaint("run", "--script", tmp_path / "bad.txt")
    assert cli.head() == 1


def test_a_million_idle_ticks_write_one_event(cli):
    cli.rows("run", "sandbox", "--ticks", 1_000_000)
    assert [(row["verb"], row["tick"]) for row in cli.rows("audit")] == [("rules", 0), ("clock", 1_000_000)]


def test_state_filters(cli):
    spawns = [
        "tree as a at field#100,100",
        "tree as b at field#103,104",
        "tree as c at field#106,100",
        "box as d at field#101,100",
        "ball as e at d",
    ]
    cli.play("\n".join(f"admin: @spawn {spawn}" for spawn in spawns), "sandbox")
    assert cli.column("name", "state", "--near", "field#100,100", "--radius", 5) == ["a", "d", "b"]
    assert cli.column("name", "state", "--near", "c", "--radius", 5, "--kind", "tree") == ["c", "b"]
    tree = cli.last("state", "a")
    assert (list(tree), tree["position"], tree["state"]["height"]) == (
        ["name", "kind", "position", "state"],
        "field#100,100",
        18,
    )
    assert cli.last("state", "admin")["counters"] == {
        "position": 6,
        "tick": 0,
        "next_number": 8,
        "next_timer": 1,
    }


def test_naming_a_world_again_adds_what_is_new_and_brings_nothing_back(cli, tmp_path):
    rules = "world.kind('mill', Physical, speed={0})\nworld.thing('mill', 'old-mill', at='field#1,1', grain={0})\nworld.thing('ball', 'orb', at='field#1,1')\n"
    cli.play("admin: @destroy orb", write_world(tmp_path / "w", rules.format(1)))
    head = cli.head()
    cli.play("", tmp_path / "w")
    assert cli.head() == head
    cli.play(
        "", write_world(tmp_path / "w", rules.format(2) + "world.thing('ball', 'heron', at='field#2,2')")
    )
    mill = cli.last("state", "old-mill")["state"]
    assert (mill["speed"], mill["grain"], cli.column("name", "state", "--kind", "ball")) == (2, 2, ["heron"])
    assert cli.last("checkpoints")["position"] == cli.head()

    assert "drop the kind 'mill'" in cli.complaint("run", write_world(tmp_path / "w"))
    assert "holds the world 'test', not 'sandbox'" in cli.complaint("run", "sandbox")
    assert "seed 0" in cli.complaint("run", "--seed", 5)
    assert cli("do", "--as", "bubba", "dig").status == 0


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("run wodland", "Did you mean 'woodland'?"),
        ("run --script /no/such/file", "cannot read the script"),
        ("run --ticks -1", "not a whole number"),
        ("state buba", "Did you mean 'bubba'?"),
        ("state --kind stmp", "Did you mean 'stump'?"),
        ("state --near field#x,y,", "not a position"),
        ("state --near moor#1,1", "no entity 'moor'"),
        ("state --radius 5", "--near"),
        ("state --near field#1,1 --radius nan", "not a number"),
        ("status --at whenever", "not a WHEN"),
        ("status --timeline mian", "Did you mean 'main'?"),
        ("checkpoint a/b", "cannot be the name"),
        ("checkpoint auto-9", "automatic"),
        ("rebuild thingz", "no projection 'thingz'"),
        ("serve --tick-seconds 0", "not a number"),
        ("serve --telnet-port 70000", "not a whole number"),
        ("sql DELETE", "syntax error"),
        ("frobnicate", "invalid choice"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, command, complaint):
    cli.play("bubba: look", "sandbox")
    assert complaint in cli.complaint(*command.split())


def test_a_checkpoints_name_is_not_reused(cli):
    cli.play("", "sandbox")
    assert cli.last("checkpoint", "v1.0") == cli.last("checkpoints")
    cli.play("bubba: look")
    assert "already a checkpoint" in cli.complaint("checkpoint", "v1.0")


def test_sql_reads_but_does_not_write(cli):
    cli.play("bubba: fell tree", "woodland")
    assert cli.rows("sql", "SELECT count(*), 'a%b' AS t, 1.5 AS n FROM things WHERE kind = 'stump'") == [
        {"count": 1, "t": "a%b", "n": "1.5"}
    ]
    assert "read-only" in cli.complaint("sql", "DELETE FROM things RETURNING name")


def test_a_port_in_use_is_named_and_no_world_is_made(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: address already in use" in cli.complaint("serve", "--telnet-port", port)
    assert "holds no world" in cli.complaint("status")


def test_a_wrong_database_is_named_and_its_password_is_not(cli, new_url, tmp_path, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"127.0.0.1:{closed.getsockname()[1]}"
        for url, complaint in (
            (f"postgres://me:s3cret%25@{nobody}/db", "Connection refused"),
            (f"postgresql+psycopg://me:s3cret@{nobody}/db", "Connection refused"),
            (f"postgresql://me:s3cret%zz@{nobody}/db", "not valid"),
            (f"postgresql://me:x@s3cret@{nobody}/db", "not valid"),
            (f"mysql://me:s3cret@{nobody}/db", "not valid"),
            (cli.url + "_missing", "does not exist"),
            (new_url("TEMPLATE template0 ENCODING 'LATIN1'"), "encoding LATIN1"),
        ):
            message = Cli(["--database", url], tmp_path, capsys).complaint("run", "sandbox")
            assert (complaint in message, "s3cret" in message) == (True, False), message


def test_options_may_come_first_or_from_the_environment(cli):
    cli.play("", "sandbox")
    cli.rows("fork", "other")
    env = os.environ | {"OLDGROWTH_DATABASE_URL": cli.url, "OLDGROWTH_TIMELINE": "other"}
    assert b'"timeline":"other"' in subprocess.check_output([OLDGROWTH, "--json", "status"], env=env)


def test_an_interrupted_run_has_stored_all_that_it_printed(cli, tmp_path):
    (tmp_path / "long.txt").write_text("bubba: say again\n" * 300_000)
    command = cli.command("run", "sandbox", "--json", "--script", tmp_path / "long.txt")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        printed = 1 + len(run.stdout.readlines())
        assert (run.wait(), b"Traceback" in run.stderr.read()) == (130, False)
    assert printed == len(cli.rows("audit", "--verb", "say")) < 300_000


def test_a_script_of_slow_commands_hears_an_interruption_between_them(cli, tmp_path):
    rules = """
        import sys, time

        @world.verb("nap")
        def nap(act):
            print("napping", file=sys.stderr, flush=True)
            time.sleep(0.2)
            act.spawn("axe", act.actor)
    """
    (tmp_path / "naps.txt").write_text("bubba: nap\n" * 100)
    command = cli.command("run", write_world(tmp_path / "dozy", rules), "--script", tmp_path / "naps.txt")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        assert b"napping\n" in run.stderr
        run.send_signal(signal.SIGINT)
        naps = 1 + run.stderr.read().count(b"napping")
    assert run.returncode == 130
    assert naps == len(cli.rows("audit", "--verb", "nap")) < 100


def test_a_closed_pipe_ends_a_listing_quietly(cli):
    cli.play("", "woodland")
    with subprocess.Popen(cli.command("state"), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as state:
        state.stdout.readline()
        state.stdout.close()
        assert (state.wait(), state.stderr.read()) == (0, b"")


def test_long_work_shows_progress_on_a_terminal_and_nowhere_else(cli, tmp_path):
    rules = """
        import time

        @world.verb("dawdle")
        def dawdle(act):
            time.sleep(0.002)
    """
    (tmp_path / "slow.txt").write_text("bubba: dawdle\n" * 700)
    args = "run", write_world(tmp_path / "w", rules), "--json", "--script", tmp_path / "slow.txt"
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        cli.command(*args), stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while data := os.read(screen, 65_536):
                shown += data
    os.close(screen)
    assert b"Running the script" in shown
    assert cli.process(*args).err == ""


def test_what_a_world_prints_stays_out_of_the_json(cli, tmp_path):
    world = write_world(
        tmp_path / "w", "print('loading')\nworld.verb('hum', name='hum')(lambda act: print('humming'))"
    )
    assert [row["outcome"] for row in cli.script("bubba: hum", world)] == ["done"]
    assert cli.process("play", "--json", "--as", "bubba", input="dig\n").rows[-1] == {
        "text": "You dig a hole."
    }


def test_a_script_runs_to_its_end_even_if_nobody_reads_its_output(cli, tmp_path):
    (tmp_path / "long.txt").write_text("bubba: say again\n" * 5000)
    command = cli.command("run", "sandbox", "--script", tmp_path / "long.txt")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert run.wait() == 0
    assert len(cli.rows("audit", "--verb", "say")) == 5000


def test_each_command_is_known_by_the_module_that_declares_it():
    for names in MODULES.values():
        assert tuple(build_commands(names[0])._subcommands.choices) == names
