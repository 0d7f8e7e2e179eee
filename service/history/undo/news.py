"""What an undo does to the gazette: the stories of its events are retracted, and a redo reinstates them."""

from collections.abc import Sequence

from oldgrowth.log.chronicle import RECALLED, REINSTATED, RETRACTED, remembered_positions
from oldgrowth.log.events import INPUT
from projections.chronicle import CHRONICLE, newest
from projections.sql import catch_up
from service.history.reading import events_at
from service.history.trail import Trail
from service.history.undo.planning import Planned


def revise_news(trail: Trail, plans: Sequence[Planned]) -> None:
    """The state remembers only the newest stories of a topic, so for each that goes an older one is recalled."""
    undos = (event for planned in plans for event in planned.events if event.origin == INPUT)
    tellings = events_at(trail.log, [position for undo in undos for position in undo.args.get(RETRACTED, ())])
    stories = {story.position: list(story) for event in tellings if (story := event.story())}
    for planned in plans:
        retracted, reinstated = [], []
        for event in planned.events:
            if event.origin == INPUT:
                retracted += event.args.get(REINSTATED, ())
                reinstated += event.args.get(RETRACTED, ())
            elif event.story():
                retracted.append(event.position)
        recalled = [stories[position] for position in reinstated]
        news = {RETRACTED: retracted, REINSTATED: reinstated, RECALLED: recalled}
        planned.news = {key: value for key, value in news.items() if value}
    topics = remembered_positions(trail.world())
    going = {position for planned in plans for position in planned.news.get(RETRACTED, ())}
    if going.isdisjoint(topics):
        return
    catch_up(trail.log, CHRONICLE, upto=trail.head)
    older = newest(trail.log, trail.head, without=going)
    for planned in plans:
        emptied = {topics[position] for position in planned.news.get(RETRACTED, ()) if position in topics}
        if recalled := [list(story) for story in older if story.topic in emptied]:
            planned.news[RECALLED] = [*planned.news.get(RECALLED, ()), *recalled]
