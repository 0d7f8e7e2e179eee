"""Automatic checkpoints. The loop only copies what changed; a thread compresses and stores it."""

import asyncio
import logging
import time

import psycopg
from sqlalchemy.exc import SQLAlchemyError

from eventstore.checkpoints import CheckpointStore, Manifest
from eventstore.errors import DamagedCheckpoint, StoreError
from projections.world import Capture, Restored, capture
from service.limits import CHECKPOINT_EVENTS, CHECKPOINT_S
from service.writer import Writer

log = logging.getLogger("oldgrowth")


class Checkpointer:
    def __init__(self, writer: Writer, store: CheckpointStore, restored: Restored) -> None:
        self._writer, self._store = writer, store
        self._manifest = restored.manifest
        self._position = restored.checkpoint_position
        self._taken_at = time.monotonic()
        self._fingerprint = writer.state.fingerprint
        self._turn = asyncio.Lock()

    @property
    def events_since(self) -> int:
        return self._writer.state.position - self._position

    @property
    def is_due(self) -> bool:
        if self._writer.state.fingerprint != self._fingerprint:
            return True
        # A checkpoint can cost as much as there are touched entities, so a large world takes them less often.
        if self.events_since >= max(CHECKPOINT_EVENTS, len(self._writer.state.extras) // 4):
            return True
        return self._writer.last_deed > self._position and time.monotonic() - self._taken_at >= CHECKPOINT_S

    async def take_if_due(self) -> None:
        if self.is_due and not self._turn.locked() and not self._writer.is_paused:
            await self.take()

    async def take(self) -> None:
        """A failure is only reported: the log still has everything, and the next checkpoint is a whole one."""
        async with self._turn:
            writer = self._writer
            captured = capture(writer.state, writer.logged_tick, self._manifest)
            self._manifest, self._position, self._taken_at = {}, writer.state.position, time.monotonic()
            self._fingerprint = writer.state.fingerprint
            await writer.settled()
            try:
                self._manifest = await asyncio.to_thread(self._save, captured)
            except (StoreError, DamagedCheckpoint, SQLAlchemyError, psycopg.Error) as error:
                log.warning("a checkpoint could not be stored: %s", str(error).partition("\n")[0])

    def _save(self, captured: Capture) -> Manifest:
        manifest = captured.save(self._store)
        self._store.thin()
        return manifest
