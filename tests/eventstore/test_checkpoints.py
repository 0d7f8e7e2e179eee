from itertools import pairwise

import pytest

from eventstore.checkpoints import KEEP_NEWEST, Checkpoint, pack, thinned
from eventstore.errors import DamagedCheckpoint


def save(store, position, base, parts, name=None):
    checkpoint = Checkpoint(name or f"auto-{position}", name is None, position, 0, 1, "digest")
    return store.checkpoints.save(checkpoint, base, pack(parts))


def test_a_part_that_has_not_changed_is_stored_once(cli, store):
    first = save(store, 1, {}, {"a": b"same", "b": b"old", "c": b"gone"})
    second = save(store, 2, first, {"a": b"same", "b": b"new", "c": None})
    assert dict(store.checkpoints.read(second, sorted(second))) == {"a": b"same", "b": b"new"}
    assert cli.sql("SELECT count(*) FROM checkpoint_chunks") == [(4,)]


def test_a_damaged_chunk_is_noticed_and_saving_it_again_mends_it(cli, store):
    manifest = save(store, 1, {}, {"a": b"some bytes"})
    cli.sql("UPDATE checkpoint_chunks SET data = overlay(data PLACING 'X' FROM length(data))")
    with pytest.raises(DamagedCheckpoint):
        list(store.checkpoints.read(manifest, ["a"]))
    save(store, 2, {}, {"a": b"some bytes"})
    assert list(store.checkpoints.read(manifest, ["a"])) == [("a", b"some bytes")]


def test_thinning_keeps_named_checkpoints_and_sweeps_unused_chunks(cli, store):
    for position in range(1, 81):
        save(store, position, {}, {"a": b"%d" % position}, name="keepsake" if position == 7 else None)
        store.checkpoints.thin()
    kept = store.checkpoints.all()
    assert len(kept) < 40
    assert "keepsake" in [checkpoint.name for checkpoint in kept]
    assert cli.sql("SELECT count(*) FROM checkpoint_chunks") == [(len(kept),)]


def test_checkpoints_thin_out_by_the_stated_policy():
    positions = []
    for head in range(10_000, 100_000_001, 10_000):
        positions.append(head)
        dropped = set(thinned(positions))
        positions = [position for position in positions if position not in dropped]
    assert len(positions) < 70
    assert positions[0] == 10_000
    assert positions[-KEEP_NEWEST:] == list(range(head - 90_000, head + 1, 10_000))
    assert all(newer - older <= max(10_000, (head - older) / 4) for older, newer in pairwise(positions))
