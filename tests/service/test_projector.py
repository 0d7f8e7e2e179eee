import asyncio
import subprocess
from functools import partial

from eventstore.database import Address
from service.projector import Projector
from service.store import Target
from tests.support import eventually


def test_a_projector_that_starts_while_postgres_refuses_it_waits_and_then_catches_up(
    cli, cluster, tmp_path, monkeypatch
):
    def allow(connections):
        with cluster.connect(autocommit=True) as connection:
            connection.execute(f"ALTER DATABASE {cli.url.rpartition('/')[2]} ALLOW_CONNECTIONS {connections}")

    cli.play("bubba: i", "sandbox")
    cli.sql("DELETE FROM projection_cursors")
    allow(False)
    monkeypatch.setattr(subprocess, "Popen", partial(subprocess.Popen, stderr=subprocess.PIPE))
    projector = Projector(Target(Address(tmp_path, cli.url)))
    try:
        assert b"projections are waiting" in projector._process.stderr.readline()
        allow(True)
        eventually(lambda: cli.sql("SELECT 1 FROM projection_cursors WHERE position > 0"))
    finally:
        asyncio.run(projector.stop())
