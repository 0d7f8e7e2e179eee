"""From a node's attributes to an element, or to the mistakes in them."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from inspect import get_annotations
from math import ceil
from operator import attrgetter
from typing import Any, ClassVar, TypeVar, get_origin, get_type_hints

from oldgrowth.language.english import listed, suggestion
from oldgrowth.limits import MAX_JOB_NUMBER, MAX_JOB_TEXT_CHARS
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.systems.jobs.elements import (
    Element,
    KindName,
    NeedName,
    NewTag,
    Prose,
    RoundedUp,
    Tag,
    Tags,
    TraitName,
)
from oldgrowth.systems.jobs.markup import Node
from oldgrowth.systems.jobs.reporting import PLACEHOLDER

E = TypeVar("E", bound=Element)
TYPES = (str, int, float, bool, RoundedUp, Tag, Tags, NewTag, Prose, KindName, NeedName, TraitName)
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_TRUTHS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_HALF_A_PLACEHOLDER = re.compile(r"\[[A-Z]{4,}\]|(?i:\[citizen\]|#TAG\b)")


def _needs(rulebook: Rulebook) -> list[str]:
    declared = (kind.defaults.get("needs") for kind in rulebook.kinds.values())
    return sorted({name for needs in declared if isinstance(needs, Mapping) for name in needs})


_NAMES: dict[object, tuple[str, Callable[[Rulebook], Collection[str]]]] = {
    KindName: ("kind", attrgetter("kinds")),
    TraitName: ("trait", attrgetter("traits")),
    NeedName: ("need", _needs),
}


def nearest(word: str, choices: Iterable[str]) -> str:
    """What to say after a name that is not one of the choices."""
    choices = list(choices)
    if not choices:
        return ""
    return suggestion(word, choices) or (
        f" Use {listed([repr(c) for c in choices], 'or')}."
        if len(choices) <= 6
        else suggestion(word, choices, 0)
    )


def types_of(cls: type[Element]) -> Mapping[str, Any]:
    """By Python's name for each attribute: `from_` is written `from`."""
    if "_types" not in vars(cls):
        hints = get_type_hints(cls).items()
        cls._types = {key: hint for key, hint in hints if key[0] != "_" and get_origin(hint) is not ClassVar}
    return cls._types


class Setting:
    """What one job or deed has declared so far, and where its mistakes go."""

    def __init__(self, rulebook: Rulebook, file: str, tags: Collection[str] = ()) -> None:
        self.rulebook, self.file = rulebook, file
        self.tags = list(tags)
        self.quoted: set[str] = set()  # the tags that prose names

    def complain(self, line: int, text: str) -> None:
        self.rulebook.mistakes.append(f"{self.file}:{line}: {text}")

    def make(self, cls: type[E], node: Node) -> E | None:
        before = len(self.rulebook.mistakes)
        try:
            types = {**cls.more_attributes(node.attributes, self.rulebook), **types_of(cls)}
        except ValueError as error:
            self.complain(node.line, f"<{node.name}>: {error}")
            return None
        keys, values = {key.removesuffix("_"): key for key in types}, {}
        # A tag that an element declares is not yet there for that element to use.
        for name, text in sorted(node.attributes.items(), key=lambda pair: types.get(pair[0]) is NewTag):
            try:
                if name not in keys:
                    raise ValueError(f"there is no such attribute.{nearest(name, keys)}")
                values[keys[name]] = self._value(types[keys[name]], " ".join(text.split()))
            except ValueError as error:
                self.complain(node.line, f"{name!r} of <{node.name}>: {error}")
        if len(self.rulebook.mistakes) > before:
            return None
        if missing := [key for key in types_of(cls) if values.get(key, "") == "" and _is_needed(cls, key)]:
            self.complain(node.line, f"<{node.name}> needs {listed([repr(k.rstrip('_')) for k in missing])}")
            return None
        made = cls(**values)
        try:
            made.check()
        except Exception as error:  # a world's own element may go wrong in any way
            self.complain(node.line, f"<{node.name}>: {error if type(error) is ValueError else repr(error)}")
        return made

    def _value(self, kind: Any, text: str) -> object:
        if len(text) > MAX_JOB_TEXT_CHARS:
            raise ValueError(f"it may have {MAX_JOB_TEXT_CHARS} characters at most")
        if kind in (int, float):
            return _number(text, kind is int)
        if kind is RoundedUp:
            if (measure := _number(text, False)) < 0:
                raise ValueError(f"it must be 0 or more, not {text}")
            return ceil(measure)
        if kind is bool:
            if text.lower() not in _TRUTHS:
                raise ValueError(f"write 1 or 0, not {text!r}")
            return _TRUTHS[text.lower()]
        if kind is NewTag and text:
            if text in self.tags:
                raise ValueError(f"the tag {text!r} is already declared; rename one")
            self.tags.append(text)
        elif kind is Prose:
            self._check_prose(text)
        elif kind in (Tag, Tags) and text:
            for tag in text.split() if kind is Tags else [text]:
                self._check_tag(tag)
        elif kind in _NAMES:
            what, known = _NAMES[kind]
            if text not in known(self.rulebook):
                raise ValueError(f"there is no {what} {text!r}.{nearest(text, known(self.rulebook))}")
        return text

    def _check_tag(self, tag: str) -> None:
        if tag not in self.tags:
            hint = nearest(tag, self.tags) or " A requirement declares one."
            raise ValueError(f"the tag {tag!r} is not declared.{hint}")

    def _check_prose(self, text: str) -> None:
        for found in PLACEHOLDER.finditer(text):
            if found[1] is not None:
                self._check_tag(found[1])
                self.quoted.add(found[1])
        if stray := _HALF_A_PLACEHOLDER.search(PLACEHOLDER.sub("", text)):
            raise ValueError(f"{stray[0]} cannot be filled in; write [CITIZEN], or #TAG name#")


def _is_needed(cls: type, key: str) -> bool:
    """Whether the class that last annotated it gave it no default."""
    return key not in vars(next(base for base in cls.__mro__ if key in get_annotations(base)))


def _number(text: str, is_whole: bool) -> float:
    if not _NUMBER.fullmatch(text.replace("\N{MINUS SIGN}", "-")):
        raise ValueError(f"{text!r} is not a number; write it like 2{'' if is_whole else ' or -1.5'}")
    value = float(text.replace("\N{MINUS SIGN}", "-"))
    if abs(value) > MAX_JOB_NUMBER:
        raise ValueError(f"a number may be {MAX_JOB_NUMBER:,} at most, either way")
    if is_whole and (value < 0 or not value.is_integer()):
        raise ValueError(f"it must be a whole number, 0 or more, not {text}")
    return int(value) if value.is_integer() else value
