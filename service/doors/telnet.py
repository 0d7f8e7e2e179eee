"""The telnet door."""

import asyncio
import socket

from service.doors.sessions import Hub, Session
from service.doors.telnet_codec import TelnetCodec
from service.errors import BadInput
from service.limits import MAX_CONNECTIONS, MAX_QUEUED_LINES, MAX_UNSENT_BYTES


def bind(host: str, port: int, option: str) -> socket.socket:
    """Takes the port before any slow work begins, so that a clash is reported at once."""
    try:
        family = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)[0][
            0
        ]
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0].lower()
        raise BadInput(
            f"cannot listen on {host} port {port}: {reason}; check --host, stop what is using the port, "
            f"or give another with {option} (0 for any)"
        ) from None


def url_of(scheme: str, listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


class TelnetClient(asyncio.Protocol):
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._codec = TelnetCodec()
        self._session: Session | None = None
        self._shown: list[str] = []
        self._at_prompt = self._is_holding_back = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport: asyncio.Transport = transport  # type: ignore[assignment]
        if len(self._hub.sessions) >= MAX_CONNECTIONS:
            self.close(f"The world is full: it has {MAX_CONNECTIONS:,} connections. Try again later.")
            return
        peer = transport.get_extra_info("socket")
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self._transport.set_write_buffer_limits(MAX_UNSENT_BYTES)
        self._session = Session(self._hub, self)
        self._session.greet()

    def data_received(self, data: bytes) -> None:
        assert self._session is not None
        lines = self._codec.receive(data)
        if self._codec.to_send:
            self._write(bytes(self._codec.to_send))
            self._codec.to_send.clear()
        if lines:
            self._at_prompt = False
            self._session.feed(lines)
            if len(self._session.lines) > MAX_QUEUED_LINES and not self._transport.is_closing():
                self._is_holding_back = True
                self._transport.pause_reading()

    def eof_received(self) -> bool:
        assert self._session is not None
        self._session.finish()
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        if self._session is not None:
            self._session.end()

    def pause_writing(self) -> None:
        """A client that has stopped reading is dropped, so that it costs nobody else anything."""
        self._transport.abort()

    def reply(self, text: str, secret: bool = False) -> None:
        self._write(self._take_shown() + self._codec.reply(text, secret))
        self._at_prompt = True

    def show(self, text: str) -> None:
        if not self._shown:
            asyncio.get_running_loop().call_soon(lambda: self._write(self._take_shown()))
        self._shown.append(text)

    def close(self, farewell: str) -> None:
        self._shown += [farewell] * bool(farewell)
        self._write(self._take_shown())
        self._transport.close()

    def wants_lines(self) -> None:
        if self._is_holding_back and not self._transport.is_closing():
            self._is_holding_back = False
            self._transport.resume_reading()

    def _take_shown(self) -> bytes:
        if not self._shown:
            return b""
        data = b"\r\n" * self._at_prompt + self._codec.encode("\n".join(self._shown))
        self._shown, self._at_prompt = [], False
        return data

    def _write(self, data: bytes) -> None:
        if data and not self._transport.is_closing():
            self._transport.write(data)
