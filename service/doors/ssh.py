"""The SSH door. It gives a session of the game and nothing else: no command, subsystem or forwarding."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import asyncssh
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from oldgrowth.limits import MAX_LINE_CHARS
from service import limits
from service.accounts.accounts import SSH_KEY, Proof, host_keys
from service.accounts.admission import NEWCOMER, Wrong, peer_of
from service.doors.hub import Hub
from service.doors.intake import Intake
from service.doors.lines import Lines
from service.doors.login import sentence
from service.doors.screen import Screen
from service.doors.sessions import Session
from service.doors.telnet_codec import has_colour
from service.errors import BadInput

_ALGORITHM = "ssh-ed25519"
_SLICE_BYTES = 1_024
_SLICE_KEYS = 8  # one key may redraw a whole line
_PROMPT = "> "


@asynccontextmanager
async def opened(hub: Hub, listener: socket.socket) -> AsyncIterator[None]:
    door = await asyncssh.listen(
        sock=listener,
        backlog=limits.BACKLOG,
        server_factory=partial(_Connection, hub),
        server_host_keys=[await hub.admission.ask(_host_key)],
        config=None,
        gss_host=None,
        agent_forwarding=False,
        x11_forwarding=False,
        compression_algs=None,
        errors="replace",
        login_timeout=limits.LOGIN_TIMEOUT_S,
        keepalive_interval=limits.KEEP_ALIVE_S,
        line_history=100,
        max_line_length=MAX_LINE_CHARS + 1,
        window=1 << 16,
    )
    try:
        yield
    finally:
        door.close()


def _host_key(database: Database) -> asyncssh.SSHKey:
    """It is kept in the database, so that a standby on another machine is the same host to a client."""
    fresh = asyncssh.generate_private_key(_ALGORITHM).export_private_key()
    with database.engine.begin() as connection:
        connection.execute(insert(host_keys).values(algorithm=_ALGORITHM, key=fresh).on_conflict_do_nothing())
        kept = connection.execute(select(host_keys.c.key).where(host_keys.c.algorithm == _ALGORITHM))
        return asyncssh.import_private_key(kept.scalar_one())


class _Connection(asyncssh.SSHServer):
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._proofs: dict[str, Proof] = {}  # by the user name as it was typed
        self._failures = self._keys_tried = 0
        self._has_session = self._is_introduced = False

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        assert conn._transport is not None
        self._connection, self._transport = conn, conn._transport
        self._address = peer_of(self._transport)
        # A client may promise a huge window and then read nothing, and the library would keep it all.
        self._transport.set_write_buffer_limits(limits.MAX_UNSENT_BYTES)
        conn.pause_writing = self._transport.abort  # type: ignore[method-assign]
        intake = Intake(self._transport, conn.data_received, _SLICE_BYTES, b"")
        conn.data_received = intake.receive  # type: ignore[method-assign,assignment]
        if refusal := self._hub.admission.admit(self._transport):
            self._transport.write(f"{refusal}\r\n".encode())
            conn.abort()

    def begin_auth(self, username: str) -> bool:
        if username != NEWCOMER and not self._is_introduced:
            self._is_introduced = True
            self._connection.send_auth_banner(f"If you are new here, connect as the user {NEWCOMER}.\n")
        return username != NEWCOMER

    def password_auth_supported(self) -> bool:
        return True

    def public_key_auth_supported(self) -> bool:
        return True

    def kbdint_auth_supported(self) -> bool:
        return False

    async def validate_password(self, username: str, password: str) -> bool:
        try:
            self._proofs[username] = await self._hub.admission.connect(self._address, username, password)
        except Wrong:
            self._failures += 1
            if self._failures >= limits.MAX_LOGIN_FAILURES:
                self._refuse("Too many wrong passwords.")
            return False
        except BadInput as error:
            self._refuse(sentence(error))
            return False
        return True

    async def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        self._keys_tried += 1
        if self._keys_tried > 2 * limits.MAX_CREDENTIALS or not (username and username.isprintable()):
            return False
        try:
            self._proofs[username] = await self._hub.admission.recognise(
                self._address, SSH_KEY, key.public_data, username
            )
        except Wrong:
            return False
        except BadInput as error:
            self._refuse(sentence(error))
            return False
        return True

    def session_requested(self) -> "_Player | bool":
        if self._has_session:
            return False
        self._has_session = True
        proof = self._proofs.get(self._connection.get_extra_info("username"))
        return _Player(self._hub, self._transport, self._address, proof)

    def auth_completed(self) -> None:
        asyncio.get_running_loop().call_later(limits.LOGIN_TIMEOUT_S, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if not self._has_session:
            self._connection.close()

    def _refuse(self, reason: str) -> None:
        self._connection.disconnect(asyncssh.DISC_NO_MORE_AUTH_METHODS_AVAILABLE, reason)


class _Player(asyncssh.SSHServerSession[str]):
    """With a terminal, the library's line editor stands between this and the channel."""

    def __init__(self, hub: Hub, transport: asyncio.Transport, address: str, proof: Proof | None) -> None:
        self._hub, self._transport, self._address, self._proof = hub, transport, address, proof
        self._lines, self._screen = Lines(), Screen()
        self._session: Session | None = None
        self._has_terminal = self._at_prompt = self._is_hiding = False

    def connection_made(self, chan: asyncssh.SSHServerChannel[str]) -> None:
        self._channel: Any = chan
        self._intake = Intake(self._channel, self._take, _SLICE_BYTES, "")
        chan.set_write_buffer_limits(limits.MAX_UNSENT_BYTES)

    def shell_requested(self) -> bool:
        return self._session is None

    def session_started(self) -> None:
        terminal = self._channel.get_terminal_type()
        self._has_terminal = bool(terminal)
        is_plain = not terminal or self._channel.get_environment().get("NO_COLOR")
        self._screen.has_colour = not is_plain and has_colour(terminal.encode())
        self._screen.width = self._channel.get_terminal_size()[0]
        if editor := self._channel._editor:
            self._intake = Intake(
                self._channel, partial(editor.process_input, datatype=None), _SLICE_KEYS, ""
            )
            editor.process_input = self._intake.receive
        self._session = Session(self._hub, self, self._address, self._screen)
        try:
            if self._proof is None:
                self._session.greet()
            else:
                self._session.enter(self._proof.name, self._proof)
        except BadInput as error:
            self._session.leave(sentence(error))

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        self._screen.width = width

    def data_received(self, data: str, datatype: int | None) -> None:
        if self._has_terminal:
            self._take(data)
        else:
            self._intake.receive(data)

    def _take(self, data: str) -> None:
        if self._session is not None and (lines := self._lines.receive(data.encode(errors="replace"))):
            self._at_prompt = False
            self._session.feed(lines)
            if len(self._session.lines) > limits.MAX_QUEUED_LINES:
                self._intake.hold()

    def eof_received(self) -> bool:
        self._intake.end(self._finish)
        return True

    def _finish(self) -> None:
        if self._session is not None:
            self._session.feed(self._lines.finish())
            self._session.finish()

    def soft_eof_received(self) -> None:
        """Ctrl-D leaves."""
        self._finish()

    def break_received(self, msec: int) -> bool:
        """Ctrl-C drops what has been typed."""
        if self._has_terminal:
            self._channel.clear_input()
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        if self._session is not None:
            self._session.end()
        self._transport.close()

    def pause_writing(self) -> None:
        self._transport.abort()

    def reply(self, text: str, secret: bool = False) -> None:
        self._write(self._screen.lay_out(text), prompt=True)
        if self._has_terminal and secret != self._is_hiding:
            self._is_hiding = secret
            self._channel.set_echo(not secret)

    def show(self, text: str, before_reply: bool = False) -> None:
        self._write(self._screen.lay_out(text, is_overheard=True), self._at_prompt and self._has_terminal)

    def close(self, farewell: str) -> None:
        self._write(self._screen.lay_out(farewell), prompt=False)
        if not self._channel.is_closing():
            self._channel.exit(0)

    def wants_lines(self) -> None:
        self._intake.release()

    def _write(self, text: str, prompt: bool) -> None:
        """On a terminal it writes over a waiting prompt, and the editor then puts back what was being typed."""
        if self._channel.is_closing() or self._transport.is_closing():
            return
        start = "" if not self._at_prompt else "\r  \r" if self._has_terminal else "\n"
        if text or not self._at_prompt:
            self._channel.write(start + (f"{text}\n" if text else "") + _PROMPT * prompt)
        self._at_prompt = prompt
