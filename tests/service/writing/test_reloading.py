"""Reloading neither stops play nor restores more than it must."""

import subprocess

import pytest

from projections import world
from service.writing import reloading
from tests.support import eventually, write_world


@pytest.fixture
def restores(monkeypatch):
    """The positions of the checkpoints that this process loads."""
    loaded, load = [], world.load_checkpoint
    monkeypatch.setattr(
        world, "load_checkpoint", lambda store, each: loaded.append(each.position) or load(store, each)
    )
    return loaded


def test_a_reload_restores_once_with_no_server_and_never_beside_one(cli, serve, tmp_path, restores):
    cli.play("bubba: dig", write_world(tmp_path / "w"))
    write_world(tmp_path / "w", 'world.amend("hole", noun="pit")')
    assert (cli.last("reload")["reloaded"], len(restores)) == (True, 1)
    serve()
    write_world(tmp_path / "w", 'world.amend("hole", noun="trench")')
    assert (cli.last("reload")["reloaded"], len(restores)) == (True, 1)


def test_a_replay_under_other_rules_restores_each_end_once(cli, tmp_path, restores):
    cli.play("bubba: dig", write_world(tmp_path / "w"))
    cli.last("checkpoint", "end")
    restores.clear()
    assert cli.last("replay", "--from", "start", "--rules", tmp_path / "w")["diverged_at"] is None
    assert sorted(restores) == [1, cli.head()]


def test_play_goes_on_while_new_rules_are_being_read(cli, serve, tmp_path):
    bubba = serve(write_world(tmp_path / "w")).player("bubba")
    cli.rows("account", "grant", "bubba", "builder")
    begun, go = tmp_path / "begun", tmp_path / "go"
    slow = f"""
        import os, time
        open({str(begun)!r}, "w").close()
        while not os.path.exists({str(go)!r}):
            time.sleep(0.01)
    """
    write_world(tmp_path / "w", slow)
    with subprocess.Popen(cli.command("do", "--as", "admin", "@reload"), stdout=subprocess.PIPE) as reload:
        eventually(begun.exists)
        assert "hole" in bubba.ask("dig")
        go.touch()
        assert b"The new rules are in force." in reload.stdout.read()


def test_a_world_file_that_loops_for_ever_is_stopped_and_the_old_rules_stay(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(reloading, "MAX_LOADING_S", 0.2)
    cli.play("bubba: i", write_world(tmp_path / "w"))
    write_world(tmp_path / "w", "while True: pass")
    refused, dug = cli.script("admin: @reload\nbubba: dig")
    assert "The old rules stay: world.py:9: loading the files took over" in refused["text"]
    assert dug["outcome"] == "done"
