"""A change: one value of one entity, before and after. Every change has an exact inverse."""

from typing import Any, NamedTuple

KIND = "kind"
POSITION = "position"
TRAITS = "traits"
FACES = "faces"  # the name of a far place that an entity perceives, and that must be able to find it
LEADS_TO = "leads_to"  # where a gate leads; routes must be able to find every gate
# Keys that no entity's state can have. Each value is null where the thing does not exist.
ENTITY = "$entity"  # {kind, position, state}: created or destroyed
TIMER = "$timer"  # {id, name, due, every, args, cause}: set, or fired or cancelled
DEFINITION = "$definition"  # {extends, state}: a kind was defined or edited; `name` is the kind's
SCATTER = "$scatter"  # {kind, count, first, area, seed}: many untouched things, in the entity named
PAINT = "$paint"  # {layer, area, patches}: a rectangle of the zone named; see `painting`
TOUCH = "$touch"  # {kind, position}: what an untouched thing was when it first changed

# Bits of `Change.inherited`: the value is its kind's (or is absent), not the entity's own.
INHERITED_BEFORE = 1
INHERITED_AFTER = 2

# Makes a named tuple from all of its fields, in a third of the time that calling its class takes.
new_tuple = tuple.__new__


class Change(NamedTuple):
    number: int
    name: str
    key: str
    before: Any
    after: Any
    inherited: int = 0

    def inverse(self) -> "Change":
        swapped = (self.inherited >> 1) | ((self.inherited & 1) << 1)
        return Change(self.number, self.name, self.key, self.after, self.before, swapped)
