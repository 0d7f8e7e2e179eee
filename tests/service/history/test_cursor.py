import random

import pytest

from service.history.cursor import Cursor


def test_sliding_to_and_fro_gives_the_state_that_a_restore_gives(cli, store):
    cli.play(
        """
        admin: @scatter tree 50 over field#995,995 field#1005,1005
        admin: @paint road over field#990,990 field#999,1010
        admin: @spawn axe at field#1000,1000
        bubba: get axe
        bubba: fell tree
        admin: @paint sand over field#995,995 field#1000,1000
        admin: @destroy bubba
        wait 900000
        """,
        "sandbox",
    )
    cursor, positions = Cursor(store), list(range(1, cli.head() + 1)) * 3
    random.Random(1).shuffle(positions)
    for position in positions:
        slid, restored = cursor.at(position), store.state_at(position)
        assert (slid.position, slid.tick, slid.digest()) == (position, restored.tick, restored.digest())


@pytest.mark.parametrize("more", ["", "admin: @spawn axe at bubba"], ids=["a shorter log", "as long a log"])
def test_it_starts_afresh_when_the_log_is_no_longer_the_one_that_it_followed(cli, store, more):
    cli.play("bubba: look", "sandbox")
    head = store.log.head()
    cli.play("admin: @grant bubba admin")
    cursor = Cursor(store)
    cursor.at(cli.head())
    with store.database.raw() as connection:  # as a restore from backup would leave it
        connection.execute("SET session_replication_role = replica")
        connection.execute("DELETE FROM events WHERE position > %s", [head.position])
        connection.execute("DELETE FROM checkpoints WHERE position > %s", [head.position])
        connection.execute("UPDATE timelines SET head_position = %s, head_hash = %s", head)
    cli.play(more)
    assert cursor.at(cli.head()).digest() == cli.last("status")["digest"]
