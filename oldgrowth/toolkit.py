"""What a system needs beyond `oldgrowth`. These names are public, and docs/toolkit.md describes each.

The stock systems are written with nothing else, but for `jobs`, `movement` and `building`. So any of them can be
copied into a world and changed.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from oldgrowth.builtin.builder_commands import (
    builder_command,
    check_kinds,
    check_whole_numbers,
    entity_named,
    position_named,
)
from oldgrowth.builtin.menus import uses_of
from oldgrowth.calendar import date_of, days
from oldgrowth.engine.act import Act
from oldgrowth.engine.adoption import world_name
from oldgrowth.engine.inputs import player_meant
from oldgrowth.engine.randomness import Dice
from oldgrowth.entities.details import Detail
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.lexicon import lexicon_of
from oldgrowth.entities.moving import around
from oldgrowth.entities.perception import nearest_playing, offset, sight_of, where
from oldgrowth.entities.slots import listener
from oldgrowth.entities.stacks import amount, split, transfer
from oldgrowth.errors import StateError
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import GLANCE, Retriever, numbered
from oldgrowth.graph.search import search as traverse
from oldgrowth.graph.senses import ALL_SENSES, CLIMBING, FACES, LIFTED, WORN
from oldgrowth.graph.words import secret_alias, spellings, words_in
from oldgrowth.language.arguments import Arguments
from oldgrowth.language.compass import BEARINGS, DIRECTION_WORDS, bearing, distance_m
from oldgrowth.language.english import capitalise, conjugate, count_in, counted, listed
from oldgrowth.language.grammar import Slot, Word
from oldgrowth.language.naming import prose_of
from oldgrowth.language.plain import plain_line
from oldgrowth.language.templates import render
from oldgrowth.limits import APPROACH_M, MAX_CARRIED, MAX_IMPORTANCE, REACH_M, WORLD_SIZE_M
from oldgrowth.log.chronicle import STORY, Story, front_page, remembered
from oldgrowth.rules.records import TimerRule
from oldgrowth.space.aiming import in_view, path_in_view, path_length_m, point_beyond
from oldgrowth.space.bodies import (
    Climbable,
    Gateway,
    Pitfall,
    Shining,
    at_hand,
    crosses_wall,
    footing,
    footprint,
    heft,
    is_not_worn,
    is_worn,
    need_tool,
)
from oldgrowth.space.charts import chart
from oldgrowth.space.ground import Landmark, Standpoint, Tiles, cut_grass, district_at, zone_of
from oldgrowth.space.nature import WATERS, current_at, grass_at, is_wet, surface_at
from oldgrowth.space.outdoors import sky_over
from oldgrowth.space.people import tell_if_away
from oldgrowth.space.places import View, exit_link, exits_crossed
from oldgrowth.space.seen import visible_things
from oldgrowth.space.travel import travel, way_out
from oldgrowth.space.views import describe_things, list_things, look_around, look_through
from oldgrowth.space.walking import approach, check_free, point_towards, straight_on
from oldgrowth.space.ways import can_get_away, flight_end, gateways_in
from oldgrowth.state.positions import Point, parse_position

__all__ = [
    "ALL_SENSES",
    "APPROACH_M",
    "BEARINGS",
    "CLIMBING",
    "DIRECTION_WORDS",
    "FACES",
    "GLANCE",
    "LIFTED",
    "MAX_CARRIED",
    "REACH_M",
    "WATERS",
    "WORLD_SIZE_M",
    "WORN",
    "Arguments",
    "Climbable",
    "Detail",
    "Dice",
    "Gateway",
    "Landmark",
    "Pitfall",
    "Point",
    "Shining",
    "Slot",
    "Standpoint",
    "Story",
    "View",
    "Word",
    "amount",
    "approach",
    "around",
    "at_hand",
    "bearing",
    "beyond",
    "builder_command",
    "can_get_away",
    "capitalise",
    "chart",
    "check_free",
    "check_kinds",
    "check_whole_numbers",
    "conjugate",
    "count_in",
    "count_of_kind",
    "counted",
    "crosses_wall",
    "current_at",
    "cut_grass",
    "date_of",
    "describe_things",
    "distance_m",
    "district_of",
    "entity_named",
    "exit_link",
    "exits_crossed",
    "find_player",
    "flight_end",
    "footing",
    "footprint",
    "front_page",
    "gateways_in",
    "grass_at",
    "heft",
    "in_view",
    "is_command",
    "is_not_worn",
    "is_set",
    "is_wet",
    "is_worn",
    "kinds_with",
    "known_as",
    "list_things",
    "listed",
    "listener",
    "look_around",
    "look_through",
    "name_of_world",
    "nearest_playing",
    "need_tool",
    "numbered",
    "offset",
    "open_ground",
    "parse_position",
    "path_in_view",
    "path_length_m",
    "plain_line",
    "point_beyond",
    "point_towards",
    "position_named",
    "render",
    "report",
    "search",
    "secret_alias",
    "sight_of",
    "sky_over",
    "spellings",
    "split",
    "stories",
    "straight_on",
    "surface_at",
    "tell_if_away",
    "transfer",
    "travel",
    "uses_of",
    "visible_things",
    "way_out",
    "where",
    "words_in",
    "zone_of",
]


def is_set(timer: TimerRule, owner: Entity) -> bool:
    """Whether the entity has such a timer waiting."""
    return any(each.name == timer.name for each in owner._scope.state.timers_of(owner.number))


def find_player(act: Act, name: str) -> Entity | None:
    """The player of this name as people type it, wherever they are."""
    return player_meant(act._scope, name)


def name_of_world(act: Act) -> str:
    return world_name(act._scope.state)


def stories(anyone: Entity) -> list[Story]:
    """The news that is still remembered in this entity's world, oldest first."""
    return remembered(anyone._scope.state)


def search(start: Idea, retriever: Retriever) -> Iterator[Path]:
    return traverse(start, retriever)


def beyond(thing: Entity) -> Retriever:
    """For a look: the way to a thing, and what can be seen in it or through it."""
    return GLANCE & Retriever(beyond=thing.number)


def is_command(anyone: Entity, word: str) -> bool:
    """Whether some verb of its world starts with the word."""
    return word.lower() in anyone._scope.rulebook.grammar


def known_as(anyone: Entity, phrase: str) -> list[Entity]:
    """Wherever they are, the things that answer to a phrase by a name or words of their own, and not of their kind."""
    scope, words = anyone._scope, frozenset(words_in(phrase))
    found = (
        Entity(scope, n) for n in sorted(lexicon_of(scope.state).going_by(words, scope.kind_words) or ())
    )
    return [thing for thing in found if thing.answers_to(words)]


def kinds_with(anyone: Entity, trait: type) -> dict[str, Mapping[str, Any]]:
    """Each kind that has the trait, with its defaults."""
    rulebook = anyone._scope.rulebook
    definitions = {kind: rulebook.definition(kind) for kind in rulebook.kinds}
    return {
        kind: defaults for kind, (defaults, behaviour) in definitions.items() if trait in behaviour.classes
    }


def count_of_kind(anyone: Entity, kind: str, count: int | None = None) -> str:
    """`a loaf` or `three loaves`; or with no count, `loaves`."""
    prose = prose_of(kind, anyone._scope.rulebook.definition(kind)[0])
    return prose.plural if count is None else counted(count, prose.label or kind, prose.plural)


def open_ground(entity: Entity) -> tuple[Entity, Point] | None:
    """As `zone_of`, but a tile map does not count."""
    found = zone_of(entity)
    return None if found is None or found[0].has(Tiles) else found


def district_of(entity: Entity) -> Idea | None:
    """The named area that it is in, or else its room or zone."""
    if (found := zone_of(entity)) and (district := district_at(found[0], *found[1][:2])) and entity.place:
        return Landmark(district.name, entity.place)
    return entity.place and entity.find(entity.place.holder)


def report(
    act: Act,
    topic: str,
    headline: str,
    subline: str = "",
    *,
    letter: str = "",
    importance: float = 3,
    lasts: int = days(2),
    about: Sequence[str] = (),
) -> None:
    """Makes this deed news. A story cannot be erased, so it must not have a player's words in it."""
    if not 0 <= importance <= MAX_IMPORTANCE or type(lasts) is not int or lasts < 1:
        raise StateError(f"a story has an importance from 0 to {MAX_IMPORTANCE}, and lasts a tick or more")
    elements = [[name, False] for name in about]
    act._args[STORY] = [f"({topic})", importance, lasts, headline, subline, letter, "", "", elements]
