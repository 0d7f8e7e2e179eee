"""The people of Harrowmede, and what their jobs in `jobs/` need beyond the stock kinds and elements."""

from oldgrowth import (
    Act,
    Entity,
    Idea,
    Physical,
    Position,
    Refusal,
    Trait,
    carried,
    days,
    hours,
    within_reach,
)
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.fire import Flammable
from oldgrowth.systems.food import Drinkable
from oldgrowth.systems.forestry import Rooted
from oldgrowth.systems.jobs import Mind, Resource, Source, Step, Tag, Term, Work, element
from oldgrowth.systems.regrowth import Seedling

from .voices import VOICES
from .world import world

_SAPLING_DAYS = 60
_MEASURES = 30  # in a full cask


class Growing(Trait):
    def gained(self, act: Act, entity: Entity) -> None:
        act.after(days(_SAPLING_DAYS), grow_up, entity)


class Cask(Drinkable):
    made_from: str = ""


class Running(Trait):
    """Water that never gives out."""


world.kind("fixture", Physical, Fixed, height=1.2, weight=200)
world.kind("sapling", Physical, Fixed, Flammable, Growing, height=0.4, description="It has plans.")
world.kind("cask", Physical, Fixed, Cask, height=1, weight=150, portions=_MEASURES, quality=1)
world.kind(
    "sheaf",
    Physical,
    Flammable,
    type="grain",
    plural="sheaves",
    weight=4,
    description="Barley, tied round the middle with itself.",
)
world.kind(
    "loaf",
    extends="food",
    plural="loaves",
    aliases=["bread"],
    portions=4,
    nourishment=55,
    description="Good for four meals, or for one wall.",
)
world.kind(
    "carp",
    extends="food",
    plural="carp",
    aliases=["fish"],
    portions=2,
    nourishment=60,
    description="Smoked, and still looking offended.",
)
world.kind(
    "barley_strip",
    Physical,
    Fixed,
    Source,
    noun="strip of barley",
    plural="strips of barley",
    height=0.4,
    type="plant",
    flags=["BARLEY"],
    yields="sheaf",
    stock=4,
    full_stock=4,
    regrow_ticks=days(2),
    description="It belongs to the town, and anybody may harvest it.",
)
world.kind(
    "stew_pond",
    Physical,
    Fixed,
    Source,
    height=0,
    type="water",
    flags=["FISH"],
    yields="carp",
    regrow_ticks=days(1) // 2,
    description="The carp in it are old, and have heard it all before.",
)


@world.timer()
def grow_up(act: Act, sapling: Entity) -> None:
    act.notify("{Sapling} {be} a tree now, by anybody's reckoning.", sapling=sapling)
    act.become(sapling, "tree")


@world.verb("plant sapling by|beside {stump}", "replant {stump}", stump=within_reach(Rooted))
def plant(act: Act, stump: Entity) -> None:
    """Set a sapling beside a stump."""
    place = stump.place
    if place is None or place.point is None:
        raise Refusal("Nothing would take root here.")
    if stump.has(Seedling) or stump.get("replanted"):
        raise Refusal("One is growing there already.")
    stump.replanted = True
    x, y, _ = place.point
    act.involve(sapling=act.spawn("sapling", Position(place.holder, (x, y + 1, 0))))
    act.notify("{Actor} {plant} a sapling beside {stump}.")


@world.verb("distil {mash} into {cask}", mash=carried(), cask=within_reach(Cask))
def distil(act: Act, mash: Entity, cask: Entity) -> None:
    """Fill a cask: berries make gin, and a sheaf whisky."""
    if mash.kind != cask.made_from:
        raise Refusal("What is in {cask} is not made from {a mash}.")
    act.notify("{Actor} {turn} {mash} into something that strips paint, and {fill} {cask} with it.")
    act.destroy(mash)
    cask.portions = _MEASURES


@world.verb("drink|sip from {source}", "drink|sip {source}", source=within_reach(Running))
def drink_water(act: Act, source: Entity) -> None:
    """Drink from a pump."""
    act.notify("{Actor} {drink} from {source}, and {shudder}. It tastes of iron, and of history.")


world.synonym("drink water", "drink from pump")
world.synonym("pump water", "drink from pump")
world.synonym("fish", "harvest carp")
world.hint("fish", "The only fish worth the trouble are in the Kitchen Garden, in town.")
world.hint("pick|gather berries", "There are brambles west of the gate: go to bush.")
world.synonym("plant", "replant stump")
world.synonym("plant tree|sapling|seed", "replant stump")
world.synonym("plant a tree|sapling", "replant stump")
world.help_page("woodcraft", verbs=["plant"])
world.help_page("body", verbs=["drink_water"])
world.help_page("town", verbs=["distil"])


@element(world)
class RequiresBareStump(Resource):
    def could_be(self, sort: Idea) -> bool:
        return sort.has(Rooted) and not sort.has(Seedling)

    def fits(self, thing: Entity, mind: Mind) -> bool:
        return not thing.get("replanted")


@element(world)
class RequiresLowCask(Resource):
    made_from: str

    def could_be(self, sort: Idea) -> bool:
        return sort.has(Cask)

    def fits(self, thing: Entity, mind: Mind) -> bool:
        return bool(thing.made_from == self.made_from and thing.portions < _MEASURES // 3)


@element(world)
class Shortage(Term):
    """From 0 for a full stockpile to 1 for an empty one."""

    tag: Tag

    def value(self, mind: Mind, thing: Entity | None) -> float:
        return 1 - len(thing.contents) / max(1, thing.holds) if thing else 0


@element(world)
class SendToTheCapital(Step):
    """The oldest thing in a stockpile leaves the world."""

    tag: Tag

    def advance(self, work: Work) -> None:
        for oldest in work.thing(self.tag).contents[:1]:
            work.act.notify("{Actor} {wrap} {a piece} for the carrier to take to the capital.", piece=oldest)
            work.act.destroy(oldest)


def _citizen(title: str, at: str, personality: str, hunger: int, *jobs: str) -> str:
    return world.thing(
        "citizen",
        title.split()[0].lower(),
        at=at,
        title=title,
        personality=personality,
        **VOICES[title.split()[0].lower()],
        hunger=hunger,
        patience_ticks=hours(2),
        jobs=[*jobs, "Ring the Bell", "Throw a Party"],
    )


_WOODCRAFT = "Cut Timber", "Fell a Tree", "Plant a Sapling"
_citizen("Osric Thrupp", "timber-yard", "brave whisky quarrelsome", 10, *_WOODCRAFT)
_citizen("Wilmot Sprake", "timber-yard", "strong carp romantic", 30, *_WOODCRAFT, "Reap Barley")
_citizen("Hester Crumb", "bakehouse", "quarrelsome loaf gin", 5, "Bake Bread")
_citizen("Barnaby Dough", "bakehouse", "lazy gin gardener", 45, "Bake Bread", "Reap Barley")
_citizen("Tansy Pickerel", "square", "berries superstitious gin", 20, "Pick Berries", "Reap Barley")
_citizen("Dunstan Mole", "square", "gardener loaf strong", 35, "Pick Berries", "Plant a Sapling")
_citizen("Ezra Tench", "garden", "lazy carp whisky superstitious", 15, "Catch Carp")
_citizen("Marigold Sloe", "taproom", "gin romantic berries", 25, "Distil Gin", "Distil Whisky", "Catch Carp")
_citizen(
    "Peregrine Blott",
    "institute",
    "lazy romantic whisky",
    40,
    "Write a Poem",
    "Thin the Shelf",
    "Meet the Carrier",
)
_citizen("Lavinia Daub", "institute", "berries quarrelsome", 0, "Make Art", "Thin the Gallery")
_citizen("Gudrun Pike", "gatehouse", "brave strong carp", 20, "Walk the Rounds", "Pick Berries")
_citizen(
    "Aldous Pomfret", "square", "pompous whisky loaf", 30, "Make a Speech", "Write a Poem", "Meet the Carrier"
)

for _woodcutter in ("osric", "wilmot"):
    world.thing("axe", f"{_woodcutter}s-axe", at=_woodcutter)
