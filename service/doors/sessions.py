"""Players' sessions, whatever door they came in by: one line at a time, each answered once it is durable."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Protocol

from oldgrowth.builtin.moderation import Dismissal
from oldgrowth.builtin.session import QUIT
from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.engine import Overrun
from oldgrowth.engine.inputs import Command, Connect, Disconnect
from oldgrowth.engine.output import Output
from oldgrowth.state.positions import ADMIN
from service.accounts.admission import Admission, roles_unless_banned
from service.doors.login import HOW, Answer, Login
from service.doors.scenes import Scene, mark_of, scene_of
from service.doors.screen import Screen
from service.doors.settings import Settings, is_setting
from service.doors.timings import Timings
from service.limits import LOGIN_TIMEOUT_S
from service.writing.live import Live

log = logging.getLogger("oldgrowth")

_ROUND_S = 0.25
_REST_PER_WORK = 4
_ROUNDS_PER_TIDY = 40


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
        self.admission = Admission(live.store.database, live.writer, throttle)
        self.sessions: set[Session] = set()
        self.playing: dict[str, Session] = {}
        self.is_closing = False
        self.writer.on_messages, self.writer.has_doors = self._deliver, True
        self.timings = Timings()
        self.writer.on_commit = self.timings.commit.observe
        self._rounds = asyncio.create_task(self._go_round())

    def announce(self, text: str) -> None:
        for session in list(self.playing.values()):
            session.client.show(text)

    async def close(self, farewell: str) -> None:
        """Answers what is under way, and then sends everyone off."""
        self.is_closing = True
        self._rounds.cancel()
        sessions = list(self.sessions)
        for session in sessions:
            session.end()
        try:
            await self.writer.settled()
        finally:
            for session in sessions:
                session.client.close(farewell)
            self.admission.close()

    def _deliver(self, messages: list[tuple[str, str]]) -> None:
        playing = self.playing
        for name, text in messages:
            if session := playing.get(name):
                try:
                    if type(text) is Dismissal:
                        session.leave(text)
                    else:
                        session.has_news = True
                        session.client.show(text)
                except Exception:
                    log.exception("a door failed to pass on a message to %s", name)

    async def _go_round(self) -> None:
        """Brings scenes up to date with what others have done, in a fifth of the loop's time at most."""
        while True:
            for _ in range(_ROUNDS_PER_TIDY):
                await asyncio.sleep(_ROUND_S)
                for session in [session for session in self.playing.values() if session.on_scene]:
                    began = time.perf_counter()
                    if not self.writer.is_paused and session.refresh():
                        await asyncio.sleep((time.perf_counter() - began) * _REST_PER_WORK)
            self.admission.tidy()


class Session:
    def __init__(self, hub: Hub, client: Client, address: str = "", screen: Screen | None = None) -> None:
        self.client = client
        self.name: str | None = None
        self.lines: deque[str] = deque()
        self.on_scene: Callable[[Scene], None] | None = None
        self.has_news = False
        self._hub, self._address, self._screen = hub, address, screen or Screen()
        self._loop = asyncio.get_running_loop()
        self._login = Login(hub.admission, hub.writer, address, self.enter)
        self._settings: Settings | None = None  # while it is asking for passwords
        self._pending: asyncio.Task[None] | asyncio.TimerHandle | None = None
        self._login_deadline: asyncio.TimerHandle | None = None
        self._is_busy = self._is_ended = self._is_finishing = self._wants_full_scenes = False
        self._mark: object = None
        hub.sessions.add(self)

    def greet(self) -> None:
        self._login_deadline = self._loop.call_later(
            LOGIN_TIMEOUT_S, self.leave, "You took too long to log in."
        )
        self.client.reply(
            f"Welcome to {world_name(self._hub.writer.state)}, a world that never forgets.\n{HOW}"
        )

    def enter(self, name: str) -> None:
        """Takes up a character, from whoever had it. Raises BadInput if the name cannot be a player's."""
        hub, writer = self._hub, self._hub.writer
        if self._is_ended:
            return
        roles_unless_banned(writer.state, name)
        hub.live.ensure_actor(name)
        if self._login_deadline is not None:
            self._login_deadline.cancel()
        if name != ADMIN:
            if other := hub.playing.get(name):
                other.name = None
                other.leave("Your character has been taken over by another login.")
            else:
                writer.state.set_reader(name, True)
                writer.submit(Connect(name))
            hub.playing[name] = self
        self.name, self._is_busy = name, True
        self._submit(Command(name, "look"))

    def watch(self, on_scene: Callable[[Scene], None] | None, in_full: bool = False) -> None:
        """Has the scene sent before each reply, and soon after anything else may have changed it."""
        self.on_scene, self._wants_full_scenes, self.has_news = on_scene, in_full, True

    def refresh(self, regardless: bool = False) -> bool:
        """Whether there was cause to. The scene is of this moment, and is sent once this moment is durable."""
        player = None if self.name is None else self._hub.writer.engine.find(self.name)
        if player is None or self.on_scene is None:
            return False
        mark = mark_of(player)
        if not (regardless or self.has_news or mark != self._mark):
            return False
        self._mark, self.has_news = mark, False
        try:
            gather = partial(scene_of, player, self._wants_full_scenes)
            scene = self._hub.writer.engine.interruptibly(player.number, "(scene)", gather)
        except (Exception, SystemExit, Overrun):
            log.exception("a rule failed while the surroundings of %s were gathered", self.name)
        else:
            self._hub.writer.when_settled(partial(self.on_scene, scene))
        return True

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
        # A password that is being checked is left to finish, or hanging up would be a way to guess uncounted.
        for timer in (self._pending, self._login_deadline):
            if timer is not None and not isinstance(timer, asyncio.Task):
                timer.cancel()
        if self.name is not None and self.name in self._hub.playing:
            del self._hub.playing[self.name]
            self._hub.writer.state.set_reader(self.name, False)
            self._hub.writer.submit(Disconnect(self.name))

    def leave(self, farewell: str) -> None:
        """The farewell waits its turn behind any reply that is still owed."""
        self.end()
        self._hub.writer.when_settled(lambda: self.client.close(farewell))

    def _next(self) -> None:
        self._is_busy = bool(self.lines)
        if self._is_ended:
            return
        if not self.lines and self._is_finishing:
            self.leave("")
        elif not self.lines:
            self.client.wants_lines()
        elif self._hub.throttle and (wait_s := self._throttle()):
            self._pending = self._loop.call_later(wait_s + 0.001, self._next)
        elif self.name is None:
            self._pending = asyncio.create_task(self._converse(self._login.answer(self.lines.popleft())))
        elif self._settings is not None or is_setting(self.lines[0], self._hub.writer.engine.scope.rulebook):
            self._pending = asyncio.create_task(self._converse(self._set(self.name, self.lines.popleft())))
        else:
            self._submit(Command(self.name, self.lines.popleft()))

    def _submit(self, command: Command) -> None:
        self._hub.writer.submit(command, self._answer, self._look_again if self.on_scene else None)

    def _look_again(self, output: Output) -> None:
        self.refresh(regardless=bool(output.events) or output.seen is not None)

    def _answer(self, output: Output) -> None:
        if output.request == QUIT:
            self.leave(output.text)
            return
        self.client.reply(output.text)
        if self.lines or self._is_finishing:
            self._loop.call_soon(self._next)  # by way of the loop, so that others get their turns
        else:
            self._next()

    def _throttle(self) -> float:
        """A player has one allowance, whatever doors they use. No name has a space in it."""
        commands, key = self._hub.admission.commands, self.name or f"at {self._address}"
        if not (wait_s := commands.wait_s(key)):
            commands.use(key)
        return wait_s

    async def _set(self, name: str, line: str) -> Answer:
        settings = self._settings or Settings(self._hub.admission, self._address, name, self._screen)
        answer = await settings.answer(line)
        self._settings = settings if answer.is_secret else None
        return answer

    async def _converse(self, answering: Awaitable[Answer | None]) -> None:
        answer = await answering
        if answer is None or self._is_ended:
            return
        if answer.is_last:
            self.leave(answer.text)
        else:
            self.client.reply(answer.text, answer.is_secret)
            self._next()
