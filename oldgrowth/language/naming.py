"""What a thing is called, from the keys of its state."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from oldgrowth.errors import StateError
from oldgrowth.graph.words import spellings
from oldgrowth.language.english import plural_of
from oldgrowth.language.plain import plain_line
from oldgrowth.log.kept import events_in

# The keys that any entity may have for its prose, each with a value of the type that it takes.
PROSE_KEYS: Mapping[str, object] = {
    "title": "",
    "proper": False,
    "noun": "",
    "plural": "",
    "collective": "",
    "adjectives": ("",),
    "aliases": ("",),
    "colour": "",
    "condition": "",
    "gender": "",
    "preposition": "",
    "description": "",
}


def checked_prose(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """The values, once those that go into prose are known to be of the right types."""
    for key in sorted(PROSE_KEYS.keys() & values.keys()):
        value, model = values[key], PROSE_KEYS[key]
        if isinstance(model, tuple):
            if not (isinstance(value, list | tuple) and all(isinstance(word, str) for word in value)):
                raise StateError(f"{key} must be a list of words")
        elif type(value) is not type(model):
            raise StateError(f"{key} must be {'true or false' if isinstance(model, bool) else 'text'}")
        if key != "description" and events_in([str(value)]):
            raise StateError(f"kept words can be in a description or a key of your own, but not in {key}")
    return values


class Prose(NamedTuple):
    label: str | None  # `mossy red box`, or a title; None if it goes by its own name
    plural: str
    is_proper: bool
    words: frozenset[str]


def prose_of(kind: str, values: Mapping[str, Any]) -> Prose:
    get = values.get
    adjectives = (get("condition"), *get("adjectives", ()), get("colour"))
    aliases = tuple(get("aliases", ()))
    return _prose(kind, get("title"), bool(get("proper")), get("noun"), get("plural"), adjectives, aliases)


@lru_cache(maxsize=4096)
def _prose(
    kind: str,
    title: str | None,
    is_proper: bool,
    noun: str | None,
    plural: str | None,
    adjectives: tuple[str | None, ...],
    aliases: tuple[str, ...],
) -> Prose:
    spoken = kind.replace("_", " ")
    noun = noun or spoken
    plural = plural or plural_of(noun)
    described = [adjective for adjective in adjectives if adjective]
    words = spellings(" ".join([kind, spoken, noun, plural, title or "", *described, *aliases]))
    label = plain_line(title) if title else None if is_proper else plain_line(" ".join([*described, noun]))
    return Prose(label, plain_line(" ".join([*described, plural])), bool(title) or is_proper, words)


@lru_cache(maxsize=4096)
def name_words(name: str) -> frozenset[str]:
    """`old-oak` answers to `old`, `oak` and `old-oak`; `tree:55` only to itself."""
    return frozenset([name.casefold()]) if ":" in name else spellings(name)
