"""What the systems that stand close to the engine (`jobs`, `movement`, `building`) may ask of it beyond the toolkit.

These are not public, and may change with those systems. Whatever writes here goes through the journal, under the
same lock as any rule.
"""

from collections.abc import Mapping
from typing import Any

from oldgrowth.engine.act import Act
from oldgrowth.engine.adoption import world_seed
from oldgrowth.engine.inputs import check_new_player
from oldgrowth.engine.randomness import Dice
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.moving import Where, admitted
from oldgrowth.log import chronicle
from oldgrowth.log.chronicle import Story
from oldgrowth.rules.behaviour import Behaviour
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.changes import Change
from oldgrowth.state.positions import Position
from oldgrowth.state.state import ADMIN_NUMBER, Kind, Timer

# The world that an entity is in


def rules_of(anyone: Entity) -> Rulebook:
    return anyone._scope.rulebook


def tick_of(anyone: Entity) -> int:
    return anyone._scope.state.tick


def admin_zone(anyone: Entity) -> Entity:
    """It holds the state that belongs to the world as a whole."""
    return Entity(anyone._scope, ADMIN_NUMBER)


def dice_for(anyone: Entity, *key: object) -> Dice:
    """Luck that is the same whenever the world's seed and the key are."""
    return Dice(world_seed(anyone._scope.state), *key)


def newest_stories(anyone: Entity, topic: str) -> list[Story]:
    return chronicle.newest(anyone._scope.state, topic)


def destination(anyone: Entity, where: Where) -> Position:
    """Where something that was sent to a position would end up."""
    return admitted(anyone._scope, where)[0]


def check_free_for_player(anyone: Entity, name: str) -> None:
    check_new_player(anyone._scope, name)


# One entity


def kind_of(entity: Entity) -> Kind:
    return entity._scope.state.kind_of(entity.number)


def behaviour_of(entity: Entity) -> Behaviour:
    return entity._scope.behaviour(entity.number)


def count_held(entity: Entity) -> int:
    return entity._scope.table.load(entity.number)


def changes_to(entity: Entity) -> list[Change]:
    """Those of the intention that is resolving."""
    return [change for change in entity._scope.journal.changes if change.number == entity.number]


def timers_of(entity: Entity) -> list[Timer]:
    return entity._scope.state.timers_of(entity.number)


def restart_timer(owner: Entity, name: str, due: int, every: int) -> None:
    """Moves the turns of a repeating timer, so that the next is at the tick `due`."""
    scope = owner._scope
    for timer in scope.state.timers_of(owner.number):
        if timer.name == name:
            scope.journal.cancel_timer(timer)
    scope.journal.set_timer(owner.number, name, due, every, ())


# The event that an act will become


def set_argument(act: Act, name: str, value: object) -> None:
    """An argument can never be erased, so it must not be a player's words."""
    act._args[name] = value


def arguments_of(act: Act) -> Mapping[str, Any]:
    return act._args
