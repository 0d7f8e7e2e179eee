"""Needs, from 0 to 100. Each is a value, the tick at which it had that value, and a rate: none costs a tick."""

from oldgrowth import Entity, days
from oldgrowth.engine.operations import tick_of

DIRE = 100
_DAY = days(1)


def need_of(citizen: Entity, name: str) -> int:
    elapsed = tick_of(citizen) - citizen.get(f"{name}_tick", 0)
    return max(0, min(DIRE, int(citizen.get(name, 0) + citizen.get("needs").get(name, 0) * elapsed // _DAY)))


def change_need(citizen: Entity, name: str, amount: int) -> None:
    setattr(citizen, name, max(0, min(DIRE, need_of(citizen, name) + amount)))
    setattr(citizen, f"{name}_tick", tick_of(citizen))
