"""Keeps text text: nothing that one person writes may steer another's terminal."""

import re

_ESCAPES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # control sequences, such as colours
    r"|\x1b\][^\x07\x1b]{0,256}(?:\x07|\x1b\\)"  # commands to the terminal, such as its title
)
_BREAKS = re.compile(r"[\t\n\v\f\r\x85\u2028\u2029]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
# In a description: the words that stand for a picture, and its file in the world's `pictures` folder.
PICTURE = re.compile(r"!\[([^\[\]]*)\]\(([^()]+)\)")


def in_words(description: str) -> str:
    """A description with each picture, `![words](file.svg)`, given as its words."""
    return PICTURE.sub(r"\1", description) if "![" in description else description


def plain_line(text: str) -> str:
    """One line, with no escape codes, control characters or overrides of direction."""
    if text.isprintable():
        return text
    return _CONTROLS.sub("", _BREAKS.sub(" ", _ESCAPES.sub("", text)))


def plain_text(text: str) -> str:
    """As `plain_line`, but line ends stay."""
    return text if text.isprintable() else "\n".join(map(plain_line, text.split("\n")))
