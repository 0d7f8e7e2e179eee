import asyncio
import json
import os
import time
from pathlib import Path

import pytest

from eventstore.database import Address
from service.history import workers
from service.history.queries import Queries
from service.history.workers import Failed, OutOfReach, Workers
from service.store import Target


def wait_for_file(queries, path):
    while not Path(path).exists():
        time.sleep(0.01)
    return "at last"


def die(queries):
    os._exit(1)


def crash(queries):
    raise KeyError


@pytest.fixture
def with_workers(grove, tmp_path):
    def run(count, scene):
        async def main():
            pool = Workers(Target(Address(tmp_path, grove.url)), count)
            try:
                await scene(pool)
            finally:
                await pool.close()

        asyncio.run(main())

    return run


async def head_from(pool):
    return json.loads(await pool.ask("ann", Queries.status, None))["position"]


def test_a_slow_question_holds_up_no_other(with_workers, tmp_path):
    async def scene(pool):
        slow = asyncio.create_task(pool.ask("ann", wait_for_file, str(tmp_path / "go")))
        await asyncio.sleep(0)
        assert await head_from(pool) == 3
        assert not slow.done()
        (tmp_path / "go").touch()
        assert await slow == b'"at last"'

    with_workers(2, scene)


def test_a_worker_that_crashes_dies_or_takes_too_long_costs_only_that_answer(with_workers, monkeypatch):
    async def scene(pool):
        with pytest.raises(Failed):
            await pool.ask("ann", crash)
        with pytest.raises(OutOfReach, match="try again"):
            await pool.ask("ann", die)
        assert await head_from(pool) == 3
        with monkeypatch.context() as patch, pytest.raises(OutOfReach, match="was stopped"):
            patch.setattr(workers, "MAX_QUERY_S", 0.1)
            await pool.ask("ann", wait_for_file, "never")
        assert await head_from(pool) == 3

    with_workers(1, scene)
