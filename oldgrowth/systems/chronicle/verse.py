"""Poems, in couplets. They always rhyme; whether they scan is up to the subject."""

from oldgrowth.systems.chronicle.subjects import shuffled, subjects_of
from oldgrowth.toolkit import Dice, Story

_FORMS = (
    "An ode",
    "A ballad",
    "A lament",
    "Some lines",
    "A hymn",
    "An epic, abridged,",
    "A sonnet, or most of one,",
)
_OPENINGS = (
    "Come, Muse, and wipe your feet, and shut the door:\nI sing of {it}, as none have sung before.",
    "O {bare}! O {bare}! I say it twice,\nFor once, I feel, would simply not suffice.",
    "Let others sing of kings, and wars, and Rome;\nI sing of {it}, as nearer to my home.",
    "It was upon a weekday, I believe,\nThat {it} first gave me cause to gasp and heave.",
    "Attend, good people, put your dinners by:\n{It} {be} now my theme, and here is why.",
    "When I am old, and cannot find my hat,\nI shall recall {it}, and that is that.",
    "The sun came up. It very often does.\nBut oh, {it}! And what a day it was!",
    "I was not there, but had it from a friend\nHow {it} {was} in it to the very end.",
    "Be still, ye rooks! Thou pump, forbear to creak!\nIt is of {it} that I propose to speak.",
)
_OF_PEOPLE = (
    "See {it} stride, with purpose in each knee,\nAs fine a sight as one can get for free.",
    "No thought of glory troubled {it} then,\nNor any thought at all, till half past ten.",
    "And {it}, whose brow was damp with honest dew,\nDid more or less what there was left to do.",
    "Not Hercules, for all that he was tall,\nHad boots like {it}. He had no boots at all.",
    "They said it was beyond what flesh could bear;\n{It} had not been listening, and was there.",
    "Brave {bare}, of whom it shall be said\nThat on that day they did get out of bed.",
    "What {it} felt, no mortal tongue can tell.\nI asked, and was informed, 'Not very well.'",
    "If {it} should fall, the stars would lose their light,\nOr some of them, for part of one whole night.",
    "A statue shall be raised to {it} one day,\nAs soon as we find somebody to pay.",
)
_OF_THINGS = (
    "And what of {it}, so patient and so mute?\nI hold {it} blameless, and beyond dispute.",
    "{It} {do} not boast, nor {do} {it} complain,\nWhich cannot be observed of my aunt Jane.",
    "How like our life {be} {it}, when all is said!\n(I had the reason, but it left my head.)",
    "I gazed on {it} until my eyes were sore,\nAnd then had lunch, and then I gazed some more.",
    "The moon is pale, the lily too is fair,\nBut neither one, with {it}, can quite compare.",
    "{It} {was} there. Of that there is no doubt.\nIt is the thing this verse is all about.",
    "Ah, {bare}! Had I but half thy grace,\nI should be better thought of round the place.",
    "Philosophers have asked what {it} may mean,\nAnd gone away, and not again been seen.",
    "I dreamed of {it}, and woke up with a shout.\nMy landlord says he means to turn me out.",
    "Some praise the rose, and some the stately elm;\nFor me, {it} alone can overwhelm.",
)
_CLOSINGS = (
    "So let it be remembered, far and wide,\nOr failing that, by those who live inside.",
    "There is much more that I could tell you yet,\nBut ink is dear, and I am still in debt.",
    "The moral is as plain as it is true,\nAnd I shall leave the finding it to you.",
    "Thus ends my song. The candle's burning low.\nI see that you have got your coat. Then go.",
    "And if you doubt a word of what I write,\nI'm at the pub, and am prepared to fight.",
    "All flesh is grass, all glory turns to rust.\n(More copies may be had. Please ask. You must.)",
    "Weep, reader, weep! And when your tears are dry,\nRecall that I have other works to buy.",
    "Here I lay down my pen, my duty done.\nIt should have had a last line. This is one.",
)


def poem(dice: Dice, story: Story, poet: str) -> str:
    first, *rest = subjects = shuffled(dice, subjects_of(story))[:3]
    verses = {True: shuffled(dice, _OF_PEOPLE), False: shuffled(dice, _OF_THINGS)}
    middle = [subject.into(verses[subject.is_proper].pop()) for subject in rest or subjects]
    couplets = [first.into(dice.choice(_OPENINGS)), *middle, dice.choice(_CLOSINGS)]
    lines = [f"  {line}" for couplet in couplets for line in couplet.split("\n")]
    return "\n".join([f"{dice.choice(_FORMS)} by {poet}, {story.poem}:", *lines])
