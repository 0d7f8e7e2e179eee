"""Things that are harvested, places where things are kept, and making one thing out of others."""

from collections.abc import Sequence

from oldgrowth import Act, Entity, Idea, Move, Number, Refusal, System, Trait, can_see, provides, within_reach
from oldgrowth.builtin.builder_commands import check_kinds
from oldgrowth.engine.operations import count_held, tick_of
from oldgrowth.entities.slots import bare
from oldgrowth.graph.search import search
from oldgrowth.language.grammar import Slot
from oldgrowth.limits import APPROACH_M, MAX_CARRIED, MAX_JOB_AMOUNT
from oldgrowth.space.views import list_things
from oldgrowth.space.walking import approach

system = System("resources")


@system.trait
class Source(Trait):
    """Has a `stock` of what it `yields`, which gains one each `regrow_ticks` (0: never) up to `full_stock`."""

    type: str = ""
    flags: tuple[str, ...] = ()
    yields: str = ""
    stock: int = 5
    stock_tick: int = 0
    full_stock: int = 5
    regrow_ticks: int = 240

    def gained(self, act: Act, entity: Entity) -> None:
        if entity.stock < entity.full_stock:
            entity.stock_tick = act.tick

    def settle(self, act: Act, entity: Entity) -> None:
        _take(act, entity, 0)

    def check(self, entity: Entity) -> None:
        if entity.yields:
            check_kinds(entity, "yields")
        for key in ("stock", "stock_tick", "full_stock", "regrow_ticks"):
            if type(entity.get(key)) is not int or entity.get(key) < 0:
                raise Refusal("{key} must be a whole number, 0 or more.", key=key)
        if not all(isinstance(flag, str) for flag in entity.flags):
            raise Refusal("flags must be a list of words.")

    def describe(self, entity: Entity) -> str | None:
        return "There is something to harvest." if stock_of(entity) else "It has been picked clean, for now."


def stock_of(source: Entity) -> int:
    stock: int = source.stock
    if stock >= source.full_stock or not source.regrow_ticks:
        return stock
    grown: int = max(0, tick_of(source) - source.stock_tick) // source.regrow_ticks
    return min(int(source.full_stock), stock + grown)


def _take(act: Act, source: Entity, amount: int) -> None:
    stock = stock_of(source)
    is_growing = stock < source.full_stock and source.regrow_ticks
    source.stock_tick = act.tick - ((act.tick - source.stock_tick) % source.regrow_ticks if is_growing else 0)
    source.stock = stock - amount


@system.trait
class Stockpile(Trait):
    """Where citizens keep things of one `type`, or of any if it has none. It `holds` so many at most."""

    type: str = ""
    holds: int = 1_000

    def consider(self, act: Act, entity: Entity, move: Move) -> None:
        if move.destination == entity and move.source != entity and room_in(entity) <= 0:
            raise Refusal("There is no room for {moved} in {pile}.", moved=move.thing, pile=entity)


def room_in(pile: Entity) -> int:
    return int(pile.holds) - count_held(pile)


def is_of_type(thing: Entity, wanted: str) -> bool:
    """Any type will do if none is wanted."""
    own = thing.get("type")
    return not wanted or own == wanted or (isinstance(own, str) and own.casefold() == wanted.casefold())


def belongs_in(thing: Entity, pile: Entity) -> bool:
    return bool(thing.get("type")) and is_of_type(thing, pile.type)


class _Crop(Slot):
    """A source, named as itself or by what it yields."""

    _source = within_reach(Source, range_m=APPROACH_M)

    def resolve(self, actor: Idea, typed: str, verb: str) -> object:
        near = (path.target for path in search(actor, can_see(APPROACH_M) & provides(Source)))
        giving = [
            each for each in near if isinstance(each, Entity) and each.yields.replace("_", " ") == bare(typed)
        ]
        if giving:
            typed = f"#{next(filter(stock_of, giving), giving[0]).number}"
        return self._source.resolve(actor, typed, verb)

    def validate(self, actor: Idea, value: object, verb: str) -> None:
        self._source.validate(actor, value, verb)


@system.verb(
    "harvest {source}",
    "pick|gather {source}",
    source=_Crop(),
    amount=Number(1, MAX_JOB_AMOUNT),
)
def harvest(act: Act, source: Entity, amount: int = 1) -> None:
    """Gather what a bush, or the like, has to give."""
    if stock_of(source) < amount or not source.yields:
        raise Refusal("{Source} {have} nothing more to give, for now.")
    approach(act, source)
    _take(act, source, amount)
    act.notify("{Actor} {gather} {crop} from {source}.", crop=_into_hands(act, source.yields, amount))


@system.verb()
def make(act: Act, kind: str, count: int, ingredients: Sequence[Entity]) -> None:
    for used in ingredients:
        if not used.exists or used.holder != act.actor:
            raise Refusal("You are not carrying all that it takes.")
        act.destroy(used)
    act.notify("{Actor} {make} {goods}.", goods=_into_hands(act, kind, count))


def _into_hands(act: Act, kind: str, count: int) -> str:
    if count_held(act.actor) + count > MAX_CARRIED:
        raise Refusal("You can carry no more than {most} things.", most=MAX_CARRIED)
    return list_things([act.spawn(kind, act.actor) for _ in range(count)])
