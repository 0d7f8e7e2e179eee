"""Applying rules to a world: the first time, which creates it, and whenever they change."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from oldgrowth import limits
from oldgrowth.engine.act import Act
from oldgrowth.engine.edition_change import EDITION, edition_of, greet_new_traits, taken_over
from oldgrowth.engine.inputs import Input
from oldgrowth.engine.merging.defaults import changed_defaults, orphans
from oldgrowth.engine.merging.merge import Merge
from oldgrowth.engine.merging.plan import APPLIED, Plan, Wishes
from oldgrowth.engine.merging.renaming import RENAME, latest_kind, rename
from oldgrowth.engine.settings import unsound_settings
from oldgrowth.entities.upkeep import rebase_traits, sync_repeats
from oldgrowth.errors import Refusal, StateError, WorldError
from oldgrowth.language.templates import render
from oldgrowth.log import chronicle, events
from oldgrowth.rules.records import Declaration
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.changes import ENTITY, TRAITS, Change
from oldgrowth.state.journal import KEEPS_WHAT_IS_SET
from oldgrowth.state.positions import ADMIN
from oldgrowth.state.state import ADMIN_NUMBER, Kind, State


@dataclass(frozen=True)
class Adopt(Input):
    """Kinds are logged as data, and new declarations are applied once. Given `merge`, edited ones are merged."""

    verb = events.RULES
    rulebook: Rulebook
    fingerprint: Mapping[str, str]
    seed: int = 0
    by: str = ADMIN
    merge: Mapping[str, Any] | None = None  # the fields of `Wishes`

    def args(self) -> Mapping[str, Any]:
        merge = {} if self.merge is None else {"merge": self.merge}
        return {"fingerprint": self.fingerprint, "seed": self.seed, "by": self.by, **merge}

    def run(self, act: Act) -> None:
        scope, rulebook = act._scope, self.rulebook
        state, journal = scope.state, scope.journal
        if not state.position:
            journal.define(ADMIN, (), dict.fromkeys(("declared", "dropped_kinds", "timers", "traits"), ()))
            admin = {"kind": ADMIN, "position": None, "state": {"seed": self.seed, "world": rulebook.name}}
            journal.record(Change(ADMIN_NUMBER, ADMIN, ENTITY, None, admin))
        if world_name(state) != rulebook.name:
            raise WorldError(
                f"this database holds the world {world_name(state)!r}, not {rulebook.name!r}; "
                "give another --data folder or --database for a second world"
            )
        old_kinds, first_new = dict(state.kinds), state.next_number
        is_later = bool(state.position) and rulebook.edition > edition_of(state)
        for name, (extends, defaults) in rulebook.kinds.items():
            journal.define(name, extends, defaults)
        for number in sorted(number for number, extra in state.extras.items() if TRAITS in extra.own):
            rebase_traits(scope, number, old_kinds[state.kind_of(number).name])
        plan = act._request = Plan()
        applied, mistakes = self._declare(act, old_kinds, plan)
        clashes = taken_over(act, old_kinds, first_new) if is_later else []
        if mistakes := [
            *dict.fromkeys(unsound_settings(act)),
            *mistakes,
            *_dropped(state, rulebook),
            *clashes,
        ]:
            raise WorldError(*mistakes)
        if self.merge is not None:
            plan += changed_defaults(state, old_kinds, first_new, edition_of(state))
        if is_later:
            greet_new_traits(act, first_new)
        if rulebook.edition != edition_of(state):
            journal.write(ADMIN_NUMBER, EDITION, rulebook.edition)
        for number in sorted(state.extras):
            sync_repeats(scope, number)
        journal.write(ADMIN_NUMBER, "declared", tuple(applied))
        # An undo runs no rules, yet must know what they no longer have.
        journal.write(ADMIN_NUMBER, "timers", tuple(sorted(rulebook.timers)))
        journal.write(
            ADMIN_NUMBER, "dropped_kinds", tuple(sorted(state.kinds.keys() - {*rulebook.kinds, ADMIN}))
        )
        if (bounds := (limits.MAX_STORIES_PER_TOPIC, limits.MAX_TOPICS)) != chronicle.bounds(state):
            journal.write(ADMIN_NUMBER, chronicle.BOUNDS, bounds)
        act._actor_name = self.by

    def _declare(self, act: Act, old_kinds: dict[str, Kind], plan: Plan) -> tuple[dict[str, None], list[str]]:
        """Gives the key of every declaration that the world has had, and the mistakes."""
        rulebook, failed = self.rulebook, dict[str, str]()
        renames = [each for each in rulebook.declarations if each.spec and each.spec["sort"] == RENAME]
        for declaration in [each for each in renames if each.key not in act.actor.declared]:
            _attempt(act, declaration, partial(_rename, act, declaration, old_kinds, plan), failed)
        applied = dict.fromkeys([*act.actor.declared, *(each.key for each in renames)])
        wishes = None if self.merge is None else Wishes(**self.merge)
        merge = None if wishes is None else Merge(act, wishes, old_kinds, plan)
        # Edits come last, so that a migration finds things as the old rules left them.
        for declaration in sorted(
            rulebook.declarations, key=lambda each: each.key in applied and not each.is_repeated
        ):
            if declaration.needs in failed:
                failed[declaration.key] = failed[declaration.needs or ""]
            elif merge is not None and declaration not in renames:
                _attempt(act, declaration, partial(merge.merge, declaration), failed)
            elif declaration.is_repeated or declaration.key not in applied:
                _attempt(act, declaration, partial(declaration.apply, act), failed)
                applied[declaration.key] = None
        if wishes is None or merge is None:
            return applied, list(failed.values())
        merge.settle_undeclared()
        said = {
            each.key: each.spec["state"]
            for each in rulebook.declarations
            if each.spec and "state" in each.spec
        }
        orphaned = list(orphans(act._scope.state, rulebook, old_kinds, wishes.dropped, said))
        if rulebook.edition < KEEPS_WHAT_IS_SET:
            plan.warnings, orphaned = orphaned, []
        return merge.order, [*failed.values(), *merge.mistakes(), *orphaned]


def _rename(act: Act, declaration: Declaration, old_kinds: dict[str, Kind], plan: Plan) -> None:
    spec = declaration.spec or {}
    if count := rename(act, spec):
        how = "dropped" if spec["new"] is None else f"renamed to {spec['new']}"
        plan.add(
            spec["old"], spec["what"], APPLIED, how if spec["what"] == "thing" else f"{how}, on {count:,}"
        )
    if spec["what"] == "kind" and spec["old"] in old_kinds:
        old_kinds.setdefault(latest_kind(act._scope.rulebook, spec["new"]), old_kinds[spec["old"]])


def _attempt(act: Act, declaration: Declaration, work: Callable[[], object], failed: dict[str, str]) -> None:
    savepoint = act._scope.journal.savepoint()
    try:
        work()
        return
    except Refusal as refusal:
        mistake = render(refusal.template, refusal.values, None)
    except Exception as error:
        mistake = str(error) if isinstance(error, StateError) else f"{type(error).__name__}: {error}"
    act._scope.journal.rollback(savepoint)
    if (gone := re.fullmatch(r"there is nothing named '(.*)'", mistake)) and gone[1] in act.actor.declared:
        mistake = f"{gone[1]} was destroyed in the game, and does not come back; "
        mistake += "name another place, or declare that one again under a new name"
    failed[declaration.key] = f"{declaration.where}: {mistake}"


def world_name(state: State) -> str:
    name: str = state.extras[ADMIN_NUMBER].own["world"]
    return name


def world_seed(state: State) -> int:
    seed: int = state.extras[ADMIN_NUMBER].own["seed"]
    return seed


def _dropped(state: State, rulebook: Rulebook) -> list[str]:
    """What the world still has, even after any migration, and the rules do not."""
    fix = "put it back, or get rid of them in a @world.once migration"
    other_name = 'To rename it, add world.rename_kind("{}", "NEW")'
    kinds = [kind for kind in state.kinds.values() if kind.name != ADMIN and kind.name not in rulebook.kinds]
    counts = {kind.name: count for kind in kinds if (count := state.table.count(kind.id))}
    timers = Counter(t.name for t in state.timers.values() if not t.every and t.name not in rulebook.timers)
    return [
        *(
            f"the rules drop the kind {name!r}, but the world has {count:,}; {fix}. {other_name.format(name)}"
            for name, count in counts.items()
        ),
        *(
            f"the rules drop the timer {name!r}, but the world has {count:,} set; {fix}"
            for name, count in timers.items()
        ),
    ]
