"""Oldgrowth's engine: what a world file imports. These names, and no others here, are public."""

from oldgrowth.calendar import days, hour_of, hours, season_of, years
from oldgrowth.engine.act import Act
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.slots import carried, in_sight, within_reach
from oldgrowth.entities.view import WorldView
from oldgrowth.errors import NotMeant, Refusal, StateError, WorldError
from oldgrowth.graph.ideas import Idea, Link, Path
from oldgrowth.graph.retrievers import Retriever, can_hear, can_reach, can_see, named, provides
from oldgrowth.graph.senses import (
    CONTENTS,
    EXIT,
    HEAT,
    HOLDER,
    LIGHT,
    PASSAGE,
    REACH,
    SIGHT,
    SOUND,
    Annotation,
    Concept,
    Harm,
    Notification,
    Sound,
    tempered,
)
from oldgrowth.language.grammar import Number, OneOf, Text
from oldgrowth.rules.system import System
from oldgrowth.rules.tables import PastEvent, Rows
from oldgrowth.rules.traits import Living, Move, Place, Player, Stack, Trait
from oldgrowth.space.bodies import Physical, Solid
from oldgrowth.space.ground import Ground
from oldgrowth.space.places import Room
from oldgrowth.state.positions import Position
from oldgrowth.worldfiles.world import World

__all__ = [
    "CONTENTS",
    "EXIT",
    "HEAT",
    "HOLDER",
    "LIGHT",
    "PASSAGE",
    "REACH",
    "SIGHT",
    "SOUND",
    "Act",
    "Annotation",
    "Concept",
    "Entity",
    "Ground",
    "Harm",
    "Idea",
    "Link",
    "Living",
    "Move",
    "NotMeant",
    "Notification",
    "Number",
    "OneOf",
    "PastEvent",
    "Path",
    "Physical",
    "Place",
    "Player",
    "Position",
    "Refusal",
    "Retriever",
    "Room",
    "Rows",
    "Solid",
    "Sound",
    "Stack",
    "StateError",
    "System",
    "Text",
    "Trait",
    "World",
    "WorldError",
    "WorldView",
    "can_hear",
    "can_reach",
    "can_see",
    "carried",
    "days",
    "hour_of",
    "hours",
    "in_sight",
    "named",
    "provides",
    "season_of",
    "tempered",
    "within_reach",
    "years",
]
