"""Each declaration of a reload, new or edited, and those that are no longer there."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from oldgrowth.engine.act import Act
from oldgrowth.engine.merging import ground
from oldgrowth.engine.merging.plan import (
    APPLIED,
    KEPT,
    REMOVED,
    UNDECLARED,
    Plan,
    Spec,
    Wishes,
    changed_in_play,
)
from oldgrowth.engine.merging.renaming import UNMERGED
from oldgrowth.engine.merging.repainting import Repainting
from oldgrowth.engine.merging.things import Editing, alike, make
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.moving import around, rectangle
from oldgrowth.errors import Misplaced, Refusal, StateError
from oldgrowth.language.english import suggestion
from oldgrowth.rules.records import Declaration
from oldgrowth.rules.traits import Player
from oldgrowth.state.state import ADMIN_NUMBER, Kind
from oldgrowth.state.values import refreeze, same

_GONE = "it was destroyed in the game, and nothing comes back; declare it under another name"


def place_value(act: Act, spec: Spec) -> dict[str, Any]:
    """As a zone's key `places` holds it."""
    x, y, _, _ = rectangle(act._scope, spec["at"], spec["at"])[1]
    area = {} if spec["over"] is None else {"area": rectangle(act._scope, *spec["over"])[1]}
    scenery = {"scenery": spec["scenery"]} if spec.get("scenery") else {}
    return {"point": (x, y), "description": spec["description"], **area, **scenery}


def parts_of(key: str) -> tuple[str, str, str]:
    """The sort of a declaration, the name that a builder knows it by, and the part of that which it is."""
    sort, _, rest = key.partition(":")
    if sort in ("exit", "door", "place"):
        name, _, part = rest.partition(":")
        return sort, name, part
    return (sort, rest, "") if rest else ("entity", key, "")


class Merge:
    def __init__(self, act: Act, wishes: Wishes, old_kinds: Mapping[str, Kind], plan: Plan) -> None:
        self._act, self._wishes, self._old_kinds, self._plan = act, wishes, old_kinds, plan
        self._now = {each.key: each.spec for each in act._scope.rulebook.declarations if each.spec}
        self._declared = dict.fromkeys(act.actor.declared)
        self._was: dict[str, Spec] = {**self._now, **wishes.was, **act.actor.get(UNMERGED, {})}
        self._was = {key: self._was[key] for key in self._declared if key in self._was}
        self._forced = set(wishes.force)
        self._unmerged: dict[str, Spec] = {}
        self._first_new = act._scope.state.next_number
        self.order = self._new_order()
        self._painting = Repainting(act, wishes, plan, self._was, self._now, self.order)

    def mistakes(self) -> Iterator[str]:
        names = {part for key in (*self._now, *self._declared) for part in parts_of(key)[1:]}
        for name in sorted(self._forced - names):
            yield f"--force names {name!r}, which is not declared.{suggestion(name, sorted(names))}"

    def merge(self, declaration: Declaration) -> None:
        key, now = declaration.key, declaration.spec
        sort, name, part = parts_of(key)
        was, is_forced = (
            self._was.get(key),
            name in self._forced or (sort == "place" and part in self._forced),
        )
        is_new = key not in self._declared
        if now is None or (is_new and sort in ("once", "scatter", "map")):
            if is_new or declaration.is_repeated:
                declaration.apply(self._act)
                if now is not None and sort != "map":
                    self._plan.add(name, sort, APPLIED, "it is new")
        elif sort == "entity":
            self._entity(declaration, was, now, is_forced)
        elif sort == "map":
            self._painting.map(declaration, name, was or now, now, is_forced)
        elif not is_new and same(was, now) and (not is_forced or sort in ("once", "scatter")):
            pass
        elif sort == "things":
            self._things(name, was, now, is_forced)
        elif sort in ("exit", "door"):
            self._exit(declaration, was, now, is_forced)
        elif sort == "place":
            self._entry(name, "places", part, self._place(was), place_value(self._act, now), is_forced)
        elif sort == "paint":
            self._painting.paint(declaration, name, was, now, is_forced)
        elif sort in ("once", "scatter"):
            self._plan.add(
                name, sort, KEPT, "it has been done already, and is done once; give the new one another key"
            )

    def _entity(self, declaration: Declaration, was: Spec | None, now: Spec, is_forced: bool) -> None:
        act, name = self._act, declaration.key
        entity = act.find(name)
        if name not in self._declared and (
            entity is None or entity.has(Player) or entity.kind != now["kind"]
        ):
            if entity is not None and now["kind"] != "tiles":
                raise StateError(
                    f"the name {name!r} is taken by a {entity.kind} in the world; choose another"
                )
            declaration.apply(act)
            self._plan.add(name, now["kind"], APPLIED, "it is new")
        elif entity is None or (entity.has(Player) and now["kind"] != entity.kind):
            if is_forced or not same(was, now):
                self._plan.add(name, now["kind"], KEPT, _GONE)
        elif (
            is_forced
            or not same(was, now)
            or self._old_kinds.get(entity.kind) != act._scope.state.kinds[entity.kind]
        ):
            if was is None:
                self._plan.add(name, now["kind"], APPLIED, "it was built in the game, and is now declared")
            editing = Editing(act, entity, was, now, is_forced, self._old_kinds.get(entity.kind))
            self._plan += editing.edit(name)
            if unmerged := editing.unmerged():
                self._unmerged[name] = unmerged

    def _things(self, name: str, was: Spec | None, now: Spec, is_forced: bool) -> None:
        """Those of them that play has moved or changed cannot be told from any other, and stay as they are."""
        act, plan = self._act, self._plan
        holder = act.find(now["at"].partition("#")[0])
        found: list[Entity]
        if now["as_built"] and (was is None or is_forced) and holder and holder.number < self._first_new:
            # They were dumped from here. Any that are missing have been taken since, and must not be doubled.
            found, missing = [], now["count"] - len(alike(act, now, self._old_kinds))
            more, was = missing if is_forced else 0, None
            if missing > more:
                reason = f"{missing:,} have been moved or changed since they were dumped; --force makes more"
                plan.add(name, now["kind"], KEPT, reason)
            else:
                plan.add(
                    name, now["kind"], APPLIED, f"{more:,} new" if more > 0 else "they are there already"
                )
        elif was is None:
            found, more = [], now["count"]
            plan.add(name, now["kind"], APPLIED, f"{more:,} new")
        else:
            found, more = alike(act, was, self._old_kinds)[: was["count"]], now["count"] - was["count"]
        edits = {
            edit
            for thing in found
            for edit in Editing(act, thing, was, now, False, self._old_kinds.get(thing.kind)).edit(name)
        }
        plan += sorted(edits)
        if (
            was
            and len(found) < was["count"]
            and not same({**was, "count": 0, "as_built": 0}, {**now, "count": 0, "as_built": 0})
        ):
            plan.add(
                name,
                now["kind"],
                KEPT,
                f"{was['count'] - len(found):,} of them were moved or changed in the game",
            )
        for _ in range(more):
            make(act, now["kind"], now["at"], None, (), now["state"])
        if was and more > 0:
            plan.add(name, "count", APPLIED, f"{more:,} more")
        elif was and more < 0 and len(found) > now["count"]:
            spare = found[now["count"] :]
            for thing in spare:
                act.destroy(thing)
            plan.add(name, "count", APPLIED, f"{len(spare):,} fewer")
        elif was and more < 0:
            plan.add(name, "count", KEPT, "as many have gone already")

    def _exit(self, declaration: Declaration, was: Spec | None, now: Spec, is_forced: bool) -> None:
        act, (sort, name, way) = self._act, parts_of(declaration.key)
        room = act.find(name)
        if room is not None and act.find(far := now["to"].partition("#")[0]) is None:
            raise Misplaced(f"there is nothing named {far!r}")
        with act.supposing():
            declaration.apply(act)  # it may refuse, or choose a free tile
            to = now["to"] if room is None else room.get(f"{sort}s")[way]
        if not self._entry(name, f"{sort}s", way, was and was["to"], to, is_forced) and was and room:
            self._unmerged[declaration.key] = was

    def _place(self, spec: Spec | None) -> object:
        try:
            return spec and place_value(self._act, spec)
        except (Refusal, StateError):
            return None

    def _entry(self, name: str, key: str, part: str, was: object, now: object, is_forced: bool) -> bool:
        """One exit, door or named place. None is for one that is not there. Gives whether it is as the files say."""
        what, holder = f"{key[:-1]} {part}", self._act.find(name)
        if holder is None:
            if now is not None:
                self._plan.add(name, what, KEPT, _GONE)
            return now is None
        entries = dict(holder.get(key, {}))
        live = entries.pop(part, None)
        if same(live, now):
            return True
        if not (is_forced or same(live, was)):
            self._plan.add(name, what, KEPT, changed_in_play(live, name))
            return False
        setattr(holder, key, entries if now is None else {**entries, part: now})
        self._plan.add(name, what, REMOVED if now is None else APPLIED)
        return True

    def _new_order(self) -> dict[str, None]:
        """The files' own, with each that is no longer declared just after the one that it followed."""
        keys = {each.key: None for each in self._act._scope.rulebook.declarations}
        following: dict[str | None, list[str]] = {}
        last = None
        for key in self._declared:
            if key in keys:
                last = key
            else:
                following.setdefault(last, []).append(key)
        return dict.fromkeys(
            [*following.get(None, ()), *(each for key in keys for each in (key, *following.get(key, ())))]
        )

    def settle_undeclared(self) -> None:
        """An exit is one of its room's values, so it goes with the edit. Anything else waits to be pruned."""
        act, keys = self._act, {each.key for each in self._act._scope.rulebook.declarations}
        left = self._unmerged
        for key in reversed([key for key in self._declared if key not in keys]):
            sort, name, part = parts_of(key)
            was = self._was.get(key)
            if sort in ("exit", "door") and name in keys and was is not None:
                is_settled = self._entry(name, f"{sort}s", part, was["to"], None, name in self._forced)
            elif (remove := self._remover(sort, name, part, was)) is None:
                continue
            elif self._wishes.prune:
                is_settled = remove()
            else:
                self._plan.add(
                    name,
                    f"{sort} {part}" if part else _what(sort, act.find(name)),
                    UNDECLARED,
                    _advice(sort, name),
                )
                is_settled = False
            if is_settled:
                del self.order[key]
            elif was is not None:
                left[key] = was
        if left:
            act._scope.journal.write(ADMIN_NUMBER, UNMERGED, refreeze(dict(sorted(left.items()))))
        else:
            act._scope.journal.unset(ADMIN_NUMBER, UNMERGED)

    def _remover(self, sort: str, name: str, part: str, was: Spec | None) -> Callable[[], bool] | None:
        """None if there is nothing left of it. It gives whether it did remove it."""
        act, holder = self._act, self._act.find(name)
        if sort == "entity" and holder is not None and not holder.has(Player):
            return lambda: self._remove(holder)
        has_entry = sort == "place" or (sort in ("exit", "door") and name in self._now)
        if has_entry and holder is not None and (live := holder.get(f"{sort}s", {}).get(part)):
            return lambda: self._entry(name, f"{sort}s", part, live, None, False)
        if (
            sort == "things"
            and was is not None
            and (found := alike(act, was, self._old_kinds)[: was["count"]])
        ):
            return lambda: sum(map(self._remove, found)) == len(found)
        if sort == "paint" and was is not None:
            return lambda: self._painting.wipe(name, was)
        if (
            sort == "scatter"
            and (was is None or act.find(ground.zone_of(was)))
            and f"scatter:{name}" in self._wishes.was
        ):
            self._plan.add(name, sort, UNDECLARED, "what was scattered stays; a @world.once can clear it")
        return None

    def _remove(self, thing: Entity) -> bool:
        act, name, kind = self._act, thing.name, thing.kind
        state = act._scope.state
        bearer = next((each for each in around(thing) if each.has(Player)), None)
        if bearer is not None and name not in self._forced:
            self._plan.add(name, kind, KEPT, f"{bearer.name} has it; --force {name} removes it all the same")
            return False
        if (count := state.table.load(thing.number)) and (
            thing.position is None or act._scope.behaviour(thing.number).encloses
        ):
            self._plan.add(name, kind, KEPT, f"it still holds {count:,}; move or destroy them first")
            return False
        for room in (Entity(act._scope, number) for number in sorted(state.given)):
            for key in ("exits", "doors"):
                ways = room.get(key)
                if isinstance(ways, dict) and (
                    gone := [way for way, to in ways.items() if str(to).partition("#")[0] == name]
                ):
                    setattr(room, key, {way: to for way, to in ways.items() if way not in gone})
        act.destroy(thing)
        self._plan.add(name, kind, REMOVED)
        for key in [
            key
            for key in self.order
            if parts_of(key)[0] in ("exit", "door", "place") and parts_of(key)[1] == name
        ]:
            del self.order[key]
        return True


def _advice(sort: str, name: str) -> str:
    renaming = f'. If you renamed it, add world.rename_thing("{name}", "NEW")' if sort == "entity" else ""
    return f"--prune removes it{renaming}"


def _what(sort: str, entity: Entity | None) -> str:
    return entity.kind if sort == "entity" and entity is not None else sort
