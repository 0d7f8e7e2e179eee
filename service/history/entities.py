"""Entities as an operator asks for them: listed, found near a place, or compared between two moments."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from oldgrowth.errors import StateError
from oldgrowth.language.english import suggestion
from oldgrowth.state.positions import Position, parse_position
from oldgrowth.state.state import State
from oldgrowth.state.values import same
from service.errors import BadInput, NotFound

DEFAULT_RADIUS_M = 10.0


def record_of(state: State, number: int) -> dict[str, Any]:
    kind, position = state.kind_of(number).name, state.position_text(number)
    return {
        "name": state.name_of(number),
        "kind": kind,
        "position": position,
        "state": state.values_of(number),
    }


def number_of(state: State, name: str) -> int:
    if number := state.find(name):
        return number
    hint = suggestion(name, map(state.name_of, state.given))
    raise NotFound(
        f"there is no entity {name!r} at event {state.position}; `oldgrowth state` lists them.{hint}"
    )


def read_position(text: str) -> Position:
    try:
        return parse_position(text)
    except StateError as error:
        raise BadInput(str(error)) from None


def centre_of(state: State, text: str) -> Position:
    """A bare name means where that thing stands, if it stands on open ground, and otherwise inside it."""
    position = read_position(text)
    number = number_of(state, position.holder)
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
