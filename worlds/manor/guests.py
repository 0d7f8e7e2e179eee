"""The host's attentions, and what is left for a later guest in a house that is never put straight.

Each who signs the book leaves a wax doll of themselves, hidden somewhere, for the next to find.
"""

from oldgrowth import (
    Act,
    Entity,
    Idea,
    Physical,
    Player,
    Refusal,
    Sound,
    Trait,
    carried,
    in_sight,
    within_reach,
)
from oldgrowth.systems.light import Lamp
from oldgrowth.toolkit import Detail, at_hand, counted, listed

from .below import HINTS, GuestBook, Host
from .world import world

# Each hiding place, as a room and a part of its scenery, with the host's riddle for it.
_HIDING_PLACES = (
    ("bedroom", "bed", "lies where I never do"),
    ("cellar", "racks", "has taken to drink"),
    ("larder", "coal chute", "came in with the fuel"),
    ("parlour", "dust", "is under what we all come to"),
    ("crypt", "shelves", "has moved in with the family"),
    ("observatory", "telescope", "stands in for something that I gave up"),
)
_NAMES_SHOWN = 5


class WaxDoll(Trait):
    guest: str = ""


world.kind("doll", Physical, WaxDoll, adjectives=["wax"], weight=0.2, height=0.2)


def _hidden(act: Act) -> tuple[Entity, str, tuple[str, str, str]] | None:
    """The book, whose doll is hidden, and where."""
    book = act.find("guest-book")
    if book is None or not book.get("hidden_doll"):
        return None
    return book, book.hidden_doll, _HIDING_PLACES[book.guests % len(_HIDING_PLACES)]


def _advice(act: Act, guest: Entity) -> str:
    if (hidden := _hidden(act)) and hidden[1] != guest.label:
        return (
            f"{hidden[1]} was here before you, and left something in wax. It {hidden[2][2]}. Search for it."
        )
    return "You have signed. Do come again." if guest.get("signed") else HINTS[act.tick % len(HINTS)]


@world.when("sign", GuestBook, role="book")
def hide_a_doll(act: Act, book: Entity) -> None:
    book.hidden_doll = act.actor.label
    if invitation := act.find("invitation"):
        invitation.description = invitation.description.partition(" There is a postscript")[0] + (
            " There is a postscript: 'A guest has been mislaid, in wax. Listen at the dish, and search.'"
        )


@world.when("listen_around", Player)
def overhear(act: Act, guest: Entity) -> None:
    if guest.place and guest.place.holder == "observatory" and act.find("lord-blackthorn"):
        act.tell('It says, "{advice}"', advice=_advice(act, guest))


@world.when("go", Player)
def mention_the_light(act: Act, guest: Entity) -> None:
    lamps, room = at_hand(act, Lamp), guest.holder
    if lamps and room is not None and room.get("dark") and not any(lamp.lit for lamp in lamps):
        act.tell("{Lamp} that you carry {be} not lit. You can light it.", lamp=lamps[0])


@world.verb("talk|speak to|with {host}", "ask|greet {host}", host=within_reach(Host))
def talk_to_host(act: Act, host: Entity) -> None:
    """Pay your respects."""
    act.notify("{Actor} {pay} {their} respects to {host}.", unless=[act.actor])
    act.tell('{Host} {whisper}, "{advice}"', advice=_advice(act, act.actor))


@world.verb("search {spot}", "look|l under|behind {spot}", spot=in_sight())
def search_for_doll(act: Act, spot: Idea) -> None:
    """Feel about in something."""
    hidden, guest = _hidden(act), act.actor
    here = (guest.place and guest.place.holder, spot.label)
    if hidden is None or not isinstance(spot, Detail) or here != hidden[2][:2] or hidden[1] == guest.label:
        return act.tell("You search {spot}, and find only what you can see.")
    book, name, _ = hidden
    book.hidden_doll = ""
    about = f"It has the face of {name}, and a look of wanting to be put in the peepshow."
    doll = act.spawn("doll", guest, guest=name, description=about)
    return act.notify("{Actor} {search} {spot}, and {find} {a doll}.", doll=doll)


@world.verb("put|post {doll} in|into|through peepshow|slot|box", doll=carried(WaxDoll))
def lodge_doll(act: Act, doll: Entity) -> None:
    """Give a wax doll to the peepshow."""
    diorama, guest = act.find("diorama"), act.actor
    if diorama is None or diorama.place != guest.place:
        raise Refusal("The peepshow is in the parlour.")
    diorama.lodgers = lodgers = [*diorama.get("lodgers", ()), f"{doll.guest}, found by {guest.label}"][
        -_NAMES_SHOWN:
    ]
    diorama.description = diorama.description.partition(" Watching them")[0] + (
        f" Watching them, {counted(len(lodgers), 'wax guest', 'wax guests')}: {listed(lodgers)}."
    )
    act.notify(
        "{Actor} {post} {doll} through the slot. Inside, clockwork stirs, and something very small applauds."
    )
    act.destroy(doll)
    act.tell("You are a friend of the house, and the diorama will say so.")


@world.verb("ring|pull bell|rope", "ring|pull the bell", "pull bell pull", "ring")
def ring_for_service(act: Act) -> None:
    """Ring in the hall, if earlier guests have carried off the lights or the key."""
    guest, door = act.actor, act.find("cellar-door")
    hall = act.find("hall")
    if hall is None or guest.holder != hall:
        raise Refusal("The bell pull is in the hall.")
    act.notify("{Actor} {pull} the bell. Far below, it jangles.", Sound("a bell", 80))
    is_served = False
    if not at_hand(act, Lamp) and not any(thing.has(Lamp) for thing in hall.contents):
        act.notify("{A torch} {roll} down the stair.", torch=act.spawn("torch", hall, lit=False))
        is_served = True
    key, case = act.find("cellar-key"), act.find("ruby-case")
    if door is not None and door.locked and (key is None or key.holder not in (guest, case, hall)):
        door.locked, is_served = False, True
        act.notify("There is a long pause, and then a click from the cellar door.")
    if not is_served:
        act.tell("Nobody comes. The house thinks that you can find a light, and a way down, by yourself.")


world.synonym("talk|speak", "talk to blackthorn")
world.synonym("ask {host} about {topic}", "talk to {host}")
world.hint(
    "talk|speak to|with host|blackthorn", "He is in the crypt. You can overhear him from the observatory."
)
