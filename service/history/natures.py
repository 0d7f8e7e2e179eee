"""What sort of thing a name stands for, told from state alone, whether or not the thing still exists."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from oldgrowth.log.events import COMMAND, INPUT, Event
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.undo import KEY_OF_THE_LIVING
from service.history.trail import Trail

_PLACES = frozenset({"room", "zone", "ground", "tiles"})


class Natures:
    def __init__(self, trail: Trail) -> None:
        self._trail, self._state = trail, trail.world()
        self.is_living = cache(self._is_living)
        self.is_player = cache(self._is_player)

    def is_place(self, name: str) -> bool:
        return not _PLACES.isdisjoint(self._get(name, TRAITS) or ())

    def is_by_a_person(self, event: Event) -> bool:
        """And not by a citizen, an animal or nature."""
        return event.origin in (COMMAND, INPUT) or self.is_player(event.actor)

    def is_by_nature(self, event: Event) -> bool:
        return event.origin not in (COMMAND, INPUT) and not self.is_living(event.actor)

    def _is_living(self, name: str) -> bool:
        return self._get(name, KEY_OF_THE_LIVING) is not None

    def _is_player(self, name: str) -> bool:
        return "player" in (self._get(name, TRAITS) or ())

    def _get(self, name: str, key: str) -> Any:
        state = self._state
        own: Mapping[str, Any] = {}
        if number := state.numbers.get(name):
            kind, own = state.kind_of(number).name, state.extras[number].own
        elif ":" not in name and (last := next(self._trail.makings_of(name), None)):
            was = last[1].before or last[1].after
            kind, own = was["kind"], was["state"]
        else:
            kind = name.rpartition(":")[0]
        return own.get(key, state.kinds[kind].defaults.get(key) if kind in state.kinds else None)
