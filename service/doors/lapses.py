"""Ends bans, mutes and freezes when their real time has run out."""

import time
from contextlib import suppress

from eventstore.database import Database
from oldgrowth.builtin.moderation import Lapse, terms_of
from service.doors.hub import Hub
from service.errors import Paused
from service.history.reading import events_at


class Lapses:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._began_at: dict[int, float] = {}  # by the position of the event that set a term

    async def end_those_due(self) -> None:
        writer = self._hub.writer
        committed = {
            position for position, _ in terms_of(writer.state).values() if position <= writer.committed
        }
        if committed != self._began_at.keys():
            with suppress(Paused):
                self._began_at = await self._hub.admission.ask(self._times_of, committed)
        for entry, (position, seconds) in terms_of(writer.state).items():
            if position in self._began_at and time.time() >= self._began_at[position] + seconds:
                writer.submit(Lapse(*entry.rsplit(" ", 1)))

    def _times_of(self, _: Database, positions: set[int]) -> dict[int, float]:
        return {
            event.position: event.time_us / 1e6 for event in events_at(self._hub.live.store.log, positions)
        }
