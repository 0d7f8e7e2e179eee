"""The telnet door."""

import asyncio
from collections.abc import Callable, Mapping

from oldgrowth.engine.output import ChannelLine
from oldgrowth.language.compass import BEARINGS
from service.accounts.admission import peer_of
from service.doors import gmcp
from service.doors.hub import Hub
from service.doors.intake import Intake
from service.doors.scene_feed import SceneFeed
from service.doors.scenes import Detail, Scene
from service.doors.sessions import Session
from service.doors.telnet_codec import IAC, NOP, TelnetCodec
from service.limits import KEEP_ALIVE_S, MAX_QUEUED_LINES, MAX_UNSENT_BYTES

_SLICE_BYTES = 4_096
_OVER_THE_OFFERS = b"\r\0"  # so that on a terminal the greeting is written over what `nc` shows of them
_ALL_WAYS = f"Exits: {', '.join(BEARINGS)}."


class TelnetClient(asyncio.Protocol):
    def __init__(self, hub: Hub, status: Callable[[], Mapping[str, object]], speaks_first: bool) -> None:
        self._hub, self._status = hub, status
        self._codec = TelnetCodec(status)
        self._held = b""
        if speaks_first:
            self._codec.offer_all()
            self._held = _OVER_THE_OFFERS
        self._session: Session | None = None
        self._outdoor_title: str | None = None  # of where a user of Mudlet stands, if that is on open ground
        self._reported: dict[str, object] = {}
        self._keep_alive: asyncio.TimerHandle | None = None
        self._at_prompt = False
        self._wants: tuple[bool, bool] = False, False  # GMCP, and help for Mudlet's mapper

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
        if codec.to_send or codec.speaks_telnet:
            self._negotiate()
        if session.name is None:
            if lines == ["MSSP-REQUEST"]:  # how a crawler asks a server that has offered it nothing
                pairs = [f"{name}\t{value}" for name, value in self._status().items()]
                self.close("\n".join(["MSSP-REPLY-START", *pairs, "MSSP-REPLY-END"]))
                return
            codec.probe()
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
        self._write(self._held + self._codec.reply(self._for_the_mapper(text), secret))
        self._held, self._at_prompt = b"", True

    def show(self, text: str, before_reply: bool = False) -> None:
        data = self._codec.encode(self._for_the_mapper(text), is_overheard=True)
        if self._at_prompt:
            data, self._at_prompt = b"\r\n" + data, False
        if before_reply:
            self._held = data
        else:
            self._write(data)

    def close(self, farewell: str) -> None:
        self._write((b"\r\n" if self._at_prompt else b"") + self._codec.encode(farewell))
        self._send(self._codec.end_compression())
        self._transport.close()

    def wants_lines(self) -> None:
        if self._intake.is_held:
            self._intake.release()

    def _negotiate(self) -> None:
        codec = self._codec
        self._send(bytes(codec.to_send))
        codec.to_send.clear()
        if codec.speaks_telnet and self._keep_alive is None:
            self._keep_alive = asyncio.get_running_loop().call_later(KEEP_ALIVE_S, self._nudge)
        if self._session is not None and (wants := (codec.has_gmcp, codec.is_mudlet)) != self._wants:
            self._wants, self._reported, self._outdoor_title = wants, {}, None
            scenes = SceneFeed(self._hub, self._session, self._report, Detail.OUTLINE, codec.is_mudlet)
            self._session.watch(scenes if any(wants) else None)
            self._session.on_channel_line = self._report_channel_line if codec.has_gmcp else None
        while codec.requests:
            if (package := gmcp.ANSWERS.get(codec.requests.pop(), "")) in self._reported:
                self._write(codec.gmcp(package, self._reported[package]))

    def _nudge(self) -> None:
        self._write(bytes((IAC, NOP)))
        self._keep_alive = asyncio.get_running_loop().call_later(KEEP_ALIVE_S, self._nudge)

    def _report(self, scene: Scene) -> None:
        self._outdoor_title = scene.title if self._codec.is_mudlet and scene.point else None
        for package, value in gmcp.packages_of(scene).items() if self._codec.has_gmcp else ():
            if value and self._reported.get(package) != value:
                self._reported[package] = value
                self._write(self._codec.gmcp(package, value))

    def _report_channel_line(self, line: ChannelLine) -> None:
        said = {"channel": line.channel, "talker": line.talker, "text": line.text}
        self._write(self._codec.gmcp("Comm.Channel.Text", said))

    def _for_the_mapper(self, text: str) -> str:
        """Mudlet's mapper knows a place by its line of exits, which a look outdoors does not have."""
        is_a_look = self._outdoor_title is not None and self._outdoor_title in text.split("\n")
        return f"{text}\n{_ALL_WAYS}" if is_a_look and "\nExits: " not in text else text

    def _write(self, data: bytes) -> None:
        if data:
            self._send(self._codec.for_the_wire(data))

    def _send(self, wire: bytes) -> None:
        if wire and not self._transport.is_closing():
            self._transport.write(wire)
