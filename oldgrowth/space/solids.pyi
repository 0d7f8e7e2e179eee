from oldgrowth.entities.entity import Entity
from oldgrowth.state.positions import Area, Point
from oldgrowth.state.state import State

def solids_in(zone: Entity, area: Area, point: Point) -> list[int]:
    """The solid things that may reach into an area. Of scattered ones, only those that are near the point count."""

def bulky_in(state: State, zone: int, area: Area) -> list[int]:
    """The things that may reach into an area, though they are too wide for the index, which knows only middles."""
