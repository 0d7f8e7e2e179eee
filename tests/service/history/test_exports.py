import json
from importlib.metadata import version

import pytest

from tests.support import ANY_PORTS


@pytest.fixture
def rich(grove, edited, shared):
    def set_up():
        grove.play("bubba: fell oak\nbubba: say café\nalice: say secret\nwait 70000")
        grove.rows("checkpoint", "keepsake")
        grove.rows("redact", "--actor", "alice", "--apply")
        grove.rows("fork", "child", "--at", 4)
        grove.play("alice: dig", edited("world.room('annex')"), "--timeline", "child")
        grove.rows("fork", "grandchild", "--at", 2, "--timeline", "child")

    return shared(set_up)


@pytest.mark.parametrize("name", ["history.jsonl", "history.jsonl.zst"])
def test_every_timeline_arrives_with_the_same_digests_and_hashes(rich, new_cli, tmp_path, name):
    rich.rows("export", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(b"{") != name.endswith(".zst")
    new = new_cli()
    new.rows("import", tmp_path / name, "--trust-rules")
    for timeline in ("main", "child", "grandchild"):
        for command in ("status", "audit", "checkpoints", "timelines", "verify"):
            assert new.rows(command, "--timeline", timeline) == rich.rows(command, "--timeline", timeline)
    assert new("do", "--as", "bubba", "dig").status == 0
    assert "already holds a world" in new.complaint("import", tmp_path / name)


def test_accounts_travel_only_when_asked(cli, new_cli, serve, tmp_path):
    serve().player("bubba").ask("dig")
    cli.rows("export", tmp_path / "without")
    cli.rows("export", tmp_path / "with", "--with-accounts")
    header = json.loads((tmp_path / "without").read_bytes().splitlines()[0])
    assert (header["world"], header["release"]) == (cli.last("status")["world"], version("oldgrowth"))
    assert b"argon2" not in (tmp_path / "without").read_bytes()
    new = new_cli()
    unasked = new_cli()
    done = unasked("import", tmp_path / "with")
    assert (done.status, unasked.rows("account", "list")) == (0, [])
    assert "were left out (1)" in done.err
    new.rows("import", tmp_path / "with", "--with-accounts")
    assert "a hole" in serve(on=new).player("bubba", "connect").arrival.lower()


def test_no_code_from_the_file_runs_without_the_flag(grove, edited, new_cli, tmp_path):
    proof = tmp_path / "it ran"
    grove.play("bubba: dig", edited(f"open({str(proof)!r}, 'w').close()"))
    grove.rows("export", tmp_path / "file")
    proof.unlink()
    new = new_cli()
    new.rows("import", tmp_path / "file")
    assert new.digest() == grove.digest()
    assert (
        new.last("verify")["ok"],
        new.last("verify")["rerun"],
        len(new.rows("undo", "--actor", "bubba")),
    ) == (True, 0, 1)
    for command in (["replay"], ["run"], ["do", "--as", "bubba", "look"], ["serve", *ANY_PORTS]):
        assert "--trust-rules" in new.complaint(*command)
    assert not proof.exists()
    assert new.last("replay", "--trust-rules")["digest"] == grove.digest()
    assert proof.exists()


@pytest.mark.parametrize(
    ("spoil", "line"),
    [
        (lambda lines: lines[:6], 6),
        (lambda lines: [*lines[:5], lines[5][:40]], 6),
        (lambda lines: [*lines[:4], *lines[5:]], 5),
        (lambda lines: [*lines[:5], lines[5].replace(b"bubba", b"alice"), *lines[6:]], 6),
        (lambda lines: [line.replace(b"keepsake", b"souvenir") for line in lines], 12),
        (lambda lines: [*lines, *lines], None),
        (lambda lines: [b"name,age"], 1),
        (lambda lines: [], 1),
    ],
)
def test_a_truncated_or_edited_file_is_refused_with_its_line_and_nothing_is_imported(
    rich, new_cli, tmp_path, spoil, line
):
    good, bad, new = tmp_path / "good", tmp_path / "bad", new_cli()
    rich.rows("export", good)
    lines = good.read_bytes().splitlines()
    bad.write_bytes(b"\n".join(spoil(lines)))
    assert f"bad, line {line or len(lines) + 1}:" in new.complaint("import", bad)
    assert "holds no world" in new.complaint("status")
    assert new.last("import", good)["events"] == sum(json.loads(line)["type"] == "event" for line in lines)


def test_a_truncated_compressed_file_is_refused(rich, new_cli, tmp_path):
    file = tmp_path / "history.zst"
    rich.rows("export", file)
    file.write_bytes(file.read_bytes()[:-9])
    assert "nothing was imported" in new_cli().complaint("import", file)


def test_a_file_that_passed_through_windows_still_imports(grove, new_cli, tmp_path):
    file, new = tmp_path / "file", new_cli()
    grove.rows("export", file)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    new.rows("import", file)
    assert new.digest() == grove.digest()
