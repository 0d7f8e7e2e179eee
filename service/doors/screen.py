"""Plain text as a terminal shows it: wrapped to its width, and in colour if it wants that."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rich.cells import cell_len, chop_cells

TITLE, EXITS, SPEECH, NOTICE, PLAIN = "title", "exits", "speech", "notice", "plain"
_COLOURS = {TITLE: "1;32", EXITS: "36", SPEECH: "33", NOTICE: "1;35"}
_TITLE = re.compile(r"\w[\w'’-]*(?:,? [\w'’-]+){0,9}").fullmatch  # noqa: RUF001
_WORD = re.compile(r" *[^ ]+")
_MIN_WIDTH = 20


@lru_cache(maxsize=512)
def style_of(line: str) -> str:
    """By its shape alone, since the engine's text has no markup that a player could forge."""
    if line.endswith('"') and ', "' in line:
        return SPEECH
    if line.startswith("Exits: "):
        return EXITS
    if line.startswith("Announcement: "):
        return NOTICE
    return TITLE if line[:1].isupper() and _TITLE(line) else PLAIN


@dataclass(slots=True)
class Screen:
    width: int = 0  # not known
    has_colour: bool = False  # as the client says
    wants_colour: bool | None = None  # as the player says
    is_read_aloud: bool = False

    def lay_out(self, text: str, is_overheard: bool = False) -> str:
        """What others did hangs by an indent, so that nobody can pad a speech into a line of its own."""
        is_coloured = self.wants_colour
        if is_coloured is None:
            is_coloured = self.has_colour and not self.is_read_aloud
        width = 0 if self.is_read_aloud or self.width < _MIN_WIDTH else self.width - 1
        if not (width or is_coloured):
            return text
        indent = "  " if is_overheard else ""
        return "\n".join([_laid_out(line, width, is_coloured, indent) for line in text.split("\n")])


@lru_cache(maxsize=2048)
def _laid_out(line: str, width: int, is_coloured: bool, indent: str) -> str:
    """A whole crowd reads the same lines."""
    colour = _COLOURS.get(style_of(line)) if is_coloured else None
    rows = _wrapped(line, width, indent) if 0 < width < cell_len(line) else [line]
    return "\n".join([f"\x1b[{colour}m{row}\x1b[0m" for row in rows] if colour else rows)


def _wrapped(line: str, width: int, hang: str) -> list[str]:
    indent = hang or ("    " if line.startswith("  ") else "")
    rows, used = [""], 0
    for word in _WORD.findall(line):
        size = cell_len(word)
        if used + size <= width:
            rows[-1] += word
            used += size
            continue
        pieces = chop_cells(word.lstrip(" "), width - len(indent))
        if not used:
            rows[-1] = pieces.pop(0)
        rows += [indent + piece for piece in pieces]
        used = cell_len(rows[-1])
    return rows
