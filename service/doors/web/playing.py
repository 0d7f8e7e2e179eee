"""The web client's socket. Each frame from the client is what was typed, and each frame to it is JSON."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

import orjson
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from oldgrowth.language.plain import PICTURE, in_words, plain_text
from oldgrowth.text import decode
from service.accounts import credentials
from service.accounts.admission import TooOften, Wrong, address_of
from service.accounts.credentials import TICKET, TOKEN
from service.doors.login import sentence
from service.doors.scenes import Scene
from service.doors.screen import Screen, style_of
from service.doors.sessions import Hub, Session
from service.errors import BadInput, Paused
from service.limits import MAX_QUEUED_LINES, MAX_UNSENT_BYTES
from service.text import lines_of

PROTOCOL = "oldgrowth"  # a browser sends its ticket as a second subprotocol, which keeps it out of URLs


class WebClient:
    def __init__(self, hub: Hub, scope: Scope, send: Send) -> None:
        self._hub, self._scope, self._send = hub, scope, send
        self._address, self._screen = address_of(scope["client"][0]), Screen()
        self._outbox: deque[bytes | None] = deque()  # None closes the socket
        self._unsent = 0
        self._sender: asyncio.Task[None] | None = None
        self._has_room = asyncio.Event()
        self._scene: Scene | None = None
        self._ticket: str | None = None
        self._is_introduced = self._is_closed = False

    async def run(self, receive: Receive) -> None:
        await receive()
        offered = self._scope["subprotocols"]
        await self._send(
            {"type": "websocket.accept", "subprotocol": PROTOCOL if PROTOCOL in offered else None}
        )
        self._ticket = next((each for each in offered if each != PROTOCOL), None)
        session = self._session = Session(self._hub, self, self._address, self._screen)
        session.watch(self._see, in_full=True)
        try:
            await self._begin()
            while (message := await receive())["type"] == "websocket.receive":
                session.feed(lines_of(message.get("text") or decode(message.get("bytes") or b"")) or [""])
                if len(session.lines) > MAX_QUEUED_LINES and not self._is_closed:
                    self._has_room.clear()
                    await self._has_room.wait()
        finally:
            self._is_closed = True
            session.end()

    def reply(self, text: str, secret: bool = False) -> None:
        self._post_text("reply", text, secret=secret)

    def show(self, text: str) -> None:
        self._post_text("show", text)

    def close(self, farewell: str, may_return: bool = False) -> None:
        self._post_text("close", farewell, may_return=may_return or self._hub.is_closing)
        self._queue(None)
        self._is_closed = True
        self._has_room.set()

    def wants_lines(self) -> None:
        self._has_room.set()

    async def _begin(self) -> None:
        scheme, _, token = Headers(scope=self._scope).get("authorization", "").partition(" ")
        kind, secret = (TOKEN, token) if scheme.lower() == "bearer" else (TICKET, self._ticket)
        try:
            if secret is None:
                self._session.greet()
            else:
                name = await self._hub.admission.recognise(self._address, kind, secret)
                async with self._hub.writer.refusing():
                    self._session.enter(name)
        except Wrong:
            self._ticket = None
            self._session.greet()
        except BadInput as error:
            self.close(sentence(error), may_return=isinstance(error, Paused | TooOften))

    def _see(self, scene: Scene) -> None:
        if scene != self._scene:
            self._scene = scene
            fields = {**scene._asdict(), "exits": [way for way, _ in scene.exits], "name": self._session.name}
            texts = [plain_text(text) for text in fields.pop("illustrated")]
            # The parts of a description are text, words, file, text and so on.
            pictures = [{"text": in_words(text), "parts": PICTURE.split(text)} for text in texts]
            self._post({"type": "scene", **fields, "pictures": pictures})

    def _post_text(self, type: str, text: str, **more: Any) -> None:
        styles = [] if self._screen.wants_colour is False else [style_of(line) for line in text.split("\n")]
        self._post({"type": type, "text": text, "styles": styles, **more})

    def _post(self, message: dict[str, Any]) -> None:
        self._queue(orjson.dumps(message))

    def _queue(self, frame: bytes | None) -> None:
        if self._is_closed:
            return
        self._outbox.append(frame)
        self._unsent += len(frame or b"")
        if self._unsent > MAX_UNSENT_BYTES:
            self._is_closed = True
            self._outbox.clear()
            self._has_room.set()
            self._scope["state"]["transport"].abort()
        elif self._sender is None:
            self._sender = asyncio.create_task(self._send_all())

    async def _send_all(self) -> None:
        with suppress(OSError, RuntimeError):  # it has gone, and `run` will hear of it
            await self._give_ticket()
            while self._outbox:
                frame = self._outbox.popleft()
                self._unsent -= len(frame or b"")
                await self._send({"type": "websocket.send", "text": frame.decode()} if frame else _CLOSE)
            self._sender = None

    async def _give_ticket(self) -> None:
        """Someone who came by a token gets none, or it would outlive the token."""
        name = self._session.name
        if name is not None and not self._is_introduced:
            self._is_introduced = True
            if self._ticket is None and "authorization" not in Headers(scope=self._scope):
                with suppress(BadInput):
                    ticket = await self._hub.admission.ask(credentials.issue, name, TICKET, name)
                    self._post({"type": "ticket", "ticket": ticket})


_CLOSE = {"type": "websocket.close"}
