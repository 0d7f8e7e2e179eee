"""Applying rules to a world: the first time, which creates it, and whenever they change."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from oldgrowth.engine import events
from oldgrowth.engine.act import Act, sync_repeats
from oldgrowth.engine.inputs import Input
from oldgrowth.engine.rulebook import Rulebook
from oldgrowth.errors import Refusal, StateError, WorldError
from oldgrowth.language.templates import render
from oldgrowth.state.changes import ENTITY, Change
from oldgrowth.state.positions import ADMIN
from oldgrowth.state.state import ADMIN_NUMBER, State


@dataclass(frozen=True)
class Adopt(Input):
    """Kinds are logged as data, and new declarations are applied once. Existing state is left alone."""

    verb = events.RULES
    rulebook: Rulebook
    fingerprint: Mapping[str, str]
    seed: int = 0

    def args(self) -> Mapping[str, Any]:
        return {"fingerprint": self.fingerprint, "seed": self.seed}

    def run(self, act: Act) -> None:
        scope, rulebook = act._scope, self.rulebook
        state, journal = scope.state, scope.journal
        if not state.position:
            journal.define(ADMIN, (), {"declared": (), "traits": ()})
            admin = {"kind": ADMIN, "position": None, "state": {"seed": self.seed, "world": rulebook.name}}
            journal.record(Change(ADMIN_NUMBER, ADMIN, ENTITY, None, admin))
        _check_fit(state, rulebook)
        for name, (extends, defaults) in rulebook.kinds.items():
            journal.define(name, extends, defaults)
        for number in sorted(state.extras):
            sync_repeats(scope, number)
        applied = dict.fromkeys(act.actor.declared)
        for declaration in rulebook.declarations:
            if declaration.key not in applied:
                try:
                    declaration.apply(act)
                except StateError as error:
                    raise WorldError(f"{declaration.where}: {error}") from None
                except Refusal as refusal:
                    reason = render(refusal.template, refusal.values, None)
                    raise WorldError(f"{declaration.where}: {reason}") from None
                applied[declaration.key] = None
        journal.write(ADMIN_NUMBER, "declared", tuple(applied))


def world_name(state: State) -> str:
    name: str = state.extras[ADMIN_NUMBER].own["world"]
    return name


def world_seed(state: State) -> int:
    seed: int = state.extras[ADMIN_NUMBER].own["seed"]
    return seed


def _check_fit(state: State, rulebook: Rulebook) -> None:
    if world_name(state) != rulebook.name:
        raise WorldError(
            f"this database holds the world {world_name(state)!r}, not {rulebook.name!r}; "
            "give another --data folder or --database for a second world"
        )
    for kind in state.kinds.values():
        if kind.name != ADMIN and kind.name not in rulebook.kinds and (count := state.table.count(kind.id)):
            raise WorldError(f"the rules drop the kind {kind.name!r}, but {count:,} still exist; put it back")
    for timer in state.timers.values():
        if not timer.every and timer.name not in rulebook.timers:
            owner = state.name_of(timer.owner)
            raise WorldError(f"the rules drop the timer {timer.name!r}, but {owner} has one set; put it back")
