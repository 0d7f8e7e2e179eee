"""The set-up and the backups in docs/operations.md, as they are written there."""

import os
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from eventstore.binaries import find_binaries
from eventstore.database import Address, Database
from eventstore.errors import StoreError
from tests.support import Cli

PAGE = (Path(__file__).parent.parent / "docs" / "operations.md").read_text()


def block(starting):
    return re.search(rf"```\w+\n({starting}.*?)```", PAGE, re.DOTALL)[1]


def test_a_role_with_no_privileges_runs_a_world_that_can_be_read_dumped_and_exported(
    new_cli, serve, tmp_path, capsys
):
    superuser, restored = new_cli(), new_cli()
    # The embedded Postgres's superuser has the name that the page gives to the role.
    for statement in filter(str.strip, block("CREATE ROLE").replace("oldgrowth", "keeper").split(";")):
        superuser.sql(statement)
    host = superuser.url.partition("@")[2].rpartition("/")[0]
    keeper, historian = (
        Cli(["--database", f"postgres://{role}@{host}/keeper"], tmp_path, capsys)
        for role in ("keeper", "historian")
    )
    server = serve("sandbox", on=keeper)
    server.player("bubba").ask("say before the backup")
    assert keeper.last("audit", "--verb", "say") == historian.last("audit", "--verb", "say")
    assert "read-only" in historian.complaint("do", "--as", "bubba", "look")

    path = f"{Path(sys.executable).parent}:{find_binaries(None)}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "OLDGROWTH_DATABASE_URL": keeper.url, "RESTORED_URL": restored.url}
    script = block("pg_dump") + block("oldgrowth export")
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, check=True)
    imported = Cli(["--data", str(tmp_path / "restored")], tmp_path, capsys)
    assert restored.digest() == imported.digest() == keeper.digest()


def test_a_writer_refuses_a_pooler_that_lends_one_session_to_several_clients(new_url, tmp_path, monkeypatch):
    with Database(Address(tmp_path, new_url())) as database, database.connect(autocommit=True) as shared:
        database._has_pooler = True
        database.check_writable()
        monkeypatch.setattr(database, "connect", lambda autocommit: nullcontext(shared))
        with pytest.raises(StoreError, match="behind a transaction pooler"):
            database.check_writable()
