"""An index of what entities are called, beyond what their kinds are called."""

from oldgrowth.graph.words import folded
from oldgrowth.language.lookalikes import skeleton
from oldgrowth.language.naming import name_words, prose_of
from oldgrowth.limits import MAX_LEADS
from oldgrowth.state.state import State, has_own_words

_OF_NOTHING = prose_of("", {}).words
_NOBODY: frozenset[int] = frozenset()


class Lexicon:
    """The state tells it of each change. Each key is a word, or one of the forms of a given name."""

    def __init__(self, state: State) -> None:
        self._extras = state.extras
        self._numbers: dict[object, set[int]] = {}
        self._keys: dict[int, tuple[object, ...]] = {}
        self._has_skeletons = False  # they take long to make, and only new accounts need them
        for number, extra in state.extras.items():
            if has_own_words(extra):
                self.update(number)

    def update(self, number: int) -> None:
        for key in self._keys.pop(number, ()):
            self._numbers[key].discard(number)
            if not self._numbers[key]:
                del self._numbers[key]
        if (extra := self._extras.get(number)) is None or not has_own_words(extra):
            return
        keys: set[object] = {*prose_of("", extra.own).words - _OF_NOTHING}
        if ":" not in extra.name:
            keys |= {*name_words(extra.name), ("name", extra.name.casefold()), ("plain", folded(extra.name))}
            if self._has_skeletons:
                keys.add(("skeleton", skeleton(extra.name)))
        self._keys[number] = tuple(keys)
        for key in keys:
            self._numbers.setdefault(key, set()).add(number)

    def going_by(self, words: frozenset[str], known: frozenset[str]) -> set[int] | frozenset[int] | None:
        """All that may answer to the words though their kind does not; or None, if there are very many.

        `known` has every word of every kind.
        """
        if unknown := words - known:
            fewest = min([self._numbers.get(word, _NOBODY) for word in unknown], key=len)
            return fewest if len(fewest) <= MAX_LEADS else None
        found = [numbers for word in words if (numbers := self._numbers.get(word))]
        return _NOBODY.union(*found) if sum(map(len, found)) <= MAX_LEADS else None

    def named(self, name: str) -> list[int]:
        """In any letter case."""
        return sorted(self._numbers.get(("name", name.casefold()), ()))

    def spelt_like(self, name: str) -> list[int]:
        """But for accents."""
        return sorted(self._numbers.get(("plain", folded(name)), ()))

    def looking_like(self, name: str) -> list[int]:
        if not self._has_skeletons:
            self._has_skeletons = True
            for number in list(self._keys):
                self.update(number)
        return sorted(self._numbers.get(("skeleton", skeleton(name)), ()))


def lexicon_of(state: State) -> Lexicon:
    if state.lexicon is None:
        state.lexicon = Lexicon(state)
    lexicon: Lexicon = state.lexicon
    return lexicon
