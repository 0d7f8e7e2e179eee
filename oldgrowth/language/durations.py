"""Lengths of real time as people write them: `2h`, `1d12h`, `3 days`."""

import re

_UNITS = {
    31_536_000: ("year", "years", "y"),
    2_592_000: ("month", "months"),
    604_800: ("week", "weeks", "w"),
    86_400: ("day", "days", "d"),
    3_600: ("hour", "hours", "h", "hr", "hrs"),
    60: ("minute", "minutes", "m", "min", "mins"),
    1: ("second", "seconds", "s", "sec", "secs"),
}
_SECONDS_IN = {word: seconds for seconds, words in _UNITS.items() for word in words}
_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,6})?) ?([a-z]+) ?")
_MOST_WORDS = 7


def seconds_in(text: str) -> float | None:
    """None, if it is not a length of time."""
    parts = _PART.findall(text := text.lower())
    if not parts or _PART.sub("", text) or any(unit not in _SECONDS_IN for _, unit in parts):
        return None
    return sum(float(count) * _SECONDS_IN[unit] for count, unit in parts)


def split_term(text: str) -> tuple[int | None, str]:
    """The seconds that `for 3 days` or `3d` at the start of a text stands for, and the rest of it."""
    words = text.split()
    start = int(words[:1] == ["for"])
    for end in range(min(len(words), _MOST_WORDS), start, -1):
        term = words[start:end]
        if start and term[0].lower() in ("a", "an", "one"):
            term[0] = "1"
        is_plain = start or all(word[0].isdigit() for word in term)  # or `3 days of spam` would be a term
        if is_plain and (seconds := seconds_in(" ".join(term).rstrip(",:"))) is not None:
            return max(1, round(seconds)), " ".join(words[end:])
    return None, text


def duration_text(seconds: int) -> str:
    size = next(size for size in _UNITS if seconds % size == 0)
    return f"{seconds // size:,} {_UNITS[size][seconds != size]}"
