"""The newspaper of any moment, from the chronicle. It runs no rules."""

from typing import NamedTuple

from oldgrowth.log.chronicle import Story, front_page
from oldgrowth.state.changes import ENTITY
from oldgrowth.state.state import ADMIN_NUMBER
from oldgrowth.systems.chronicle.newspaper import printed
from projections.chronicle import CHRONICLE, newest
from projections.sql import catch_up
from service.history.reading import events_at
from service.store import Store


class Edition(NamedTuple):
    stories: list[Story]
    text: str


def stories(store: Store, position: int, tick: int | None = None) -> list[Story]:
    """The front page just after an event, or at a later `tick` before the next. The leading story is first."""
    catch_up(store.log, CHRONICLE, store.meter, position)
    return front_page(newest(store.log, position), _tick_of(store, position) if tick is None else tick)


def edition(store: Store, position: int, tick: int | None = None) -> Edition:
    """The same, with the page as it is printed."""
    tick = _tick_of(store, position) if tick is None else tick
    page, creation = stories(store, position, tick), next(events_at(store.log, [1]))
    admin = next(c.after for c in creation.changes if (c.number, c.key) == (ADMIN_NUMBER, ENTITY))
    return Edition(page, printed(admin["state"]["world"], page, tick))


def record_of(story: Story) -> dict[str, object]:
    importance = int(story.importance) if story.importance % 1 == 0 else story.importance
    keys = ("headline", "subline", "letter", "position", "tick", "topic")
    return {key: getattr(story, key) for key in keys} | {"importance": importance}


def _tick_of(store: Store, position: int) -> int:
    return next(events_at(store.log, [position])).tick
