"""A fault beside the writer costs as little as it can, and never the log's truth."""

import asyncio

import psycopg
import pytest

from eventstore.errors import StoreError
from oldgrowth.engine.inputs import Command, Join, Role
from service import limits
from service.accounts import accounts, credentials, database_calls
from service.accounts.admission import Admission, Banned, TooOften
from service.doors.hub import Hub
from service.doors.scene_feed import SceneFeed
from service.doors.scenes import Detail
from service.doors.sessions import Session
from service.errors import Paused
from service.writing import watchdog
from service.writing.live import go_live
from service.writing.rules import Rules
from tests.support import write_world


class Client:
    def __init__(self):
        self.read = []
        self.reply = self.close = self.read.append

    def show(self, text, before_reply=False):
        self.read.append(text)

    def wants_lines(self):
        pass


def fail(*_, **__):
    raise RuntimeError("a fault")


def in_a_hub(store, world, scene):
    async def main():
        async with go_live(store, "run", Rules.read(world)) as live:
            hub = Hub(live, throttle=False)
            await scene(hub)
            await hub.close("")

    asyncio.run(main())


def test_a_door_that_fails_does_not_stop_the_world_or_silence_the_others(store, caplog):
    async def scene(hub):
        broken, sound = Client(), Client()
        broken.reply = broken.show = fail
        for client, name in ((broken, "alice"), (sound, "bubba")):
            Session(hub, client).enter(name)
        hub.writer.submit(Command("admin", "@announce all is well"))
        await hub.writer.settled()
        assert "all is well" in sound.read[-1]

    in_a_hub(store, "sandbox", scene)
    assert "a fault" in caplog.text


def test_an_event_that_cannot_be_encoded_stops_the_writer_with_nothing_more_stored_or_shown(
    cli, store, monkeypatch
):
    cli.play("bubba: look", "sandbox")
    head, shown = cli.head(), []

    async def scene(hub):
        with monkeypatch.context() as patch:
            patch.setattr("oldgrowth.log.codec.encode_body", fail)
            hub.writer.submit(Command("bubba", "say one"), shown.append)
        hub.writer.submit(Command("bubba", "say two"), shown.append)

    with pytest.raises(StoreError, match="could not be logged"):
        in_a_hub(store, "sandbox", scene)
    assert (shown, cli.head()) == ([], head)


def test_a_door_that_fails_as_a_command_runs_costs_the_log_nothing(cli, store, caplog):
    async def scene(hub):
        hub.live.ensure_actor("bubba")
        hub.writer.submit(Command("bubba", "dig"), at_once=fail)
        hub.writer.submit(Command("bubba", "fill hole"))

    in_a_hub(store, "sandbox", scene)
    assert "a fault" in caplog.text
    assert cli.column("verb", "audit", "--actor", "bubba") == ["join", "dig", "fill"]


def test_an_event_that_misses_the_writer_stops_it_and_leaves_no_gap_in_the_log(cli, store):
    cli.play("bubba: look", "sandbox")
    head = cli.head()

    async def scene(hub):
        hub.writer.engine.submit(Command("bubba", "dig"))
        hub.writer.submit(Command("bubba", "fill hole"))

    with pytest.raises(StoreError, match="could not be logged"):
        in_a_hub(store, "sandbox", scene)
    assert (cli.head(), cli("verify").status) == (head, 0)


def test_a_rule_that_never_returns_while_a_scene_is_gathered_is_stopped(store, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(watchdog, "MAX_RULE_S", 0.2)
    rules = """
        class Maze(Trait):
            def links(self, entity, path, retriever):
                while True:
                    pass

        world.kind("maze", Maze)
        world.thing("maze", "knot", at="field#1000,1001")
    """

    async def scene(hub):
        hub.live.ensure_actor("bubba")
        session = Session(hub, Client())
        session.name = "bubba"
        SceneFeed(hub, session, fail, Detail.DRAWN).refresh()

    in_a_hub(store, write_world(tmp_path / "world", rules), scene)
    assert "the surroundings of bubba" in caplog.text


def test_a_role_a_ban_and_a_taken_name_are_told_only_once_they_are_committed(store):
    async def scene(hub):
        writer, client, told = hub.writer, Client(), asyncio.Queue()
        client.reply = lambda text, secret: told.put_nowait((text, writer.uncommitted))
        writer.submit(Join("eve"))
        Session(hub, client).feed(["create eve hunter2"])
        text, uncommitted = await told.get()
        assert ("taken" in text, uncommitted) == (True, 0)
        writer.submit(Role("eve", "auditor", True))
        assert (await hub.admission.roles_of("eve"), writer.uncommitted) == (("auditor",), 0)
        writer.submit(Command("admin", "@ban eve"))
        with pytest.raises(Banned):
            await hub.admission.roles_of("eve")
        assert writer.uncommitted == 0

    in_a_hub(store, "sandbox", scene)


def test_a_login_with_no_password_counts_against_its_address(store, monkeypatch):
    monkeypatch.setattr(limits, "LOGIN_BURST", 1)
    monkeypatch.setattr(limits, "LOGINS_PER_SECOND", 0.001)
    accounts.create(store.database, "eve", "hunter2")
    ticket = credentials.issue(store.database, "eve", credentials.TICKET, "eve")

    async def scene(hub):
        admission = Admission(store.database, hub.writer, throttle=True)
        assert (await admission.recognise("here", credentials.TICKET, ticket)).name == "eve"
        with pytest.raises(TooOften):
            await admission.recognise("here", credentials.TICKET, ticket)
        admission.close()

    in_a_hub(store, "sandbox", scene)


def test_a_door_gives_up_on_a_database_that_does_not_answer(cli, store, monkeypatch):
    monkeypatch.setattr(database_calls, "MAX_DOOR_WAIT_S", 0.2)

    async def main():
        runner, begun = database_calls.DatabaseCalls(store.database, threads=1), []
        with psycopg.connect(cli.url) as blocker:
            blocker.execute("LOCK accounts")
            asked = [runner.ask(accounts.names), runner.ask(begun.append)]
            assert [type(each) for each in await asyncio.gather(*asked, return_exceptions=True)] == [
                Paused
            ] * 2
        monkeypatch.undo()
        while runner._overdue:
            await asyncio.sleep(0.01)
        assert (await runner.ask(accounts.names), begun) == ([], [])
        runner.close()

    asyncio.run(main())
