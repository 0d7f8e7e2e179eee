"""Articles, plurals, lists and verbs. A kind whose plural these rules get wrong states its own."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CARDINALS = {word: index for index, word in enumerate(_NUMBERS) if index}
_TEENS = (
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
)
_COUNTS = {
    **_CARDINALS,
    **{word: count for count, word in enumerate(_TEENS, 11)},
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "a hundred": 100,
    "zero": 0,
    "both": 2,
    "a couple": 2,
    "a few": 3,
    "half a dozen": 6,
    "a dozen": 12,
}
_COUNTED = re.compile(
    rf"(?:the )?(-?[0-9]{{1,30}}|-?[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,9}}|{'|'.join(_COUNTS)})(?: ?x)?"
    r" (?:of )?(?:the |my )?(.+)",
    re.IGNORECASE | re.ASCII,
)
ORDINALS = {word: index for index, word in enumerate(_ORDINALS, 1)}
_TAKES_AN = re.compile(r"(?!uni[^nm]|use|usu|eu|one\b|once)[aeiou]|hour|honest|hono|heir", re.IGNORECASE)
_IRREGULAR = {"be": ("are", "is"), "have": ("have", "has"), "do": ("do", "does"), "go": ("go", "goes")}
_PLURALS = {
    "child": "children",
    "foot": "feet",
    "goose": "geese",
    "mouse": "mice",
    "ox": "oxen",
    "person": "people",
    "tooth": "teeth",
    **{noun: noun for noun in ("deer", "fish", "salmon", "sheep", "trout")},
    **{noun: f"{noun}es" for noun in ("hero", "potato", "tomato")},
}
_TAKES_VES = re.compile(r"(kni|wi|li)fe$|(cal|hal|el|wol|loa|lea|shea|thie|scar|dwar|hoo)f$")
_TAKES_MEN = re.compile(r"(?<!hu)(?<!sha)(?<!talis)(?<!otto)man$")
_IS_PLURAL = re.compile(r"(?<![asiu])(?<!len)s$")
_AFTER_THE_HEAD = re.compile(r" (?:of|in|with|on|for|at|from) .*")
# By a thing's `gender`: subject, object and possessive.
PRONOUNS = {
    "he": ("he", "him", "his"),
    "she": ("she", "her", "her"),
    "they": ("they", "them", "their"),
    "it": ("it", "it", "its"),
    "you": ("you", "you", "your"),
}


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


@lru_cache(maxsize=4096)
def indefinite(label: str) -> str:
    return f"an {label}" if _TAKES_AN.match(label) else f"a {label}"


def with_s(word: str) -> str:
    """The regular ending of a plural, and of a verb in the third person."""
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "es"
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + "s"


def plural_of(noun: str) -> str:
    """`pairs of boots`, `knives`, `watchmen`."""
    head = _AFTER_THE_HEAD.sub("", noun)
    before, space, last = head.rpartition(" ")
    if last in _PLURALS:
        last = _PLURALS[last]
    elif _TAKES_VES.search(last):
        last = last.removesuffix("e")[:-1] + "ves"
    elif _TAKES_MEN.search(last):
        last = last[:-2] + "en"
    elif not _IS_PLURAL.search(last):
        last = with_s(last)
    return before + space + last + noun[len(head) :]


def conjugate(verb: str, second_person: bool) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb][not second_person]
    return verb if second_person else with_s(verb)


def counted(count: int, singular: str, plural: str) -> str:
    if count == 1:
        return indefinite(singular)
    return f"{_NUMBERS[count] if count < len(_NUMBERS) else f'{count:,}'} {plural}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def count_in(phrase: str) -> tuple[int | None, str]:
    """`two red balls` is 2 and `red balls`. With no count at its start, it is None and the phrase."""
    found = _COUNTED.fullmatch(phrase)
    if found is None:
        return None, phrase
    word = found[1].lower()
    return _COUNTS[word] if word in _COUNTS else int(word.replace(",", "")), found[2]


def is_slip_for(typed: str, word: str) -> bool:
    """Whether one is the other with a letter wrong, missing, added or swapped. `talk` is no slip for `walk`."""
    if len(typed) < 3 or abs(len(typed) - len(word)) > 1 or typed == word:
        return False
    at = next((i for i, pair in enumerate(zip(typed, word, strict=False)) if pair[0] != pair[1]), None)
    if at is None:
        return True
    a, b = typed[at:], word[at:]
    is_swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
    return is_swapped or ((at > 0 or len(word) > 5) and (a[1:] in (b, b[1:]) or a == b[1:]))


def near_guess(typed: str, words: Iterable[str]) -> str:
    """For players: ` Did you mean ...?` only for a slip of the fingers, a word cut short, or a long one misspelt."""
    words = list(words)
    near = [word for word in words if is_slip_for(typed, word)]
    near = near or [word for word in words if len(typed) > 2 and word.startswith(typed) and word != typed]
    return suggestion(typed, near, 0) or (suggestion(typed, words, 0.8) if len(typed) > 5 else "")


def suggestion(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """` Did you mean ...?` for the choice nearest a mistyped word, or nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold()[:64], by_folded, 1, cutoff)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""
