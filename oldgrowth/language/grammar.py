"""Grammar as a verb declares it: `get|take {thing}` is words, alternatives and slots."""

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

from oldgrowth.errors import Refusal, WorldError
from oldgrowth.graph.ideas import Idea

Spans = Mapping[str, tuple[int, int]]  # where in a line each slot starts and ends
_MAX_WORDS_RESPLIT = 60
MAX_WORDS_IN_A_NAME = 8


class Slot:
    """One argument of a verb: what may be typed for it, and what that means."""

    regex = ".+?"
    # What people wrote can be erased, so it stays out of the event itself.
    is_writing: ClassVar[bool] = False
    inside: str | None = None  # another slot, which must be filled first

    def resolve(self, actor: Idea, typed: str, verb: str) -> object:
        return typed

    def validate(self, actor: Idea, value: object, verb: str) -> None:
        """Refuses a value, given by a rule rather than typed, that the actor could not have meant."""

    def first_words(self) -> list[str]:
        raise WorldError("a verb's pattern must start with a word, or with a OneOf slot")


class Text(Slot):
    """Anything at all, as typed."""

    regex = ".+"
    is_writing = True


class Word(Text):
    """One word, as typed."""

    regex = r"\S+"


class Number(Slot):
    """A whole number within limits."""

    regex = r"[-+]?[0-9][0-9,]{0,24}"

    def __init__(self, low: int, high: int) -> None:
        self.low, self.high = low, high

    def resolve(self, actor: Idea, typed: str, verb: str) -> object:
        if not re.fullmatch(r"[-+]?([0-9]+|[0-9]{1,3}(,[0-9]{3})+)", typed):
            raise Refusal("Give a whole number.")
        value = int(typed.replace(",", ""))
        self.validate(actor, value, verb)
        return value

    def validate(self, actor: Idea, value: object, verb: str) -> None:
        if not (isinstance(value, int) and self.low <= value <= self.high):
            raise Refusal("Give a number from {low} to {high}.", low=f"{self.low:,}", high=f"{self.high:,}")


class OneOf(Slot):
    """One of a few words, each standing for a value."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self.meanings = {word.lower(): meaning for word, meaning in meanings.items()}
        self.regex = "|".join(map(re.escape, self.meanings))

    def resolve(self, actor: Idea, typed: str, verb: str) -> object:
        if typed.lower() not in self.meanings:  # the pattern's idea of letter case is the wider one
            raise Refusal("That is not one of the choices.")
        return self.meanings[typed.lower()]

    def validate(self, actor: Idea, value: object, verb: str) -> None:
        if value not in self.meanings.values():
            raise Refusal("That is not one of the choices.")

    def first_words(self) -> list[str]:
        return list(self.meanings)


class Pattern:
    """One way of typing a verb."""

    def __init__(self, text: str, slots: Mapping[str, Slot]) -> None:
        pieces, usage = [], []
        self.first_words: list[str] = []
        self.fixed_words = 0
        self.tokens, self._slots = text.split(), slots
        for token in self.tokens:
            if name := re.fullmatch(r"\{(\w+)\}", token):
                if name[1] not in slots:
                    raise WorldError(
                        f"the pattern {text!r} has a slot {token} that the verb does not declare"
                    )
                slot = slots[name[1]]
                self.first_words = self.first_words or slot.first_words()
                self.fixed_words += isinstance(slot, Number | OneOf)
                pieces.append(f"(?P<{name[1]}>{slot.regex})")
                usage.append(name[1].upper())
            else:
                words = token.lower().split("|")
                self.first_words = self.first_words or words
                self.fixed_words += 1
                pieces.append(f"(?:{'|'.join(map(re.escape, words))})")
                usage.append(words[0])
        # A separator takes a whole run of spaces and gives none back, so matching cannot blow up on them.
        self.match = re.compile(r"(?<!\s)\s++".join(pieces), re.IGNORECASE).fullmatch
        self.usage = " ".join(usage)
        self._pieces = pieces

    def splits(self, line: str) -> Iterator[Spans]:
        """Every way in which a line fits, since a name may have several words, and a `to` or an `in` among them."""
        words = [word.span() for word in re.finditer(r"\S+", line)]
        return self._splits(line, words, 0) if len(words) <= _MAX_WORDS_RESPLIT else iter(())

    def _splits(self, line: str, words: list[tuple[int, int]], index: int) -> Iterator[Spans]:
        if index == len(self.tokens):
            yield from () if words else [{}]
            return
        name = self.tokens[index][1:-1] if self.tokens[index].startswith("{") else None
        most = 1 if name is None else len(words) if self._slots[name].is_writing else MAX_WORDS_IN_A_NAME
        for count, (_, end) in enumerate(words[:most], 1):
            if re.fullmatch(self._pieces[index], line[words[0][0] : end], re.IGNORECASE):
                for rest in self._splits(line, words[count:], index + 1):
                    yield rest if name is None else {name: (words[0][0], end), **rest}


class Phrase:
    """A way of putting something, which is no verb's: `grab|snatch {thing}`, or `:{words}`. A slot takes anything."""

    def __init__(self, text: str) -> None:
        pieces, tokens = [], text.lower().split()
        for token in tokens:
            parts = re.split(r"\{(\w+)\}", token)
            if len(parts) == 1:
                pieces.append(f"(?:{'|'.join(map(re.escape, token.split('|')))})")
            else:
                pieces.append(
                    "".join(f"(?P<{p}>.+?)" if i % 2 else re.escape(p) for i, p in enumerate(parts))
                )
        # The words that it can start with; or the mark, for one that is joined to its slot.
        self.openings = tokens[0].partition("{")[0].split("|") if tokens else [""]
        if not all(self.openings) or ("{" in tokens[0] and len(self.openings[0]) > 1):
            raise WorldError(f"the phrase {text!r} must start with a word, or with one mark and a slot")
        expression = re.compile(r"(?<!\s)\s++".join(pieces), re.IGNORECASE)
        self.match, self.slots = expression.fullmatch, set(expression.groupindex)
