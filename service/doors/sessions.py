"""Players' sessions, whatever door they came in by: one line at a time, each answered once it is durable."""

import asyncio
import logging
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from oldgrowth.engine.engine import Output
from oldgrowth.engine.inputs import Command, Connect, Disconnect
from oldgrowth.engine.session import QUIT
from oldgrowth.state.positions import ADMIN
from service.doors.login import Login
from service.limits import COMMAND_BURST, COMMANDS_PER_SECOND, LOGIN_TIMEOUT_S
from service.live import Live

log = logging.getLogger("oldgrowth")


class Client(Protocol):
    """The far end of a session."""

    def reply(self, text: str, secret: bool = False) -> None:
        """The answer to a line, and then a prompt: for something that must not be echoed, if `secret`."""

    def show(self, text: str) -> None:
        """Something that happened meanwhile."""

    def close(self, farewell: str) -> None: ...

    def wants_lines(self) -> None:
        """The session has worked through all that it was given."""


class Hub:
    """All the sessions of a running world."""

    def __init__(self, live: Live, throttle: bool) -> None:
        self.live = live
        self.writer = live.writer
        self.throttle = throttle
        self.sessions: set[Session] = set()
        self.playing: dict[str, Session] = {}
        self.password_threads = ThreadPoolExecutor(2, "passwords")
        self.writer.on_messages = self._deliver

    def announce(self, text: str) -> None:
        for session in list(self.playing.values()):
            session.client.show(text)

    async def close(self, farewell: str) -> None:
        """Answers what is under way, and then sends everyone off."""
        sessions = list(self.sessions)
        for session in sessions:
            session.end()
        try:
            await self.writer.settled()
        finally:
            for session in sessions:
                session.client.close(farewell)
            self.password_threads.shutdown(wait=False, cancel_futures=True)

    def _deliver(self, messages: list[tuple[str, str]]) -> None:
        playing = self.playing
        for name, text in messages:
            if session := playing.get(name):
                session.client.show(text)


class Session:
    def __init__(self, hub: Hub, client: Client) -> None:
        self.client = client
        self.name: str | None = None
        self.lines: deque[str] = deque()
        self._hub = hub
        self._loop = asyncio.get_running_loop()
        self._login = Login(hub.live, hub.password_threads)
        self._pending: asyncio.Task[None] | asyncio.TimerHandle | None = None
        self._login_deadline: asyncio.TimerHandle | None = None
        self._is_busy = self._is_ended = self._is_finishing = False
        self._allowance, self._allowed_at = float(COMMAND_BURST), self._loop.time()
        hub.sessions.add(self)

    def greet(self) -> None:
        self._login_deadline = self._loop.call_later(
            LOGIN_TIMEOUT_S, self._leave, "You took too long to log in."
        )
        self.client.reply(self._login.greeting())

    def enter(self, name: str) -> None:
        """Takes up a character, from whoever had it. Raises BadInput if the name cannot be a player's."""
        hub, writer = self._hub, self._hub.writer
        hub.live.ensure_actor(name)
        if self._login_deadline is not None:
            self._login_deadline.cancel()
        if name != ADMIN:
            if other := hub.playing.get(name):
                other.name = None
                other._leave("Your character has been taken over by another login.")
            else:
                writer.state.set_reader(name, True)
                writer.submit(Connect(name))
            hub.playing[name] = self
        self.name, self._is_busy = name, True
        writer.submit(Command(name, "look"), self._answer)

    def feed(self, lines: list[str]) -> None:
        self.lines.extend(lines)
        if not self._is_busy:
            self._next()

    def finish(self) -> None:
        """No more lines will come. Those that have are still answered."""
        self._is_finishing = True
        self.feed([])

    def end(self) -> None:
        """The client has gone, or is about to be sent away."""
        if self._is_ended:
            return
        self._is_ended = True
        self.lines.clear()
        self._hub.sessions.discard(self)
        for pending in (self._pending, self._login_deadline):
            if pending is not None:
                pending.cancel()
        if self.name is not None and self.name in self._hub.playing:
            del self._hub.playing[self.name]
            self._hub.writer.state.set_reader(self.name, False)
            self._hub.writer.submit(Disconnect(self.name))

    def _leave(self, farewell: str) -> None:
        """The farewell waits its turn behind any reply that is still owed."""
        self.end()
        self._hub.writer.when_settled(lambda: self.client.close(farewell))

    def _next(self) -> None:
        self._is_busy = bool(self.lines)
        if self._is_ended:
            return
        if not self.lines:
            self._leave("") if self._is_finishing else self.client.wants_lines()
        elif self._hub.throttle and (wait_s := self._throttle()):
            self._pending = self._loop.call_later(wait_s, self._next)
        elif self.name is None:
            self._pending = asyncio.create_task(self._log_in(self.lines.popleft()))
        else:
            self._hub.writer.submit(Command(self.name, self.lines.popleft()), self._answer)

    def _answer(self, output: Output) -> None:
        if output.request == QUIT:
            self._leave(output.text)
            return
        self.client.reply(output.text)
        if self.lines or self._is_finishing:
            self._loop.call_soon(self._next)  # by way of the loop, so that others get their turns
        else:
            self._next()

    def _throttle(self) -> float:
        now = self._loop.time()
        self._allowance = min(COMMAND_BURST, self._allowance + (now - self._allowed_at) * COMMANDS_PER_SECOND)
        self._allowed_at = now
        if self._allowance < 1:
            return (1 - self._allowance) / COMMANDS_PER_SECOND + 0.001
        self._allowance -= 1
        return 0

    async def _log_in(self, line: str) -> None:
        answer = await self._login.answer(line, self.enter)
        self._pending = None
        if answer is None:
            return
        if answer.is_last:
            self._leave(answer.text)
        else:
            self.client.reply(answer.text, answer.is_secret)
            self._next()
