"""All the sessions of a running world, and what they share: the loop, what is overheard, and scenes."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import orjson

from eventstore.errors import Fenced, Lost
from oldgrowth.builtin.moderation import Banishment, Dismissal
from oldgrowth.builtin.session import UNDO_OWN
from oldgrowth.engine.engine import Overrun
from oldgrowth.engine.output import ChannelLine, LateLook, Message, Output
from oldgrowth.entities.bustle import Bustle
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.lexicon import lexicon_of
from oldgrowth.log.events import REFUSED
from service.accounts.admission import BANNED_ADDRESS, Admission
from service.accounts.credentials import COOKIE, TICKET
from service.doors.overheard import Overheard
from service.doors.scenes import Scenes
from service.doors.timings import Timings
from service.doors.turns import Turns
from service.doors.vetting import Vetting
from service.errors import BadInput
from service.history.queries import Queries
from service.history.workers import Pools
from service.limits import COMMAND_BURST, GATHER_S, SLICE_S, WORK_PER_COMMAND_S
from service.writing.live import Live

if TYPE_CHECKING:
    from service.doors.sessions import Session

log = logging.getLogger("oldgrowth")

T = TypeVar("T")
_ROUND_S = 0.25
_REST_PER_WORK = 9
_ROUNDS_PER_TIDY = 40
_NEIGHBOURHOOD_BITS = 8  # a square of open ground, 256 m across


def _farewell_after(failure: BaseException) -> str:
    if isinstance(failure, Lost):
        return (
            "The server is stopping, because the world's memory has been set back. "
            "Some of what happened lately is lost, even things that you saw done."
        )
    cause = "has been replaced" if isinstance(failure, Fenced) else "cannot write to the world's memory"
    return f"The server is stopping, because it {cause}. What you typed and had no answer to may not have been done."


@dataclass
class _Caller:
    hub: "Hub"
    name: str
    next_turn_at: float = 0

    def neighbourhood(self) -> object:
        return self.hub.neighbourhood_of(self.name)

    def charge(self, seconds: float, waited_s: float) -> None:
        pass


class Hub:
    def __init__(self, live: Live, throttle: bool) -> None:
        self.live = live
        self.writer = live.writer
        self.throttle = throttle
        self.admission = Admission(live.store.database, live.writer, throttle)
        self.sessions: set[Session] = set()
        self.leaving: set[Session] = set()  # ended, and still owed a farewell
        self.playing: dict[str, Session] = {}
        self.vetting = Vetting(self.admission, self.playing)
        self.last_addresses: dict[str, str] = {}  # by player, since the server started; for `@banip NAME`
        self.workers = Pools(live.store.target)
        self.console_url: str | None = None
        self.is_closing = False
        self.timings = Timings()
        self.turns = Turns(self.timings.turn_wait.observe)
        self.overheard = Overheard(self._pass_on)
        self.scenes = Scenes()
        self.writer.on_messages, self.writer.has_doors = self._deliver, True
        self.writer.on_channel_line = self._file_by_channel
        self.writer.attendants[UNDO_OWN] = self._undo_own
        self.writer.on_commit = self.timings.commit.observe
        self.bustle = self.writer.engine.scope.bustle = Bustle(time.monotonic)
        lexicon_of(self.writer.state)  # now, and not in the middle of somebody's turn
        self._rounds = asyncio.create_task(self._go_round())

    async def _undo_own(self, builder: str, _: Output) -> Output:
        try:
            await self.writer.settled()
            outcome, text = orjson.loads(await self.workers.undos.ask(builder, Queries.undo_own, builder))
        except BadInput as error:
            outcome, text = REFUSED, f"That could not be undone: {error}."
        return Output(outcome=outcome, text=text)

    def announce(self, text: str) -> None:
        self.overheard.add(list(self.playing), text)

    async def enforce_address_bans(self) -> None:
        if await self.admission.read_address_bans():
            for session in [
                session for session in self.sessions if self.admission.is_banned(session.address)
            ]:
                session.sign_out(BANNED_ADDRESS)

    def neighbourhood_of(self, name: str | None) -> object:
        """None, for those who are not in the world yet."""
        player = None if name is None else self.writer.engine.find(name)
        place = None if player is None else player.place
        if place is None or place.point is None:
            return place and place.holder
        return place.holder, place.point[0] >> _NEIGHBOURHOOD_BITS, place.point[1] >> _NEIGHBOURHOOD_BITS

    def survey(self, player: Entity, gather: Callable[[Entity], T]) -> T | None:
        """Looking about runs a world's rules, which may crash or never return."""
        try:
            return self.writer.engine.interruptibly(player.number, "(scene)", partial(gather, player))
        except (Exception, SystemExit, Overrun):
            log.exception("a rule failed while the surroundings of %s were gathered", player.name)
            return None

    def charge(self, name: str, seconds: float) -> None:
        """The throttle has counted a line as one command. This counts whatever more work it was."""
        if self.throttle and seconds > WORK_PER_COMMAND_S:
            self.admission.commands.use(name, min(seconds / WORK_PER_COMMAND_S - 1, COMMAND_BURST))

    async def wait_turn(self, name: str) -> None:
        """For a command that comes with no session."""
        turn = asyncio.Event()
        self.turns.take(_Caller(self, name), turn.set)
        await turn.wait()

    async def close(self, farewell: str) -> None:
        """Answers what is under way, and then sends everyone off: with `farewell`, unless the writer has failed."""
        self.is_closing = True
        self._rounds.cancel()
        sessions = list(self.sessions)
        for session in sessions:
            session.end()
        try:
            await self.writer.settled()
        finally:
            self.overheard.close()
            if (failure := self.writer.failure) is not None:
                farewell = _farewell_after(failure)
            for session in {*sessions, *(self.leaving if failure else ())}:
                session.client.close(farewell)
            await self.vetting.close()
            self.admission.close()
            await self.workers.close()

    def _deliver(self, messages: list[Message]) -> None:
        """What is for one reader goes at once, unless it has only just been written to."""
        prompt, recently = [], time.perf_counter() - GATHER_S
        for readers, text in messages:
            if not isinstance(readers, str):
                self.overheard.add(readers, text)
            elif isinstance(text, Dismissal):
                self._dismiss(readers, text)
            elif (session := self.playing.get(readers)) is None:
                continue
            elif type(text) is LateLook:
                session.look_in_turn()
            else:
                self.overheard.add((readers,), text)
                if session.shown_at < recently:
                    prompt.append(readers)
        for name in prompt:
            self.pass_on_to(name)

    def _dismiss(self, name: str, farewell: Dismissal) -> None:
        if type(farewell) is Banishment:
            self.vetting.revoke(name, TICKET, COOKIE)
        if session := self.playing.get(name):
            session.sign_out(farewell)

    def _file_by_channel(self, line: ChannelLine) -> None:
        for name in line.readers:
            if (session := self.playing.get(name)) and session.on_channel_line:
                session.on_channel_line(line)

    def pass_on_to(self, name: str) -> None:
        """Sends all that is gathered for a player, now."""
        if text := self.overheard.take(name):
            self._pass_on(name, text)

    def _pass_on(self, name: str, text: str) -> None:
        if session := self.playing.get(name):
            try:
                session.has_news, session.shown_at = True, time.perf_counter()
                session.client.show(text)
            except Exception:
                log.exception("a door failed to pass on a message to %s", name)

    async def _go_round(self) -> None:
        """Brings scenes up to date with what others have done, in a tenth of the loop's time at most."""
        while True:
            for _ in range(_ROUNDS_PER_TIDY):
                await asyncio.sleep(_ROUND_S)
                began = time.perf_counter()
                for scenes in [session.scenes for session in self.playing.values() if session.scenes]:
                    if not self.writer.is_paused:
                        scenes.refresh()
                    if (spent_s := time.perf_counter() - began) > SLICE_S:
                        await asyncio.sleep(spent_s * _REST_PER_WORK)
                        began = time.perf_counter()
            self.admission.tidy()
            self.scenes.tidy()
