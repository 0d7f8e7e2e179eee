"""Slots that name a thing: finding what a player meant."""

import re
from collections.abc import Callable
from functools import lru_cache
from math import inf
from typing import cast

from oldgrowth.entities.details import detail_named
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.lexicon import lexicon_of
from oldgrowth.entities.misnaming import (
    MAX_OFFERED,
    Ambiguous,
    OneAtATime,
    Unreachable,
    not_inside,
    not_seen,
    unfit,
)
from oldgrowth.entities.perception import first_block, sight_of, where
from oldgrowth.entities.selection import WAS_CUT
from oldgrowth.entities.stacks import Portion
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import ALL, GLANCE, Retriever, named, numbered, provides
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import CONTENTS, HOLDER, REACH, SIGHT
from oldgrowth.graph.words import secret_alias, words_in
from oldgrowth.language.english import ORDINALS, count_in
from oldgrowth.language.grammar import Slot
from oldgrowth.language.naming import prose_of
from oldgrowth.limits import APPROACH_M, MAX_ALIKE, MAX_BYSTANDERS, REACH_M
from oldgrowth.state.state import TOUCHED

_ARTICLE = re.compile(r"^(?:the|an?|some|my) ")
_NUMBERED = re.compile(r"([1-9][0-9]{0,3})(?:st|nd|rd|th)?")
_SELF = frozenset({"me", "myself", "self"})
_ANYTHING = Retriever()

Many = Callable[[Entity], bool]
Prefer = Callable[[Entity, Entity], int]  # of the actor and a thing: the higher, the likelier


@lru_cache(maxsize=1024)
def bare(typed: str) -> str:
    return _ARTICLE.sub("", " ".join(typed.casefold().split()))


def ordinal_of(word: str) -> int | None:
    match = _NUMBERED.fullmatch(word)
    return int(match[1]) if match else ORDINALS.get(word)


@lru_cache(maxsize=1024)
def _asked_for(phrase: str) -> tuple[Retriever, int | None]:
    """`red ball`, `#12`, `second ball` or `2.ball`."""
    if re.fullmatch(r"#[0-9]{1,10}", phrase):
        return numbered(int(phrase[1:])), None
    first, *rest = re.split(r"[ .]+", phrase, maxsplit=1)
    if rest and rest[0] and (index := ordinal_of(first)):
        return named(rest[0]), index
    return named(phrase), None


@lru_cache(maxsize=4096)
def _joined(scope: Retriever, wanted: Retriever, name: Retriever, alike: int) -> Retriever:
    return scope & wanted & name & Retriever(crowd=MAX_BYSTANDERS, alike=alike)


def _nearest(
    actor: Idea, scope: Retriever, wanted: Retriever, name: Retriever, fits: Callable[[Path], bool]
) -> list[Path]:
    """Of a heap of things that answer to a name, a few will do; unless none of those few fits."""
    memo: dict[object, object] = {}
    paths = list(filter(fits, search(actor, _joined(scope, wanted, name, MAX_ALIKE), memo)))
    if not paths and WAS_CUT in memo:
        return list(filter(fits, search(actor, _joined(scope, wanted, name, ALL))))
    return paths


def _for_one(scope: Retriever, wanted: Retriever, number: int) -> Retriever:
    """It also gives the others that it meets, which is cheaper than a test made for the occasion."""
    marks = TOUCHED if number else 0
    return Retriever(scope.senses, scope.range_m, wanted.tests, marks, number=number, inward=scope.inward)


class Thing(Slot):
    """Something that the actor can see, and that has all of `traits`."""

    is_repeatable = True  # a count or a list in it makes a command for each thing
    is_for_the_carried = False

    def __init__(
        self,
        traits: tuple[type, ...],
        many: Many | bool = False,
        inside: str | None = None,
        prefer: Prefer | None = None,
    ) -> None:
        self.wanted, self._prefer = provides(*traits), prefer
        self.many = (lambda thing: True) if many is True else many or None
        self.inside = inside

    def resolve(self, actor: Idea, typed: str, verb: str, holder: object = None) -> object:
        phrase = bare(typed)
        name, index = (numbered(actor.number), None) if phrase in _SELF else _asked_for(phrase)
        paths = self._found(actor, name, holder, index is not None)
        if index is not None:
            if paths and count_in(phrase)[0] and is_plural_of(phrase, paths[0].target):
                raise OneAtATime("You can do that to only one at a time.")
            ranked = sorted(paths, key=lambda path: (self._rank(path), path.distance_m))
            paths = ranked[index - 1 : index] or self._found(actor, named(phrase), holder)
            if ranked and not paths:
                raise Unreachable("There are not so many as that.")
        if not paths and (secret := _by_secret_alias(actor, phrase)):
            paths = self._found(actor, name := secret, holder)
        if len(paths) == 1:
            return paths[0].target
        if paths:
            is_own = typed[:3].lower() == "my "
            return self._choose([path for path in paths if is_own and _is_own(path)] or paths, phrase)
        if holder is not None:
            raise not_inside(holder, phrase)
        refusal = self._why_not(actor, name, phrase, verb)
        if not refusal.closeness and (detail := detail_named(actor, phrase)):
            if type(self) is Thing and not self.wanted.tests:
                return detail
            raise unfit(verb, detail)
        raise refusal

    def validate(self, actor: Idea, value: object, verb: str) -> None:
        number = value.number if isinstance(value, Entity) else 0
        for path in search(actor, _for_one(self._scope(actor), self.wanted, number)):
            if path.target == value and self._admits(path):
                return
        raise unfit(verb, value)

    def every(self, actor: Entity, phrase: str | None, holder: object) -> list[Idea]:
        """What `all` stands for: things lying about, or in `holder`, and not things inside other things."""
        assert self.many is not None
        source = holder or self._source_of_all(actor)
        return [
            path.target
            for path in self._found(actor, named(phrase) if phrase else Retriever(), wants_all=True)
            if path.link and path.link.relation == CONTENTS and path.link.source == source
            if isinstance(path.target, Entity) and self.many(path.target)
        ]

    def several(self, actor: Entity, phrase: str, holder: object) -> list[Idea]:
        """All that a phrase may mean, the likeliest first; but not what is carried, if the like lies about."""
        paths = self._found(actor, named(phrase), holder, wants_all=True)
        paths = [path for path in _called(paths, phrase) or paths if type(path.target) is Entity]
        paths = [path for path in paths if not self.many or self.many(cast(Entity, path.target))] or paths
        if self.many and not self._prefer:
            paths = [path for path in paths if not path.is_carried] or paths
        paths.sort(key=lambda path: (self._likelihood(path), path.distance_m))
        return [path.target for path in paths]

    def candidates(self, actor: Idea) -> list[Idea]:
        """Some of the things that could fill it just now, as the actor sees them."""
        paths = search(actor, self._scope(actor) & self.wanted & GLANCE)
        return [path.seen for path in paths if self._admits(path) and not self._rank(path)[0]]

    def suits(self, thing: Idea) -> bool:
        """Whether it is of the right sort, wherever it is."""
        return all(test(thing) for test in self.wanted.tests)

    def fits(self, path: Path) -> bool:
        """Whether a menu should offer it for the thing at the end of the path, however far off that is."""
        thing = path.target
        if not self.suits(path.seen) or (self.is_for_the_carried and not path.is_carried):
            return False
        if self.many is None or not isinstance(thing, Entity):
            return True
        return self.many(thing) and (self.is_for_the_carried or thing.holder != path.start)

    @property
    def range_m(self) -> float:
        return inf

    def _source_of_all(self, actor: Entity) -> Entity | None:
        place = actor.place
        return actor.find(place.holder) if place else None

    def _scope(self, actor: Idea) -> Retriever:
        return sight_of(actor)

    def _admits(self, path: Path) -> bool:
        return True

    def _found(
        self, actor: Idea, name: Retriever, holder: object = None, wants_all: bool = False
    ) -> list[Path]:
        """One path to each thing that fits; or unless it `wants_all`, to enough of them to choose from."""

        def is_held(path: Path) -> bool:
            return self._admits(path) and any(link.source == holder for link in path.links)

        fits = self._admits if holder is None else is_held
        if wants_all:
            paths = list(filter(fits, search(actor, _joined(self._scope(actor), self.wanted, name, ALL))))
        else:
            paths = _nearest(actor, self._scope(actor), self.wanted, name, fits)
        if len(paths) < 2:
            return paths
        found: dict[Idea, Path] = {}
        for path in paths:
            found.setdefault(path.target, path)
        return list(found.values())

    def _rank(self, path: Path) -> tuple[bool, ...]:
        """Lower is likelier. The actor, what encloses it and what is in another room are seldom meant."""
        return path.link is None or path.link.relation == HOLDER, path.damping_db > 0

    def _likelihood(self, path: Path) -> tuple[int, ...]:
        """As `_rank`, but with the verb's own say before the matter of who has it."""
        rank, actor, thing = self._rank(path), path.start, path.target
        if self._prefer is None or type(actor) is not Entity or type(thing) is not Entity:
            return *rank[:2], 0, *rank[2:]
        return *rank[:2], -self._prefer(actor, thing), *rank[2:]

    def _choose(self, paths: list[Path], phrase: str) -> Idea:
        exact = [
            path
            for path in paths
            if isinstance(path.target, Entity) and path.target.name.casefold() == phrase
        ]
        about_m = min(path.distance_m for path in paths) + APPROACH_M  # a far `tree` does not beat a near oak
        exact = exact or [p for p in paths if p.seen.label.casefold() == phrase and p.distance_m <= about_m]
        paths = _called(paths, phrase) or paths
        # All that is within reach counts as equally near; beyond it, the nearest wins.
        nearest_m = max(REACH_M, min(path.distance_m for path in paths))
        paths = exact or [path for path in paths if path.distance_m <= nearest_m]
        best = min(map(self._likelihood, paths))
        choices: dict[str, Path] = {}
        for path in sorted(paths, key=lambda path: (path.distance_m, is_stack(path.target) and path.length)):
            is_new = all(path.seen.label != other.seen.label for other in choices.values())
            if self._likelihood(path) == best and is_new:
                choices.setdefault(_sort_of(path), path)
        if len(choices) > 1:
            raise Ambiguous([path.seen for path in choices.values()][:MAX_OFFERED])
        return choices.popitem()[1].target

    def _why_not(self, actor: Idea, name: Retriever, phrase: str, verb: str) -> Refusal:
        sight = sight_of(actor)
        fitting = list(search(actor, _joined(sight, self.wanted, name, MAX_ALIKE)))
        seen = fitting or (
            self.wanted.tests and list(search(actor, _joined(sight, _ANYTHING, name, MAX_ALIKE)))
        )
        if not fitting and seen and isinstance(actor, Entity) and phrase in actor._scope.kind_words:
            seen = _called(seen, phrase)  # `wolf` is not the den
        if not seen:
            return not_seen(actor, phrase)
        seen = _called(seen, phrase) or seen
        path = min(seen, key=lambda path: path.distance_m)
        if not fitting:
            return unfit(verb, path.seen)
        if block := first_block(path, REACH):
            return Unreachable(block.reason, barrier=block.barrier, thing=path.seen)
        away = where(actor, path.target) or "too far away"
        return Unreachable("{Thing} {be} out of reach, {away}.", thing=path.seen, away=away)


def _by_secret_alias(actor: Idea, phrase: str) -> Retriever | None:
    if isinstance(actor, Entity):
        alias = secret_alias(phrase)
        if lexicon_of(actor._scope.state).going_by(frozenset([alias]), frozenset()):
            return named(alias)
    return None


def _is_own(path: Path) -> bool:
    thing, actor = path.target, path.start
    return path.is_carried or (
        type(thing) is Entity and type(actor) is Entity and thing.get("owner") == actor.name
    )


def is_plural_of(phrase: str, thing: Idea) -> bool:
    """`arrows` and `pairs of gloves` are plurals, but `gloves` is not."""
    if type(thing) is not Entity or thing.is_proper:
        return False
    plural = {*words_in(thing.plural_label)} - {*words_in(thing.label)}
    return not plural.isdisjoint(words_in(phrase))


def _called(paths: list[Path], phrase: str) -> list[Path]:
    """What a thing is called beats a part of the name that a builder gave it."""
    words = frozenset(words_in(phrase))
    return [path for path in paths if type(path.target) is not Entity or _is_called(path.target, words)]


def _is_called(thing: Entity, words: frozenset[str]) -> bool:
    prose = prose_of(thing.kind, thing._scope.state.values_of(thing.number))
    return prose.label is None or words <= prose.words or words == {*words_in(thing.name)}


def _sort_of(path: Path) -> str:
    """Nobody is asked to choose among things that merely grew together, such as a scattered oak and birch."""
    thing = path.target
    if isinstance(thing, Entity) and is_stack(thing):  # nor among heaps of the same
        return thing.plural_label
    is_wild = isinstance(thing, Entity) and thing.number not in thing._scope.state.extras
    return (isinstance(thing, Entity) and is_wild and thing.get("collective")) or path.seen.label


def is_stack(thing: Idea) -> bool:
    return isinstance(thing, Entity) and thing._scope.behaviour(thing.number).stacks


def _portion(stack: Entity, count: int) -> Entity | Portion:
    if count < 1:
        raise Unreachable("Give a number from 1 up.")
    if count > stack.quantity:
        raise Unreachable("There {be} only {a stack}.", be="are" if stack.quantity > 1 else "is", stack=stack)
    return stack if count == stack.quantity else Portion(stack, count)


class _Loose(Thing):
    reach = Retriever(REACH | SIGHT, 0)

    def resolve(self, actor: Idea, typed: str, verb: str, holder: object = None) -> object:
        """`30 coins` is part of a stack, and so is `coin`."""
        count, rest = count_in(" ".join(typed.casefold().split()))
        if count is not None and isinstance(actor, Entity) and actor._scope.stack_kinds:
            stacks = [
                path for path in self._found(actor, _asked_for(rest)[0], holder) if is_stack(path.target)
            ]
            if stacks:
                try:
                    return _portion(cast(Entity, self._choose(stacks, rest)), count)
                except Ambiguous as question:
                    question.count = f"{count} "
                    raise
        found = super().resolve(actor, typed, verb, holder)
        if isinstance(found, Entity) and is_stack(found):
            prose = prose_of(found.kind, found._scope.state.values_of(found.number))
            if (prose.label or "").split()[-1:] == bare(typed).split()[-1:] != prose.plural.split()[-1:]:
                return _portion(found, 1)
        return found

    @property
    def range_m(self) -> float:
        return self.reach.range_m

    def _scope(self, actor: Idea) -> Retriever:
        return self.reach

    def _admits(self, path: Path) -> bool:
        """What one carries can be found by feel."""
        return bool(path.senses & REACH and (path.senses & SIGHT or path.is_carried))

    def _rank(self, path: Path) -> tuple[bool, ...]:
        return *super()._rank(path), path.is_carried


class Listener(_Loose):
    """Whom a message is for. `engine/addressing.py` finds where the name ends."""


class _Held(_Loose):
    reach = Retriever(REACH | SIGHT, 0, inward=True)
    is_for_the_carried = True

    def _admits(self, path: Path) -> bool:
        return path.is_carried and bool(path.senses & REACH)

    def _source_of_all(self, actor: Entity) -> Entity | None:
        return actor

    def _why_not(self, actor: Idea, name: Retriever, phrase: str, verb: str) -> Refusal:
        for path in search(actor, self.reach & name):
            if path.is_carried and (block := first_block(path, REACH)):
                return Unreachable(block.reason, barrier=block.barrier, thing=path.seen)
            if path.is_carried:
                return unfit(verb, path.seen)
        if phrase.startswith("#") or phrase in ("it", "him", "her", "them", "all", "everything"):
            return Refusal("You are not carrying anything like that.")
        return Refusal("You are not carrying any '{phrase}'.", phrase=phrase)


def within_reach(
    *traits: type,
    range_m: float = REACH_M,
    many: Many | bool = False,
    inside: str | None = None,
    prefer: Prefer | None = None,
) -> Slot:
    """A thing that the actor could lay a hand on; for choice, not one that it already carries.

    With `many`, a player may say `all`, for every thing or for those that it approves. `inside` names
    another slot, in which this thing must be whenever the pattern has both. Of several that fit, the one
    that `prefer(actor, thing)` rates highest is meant.
    """
    slot = _Loose(traits, many, inside, prefer)
    slot.reach = Retriever(REACH | SIGHT, range_m)
    return slot


def carried(*traits: type, many: Many | bool = False, prefer: Prefer | None = None) -> Slot:
    """A thing that the actor carries."""
    return _Held(traits, many, prefer=prefer)


def listener(*traits: type, range_m: float = REACH_M) -> Slot:
    """Whom the verb's one `Text` is for. Only someone who is plainly named is taken."""
    slot = Listener(traits)
    slot.reach = Retriever(REACH | SIGHT, range_m)
    return slot


def in_sight(*traits: type) -> Slot:
    """A thing that the actor can see."""
    return Thing(traits)
