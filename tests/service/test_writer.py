"""A fault beside the writer costs as little as it can, and never the log's truth."""

import asyncio

import pytest

from eventstore.errors import StoreError
from oldgrowth.engine.events import Event
from oldgrowth.engine.inputs import Command
from service import watchdog
from service.doors.sessions import Hub, Session
from service.live import go_live
from service.rules import Rules
from tests.support import write_world


class Client:
    def __init__(self):
        self.read = []
        self.reply = self.show = self.close = self.read.append

    def wants_lines(self):
        pass


def fail(*_):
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
            patch.setattr(Event, "body", fail)
            hub.writer.submit(Command("bubba", "say one"), shown.append)
        hub.writer.submit(Command("bubba", "say two"), shown.append)

    with pytest.raises(StoreError, match="could not be encoded"):
        in_a_hub(store, "sandbox", scene)
    assert (shown, cli.head()) == ([], head)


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
        session.watch(fail, in_full=True)
        assert session.refresh()

    in_a_hub(store, write_world(tmp_path / "world", rules), scene)
    assert "the surroundings of bubba" in caplog.text
