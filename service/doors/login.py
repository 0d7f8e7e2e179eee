"""The conversation before play. Nothing typed here is logged or echoed back."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

from sqlalchemy.exc import SQLAlchemyError

from eventstore.errors import StoreError
from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.commands import TOO_LONG
from oldgrowth.engine.inputs import check_new_player
from oldgrowth.errors import StateError
from oldgrowth.language.english import capitalise
from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS
from service import accounts
from service.errors import BadInput
from service.limits import MAX_LOGIN_FAILURES
from service.live import Live

log = logging.getLogger("oldgrowth")

_PRONOUNS = (
    "me",
    "myself",
    "self",
    "you",
    "it",
    "him",
    "her",
    "them",
    "all",
    "everything",
    "here",
    "someone",
)
_HOW = "Type create NAME PASSWORD if you are new here, or connect NAME PASSWORD."


class Answer(NamedTuple):
    text: str
    is_secret: bool = False
    is_last: bool = False


class Login:
    def __init__(self, live: Live, threads: Executor) -> None:
        self._live, self._threads = live, threads
        self._awaiting_password: tuple[str, str] | None = None
        self._failures = 0

    def greeting(self) -> str:
        return f"Welcome to {world_name(self._live.writer.state)}, a world that never forgets.\n{_HOW}"

    async def answer(self, line: str, enter: Callable[[str], None]) -> Answer | None:
        """None once `enter` has been called with the player's name."""
        asked, self._awaiting_password = self._awaiting_password, None
        if len(line) > MAX_LINE_CHARS:
            return Answer(TOO_LONG)
        line = plain_line(line).strip()
        words = [*asked, line] if asked else line.split(maxsplit=2)
        action = words[0].lower() if words else "help"
        if action == "quit":
            return Answer("Goodbye.", is_last=True)
        if len(words) == 1 and action not in ("create", "connect", "help", "look", "who"):
            action, words = "connect", ["connect", line]
        if action not in ("create", "connect") or len(words) < 2:
            return Answer(_HOW)
        if len(words) == 2:
            self._awaiting_password = action, words[1]
            return Answer("Password:", is_secret=True)
        try:
            enter(await (self._create if action == "create" else self._connect)(words[1], words[2]))
        except (BadInput, StateError) as error:
            self._failures += action == "connect"
            return Answer(f"{capitalise(str(error))}.", is_last=self._failures >= MAX_LOGIN_FAILURES)
        except (StoreError, SQLAlchemyError) as error:
            log.warning("a login failed: %s", str(error).partition("\n")[0])
            return Answer("The world is paused just now. Try again in a moment.")
        return None

    async def _create(self, name: str, password: str) -> str:
        scope = self._live.writer.engine.scope
        check_new_player(scope, name)
        if name.casefold() in (*scope.rulebook.kinds, *_PRONOUNS):
            raise BadInput(f"{name!r} already means something here, and would confuse; choose another name")
        database = self._live.store.database
        await asyncio.get_running_loop().run_in_executor(
            self._threads, accounts.create, database, name, password
        )
        return name

    async def _connect(self, name: str, password: str) -> str:
        database, loop = self._live.store.database, asyncio.get_running_loop()
        found = await loop.run_in_executor(self._threads, accounts.authenticate, database, name, password)
        if found is None:
            raise BadInput("wrong name or password; if you are new here, type create NAME PASSWORD")
        return found
