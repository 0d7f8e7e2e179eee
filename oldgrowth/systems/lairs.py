"""Creatures that are replenished. Each birth is an event, and a new creature: nothing is reset."""

from oldgrowth import Act, Entity, Place, System, Trait, hours
from oldgrowth.toolkit import check_kinds, check_whole_numbers, footing

__all__ = ["Lair", "system"]

system = System("lairs")
system.reserve("brood", "next_birth")
MAX_BROOD = 100
_LOOK_TICKS = 10


@system.trait
class Lair(Trait):
    """Keeps up to `brood_size` of the kind that it `breeds`, with `birth_ticks` between a loss and the next birth."""

    breeds: str = ""
    brood_size: int = 1
    birth_ticks: int = hours(6)
    brood: tuple[str, ...] = ()
    next_birth: int = -1  # a tick; 0 while none is missing, and -1 until its first brood

    def check(self, entity: Entity) -> None:
        if entity.breeds:
            check_kinds(entity, "breeds")
        check_whole_numbers(entity, "brood_size", most=MAX_BROOD)

    def gained(self, act: Act, entity: Entity) -> None:
        self.check(entity)
        if entity.breeds:
            breed(act, entity)


def breed(act: Act, lair: Entity) -> None:
    brood = [name for name in lair.brood if (young := act.find(name)) and young.kind == lair.breeds]
    missing = lair.brood_size - len(brood) if lair.breeds else 0
    if missing <= 0:
        lair.next_birth = min(0, lair.next_birth)
    elif lair.next_birth == 0:
        lair.next_birth = act.tick + int(lair.birth_ticks)
    elif act.tick >= lair.next_birth:
        for _ in range(missing if lair.next_birth < 0 else 1):
            young = act.spawn(lair.breeds, lair if lair.has(Place) else footing(lair))
            brood.append(young.name)
            act.notify("{A young} {appear}.", source=young, unless=[act.actor], young=young)
        lair.brood = brood
        lair.next_birth = act.tick + int(lair.birth_ticks) if len(brood) < lair.brood_size else 0


system.every(_LOOK_TICKS, Lair)(breed)
