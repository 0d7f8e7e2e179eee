"""Wounds close with time. Only the wounded have a timer, so the healthy cost nothing."""

from oldgrowth import Act, Entity, Harm, Refusal, System, Trait, hours
from oldgrowth.toolkit import is_set

__all__ = ["Healing", "system"]

system = System("healing")
_WOUNDING = ("blow", "heat")
_SHARES = 10


@system.trait
class Healing(Trait):
    """Regains a tenth of its `max_health` every `heal_ticks`. With 0 it never heals."""

    heal_ticks: int = hours(1)

    def gained(self, act: Act, entity: Entity) -> None:
        if _is_hurt(entity):
            _wait_to_heal(act, entity)

    def lost(self, act: Act, entity: Entity) -> None:
        act.cancel(heal, entity)

    def check(self, entity: Entity) -> None:
        if entity.heal_ticks < 0:
            raise Refusal("heal_ticks cannot be negative.")

    def suffer(self, act: Act, entity: Entity, harm: Harm) -> None:
        if harm.amount > 0 and harm.nature in _WOUNDING:  # `Mortal` may not have taken its toll yet
            _wait_to_heal(act, entity)


@system.timer()
def heal(act: Act, wounded: Entity) -> None:
    if not (_is_hurt(wounded) and wounded.heal_ticks):
        return
    act.inflict(Harm("blow", -max(1, int(wounded.max_health) // _SHARES)), wounded)
    if _is_hurt(wounded):
        _wait_to_heal(act, wounded)
    else:
        act.tell("Your wounds have healed.", to=wounded)


def _is_hurt(entity: Entity) -> bool:
    return bool(entity.get("health", 0) < entity.get("max_health", 0))


def _wait_to_heal(act: Act, entity: Entity) -> None:
    if entity.heal_ticks and not is_set(heal, entity):
        act.after(max(1, int(entity.heal_ticks)), heal, entity)
