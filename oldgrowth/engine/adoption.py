"""Applying rules to a world: the first time, which creates it, and whenever they change."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from oldgrowth import limits
from oldgrowth.engine.act import Act
from oldgrowth.engine.edition_change import EDITION, edition_of, greet_new_traits, taken_over
from oldgrowth.engine.inputs import Input
from oldgrowth.entities.upkeep import rebase_traits, sync_repeats
from oldgrowth.errors import Refusal, StateError, WorldError
from oldgrowth.language.templates import render
from oldgrowth.log import chronicle, events
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.rules.system import Declaration
from oldgrowth.state.changes import ENTITY, TRAITS, Change
from oldgrowth.state.positions import ADMIN
from oldgrowth.state.state import ADMIN_NUMBER, State


@dataclass(frozen=True)
class Adopt(Input):
    """Kinds are logged as data, and new declarations are applied once. Existing state is left alone."""

    verb = events.RULES
    rulebook: Rulebook
    fingerprint: Mapping[str, str]
    seed: int = 0
    by: str = ADMIN

    def args(self) -> Mapping[str, Any]:
        return {"fingerprint": self.fingerprint, "seed": self.seed, "by": self.by}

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
        applied, failed = dict.fromkeys(act.actor.declared), dict[str, str]()
        for declaration in rulebook.declarations:
            if declaration.needs in failed:
                failed[declaration.key] = failed[declaration.needs or ""]
            elif declaration.is_repeated or declaration.key not in applied:
                if mistake := _apply(act, declaration):
                    failed[declaration.key] = f"{declaration.where}: {mistake}"
                applied[declaration.key] = None
        clashes = taken_over(act, old_kinds, first_new) if is_later else []
        if mistakes := [*failed.values(), *_dropped(state, rulebook), *clashes]:
            raise WorldError(*mistakes)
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


def _apply(act: Act, declaration: Declaration) -> str | None:
    savepoint = act._scope.journal.savepoint()
    try:
        declaration.apply(act)
        return None
    except Refusal as refusal:
        mistake = render(refusal.template, refusal.values, None)
    except Exception as error:
        mistake = str(error) if isinstance(error, StateError) else f"{type(error).__name__}: {error}"
    act._scope.journal.rollback(savepoint)
    return mistake


def world_name(state: State) -> str:
    name: str = state.extras[ADMIN_NUMBER].own["world"]
    return name


def world_seed(state: State) -> int:
    seed: int = state.extras[ADMIN_NUMBER].own["seed"]
    return seed


def _dropped(state: State, rulebook: Rulebook) -> list[str]:
    """What the world still has, even after any migration, and the rules do not."""
    fix = "put it back, or get rid of them in a @world.once migration"
    kinds = [kind for kind in state.kinds.values() if kind.name != ADMIN and kind.name not in rulebook.kinds]
    counts = {kind.name: count for kind in kinds if (count := state.table.count(kind.id))}
    timers = Counter(t.name for t in state.timers.values() if not t.every and t.name not in rulebook.timers)
    return [
        *(
            f"the rules drop the kind {name!r}, but the world has {count:,}; {fix}"
            for name, count in counts.items()
        ),
        *(
            f"the rules drop the timer {name!r}, but the world has {count:,} set; {fix}"
            for name, count in timers.items()
        ),
    ]
