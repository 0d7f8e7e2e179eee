"""The WebSocket, for any program. Each frame from the client is what was typed, and each frame to it is JSON."""

import asyncio
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send
from websockets.frames import Frame, Opcode

from oldgrowth.language.plain import PICTURE, in_words, plain_text
from oldgrowth.text import decode
from service.accounts import credentials
from service.accounts.accounts import Proof
from service.accounts.admission import TooOften, Wrong, address_of
from service.accounts.credentials import TICKET, TOKEN
from service.doors.hub import Hub
from service.doors.login import sentence
from service.doors.scene_feed import SceneFeed
from service.doors.scenes import Detail, Scene
from service.doors.screen import Screen, style_of
from service.doors.sessions import Session
from service.errors import BadInput, Paused
from service.limits import MAX_QUEUED_LINES, MAX_UNSENT_BYTES
from service.text import lines_of

PROTOCOL = "oldgrowth"  # a browser sends its ticket as a second subprotocol, which keeps it out of URLs


class WebClient:
    def __init__(self, hub: Hub, scope: Scope, send: Send) -> None:
        self._hub, self._scope, self._send = hub, scope, send
        self._address, self._screen = address_of(scope["client"][0]), Screen()
        self._transport: asyncio.Transport = scope["state"]["transport"]
        self._frames: list[bytes] = []
        self._errand: asyncio.Task[None] | None = None  # frames wait for it: a ticket is being fetched
        self._has_room = asyncio.Event()
        self._proof: Proof | None = None  # the session's, when it was last asked whether that needs a ticket
        self._is_closed = self._is_gone = False
        self._session = Session(hub, self, self._address, self._screen)

    async def run(self, receive: Receive) -> None:
        session, offered = self._session, self._scope["subprotocols"]
        try:
            await receive()
            await self._send(
                {"type": "websocket.accept", "subprotocol": PROTOCOL if PROTOCOL in offered else None}
            )
            await self._begin(next((each for each in offered if each != PROTOCOL), None))
            while (message := await receive())["type"] == "websocket.receive":
                self._take(message.get("text") or message.get("bytes") or "")
                if len(session.lines) > MAX_QUEUED_LINES and not self._is_closed:
                    self._has_room.clear()
                    await self._has_room.wait()
        finally:
            self._is_closed = self._is_gone = True
            session.end()

    def _take(self, frame: str | bytes) -> None:
        self._session.feed(lines_of(frame if isinstance(frame, str) else decode(frame)) or [""])

    def reply(self, text: str, secret: bool = False) -> None:
        self._post({"type": "reply", "text": text, "styles": self._styles(text), "secret": secret})
        self._flush()

    def show(self, text: str, before_reply: bool = False) -> None:
        if not self._is_closed:
            self._frames.append(_showing(text, self._screen.wants_colour is not False))
        if not before_reply:
            self._flush()

    def _flush(self) -> None:
        """Frames go straight to the transport: by way of ASGI, each would cost a crowd a task and a write."""
        if (proof := self._session.proof) is not self._proof and self._errand is None:
            self._proof = proof
            # Only a password earns one. A ticket for a token would outlive the token.
            if proof is not None and proof.digest is None and not self._is_closed:
                self._errand = asyncio.create_task(self._give_ticket(proof))
        if self._errand is not None:
            return
        data, self._frames = b"".join(self._frames), []
        if data and not (self._is_gone or self._transport.is_closing()):
            self._transport.write(data)
            if self._transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
                self._transport.abort()
                self._is_closed = True
                self._has_room.set()
        if self._is_closed and not self._is_gone:
            self._is_gone, self._errand = True, asyncio.create_task(self._hang_up())

    def close(self, farewell: str, may_return: bool = False) -> None:
        if not self._is_closed:
            may_return = may_return or self._hub.is_closing
            self._post(
                {
                    "type": "close",
                    "text": farewell,
                    "styles": self._styles(farewell),
                    "may_return": may_return,
                    "is_taken_over": self._session.is_taken_over,
                }
            )
            self._is_closed = True
            self._has_room.set()
            self._flush()

    def wants_lines(self) -> None:
        self._has_room.set()

    async def _begin(self, ticket: str | None) -> None:
        self._session.watch(SceneFeed(self._hub, self._session, self._see, Detail.CHARTED))
        await self._admit(ticket)

    async def _admit(self, ticket: str | None) -> None:
        scheme, _, token = Headers(scope=self._scope).get("authorization", "").partition(" ")
        kind, secret = (TOKEN, token) if scheme.lower() == "bearer" else (TICKET, ticket)
        try:
            if secret is None:
                self._session.greet()
            else:
                await self._enter(await self._recognise(kind, secret))
        except Wrong:
            self._session.greet()
        except BadInput as error:
            self._turn_away(error)

    async def _recognise(self, kind: str, secret: str) -> Proof:
        await self._hub.vetting.settle()
        return await self._hub.admission.recognise(self._address, kind, secret)

    async def _enter(self, proof: Proof) -> None:
        async with self._hub.writer.refusing():
            await self._session.enter_in_turn(proof)

    def _turn_away(self, error: BadInput) -> None:
        self.close(sentence(error), may_return=isinstance(error, Paused | TooOften))

    def _see(self, scene: Scene) -> None:
        self._post_scene({"type": "scene", **self._fields_of(scene), "chart": scene.chart})

    def _fields_of(self, scene: Scene) -> dict[str, Any]:
        return {
            "name": self._session.name,
            "title": scene.title,
            "number": scene.number,
            "zone": scene.zone,
            "point": scene.point,
            "exits": [way for way, _ in scene.exits],
            "vitals": scene.vitals,
            "choices": scene.choices,
            "things": scene.things,
            "pictures": [_picture(text) for text in scene.illustrated],
        }

    def _post_scene(self, message: dict[str, Any]) -> None:
        self._post(message)
        if not self._session.is_answering:
            self._flush()

    def _styles(self, text: str) -> list[str]:
        return [] if self._screen.wants_colour is False else [style_of(line) for line in text.split("\n")]

    def _post(self, message: dict[str, Any]) -> None:
        if not self._is_closed:
            self._frames.append(_frame(message))

    async def _give_ticket(self, proof: Proof) -> None:
        """From then on the session rests on it, and so ends when it expires."""
        with suppress(BadInput):
            await self._hub.vetting.settle()
            ticket = await self._hub.admission.ask(
                credentials.issue, proof.name, TICKET, proof.name, proof=proof
            )
            self._post({"type": "ticket", "ticket": ticket})
            if self._session.proof is proof:
                self._session.proof = proof._replace(digest=credentials.digest_of(ticket))
        self._errand = None
        self._flush()

    async def _hang_up(self) -> None:
        with suppress(OSError, RuntimeError):  # it has gone, and `run` will hear of it
            await self._send({"type": "websocket.close"})


def _frame(message: dict[str, Any]) -> bytes:
    return Frame(Opcode.TEXT, orjson.dumps(message, default=tuple)).serialize(mask=False)


@lru_cache(maxsize=64)
def _showing(text: str, is_styled: bool) -> bytes:
    """Most of a crowd is shown the very same lines."""
    styles = [style_of(line) for line in text.split("\n")] if is_styled else []
    return _frame({"type": "show", "text": text, "styles": styles})


@lru_cache(maxsize=256)
def _picture(description: str) -> dict[str, Any]:
    """The parts of a description are text, words, file, text and so on."""
    text = plain_text(description)
    return {"text": in_words(text), "parts": PICTURE.split(text)}
