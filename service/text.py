"""Text at the edges: the bytes that people send, and JSON that is safe to show them."""

import codecs
import re

import orjson

_LINE_END = re.compile(r"\r\n?|\n")
# Legal in JSON, but a terminal may obey them, and a reader of lines may split at them.
_UNSAFE_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def to_json(value: object) -> str:
    text = orjson.dumps(value, default=tuple).decode()
    return text if text.isprintable() else _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def decode_line(data: bytes) -> str:
    """UTF-8, or else the Western encoding that old clients and editors use."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            return data.decode("latin-1")


def decode_file(data: bytes) -> str:
    """As `decode_line`, and also UTF-16 and UTF-32 as Windows saves them. A byte order mark is dropped."""
    marks = {
        "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
        "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    }
    for encoding, starts in marks.items():
        if data.startswith(starts):
            return data.decode(encoding, errors="replace")
    return decode_line(data.removeprefix(codecs.BOM_UTF8))


def lines_of(text: str) -> list[str]:
    """Cut at CR and LF alone. `str.splitlines` also cuts at characters that can be pasted into speech."""
    *lines, last = _LINE_END.split(text)
    return [*lines, last] if last else lines
