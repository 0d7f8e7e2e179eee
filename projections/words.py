"""The words of a typed line, as the audit table indexes them and as a search asks for them."""

import re
import struct
import unicodedata

# Thai, kana and Chinese characters are written with no spaces, so each counts as a word. So does a symbol.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[^\W{_UNSPACED}]+|[^\s.,!?;:*'\"\u2018\u2019\u201c\u201d]"
_words_in, _terms_in = re.compile(_WORD).findall, re.compile(rf"({_WORD})(\*?)").findall
_MAX_WORD_CHARS = 100


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words_of(line: str) -> list[str]:
    return sorted({word[:_MAX_WORD_CHARS] for word in _words_in(_folded(line))})


def as_tsvector(words: list[str]) -> bytes:
    """In Postgres's binary form: a count, and then each word with a zero byte and a count of no positions."""
    return struct.pack("!i", len(words)) + "".join(f"{word}\0\0\0" for word in words).encode()


def as_tsquery(text: str) -> str:
    """All of its words, in any order. One that ends in `*` is the start of a word. Empty, if it has none."""
    terms = [(word[:_MAX_WORD_CHARS].replace("\\", "\\\\"), star) for word, star in _terms_in(_folded(text))]
    return " & ".join(f"'{word}'{':*' if star else ''}" for word, star in terms)
