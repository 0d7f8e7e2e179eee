"""Commands that may be sent twice, and are done once.

A key is reserved before its command runs, and the command's event carries the key's hash. So if the server dies
before it has kept the answer, the log itself says whether the command was done.
"""

import asyncio
import time
from contextlib import suppress
from hashlib import sha256
from typing import Any

import orjson
from sqlalchemy import Row, select
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from eventstore.log import Log
from oldgrowth.language.plain import plain_line
from oldgrowth.log.events import REFUSED, Event
from service.accounts.accounts import IS_OLD_RECEIPT, receipts
from service.accounts.admission import roles_unless_banned
from service.control.requests import RECEIPT, Do, Json
from service.doors.hub import Hub
from service.errors import BadInput, Paused
from service.history.reading import event_of
from service.limits import MAX_RECEIPT_SEARCH_EVENTS


class KeyReused(BadInput):
    def __init__(self) -> None:
        super().__init__("that Idempotency-Key came with another command; give each command its own")


class Receipts:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._running: dict[str, asyncio.Task[tuple[Json, bool]]] = {}

    async def command(self, actor: str, line: str, key: str | None) -> tuple[Json, bool]:
        """The result, once it is durable; and whether it is that of an earlier request."""
        if key is None:
            return (await self._do(actor, line, None))[0], False
        id = sha256(orjson.dumps([self._hub.live.store.timeline.name, actor, key])).hexdigest()[:32]
        while running := self._running.get(id):
            await asyncio.wait([running])
        task = self._running[id] = asyncio.create_task(self._once(actor, line, id))
        task.add_done_callback(lambda _: self._running.pop(id))
        return await asyncio.shield(task)

    async def _once(self, actor: str, line: str, id: str) -> tuple[Json, bool]:
        ask, writer = self._hub.admission.ask, self._hub.writer
        line_hash = sha256(f"{id} {line}".encode(errors="replace")).hexdigest()
        if earlier := await ask(_reserve, id, actor, writer.committed):
            if earlier.line_hash not in (None, line_hash):
                raise KeyReused
            if earlier.answer is not None:
                return orjson.loads(earlier.answer), True
            await writer.settled()
            if found := await ask(
                _events_with, self._hub.live.store.log, id, earlier.after, writer.committed
            ):
                if found[0].line not in (None, plain_line(line).strip()):
                    raise KeyReused
                event = found[-1]
                known = {
                    "actor": actor,
                    "command": plain_line(line),
                    "outcome": event.outcome,
                    "tick": event.tick,
                }
                return {**known, "text": "", "seen": [], "position": event.position}, True
            await ask(_update, id, {"after": writer.committed})
        result, was_understood = await self._do(actor, line, id)
        if was_understood:  # or else it may be a password, of which not even a hash is kept
            with suppress(Paused):  # it is done, and the log will say so to a repeat
                await ask(_update, id, {"line_hash": line_hash, "answer": orjson.dumps(result)})
        return result, False

    async def _do(self, actor: str, line: str, id: str | None) -> tuple[Json, bool]:
        """The result, and whether the line was understood. Any other refusal would have been an event."""
        live, state = self._hub.live, self._hub.writer.state
        await self._hub.wait_turn(actor)
        async with live.writer.refusing():
            roles_unless_banned(state, actor)
            live.ensure_actor(actor)
        before, began = state.position, time.perf_counter()
        result = {**await Do(actor, line, receipt=id).perform(live), "position": state.position}
        self._hub.charge(actor, time.perf_counter() - began)
        await live.writer.settled()
        return result, result["outcome"] != REFUSED or result["position"] > before


def _reserve(database: Database, id: str, actor: str, after: int) -> Row[Any] | None:
    """The earlier reservation, if there is one."""
    fresh = insert(receipts).values(id=id, actor=actor, after=after).on_conflict_do_nothing()
    with database.engine.begin() as connection:
        connection.execute(receipts.delete().where(receipts.c.id == id, IS_OLD_RECEIPT))
        if connection.execute(fresh.returning(receipts.c.id)).first():
            return None
        return connection.execute(select(receipts).where(receipts.c.id == id)).one()


def _update(database: Database, id: str, values: dict[str, Any]) -> None:
    with database.engine.begin() as connection:
        connection.execute(receipts.update().where(receipts.c.id == id).values(values))


def _events_with(database: Database, log: Log, id: str, after: int, head: int) -> list[Event]:
    rows = log.containing(id.encode(), after, min(head, after + MAX_RECEIPT_SEARCH_EVENTS))
    return [event for event in map(event_of, sorted(rows)) if event.args.get(RECEIPT) == id]
