"""Applying a world's maps to its zones, at each change of rules."""

import unicodedata
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from oldgrowth.engine.act import Act
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.moving import Occupied, Where, admitted
from oldgrowth.errors import Refusal, StateError
from oldgrowth.language.templates import render
from oldgrowth.rules.records import Declaration
from oldgrowth.rules.rulebook import Arrival
from oldgrowth.space.ground import Tiles
from oldgrowth.space.resettling import Resettler, move_house, nearest_free, redirect_ways
from oldgrowth.state.painting import CEILING, GROUND
from oldgrowth.state.positions import Position
from oldgrowth.worldfiles.maps import STRICT_FROM, TileMap, is_first_sort, title_of


@dataclass
class Redrawing:
    """One map. `draw` comes before the world's other declarations, and `connect` after them."""

    tile_map: TileMap
    where: str
    plain_warps: set[tuple[str, str]]
    declarations: Mapping[str, Declaration]  # the world's
    make_zone: Callable[[Act], object]
    arrival: str | None = None  # if it is a position, and not a rule
    _is_redrawn: bool = field(default=False, init=False)

    def make(self, act: Act) -> None:
        """A player may have had the name first, while the file was not yet read as a map."""
        if act.find(self.tile_map.name) and not is_first_sort(self.where) and _is_lenient(act):
            _warn(act, f"{self.where}: it is not read, since its name is taken; rename it")
            return
        self.make_zone(act)
        if (zone := self._zone(act)) and (title := title_of(self.where)) and not zone.get("title"):
            zone.title = title

    def spec(self) -> dict[str, Any]:
        new = self.tile_map
        whole = 0, 0, new.columns - 1, new.rows - 1
        floor, roof = ([] if new.is_outdoors else [(*whole, paint)] for paint in ("floor", "roof"))
        layers = {GROUND: [*floor, *new.walls], CEILING: roof}
        strokes = [{"layer": layer, "area": whole, "patches": patches} for layer, patches in layers.items()]
        drawn = xxh3_64_hexdigest(orjson.dumps(new))  # so an edit of a place or a warp counts as one too
        return {"sort": "map", "zone": new.name, "strokes": strokes, "state": new.prose, "drawn": drawn}

    def draw(self, act: Act) -> None:
        """Does nothing if the zone is as this file last left it, so that builders' changes outlive a reload."""
        zone, drawn = self._zone(act), self.spec()["drawn"]
        self._is_redrawn = zone is not None and zone.get("drawn") != drawn
        if zone is None or not self._is_redrawn:
            return
        former = zone if zone.get("drawn") else self._namesake(act)
        before = former and Resettler(former, self.arrival)
        self._paint(act, zone, drawn)
        if former is not None and before is not None:
            self._repeat_declarations(act)
            if former != zone:
                move_house(act, former, zone)
            Resettler(zone, self.arrival).resettle(act, before)

    def connect(self, act: Act) -> None:
        """Sees that each warp leads somewhere, and that no way into the map ends in a wall."""
        if (zone := self._zone(act)) is None:
            return
        self._check_warps(act, zone)
        if self._is_redrawn:
            for change in redirect_ways(act, zone):
                _warn(act, f"{self.where}: {change}")
        if self.arrival and self.arrival.partition("#")[0] == zone.name:
            self._check_arrival(act, self.arrival)

    def _check_arrival(self, act: Act, arrival: str) -> None:
        try:
            admitted(act._scope, arrival)
        except (Refusal, StateError) as error:
            if not _is_lenient(act):
                raise StateError(f"players cannot arrive: {_reason(error)}") from None
            fate = "arrive at the nearest free tile" if isinstance(error, Occupied) else "cannot arrive"
            _warn(act, f"{self.where}: players {fate}, as {_reason(error)}")

    def _zone(self, act: Act) -> Entity | None:
        zone = act.find(self.tile_map.name)
        return zone if zone is not None and zone.has(Tiles) else None

    def _namesake(self, act: Act) -> Entity | None:
        """The zone that this file made while its name was spelt with combining accents, which few can type."""
        name = unicodedata.normalize("NFD", self.tile_map.name)
        zone = None if name in self.declarations else act.find(name)
        return zone if zone is not None and zone.has(Tiles) and zone.get("drawn") else None

    def _paint(self, act: Act, zone: Entity, drawn: str) -> None:
        new = self.tile_map
        old = 0, 0, max(new.columns, zone.columns) - 1, max(new.rows, zone.rows) - 1
        for stroke in self.spec()["strokes"]:
            act._scope.journal.paint(zone.number, stroke["layer"], old, stroke["patches"])
        state = {"columns": new.columns, "rows": new.rows, "places": new.places, "warps": new.warps}
        for key, value in {**state, **new.prose, "drawn": drawn}.items():
            setattr(zone, key, value)

    def _repeat_declarations(self, act: Act) -> None:
        """What the world's own files have painted and named on the map, which the drawing has just wiped."""
        for key, declaration in self.declarations.items():
            is_on_map = declaration.needs == self.tile_map.name and key.startswith(("paint:", "place:"))
            if is_on_map and key in act.actor.declared:
                try:
                    declaration.apply(act)
                except (Refusal, StateError) as error:
                    _warn(act, f"{declaration.where}: it is left out, as {_reason(error)}")

    def _check_warps(self, act: Act, zone: Entity) -> None:
        """The key `mended` lists the warps that differ from the file's, until the far end is put right."""
        mended: dict[str, str | None] = {}
        for at, target in self.tile_map.warps.items():
            try:
                if act.find(target.partition("#")[0]):
                    admitted(act._scope, target)
            except (Refusal, StateError) as error:
                was_refused = (zone.name, at) in self.plain_warps and is_first_sort(self.where)
                if not _is_lenient(act) or (was_refused and not isinstance(error, Occupied)):
                    raise StateError(f"the warp at {at} leads nowhere: {_reason(error)}") from None
                free = nearest_free(act, error.position) if isinstance(error, Occupied) else None
                mended[at] = free and str(free)
                fate = f"leads to {free}" if free else "is left out"
                _warn(act, f"{self.where}: the warp at {at} {fate}, as {_reason(error)}")
        if mended or zone.get("mended"):
            restored = {at: self.tile_map.warps.get(at) for at in zone.get("mended", ())}
            zone.warps = {at: to for at, to in {**zone.warps, **restored, **mended}.items() if to}
            zone.mended = list(mended)


def forgiving(declaration: Declaration) -> Declaration:
    """For edition 1, whose worlds may put things where release 1 saw no wall. Those go to the nearest free tile."""

    def apply(act: Act) -> None:
        journal, opened = act._scope.journal, dict[Position, Entity]()
        while True:
            savepoint, queued, dice = journal.savepoint(), len(act._follow_ups), copy(act._dice)
            try:
                declaration.apply(act)
                break
            except Occupied as error:
                journal.rollback(savepoint)
                act._follow_ups, act._dice = act._follow_ups[:queued], dice
                if error.position in opened or (zone := act.find(error.position.holder)) is None:
                    raise
                opened[error.position] = zone
                _paint_tile(zone, error.position, "floor")
        for position, zone in opened.items():
            _paint_tile(zone, position, "wall")
            _warn(act, f"{declaration.where}: {position} is inside a wall, so the nearest free tile is used")
        for zone in dict.fromkeys(opened.values()):
            Resettler(zone, None).resettle(act, None)
            redirect_ways(act, zone)

    return replace(declaration, apply=apply)


def forgiving_arrival(arrival: Arrival) -> Arrival:
    def at(act: Act) -> Where:
        where = arrival.at(act)
        try:
            admitted(act._scope, where)
        except Occupied as error:
            return nearest_free(act, error.position) or where
        return where

    return arrival._replace(at=at)


def _paint_tile(zone: Entity, position: Position, paint: str) -> None:
    assert position.point is not None
    x, y, _ = position.point
    zone._scope.journal.paint(zone.number, GROUND, (x, y, x, y), [(x, y, x, y, paint)])


def _is_lenient(act: Act) -> bool:
    return act._scope.rulebook.edition < STRICT_FROM


def _warn(act: Act, text: str) -> None:
    if text not in (warnings := act._scope.rulebook.warnings):
        warnings.append(text)


def _reason(error: Refusal | StateError) -> str:
    return render(error.template, error.values, None) if isinstance(error, Refusal) else str(error)
