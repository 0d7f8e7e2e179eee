"""The set-up and the backups in docs/operations.md and docs/archive.md, as they are written there."""

import os
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import psycopg
import pytest

from eventstore.binaries import OVERRIDE, find_binaries, packaged_folders
from eventstore.database import Address, Database
from eventstore.errors import StoreError
from tests.faults.postgres import Postgres
from tests.support import Cli

DOCS = Path(__file__).parent.parent / "docs"
PAGES = (DOCS / "operations.md").read_text() + (DOCS / "archive.md").read_text()


def block(starting):
    return re.search(rf"```\w+\n({starting}.*?)```", PAGES, re.DOTALL)[1]


def set_up_as_a_managed_admin(superuser, capsys):
    """Gives the world's role and the reader's."""
    superuser.sql("CREATE ROLE manager LOGIN CREATEROLE CREATEDB")
    host = superuser.url.partition("@")[2].rpartition("/")[0]
    subprocess.run(
        [find_binaries(None) / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", f"postgres://manager@{host}/postgres"],
        # The embedded Postgres's superuser has the name that the page gives to the role.
        input=block("CREATE ROLE").replace("oldgrowth", "keeper").encode(),
        check=True,
    )
    return [
        Cli(["--database", f"postgres://{role}@{host}/keeper"], superuser.folder, capsys)
        for role in ("keeper", "historian")
    ]


def test_the_set_up_works_for_a_managed_admin_of_the_newest_postgres(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv(OVERRIDE, str(packaged_folders()[0]))
    with Postgres() as postgres:
        assert int(postgres.sql("SHOW server_version_num")[0][0]) >= 160_000
        superuser = Cli(["--database", postgres.url()], tmp_path, capsys)
        keeper, historian = set_up_as_a_managed_admin(superuser, capsys)
        keeper.play("bubba: say hello", "sandbox")
        assert historian.column("actor", "audit", "--verb", "say") == ["bubba"]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            historian.sql("BEGIN READ WRITE; DELETE FROM checkpoints")


def test_a_role_with_no_privileges_runs_a_world_that_can_be_read_dumped_and_exported(
    new_cli, serve, tmp_path, capsys
):
    restored = new_cli()
    keeper, historian = set_up_as_a_managed_admin(new_cli(), capsys)
    server = serve("sandbox", on=keeper)
    server.player("bubba").ask("say before the backup")
    assert keeper.last("audit", "--verb", "say") == historian.last("audit", "--verb", "say")
    assert "read-only" in historian.complaint("do", "--as", "bubba", "look")

    path = f"{Path(sys.executable).parent}:{find_binaries(None)}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "OLDGROWTH_DATABASE_URL": keeper.url, "RESTORED_URL": restored.url}
    script = block("pg_dump --format custom --file world") + block("oldgrowth export")
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, check=True)
    imported = Cli(["--data", str(tmp_path / "restored")], tmp_path, capsys)
    assert restored.digest() == imported.digest() == keeper.digest()


def test_both_halves_of_an_archived_world_are_backed_up_and_restored(new_cli, tmp_path):
    restored = new_cli()
    (keeper := new_cli()).play("bubba: say long ago\n" * 5, "sandbox")
    keeper.rows("archive", "--to", archive := tmp_path / "archive", "--before", 4)
    keeper.play("bubba: say lately")
    said = keeper.rows("audit", "--verb", "say")

    path = f"{Path(sys.executable).parent}:{find_binaries(None)}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "OLDGROWTH_DATABASE_URL": keeper.url, "RESTORED_URL": restored.url}
    env |= {"ARCHIVE": str(archive), "ARCHIVE_COPY": str(tmp_path / "copy")}
    script = [
        block("oldgrowth archive --to"),
        block("pg_dump --format custom --file hot"),
        'rm -r "$ARCHIVE"\n',
    ]
    subprocess.run(
        ["sh", "-ec", "".join([*script, block("pg_restore [^\n]* hot.dump")])],
        cwd=tmp_path,
        env=env,
        check=True,
    )
    restored.play("bubba: emote stretches")
    assert restored.rows("audit", "--verb", "say") == said


def test_two_worlds_in_two_schemas_of_one_database_are_served_side_by_side(cli, serve, tmp_path, capsys):
    cli.sql("CREATE SCHEMA other")
    other = Cli(["--database", f"{cli.url}?options=-csearch_path%3Dother"], tmp_path, capsys)
    serve("sandbox", on=cli)
    other.play("alice: say alone", "sandbox")
    assert other("do", "--as", "alice", "say with no server").status == 0
    serve(on=other)
    for world, name, times in ((cli, "bubba", 1), (other, "alice", 3)):
        assert world("do", "--as", name, "say by mail").status == 0
        assert world.column("actor", "audit", "--verb", "say") == [name] * times
    assert "is held by" in other.complaint("run")


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("postgres://me:secret@/db?pgbouncer=true", "parameter 'pgbouncer', which Postgres does not know"),
        ("postgres:///db?password=secret&sslmode=disable&schema=x", "parameter 'schema'"),
        ("postgres://me:secret@/db?options=-csearch_path=x", "parameter 'options' has no valid value"),
        ("postgres:///db?password=top&secret", "percent-encoded"),
        ("postgres://me:12/3?secret=4@/db", "percent-encoded"),
    ],
)
def test_a_bad_parameter_of_the_url_is_named_and_the_password_is_not(url, complaint, tmp_path, capsys):
    said = Cli(["--database", url], tmp_path, capsys).complaint("status")
    assert complaint in said
    assert "secret" not in said


def test_a_writer_refuses_a_pooler_that_lends_one_session_to_several_clients(new_url, tmp_path, monkeypatch):
    with Database(Address(tmp_path, new_url())) as database, database.connect(autocommit=True) as shared:
        database._has_pooler = True
        database.check_writable()
        monkeypatch.setattr(database, "connect", lambda autocommit: nullcontext(shared))
        with pytest.raises(StoreError, match="behind a transaction pooler"):
            database.check_writable()
