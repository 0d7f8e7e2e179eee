"""The commands by which a player speaks with a citizen."""

import re
from collections.abc import Sequence

from oldgrowth import (
    Act,
    Entity,
    Living,
    NotMeant,
    Player,
    Refusal,
    Room,
    Sound,
    System,
    Text,
    can_see,
    provides,
    within_reach,
)
from oldgrowth.systems import socials
from oldgrowth.systems.talking.answers import Talkative, answer, greeting, not_knowing, small_talk, topics_of
from oldgrowth.toolkit import APPROACH_M, approach, gateways_in, listed, listener, sight_of

system = System("talking")
system.use(socials.system)
system.trait(Talkative)
system.amend("citizen", Talkative)
system.happening("conversation", "talker")
system.small_deeds("talk_to", "ask_about")
_SOMEONE = within_reach(Living, range_m=APPROACH_M, prefer=lambda actor, other: other.has(Talkative))
_IS_GREETING = re.compile(
    r"(hello|hi|hey|greetings|good (morning|afternoon|evening|day))\b", re.IGNORECASE
).match
_TOPICS_OFFERED = 5
_ROOMS_TRIED = 30


def _say(act: Act, talker: Entity, lines: Sequence[str]) -> None:
    act.tell('{Talker} {say}, "{lines}"', talker=talker, lines=" ".join(lines))


def _offer_topics(act: Act, talker: Entity) -> None:
    name = talker.label.split()[0 if talker.is_proper else -1].lower()
    themselves = {"he": "himself", "she": "herself"}.get(talker.get("gender"), "themself")
    topics = ["work", themselves, "the news", *topics_of(talker)[:_TOPICS_OFFERED]]
    act.tell("(You can ask {name} about {topics}.)", name=name, topics=listed(topics, "or"))


def _nearest(act: Act) -> Entity | None:
    near = sorted(act.search(can_see(APPROACH_M) & provides(Talkative)), key=lambda path: path.distance_m)
    return next((p.target for p in near if isinstance(p.target, Entity) and p.target != act.actor), None)


def _where_to_try(act: Act) -> str:
    """One who is in sight, or else the nearest room that has one."""
    for path in act.search(sight_of(act.actor) & provides(Talkative)):
        return f" Try: go to {path.seen.label}."
    here = act.actor.place and act.find(act.actor.place.holder)
    rooms = [here] if here else []
    for room in rooms:
        if room.has(Room) and any(thing.has(Talkative) for thing in room.contents) and room != here:
            return f" Try: go to {room.label if room.is_proper else room.name}."
        ways = [*room.get("exits", {}).values(), *(gate.leads_to for gate in gateways_in(room))]
        beyond = (act.find(way.partition("#")[0]) for way in ways)
        rooms += [each for each in dict.fromkeys(beyond) if each and each not in rooms][
            : _ROOMS_TRIED - len(rooms)
        ]
    return " To speak to other players, type say and your words."


def _begin(act: Act, other: Entity | None) -> Entity:
    if (other := other or _nearest(act)) is None:
        raise Refusal("There is no citizen here to talk to.{where}", where=_where_to_try(act))
    act.involve(other=other)
    if other == act.actor:
        raise Refusal("You would learn nothing new.")
    if other.has(Player):
        raise Refusal(
            "{Other} {be} a player. Type say and your words; or whisper or tell, with {their} name."
        )
    if not other.has(Talkative):
        raise Refusal("{Other} {have} nothing to say.")
    approach(act, other)
    act.notify("{Actor} {talk} with {other}.", unless=[act.actor])
    return other


def _reply(act: Act, talker: Entity, topic: str) -> None:
    lines = answer(act, talker, topic)
    _say(act, talker, lines or not_knowing(act, talker))
    if not lines:
        _offer_topics(act, talker)


@system.verb("talk|speak to|with {other}", "talk {other}", "talk", other=_SOMEONE)
def talk_to(act: Act, other: Entity | None = None) -> None:
    """Pass the time of day with a citizen, and hear what needs doing."""
    talker = _begin(act, other)
    _say(act, talker, small_talk(act, talker))
    _offer_topics(act, talker)


@system.verb(
    "ask {other} about|for {topic}",
    "talk|speak to|with {other} about {topic}",
    "ask about|for {topic}",
    "ask {other} {topic}",
    other=_SOMEONE,
    topic=Text(),
)
def ask_about(act: Act, topic: str, other: Entity | None = None) -> None:
    """Ask a citizen about work, the news, a person, a place or a thing."""
    _reply(act, _begin(act, other), topic)


@ask_about.validate
def _has_someone(act: Act, topic: str, other: Entity | None = None) -> None:
    if other is None and _nearest(act) is None:
        raise NotMeant("There is no citizen here to ask.{where}", where=_where_to_try(act))


@system.verb("say to {other} {words}", other=listener(Living, range_m=APPROACH_M), words=Text())
def say_to(act: Act, other: Entity, words: str) -> None:
    """Speak to one person, for all to hear."""
    act.notify(sound=Sound("voices", 60, '{Actor} {say} to {other}, "{words}"'))
    if other.has(Talkative) and other != act.actor:
        _reply(act, other, words)


@say_to.validate
def _unless_muted(act: Act, **_: object) -> None:
    if act.actor.get("muted"):
        raise NotMeant("You have been muted, so nobody would hear.")


@system.when("say", Player)
def return_greeting(act: Act, speaker: Entity) -> None:
    if _IS_GREETING(act.roles["words"]) and (talker := _nearest(act)):
        _say(act, talker, greeting(act, talker))


@system.when("gesture", Talkative, role="other")
def return_gesture(act: Act, talker: Entity) -> None:
    if talker != act.actor and act.roles["gesture"] in ("greet", "wave", "bow", "nod", "salute", "smile"):
        _say(act, talker, greeting(act, talker))
    elif talker != act.actor:
        act.tell("{Other} {take} this in good part, on the whole.")


system.synonym("ask {other}", "talk to {other}")
system.synonym("chat|converse with|to {other}", "talk to {other}")
system.synonym("hello|hi|hey {other}", "greet {other}")
system.synonym("tell {rest}", "ask {rest}")
system.synonym("where is|are {thing}", "ask about {thing}")
system.help_page(
    "town",
    """
    Talk to a citizen to hear what the town needs. Ask them about work, the news, a person or a place.
    They choose their own work, and the newspaper reports what they and you get up to.
    """,
    ["talk_to", "ask_about"],
)
system.help_page("talking", verbs=["say_to"])
