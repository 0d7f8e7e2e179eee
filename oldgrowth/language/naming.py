"""What a thing is called, from the keys of its state."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from oldgrowth.language.english import capitalise, with_s
from oldgrowth.language.plain import plain_line

# The keys that any entity may have for its prose, each with a value of the type that it takes.
PROSE_KEYS: Mapping[str, object] = {
    "title": "",
    "proper": False,
    "noun": "",
    "plural": "",
    "adjectives": ("",),
    "aliases": ("",),
    "colour": "",
    "condition": "",
    "description": "",
}


def label_of(kind: str, name: str, values: Mapping[str, Any], plural: bool = False) -> str:
    """`mossy red box`; or the title of something that has a proper name."""
    get = values.get
    if is_proper(values):
        return plain_line(get("title") or capitalise(name))
    noun = get("noun") or kind.replace("_", " ")
    if plural:
        noun = get("plural") or with_s(noun)
    return plain_line(" ".join(filter(None, (get("condition"), *get("adjectives", ()), get("colour"), noun))))


def is_proper(values: Mapping[str, Any]) -> bool:
    return bool(values.get("proper") or values.get("title"))


def words_of(kind: str, name: str | None, values: Mapping[str, Any]) -> frozenset[str]:
    get = values.get
    given = (get("title"), get("noun"), get("plural"), get("colour"), get("condition"))
    words = _words(kind, *given, *get("adjectives", ()), *get("aliases", ()))
    return words if name is None else words | _name_words(name)


@lru_cache(maxsize=4096)
def _words(kind: str, *phrases: str | None) -> frozenset[str]:
    spoken = kind.replace("_", " ")
    return frozenset(" ".join([kind, spoken, with_s(spoken), *filter(None, phrases)]).casefold().split())


@lru_cache(maxsize=4096)
def _name_words(name: str) -> frozenset[str]:
    folded = name.casefold()
    return frozenset([folded] if ":" in name else folded.split() + re.split(r"[-_ ]", folded))
