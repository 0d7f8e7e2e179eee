"""The ways in which a line can be read, by its words alone: which verbs it fits, and what it has for each slot."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from oldgrowth.language.english import listed, near_guess
from oldgrowth.language.grammar import Pattern, Spans
from oldgrowth.limits import MAX_READINGS
from oldgrowth.rules.records import Verb
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.system import is_stock_line

_MAX_SYNONYMS_IN_A_ROW = 3
_MAX_USAGES = 3
_SLOT = re.compile(r"\{(\w+)\}")


class NotUnderstood(Exception):
    """A line that fits no verb. It may be a password, so it is neither stored nor repeated."""


class Reading(NamedTuple):
    verb: Verb
    pattern: Pattern
    line: str
    spans: Spans

    def typed(self, slot: str) -> str:
        start, end = self.spans[slot]
        return self.line[start:end]

    def having(self, slot: str, text: str) -> str:
        """The line, with other words for a slot."""
        start, end = self.spans[slot]
        return f"{self.line[:start]}{text}{self.line[end:]}"


@lru_cache(maxsize=1024)
def readings_of(rulebook: Rulebook, line: str) -> Sequence[Reading]:
    """The likeliest first. They are those of a synonym, if the line itself fits no verb."""
    if not line:
        raise NotUnderstood("")
    if readings := _fitting(rulebook, line) or by_synonyms(rulebook, line):
        return readings
    raise NotUnderstood(_advice(rulebook, line))


def other_splits(readings: Sequence[Reading]) -> Iterator[Reading]:
    """The same patterns, with the line cut into slots at other places."""
    others = (
        reading._replace(spans=spans)
        for reading in readings
        if len(reading.spans) > 1
        for spans in reading.pattern.splits(reading.line)
        if spans != reading.spans
    )
    return islice(others, MAX_READINGS)


@lru_cache(maxsize=1024)
def by_synonyms(rulebook: Rulebook, line: str) -> Sequence[Reading]:
    lines, seen, found = [line], {line}, list[Reading]()
    for _ in range(_MAX_SYNONYMS_IN_A_ROW):
        meanings = dict.fromkeys(meaning for each in lines for meaning in _meanings(rulebook, each))
        lines = [meaning for meaning in meanings if meaning and meaning not in seen][:MAX_READINGS]
        seen.update(lines)
        found += [reading for each in lines for reading in _fitting(rulebook, each)]
    return tuple(found[:MAX_READINGS])


@lru_cache(maxsize=1024)
def deed_of(verb: Verb, pattern: Pattern) -> str:
    """For `You can't ... that`: the verb's name, unless that is not how it is typed."""
    words = {word for each in verb.patterns for token in each.tokens for word in token.split("|")}
    opening = " ".join(takewhile(lambda word: not word.isupper(), pattern.usage.split()))
    return verb.name if words.issuperset(verb.name.split("_")) else opening or verb.name


def first_word(line: str) -> str:
    return line.split(maxsplit=1)[0].lower()


def _fitting(rulebook: Rulebook, line: str) -> Sequence[Reading]:
    return tuple(
        Reading(verb, pattern, line, {slot: match.span(slot) for slot in match.re.groupindex})
        for pattern, verb in rulebook.grammar.get(first_word(line), ())
        if (match := pattern.match(line))
    )


def _meanings(rulebook: Rulebook, line: str) -> Iterator[str]:
    for opening in dict.fromkeys([first_word(line), line[0]]):
        for synonym in rulebook.synonyms.get(opening, ()):
            if match := synonym.phrase.match(line):
                parts = _SLOT.split(synonym.meaning)
                yield "".join(match[part] if index % 2 else part for index, part in enumerate(parts)).strip()
    if line[0] != "@":
        yield line.rstrip(".!? ")


def hint_for(rulebook: Rulebook, line: str) -> str | None:
    """A stock hint knows nothing of a world's own verbs, so it keeps off their words."""
    word = first_word(line := line.rstrip(".!? ") or line)
    verbs = [verb.name for _, verb in rulebook.grammar.get(word, ())]
    is_own = any(not is_stock_line(rulebook.places["verb", name]) for name in verbs)
    fitting = (hint for hint in rulebook.hints.get(word, ()) if hint.phrase.match(line))
    return next((h.text for h in fitting if (h.is_whole or not verbs) and not (h.is_stock and is_own)), None)


def _advice(rulebook: Rulebook, line: str) -> str:
    if hint := hint_for(rulebook, line):
        return hint
    word = first_word(line.rstrip(".!? ") or line)
    if candidates := rulebook.grammar.get(word):
        patterns = [pattern for pattern, _ in reversed(candidates)]
        patterns = [pattern for pattern in patterns if pattern.first_words[0] == word] or patterns
        usages: dict[str, str] = {}  # one of each shape
        for pattern in patterns:
            usages.setdefault(re.sub("[A-Z]+", "", pattern.usage), f"'{pattern.usage}'")
        return f"Try {listed(list(usages.values())[:_MAX_USAGES], 'or')}."
    for synonym in rulebook.synonyms.get(word, ()):
        if synonym.phrase.slots and first_word(synonym.meaning) in rulebook.grammar:
            return f"Try '{_SLOT.sub(lambda slot: slot[1].upper(), synonym.meaning)}'."
    known = [each for each in rulebook.grammar if len(each) > 2 and (each[0] == "@") == (word[0] == "@")]
    return f"I don't know that command.{near_guess(word, known) or ' Type help for a list.'}"
