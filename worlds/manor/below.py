"""Below ground: the ghoul, the brambles, the host and his book."""

from oldgrowth import (
    Act,
    Entity,
    Harm,
    Notification,
    Player,
    Refusal,
    Sound,
    Trait,
    can_reach,
    provides,
    within_reach,
)
from oldgrowth.systems.combat import Mortal
from oldgrowth.systems.fire import Burning, Flammable
from oldgrowth.systems.portals import Portal
from oldgrowth.systems.sanity import Horror

from .world import manor, world

_STEADY_HAND = 7
HINTS = (
    "Red glass hides a red key. Open the case, and look again.",
    "My ghoul has a soft hide. Let him try his claws on the mail in my wardrobe.",
    "Burn the brambles, by all means. But do not stay to watch.",
    "Nobody can sign with a shaking hand. Think of your childhood; I often do.",
)


class Guarded(Trait):
    """A room whose way east is shut for as long as `guard` is in it."""

    guard: str = ""
    warning: str = ""


@world.offer("go", Guarded)
def bar_the_way(act: Act, room: Entity) -> None:
    guard = act.find(room.guard)
    if act.roles["direction"] == "east" and guard is not None and guard.holder == room:
        raise Refusal(room.warning, seen="{Actor} {start} east, and {think} better of it.")


cellar = world.room(
    "cellar",
    at=manor,
    title="The Cellar",
    description="Racks of burst bottles line the way east. Things have been gnawed here.",
    dark=True,
    exits={"up": "hall", "east": "undercroft"},
    doors={"up": "cellar-door"},
    traits=[Guarded],
    guard="ghoul",
    warning="Something crouches in the way, and hisses. You will have to hit it.",
)


class Vengeful(Trait):
    """Answers a blow with a blow, a moment later, and goes on while its enemy is near."""

    enemy: str = ""


@world.offer("hit", Vengeful)
def take_offence(act: Act, creature: Entity) -> None:
    if creature == act.roles["foe"]:
        creature.enemy = act.actor.name
        act.intend("hit", actor=creature, foe=act.actor)


world.kind(
    "ghoul", Mortal, Vengeful, Horror, extends="creature", health=70, max_health=70, strength=14, dread=2
)
world.thing("ghoul", "ghoul", at=cellar, description="It was the butler. It still has the gloves.")
world.thing(
    "garment", "gloves", at="ghoul#worn", noun="pair of gloves", plural="pairs of gloves", covers=["hands"]
)

undercroft = world.room(
    "undercroft",
    at=manor,
    title="The Undercroft",
    description="Grey daylight leaks from a grating, onto a floor deep in dry leaves. An arch leads east.",
    exits={"west": cellar, "east": "crypt"},
    traits=[Guarded],
    guard="brambles",
    warning="The brambles are as thick as a wall, and as dry as tinder.",
)


class Tinder(Trait):
    """Burning it sets the whole room alight."""


@world.offer("burn", Tinder)
def spread(act: Act, tinder: Entity) -> None:
    if (room := tinder.holder) is not None:
        act.intend(catch_fire, actor=room)


@world.verb()
def catch_fire(act: Act) -> None:
    act.add_trait(act.actor, Burning)


world.thing(
    "fixture",
    "brambles",
    at=undercroft,
    noun="thicket of brambles",
    traits=[Flammable, Tinder],
    description="Long dead, and as dry as tinder.",
)


class Dreadful(Trait):
    """A room that shakes whoever comes into it."""


@world.on("go", Dreadful)
def chill(act: Act, room: Entity, notification: Notification) -> None:
    if (guest := notification.roles["actor"]).exists and guest.holder == room:
        act.intend(quail, actor=guest)


@world.verb()
def quail(act: Act) -> None:
    act.tell("Something in here is very glad to see you.")
    act.inflict(Harm("horror", 5), act.actor)


crypt = world.room(
    "crypt",
    at=manor,
    title="The Crypt",
    description="Nine generations of Blackthorns lie on shelves. The tenth is sitting up.",
    dark=True,
    exits={"west": undercroft},
    traits=[Dreadful],
)


class Host(Trait):
    hints_given: int = 0


@world.every(10, Host)
def mutter(act: Act, host: Entity) -> None:
    """He says nothing, and so costs the log nothing, unless somebody is at the dish."""
    dish = act.find("brass-dish")
    if dish is not None and any(act.search(can_reach(0) & provides(Player), dish)):
        hint = HINTS[host.hints_given % len(HINTS)]
        host.hints_given += 1
        act.notify("{Actor's} jaw moves.", Sound("whispering", 20, '{Actor} {whisper}, "{hint}"'), hint=hint)


world.thing(
    "creature",
    "lord-blackthorn",
    at=crypt,
    title="Lord Blackthorn",
    gender="he",
    traits=[Host, Horror],
    description="He inclines what is left of his head toward the book.",
)
world.thing(
    "chest",
    "sarcophagus",
    at=crypt,
    noun="sarcophagus",
    aliases=["coffin"],
    open=True,
    weight=900,
    description="An empty stone box, just your size.",
)


class GuestBook(Trait):
    guests: int = 0
    last_guest: str = ""

    def describe(self, entity: Entity) -> str | None:
        return (
            f"The last of its {entity.guests} names is {entity.last_guest}."
            if entity.guests
            else "It is blank."
        )


@world.verb("sign {book}", book=within_reach(GuestBook))
def sign(act: Act, book: Entity) -> None:
    """Write your name in a guest book."""
    if act.actor.get("signed"):
        raise Refusal("Once is enough, and the book knows it.")
    if act.actor.sanity < _STEADY_HAND:
        raise Refusal("Your hand shakes too much to hold the pen.", seen="{Actor} {fumble} with the pen.")
    act.actor.signed = True
    book.guests, book.last_guest = book.guests + 1, act.actor.label
    act.notify("{Actor} {sign} {their} name. Lord Blackthorn sighs, and points to the sarcophagus.")
    if (sarcophagus := act.find("sarcophagus")) is not None:
        act.add_trait(sarcophagus, Portal)
        sarcophagus.leads_to = "porch"
        sarcophagus.description = "Its floor has gone. Through it you can smell rain."
    act.tell("You are a guest of the house, and have won. There is a quick way out, if you dare enter it.")


world.thing("fixture", "guest-book", at=crypt, noun="guest book", traits=[GuestBook])
