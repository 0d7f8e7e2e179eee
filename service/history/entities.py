"""Entities as an operator asks for them: listed, found near a place, or compared between two moments."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from oldgrowth.errors import StateError
from oldgrowth.language.english import listed, suggestion
from oldgrowth.state.positions import Area, Position, parse_position
from oldgrowth.state.state import Extra, State
from oldgrowth.state.values import same
from projections.audit import folded
from service.errors import BadInput, NotFound

DEFAULT_RADIUS_M = 10.0
is_bare_point = re.compile(r"[0-9]+ ?, ?[0-9]+(?: ?, ?[0-9]+)?").fullmatch
_MAX_CHOICES = 5


def record_of(state: State, number: int) -> dict[str, Any]:
    kind, position = state.kind_of(number).name, state.position_text(number)
    return {
        "name": state.name_of(number),
        "kind": kind,
        "position": position,
        "state": state.values_of(number),
    }


def number_of(state: State, name: str) -> int:
    """By its name, or else by what people see: that in another case, or its title."""
    if number := state.find(name) or state.find(name.lower()):
        return number
    wanted = folded(name)
    called = [number for number, extra in state.extras.items() if wanted in map(folded, _names_of(extra))]
    if called:
        return state.find(only_one(name, map(state.name_of, called)))
    hint = suggestion(name, names_in(state))
    raise NotFound(
        f"there is no entity {name!r} at event {state.position}; `oldgrowth state` lists them.{hint}"
    )


def _names_of(extra: Extra) -> list[str]:
    title = extra.own.get("title")
    return [extra.name, title] if isinstance(title, str) else [extra.name]


def names_in(state: State) -> list[str]:
    """For suggestions: given names, titles and named places."""
    given = [name for number in sorted(state.given) for name in _names_of(state.extras[number])]
    return [*given, *(place.name for place in places_in(state))]


def only_one(typed: str, names: Iterable[str]) -> str:
    first, *others = sorted(set(names))
    if others:
        raise BadInput(f"{typed!r} could be {listed([first, *others[:_MAX_CHOICES]], 'or')}; say which")
    return first


class NamedPlace(NamedTuple):
    name: str
    centre: Position
    area: Area | None


def places_in(state: State) -> list[NamedPlace]:
    found = []
    for zone in sorted(state.given):
        places = state.extras[zone].own.get("places")
        for name, place in places.items() if isinstance(places, Mapping) else ():
            if isinstance(place, Mapping) and "point" in place:
                x, y = place["point"][:2]
                found.append(NamedPlace(name, Position(state.name_of(zone), (x, y, 0)), place.get("area")))
    return found


def place_called(state: State, name: str) -> NamedPlace | None:
    """A named place of open ground, unless an entity has that very name."""
    wanted = None if state.find(name) else folded(name)
    return next((place for place in places_in(state) if folded(place.name) == wanted), None)


def read_position(text: str) -> Position:
    try:
        return parse_position(text)
    except StateError as error:
        raise BadInput(str(error)) from None


def centre_of(state: State, text: str) -> Position:
    """A bare name means where that thing stands, if it stands on open ground, and otherwise inside it."""
    if place := place_called(state, text):
        return place.centre
    if is_bare_point(text):
        grounds = [n for n in sorted(state.given) if "ground" in state.values_of(n).get("traits", ())]
        if not grounds:
            raise BadInput(f"this world has no open ground for {text!r} to be on; write ZONE#{text}")
        text = only_one(text, (f"{state.name_of(zone)}#{text}" for zone in grounds))
    position = read_position(text)
    number = number_of(state, position.holder)
    position = position._replace(holder=state.name_of(number))
    while position.point is None and number:
        if state.table.point(number):
            return state.position_of(number) or position
        number = state.table.holder(number)
    return position


def select(
    state: State, name: str | None, kind: str | None, near: str | None, radius_m: float
) -> Iterator[int]:
    """The entities that match all that is given: nearest first if `near` has a point, or else by number."""
    if kind is not None and kind not in state.kinds:
        raise BadInput(f"there is no kind {kind!r} in this world.{suggestion(kind, state.kinds)}")
    mask = None if kind is None else state.kind_mask(kind)
    numbers: Iterable[int]
    if near is not None:
        centre = centre_of(state, near)
        holder, table = state.find(centre.holder), state.table
        if centre.point is None:
            numbers = table.inside(holder)
        else:
            layers = [
                table.near(holder, centre.point, radius_m, sys.maxsize, touched) for touched in (True, False)
            ]
            numbers = (number for _, number in sorted(layers[0] + layers[1]))
        if name is not None:
            numbers = {number_of(state, name)}.intersection(numbers)
    else:
        numbers = state.all_numbers(mask) if name is None else [number_of(state, name)]
    return (number for number in numbers if mask is None or mask[state.table.kind(number)])


def differences(old: State, new: State) -> Iterator[dict[str, Any]]:
    """Each entity that differs, by number. Untouched pages that are equal are passed over whole."""
    edited = {
        name for name, kind in new.kinds.items() if name in old.kinds and old.kinds[name][2:] != kind[2:]
    }
    mask = bytes(kind.name in edited for kind in new.kinds_by_id)
    same_ids = all(a.name == b.name for a, b in zip(old.kinds_by_id, new.kinds_by_id, strict=False))
    for page in sorted({*old.table.used_pages(), *new.table.used_pages()}):
        if same_ids and old.table.dump_page(page) == new.table.dump_page(page):
            numbers = {
                *new.table.numbers(page, None, True),
                *(new.table.numbers(page, mask) if edited else ()),
            }
        else:
            numbers = {*old.table.numbers(page), *new.table.numbers(page)}
        for number in sorted(numbers):
            before, after = (record_of(s, number) if s.table.kind(number) else None for s in (old, new))
            if (
                before and after and before["name"] != after["name"]
            ):  # two histories gave the number to two things
                yield _difference(before, None)
                before = None
            if not same(before, after):
                yield _difference(before, after)


def _difference(before: dict[str, Any] | None, after: dict[str, Any] | None) -> dict[str, Any]:
    change = "created" if before is None else "destroyed" if after is None else "changed"
    return {"name": (after or before or {})["name"], "change": change, "before": before, "after": after}
