"""What a player can be offered to pick from. All of it is read off the world's verbs, and none is run."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from oldgrowth.builtin.guidance import pages_of, verbs_for, verbs_of
from oldgrowth.engine.act import Act
from oldgrowth.engine.intentions import is_open_to
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import sight_of
from oldgrowth.entities.slots import Thing
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import CARRIED, can_reach, numbered
from oldgrowth.graph.search import search
from oldgrowth.language.grammar import Pattern
from oldgrowth.rules.records import Verb
from oldgrowth.rules.rulebook import Rulebook

GAP = "\u2026"
_GO_TO = "go_to"
# Of the stock verbs that take any thing at all, those that are worth first place.
_FOR_ANYTHING = ("examine", _GO_TO)


class Entry(NamedTuple):
    label: str  # `open`, or `give to …`
    line: str  # what to send; or, if it has a GAP, what to have the player finish
    group: str = ""  # a heading to keep it under, if it is not among the likeliest
    first: str = ""  # a walk that must end before the line is sent


def first_words(player: Entity) -> tuple[str, ...]:
    """Those with which the player's commands can start."""
    return _first_words(player._scope.rulebook, tuple(player.get("roles", ())))


@lru_cache(maxsize=16)
def _first_words(rulebook: Rulebook, roles: tuple[str, ...]) -> tuple[str, ...]:
    found = rulebook.grammar.items()
    return tuple(sorted(word for word, uses in found if any(is_open_to(roles, verb) for _, verb in uses)))


def menu_of_all(player: Entity) -> list[Entry]:
    """The commands that need no thing named, under the topics of `help`."""
    verbs, entries = verbs_for(player), dict[str, Entry]()
    for page in pages_of(player._scope.rulebook, verbs):
        for verb in verbs_of(page, verbs):
            patterns = [pattern for pattern in verb.patterns if not _thing_slots(verb, pattern)]
            if patterns := [pattern for pattern in patterns if not pattern.tokens[0].startswith("{")]:
                simplest = min(patterns, key=lambda pattern: (len(_slots(pattern)), len(pattern.tokens)))
                entries.setdefault(
                    simplest.usage, Entry(simplest.usage, _worded(simplest, "", ""), page.names[0])
                )
    return list(entries.values())


def menu_of_thing(player: Entity, number: int) -> list[Entry]:
    """Empty, unless the player can see it or carries it."""
    paths = (
        path
        for scope in (CARRIED & can_reach(0), sight_of(player))
        for path in search(player, scope & numbered(number))
    )
    if (path := next(paths, None)) is None:
        return []
    verbs, entries = verbs_for(player), dict[str, Entry]()
    walk = next(
        (_worded(v.patterns[0], _slots(v.patterns[0])[0], f"#{number}") for v in verbs if _walks(v)), ""
    )
    name = _name_for(player, path)
    for verb in verbs:
        for pattern, slot_name, slot in _uses(verb, path):
            is_whole = len(_slots(pattern)) == 1
            line = _worded(pattern, slot_name, f"#{number}" if is_whole else name)
            is_likely = (
                slot.wanted.tests
                or verb.name in _FOR_ANYTHING
                or (slot.is_for_the_carried if verb.is_stock else is_whole)
            )
            is_far = path.distance_m > slot.range_m and not path.is_carried
            label = _worded(pattern, slot_name, "")
            entries.setdefault(label, Entry(label, line, "" if is_likely else "more", walk if is_far else ""))
    return sorted(entries.values(), key=lambda entry: GAP in entry.line)


def uses_of(act: Act, thing: Idea) -> list[str]:
    """The commands, such as `open {thing}`, that are for things of its sort and need nothing else named."""
    found = []
    for verb in act._scope.rulebook.verbs.values():
        for pattern in verb.patterns if not verb.role else ():
            names = _slots(pattern)
            slot = verb.slots[names[0]] if len(names) == 1 else None
            if isinstance(slot, Thing) and slot.wanted.tests and slot.suits(thing):
                found.append(_worded(pattern, names[0], "{thing}"))
                break
    return found


def _walks(verb: Verb) -> bool:
    return verb.name == _GO_TO and len(_thing_slots(verb, verb.patterns[0])) == 1


def _uses(verb: Verb, path: Path) -> Iterator[tuple[Pattern, str, Thing]]:
    """For each slot that the thing fits, the verb's simplest pattern that has it."""
    for name, slot in verb.slots.items():
        if isinstance(slot, Thing) and slot.fits(path) and not (_walks(verb) and not path.distance_m):
            patterns = [pattern for pattern in verb.patterns if name in _slots(pattern)]
            if patterns := [pattern for pattern in patterns if not pattern.tokens[0].startswith("{")]:
                yield min(patterns, key=lambda pattern: len(_slots(pattern))), name, slot


def _name_for(player: Entity, path: Path) -> str:
    """Its label, if that means this very thing."""
    try:
        is_plain = Thing(()).resolve(player, path.seen.label, "") == path.target
    except Refusal:
        is_plain = False
    return path.seen.label if is_plain else f"#{path.target.number}"


def _slots(pattern: Pattern) -> list[str]:
    return [token[1:-1] for token in pattern.tokens if token.startswith("{")]


def _thing_slots(verb: Verb, pattern: Pattern) -> list[str]:
    return [name for name in _slots(pattern) if isinstance(verb.slots[name], Thing)]


def _worded(pattern: Pattern, slot: str, name: str) -> str:
    words = (
        name if token == f"{{{slot}}}" else GAP if token.startswith("{") else token.partition("|")[0]
        for token in pattern.tokens
    )
    return " ".join(filter(None, words))
