"""Opening, shutting and locking: doors, lids, and anything else with the key `open`."""

from oldgrowth import (
    EXIT,
    HEAT,
    LIGHT,
    PASSAGE,
    REACH,
    SIGHT,
    Act,
    Annotation,
    Entity,
    Link,
    Path,
    Refusal,
    Retriever,
    Room,
    Sound,
    System,
    Trait,
    carried,
    within_reach,
)
from oldgrowth.toolkit import Arguments, at_hand, builder_command, entity_named

__all__ = ["Door", "Key", "Lockable", "Openable", "system"]

system = System("doors")


@system.trait
class Openable(Trait):
    open: bool = True

    def describe(self, entity: Entity) -> str | None:
        return "It is open." if entity.open else "It is shut."


@system.trait
class Lockable(Trait):
    """It takes any key that `opens` its `lock`."""

    locked: bool = False
    lock: str = "common"


@system.trait
class Key(Trait):
    opens: str = "common"


class Barred(Annotation):
    blocks = REACH | PASSAGE | SIGHT | LIGHT | HEAT
    damping_db = 18
    reason = "{Barrier} {be} shut."


@system.trait
class Door(Trait):
    """It stands in one room, and in the exit of each room that names it in `doors`."""

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        return (
            Barred(entity)
            if link.via is entity and link.relation == EXIT and not entity.get("open")
            else None
        )


@system.verb(
    "open {thing}", thing=within_reach(Openable, prefer=lambda actor, thing: not thing.open), name="open"
)
def open_(act: Act, thing: Entity) -> None:
    """Open a door or a lid."""
    if thing.open:
        raise Refusal("{Thing} {be} open already.")
    thing.open = True
    act.notify("{Actor} {open} {thing}.")
    _tell_far_side(act, thing, "{Thing} {swing} open.")


@system.offer("open", Lockable)
def stay_locked(act: Act, lockable: Entity) -> None:
    if lockable == act.roles["thing"] and lockable.locked and not lockable.open:
        raise Refusal("{Thing} {be} locked.", seen="{Actor} {rattle} {thing}, but it is locked.")


@system.verb("close|shut {thing}", thing=within_reach(Openable, prefer=lambda actor, thing: thing.open))
def close(act: Act, thing: Entity) -> None:
    """Shut a door or a lid."""
    if not thing.open:
        raise Refusal("{Thing} {be} shut already.")
    act.notify("{Actor} {shut} {thing}.")
    thing.open = False
    _tell_far_side(act, thing, "{Thing} {swing} shut.")


@system.verb(
    "lock {thing}",
    "lock {thing} with {key}",
    thing=within_reach(Lockable, prefer=lambda actor, thing: not thing.locked),
    key=carried(Key),
)
def lock(act: Act, thing: Entity, key: Entity | None = None) -> None:
    """Lock something, with a key that fits."""
    if thing.locked or thing.get("open"):
        raise Refusal("{Thing} {be} locked already." if thing.locked else "You must shut {thing} first.")
    _turn(act, thing, key)


@system.verb(
    "unlock {thing}",
    "unlock {thing} with {key}",
    thing=within_reach(Lockable, prefer=lambda actor, thing: thing.locked),
    key=carried(Key),
)
def unlock(act: Act, thing: Entity, key: Entity | None = None) -> None:
    """Unlock something, with a key that fits."""
    if not thing.locked:
        raise Refusal("{Thing} {be} not locked.")
    _turn(act, thing, key)


def _turn(act: Act, thing: Entity, key: Entity | None) -> None:
    fitting = [held for held in ([key] if key else at_hand(act, Key)) if held.opens == thing.lock]
    if not fitting:
        raise Refusal("{Key} {do} not fit." if key else "You have no key that fits {thing}.")
    act.involve(key=fitting[0])
    thing.locked = not thing.locked
    deed = "{Actor} {lock} {thing} with {key}." if thing.locked else "{Actor} {unlock} {thing} with {key}."
    act.notify(deed, Sound("a key turning", 40))


def _tell_far_side(act: Act, door: Entity, template: str) -> None:
    home, here = door.holder, act.actor.place
    if home is None or here is None or not door.has(Door):
        return
    beyond = [
        door.find(home.exits.get(way, "")) for way, name in home.get("doors", {}).items() if name == door.name
    ]
    for room in (home, *beyond):
        if room is not None and room.name != here.holder:
            act.notify(template, source=room, unless=[act.actor])


@builder_command(system, "@hang DOOR DIRECTION")
def hang(act: Act, arguments: Arguments) -> None:
    """Hang a door in an exit of the room where it stands, and in the way back."""
    door, way = entity_named(act, arguments.word()), arguments.direction()
    arguments.end()
    room = door.holder
    if not door.has(Door) or room is None or not room.has(Room) or way not in room.exits:
        raise Refusal("{name} must be a door, in a room with an exit {way}.", name=door.name, way=way)
    room.doors = {**room.doors, way: door.name}
    if (far := act.find(room.exits[way])) is not None and far.has(Room):
        far.doors = {
            **far.doors,
            **{back: door.name for back, target in far.exits.items() if target == room.name},
        }
    act.tell("Hung {name} in the exit {way}.", name=door.name, way=way)
