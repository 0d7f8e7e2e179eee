"""Finds keys of state that two parts of a world would use for different ends."""

import ast
from collections.abc import Iterator, Mapping
from itertools import combinations

from oldgrowth.entities.details import SCENERY
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.scope import Scope
from oldgrowth.entities.upkeep import type_name
from oldgrowth.language.english import suggestion
from oldgrowth.language.naming import PROSE_KEYS
from oldgrowth.rules.records import KindRule, Reservation
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.traits import Trait, is_stock_trait
from oldgrowth.state.changes import TRAITS

_MISTAKE_FROM = 2  # the first edition in which a clash that is certain stops a world from loading


def check_declared_keys(rulebook: Rulebook, things: list[tuple[Mapping[str, object], str]]) -> None:
    """`things` has the state that each declared thing is given, with its `file:line`."""
    reserved = _reserved(rulebook)
    kinds = [(rule.state, where) for rule, where in rulebook.declared(KindRule)]
    traits = [(_own_keys(trait), rulebook.places["trait", name]) for name, trait in rulebook.traits.items()]
    for keys, where in [*kinds, *traits, *things]:
        for key in keys:
            if key in reserved and _file_of(where) != reserved[key][1]:
                rulebook.complain(_taken(where, key, reserved[key][0]), _MISTAKE_FROM)
    for first, second in combinations(rulebook.traits.values(), 2):
        _compare(rulebook, first, second)


def warn_of_slips(rulebook: Rulebook, things: list[tuple[Mapping[str, object], str]]) -> None:
    """A key of the builder's own is allowed, but one that is nearly a key of prose is more likely a slip."""
    of_traits = {key for trait in rulebook.traits.values() for key in trait.defaults}
    known = [*PROSE_KEYS, SCENERY, "exits", *sorted(key for key in of_traits if key.count("_") > 1)]
    for state, where in [*((rule.state, where) for rule, where in rulebook.declared(KindRule)), *things]:
        for key in (key for key in state if key not in known and key not in of_traits):
            if hint := suggestion(key, known, 0.8):
                rulebook.warnings.append(f"{where}: no stock rule reads the key {key!r}.{hint}")
        scenery = state.get(SCENERY, {})
        is_sound = isinstance(scenery, Mapping) and all(isinstance(text, str) for text in scenery.values())
        if not is_sound and SCENERY not in of_traits:
            rulebook.warnings.append(f'{where}: scenery maps nouns to text, as in {{"well": "It is deep."}}')


def warn_of_lost_names(scope: Scope) -> None:
    """Once all is made, since one thing may name another that is declared after it."""
    things = [Entity(scope, number) for number in sorted(scope.state.extras)]
    for thing in things:
        for key in {
            key: None for trait in scope.behaviour(thing.number).traits for key in trait.names_things
        }:
            value = thing.get(key)
            for name in map(str, value if isinstance(value, tuple) else filter(None, [value])):
                if thing.find(name) is None:
                    guess = suggestion(name, [each.name for each in things])
                    scope.rulebook.warnings.append(
                        f"{thing.name}: its {key} has {name!r}, which names nothing.{guess}"
                    )


def check_assigned_keys(rulebook: Rulebook, code: Mapping[str, str]) -> None:
    """Source alone cannot show that what is assigned to is an entity, so these are warnings in every edition."""
    reserved = _reserved(rulebook)
    for file, text in code.items():
        for line, key in sorted(set(_assignments(ast.parse(text)))):
            if key in reserved and file != reserved[key][1]:
                rulebook.warnings.append(_taken(f"{file}:{line}", key, reserved[key][0]))


def _assignments(tree: ast.AST) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(value=ast.Name(id="self" | "cls")):
                pass
            case ast.Attribute(attr=key, ctx=ast.Store() | ast.Del()):
                yield node.lineno, key
            case ast.Call(func=ast.Name(id="setattr"), args=[_, ast.Constant(value=str(key)), _]):
                yield node.lineno, key
            case ast.Call(func=ast.Attribute(attr="spawn"), keywords=keywords):
                yield from ((keyword.lineno, keyword.arg) for keyword in keywords if keyword.arg)


def _reserved(rulebook: Rulebook) -> dict[str, tuple[str, str]]:
    """Each key, with the system that keeps it and the file that says so."""
    return {rule.key: (rule.system, _file_of(where)) for rule, where in rulebook.declared(Reservation)}


def _file_of(where: str) -> str:
    return where.rpartition(":")[0]


def _taken(where: str, key: str, system: str) -> str:
    return f"{where}: the {system} rules keep the key {key!r} for themselves, and may change it; use another name"


def _own_keys(trait: Trait) -> dict[str, object]:
    """Not those that it has from a stock trait."""
    stock = [cls for cls in type(trait).__mro__ if issubclass(cls, Trait) and is_stock_trait(cls)]
    return {
        key: value for key, value in trait.defaults.items() if not any(key in cls.defaults for cls in stock)
    }


def _compare(rulebook: Rulebook, first: Trait, second: Trait) -> None:
    if isinstance(first, type(second)) or isinstance(second, type(first)):
        return
    for key in [key for key in first.defaults if key in second.defaults]:
        one, other = type_name(first.defaults[key]), type_name(second.defaults[key])
        if one == other or "null" in (one, other):
            continue
        where = rulebook.places["trait", first.name if is_stock_trait(type(second)) else second.name]
        clash = f"{where}: the key {key!r} is {one} in the trait {first.name}, but {other} in {second.name}"
        both = {first.name, second.name}
        kind = next((name for name, kind in rulebook.kinds.items() if both <= {*kind.defaults[TRAITS]}), None)
        if kind is None:
            rulebook.warnings.append(f"{clash}, so nothing should have both; rename one")
        else:
            rulebook.complain(f"{clash}, and the kind {kind!r} has both; rename one", _MISTAKE_FROM)


def clashes_in_edition(rulebook: Rulebook, edition: int) -> list[str]:
    """What a sound world must mend before it can move on to a later edition."""
    later = rulebook.in_edition(edition)
    check_declared_keys(later, [])
    stock = [
        trait for trait in later.traits.values() if type(trait) is not type(rulebook.traits.get(trait.name))
    ]
    keys = {key: trait.name for trait in stock for key in trait.defaults}
    users = [(rule.state, where) for rule, where in rulebook.declared(KindRule)]
    users += [(trait.defaults, rulebook.places["trait", name]) for name, trait in rulebook.traits.items()]
    meanings = [
        f"{where}: the stock trait {keys[key]} reads the key {key!r}; rename yours"
        for state, where in users
        for key in state
        if key in keys
    ]
    return list(dict.fromkeys([*later.mistakes, *meanings]))
