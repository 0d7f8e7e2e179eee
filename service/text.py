"""Text at the edges: the lines that people send, and JSON that is safe to show them."""

import re

import orjson

_LINE_END = re.compile(r"\r\n?|\n")
# Legal in JSON, but a terminal may obey them, and a reader of lines may split at them.
_UNSAFE_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def to_json(value: object) -> str:
    text = orjson.dumps(value, default=tuple).decode()
    return text if text.isprintable() else _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def lines_of(text: str) -> list[str]:
    """Cut at CR and LF alone. `str.splitlines` also cuts at characters that can be pasted into speech."""
    *lines, last = _LINE_END.split(text)
    return [*lines, last] if last else lines
