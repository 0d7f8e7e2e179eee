"""One template for every reader: `{Actor} {fell} {tree}.` is "You fell the tree" and "Bubba fells the tree".

A slot that names a role gives that idea (`{tree}`, `{a tree}`, `{actor's}`) or that text. Any other slot is
a verb, which agrees with the subject: the first idea, or the latest one in a capitalised slot. What fills
a slot is never read as a template itself.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from oldgrowth.graph.ideas import Idea
from oldgrowth.language.english import capitalise, conjugate, indefinite
from oldgrowth.language.plain import plain_text

_SLOT = re.compile(r"\{([Aa] )?([A-Za-z_]\w*)('s)?\}")


class _Part(NamedTuple):
    before: str
    key: str
    capital: bool
    indefinite: bool
    possessive: bool


@lru_cache(maxsize=2048)
def _compile(template: str) -> tuple[tuple[_Part, ...], str]:
    parts, end = [], 0
    for slot in _SLOT.finditer(template):
        article, key, possessive = slot.groups()
        capital = (article or key)[0].isupper()
        parts.append(
            _Part(template[end : slot.start()], key.lower(), capital, bool(article), bool(possessive))
        )
        end = slot.end()
    return tuple(parts), template[end:]


def render(template: str, roles: Mapping[str, object], reader: Idea | None, unseen: bool = False) -> str:
    """The text as `reader` reads it. If the scene is `unseen`, everyone else in it is "someone"."""
    parts, tail = _compile(template)
    pieces: list[str] = []
    subject: Idea | None = None
    for before, key, capital, is_indefinite, possessive in parts:
        value = roles.get(key)
        if isinstance(value, Idea):
            if subject is None or capital:
                subject = value
            if value == reader:
                text = "your" if possessive else "you" if subject is value else _object(subject, reader)
            else:
                text = "someone" if unseen else _noun_phrase(value, is_indefinite)
                text += "'s" * possessive
        elif key in roles:
            text = str(value)
        else:
            text = conjugate(key, subject is None or subject == reader)
        pieces += (before, capitalise(text) if capital else text)
    return plain_text("".join(pieces) + tail)


def _object(subject: Idea, reader: Idea | None) -> str:
    return "yourself" if subject == reader else "you"


def _noun_phrase(idea: Idea, is_indefinite: bool) -> str:
    if idea.is_proper:
        return idea.label
    return indefinite(idea.label) if is_indefinite else f"the {idea.label}"
