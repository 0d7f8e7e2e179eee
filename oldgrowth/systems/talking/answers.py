"""What a citizen has to say. Nothing here changes anything, though a system that joins a conversation may."""

from collections.abc import Iterator, Mapping, Sequence

from oldgrowth import Act, Entity, Living, Place, Player, Refusal, Trait
from oldgrowth.systems.jobs import Citizen, doing, is_asleep, need_of
from oldgrowth.systems.talking.manners import GREETING, NOT_KNOWING, ON_THEIR_NEWS, remark
from oldgrowth.toolkit import (
    Story,
    district_of,
    find_player,
    front_page,
    known_as,
    render,
    spellings,
    stories,
    words_in,
)

_COMPLAINTS = {"hunger": "I could eat a horse.", "thirst": "I'm parched.", "fatigue": "I'm dead on my feet."}
_COMPLAINS_AT = 70
_FILLERS = spellings(
    "the a an of is are do does can i to where what who how about tell for some any there find get"
)
_THEMSELVES = spellings("yourself himself herself themself self you name life doing")
_THE_ASKER = spellings("me myself reputation")
_NEWS = spellings("news gossip rumours rumors happening happened new")
_GREETINGS = spellings("hello hi hey greetings morning afternoon evening")


class Talkative(Trait):
    """`about_self` is who it is, in its own words. `lore` and `local_lore` map topics, as `gate|wall`, to answers."""

    about_self: str = ""
    lore: Mapping[str, str] = {}
    local_lore: Mapping[str, str] = {}  # for a whole kind to share

    def check(self, entity: Entity) -> None:
        for key in ("lore", "local_lore"):
            if not all(isinstance(text, str) for text in entity.get(key).values()):
                raise Refusal("{key} maps each topic to one piece of text.", key=key)


def greeting(act: Act, talker: Entity) -> list[str]:
    if talker.has(Citizen) and is_asleep(talker):
        return ["Wha...? I was asleep. Well, I'm listening now."]
    return [remark(act, talker, GREETING)]


def small_talk(act: Act, talker: Entity) -> list[str]:
    lines = greeting(act, talker)
    if not (talker.has(Citizen) and is_asleep(talker)):
        lines += _just_now(talker)
    lines += _of_the_asker(act, talker, 1)
    act.happen("conversation", talker=talker, topic=frozenset(), lines=lines)
    return lines


def answer(act: Act, talker: Entity, typed: str) -> list[str]:
    """Empty if it has none. Other systems have the first say, and what a builder wrote is added to theirs."""
    words = [word for word in words_in(typed) if word not in _FILLERS] or list(words_in(typed))
    topic = frozenset([*words, *(word.removesuffix("s") for word in words)])
    if topic & _GREETINGS:
        return small_talk(act, talker)
    lines = (
        _of_themselves(talker) if topic & _THEMSELVES or talker in known_as(talker, " ".join(words)) else []
    )
    lines += _lore(talker, topic)
    act.happen("conversation", talker=talker, topic=topic, lines=lines)
    if lines:
        return lines
    if topic & _THE_ASKER or find_player(act, words[0]) == act.actor:
        return _of_the_asker(act, talker, 3) or ["I've heard nothing about you. That's no bad thing, here."]
    if topic & _NEWS:
        page = front_page(stories(talker), act.tick)
        return [f"Have you seen the paper? {_quoted(page[:2])}"] if page else ["Nothing has happened."]
    return _of_others(act, talker, " ".join(words)) or _of_the_news(talker, topic)


def not_knowing(act: Act, talker: Entity) -> list[str]:
    return [remark(act, talker, NOT_KNOWING)]


def topics_of(talker: Entity) -> list[str]:
    return [names.partition("|")[0] for names in (*talker.lore, *talker.local_lore)]


def _of_themselves(talker: Entity) -> list[str]:
    return [talker.about_self or f"I'm {talker.label}.", *_just_now(talker)]


def _just_now(talker: Entity) -> list[str]:
    if not talker.has(Citizen):
        return []
    job = doing(talker)
    lines = [f"I'm {job[:1].lower()}{job[1:]} just now." if job else "I've nothing much on just now."]
    return lines + [line for need, line in _COMPLAINTS.items() if need_of(talker, need) >= _COMPLAINS_AT][:1]


def _lore(talker: Entity, topic: frozenset[str]) -> list[str]:
    """The answer whose name has most words in the topic."""
    fitting = [
        (len(words), text)
        for names, text in (*talker.lore.items(), *talker.local_lore.items())
        for name in names.split("|")
        if (words := {*words_in(name)} - _FILLERS) and words <= topic
    ]
    return [max(fitting, key=lambda each: each[0])[1]] if fitting else []


def _about(anyone: Entity, name: str) -> list[Story]:
    """The newest first."""
    return [
        s for s in reversed(stories(anyone)) if s.headline and any(each == name for each, _ in s.elements)
    ]


def _quoted(news: Sequence[Story]) -> str:
    return " ".join(dict.fromkeys(f"'{story.headline}.'" for story in news))


def _of_the_asker(act: Act, talker: Entity, most: int) -> list[str]:
    news = sorted(_about(talker, act.actor.label), key=lambda story: -story.standing(act.tick))[:most]
    return [f"You were in the paper: {_quoted(news)}", remark(act, talker, ON_THEIR_NEWS)] if news else []


def _of_others(act: Act, talker: Entity, phrase: str) -> list[str]:
    """Where a player is, is nobody's business."""
    if player := find_player(act, phrase):
        news = _about(talker, player.label)[:2]
        return [
            f"{player.label}? In the paper: {_quoted(news)}" if news else f"I know no harm of {player.label}."
        ]
    for other in sorted(known_as(talker, phrase), key=lambda other: not other.has(Living)):
        if lines := list(_whereabouts(talker, other)):
            return lines
    return []


def _whereabouts(talker: Entity, other: Entity) -> Iterator[str]:
    """Only of what everyone knows: people, named places, and what is built into them."""
    holder, district = other.holder, district_of(other)
    if other.has(Place):
        if other.is_proper and holder is not None:
            yield f"You can go to {other.label} from here; it's no distance."
    elif other.has(Citizen) or ("fixed" in other.traits and holder is not None and holder.has(Place)):
        where = "right here" if district == district_of(talker) else "in {district}"
        job = doing(other) if other.has(Citizen) else ""
        values = {"other": other, "district": district, "job": f", {job[:1].lower()}{job[1:]}" if job else ""}
        if district is not None and not other.has(Player):
            yield render(f"{{Other}} {{be}} {where}{{job}}.", values, None)
        if news := _about(talker, other.label)[:1]:
            yield f"Did you see the paper? {_quoted(news)}"


def _of_the_news(talker: Entity, topic: frozenset[str]) -> list[str]:
    for story in reversed(stories(talker)):
        if story.headline and topic & spellings(
            " ".join([story.headline, *(name for name, _ in story.elements)])
        ):
            return [f"There was something in the paper: {_quoted([story])}"]
    return []
