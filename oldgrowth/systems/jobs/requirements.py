"""The stock requirements."""

from collections.abc import Iterable

from oldgrowth import Entity, Idea, Living, Physical, System, hours
from oldgrowth.calendar import SEASONS, minute_of_day, season_of
from oldgrowth.engine.operations import behaviour_of, kind_of
from oldgrowth.entities.scope import Specimen
from oldgrowth.language.english import listed, suggestion
from oldgrowth.systems.jobs.elements import KindName, NeedName, Requirement, Resource, TraitName, element
from oldgrowth.systems.jobs.mind import Mind
from oldgrowth.systems.jobs.needs import DIRE
from oldgrowth.systems.jobs.resources import Source, Stockpile, is_of_type, room_in, stock_of
from oldgrowth.toolkit import stories

system = System("requirements")


@element(system)
class RequiresResourceSource(Resource):
    type: str = ""
    flag: str = ""

    @property
    def count(self) -> int:
        return 1

    @property
    def sought(self) -> str:
        return f"unclaimed {self.type or 'source'} with {self.amount} {self.flag or 'to give'}"

    def could_be(self, sort: Idea) -> bool:
        return sort.has(Source)

    def fits(self, thing: Entity, mind: Mind) -> bool:
        if stock_of(thing) < self.amount or not is_of_type(thing, self.type):
            return False
        return not self.flag or self.flag.casefold() in map(str.casefold, thing.flags)


@element(system)
class RequiresStockpile(Resource):
    """With room for `amount` more."""

    is_claimed = False
    type: str = ""
    below: int = 0
    above: int = 0
    least_amount = 0

    @property
    def count(self) -> int:
        return 1

    @property
    def sought(self) -> str:
        bounds = [f"{word} {count}" for word, count in (("over", self.above), ("under", self.below)) if count]
        return f"{self.type} stockpile {f'holding {listed(bounds)}' if bounds else 'with room'}".strip()

    def could_be(self, sort: Idea) -> bool:
        return sort.has(Stockpile)

    def fits(self, thing: Entity, mind: Mind) -> bool:
        room = room_in(thing)
        held = thing.holds - room
        if (self.below and held >= self.below) or (self.above and held <= self.above):
            return False
        return room >= self.amount and (not thing.type or is_of_type(thing, self.type))


@element(system)
class RequiresItem(Resource):
    kind: KindName = KindName("")
    trait: TraitName = TraitName("")
    type: str = ""
    having: str = ""
    carried: bool = False
    shared: bool = False

    def check(self) -> None:
        super().check()
        if not (self.kind or self.trait or self.type):
            raise ValueError("say what it is, with 'kind', 'trait' or 'type'")
        if self.carried and self.at:
            raise ValueError("what is carried is not at a place; take out 'carried' or 'at'")

    @property
    def claims(self) -> bool:
        return not (self.shared or self.carried)

    @property
    def _is_found_by_index(self) -> bool:
        return not self.carried

    @property
    def sought(self) -> str:
        what = " ".join(filter(None, [self.trait, self.type, self.kind]))
        having = f" with {self.having}" if self.having else ""
        return f"{'carried ' * self.carried}{'unclaimed ' * self.claims}{what}{having}"

    def could_be(self, sort: Idea) -> bool:
        if isinstance(sort, Entity):
            kind, behaviour = kind_of(sort), behaviour_of(sort)
        else:
            assert isinstance(sort, Specimen)
            kind, behaviour = sort.kind, sort.behaviour
        if self.kind and self.kind != kind.name and self.kind not in kind.extends:
            return False
        if self.trait:
            return any(getattr(cls, "name", "") == self.trait for cls in behaviour.classes)
        is_goods = "type" in kind.defaults and sort.has(Physical)
        return bool(self.kind) or (is_goods and not any(map(sort.has, (Source, Stockpile, Living))))

    def fits(self, thing: Entity, mind: Mind) -> bool:
        return is_of_type(thing, self.type) and (not self.having or bool(thing.get(self.having)))

    def candidates(self, mind: Mind, most: int) -> Iterable[Entity]:
        if not self.carried:
            return super().candidates(mind, most)
        return [held for held in mind.citizen.contents if self.could_be(held) and self.fits(held, mind)][
            :most
        ]


@element(system)
class RequiresPlace(Resource):
    """A room, or any other entity, by its name."""

    is_claimed = False
    name: str

    @property
    def sought(self) -> str:
        return f"way to {self.name}"

    def candidates(self, mind: Mind, most: int) -> Iterable[Entity]:
        place = mind.citizen.find(self.name)
        return (
            [] if place is None or self.name in mind._avoided or mind.distance_m(place) is None else [place]
        )


@element(system)
class RequiresAlarm(Resource):
    """The citizen has just suffered harm of this nature, or perceived this verb. The tag is who caused it."""

    is_claimed = False
    cause: str

    def unmet(self, mind: Mind) -> str | None:
        alarm = mind.citizen.alarm
        return None if alarm and alarm[0] == self.cause else f"no alarm of {self.cause}"

    def candidates(self, mind: Mind, most: int) -> Iterable[Entity]:
        return [mind.citizen.find(mind.citizen.alarm[1]) or mind.citizen]


@element(system)
class RequiresNeed(Requirement):
    name: NeedName
    at_least: float = 0
    at_most: float = DIRE

    def unmet(self, mind: Mind) -> str | None:
        if self.name not in mind.citizen.needs:
            return f"it does not feel {self.name}"
        value = mind.need(self.name)
        if value < self.at_least:
            return f"{self.name} is {value}, under {self.at_least}"
        return f"{self.name} is {value}, over {self.at_most}" if value > self.at_most else None


@element(system)
class RequiresPersonality(Requirement):
    name: str

    def unmet(self, mind: Mind) -> str | None:
        return None if mind.strength(self.name) > 0 else f"{self.name} is not in its personality"


@element(system)
class RequiresTime(Requirement):
    """Hours of the day, which may run past midnight."""

    from_: float
    until: float

    def check(self) -> None:
        if not (0 <= self.from_ <= 24 and 0 <= self.until <= 24) or self.from_ == self.until:
            raise ValueError("'from' and 'until' are two different hours, from 0 to 24")

    def unmet(self, mind: Mind) -> str | None:
        now, start, end = minute_of_day(mind.tick), self.from_ * hours(1), self.until * hours(1)
        is_within = start <= now < end if start < end else not end <= now < start
        return None if is_within else f"the hour is not from {self.from_} until {self.until}"


@element(system)
class RequiresSeason(Requirement):
    name: str

    def check(self) -> None:
        for word in self.name.split():
            if word not in SEASONS:
                raise ValueError(f"there is no season {word!r}.{suggestion(word, SEASONS, 0)}")

    def unmet(self, mind: Mind) -> str | None:
        seasons = self.name.split()
        return None if season_of(mind.tick) in seasons else f"it is not {listed(seasons, 'or')}"


@element(system)
class RequiresChance(Requirement):
    """Holds for one day in so many, for each citizen. Asking again on the same day gives the same answer."""

    one_day_in: int
    luck: str = ""

    def check(self) -> None:
        if self.one_day_in < 1:
            raise ValueError("'one_day_in' must be 1 or more")

    def unmet(self, mind: Mind) -> str | None:
        dice = mind._luck_of_the_day(f"{self.one_day_in} {self.luck}")
        return "today is not the day" if dice.below(self.one_day_in) else None


@element(system)
class RequiresMemory(Requirement):
    """Something is remembered that would make a poem or a work of art, and is newer than the citizen's last."""

    form: str
    importance: float = 0

    def check(self) -> None:
        if self.form not in ("poem", "art"):
            raise ValueError(f"'form' is 'poem' or 'art', not {self.form!r}")

    def unmet(self, mind: Mind) -> str | None:
        since = mind.citizen.get("composed_tick", -1)
        for story in stories(mind.citizen):
            if story.tick > since and story.importance >= self.importance and getattr(story, self.form):
                return None
        return f"nothing fresh is remembered that is worthy of {'a ' * (self.form == 'poem')}{self.form}"
