"""The chronicle: the stories that events tell, which of them are remembered, and which make the front page.

A story is data in its event, so the chronicle is a fold of the log and needs no rules. The state keeps the newest
few stories of each topic. No older one could reach the page, so a reader in the game sees the same page as one
who asks the whole log.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import itemgetter
from typing import Any, NamedTuple

from oldgrowth.limits import MAX_PAGE_STORIES
from oldgrowth.state.state import ADMIN_NUMBER, State

STORY = "$story"  # among an event's arguments: the fields of a `Story`, from `topic` on
# Among an undo's arguments: the positions of the stories that it retracts, and of those that it reinstates; and whole
# stories to remember, which are those reinstated and the older ones that the retracted had pushed out.
RETRACTED, REINSTATED, RECALLED = "retracted", "reinstated", "$recalled"
# The admin zone's key for how much is remembered: stories of a topic, and topics. The fold must give the same
# chronicle in every release, so it takes the bounds from the log, and not from `limits`.
BOUNDS = "chronicle_bounds"
_UNSTATED_BOUNDS = (3, 512)
# Importance is exponential: each point doubles a story's weight.
_REPEAT_COST = 5  # points, for each newer story of the topic that is on the page
_TRIFLE = 2  # a story that stands lower is printed only on a quiet day,
_QUIET_LEAD = 4  # when none stands as high as this


class Story(NamedTuple):
    position: int
    tick: int
    topic: str  # the job or the deed
    importance: float
    lasts: int  # ticks
    headline: str
    subline: str
    letter: str  # what the complaint is about
    poem: str
    art: str
    elements: Sequence[Sequence[Any]]  # pairs of a name, and whether it is plural

    def standing(self, tick: int) -> Fraction:
        """Its importance, which runs down to nothing over its life."""
        return Fraction(self.importance) * (self.tick + self.lasts - tick) / self.lasts

    def is_remembered(self, tick: int) -> bool:
        return tick < self.tick + self.lasts


def bounds(state: State) -> tuple[int, int]:
    stories, topics = state.extras[ADMIN_NUMBER].own.get(BOUNDS, _UNSTATED_BOUNDS)
    return stories, topics


def remember(state: State, story: Story) -> None:
    most_stories, most_topics = bounds(state)
    others = [row for row in state.chronicle.get(story.topic, ()) if row[0] != story.position]
    kept = sorted([list(story), *others], key=itemgetter(0), reverse=True)[:most_stories]
    chronicle = {**state.chronicle, story.topic: kept}
    while len(chronicle) > most_topics:
        del chronicle[min(chronicle, key=lambda topic: _last_moment(chronicle[topic]))]
    state.chronicle = chronicle


def revise(state: State, retracted: Sequence[int], recalled: Iterable[Sequence[Any]]) -> None:
    kept = {
        topic: [row for row in rows if row[0] not in retracted] for topic, rows in state.chronicle.items()
    }
    state.chronicle = {topic: rows for topic, rows in kept.items() if rows}
    for row in recalled:
        remember(state, Story._make(row))


def _last_moment(rows: Iterable[Sequence[Any]]) -> tuple[int, int]:
    return max((story.tick + story.lasts, story.position) for story in map(Story._make, rows))


def newest(state: State, topic: str) -> list[Story]:
    """Newest first, however faded."""
    return [Story._make(row) for row in state.chronicle.get(topic, ())]


def remembered(state: State) -> list[Story]:
    """Oldest first."""
    stories = (Story._make(row) for rows in state.chronicle.values() for row in rows)
    return sorted(story for story in stories if story.is_remembered(state.tick))


def remembered_positions(state: State) -> dict[int, str]:
    """With the topic of each, however faded."""
    return {row[0]: topic for topic, rows in state.chronicle.items() for row in rows}


def front_page(stories: Iterable[Story], tick: int) -> list[Story]:
    """The leading story first. A topic appears twice only if it is weighty, and never under the same headline."""
    printed: dict[str, list[str]] = {}
    ranked = []
    for story in sorted(stories, reverse=True):
        headlines = printed.setdefault(story.topic, [])
        if story.headline and story.is_remembered(tick) and story.headline not in headlines:
            standing = story.standing(tick) - _REPEAT_COST * len(headlines)
            if standing > 0 or not headlines:
                headlines.append(story.headline)
                ranked.append((standing, story))
    ranked.sort(reverse=True)
    page = ranked[:MAX_PAGE_STORIES]
    return [story for standing, story in page if standing >= _TRIFLE or page[0][0] < _QUIET_LEAD]
