"""Names as people type them: in any letter case, and with or without their accents and punctuation."""

import re
import unicodedata
from functools import lru_cache

from xxhash import xxh3_64_hexdigest

_ACCENTS = re.compile("[\u0300-\u036f]")
_APOSTROPHES = re.compile("['`\u2018\u2019\u02bc]")
_MARKS = re.compile(r"[!-/:-@\[-_{-~\xa1\xab\xb7\xbb\xbf\u2010-\u2027\u3001\u3002]+")
_NUMBERED = re.compile(r"(.+:[0-9]+)[,.!?]*")
_LIGATURES = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "\u0131": "i"}
)


def folded(text: str) -> str:
    """In small letters, and without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LIGATURES)


@lru_cache(maxsize=4096)
def words_in(phrase: str) -> tuple[str, ...]:
    """`Grimsby, the Bold` is `grimsby`, `the` and `bold`. A name such as `tree:55` stays whole."""
    words: list[str] = []
    for token in phrase.split():
        if numbered := _NUMBERED.fullmatch(token):
            words.append(numbered[1].casefold())
        else:
            words += _MARKS.sub(" ", _APOSTROPHES.sub("", folded(token))).split()
    return tuple(words or phrase.casefold().split())


def spellings(text: str) -> frozenset[str]:
    """Every word that something so called answers to: `salt-pitted` also gives `salt`, `pitted` and `saltpitted`."""
    tokens = text.casefold().split()
    return frozenset([*tokens, *words_in(text), *("".join(words_in(token)) for token in tokens)])


def secret_alias(name: str) -> str:
    """An alias that lets a thing be called by a name, though the name itself is not in state."""
    words = words_in(name)
    return "n" + xxh3_64_hexdigest(" ".join(words[words[:1] == ("the",) :]).encode())[:6]
