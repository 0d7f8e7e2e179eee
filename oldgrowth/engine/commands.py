"""From a typed line to intentions."""

import logging
from collections.abc import Iterator, Sequence

from oldgrowth.engine.act import Act
from oldgrowth.engine.addressing import addressed, with_whole_name
from oldgrowth.engine.conversation import Conversation
from oldgrowth.engine.inputs import Command
from oldgrowth.engine.intentions import Intention, VerbIntention, may_use
from oldgrowth.engine.questions import QUESTION, answer_in, pending, text_of
from oldgrowth.engine.readings import (
    NotUnderstood,
    Reading,
    by_synonyms,
    deed_of,
    first_word,
    hint_for,
    other_splits,
    readings_of,
)
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.misnaming import Ambiguous, NotSeen, OneAtATime, Unfit, Unreachable
from oldgrowth.entities.slots import Listener, Thing, bare
from oldgrowth.entities.stacks import Portion
from oldgrowth.errors import NotMeant, Refusal
from oldgrowth.language.english import count_in, indefinite
from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS, MAX_THINGS_FOR_ALL
from oldgrowth.log.events import COMMAND
from oldgrowth.log.kept import OPENING, without_references

log = logging.getLogger("oldgrowth")

TOO_LONG = f"That line is too long; the limit is {MAX_LINE_CHARS:,} characters."
_MAX_REWRITES = 4


class Shorthand(Exception):
    """The line stands for another that has kept words in it, as a player's alias does. Reveal that, and submit it."""

    def __init__(self, line: str) -> None:
        self.line = line


def parse_command(actor: Entity, command: Command, conversation: Conversation | None) -> list[Intention]:
    """One intention, or one for each of `all`. With no conversation, the line is taken literally."""
    if conversation is not None and len(command.line) > MAX_LINE_CHARS:
        raise NotUnderstood(TOO_LONG)
    typed = plain_line(command.line).strip()
    meant = typed = typed if conversation is None else without_references(typed)
    if conversation is not None:
        meant = conversation.answered(typed) or typed
    question = not command.is_no_answer and actor.get(QUESTION) and pending(actor)
    if question and (answering := answer_in(meant, actor, question)):
        return [answering]
    try:
        lines = [meant]
        if conversation is not None:
            meant = meant if command.is_reworded else _reworded(actor, meant)
            lines = _spelt_out(actor, meant, conversation, _MAX_REWRITES)[:MAX_THINGS_FOR_ALL]
        return [
            Typed(actor.number, readings_of(actor._scope.rulebook, each), typed, each, conversation)
            for each in lines
        ]
    except NotUnderstood:
        if question:
            raise NotUnderstood(text_of(question)) from None
        raise


def _reworded(actor: Entity, line: str) -> str:
    rulebook = actor._scope.rulebook
    if not line or (word := first_word(line)) in rulebook.grammar:
        return line
    for reword in rulebook.rewordings:
        try:
            other = reword(actor, word, "".join(line.split(maxsplit=1)[1:]))
        except Exception:
            log.exception("a rule failed while a line was being reworded")
            continue
        if other and OPENING in other:
            raise Shorthand(other)
        if other:
            return other.strip()
    return line


def _spelt_out(actor: Entity, line: str, conversation: Conversation, rewrites: int) -> list[str]:
    readings = readings_of(actor._scope.rulebook, line)
    try:
        lines = conversation.spelt_out(actor, readings) if rewrites else []
    except NotUnderstood:
        raise
    except Exception:
        log.exception("a rule failed while a line was being understood")
        lines = []
    plain = [each for one in lines for each in _spelt_out(actor, one, conversation, rewrites - 1)]
    return plain or [line]


class Typed(VerbIntention):
    """A line that a player typed, with the verbs that it could mean."""

    origin = COMMAND

    def __init__(
        self,
        actor: int,
        readings: Sequence[Reading],
        typed: str,
        meant: str,
        conversation: Conversation | None,
    ) -> None:
        self.actor, self.verb, self.line = actor, readings[0].verb.name, typed
        self.meant = None if meant == typed else meant
        self._line, self._readings, self._conversation = meant, readings, conversation
        # Each reading that was tried, with its refusal or its arguments.
        self.tried: list[tuple[Reading, Refusal | dict[str, object]]] = []

    def validate(self, act: Act) -> None:
        """Takes the first reading whose slots can be filled, or else gives the refusal of the nearest."""
        refused: list[tuple[Reading, Refusal]] = []
        self.tried = []
        for reading in self._in_turn(act, refused):
            try:
                return self._take(act, reading)
            except _Declined as declined:
                refused.append((reading, declined.refusal))
                self.tried.append(refused[-1])
        reading, refusal = _nearest(refused)
        act.verb = reading.verb.name
        if self._conversation is not None and isinstance(refusal, Ambiguous):
            self._conversation.ask(refusal, reading)
        if refusal.closeness < Unreachable.closeness and (hint := hint_for(act._scope.rulebook, self._line)):
            raise Refusal("{hint}", hint=hint)
        raise refusal

    def _in_turn(self, act: Act, refused: list[tuple[Reading, Refusal]]) -> Iterator[Reading]:
        """The line's own readings; and unless what it names is there but out of reach, those of its synonyms."""
        yield from self._readings
        yield from other_splits(self._readings)
        if all(refusal.closeness < Unreachable.closeness for _, refusal in refused):
            others = by_synonyms(act._scope.rulebook, self._line)
            unseen = {refusal.values["phrase"] for _, refusal in refused if isinstance(refusal, NotSeen)}
            others = [each for each in others if each not in self._readings]
            yield from (each for each in others if not _names_any(each, unseen))
            yield from other_splits(others)

    def _take(self, act: Act, reading: Reading) -> None:
        try:
            args = arguments_for(act.actor, reading)
        except Refusal as refusal:
            raise _Declined(refusal) from None
        portions = {name: each for name, each in args.items() if type(each) is Portion}
        self.portions = {name: each.quantity for name, each in portions.items()} if portions else {}
        self._rule, self._args = (
            reading.verb,
            {**args, **{name: each.stack for name, each in portions.items()}},
        )
        if (conversation := self._conversation) is not None:
            things = (value.number for value in self._args.values() if type(value) is Entity)
            conversation.it = next(things, conversation.it)
        self.tried.append((reading, args))
        try:
            VerbIntention.validate(self, act)
        except NotMeant as refusal:
            refusal.values = {**act.roles, **refusal.values}
            act.roles, act._args, act._place = {"actor": act.actor}, {}, None
            self.tried.pop()
            raise _Declined(refusal) from None


def _names_any(reading: Reading, phrases: set[object]) -> bool:
    """For a thing that must be in sight. With a count, the same words may yet be part of a stack."""
    slots = reading.verb.slots
    return any(
        isinstance(slot := slots[name], Thing)
        and slot.is_repeatable
        and (phrase := bare(reading.typed(name))) in phrases
        and count_in(phrase)[0] is None
        for name in reading.spans
    )


class _Declined(Exception):
    """A reading that does not work, unlike a deed that is refused."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def _nearest(refused: list[tuple[Reading, Refusal]]) -> tuple[Reading, Refusal]:
    """`give axe to cora` is not refused for the axe being nobody to give a `to cora` to."""
    best, nearest = refused[0]
    for reading, refusal in refused[1:]:
        is_same_verb = reading.verb is best.verb
        if isinstance(nearest, NotMeant) and reading.line == best.line and not is_same_verb:
            is_nearer = True
        elif refusal.closeness == nearest.closeness:
            is_nearer = reading.pattern is best.pattern and refusal.progress > nearest.progress
        else:
            is_misread = isinstance(refusal, Unfit) and (is_same_verb or reading.line != best.line)
            is_nearer = refusal.closeness > nearest.closeness and not is_misread
        if is_nearer:
            best, nearest = reading, refusal
    return best, nearest


def arguments_for(actor: Entity, reading: Reading) -> dict[str, object]:
    verb, spans = reading.verb, reading.spans
    if verb.role is not None and not may_use(actor, verb):
        raise Refusal("Only {role} can do that.", role=indefinite(verb.role))
    if len(spans) > 1 and any(type(verb.slots[name]) is Listener for name in spans):
        return addressed(actor, reading)
    args: dict[str, object] = dict.fromkeys(spans)
    # A slot that looks inside another waits for that one.
    names = spans if len(spans) < 2 else sorted(spans, key=lambda name: verb.slots[name].inside in spans)
    postponed, deed = None, deed_of(verb, reading.pattern)
    for filled, name in enumerate(names):
        slot, typed = verb.slots[name], reading.typed(name)
        try:
            if isinstance(slot, Thing) and slot.inside is not None and slot.inside in spans:
                holder = args[slot.inside]
                holder = holder.stack if isinstance(holder, Portion) else holder
                args[name] = slot.resolve(actor, typed, deed, holder)
            else:
                args[name] = slot.resolve(actor, typed, deed)
        except OneAtATime as refusal:
            postponed = refusal
        except Refusal as refusal:
            refusal.progress = filled, -len(typed) if filled else 0
            if isinstance(refusal, Ambiguous):
                refusal.slot = name
            raise
        if len(spans) > 1 and type(args[name]) is Entity:
            reading = with_whole_name(reading, name, args[name])
    if postponed is not None:
        raise postponed
    return args
