"""Works of art, as a visitor would describe them."""

from oldgrowth.systems.chronicle.subjects import shuffled, subjects_of
from oldgrowth.toolkit import Dice, Story

_MEDIA = (
    "A woodcut",
    "A small tapestry",
    "An oil painting on a cupboard door",
    "A charcoal drawing",
    "A mosaic of broken crockery",
    "A carving in lime wood",
    "A watercolour, mostly water,",
    "A group in baked clay",
    "An embroidered cushion",
    "A triptych, in two parts,",
)
_OF_PEOPLE = (
    "{It} {gaze} into the distance, as if trying to remember a name.",
    "{It} {have} been given a noble brow and two left hands.",
    "{It} {be} shown in a toga, for reasons of the artist's own.",
    "{It} {wear} the look of one who has been asked to hold still for three hours.",
    "{It} {be} seen from behind, faces being difficult.",
    "{It} {be} twice life size, and seemingly sorry about it.",
    "{It} {point} at something outside the frame.",
    "The eyes of {it} follow you round the room, one at a time.",
    "{It} {be} attended by cherubs, who look as though they had other plans.",
)
_OF_THINGS = (
    "{It} {be} rendered with real tenderness.",
    "{It} {loom}.",
    "{It} {be} labelled, which is a help.",
    "{It} {seem} to know something.",
    "{It} {stand} for Mortality, or possibly Thrift.",
    "{It} {have} been done over several times, and {be} now rather thick.",
    "{It} {be} bathed in a golden light that reaches nobody else.",
    "{It} {be} much the best likeness in it.",
    "{It} {be} only suggested, the brown having run out.",
    "{It} {be} drawn from life, and life has not been flattered.",
)
_REMARKS = (
    "A dog has been added to fill a corner.",
    "The signature is the largest thing in it.",
    "It has been hung both ways up, and opinion is divided.",
    "The perspective was evidently a matter of negotiation.",
    "In the background a volcano erupts, which nobody else recalls.",
    "A price has been written on the back, and crossed out twice.",
    "It improves as you walk away, and goes on improving.",
    "There is a thumbprint in the sky, which some take for the moon.",
    "Against all expectation, it is rather moving.",
)


def work_of_art(dice: Dice, story: Story, artist: str) -> str:
    details = {True: shuffled(dice, _OF_PEOPLE), False: shuffled(dice, _OF_THINGS)}
    shown = [subject.into(details[subject.is_proper].pop()) for subject in subjects_of(story)[:3]]
    return " ".join(
        [f"{dice.choice(_MEDIA)} by {artist}, showing {story.art}.", *shown, dice.choice(_REMARKS)]
    )
