"""What a player has at hand, as data: what they carry, their channels, their mail and their commands."""

from typing import NamedTuple

from oldgrowth.builtin.menus import first_words
from oldgrowth.entities.entity import Entity
from oldgrowth.language.english import capitalise
from oldgrowth.space.bodies import is_worn
from oldgrowth.systems.channels import TunedIn
from oldgrowth.systems.mail import post_of, read_mail, unread_of


class Carried(NamedTuple):
    number: int
    label: str
    is_worn: bool


class Channel(NamedTuple):
    name: str
    is_on: bool


class Letter(NamedTuple):
    writer: str
    is_unread: bool


class Belongings(NamedTuple):
    carried: tuple[Carried, ...]
    channels: tuple[Channel, ...]
    mail: tuple[Letter, ...] | None  # in the order of their numbers; None in a world that has no mail
    commands: tuple[str, ...]  # the first word of each


def belongings_of(player: Entity) -> Belongings:
    """A world's copy of a stock system counts too, if it keeps the names."""
    carried = tuple([Carried(thing.number, thing.label, is_worn(thing)) for thing in player.contents])
    names = player.channels if TunedIn.name in player.traits else ()
    channels = tuple([Channel(name, name not in player.get("tuned_out", ())) for name in names])
    return Belongings(carried, channels, _mail_of(player), first_words(player))


def _mail_of(player: Entity) -> tuple[Letter, ...] | None:
    rulebook = player._scope.rulebook
    if read_mail.name not in rulebook.verbs or "message_box" not in rulebook.kinds:
        return None
    post = post_of(player)
    unread = set(unread_of(player)) if post else set()
    return tuple([Letter(capitalise(each.author), each in unread) for each in post])
