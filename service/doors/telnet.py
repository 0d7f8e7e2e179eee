"""The telnet door."""

import asyncio
from collections.abc import Callable, Mapping

from oldgrowth.language.compass import DIRECTION_WORDS
from service.accounts.admission import peer_of
from service.doors.hub import Hub
from service.doors.intake import Intake
from service.doors.scenes import Scene
from service.doors.sessions import Session
from service.doors.telnet_codec import IAC, NOP, TelnetCodec
from service.limits import KEEP_ALIVE_S, MAX_QUEUED_LINES, MAX_UNSENT_BYTES

_SLICE_BYTES = 4_096
_SHORT_WAYS = {DIRECTION_WORDS[word]: word for word in sorted(DIRECTION_WORDS, key=len, reverse=True)}
_GMCP_VITALS = {"health": "hp", "max_health": "maxhp", "sanity": "sanity", "max_sanity": "maxsanity"}


class TelnetClient(asyncio.Protocol):
    def __init__(self, hub: Hub, status: Callable[[], Mapping[str, object]], speaks_first: bool) -> None:
        self._hub, self._status = hub, status
        self._codec = TelnetCodec(status)
        if speaks_first:
            self._codec.offer_all()
        self._session: Session | None = None
        self._held = b""
        self._reported: dict[str, object] = {}
        self._keep_alive: asyncio.TimerHandle | None = None
        self._at_prompt = self._has_gmcp = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport: asyncio.Transport = transport  # type: ignore[assignment]
        self._intake = Intake(self._transport, self._take, _SLICE_BYTES, b"")
        if refusal := self._hub.admission.admit(self._transport):
            self.close(refusal)
            return
        self._transport.set_write_buffer_limits(MAX_UNSENT_BYTES)
        self._session = Session(self._hub, self, peer_of(transport), self._codec.screen)
        self._negotiate()
        self._session.greet()

    def data_received(self, data: bytes) -> None:
        if len(data) <= _SLICE_BYTES and not self._intake.is_paused:
            self._take(data)
        else:
            self._intake.receive(data)

    def _take(self, data: bytes) -> None:
        session, codec = self._session, self._codec
        if session is None:
            return
        lines = codec.receive(data)
        if session.name is None:
            if lines == ["MSSP-REQUEST"]:  # how a crawler asks a server that has offered it nothing
                pairs = [f"{name}\t{value}" for name, value in self._status().items()]
                self.close("\n".join(["MSSP-REPLY-START", *pairs, "MSSP-REPLY-END"]))
                return
            codec.probe()
        if codec.to_send or codec.speaks_telnet:
            self._negotiate()
        if lines:
            self._at_prompt = False
            session.feed(lines)
            if len(session.lines) > MAX_QUEUED_LINES:
                self._intake.hold()

    def eof_received(self) -> bool:
        self._intake.end(self._finish)
        return self._transport.get_extra_info("ssl_object") is None  # TLS cannot be half closed

    def _finish(self) -> None:
        if self._session is not None:
            self._session.feed(self._codec.finish())
            self._session.finish()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._keep_alive is not None:
            self._keep_alive.cancel()
        if self._session is not None:
            self._session.end()

    def pause_writing(self) -> None:
        """A client that has stopped reading is dropped, so that it costs nobody else anything."""
        self._transport.abort()

    def reply(self, text: str, secret: bool = False) -> None:
        self._write(self._held + self._codec.reply(text, secret))
        self._held, self._at_prompt = b"", True

    def show(self, text: str, before_reply: bool = False) -> None:
        data = self._codec.encode(text, is_overheard=True)
        if self._at_prompt:
            data, self._at_prompt = b"\r\n" + data, False
        if before_reply:
            self._held = data
        elif not self._transport.is_closing():
            self._transport.write(data)

    def close(self, farewell: str) -> None:
        self._write((b"\r\n" if self._at_prompt else b"") + self._codec.encode(farewell))
        self._transport.close()

    def wants_lines(self) -> None:
        if self._intake.is_held:
            self._intake.release()

    def _negotiate(self) -> None:
        codec = self._codec
        self._write(bytes(codec.to_send))
        codec.to_send.clear()
        if codec.speaks_telnet and self._keep_alive is None:
            self._keep_alive = asyncio.get_running_loop().call_later(KEEP_ALIVE_S, self._nudge)
        if self._session is not None and codec.has_gmcp != self._has_gmcp:
            self._has_gmcp, self._reported = codec.has_gmcp, {}
            self._session.watch(self._report if codec.has_gmcp else None)

    def _nudge(self) -> None:
        self._write(bytes((IAC, NOP)))
        self._keep_alive = asyncio.get_running_loop().call_later(KEEP_ALIVE_S, self._nudge)

    def _report(self, scene: Scene) -> None:
        exits = {_SHORT_WAYS.get(way, way): number for way, number in scene.exits}
        room = {"num": scene.number, "name": scene.title, "area": scene.zone, "exits": exits}
        if scene.point is not None:
            room["coords"] = dict(zip("xy", scene.point, strict=True))
        vitals = {_GMCP_VITALS[key]: value for key, value in scene.vitals.items()}
        for package, value in (("Room.Info", room), ("Char.Vitals", vitals)):
            if value and self._has_gmcp and self._reported.get(package) != value:
                self._reported[package] = value
                self._write(self._codec.gmcp(package, value))

    def _write(self, data: bytes) -> None:
        if data and not self._transport.is_closing():
            self._transport.write(data)
