import asyncio

from eventstore.database import Address
from service.store import Target
from service.writing.projector import Projector
from tests.support import Cli, eventually


def test_a_projector_that_starts_while_postgres_refuses_it_waits_and_then_catches_up(
    new_url, cluster, tmp_path, capfd
):
    def allow(connections):
        with cluster.connect(autocommit=True) as connection:
            connection.execute(f"ALTER DATABASE {cli.url.rpartition('/')[2]} ALLOW_CONNECTIONS {connections}")

    cli = Cli(["--database", new_url()], tmp_path, capfd)
    cli.play("bubba: i", "sandbox")
    cli.sql("DELETE FROM projection_cursors")
    allow(False)
    projector = Projector(Target(Address(tmp_path, cli.url)))
    try:
        eventually(lambda: "projections are waiting" in capfd.readouterr().err)
        allow(True)
        eventually(lambda: cli.sql("SELECT 1 FROM projection_cursors WHERE position > 0"))
    finally:
        asyncio.run(projector.stop())
