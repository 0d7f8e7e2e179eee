"""Commands that may be sent twice, and are done once.

A key is reserved before its command runs, and the command's event carries the key's hash. So if the server dies
before it has kept the answer, the log itself says whether the command was done.
"""

import asyncio
from datetime import timedelta
from hashlib import sha256
from typing import Any

import orjson
from sqlalchemy import Row, func, select
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from eventstore.log import Log
from oldgrowth.engine.events import Event
from oldgrowth.language.plain import plain_line
from service.accounts import receipts
from service.doors.sessions import Hub
from service.errors import BadInput
from service.history.reading import event_of
from service.limits import MAX_UNCOMMITTED_EVENTS, RECEIPT_HOURS
from service.requests import RECEIPT, Json, perform

# How far past its reservation a command's event can be, since ticks wait for commits.
_REACH_EVENTS = 10 * MAX_UNCOMMITTED_EVENTS


class KeyReused(BadInput):
    pass


class Receipts:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._running: dict[str, asyncio.Task[tuple[Json, bool]]] = {}

    async def command(self, actor: str, line: str, key: str | None) -> tuple[Json, bool]:
        """The result, once it is durable; and whether it is that of an earlier request."""
        if key is None:
            return await self._do(actor, line, None), False
        id = sha256(orjson.dumps([self._hub.live.store.timeline.name, actor, key])).hexdigest()[:32]
        while running := self._running.get(id):
            await asyncio.wait([running])
        task = self._running[id] = asyncio.create_task(self._once(actor, line, id))
        task.add_done_callback(lambda _: self._running.pop(id))
        return await asyncio.shield(task)

    async def _once(self, actor: str, line: str, id: str) -> tuple[Json, bool]:
        ask, writer = self._hub.porter.ask, self._hub.writer
        line_hash = sha256(f"{id} {line}".encode(errors="replace")).hexdigest()
        if earlier := await ask(_reserve, id, actor, line_hash, writer.committed):
            if earlier.line_hash not in (None, line_hash):
                raise KeyReused("that Idempotency-Key came with another command; give each command its own")
            if earlier.answer is not None:
                return orjson.loads(earlier.answer), True
            await writer.settled()
            if found := await ask(
                _events_with, self._hub.live.store.log, id, earlier.after, writer.committed
            ):
                event = found[-1]
                known = {
                    "actor": actor,
                    "command": plain_line(line),
                    "outcome": event.outcome,
                    "tick": event.tick,
                }
                return {**known, "text": "", "seen": [], "position": event.position}, True
            await ask(_update, id, {"after": writer.committed})
        result = await self._do(actor, line, id)
        await ask(_update, id, {"answer": orjson.dumps(result)})
        return result, False

    async def _do(self, actor: str, line: str, id: str | None) -> Json:
        self._hub.porter.unless_banned(actor)
        request = {"op": "do", "actor": actor, "line": line, "dry_run": False, RECEIPT: id}
        result = {**await perform(self._hub.live, request), "position": self._hub.writer.state.position}
        await self._hub.writer.settled()
        return result


def _reserve(database: Database, id: str, actor: str, line_hash: str, after: int) -> Row[Any] | None:
    """The earlier reservation, if there is one."""
    fresh = (
        insert(receipts).values(id=id, actor=actor, line_hash=line_hash, after=after).on_conflict_do_nothing()
    )
    with database.engine.begin() as connection:
        connection.execute(
            receipts.delete().where(receipts.c.created < func.now() - timedelta(hours=RECEIPT_HOURS))
        )
        if connection.execute(fresh.returning(receipts.c.id)).first():
            return None
        return connection.execute(select(receipts).where(receipts.c.id == id)).one()


def _update(database: Database, id: str, values: dict[str, Any]) -> None:
    with database.engine.begin() as connection:
        connection.execute(receipts.update().where(receipts.c.id == id).values(values))


def _events_with(database: Database, log: Log, id: str, after: int, head: int) -> list[Event]:
    rows = log.containing(id.encode(), after, min(head, after + _REACH_EVENTS))
    return [event for event in map(event_of, sorted(rows)) if event.args.get(RECEIPT) == id]
