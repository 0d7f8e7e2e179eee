"""Players who know nothing of a world but its grammar, what they perceive and what they have read."""

import re
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress

from oldgrowth.engine.engine import Engine, Overrun
from oldgrowth.engine.questions import pending
from oldgrowth.engine.randomness import Dice
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import glance_of
from oldgrowth.entities.slots import Thing
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.search import search
from oldgrowth.language.grammar import Number, OneOf, Pattern, Slot, Text
from oldgrowth.rules.records import Verb
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.system import is_stock_line

_WORD = re.compile(r"[^\W\d_][\w'-]{2,}")
_REMEMBERED_WORDS = 200
_TRIES = 8
_OWN_VERB_WEIGHT = 6
# What trips up a rule that takes a player's words for a template, a number or a name.
_ODD_WORDS = ("{actor}", "{", "%s", "0", "-1", "1.5", "9" * 30, "é ü 木", "'", "me", "all", "#1")


def playable(rulebook: Rulebook) -> list[Verb]:
    """Those that any player can type, but for the ones about the session."""
    return [
        verb for verb in rulebook.verbs.values() if verb.patterns and not verb.role and not verb.is_always_on
    ]


class Bot:
    """`done` counts the verbs that any bot has got done, so that they turn to the others."""

    def __init__(self, name: str, engine: Engine, dice: Dice, done: Counter[str]) -> None:
        self.name, self._engine, self._dice, self._done = name, engine, dice, done
        self._verbs = playable(engine.scope.rulebook)
        self._words: deque[str] = deque(maxlen=_REMEMBERED_WORDS)
        self._plan: list[str] = []
        self._last = "look"
        self._glanced: list[Idea] | None = None

    def read(self, text: str) -> None:
        self._words.extend(dict.fromkeys(_WORD.findall(text.lower())))
        if text.startswith("Which "):
            self._plan.append(str(self._dice.between(1, 2)))

    def next_line(self) -> str:
        actor, line, self._glanced = self._engine.find(self.name), None, None
        if self._plan:
            return self._plan.pop()
        if actor is not None and self._verbs:
            if self._one_in(10):
                return self._last  # doing a thing twice is how many a fault shows
            # A search runs rules. One that fails here fails in a look too, where it makes an event.
            with suppress(Exception, SystemExit, Overrun):
                line = self._engine.interruptibly(actor.number, "(bot)", lambda: self._compose(actor))
        self._last = line or "look"
        return self._last

    def _one_in(self, count: int) -> bool:
        return self._dice.below(count) == 0

    def _compose(self, actor: Entity) -> str | None:
        if (question := pending(actor)) and not self._one_in(6):
            return (
                self._dice.choice(question["choices"])[0]
                if question["choices"]
                else self._value(actor, Text())
            )
        for _ in range(_TRIES):
            verb = self._verb()
            if line := self._line(actor, verb, self._dice.choice(verb.patterns)):
                return line
        return None

    def _verb(self) -> Verb:
        places = self._engine.scope.rulebook.places
        weights = [
            (1 if is_stock_line(places["verb", verb.name]) else _OWN_VERB_WEIGHT)
            * (1 if self._done[verb.name] else 3)
            * (_OWN_VERB_WEIGHT if verb.name in ("go", "get") else 1)
            for verb in self._verbs
        ]
        lot = self._dice.below(sum(weights))
        return next(
            verb for verb, weight in zip(self._verbs, weights, strict=True) if (lot := lot - weight) < 0
        )

    def _line(self, actor: Entity, verb: Verb, pattern: Pattern) -> str | None:
        words, goal = [], None
        for token in pattern.tokens:
            slot = verb.slots.get(token.strip("{}")) if token.startswith("{") else None
            if slot is None:
                words.append(
                    token.split("|")[0] if not self._one_in(4) else self._dice.choice(token.split("|"))
                )
            elif not isinstance(slot, Thing):
                words.append(self._value(actor, slot))
            elif self._one_in(12):
                words.append(self._dice.choice(["it", "all", "me", *map(_called, self._in_sight(actor))]))
            elif fitting := slot.candidates(actor):
                words.append(
                    self._word() if not slot.wanted.tests and self._one_in(8) else self._one_of(fitting)
                )
            elif goal is None and (far := [each for each in self._in_sight(actor) if slot.suits(each)]):
                words.append(goal := self._one_of(far))
            else:
                return None
        if goal is not None and "go_to" in self._engine.scope.rulebook.verbs:
            self._plan += [" ".join(words), f"get {goal}"] if self._one_in(2) else [" ".join(words)]
            return f"go to {goal}"
        return " ".join(words)

    def _one_of(self, things: Sequence[Idea]) -> str:
        """Each sort is as likely as the next, however many there are of it."""
        counts = Counter(map(_called, things))
        called = self._dice.choice(list(counts))
        if counts[called] > 1 and self._one_in(3):
            return f"{self._dice.choice([counts[called], self._dice.between(2, counts[called])])}.{called}"
        return called

    def _in_sight(self, actor: Entity) -> list[Idea]:
        if self._glanced is None:
            self._glanced = [path.seen for path in search(actor, glance_of(actor))]
        return self._glanced

    def _value(self, actor: Entity, slot: Slot) -> str:
        dice = self._dice
        if isinstance(slot, Number):
            small = dice.between(slot.low, min(slot.high, max(slot.low, 0) + 5))
            return str(
                dice.choice([slot.low, slot.high, small, small, small, dice.between(slot.low, slot.high)])
            )
        if isinstance(slot, OneOf):
            place = actor.place and actor.find(actor.place.holder)
            ways = [word for word in slot.meanings if place and word in place.get("exits", ())]
            return dice.choice(ways if ways and not self._one_in(5) else list(slot.meanings))
        if self._one_in(8):
            return dice.choice(_ODD_WORDS)
        seen = self._in_sight(actor)
        return self._one_of(seen) if seen and self._one_in(2) else self._word()

    def _word(self) -> str:
        return self._dice.choice(self._words or _ODD_WORDS)


def _called(thing: Idea) -> str:
    return " ".join(thing.label.lower().split())
