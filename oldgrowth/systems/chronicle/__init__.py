"""What is made of remembered events: the newspaper, poems and works of art."""

from oldgrowth import Act, OneOf, Refusal, System
from oldgrowth.systems.chronicle.art import work_of_art
from oldgrowth.systems.chronicle.newspaper import printed
from oldgrowth.systems.chronicle.verse import poem
from oldgrowth.toolkit import MAX_CARRIED, Story, front_page, name_of_world, stories

__all__ = ["system"]

system = System("chronicle")
system.reserve("composed_tick")
_MAX_CUTTINGS = 3
# The kind of thing that each form makes, and who writes its description.
_FORMS = {"poem": ("poem", poem), "art": ("artwork", work_of_art)}


@system.verb("read newspaper|gazette|news", "read the newspaper|gazette|news", "newspaper|gazette|news")
def read_newspaper(act: Act) -> None:
    """Read what is being talked about."""
    news, name = stories(act.actor), act.actor.label
    page = front_page(news, act.tick)
    act.tell("{page}", page=printed(name_of_world(act), page, act.tick))
    printed_already = {story.headline for story in page} | {""}
    own = [story for story in news if any(each == name for each, _ in story.elements)]
    if inside := list(dict.fromkeys(s.headline for s in reversed(own) if s.headline not in printed_already)):
        act.tell(
            "\nYou turn the page, and find yourself:\n  {lines}", lines="\n  ".join(inside[:_MAX_CUTTINGS])
        )


@system.verb(form=OneOf({form: form for form in _FORMS}))
def compose(act: Act, form: str) -> None:
    maker, (kind, describe) = act.actor, _FORMS[form]
    fit = [story for story in stories(act.actor) if getattr(story, form)]
    if not fit:
        raise Refusal("Nothing comes to mind.")
    if len(maker.contents) >= MAX_CARRIED:
        raise Refusal("Your hands are full.")
    story = _inspiration(act, [s for s in fit if s.tick > maker.get("composed_tick", -1)] or fit)
    description = describe(act.random, story, maker.label)
    act.involve(
        work=act.spawn(kind, maker, description=description, maker=maker.name, subject=story.position)
    )
    maker.composed_tick = act.tick
    act.notify("{Actor} {put} the last touch to {a work}.")


def _inspiration(act: Act, choices: list[Story]) -> Story:
    """Each point of a story's standing doubles its chance."""
    weights = [1 << int(story.standing(act.tick)) for story in choices]
    lot = act.random.below(sum(weights))
    return next(story for story, weight in zip(choices, weights, strict=True) if (lot := lot - weight) < 0)
