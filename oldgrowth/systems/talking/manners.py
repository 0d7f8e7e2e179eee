"""How a citizen puts things, by the words of its `personality`."""

from collections.abc import Mapping, Sequence

from oldgrowth import Act, Entity, hour_of

# For each word: ways to greet, ways to take a player's news, and ways not to know.
_MANNERS: Mapping[str, tuple[Sequence[str], Sequence[str], Sequence[str]]] = {
    "pompous": (
        ("You may approach.", "Ah. A member of the public."),
        ("I shall allude to it in my next speech.", "I foresaw it, of course."),
        ("That is before a committee.", "I could not possibly comment."),
    ),
    "quarrelsome": (
        ("What now?", "If it's about the noise, it wasn't me."),
        ("I'd have done it better.", "And I suppose you're proud of that."),
        ("How should I know?", "Never heard of it, and I don't care for your tone."),
    ),
    "lazy": (
        ("Don't mind if I stay sitting.", "Is it far? Whatever it is?"),
        ("It tired me just to read it.", "All that effort."),
        ("I meant to find out once.", "Ask someone who's been awake."),
    ),
    "romantic": (
        ("Oh! I thought you were someone else.", "Isn't the light lovely?"),
        ("I thought it rather dashing.", "There's a ballad in that."),
        ("It's a mystery, like the heart.", "I only wish I knew."),
    ),
    "superstitious": (
        ("I knew you'd come. A magpie said so.", "Left foot first? That's all right, then."),
        ("No good will come of it.", "The tea leaves said as much."),
        ("Best not to speak of it.", "Some things we aren't meant to know."),
    ),
    "brave": (
        ("Stand and be recognised. Oh, it's you.", "Well met."),
        ("That took some nerve.", "I'd have come along, if you'd asked."),
        ("If I can't hit it, I don't know about it.", "Not my department."),
    ),
}
_PLAIN = (
    ("Good {time}.", "Fine {time} for it."),
    ("Everyone's talking about it.", "So that was you."),
    ("I couldn't tell you.", "You have me there."),
)
GREETING, ON_THEIR_NEWS, NOT_KNOWING = range(3)


def remark(act: Act, talker: Entity, occasion: int) -> str:
    given = talker.get("personality") or ()
    words = given.replace(",", " ").split() if isinstance(given, str) else given
    choices = [line for word in words for line in _MANNERS.get(word, ((), (), ()))[occasion]]
    hour = hour_of(act.tick)
    time = "morning" if 4 <= hour < 12 else "afternoon" if 12 <= hour < 18 else "evening"
    return act.random.choice(choices or _PLAIN[occasion]).replace("{time}", time)
