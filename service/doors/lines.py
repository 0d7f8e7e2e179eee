"""A stream of bytes, cut into the lines that were typed."""

import re

import bs4  # noqa: F401  `decode` would load it for the first accent that anyone types, and stall the loop

from oldgrowth.limits import MAX_LINE_CHARS
from oldgrowth.text import decode

_MAX_LINE_BYTES = 4 * MAX_LINE_CHARS
_LINE_END = re.compile(rb"\r[\n\0]?|\n")
_RUBBED_OUT = re.compile(r"[\b\x7f]")
_TOO_LONG = "?" * (MAX_LINE_CHARS + 1)


class Lines:
    def __init__(self) -> None:
        self._line = b""
        self._is_overlong = self._after_cr = False

    def receive(self, data: bytes) -> list[str]:
        """The lines that these bytes complete. One that is too long comes once, cut but still too long."""
        if self._after_cr and data:
            self._after_cr, data = False, data[data[0] in b"\n\0" :]
        if not data:
            return []
        self._after_cr = data.endswith(b"\r")
        *whole, self._line = _LINE_END.split(self._line + data)
        if self._is_overlong:
            self._is_overlong = not whole
            whole = whole[1:]
        lines = [_edited(decode(line)) if len(line) <= _MAX_LINE_BYTES else _TOO_LONG for line in whole]
        if self._is_overlong or len(self._line) > _MAX_LINE_BYTES:
            if not self._is_overlong:
                lines.append(_TOO_LONG)
            self._is_overlong, self._line = True, b""
        return lines

    def finish(self) -> list[str]:
        """The last line, if it had no end."""
        return self.receive(b"\n") if self._line else []


def _edited(line: str) -> str:
    """Applies the backspaces, and any Ctrl-U, of a client that sends each key as it is pressed."""
    if line.isprintable():
        return line
    edited, *rest = _RUBBED_OUT.split(line.rpartition("\x15")[2])
    for typed in rest:
        edited = edited[:-1] + typed
    return edited
