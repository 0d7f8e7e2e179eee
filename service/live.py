"""Bringing a stored world to life: claim its timeline, restore it, and apply its rules."""

import asyncio
import os
import socket
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eventstore.appender import Appender, holder_of, last_holder
from eventstore.errors import Held
from oldgrowth.engine import events
from oldgrowth.engine.adoption import world_seed
from oldgrowth.engine.engine import Engine
from oldgrowth.engine.inputs import Disconnect, Join, check_new_player, players
from oldgrowth.engine.traits import Player
from oldgrowth.errors import StateError
from oldgrowth.state.positions import ADMIN
from projections.world import restore
from service.checkpointer import Checkpointer
from service.errors import BadInput
from service.limits import CHECKPOINT_AT_EXIT_EVENTS, RECONNECT_GRACE_S, WAIT_FOR_WRITER_S
from service.rules import Rules, adopt, reload_for
from service.store import Store, Target, open_store
from service.writer import Writer

# Commands that keep a timeline until they are stopped, and take requests from others meanwhile.
SERVERS = ("serve", "play")
POLL_S = 0.05


@dataclass(frozen=True)
class Live:
    store: Store
    writer: Writer
    checkpointer: Checkpointer

    def check_actor(self, name: str) -> None:
        """Raises BadInput unless the name is the operator's, a player's, or free for a new player."""
        engine = self.writer.engine
        entity = engine.find(name)
        if entity is None:
            try:
                check_new_player(engine.scope, name)
            except StateError as error:
                raise BadInput(str(error)) from None
        elif name != ADMIN and not entity.has(Player):
            raise BadInput(f"the name {name!r} belongs to a thing in the world, not a player; choose another")

    def ensure_actor(self, name: str) -> None:
        """A new name becomes a player."""
        self.check_actor(name)
        if self.writer.engine.find(name) is None:
            joined = self.writer.submit(Join(name))
            if joined.outcome != events.DONE:
                raise BadInput(f"{name} could not join the world: {joined.text}")


class ServerRunning(Held):
    pass


def describe_holder(holder: Mapping[str, Any]) -> str:
    return (
        f"`oldgrowth {holder['command']}` (pid {holder['pid']} on {holder['host']}, since {holder['since']})"
    )


def _held_by(store: Store, holder: Mapping[str, Any]) -> Held:
    return (ServerRunning if holder["command"] in SERVERS else Held)(
        f"the timeline {store.timeline.name!r} is held by {describe_holder(holder)}; "
        "stop that first, or reach it with `oldgrowth do` or `oldgrowth play`"
    )


def refuse_if_served(target: Target) -> None:
    with suppress(BadInput), open_store(target) as store:
        if holder := holder_of(store.database, store.timeline):
            raise _held_by(store, holder)


def _is_alive_here(holder: Mapping[str, Any] | None) -> bool:
    if holder is None or holder["host"] != socket.gethostname() or holder["pid"] == os.getpid():
        return False
    try:
        return Path(f"/proc/{holder['pid']}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    except OSError:
        return False


async def _claim(store: Store, command: str) -> Appender:
    """Waits for a short command to finish, but not for a server."""
    began, sightings = time.monotonic(), 0
    while True:
        waited_s = time.monotonic() - began
        # After Postgres restarts the lock is free for a moment, and taking it would stop a healthy server.
        if waited_s > RECONNECT_GRACE_S or not _is_alive_here(last_holder(store.database, store.timeline)):
            with suppress(Held):
                return Appender(store.database, store.timeline, command)
        holder = holder_of(store.database, store.timeline)
        # A server is seen a few times before it is believed: the name can lag behind the lock, and Postgres
        # takes a moment to notice that a holder was killed.
        sightings = sightings + 1 if holder and holder["command"] in SERVERS else 0
        if holder and (sightings > 3 or waited_s > WAIT_FOR_WRITER_S):
            raise _held_by(store, holder)
        await asyncio.sleep(POLL_S)


@asynccontextmanager
async def go_live(
    store: Store, command: str, rules: Rules | None = None, seed: int | None = None
) -> AsyncIterator[Live]:
    """With no `rules`, the world runs under those that it last had."""
    appender = await _claim(store, command)
    try:
        head = appender.head.position
        restored = await asyncio.to_thread(restore, store.log, head, store.meter)
        state = restored.state
        if head and seed not in (None, world_seed(state)):
            raise BadInput(
                f"this world was made with the seed {world_seed(state)}, for good; leave out --seed"
            )
        rules = rules or Rules.stored(store, state)
        last_time_us = events.parse(store.log.pick([head])[0][2])[3] if head else 0
        writer = Writer(Engine(state, rules.rulebook), appender, store.timeline.id, last_time_us)
    except BaseException:
        appender.close()
        raise
    try:
        live = Live(store, writer, Checkpointer(writer, store.checkpoints, restored))
        writer.on_reload = lambda builder: reload_for(store, writer.engine, builder)
        writer.accept(adopt(store, writer.engine, rules, seed=seed or 0))
        await live.checkpointer.take_if_due()
        while state.tick < store.timeline.branch_tick:
            writer.advance(store.timeline.branch_tick - state.tick)
        for player in players(writer.engine.scope):
            if player.connected:
                writer.submit(Disconnect(player.name, cut_off=True))
        yield live
        writer.log_clock()
        await writer.settled()
        enough = 1 if command in SERVERS else CHECKPOINT_AT_EXIT_EVENTS
        if live.checkpointer.is_due or live.checkpointer.events_since >= enough:
            await live.checkpointer.take()
    finally:
        await writer.close()
