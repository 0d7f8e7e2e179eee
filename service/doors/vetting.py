"""Ends a session when what it logged in with no longer holds, and revokes tickets when a session is signed out."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from service.accounts import credentials
from service.accounts.admission import Admission
from service.errors import Paused

if TYPE_CHECKING:
    from service.doors.sessions import Session

_RESET = "Your password has been changed, so you are signed out."
_REVOKED = "What you signed in with has expired or been revoked, so you are signed out."


class Vetting:
    def __init__(self, admission: Admission, playing: Mapping[str, "Session"]) -> None:
        self._admission, self._playing = admission, playing
        self._owed: list[tuple[str, ...]] = []  # a name, and the kinds of credential that it must lose
        self._settling = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    def revoke(self, name: str, *kinds: str) -> "asyncio.Task[None]":
        """If the database is away the task ends all the same, and `check` tries again."""
        self._owed.append((name, *kinds))
        task = asyncio.create_task(self._try_to_settle())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def settle(self) -> None:
        """Call it before a ticket is taken or given. Raises Paused."""
        async with self._settling:
            while self._owed:
                await self._admission.ask(credentials.discard_all, *self._owed[0])
                del self._owed[0]

    async def check(self) -> None:
        """Passwords and credentials are changed by other processes too, so it asks the database."""
        sessions = {session.proof: session for session in self._playing.values() if session.proof}
        with suppress(Paused):
            await self.settle()
            lapsed = await self._admission.ask(credentials.lapsed, list(sessions)) if sessions else {}
            for proof, is_reset in lapsed.items():
                if sessions[proof].proof == proof:
                    sessions[proof].leave(_RESET if is_reset else _REVOKED)

    async def close(self) -> None:
        await asyncio.gather(*self._tasks)

    async def _try_to_settle(self) -> None:
        with suppress(Paused):
            await self.settle()
