"""Telnet with no I/O: bytes in, lines and answers out. It declines every option, once."""

import re

from oldgrowth.limits import MAX_LINE_CHARS
from service.limits import MAX_SUBNEGOTIATION_BYTES
from service.text import decode_line

IAC, DONT, DO, WONT, WILL, SB, GA, SE = 255, 254, 253, 252, 251, 250, 249, 240
ECHO, TIMING_MARK = 1, 6

_MAX_LINE_BYTES = 4 * MAX_LINE_CHARS
_LINE_END = re.compile(rb"\r[\n\0]?|\n")
_RUBBED_OUT = re.compile(r"[\b\x7f]")
_DATA, _COMMAND, _OPTION, _SUBNEGOTIATION, _SUBNEGOTIATION_COMMAND = range(5)


class TelnetCodec:
    def __init__(self) -> None:
        self.to_send = bytearray()  # answers to the client's negotiation, for the caller to take
        self._mode = _DATA
        self._verb = 0
        self._skipped = 0
        self._line = b""
        self._is_overlong = self._after_cr = False
        self._declined: set[tuple[int, int]] = set()
        self._speaks_telnet = self._is_hiding = False

    def receive(self, data: bytes) -> list[str]:
        """The lines that these bytes complete. One that is too long comes once, cut but still too long."""
        if self._mode != _DATA or IAC in data:
            data = self._strip_commands(data)
        if self._after_cr and data:
            self._after_cr, data = False, data[data[0] in b"\n\0" :]
        if not data:
            return []
        self._after_cr = data.endswith(b"\r")
        *whole, self._line = _LINE_END.split(self._line + data)
        if self._is_overlong:
            self._is_overlong = not whole
            whole = whole[1:]
        lines = [_edited(decode_line(line)) if len(line) <= _MAX_LINE_BYTES else _TOO_LONG for line in whole]
        if self._is_overlong or len(self._line) > _MAX_LINE_BYTES:
            lines += [_TOO_LONG] * (not self._is_overlong)
            self._is_overlong, self._line = True, b""
        return lines

    def encode(self, text: str) -> bytes:
        """UTF-8 has no byte 255, so nothing in text can be taken for a command."""
        return text.replace("\n", "\r\n").encode() + b"\r\n" if text else b""

    def reply(self, text: str, secret: bool) -> bytes:
        data = self.encode(text)
        if secret != self._is_hiding:
            # Offering to echo, and then not doing so, is how a telnet server hides a password.
            self._is_hiding = secret
            data = bytes((IAC, WILL, ECHO)) + data if secret else bytes((IAC, WONT, ECHO)) + b"\r\n" + data
        return data + (b"> " + bytes((IAC, GA)) if self._speaks_telnet else b"> ")

    def _strip_commands(self, data: bytes) -> bytes:
        kept = bytearray()
        for byte in data:
            mode, self._mode = self._mode, _DATA
            if mode == _DATA:
                if byte == IAC:
                    self._mode = _COMMAND
                else:
                    kept.append(byte)
            elif mode == _COMMAND:
                self._verb, self._skipped = byte, 0
                self._mode = _OPTION if WILL <= byte <= DONT else _SUBNEGOTIATION if byte == SB else _DATA
                if byte == IAC:
                    kept.append(byte)
            elif mode == _OPTION:
                self._negotiate(self._verb, byte)
            elif (mode, byte) != (_SUBNEGOTIATION_COMMAND, SE) and self._skipped < MAX_SUBNEGOTIATION_BYTES:
                self._skipped += 1
                escaping = mode == _SUBNEGOTIATION and byte == IAC
                self._mode = _SUBNEGOTIATION_COMMAND if escaping else _SUBNEGOTIATION
        return bytes(kept)

    def _negotiate(self, verb: int, option: int) -> None:
        if option == ECHO and verb in (DO, DONT):
            return  # its answer to our own offer
        self._speaks_telnet = True
        # A client that sends a timing mark (for Ctrl-C) shows nothing more until it has its answer.
        if verb in (WILL, DO) and (
            (verb, option) not in self._declined or (verb, option) == (DO, TIMING_MARK)
        ):
            self._declined.add((verb, option))
            self.to_send += bytes((IAC, DONT if verb == WILL else WONT, option))


_TOO_LONG = "?" * (MAX_LINE_CHARS + 1)


def _edited(line: str) -> str:
    """Applies the backspaces of a client that sends each key as it is pressed."""
    if line.isprintable():
        return line
    edited, *rest = _RUBBED_OUT.split(line)
    for typed in rest:
        edited = edited[:-1] + typed
    return edited
