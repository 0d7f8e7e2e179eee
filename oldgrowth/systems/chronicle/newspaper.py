"""The front page as text, the same for a reader in the game and for one at the command line."""

from collections.abc import Sequence

from oldgrowth.toolkit import Story, date_of, plain_line

_CORRESPONDENT = "Erasmus Grudge (Maj., retd.)"
# The lengths of these have no common factor, so the letters take long to repeat.
_OPENINGS = (
    "I write, not for the first time,",
    "I had hoped never to trouble you again, but I must write",
    "I have been unable to finish my egg, and so I write",
    "since nobody else in this place has the spine, I write",
    "my doctor forbids excitement. Nevertheless I write",
    "you have printed only nine of my last eleven letters. This one is",
    "I am the last man to complain, but something must be said",
)
_CLOSINGS = (
    "It would not have been stood for in my father's day.",
    "I saw it all from my window, and had to stand on a chair to do so.",
    "Is this what we pay rates for? I ask as one who means to, shortly.",
    "Kindly cancel my subscription, and send tomorrow's as usual.",
    "Where will it end? I have drawn a diagram, and enclose it.",
    "I say nothing of the example to the young, who are bad enough already.",
    "My wife agrees with me, or did when we last spoke.",
    "I was not present, and have seldom seen anything like it.",
    "I went back three times to be sure that I was offended.",
    "In the regiment we had a word for this, which I have forgotten.",
    "I name no names, beyond the one.",
)
_FAREWELLS = (
    "Yours in sorrow",
    "Yours, appalled",
    "I remain, against advice",
    "Yours, with the shutters closed",
    "Your obedient servant, within reason",
)


def printed(world: str, page: Sequence[Story], tick: int) -> str:
    """The masthead, the stories, and the letter of complaint about the first that provokes one."""
    blocks = [f"THE {world.upper()} GAZETTE\n{date_of(tick)}"]
    for story in page:
        blocks.append("\n  ".join(plain_line(line) for line in (story.headline, story.subline) if line))
    if not page:
        blocks.append("Nothing Has Happened\n  Situation Being Watched Closely")
    if provoking := next((story for story in page if story.letter), None):
        blocks.append(f"To the Editor\n  {_letter(provoking)}")
    return "\n\n".join(blocks)


def _letter(story: Story) -> str:
    opening, closing, farewell = (
        phrases[story.position % len(phrases)] for phrases in (_OPENINGS, _CLOSINGS, _FAREWELLS)
    )
    grievance = plain_line(story.letter)
    stop = "" if grievance.endswith((".", "!", "?")) else "."
    return f"Sir, {opening} {grievance}{stop} {closing}\n  {farewell}, {_CORRESPONDENT}"
