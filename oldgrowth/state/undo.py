"""Taking committed changes back by making new ones. It needs no rules, only the state as it is now."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from oldgrowth.errors import StateError
from oldgrowth.state import changes
from oldgrowth.state.changes import INHERITED_AFTER, INHERITED_BEFORE, Change
from oldgrowth.state.journal import Journal, snapshot_of
from oldgrowth.state.painting import BLANK
from oldgrowth.state.positions import parse_position
from oldgrowth.state.state import ADMIN_NUMBER, State
from oldgrowth.state.values import refreeze, same


class Conflict(Exception):
    """Something is no longer as the event left it. The caller must roll the journal back."""


class Reversal(NamedTuple):
    """A change to take back. An `incidental` one is passed over if it conflicts."""

    change: Change
    incidental: bool = False
    # The name and number of each entity that the old value refers to. A given name can pass to another.
    needs: Sequence[tuple[str, int]] = ()


def take_back(journal: Journal, reversals: Sequence[Reversal]) -> None:
    """`reversals` are in the order in which they were made."""
    state, destroyed, needed = journal.state, set(), []
    for change, incidental, needs in reversed(reversals):
        inverse = change.inverse()
        try:
            if inverse.key == changes.POSITION:
                _check_present(state, needs)
            _compensate(journal, inverse)
            needed += needs
        except (Conflict, StateError) as conflict:
            if not incidental:
                raise Conflict(str(conflict)) from None
        if inverse.key == changes.ENTITY and inverse.after is None and ":" not in inverse.name:
            destroyed.add(inverse.name)
    _check_present(state, [need for need in needed if need[0] not in destroyed])
    # Looking through all state is slow, so it is done only for given names, which rules and exits refer to.
    if gone := {name for name in destroyed if not state.find(name)}:
        for _, extra in sorted(state.extras.items()):
            for name in gone.intersection(references(extra.own)):
                raise Conflict(f"{extra.name} now refers to {name}")


def _check_present(state: State, needs: Iterable[tuple[str, int]]) -> None:
    for name, number in needs:
        if state.find(name) != number:
            taken = ", and another has its name" if state.find(name) else ""
            raise Conflict(f"{name} no longer exists{taken}")


def _check_in_force(state: State, key: str, wanted: Any) -> None:
    """What the rules have dropped since must not come back."""
    rules = state.values_of(ADMIN_NUMBER)
    kind = (
        wanted
        if key == changes.KIND
        else wanted["kind"]
        if key in (changes.ENTITY, changes.SCATTER)
        else None
    )
    if kind in rules["dropped_kinds"]:
        raise Conflict(f"the rules no longer have the kind {kind}")
    if key == changes.TIMER and wanted["name"] not in rules["timers"]:
        raise Conflict(f"the rules no longer have the timer {wanted['name']}")


def _compensate(journal: Journal, change: Change) -> None:
    state = journal.state
    number, name, key, expected, wanted, inherited = change
    if key == changes.TOUCH:
        return  # how a thing is packed is not state
    if key == changes.DEFINITION:
        raise Conflict("a change of rules is undone by editing the rules")
    if wanted is not None and key in (changes.KIND, changes.ENTITY, changes.SCATTER, changes.TIMER):
        _check_in_force(state, key, wanted)
    if key == changes.ENTITY and wanted is not None:
        return _bring_back(journal, change)
    if state.find(name) != number:
        raise Conflict(f"{name} no longer exists")
    if key == changes.ENTITY:
        if (
            not same(snapshot_of(state, number), expected)
            or state.timers_of(number)
            or number in state.paintings
        ):
            raise Conflict(f"{name} has been moved or changed since")
        journal.destroy(number)
    elif key == changes.POSITION:
        if state.position_text(number) != expected:
            raise Conflict(f"{name} has been moved since, to {state.position_text(number)}")
        journal.move(number, None if wanted is None else parse_position(wanted))
    elif key == changes.KIND:
        if state.kind_of(number).name != expected:
            raise Conflict(f"{name} has become a {state.kind_of(number).name} since")
        journal.become(number, wanted)
    elif key == changes.TIMER:
        if ((expected or wanted)["id"] in state.timers) != bool(expected):
            raise Conflict(f"a timer of {name} has fired or changed since")
        journal.touch(number)
        journal.record(change)
    elif key == changes.SCATTER:
        _rescatter(journal, change)
    elif key == changes.PAINT:
        if not state.paintings.get(number, BLANK).shows(expected):
            raise Conflict(f"that part of {name} has been changed since")
        journal.record(change)
    else:
        own = state.own_values(number)
        unchanged = (
            key not in own if inherited & INHERITED_BEFORE else key in own and same(own[key], expected)
        )
        if not unchanged:
            raise Conflict(f"the {key} of {name} has been changed since")
        journal.unset(number, key) if inherited & INHERITED_AFTER else journal.write(
            number, key, refreeze(wanted)
        )


def _bring_back(journal: Journal, change: Change) -> None:
    if journal.state.find(change.name) or journal.state.table.kind(change.number):
        raise Conflict(f"something is named {change.name} again")
    if change.after["position"] is not None:
        journal.touch(journal.check_holder(change.number, parse_position(change.after["position"]).holder))
    journal.record(change)


def _rescatter(journal: Journal, change: Change) -> None:
    state = journal.state
    scatter = change.before or change.after
    first, count = scatter["first"], scatter["count"]
    if change.before:
        kind = state.kinds[scatter["kind"]].id
        touched = sorted(number for number in state.extras if first <= number < first + count)
        altered = (e for n in touched if (e := state.extras[n]).own or e.timers or state.table.load(n))
        if any(altered) or state.table.strays(
            first, count, kind, change.number, scatter["area"], scatter["seed"]
        ):
            raise Conflict("some of what was scattered has been changed since")
        for number in touched:
            was = {"kind": scatter["kind"], "position": state.position_text(number)}
            journal.record(Change(number, state.name_of(number), changes.TOUCH, was, None))
    journal.touch(change.number)
    journal.record(change)


def references(value: Any) -> Iterator[str]:
    """Every text in a value that could be the name of an entity."""
    if isinstance(value, str):
        yield value.partition("#")[0]
    elif isinstance(value, dict | tuple | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references(item)
