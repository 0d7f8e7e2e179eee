"""A restore under a running writer. To the writer, a failover to a replica that trailed looks the same."""

import asyncio
import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from eventstore import recent
from eventstore.appender import Appender
from eventstore.binaries import find_binaries
from eventstore.errors import Fenced, Lost
from oldgrowth.engine.inputs import Command
from service.writing.live import go_live
from tests.faults.rig import Process
from tests.support import ANY_PORTS, eventually


def saved_in(news):
    path = Path(re.search(r"saved in (\S+\.jsonl)", news)[1])
    assert path.stat().st_mode & 0o777 == 0o600
    header, *events = map(json.loads, path.read_text().splitlines())
    return header, events


def set_back(cli, position):
    """As a restore does that leaves the connections open."""
    cli.tamper(
        f"DELETE FROM events WHERE position > {position}; UPDATE timelines SET head_position = {position}, "
        f"head_hash = (SELECT hash FROM events WHERE position = {position})"
    )


def test_after_a_restore_the_old_writer_tells_the_truth_and_exits_though_the_standby_has_its_epoch(
    cli, cluster, serve, tmp_path, monkeypatch
):
    monkeypatch.setenv("OLDGROWTH_DATA", str(tmp_path / "data"))
    cli.play("alice: look", "sandbox")
    programs, name, head = find_binaries(None), cli.url.rpartition("/")[2], cli.head()
    backup = subprocess.run([programs / "pg_dump", "-Fc", cli.url], capture_output=True, check=True).stdout
    server = serve()
    standby = Process(cli.command("serve", "--standby", *ANY_PORTS), tmp_path)
    try:
        standby.says("standing by")
        bubba, lines = server.player("bubba"), [f"say number {number}" for number in range(30)]
        for line in lines:
            bubba.ask(line)
        last, epoch = cli.head(), cli.sql("SELECT epoch FROM timelines")
        # Each of its rounds begins with this query, so after two more it has followed everything.
        looks = set()
        asked = "SELECT query_start FROM pg_stat_activity WHERE datname = %s AND query ~ '^\\s+SELECT epoch, holder'"
        eventually(lambda: looks.update(cli.sql(asked, name)) or len(looks) > 2)

        server.process.send_signal(signal.SIGSTOP)
        with cluster.connect(autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
            connection.execute(f"CREATE DATABASE {name}")
        subprocess.run([programs / "pg_restore", "-1", "-d", cli.url], input=backup, check=True)
        standby.port()
        assert cli.sql("SELECT epoch FROM timelines") == epoch
        assert server.stop(signal.SIGCONT) == 2  # it may first find that Bubba's account has gone

        farewell = bubba.rest()
        assert "Some of what happened lately is lost" in farewell
        assert "as you left it" not in farewell
        for news in (server.complaints, standby.output):
            assert f"has lost {last - head} of its committed events ({head + 1} to {last})" in news
            assert f"saved in {tmp_path / 'data'}" in news
            header, events = saved_in(news)
            assert (header["first"], header["last"], header["exact"]) == (head + 1, last, True)
            assert [(each["actor"], each["line"]) for each in events[-30:]] == [
                ("bubba", line) for line in lines
            ]
        assert saved_in(server.complaints) == saved_in(standby.output)
        assert cli("do", "--as", "alice", "say again").status == 0
    finally:
        standby.kill()


@pytest.mark.parametrize(("room", "is_exact"), [(1 << 20, True), (2_000, False)])
def test_an_idle_writer_notices_a_loss_and_saves_as_much_as_it_had_room_for(
    cli, store, monkeypatch, room, is_exact
):
    monkeypatch.setattr(recent, "MAX_RECENT_BYTES", room)
    cli.play("bubba: look", "sandbox")
    kept = cli.head() + 2

    async def main():
        async with go_live(store, "run") as live:
            for number in range(12):
                live.writer.submit(Command("bubba", f"say number {number}"))
                await live.writer.settled()
            set_back(cli, kept)
            await live.writer.task

    with pytest.raises(Lost, match=f"has lost {'' if is_exact else 'at least '}10 of") as lost:
        asyncio.run(main())
    header, events = saved_in(str(lost.value))
    assert (header["first"], header["exact"], header["saved"]) == (kept + 1, is_exact, len(events))
    assert (len(events) == 10, events[-1]["line"]) == (is_exact, "say number 11")


def test_a_writer_that_is_only_replaced_reports_no_loss(cli, store, tmp_path):
    cli.play("bubba: look", "sandbox")

    async def main():
        async with go_live(store, "run") as live:
            live.writer.submit(Command("bubba", "say hello"))
            await live.writer.settled()
            live.writer._appender._connection.execute("SELECT pg_advisory_unlock_all()")
            Appender(store.database, store.timeline, "serve").close()
            await live.writer.task

    with pytest.raises(Fenced, match="taken over"):
        asyncio.run(main())
    assert list(tmp_path.glob("lost-*")) == []
