"""Huts, which can be entered, locked and named. Each is three entities: itself, its door, and the room inside.

A hut is no gateway, so however many there are, no route has to think about going through them.
"""

from oldgrowth import (
    Act,
    Entity,
    NotMeant,
    Physical,
    Player,
    Position,
    Refusal,
    Solid,
    System,
    Text,
    Trait,
    within_reach,
)
from oldgrowth.systems import carpentry
from oldgrowth.systems.carpentry import Built, check_owner, spend_planks
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.fire import Flammable
from oldgrowth.toolkit import APPROACH_M, approach, capitalise, check_free, footing, look_around, secret_alias

__all__ = ["Hut", "HutPart", "system"]

system = System("huts")
system.use(carpentry.system)
system.reserve("huts_built")
MAX_HUTS_EACH = 3
MAX_HUT_NAME_CHARS = 60
_ALIASES = ("house", "cabin", "shack", "shelter", "home")
_INDOORS = "Four plank walls, an earth floor, and a roof that keeps off most of the rain."


@system.trait
class HutPart(Trait):
    """`hut`, `door` and `inside` name the three parts."""

    hut: str = ""
    door: str = ""
    inside: str = ""


@system.trait
class Hut(HutPart):
    hut_name: str = ""

    def gained(self, act: Act, entity: Entity) -> None:
        place = entity.position
        if place is None or place.point is None or place.point[1] < (step := int(entity.depth / 2) + 1):
            raise Refusal("A hut must stand on open ground.")
        doorstep = Position(place.holder, (place.point[0], place.point[1] - step, 0))
        door = act.spawn("latched_door", doorstep, lock=f"hut {entity.number}")
        exits = dict.fromkeys(("out", "south"), str(doorstep))
        inside = act.spawn("hut_inside", exits=exits, doors=dict.fromkeys(exits, door.name))
        for part in (entity, door, inside):
            part.hut, part.door, part.inside = entity.name, door.name, inside.name

    def describe(self, entity: Entity) -> str | None:
        door = entity.find(entity.door)
        state = "gone" if door is None else "open" if door.open else "locked" if door.locked else "shut"
        return f"{_board(entity)} Its door, on the south side, is {state}.".lstrip()


system.kind(
    "hut",
    Physical,
    Fixed,
    Solid,
    Flammable,
    Built,
    Hut,
    aliases=_ALIASES,
    planks=12,
    height=2.6,
    width=3,
    depth=3,
    weight=400,
    burn_ticks=20,
    description="One room, of split planks.",
    once_built="You whittle a key for it. You can enter hut, lock hut, or name hut and whatever you like.",
)
system.kind("latched_door", HutPart, extends="door", noun="door", adjectives=["low"], lock="")
system.kind(
    "hut_inside", HutPart, extends="room", title="A hut", aliases=["hut", *_ALIASES], description=_INDOORS
)


def _board(hut: Entity) -> str:
    return f'A board over the door reads, "{hut.hut_name}".' if hut.hut_name else ""


def _parts(part: Entity) -> tuple[Entity, Entity, Entity]:
    hut, door, inside = (part.find(name) if name else None for name in (part.hut, part.door, part.inside))
    if hut is None or door is None or inside is None:
        raise Refusal("Too little is left of it.")
    return hut, door, inside


def _huts_of(player: Entity) -> list[Entity]:
    return [hut for name in player.get("huts_built", ()) if (hut := player.find(name)) and hut.has(Hut)]


def _is_theirs(actor: Entity, part: Entity) -> int:
    hut = part.find(part.hut) if part.hut else None
    return (
        4 * (part == actor.holder) + 2 * (hut is not None and hut.get("owner") == actor.name) + (part == hut)
    )


_HUT = within_reach(HutPart, range_m=APPROACH_M, prefer=_is_theirs)


@system.when("siting", Player)
def limit_huts(act: Act, builder: Entity) -> None:
    if act.roles["plan"].kind == "hut" and len(_huts_of(builder)) >= MAX_HUTS_EACH:
        raise Refusal("You have {most} huts already; dismantle one first.", most=MAX_HUTS_EACH)


@system.when("build", Player)
def move_in(act: Act, builder: Entity) -> None:
    if (hut := act.roles.get("thing")) is not None and hut.has(Hut):
        builder.huts_built = [*(each.name for each in _huts_of(builder)), hut.name]
        _cut_key(act, hut)


def _cut_key(act: Act, hut: Entity) -> Entity:
    about = f"It is for the hut that {capitalise(hut.owner)} built."
    return act.spawn("key", act.actor, opens=_parts(hut)[1].lock, adjectives=["wooden"], description=about)


@system.when("weathering", Hut, role="thing")
def show_wear(act: Act, hut: Entity) -> None:
    if hut.owner:
        whose = f"{capitalise(hut.owner)}'s"
        hut.title = " ".join(filter(None, [whose, hut.condition, "hut"]))
        if inside := act.find(hut.inside):
            inside.title = f"{whose} hut"


@system.verb("enter {hut}", "go|walk|step|get in|into|inside|through {hut}", hut=_HUT)
def enter_hut(act: Act, hut: Entity) -> None:
    """Go into a hut, unless it is locked."""
    hut, door, inside = _parts(hut)
    if act.actor.holder == inside:
        raise Refusal("You are inside already. Type out to leave.")
    check_free(act)
    act.involve(hut=hut)
    approach(act, hut)
    if door.locked and not door.open:
        if not any(held.get("opens") == door.lock for held in act.actor.contents):
            raise Refusal("{Hut} {be} locked.", seen="{Actor} {rattle} the door of {hut}, but it is locked.")
        door.locked = False
        act.tell("You unlock the door.")
    door.open = True
    act.notify("{Actor} {go} into {hut}.", unless=[act.actor])
    act.move(act.actor, inside)
    act.happen("displacement", thing=act.actor)
    act.notify("{Actor} {come} in.", unless=[act.actor])
    look_around(act)


def lift_the_latch(act: Act, part: Entity) -> None:
    """Nobody can be locked in."""
    is_leaving = part == act.actor.holder and act.roles.get("direction", "out") in part.exits
    if is_leaving and (door := act.find(part.door)) is not None and not door.open:
        door.open, door.locked = True, False
        act.notify("{Actor} {lift} the latch, and {open} the door.")


for _verb in ("go", "go_to"):
    system.offer(_verb, HutPart)(lift_the_latch)


def _work_the_door(verb: str, words: str, about: str) -> None:
    def rule(act: Act, hut: Entity) -> None:
        door = _parts(hut)[1]
        approach(act, door)
        if verb == "lock" and door.open:
            act.intend("close", thing=door)
        act.intend(verb, thing=door)

    def is_for_us(act: Act, hut: Entity) -> None:
        if hut.name == hut.door and verb != "lock":
            raise NotMeant("Try {words} door.", words=verb)

    rule.__doc__ = about
    system.verb(f"{words} {{hut}}", name=f"{verb}_hut", hut=_HUT)(rule).validate(is_for_us)


_work_the_door("lock", "lock", "Shut and lock a hut, from inside or out. You need its key.")
_work_the_door("unlock", "unlock", "Unlock a hut, with its key.")
_work_the_door("open", "open", "Open the door of a hut.")
_work_the_door("close", "close|shut", "Shut the door of a hut.")


@system.verb("name|rename|call {hut} as|to {words}", "name|rename|call {hut} {words}", hut=_HUT, words=Text())
def name_hut(act: Act, hut: Entity, words: str) -> None:
    """Put a name over the door of your hut. Anyone can then call it by that."""
    hut, _, inside = _parts(hut)
    check_owner(act, hut)
    if len(words := words.strip('"') or words) > MAX_HUT_NAME_CHARS:
        raise Refusal("The board has room for {most} letters.", most=MAX_HUT_NAME_CHARS)
    hut.hut_name, hut.aliases = act.keep(words), [*_ALIASES, secret_alias(words)]
    inside.description = f"{_INDOORS} {_board(hut)}"
    act.notify('{Actor} {paint} a board for the door: "{words}".', words=words)


@system.verb("make|whittle key for {hut}", hut=_HUT)
def make_key(act: Act, hut: Entity) -> None:
    """Make another key to your hut, from a plank."""
    hut = _parts(hut)[0]
    check_owner(act, hut)
    spend_planks(act, 1, "A key")
    act.notify("{Actor} {whittle} {a key}.", key=_cut_key(act, hut))


@system.verb("home", "go home")
def go_home(act: Act) -> None:
    """Walk to the door of your newest hut."""
    if not (huts := _huts_of(act.actor)):
        raise Refusal("You have no hut yet. Type help building.")
    hut, _, inside = _parts(huts[-1])
    if act.actor.holder == inside:
        raise Refusal("You are at home.")
    act.intend("go_to", goal=hut)


@system.when("destruction", Hut, role="thing")
def fall_in(act: Act, hut: Entity) -> None:
    """Whoever and whatever was inside is left where it stood."""
    if hut.inside and (inside := act.find(hut.inside)) is not None:
        for thing in inside.contents:
            act.move(thing, footing(hut), force=True)
            if thing.has(Player):
                act.tell("The hut comes down about your ears, and you are in the open.", to=thing)
        act.destroy(inside)
    if hut.door and (door := act.find(hut.door)) is not None:
        act.destroy(door)


for _deed in ("knock on", "open", "unlock", "lock"):  # its door may be round the other side
    system.synonym(f"{_deed} door", f"{_deed} hut")
    system.synonym(f"{_deed} the door", f"{_deed} hut")
system.synonym("knock", "knock on hut")
system.synonym("make|whittle|craft key", "make key for hut")
system.synonym("make|whittle|craft a|another key", "make key for hut")
system.synonym("go|walk|return to hut|house|home", "home")
system.synonym("go|walk|return to my hut|house", "home")
system.help_page(
    "building|huts|hut|house",
    verbs=["enter_hut", "lock_hut", "unlock_hut", "open_hut", "close_hut", "name_hut", "make_key", "go_home"],
)
