"""The stock steps. Whatever they do to the world, they do by the verbs that players use."""

import re
from typing import Any

from oldgrowth import Entity, Harm, Refusal, System, hours
from oldgrowth.engine.operations import rules_of
from oldgrowth.engine.readings import NotUnderstood, readings_of
from oldgrowth.entities.slots import Thing
from oldgrowth.language.english import suggestion
from oldgrowth.language.grammar import Number, OneOf
from oldgrowth.limits import MAX_JOB_AMOUNT
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.space.bodies import is_not_worn
from oldgrowth.systems.jobs import resources
from oldgrowth.systems.jobs.elements import (
    KindName,
    NeedName,
    NewTag,
    Prose,
    RoundedUp,
    Step,
    Tag,
    Tags,
    element,
)
from oldgrowth.systems.jobs.needs import DIRE
from oldgrowth.systems.jobs.reporting import PLACEHOLDER
from oldgrowth.systems.jobs.resources import Source, Stockpile, belongs_in, room_in, stock_of
from oldgrowth.systems.jobs.work import Work

system = System("steps")
_NO_TAG, _NO_NEW_TAG = Tag(""), NewTag("")


class _Timed(Step):
    """Takes `ticks`, and then has its effect."""

    ticks: RoundedUp = RoundedUp(0)

    def advance(self, work: Work) -> int | None:
        if self.ticks and not work.phase:
            return self.ticks
        self.effect(work)
        return None

    def effect(self, work: Work) -> None:
        pass


@element(system)
class WalkTo(Step):
    tag: Tag

    def advance(self, work: Work) -> int:
        return work.walk(work.thing(self.tag))


@element(system)
class Wait(_Timed):
    ticks: RoundedUp


@element(system)
class Harvest(_Timed):
    """As much as the requirement asked for."""

    tag: Tag
    ticks: RoundedUp = RoundedUp(10)
    makes: NewTag = _NO_NEW_TAG

    def effect(self, work: Work) -> None:
        source = work.thing(self.tag)
        amount = next(
            (resource.amount for resource in work._job.resources if resource.tag == str(self.tag)), 1
        )
        if source.has(Source) and stock_of(source) < amount:
            work._blame = source.name
        work.do(resources.harvest, self.makes, source=source, amount=amount)


@element(system)
class Carry(Step):
    """Goes to each thing, and picks it up."""

    tag: Tag

    def advance(self, work: Work) -> int:
        lying = [thing for thing in work.things(self.tag) if thing.holder != work.citizen]
        if not lying:
            return 0
        if ticks := work.walk(lying[0]):
            return ticks
        here = [thing for thing in lying if thing.place == lying[0].place]
        for thing in here:
            work.do("get", thing=thing)
        return int(len(here) < len(lying))


@element(system)
class Drop(_Timed):
    tag: Tag

    def effect(self, work: Work) -> None:
        for thing in work.things(self.tag):
            work.do("drop", thing=thing)


@element(system)
class DropItemInStockpile(_Timed):
    """The `item`; or else all that the citizen has of the stockpile's type, or from the job's sources."""

    tag: Tag
    item: Tag = _NO_TAG

    def effect(self, work: Work) -> None:
        pile = work.thing(self.tag)
        load = work.things(self.item) if self.item else _load_for(work, pile)
        if not load:
            raise Refusal("You have nothing to put there.")
        room = room_in(pile) if pile.has(Stockpile) else len(load)
        if room <= 0:
            work._blame = pile.name
        for thing in load[: max(1, room)]:
            work.do("put", thing=thing, container=pile)


def _load_for(work: Work, pile: Entity) -> list[Entity]:
    tagged = (work.citizen.find(name) for names in work._tags.values() for name in names)
    crops = [thing.yields for thing in tagged if thing is not None and thing.has(Source)]
    held = filter(is_not_worn, work.citizen.contents)
    return [
        thing for thing in held if thing.kind in crops or (pile.has(Stockpile) and belongs_in(thing, pile))
    ]


@element(system)
class Eat(Step):
    """Goes to the food, and eats a portion of each thing."""

    tag: Tag

    def advance(self, work: Work) -> int:
        meal = work.things(self.tag)
        if meal[0].holder != work.citizen and (ticks := work.walk(meal[0])):
            return ticks
        for food in meal:
            work.do("eat", food=food)
        return 0


@element(system)
class Sleep(Step):
    hours: float = 8

    def check(self) -> None:
        if self.hours <= 0:
            raise ValueError("'hours' must be above 0")

    def advance(self, work: Work) -> int | None:
        if not work.phase:
            work.act.notify("{Actor} {fall} asleep.")
            return max(1, round(self.hours * hours(1)))
        work.act.notify("{Actor} {wake} up.")
        work.act.inflict(Harm("fatigue", -DIRE), work.citizen)
        return None


@element(system)
class Relieve(_Timed):
    need: NeedName
    amount: RoundedUp = RoundedUp(DIRE)

    def effect(self, work: Work) -> None:
        work.act.inflict(Harm(self.need, -self.amount), work.citizen)


@element(system)
class Announce(_Timed):
    text: Prose

    def effect(self, work: Work) -> None:
        work.act.notify("{text}", text=work.filled(self.text))


@element(system)
class Make(_Timed):
    """Uses up things that the citizen carries, and leaves it holding new ones."""

    kind: KindName
    count: int = 1
    from_: Tags = Tags("")
    makes: NewTag = _NO_NEW_TAG

    def check(self) -> None:
        if not 1 <= self.count <= MAX_JOB_AMOUNT:
            raise ValueError(f"count must be from 1 to {MAX_JOB_AMOUNT}")

    def effect(self, work: Work) -> None:
        ingredients = [thing for tag in self.from_.split() for thing in work.things(tag)]
        work.do(resources.make, self.makes, kind=self.kind, count=self.count, ingredients=ingredients)


@element(system)
class Use(_Timed):
    """A verb, by its name and with an attribute for each slot; or a line, as a player would type it."""

    verb: str = ""
    line: Prose = Prose("")
    tag: Tag = _NO_TAG  # for the verb's first slot
    makes: NewTag = _NO_NEW_TAG

    @classmethod
    def more_attributes(cls, given: dict[str, str], rulebook: Rulebook) -> dict[str, Any]:
        name, line = (" ".join(given.get(key, "").split()) for key in ("verb", "line"))
        if bool(name) == bool(line):
            raise ValueError("give it either 'verb' or 'line'")
        if line:
            _check_line(rulebook, line)
            return {}
        if name not in rulebook.verbs or rulebook.verbs[name].role:
            known = [verb.name for verb in rulebook.verbs.values() if not verb.role]
            raise ValueError(f"there is no verb {name!r} for a citizen.{suggestion(name, known, 0)}")
        verb, types = rulebook.verbs[name], dict[str, Any]()
        for key, slot in verb.slots.items():
            types[key] = Tag if isinstance(slot, Thing) else int if isinstance(slot, Number) else Prose
            if isinstance(slot, OneOf) and key in given and given[key].strip().lower() not in slot.meanings:
                raise ValueError(f"{given[key]!r} is no {key}.{suggestion(given[key], slot.meanings, 0)}")
        first = next((key for key, kind in types.items() if kind is Tag), None)
        if "tag" in given and first is None:
            raise ValueError(f"the verb {name!r} takes no thing; take out 'tag'")
        missing = [key for key in verb.needs() if key not in given and not (key == first and "tag" in given)]
        if missing and given.keys() <= {*types, "verb", "tag", "makes", "ticks"}:
            raise ValueError(f"the verb {name!r} needs {missing[0]!r}")
        return types

    def effect(self, work: Work) -> None:
        if self.line:
            return work.type(_as_typed(work, self.line), self.makes)
        verb, args, tag = rules_of(work.citizen).verbs[self.verb], dict[str, Any](), self.tag
        for key, slot in verb.slots.items():
            value = vars(self).get(key)
            if isinstance(slot, Thing):
                value, tag = value or tag, _NO_TAG
                args |= {key: work.thing(value)} if value else {}
            elif isinstance(value, str):
                args[key] = slot.resolve(work.citizen, work.filled(value), verb.name)
            elif value is not None:
                args[key] = value
        work.do(verb, self.makes, **args)


def _as_typed(work: Work, line: str) -> str:
    """A tag is the number of its thing, which names it exactly; but within speech, what it is called."""
    masked = PLACEHOLDER.sub(lambda found: "#".ljust(len(found[0]), "1"), line)
    verb, _, read, spans = readings_of(rules_of(work.citizen), masked)[0]
    shift = len(masked) - len(read)  # a synonym may have put another word first
    speech = [
        range(start + shift, end + shift) for key, (start, end) in spans.items() if verb.slots[key].is_writing
    ]

    def fill(found: re.Match[str]) -> str:
        if any(found.start() in span for span in speech):
            return work.filled(found[0])
        return f"#{(work.thing(found[1]) if found[1] else work.citizen).number}"

    return PLACEHOLDER.sub(fill, line)


def _check_line(rulebook: Rulebook, line: str) -> None:
    try:
        readings = readings_of(rulebook, PLACEHOLDER.sub("#1", line))
    except NotUnderstood as reason:
        raise ValueError(f"{line!r} fits no verb. {reason}") from None
    if all(reading.verb.role for reading in readings):
        raise ValueError(f"{line!r} is not for a citizen to type")
