"""Players' sessions, whatever door they came in by: one line at a time, each answered once it is durable."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from math import inf
from typing import Protocol

from oldgrowth.builtin.inquiries import Inquiry
from oldgrowth.builtin.session import QUIT
from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.inputs import Command, Connect, Disconnect
from oldgrowth.engine.output import ChannelLine, Output
from oldgrowth.engine.questions import pending, text_of
from oldgrowth.space.views import late_look
from oldgrowth.state.positions import ADMIN
from service.accounts.accounts import Proof
from service.accounts.admission import roles_unless_banned
from service.accounts.credentials import TICKET
from service.doors import address_commands
from service.doors.hub import Hub
from service.doors.inquiries import Inquiries
from service.doors.login import HOW, Answer, Login
from service.doors.scene_feed import SceneFeed
from service.doors.screen import Screen
from service.doors.settings import Settings, is_setting
from service.limits import BUSY_AFTER_S, LOGIN_TIMEOUT_S

_BUSY = "The world is very busy just now. What you type is answered in turn."
_BUSY_TOLD_S = 60

# What a form or a menu asks for, in the place of a line. It gives None if it has had the session entered.
Errand = Callable[[], Awaitable[Answer | None]]
UNSAID = Answer("")  # from an errand that has answered for itself


class Client(Protocol):
    """The far end of a session."""

    def reply(self, text: str, secret: bool = False) -> None:
        """The answer to a line, and then a prompt: for something that must not be echoed, if `secret`."""

    def show(self, text: str, before_reply: bool = False) -> None:
        """Something that happened meanwhile. It may be held for a reply that is about to follow."""

    def close(self, farewell: str) -> None: ...

    def wants_lines(self) -> None:
        """The session has worked through all that it was given."""


class Session:
    def __init__(self, hub: Hub, client: Client, address: str = "", screen: Screen | None = None) -> None:
        self.client = client
        self.name: str | None = None
        self.proof: Proof | None = None  # the operator's own terminal needs none
        self.lines: deque[str | Errand] = deque()
        self.scenes: SceneFeed | None = None
        self.on_channel_line: Callable[[ChannelLine], None] | None = None
        self.has_forms = False  # if so, a secret reply has a form ask for all that is needed
        self.has_news = self.is_taken_over = False
        self.is_answering = False  # a line has been run, and its reply is on its way
        self.shown_at = self.next_turn_at = self._told_busy_at = -inf
        self._hub, self.address, self.screen = hub, address, screen or Screen()
        self._loop = asyncio.get_running_loop()
        self.login = Login(hub.admission, hub.writer, address, self.enter_in_turn)
        self._settings: Settings | None = None  # while it is asking for passwords
        self._inquiries: Inquiries | None = None
        self._pending: asyncio.Task[None] | asyncio.TimerHandle | None = None
        self._login_deadline: asyncio.TimerHandle | None = None
        self._is_busy = self._is_ended = self._is_finishing = self._is_owed_a_look = False
        hub.sessions.add(self)

    def greet(self) -> None:
        self._login_deadline = self._loop.call_later(
            LOGIN_TIMEOUT_S, self.leave, "You took too long to log in."
        )
        self.client.reply(
            f"Welcome to {world_name(self._hub.writer.state)}, a world that never forgets.\n{HOW}"
        )

    async def enter_in_turn(self, proof: Proof, note: str = "") -> None:
        """As `enter`. All who are coming in share one neighbourhood's turns, however many they are."""
        entered = self._loop.create_future()

        def enter() -> None:
            if not entered.cancelled():
                try:
                    self.enter(proof.name, proof, note)
                    entered.set_result(None)
                except Exception as error:
                    entered.set_exception(error)

        self._hub.turns.take(self, enter)
        await entered

    def neighbourhood(self) -> object:
        return self._hub.neighbourhood_of(self.name)

    def charge(self, seconds: float, waited_s: float) -> None:
        if self.name is not None:
            self._hub.charge(self.name, seconds)
            if waited_s > BUSY_AFTER_S and (now := time.perf_counter()) > self._told_busy_at + _BUSY_TOLD_S:
                self._told_busy_at = now
                self._hub.overheard.add((self.name,), _BUSY)

    def enter(self, name: str, proof: Proof | None = None, note: str = "") -> None:
        """Takes up a character, from whoever had it. Raises BadInput if the name cannot be a player's."""
        hub, writer = self._hub, self._hub.writer
        if self._is_ended:
            return
        roles_unless_banned(writer.state, name)
        is_first, welcome = not writer.state.find(name), hub.live.ensure_actor(name)
        if self._login_deadline is not None:
            self._login_deadline.cancel()
        if name != ADMIN:
            if other := hub.playing.get(name):
                hub.pass_on_to(name)
                other.name, other.is_taken_over = None, True
                other.leave("Your character has been taken over by another login.")
            else:
                writer.state.set_reader(name, True)
                connected = writer.engine.submit(Connect(name, is_first))
                connected.take_reply(name)
                welcome = "\n".join(filter(None, [welcome, connected.text]))
                writer.accept(connected)
            hub.playing[name] = self
            if self.address:
                hub.last_addresses[name] = self.address
        self.name, self.proof, self._is_busy = name, proof, True
        self.watch(self.scenes)
        welcome = "\n".join(filter(None, [welcome, note]))
        self._submit(Command(name, "look", is_no_answer=True), partial(self._welcome, name, welcome))

    def _welcome(self, name: str, welcome: str, look: Output) -> None:
        """What the rules told them as they came in follows their first look, and so does a question that is pending."""
        player = self._hub.writer.engine.find(name)
        question = None if player is None else self._hub.survey(player, pending)
        look.add_to_reply(welcome)
        if question is not None and text_of(question) not in welcome:
            look.add_to_reply(text_of(question))
        self._look_again(look)

    def watch(self, scenes: SceneFeed | None) -> None:
        self.scenes = scenes
        if self.name is not None and scenes is not None and scenes.leads_looks:
            self._hub.bustle.scenes_first.add(self.name)
        elif self.name is not None:
            self._hub.bustle.scenes_first.discard(self.name)

    def look_in_turn(self) -> None:
        """Shows the surroundings that the end of a walk put off."""

        def look() -> None:
            self._is_owed_a_look = False
            player = None if self.name is None or self._is_ended else writer.engine.find(self.name)
            if player is not None and (messages := self._hub.survey(player, late_look)):
                if self.scenes is not None and self.scenes.leads_looks:
                    self.scenes.refresh(regardless=True)
                writer.accept(Output(messages=messages))

        writer = self._hub.writer
        if not self._is_owed_a_look:
            self._is_owed_a_look = True
            self._hub.turns.take(self, look, at_once=False)

    def feed(self, lines: Iterable[str | Errand]) -> None:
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
            self._hub.pass_on_to(self.name)
            del self._hub.playing[self.name]
            self._hub.bustle.scenes_first.discard(self.name)
            self._hub.writer.state.set_reader(self.name, False)
            self._hub.writer.submit(Disconnect(self.name))

    def leave(self, farewell: str) -> None:
        """The farewell waits its turn behind any reply that is still owed."""
        self.end()
        self._hub.leaving.add(self)
        self._hub.writer.when_settled(partial(self._part, farewell))

    def _part(self, farewell: str) -> None:
        self._hub.leaving.discard(self)
        self.client.close(farewell)

    def sign_out(self, farewell: str) -> None:
        """As `leave`, but by the time of the farewell no browser can come back without a password."""
        self.end()
        if self.name is None or self.proof is None:
            self.leave(farewell)
        else:
            self._hub.leaving.add(self)
            self._hub.vetting.revoke(self.name, TICKET).add_done_callback(lambda _: self.leave(farewell))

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
        else:
            self._begin(self.lines.popleft())

    def _begin(self, line: str | Errand) -> None:
        hub, rulebook = self._hub, self._hub.writer.engine.scope.rulebook
        if not isinstance(line, str):
            answering = line()
        elif self.name is None:
            answering = self.login.answer(line)
        elif self._settings is not None or is_setting(line, rulebook):
            answering = self._set(self.name, line)
        elif address_commands.is_about_addresses(line, rulebook):
            answering = address_commands.answer(hub, self.name, self.address, line)
        else:
            hub.turns.take(self, partial(self._run_line, line))
            return
        self._pending = asyncio.create_task(self._converse(answering))

    def _run_line(self, line: str) -> None:
        if self.name is not None and not self._is_ended:
            self._submit(Command(self.name, line))

    def _show_overheard(self) -> None:
        """Gives the client all that is gathered for it, since what comes next must be read after that."""
        if self.name is not None and (text := self._hub.overheard.take(self.name)):
            self.has_news = True
            self.client.show(text, before_reply=True)

    def _submit(self, command: Command, at_once: Callable[[Output], None] | None = None) -> None:
        self.is_answering = True
        self._hub.writer.submit(command, self._answer, at_once or (self._look_again if self.scenes else None))

    def _look_again(self, output: Output) -> None:
        if self.scenes is not None:
            self.scenes.refresh(output.seen is not None or any(event.changes for event in output.events))

    def _answer(self, output: Output) -> None:
        self.is_answering = False
        if output.request == QUIT:
            self.sign_out(output.text)
            return
        if isinstance(output.request, Inquiry) and self.name is not None:
            self._inquiries = self._inquiries or Inquiries(self._hub, self.name)
            self._pending = asyncio.create_task(self._converse(self._inquiries.answer(output.request)))
            return
        self._show_overheard()
        self.client.reply(output.text)
        if self.lines or self._is_finishing:
            self._loop.call_soon(self._next)  # by way of the loop, so that others get their turns
        else:
            self._next()

    def _throttle(self) -> float:
        """A player has one allowance, whatever doors they use. No name has a space in it."""
        commands, key = self._hub.admission.commands, self.name or f"at {self.address}"
        if not (wait_s := commands.wait_s(key)):
            commands.use(key)
        return wait_s

    async def _set(self, name: str, line: str) -> Answer:
        settings = self._settings or Settings(self._hub.admission, self, name)
        answer = await settings.answer(line)
        self._settings = settings if settings.is_asking else None
        return answer

    async def _converse(self, answering: Awaitable[Answer | None]) -> None:
        answer = await answering
        if answer is None or self._is_ended:
            return
        if answer.is_last:
            self.leave(answer.text)
        elif answer is UNSAID:
            self._next()
        else:
            self._show_overheard()
            self.client.reply(answer.text, answer.is_secret)
            self._next()
