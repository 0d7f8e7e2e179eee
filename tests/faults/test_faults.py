"""Each fault once, over a few seeds. `make soak` runs them by the hundred."""

import sys

import psycopg
import pytest

from tests.faults.faults import FAULTS, strike
from tests.faults.ledger import Broken
from tests.faults.postgres import Postgres
from tests.faults.proxy import Proxy
from tests.faults.rig import running_rig
from tests.faults.soak import schedule

SEEDS = 3
HASTY_SERVER = """
import sys
from service.cli import main
from service.writing.writer import Writer

def accept(writer, output, then=None, accept=Writer.accept):
    if output.text.endswith("]"):  # a player's answer goes out at once, without waiting for the commit
        writer._release(output, then)
        output.messages, then = [], None
    return accept(writer, output, then)

Writer.accept = accept
sys.exit(main())
"""


@pytest.mark.timeout(300)
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_fault_loses_repeats_or_leaks_anything(tmp_path, seed):
    with running_rig(tmp_path, seed) as rig:
        for name in schedule(seed, list(FAULTS)[seed::SEEDS]):
            print("striking with", name)
            strike(rig, name)


def test_the_harness_notices_a_server_that_acknowledges_before_the_commit(tmp_path):
    with running_rig(tmp_path, 0, [sys.executable, "-c", HASTY_SERVER]) as rig:
        with pytest.raises(Broken, match=r"acknowledged, but lost.*seen, but never committed"):
            strike(rig, "kill_before_commit")

        for _ in range(2):
            assert rig.command("do", "--as", "again", "mark 0").ended() == 0
        with pytest.raises(Broken, match=r"applied twice: \[\('mark', 0\)\]"):
            rig.events()


def test_a_trap_for_the_writers_batch_lets_the_projectors_rows_pass():
    with Postgres() as postgres, Proxy(postgres.socket) as proxy:
        postgres.sql("CREATE TABLE audit (verb text); CREATE TABLE events (verb text)")
        trap = proxy.trap_batch()
        trap.release(deliver=True, cut=False)
        with psycopg.connect(proxy.url(), autocommit=True) as connection:
            for table in ("audit", "events"):
                with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
                    copy.write_row([f"for {table}"])
    assert b"for events" in trap.message
