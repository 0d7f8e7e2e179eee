"""What a line means in the light of the last one, and of what is about: `it`, `all`, counts, lists, "Which ball?".

None of this is state. Each such line is spelt out into plain commands before anything runs, with things named
by number, and it is those that a re-run is given.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from oldgrowth.engine.readings import NotUnderstood, Reading, first_word, other_splits
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.misnaming import Ambiguous
from oldgrowth.entities.slots import Listener, Thing, bare, is_plural_of, is_stack, ordinal_of
from oldgrowth.entities.stacks import Portion
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.words import words_in
from oldgrowth.language.english import count_in, counted
from oldgrowth.limits import MAX_THINGS_FOR_ALL

_PRONOUNS = frozenset({"it", "him", "her", "them"})
_ALL = re.compile(
    r"(?:all|everything|every|each)(?:[ .](?:of )?(?:the |my )?(.+?))??(?: (?:but|except) (?:for )?(.+))?"
)
_AND = re.compile(r"\s*,\s*(?:and\s+|then\s+)?(?![0-9]{3}\b)|\s+(?:and then|and|then|&)\s+", re.IGNORECASE)
_MAY_BE_SEVERAL = re.compile(r"\s(?:\S+[\s,.]|all$|everything$|\S+s$)", re.IGNORECASE).search
_YES, _NO = ("yes", "y", "yeah", "ok"), ("no", "neither", "none", "cancel")


@dataclass
class Conversation:
    it: int = 0
    choices: Sequence[tuple[Idea, str]] = ()  # of a question that has just been asked, each with its line

    def ask(self, question: Ambiguous, reading: Reading) -> None:
        lines = question.lines or [
            reading.having(question.slot, question.count + _name_of(choice)) for choice in question.choices
        ]
        self.choices = list(zip(question.choices, lines, strict=True))

    def answered(self, line: str) -> str | None:
        """The line that was asked about, if this one picks exactly one of its choices. Any line ends the question."""
        choices, self.choices = self.choices, ()
        if not choices or not (phrase := bare(line).removesuffix(" one").rstrip(".!")):
            return None
        if phrase in _NO:
            raise NotUnderstood("Very well.")
        if (index := ordinal_of(phrase)) is not None:
            picked = choices[index - 1 : index]
        else:
            picked = [each for each in choices if each[0].label.casefold() == phrase or phrase in _YES]
            picked = picked or [each for each in choices if each[0].answers_to(frozenset(words_in(phrase)))]
        return picked[0][1] if len(picked) == 1 else None

    def spelt_out(self, actor: Entity, readings: Sequence[Reading]) -> list[str]:
        """The commands that a line stands for. Empty if it needs no spelling out, or cannot be."""
        reading = readings[0]
        for name in reading.spans:
            slot = reading.verb.slots[name]
            # `whisper it is late to cleo` is not for whoever was last named.
            pronouns = (
                _PRONOUNS if type(slot) is not Listener else ("him", "her") if len(readings) == 1 else ()
            )
            if isinstance(slot, Thing) and self.it and bare(reading.typed(name)) in pronouns:
                return [reading.having(name, f"#{self.it}")]
        if not (_MAY_BE_SEVERAL(reading.line) and _object_of(reading)):
            return []
        for reading in chain(readings, other_splits(readings)):
            if (target := _object_of(reading)) and (lines := _several(actor, reading, target)):
                return lines
        return []


def _name_of(thing: Idea) -> str:
    return f"#{thing.number}" if thing.number else thing.label


def _object_of(reading: Reading) -> str | None:
    """The slot that can be several things: one that says so, or else the first, unless the verb has a message."""
    slots = {name: reading.verb.slots[name] for name in reading.spans}
    things = {name: slot for name, slot in slots.items() if isinstance(slot, Thing) and slot.is_repeatable}
    if not things or any(slot.is_writing for slot in slots.values()):
        return None
    return next((name for name, slot in things.items() if slot.many), next(iter(things)))


def _several(actor: Entity, reading: Reading, name: str) -> list[str]:
    slot, typed = reading.verb.slots[name], " ".join(reading.typed(name).split())
    assert isinstance(slot, Thing)
    phrase, parts, (count, noun) = bare(typed), _AND.split(typed), count_in(typed.casefold())
    everything = slot.many and _ALL.fullmatch(phrase)
    is_list = len(parts) > 1 and all(parts) and not (everything and everything[2])
    if not (is_list or everything or count is not None or (slot.many and phrase.endswith("s"))):
        return []
    try:
        others = {
            other: reading.verb.slots[other].resolve(actor, reading.typed(other), reading.verb.name)
            for other in reading.spans
            if other != name
        }
    except Refusal:
        return []  # the command itself will say why
    holder = others.get(slot.inside or "")
    holder = holder.stack if isinstance(holder, Portion) else holder
    named = [] if phrase in ("all", "everything") else slot.several(actor, phrase, holder)
    if named:  # `salt and pepper` may be one thing, and `arrows` are all of them
        things = named if slot.many and is_plural_of(phrase, named[0]) and len(named) > 1 else []
    elif is_list:
        return _each_of(actor, reading, name, parts)
    elif everything:
        things = slot.every(actor, everything[1], holder)
        things = things or (slot.several(actor, everything[1], holder) if everything[1] else [])
        things = _without(things, actor, slot, everything[2], holder)
    else:
        things = [] if count is None else _so_many(count, slot.several(actor, noun, holder), noun, slot)
    return [reading.having(name, _name_of(thing)) for thing in things if thing not in others.values()]


def _each_of(actor: Entity, reading: Reading, name: str, parts: list[str]) -> list[str]:
    slot, grammar = reading.verb.slots[name], actor._scope.rulebook.grammar
    assert isinstance(slot, Thing)
    for part in parts[1:]:
        if first_word(part) in grammar and not slot.several(actor, bare(part), None):
            try:
                slot.resolve(actor, part, reading.verb.name)
            except Refusal as refusal:
                if not refusal.closeness and bare(part) not in actor._scope.kind_words:
                    raise NotUnderstood("One command at a time, please.") from None
    return [reading.having(name, part) for part in parts]


def _without(things: list[Idea], actor: Entity, slot: Thing, typed: str | None, holder: object) -> list[Idea]:
    for part in _AND.split(typed) if typed else ():
        if not (spared := slot.several(actor, bare(part), holder)):
            raise NotUnderstood("You named something to leave out that is not there, so nothing was done.")
        things = [thing for thing in things if thing not in spared]
    if typed and not things:
        raise NotUnderstood("That leaves nothing.")
    return things


def _so_many(count: int, things: list[Idea], noun: str, slot: Thing) -> list[Idea]:
    """The slot itself takes part of a stack; and where it takes one thing, `2 ball` is the second."""
    if (
        not things
        or is_stack(first := things[0])
        or not (slot.many or count == 1 or is_plural_of(noun, first))
    ):
        return []
    if not 0 < count <= MAX_THINGS_FOR_ALL:
        raise NotUnderstood(f"Give a number from 1 to {MAX_THINGS_FOR_ALL}.")
    if count > len(things):
        some = counted(len(things), first.label, getattr(first, "plural_label", first.label))
        some = f"one {first.label}" if len(things) == 1 else some
        raise NotUnderstood(f"There {'is' if len(things) == 1 else 'are'} only {some} for that.")
    return things[:count]
