"""From what is in a living world, back to declarations."""

import json
import keyword
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.scope import Scope
from oldgrowth.limits import MAX_DUMPED
from oldgrowth.log.kept import events_in
from oldgrowth.rules.records import Reservation
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.traits import Place, Player
from oldgrowth.space.ground import Ground, Tiles
from oldgrowth.space.places import Room
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.painting import CEILING, GROUND
from oldgrowth.state.positions import EVERYWHERE
from oldgrowth.state.state import ADMIN_NUMBER, State
from oldgrowth.state.values import same

_LINE_CHARS = 106
_OF_A_MAP = ("columns", "rows", "places", "warps", "drawn", "mended")
_WAYS = ("exits", "doors")


class Dump:
    """What is named, all that it holds, and whatever those refer to that no file declares."""

    def __init__(
        self, state: State, rulebook: Rulebook, numbers: Sequence[int], only_new: bool = False
    ) -> None:
        self._only_new = only_new
        self._state, self._scope = state, Scope(state, rulebook)
        self._specs = {each.key: each.spec for each in rulebook.declarations if each.spec}
        self._reserved = {rule.key for rule, _ in rulebook.declared(Reservation)}
        self._calls: list[str] = []
        self._done: dict[str, Entity] = {}
        self.notes: list[str] = []
        self._queue = [Entity(self._scope, number) for number in numbers]
        for thing in self._queue:  # it grows
            self._add(thing)
        self._add_ways_in()
        self.notes = list(dict.fromkeys(self.notes))
        body = "\n".join(f"    {line}" for call in self._calls or ["pass"] for line in call.split("\n"))
        self.code = f"from .world import world\n\nwith world.as_built():\n{body}\n"

    def _add(self, thing: Entity) -> None:
        if thing.name in self._done:
            return
        if thing.has(Player) or thing.number == ADMIN_NUMBER:
            self.notes.append(f"{thing.name} is left out, since a player is not declared.")
        elif ":" in thing.name:
            self._add_alike([thing])
        elif self._only_new and thing.name in self._specs:
            self._add_contents(thing)
        else:
            self._done[thing.name] = thing
            self._declare(thing)
            self._add_contents(thing)

    def _declare(self, thing: Entity) -> None:
        values, at = self._values(thing), thing.position and str(thing.position)
        options: dict[str, Any] = {"at": at} if at else {}
        if thing.kind in ("ground", "tiles") and at is None:
            call, first = thing.kind, [thing.name]
        elif thing.has(Room) or (thing.has(Place) and at is None):
            call, first = "room" if thing.has(Room) else "zone", [thing.name]
            options |= {} if thing.kind == call else {"kind": thing.kind}
        else:
            call, first = "thing", [thing.kind, thing.name]
        of_kind = self._state.kind_of(thing.number).defaults[TRAITS]
        if added := [name for name in thing.traits if name not in of_kind]:
            options["traits"] = added
        if lost := [name for name in of_kind if name not in thing.traits]:
            self.notes.append(
                f"{thing.name} has lost the trait {lost[0]}, which no declaration can say; give it a kind of its own."
            )
        places = values.pop("places", {}) if thing.has(Ground) else {}
        self._call(call, first, options | values)
        self._need(
            at, *(target for key in _WAYS if call == "room" for target in values.get(key, {}).values())
        )
        if thing.has(Ground) and not thing.has(Tiles):
            self._add_ground(thing, places)

    def _values(self, thing: Entity) -> dict[str, Any]:
        left_out = {TRAITS, *self._reserved, *(_OF_A_MAP if thing.has(Tiles) else ())}
        own = self._state.own_values(thing.number)
        if timers := [timer.name for timer in self._state.timers_of(thing.number) if not timer.every]:
            self.notes.append(
                f"{thing.name} has the timer {timers[0]} set, which a new world would start afresh or not at all."
            )
        values = {key: value for key, value in own.items() if key not in left_out and not key.startswith("_")}
        for key in [key for key, value in values.items() if events_in([_literal(value)])]:
            self.notes.append(
                f"The {key} of {thing.name} is left out, since it has words that a player left."
            )
            del values[key]
        return dict(sorted(values.items(), key=lambda item: (item[0] != "title", item[0] in _WAYS)))

    def _need(self, *positions: str | None) -> None:
        for name in (position.partition("#")[0] for position in positions if position):
            if name not in self._specs and (number := self._state.find(name)):
                self._queue.append(Entity(self._scope, number))

    def _add_contents(self, holder: Entity) -> None:
        table, number = self._state.table, holder.number
        placed = table.within(number, *EVERYWHERE, MAX_DUMPED, True)
        held = [Entity(self._scope, each) for each in (*table.inside(number), *(placed or ()))]
        if rest := table.load(number) - len(held):
            self.notes.append(
                f"{rest:,} things in {holder.name} are left out: they were scattered, or are too many."
            )
        self._queue += [thing for thing in held if ":" not in thing.name and not thing.has(Player)]
        self._add_alike(thing for thing in held if ":" in thing.name)

    def _add_alike(self, things: Iterable[Entity]) -> None:
        groups: dict[str, list[Entity]] = {}
        for thing in things:
            holder = thing.holder
            if holder is None or ":" in holder.name or holder.has(Player):
                self.notes.append(
                    f"{thing.name} is left out, since what holds it has no name of its own, or is a player."
                )
            elif self._done.setdefault(thing.name, thing) is thing:
                groups.setdefault(
                    _literal([thing.kind, str(thing.position), self._values(thing)]), []
                ).append(thing)
                if count := self._state.table.load(thing.number):
                    self.notes.append(
                        f"The {count:,} in {thing.name} are left out, since it has no name of its own."
                    )
        made = {(spec["kind"], spec["at"]) for spec in self._specs.values() if spec["sort"] == "things"}
        for first, *others in groups.values():
            at, values = str(first.position), self._values(first)
            if self._only_new and (first.kind, at) in made:
                continue
            self._call(
                "things",
                [first.kind, self._key_for(first.kind, at, values), len(others) + 1],
                {"at": at, **values},
            )
            self._need(at)

    def _key_for(self, kind: str, at: str, values: Mapping[str, Any]) -> str:
        """That of the declaration that made them, if there is one."""
        for key, spec in self._specs.items():
            if spec["sort"] == "things" and same(
                [spec["kind"], spec["at"], spec["state"]], [kind, at, values]
            ):
                return key.partition(":")[2]
        keys = (
            f"{kind} in {at}{f' {count}' if count > 1 else ''}" for count in range(1, len(self._specs) + 2)
        )
        key = next(key for key in keys if f"things:{key}" not in self._specs)
        self._specs[f"things:{key}"] = {"sort": "dumped"}
        return key

    def _add_ground(self, zone: Entity, places: Mapping[str, Any]) -> None:
        def corners(area: Sequence[int]) -> tuple[str, str]:
            return f"{zone.name}#{area[0]},{area[1]}", f"{zone.name}#{area[2]},{area[3]}"

        for name, place in places.items():
            options = {
                "at": corners(place["point"] * 2)[0],
                "over": "area" in place and corners(place["area"]),
            }
            options |= {key: place.get(key) for key in ("description", "scenery")}
            self._call("place", [name], {key: value for key, value in options.items() if value})
        painting = self._state.paintings.get(zone.number)
        patches = [
            patch
            for layer in (GROUND, CEILING)
            if painting
            for patch in painting.stroke_over(layer, EVERYWHERE)["patches"]
        ]
        for *area, paint in _joined(patches):
            over = corners(area)
            self._call("paint", [paint, f"{paint} from {over[0]}"], {"over": over})

    def _add_ways_in(self) -> None:
        """The exits that lead here from declared rooms, and that their files do not have."""
        for name in [
            name for name, spec in self._specs.items() if spec["sort"] == "entity" and name not in self._done
        ]:
            room = Entity(self._scope, number) if (number := self._state.find(name)) else None
            if room is not None and room.has(Room):
                ways = {
                    way: to
                    for way, to in room.exits.items()
                    if to.partition("#")[0] in self._done
                    and self._specs.get(f"exit:{name}:{way}", {}).get("to") != to
                }
                if ways:
                    self._call(
                        "room",
                        [name],
                        {**({} if room.kind == "room" else {"kind": room.kind}), "exits": ways},
                    )

    def _call(self, name: str, first: Sequence[object], options: Mapping[str, Any]) -> None:
        odd = {key: value for key, value in options.items() if keyword.iskeyword(key) or not key.isascii()}
        parts = [
            *map(_literal, first),
            *(f"{key}={_literal(value)}" for key, value in options.items() if key not in odd),
        ]
        parts += [f"**{_literal(odd)}"] if odd else []
        line = f"world.{name}({', '.join(parts)})"
        self._calls.append(
            line
            if len(line) <= _LINE_CHARS
            else "\n".join([f"world.{name}(", *(f"    {part}," for part in parts), ")"])
        )


def _joined(patches: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """A quadtree keeps a rectangle as many squares. This joins those that share a whole side, until none do."""
    rectangles, count = [list(patch) for patch in patches], None
    while count != len(rectangles):
        count = len(rectangles)
        for low, high, across in ((0, 2, (1, 3)), (1, 3, (0, 2))):
            ends: dict[tuple[Any, ...], list[Any]] = {}
            for each in sorted(rectangles, key=lambda each: each[low]):
                band = each[4], each[across[0]], each[across[1]]
                before = ends.pop((*band, each[low] - 1), each)
                before[high] = each[high]
                ends[*band, each[high]] = before
            rectangles = list(ends.values())
    return sorted(rectangles)


def _literal(value: object) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(each)}" for key, each in value.items()) + "}"
    return "[" + ", ".join(map(_literal, value)) + "]" if isinstance(value, list | tuple) else repr(value)
