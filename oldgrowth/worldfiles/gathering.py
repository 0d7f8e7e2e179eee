"""Gathers all that a world has declared, and its maps, into a rulebook."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from oldgrowth.engine.merging.renaming import RENAME
from oldgrowth.errors import WorldError
from oldgrowth.language.english import suggestion
from oldgrowth.rules.records import Declaration, Reader
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.system import declare
from oldgrowth.worldfiles.keys import check_declared_keys, warn_of_slips
from oldgrowth.worldfiles.maps import STRICT_FROM, Atlas, read_maps
from oldgrowth.worldfiles.redrawing import Redrawing, forgiving, forgiving_arrival
from oldgrowth.worldfiles.world import DeclaredEntity, World


def _declare_maps(world: World, maps: Atlas, mistakes: list[str]) -> None:
    """A map is drawn as soon as its zone is made, and again whenever its file has changed."""
    entities, declarations = world._entities, world._declarations
    used = [*entities, *(to for _, to, _ in world._references), *(each.at for each in entities.values())]
    used += [declaration.needs for declaration in declarations.values()]
    others = {name: entity.where for name, entity in entities.items() if entity.kind != "tiles"}
    maps.read(others, {str(position).partition("#")[0] for position in used if position})
    if maps.has_remarks:
        declare(world, Reader("maps", maps.report))
    for name, entity in entities.items():
        if entity.kind == "tiles" and name not in maps.paths:
            mistakes.append(f"{entity.where}: there is no file maps/{name}.tmx")
    if maps.paths and world._edition < STRICT_FROM:
        declarations.update({key: forgiving(each) for key, each in declarations.items()})
        world._arrival = world._arrival and forgiving_arrival(world._arrival)
    arrivals = [to for what, to, _ in world._references if what == "the arrival"]
    for name, where in maps.paths.items():
        entity = entities.setdefault(name, DeclaredEntity("tiles", name, where, True))
        if tile_map := maps.maps.get(name):
            zone = Redrawing(tile_map, where, maps.plain_warps, declarations, entity.make, *arrivals[-1:])
            declarations[name] = Declaration(name, zone.make, where)
            for key, apply, spec in (
                (f"map:{name}", zone.draw, zone.spec()),
                (f"warps:{name}", zone.connect, None),
            ):
                declarations[key] = Declaration(key, apply, where, name, is_repeated=True, spec=spec)
            world._last.append(f"warps:{name}")
            world._references += [
                (f"the map of the warp at {at}", to, where) for at, to in tile_map.warps.items()
            ]


def gather(world: World, files: Mapping[str, bytes] = {}) -> Rulebook:
    """A world's rulebook, with every mistake that can be found without applying it."""
    ordered: dict[str, Declaration] = {}
    maps, mistakes = read_maps(files)
    _declare_maps(world, maps, mistakes)

    def add(key: str | None, visiting: tuple[str, ...] = ()) -> None:
        """What holds a thing comes before it, in whichever file it was declared."""
        if key in world._declarations and key not in ordered and key not in visiting:
            declaration, entity = world._declarations[key], world._entities.get(key)
            needs = entity.at.partition("#")[0] if entity and entity.at else declaration.needs
            add(needs, (*visiting, key))
            ordered[key] = replace(
                declaration, needs=needs, spec=entity.spec() if entity else declaration.spec
            )

    last = dict.fromkeys(sorted(world._last, key=lambda key: key.startswith("once:")))
    for key in [
        *(f"map:{name}" for name in maps),
        *(key for key in world._declarations if key not in last),
        *last,
    ]:
        add(key)
    rulebook = Rulebook(world, list(ordered.values()), world._arrival, files, world._edition)
    rulebook.mistakes += [*world._mistakes, *mistakes]
    rulebook.warnings += world._warnings
    rulebook.mistakes += _mistaken_renames(world, rulebook)
    check_declared_keys(rulebook, world._states)
    warn_of_slips(rulebook, world._states)
    for what, target, where in world._references:
        if (name := str(target).partition("#")[0]) not in world._entities:
            rulebook.mistakes.append(
                f"{where}: {what} is {name!r}, which is not declared.{suggestion(name, world._entities)}"
            )
    for kind in world._arrival.carrying if world._arrival else ():
        if kind not in rulebook.kinds:
            rulebook.mistakes.append(
                f"{world._arrival_where}: there is no kind {kind!r}.{suggestion(kind, rulebook.kinds)}"
            )
    return rulebook


def _mistaken_renames(world: World, rulebook: Rulebook) -> Iterator[str]:
    """The last of a chain of renames must end at something that is declared."""
    renames = [
        (each.spec, each.where) for each in rulebook.declarations if each.spec and each.spec["sort"] == RENAME
    ]
    keys = {key for kind in rulebook.kinds.values() for key in kind.defaults}
    keys.update(*(trait.defaults for trait in rulebook.traits.values()))
    known = {
        "key": keys.union(*(state for state, _ in world._states)),
        "kind": rulebook.kinds,
        "thing": world._entities,
    }
    for spec, where in renames:
        what, new = spec["what"], spec["new"]
        if new is not None and new not in known[what] and all(later["old"] != new for later, _ in renames):
            text = f"{where}: no {what} {new!r} is declared, to be the new name of {spec['old']!r}."
            text += suggestion(new, known[what])
            if what == "key":
                rulebook.warnings.append(text)
            else:
                yield text


def rulebook_of(world: World) -> Rulebook:
    rulebook = gather(world)
    if rulebook.mistakes:
        raise WorldError(*rulebook.mistakes)
    return rulebook
