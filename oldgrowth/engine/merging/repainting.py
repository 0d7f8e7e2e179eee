"""The paints and maps of a reload: which of them are merged into the live ground, and in what order."""

import shlex
from collections.abc import Mapping

from oldgrowth.engine.act import Act
from oldgrowth.engine.merging import ground
from oldgrowth.engine.merging.plan import APPLIED, KEPT, REMOVED, Plan, Spec, Wishes, changed_in_play
from oldgrowth.rules.records import Declaration
from oldgrowth.state.changes import POSITION
from oldgrowth.state.values import same


class Repainting:
    def __init__(
        self,
        act: Act,
        wishes: Wishes,
        plan: Plan,
        was: Mapping[str, Spec],
        now: Mapping[str, Spec],
        order: Mapping[str, None],
    ) -> None:
        """The last three are by the keys of declarations, and the merge goes on pruning `order`."""
        self._act, self._wishes, self._plan = act, wishes, plan
        self._was, self._now, self._order = was, now, order

    def _paints(self, keys: Mapping[str, object], specs: Mapping[str, Spec]) -> list[Spec]:
        return [specs[key] for key in keys if key in specs and specs[key]["sort"] in ("paint", "map")]

    def _repaint(self, edited: list[Spec], is_forced: bool, after: list[Spec]) -> tuple[bool, bool]:
        """A map has been drawn again by now, so it lies under both the old paints and the new."""
        act, outcomes = self._act, []
        maps = {key: spec for key, spec in self._now.items() if spec["sort"] == "map"}
        before = self._paints({**maps, **self._was}, {**self._was, **maps})
        for spec in edited:
            if zone := act.find(ground.zone_of(spec)):
                was, now = (ground.painting_of(act, specs, zone.name) for specs in (before, after))
                for layer, area in ground.areas_of(act, spec):
                    live = ground.live_painting(zone, [(layer, area)])
                    outcomes.append(ground.merge_paint(act, zone, layer, area, was, now, live, is_forced))
        return any(is_applied for is_applied, _ in outcomes), any(is_kept for _, is_kept in outcomes)

    def _paints_now(self) -> list[Spec]:
        return self._paints(self._order, self._now if self._wishes.prune else {**self._was, **self._now})

    def paint(
        self, declaration: Declaration, name: str, was: Spec | None, now: Spec, is_forced: bool
    ) -> None:
        with self._act.supposing():
            declaration.apply(self._act)  # for its mistakes
        self._note_paint(
            name, "paint", *self._repaint([*filter(None, [was]), now], is_forced, self._paints_now())
        )

    def _note_paint(self, name: str, key: str, is_applied: bool, is_kept: bool) -> None:
        if is_applied:
            self._plan.add(name, key, APPLIED)
        if is_kept:
            self._plan.add(
                name, key, KEPT, f"some of it was painted over in the game; --force {name} lets the files win"
            )

    def map(self, declaration: Declaration, name: str, was: Spec, now: Spec, is_forced: bool) -> None:
        """It is drawn whole, and then what was done to it in the game is put back."""
        act, zone = self._act, self._act.find(name)
        if zone is None or not zone.get("drawn") or (zone.drawn == now["drawn"] and not is_forced):
            self._draw(declaration)
            return
        if same(was, now) and not is_forced:  # so builders' paint cannot be told from the old drawing
            reason = f"this release reads its file differently; --force {shlex.quote(name)} draws it again"
            self._plan.add(name, "map", KEPT, f"{reason}, over anything that builders have painted")
            return
        areas = ground.areas_of(act, was)
        old, live = (
            ground.painting_of(act, self._paints(self._was, self._was), name),
            ground.live_painting(zone, areas),
        )
        values = {key: zone.get(key) for key in was["state"]}
        zone.drawn = "edited"
        self._plan.add(name, "map", APPLIED)
        self._draw(declaration)
        if is_forced:
            return
        drawn = ground.live_painting(zone, areas)
        shared = [
            (layer, (*a[:2], min(a[2], b[2]), min(a[3], b[3])))
            for (layer, a), (_, b) in zip(areas, ground.areas_of(act, now), strict=True)
        ]
        kept = [
            ground.merge_paint(act, zone, layer, area, old, drawn, live, False)[1] for layer, area in shared
        ]
        self._note_paint(name, "map", False, any(kept))
        for key, value in values.items():
            if not same(value, was["state"][key]) and not same(value, now["state"].get(key)):
                setattr(zone, key, value)
                if not same(was["state"][key], now["state"].get(key)):
                    self._plan.add(name, key, KEPT, changed_in_play(value, name))

    def _draw(self, declaration: Declaration) -> None:
        changes = self._act._scope.journal.changes
        before = len(changes)
        declaration.apply(self._act)
        for change in changes[before:]:
            if change.key == POSITION:
                self._plan.add(
                    change.name, POSITION, APPLIED, f"it is moved to {change.after}, clear of the new walls"
                )

    def wipe(self, name: str, was: Spec) -> bool:
        _, is_kept = self._repaint([was], name in self._wishes.force, self._paints_now())
        self._plan.add(
            name, "paint", REMOVED, "but for what was painted over it in the game" if is_kept else ""
        )
        return True
