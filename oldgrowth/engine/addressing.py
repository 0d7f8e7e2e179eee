"""Where a name ends and a message begins. Private words go to one who was plainly named; in any doubt, it asks."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, cast

from oldgrowth.engine.inputs import player_meant
from oldgrowth.engine.readings import Reading
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.misnaming import Ambiguous, Unreachable
from oldgrowth.entities.perception import sight_of, veil_over
from oldgrowth.entities.slots import Listener
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.retrievers import Retriever, named
from oldgrowth.graph.search import search
from oldgrowth.graph.words import spellings, words_in
from oldgrowth.language.english import ORDINALS, is_slip_for
from oldgrowth.language.grammar import MAX_WORDS_IN_A_NAME
from oldgrowth.language.openers import COMMON_OPENERS, LEADING_TO, SAID_OF_SOMEONE, SMALL_WORDS
from oldgrowth.limits import APPROACH_M, MAX_BYSTANDERS
from oldgrowth.rules.traits import Player

_WORD = re.compile(r"\S+")
_QUOTED = re.compile(r"""["\u201c](.+)["\u201d]|'(.+)'""")
_EXACT = re.compile(r"#[0-9]+|me|myself|[0-9]+\.\S+|\S+:[0-9]+", re.IGNORECASE).fullmatch
_FEW = Retriever(crowd=MAX_BYSTANDERS)


class _Named(NamedTuple):
    person: Entity
    words: int  # of the line
    is_in_full: bool


class Doubt(Ambiguous):
    """One whom the line may be for, but only if the player says so."""

    def __init__(self, person: Idea, verb: str, line: str) -> None:
        template = "{Verb} that to {person}? Answer yes; or put the name first, and nobody need ask."
        Refusal.__init__(self, template, person=person, verb=verb.replace("_", " "))
        self.choices, self.lines = [person], [line]


def with_whole_name(reading: Reading, slot: str, thing: object) -> Reading:
    """If free text follows the slot at once, the rest of the thing's name is no part of that text."""
    tokens, label = reading.pattern.tokens, words_in(getattr(thing, "label", ""))
    following = "".join(tokens[tokens.index(f"{{{slot}}}") + 1 :][:1]).strip("{}")
    if following not in reading.spans or not reading.verb.slots[following].is_writing:
        return reading
    (start, end), last = reading.spans[slot], reading.spans[following][1]
    words, spans = list(_WORD.finditer(reading.line, end, last)), reading.spans
    for word, after in pairwise(words[:MAX_WORDS_IN_A_NAME]):
        typed = words_in(reading.line[start : word.end()])
        if typed[-1] not in SMALL_WORDS and _is_in_order(typed, label):
            spans = {**spans, slot: (start, word.end()), following: (after.start(), last)}
    return reading._replace(spans=spans)


def addressed(actor: Entity, reading: Reading) -> dict[str, object]:
    """The arguments of a verb that has a listener and a message, however the line was split."""
    verb, line = reading.verb, reading.line
    who = next(name for name in reading.spans if type(verb.slots[name]) is Listener)
    what = next(name for name in reading.spans if name != who)
    slot, patterns = verb.slots[who], sorted(verb.patterns, key=lambda pattern: -pattern.fixed_words)
    assert isinstance(slot, Listener)
    matches = [match for pattern in patterns if (match := pattern.match(line)) and what in match.groupdict()]
    leading = next((match for match in matches if match.start(who) < match.start(what)), None)
    trailing = next((match for match in matches if match.start(what) < match.start(who)), None)
    opening, rest = (line[: leading.start(who)], line[leading.start(who) :]) if leading else ("", "")
    if trailing and leading and leading.start(who) > trailing.start(what):  # it began `whisper to`
        trailing = None

    def to(person: Idea, words: str) -> dict[str, object]:
        return {who: slot.resolve(actor, f"#{person.number}", verb.name), what: words}

    def line_to(person: Idea, words: str) -> str:
        return (
            f"{opening}#{person.number} {words}"
            if leading
            else f"{line[: reading.spans[who][0]]}#{person.number}"
        )

    tokens, quoted = rest.split(), trailing and _QUOTED.fullmatch(trailing[what])
    if tokens and not quoted:
        exactly = 2 if tokens[0].lower() in ORDINALS and not trailing else 1 if _EXACT(tokens[0]) else 0
        if 0 < exactly < len(tokens):
            return {
                who: slot.resolve(actor, " ".join(tokens[:exactly]), verb.name),
                what: _after(rest, exactly),
            }
        found = _named_by(actor, slot, tokens[:-1])
        if len(found) > 1:
            question = Ambiguous([each.person for each in found])
            question.lines = [line_to(each.person, _after(rest, each.words)) for each in found]
            raise question
        for person, count, is_in_full in found:
            if person.has(Player) and not is_in_full:
                raise Doubt(person, verb.name, line_to(person, _after(rest, count)))
            if trailing and words_in(tokens[count])[0] in SAID_OF_SOMEONE:  # `cleo is a fool to boris`
                words, _, name_last = rest.rpartition(" to ")
                for other in _named_by(actor, slot, name_last.split()):
                    if other.person != person and other.words == len(name_last.split()):
                        question = Ambiguous([person, other.person])
                        question.lines = [line_to(person, _after(rest, count)), line_to(other.person, words)]
                        raise question
            return to(person, _after(rest, count))
    if trailing is None:
        raise _nobody(actor, slot, tokens)
    words, name = (quoted[quoted.lastindex or 0] if quoted else trailing[what]), trailing[who].split()
    said = words_in(words)
    if not quoted and (player_meant(actor._scope, words.split()[0]) or _slip(actor, slot, said[0])):
        raise _nobody(actor, slot, words.split())
    if _EXACT(name[0]) or name[0].lower() in ORDINALS:
        found = [_Named(cast(Entity, slot.resolve(actor, trailing[who], verb.name)), len(name), True)]
    elif not (found := [each for each in _named_by(actor, slot, name) if each.words == len(name)]):
        raise _nobody(actor, slot, name)
    if len(found) > 1:
        question = Ambiguous([each.person for each in found])
        question.lines = [line_to(each.person, words) for each in found]
        raise question
    person, _, is_in_full = found[0]
    is_plain = quoted or ((len(said) == 1 or said[0] in COMMON_OPENERS) and said[-1] not in LEADING_TO)
    args = to(person, words)
    if leading and (not is_plain or (person.has(Player) and not is_in_full)):
        raise Doubt(person, verb.name, line_to(person, words))
    return args


def _after(text: str, count: int) -> str:
    return text.split(maxsplit=count)[-1]


def _named_by(actor: Entity, slot: Listener, tokens: Sequence[str]) -> list[_Named]:
    """Whom the first of these words name. There are several only if there is a doubt."""
    found: dict[str, _Named] = {}
    for count in range(1, min(len(tokens), MAX_WORDS_IN_A_NAME) + 1):
        typed = words_in(" ".join(tokens[:count]))
        if not (telling := [word for word in typed if word not in SMALL_WORDS]) or typed[-1] in SMALL_WORDS:
            if count > 1 or not player_meant(actor._scope, tokens[0]):
                continue
            telling = list(typed)
        wanted = slot.wanted & named(" ".join(telling)) & _FEW
        paths = [*search(actor, sight_of(actor) & wanted), *search(actor, slot.reach & wanted)]
        if not paths:
            break
        for path in sorted(paths, key=lambda path: -path.distance_m):  # so the nearest of a name is kept
            person, label = path.target, words_in(path.seen.label)
            if isinstance(person, Entity) and _is_name_of(telling, person, label):
                is_in_full = telling == [word for word in label if word not in SMALL_WORDS] or typed == label
                found[path.seen.label] = _Named(person, count, is_in_full)
    longest = max((each.words for each in found.values()), default=0)
    if longest == 1 and (player := player_meant(actor._scope, tokens[0])):  # `ann` is never Ann-Marie
        return [each._replace(is_in_full=True) for each in found.values() if each.person == player]
    best = [each for each in found.values() if each.words == longest]
    shorter = [each for each in found.values() if each.is_in_full and each.words < longest]
    return [*shorter, *([each for each in best if each.is_in_full] or best)]


def _is_name_of(typed: Sequence[str], person: Entity, label: Sequence[str]) -> bool:
    """An adjective names nobody, and nor does a plural."""
    nouns = spellings(" ".join([*person.get("aliases", ()), person.name]))
    if person.is_proper:
        return _is_in_order(typed, label) or (len(typed) == 1 and typed[0] in nouns)
    nouns |= {*words_in(person.get("noun") or person.kind), *words_in(person.kind)}
    return typed[-1] in nouns and _is_in_order(typed[:-1], [word for word in label if word != typed[-1]])


def _is_in_order(typed: Sequence[str], label: Sequence[str]) -> bool:
    remaining = iter(label)
    return all(word in remaining for word in typed if word not in SMALL_WORDS)


def _slip(actor: Entity, slot: Listener, word: str) -> str | None:
    """The name of someone near, if a word is that name mistyped."""
    if word not in COMMON_OPENERS:
        for path in search(actor, sight_of(actor) & slot.wanted & _FEW & Retriever(range_m=APPROACH_M)):
            if any(is_slip_for(word, each) for each in words_in(path.seen.label)):
                return path.seen.label
    return None


def _nobody(actor: Entity, slot: Listener, tokens: Sequence[str]) -> Refusal:
    if veil := veil_over(actor):
        return Unreachable(veil.veil or "", barrier=veil.barrier)
    if player := player_meant(actor._scope, tokens[0]):
        return Unreachable("{Person} {be} not here, so nothing was said.", person=player)
    name = next((token for token in tokens if words_in(token)[0] not in SMALL_WORDS), tokens[0])
    near = _slip(actor, slot, words_in(name)[0])
    hint = f" Did you mean '{near}'?" if near else ""
    return Unreachable(
        "You see nobody called '{name}' here, so nothing was said.{hint}", name=name, hint=hint
    )
