import asyncio
import random

import pytest

from oldgrowth.engine.inputs import Command
from projections.world import load_checkpoint
from service.history.verify import verify
from service.writing import checkpointer
from service.writing.live import go_live
from service.writing.rules import Rules

TREES = 50_000


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_checkpoint_is_exact_though_the_world_moves_on_while_it_is_copied(store, monkeypatch, is_whole):
    monkeypatch.setattr(checkpointer, "_SLICE_S", 0)
    dice = random.Random(1)

    async def main():
        async with go_live(store, "run", Rules.read("sandbox")) as live:

            def build(line):
                return live.writer.submit(Command("admin", line)).outcome == "done"

            assert build(f"@scatter tree {TREES} over field#0,0 field#9999,9999")
            if is_whole:
                live.checkpointer._manifest = {}
            began, taking = live.writer.state.position, asyncio.create_task(live.checkpointer.take())
            while not taking.done():
                tree, x = f"tree:{dice.randrange(TREES)}", dice.randrange(9000)
                paint = f"@paint water over field#{x},0 field#{x + 9},9"
                build(
                    dice.choice(
                        [f"@set {tree} weight={x}", f"@destroy {tree}", f"@move {tree} field#{x},1", paint]
                    )
                )
                live.writer.advance(1)
                await asyncio.sleep(0.001)
            return began, store.checkpoints.all()[-1]

    began, checkpoint = asyncio.run(main())
    assert checkpoint.position > began + 5
    assert load_checkpoint(store.checkpoints, checkpoint).state.position == checkpoint.position
    assert verify(store)[0].faults == []
