"""Names that a reader could mistake for one another."""

import re
import unicodedata
from functools import lru_cache

# Letters and marks that are legal in a name and leave no ink.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# A capital I is a small l in many typefaces, and case does not count.
_ASCII = str.maketrans({"0": "o", "1": "l", "i": "l", "m": "rn"})


@lru_cache(maxsize=65_536)
def skeleton(name: str) -> str:
    """The same for names that differ only by case, or by letters that Unicode lists as confusable."""
    letters = _BLANK.sub("", unicodedata.normalize("NFKD", name))
    return "".join(c if c.isascii() else _model(c) for c in letters).casefold().translate(_ASCII)


def _model(letter: str) -> str:
    from confusable_homoglyphs.confusables import confusables_data  # a megabyte that most worlds never need

    forms = (letter, letter.lower(), letter.upper())
    alike = [[each["c"].strip("\u200e") for each in confusables_data.get(form, ())] for form in forms]
    latin = (other for others in alike for other in others if other.isascii() and other.isalnum())
    return next(latin, None) or min([letter.lower(), *alike[1]])
