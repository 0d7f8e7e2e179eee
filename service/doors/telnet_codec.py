"""Telnet with no I/O: bytes in, lines and answers out.

The server makes its offers as the client connects. A program like `nc` shows them as junk, so the operator may have
it wait for a sign that they will be understood. Then a line that ends in CR, as telnet's do, earns one question; and
any command from the client, such as the answer to that, earns all the offers.

Nothing loops: only a change is acknowledged, an option that is dropped too often stays off, and a refusal is sent once.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Mapping

import orjson

from service.doors.lines import Lines
from service.doors.screen import Screen
from service.limits import MAX_SUBNEGOTIATION_BYTES

IAC, DONT, DO, WONT, WILL, SB, GA, NOP, SE, END_OF_RECORD = 255, 254, 253, 252, 251, 250, 249, 241, 240, 239
ARE_YOU_THERE, ERASE_CHARACTER, ERASE_LINE = 246, 247, 248
ECHO, SUPPRESS_GA, TIMING_MARK, TTYPE, EOR, NAWS, CHARSET, MSSP, MCCP2, GMCP = (
    1,
    3,
    6,
    24,
    25,
    31,
    42,
    70,
    86,
    201,
)

# Each is what the server says to turn an option on.
_OFFERS = ((DO, TTYPE), (DO, NAWS), (WILL, EOR), (WILL, CHARSET), (WILL, GMCP), (WILL, MSSP), (WILL, MCCP2))
_AGREEABLE = (*_OFFERS, (DO, CHARSET), (DO, SUPPRESS_GA), (WILL, SUPPRESS_GA))
_AS_KEYS = {IAC: b"\xff", ERASE_CHARACTER: b"\b", ERASE_LINE: b"\x15"}
_MAX_DROPS = 8
_MAX_REQUESTS = 8
_WINDOW_BITS, _MEMORY_LEVEL = 13, 5  # 48 KiB for each connection, where zlib's defaults take 256
_REFUSAL = {DO: DONT, WILL: WONT}
_ASKED, _ON, _OFF, _REFUSED = range(4)
_DATA, _COMMAND, _OPTION, _SUBNEGOTIATION, _SUBNEGOTIATION_COMMAND = range(5)

_IS, _SEND = b"\0", b"\1"
_REQUEST, _ACCEPTED, _REJECTED = b"\1", b"\2", b"\3"
_MTTS_ANSI, _MTTS_UTF_8, _MTTS_SCREEN_READER = 1, 4, 64
_MAX_TERMINAL_TYPES = 4
_COLOURED = re.compile(
    rb"ANSI|XTERM|COLOR|LINUX|SCREEN|TMUX|RXVT|MUDLET|MUSHCLIENT|[CZ]MUD|TINTIN|KITTY|ALACRITTY"
)
_CHARSETS = {b"UTF-8": "utf-8", b"ISO-8859-1": "latin-1", b"LATIN1": "latin-1", b"US-ASCII": "ascii"}
_TYPEWRITTEN = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")


class TelnetCodec:
    def __init__(self, status: Callable[[], Mapping[str, object]] = dict) -> None:
        """`status` gives what MSSP tells of the server."""
        self.to_send = bytearray()  # negotiation, for the caller to take and send as it is
        self.requests: set[str] = set()  # GMCP packages that the client has named, for the caller to take
        self.screen = Screen()
        self.speaks_telnet = False
        self._status = status
        self._lines = Lines()
        self._mode, self._verb, self._payload = _DATA, 0, bytearray()
        self._options: dict[tuple[int, int], int] = {}
        self._drops: Counter[tuple[int, int]] = Counter()
        self._compressor: zlib._Compress | None = None
        self._terminal_types: list[bytes] = []
        self._encoding, self._is_charset_agreed = "utf-8", False
        self._prompt = b"> "
        self._may_speak_telnet = self._is_hiding = False

    @property
    def has_gmcp(self) -> bool:
        return self._options.get((WILL, GMCP)) == _ON

    @property
    def is_mudlet(self) -> bool:
        return any(name.startswith(b"MUDLET") for name in self._terminal_types)

    def for_the_wire(self, data: bytes) -> bytes:
        """All that is sent must pass through this, in order, after whatever is in `to_send`."""
        if self._compressor is None:
            return data
        return self._compressor.compress(data) + self._compressor.flush(zlib.Z_SYNC_FLUSH)

    def end_compression(self) -> bytes:
        compressor, self._compressor = self._compressor, None
        return b"" if compressor is None else compressor.flush()

    def receive(self, data: bytes) -> list[str]:
        if self._mode != _DATA or IAC in data:
            data = self._strip_commands(data)
        self._may_speak_telnet = self._may_speak_telnet or b"\r" in data
        return self._lines.receive(data)

    def finish(self) -> list[str]:
        """The last line, if it had no end."""
        return self._lines.finish()

    def probe(self) -> None:
        """Asks its one question, if the client has earned that."""
        if self._may_speak_telnet and not self._options:
            self._offer(_OFFERS[:1])

    def offer_all(self) -> None:
        self._offer(_OFFERS)

    def encode(self, text: str, is_overheard: bool = False) -> bytes:
        if not text:
            return b""
        text = self.screen.lay_out(text, is_overheard).replace("\n", "\r\n") + "\r\n"
        if self._encoding == "utf-8":
            return text.encode()  # which has no byte 255
        return _escaped(text.translate(_TYPEWRITTEN).encode(self._encoding, errors="replace"))

    def reply(self, text: str, secret: bool) -> bytes:
        data = self.encode(text)
        if self._is_hiding:
            data = b"\r\n" + data  # in place of the line end that was not echoed
        if secret != self._is_hiding and (self.speaks_telnet or self._may_speak_telnet):
            # Offering to echo, and then not doing so, is how a telnet server hides a password.
            self._is_hiding = secret
            data = bytes((IAC, WILL if secret else WONT, ECHO)) + data
        return data + self._prompt

    def gmcp(self, package: str, value: object) -> bytes:
        return _subnegotiation(GMCP, package.encode() + b" " + orjson.dumps(value))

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
                self._verb, self._payload = byte, bytearray()
                self._mode = _OPTION if WILL <= byte <= DONT else _SUBNEGOTIATION if byte == SB else _DATA
                kept += _AS_KEYS.get(byte, b"")
                if byte == ARE_YOU_THERE:
                    self._say(b"\r\n[Yes]\r\n")
            elif mode == _OPTION:
                self._negotiate(self._verb, byte)
            elif (mode, byte) == (_SUBNEGOTIATION_COMMAND, SE):
                self._subnegotiate(bytes(self._payload))
            elif (mode, byte) == (_SUBNEGOTIATION, IAC):
                self._mode = _SUBNEGOTIATION_COMMAND
            elif len(self._payload) < MAX_SUBNEGOTIATION_BYTES:
                self._payload.append(byte)
                self._mode = _SUBNEGOTIATION
        return bytes(kept)

    def _say(self, data: bytes) -> None:
        self.to_send += self.for_the_wire(data)

    def _offer(self, offers: tuple[tuple[int, int], ...]) -> None:
        for offer in offers:
            if offer not in self._options:
                self._options[offer] = _ASKED
                self._say(bytes((IAC, *offer)))

    def _negotiate(self, verb: int, option: int) -> None:
        yes = DO if verb in (WILL, WONT) else WILL
        key, is_wanted = (yes, option), verb in (WILL, DO)
        was = self._options.get(key)
        if key == (WILL, ECHO) and (self._is_hiding or not is_wanted):
            pass  # its answer to our own offer
        elif key in _AGREEABLE and self._drops[key] < _MAX_DROPS:
            self._options[key] = _ON if is_wanted else _OFF
            if was == _ON and not is_wanted:
                self._drops[key] += 1
                self.to_send += self.end_compression() if option == MCCP2 else b""
            if was != _ASKED and is_wanted != (was == _ON):
                self._say(bytes((IAC, yes if is_wanted else _REFUSAL[yes], option)))
            if is_wanted and was != _ON:
                self._begin(key)
        # A client that sends a timing mark (for Ctrl-C) shows nothing more until it has its answer.
        elif is_wanted and (was != _REFUSED or key == (WILL, TIMING_MARK)):
            self._options[key] = _REFUSED
            self._say(bytes((IAC, _REFUSAL[yes], option)))
        self.speaks_telnet = True
        self.offer_all()
        if self._options[WILL, EOR] == _ON:
            self._prompt = b"> " + bytes((IAC, END_OF_RECORD))
        else:
            self._prompt = (
                b"> " if self._options.get((WILL, SUPPRESS_GA)) == _ON else b"> " + bytes((IAC, GA))
            )

    def _begin(self, option: tuple[int, int]) -> None:
        if option == (DO, TTYPE):
            self._say(_subnegotiation(TTYPE, _SEND))
        elif option == (WILL, CHARSET):
            self._say(_subnegotiation(CHARSET, _REQUEST + b";UTF-8;ISO-8859-1"))
        elif option == (WILL, MSSP):
            pairs = "".join(f"\1{name}\2{value}" for name, value in self._status().items())
            self._say(_subnegotiation(MSSP, pairs.encode()))
        elif option == (WILL, MCCP2):
            self._say(_subnegotiation(MCCP2, b""))
            self._compressor = zlib.compressobj(zlib.Z_BEST_SPEED, wbits=_WINDOW_BITS, memLevel=_MEMORY_LEVEL)

    def _subnegotiate(self, payload: bytes) -> None:
        option, first, rest = payload[0] if payload else None, payload[1:2], payload[2:].upper()
        if option == NAWS and len(payload) == 5:
            self.screen.width = int.from_bytes(payload[1:3])
        elif option == TTYPE and first == _IS:
            self._learn_terminal(rest)
        elif option == CHARSET:
            self._agree_charset(first, rest)
        elif option == GMCP and self.has_gmcp:
            package = payload[1:].partition(b" ")[0].lower().decode("latin-1")
            if package == "core.ping":
                self._say(_subnegotiation(GMCP, b"Core.Ping"))
            elif len(self.requests) < _MAX_REQUESTS:
                self.requests.add(package)

    def _learn_terminal(self, name: bytes) -> None:
        """Asked again and again, a MUD client gives its name, its terminal's, and then its abilities (MTTS)."""
        if abilities := re.fullmatch(rb"MTTS ([0-9]{1,9})", name):
            bits = int(abilities[1])
            self.screen.has_colour = bool(bits & _MTTS_ANSI)
            self.screen.is_read_aloud = bool(bits & _MTTS_SCREEN_READER)
            if not self._is_charset_agreed:
                self._encoding = "utf-8" if bits & _MTTS_UTF_8 else "latin-1"
        elif name[:40] not in self._terminal_types and len(self._terminal_types) < _MAX_TERMINAL_TYPES:
            self._terminal_types.append(name[:40])
            self.screen.has_colour = self.screen.has_colour or has_colour(name)
            self._say(_subnegotiation(TTYPE, _SEND))

    def _agree_charset(self, verb: bytes, names: bytes) -> None:
        if verb == _REQUEST:
            offered = names[1:].split(names[:1]) if names else []
            names = next((name for name in _CHARSETS if name in offered), b"")
            self._say(_subnegotiation(CHARSET, _ACCEPTED + names if names else _REJECTED))
        if verb in (_REQUEST, _ACCEPTED) and names in _CHARSETS:
            self._encoding, self._is_charset_agreed = _CHARSETS[names], True
        elif verb == _REJECTED and not self._is_charset_agreed:
            self._encoding = "latin-1"


def has_colour(terminal_type: bytes) -> bool:
    return bool(_COLOURED.search(terminal_type.upper()))


def _subnegotiation(option: int, payload: bytes) -> bytes:
    return bytes((IAC, SB, option)) + _escaped(payload) + bytes((IAC, SE))


def _escaped(data: bytes) -> bytes:
    return data.replace(b"\xff", b"\xff\xff")
