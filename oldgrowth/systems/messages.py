"""Boxes of messages, for mail, channels and notice boards. Neither a box nor a message is anywhere, or can be seen.

Each message is an entity, so an undo can take back one writer's and leave the rest. Reading never changes one.
"""

from oldgrowth import Act, Entity, System, Trait

__all__ = ["Message", "MessageBox", "box_of", "leave", "messages_in", "open_box", "system"]

system = System("messages")
_SLACK = 5  # old messages are cleared a few at a time


@system.trait
class MessageBox(Trait):
    read_upto: int = 0  # the number of the last message that its owner has read
    read_at: int = 0
    told_upto: int = 0  # the number of the last that they have been told of


@system.trait
class Message(Trait):
    sort: str = ""
    author: str = ""
    words: str = ""
    sent_at: int = 0


system.kind("message_box", MessageBox)
system.kind("message", Message)


def _name(owner: Entity | str) -> str:
    return f"messagebox {owner.number if isinstance(owner, Entity) else owner}"


def box_of(anyone: Entity, owner: Entity | str) -> Entity | None:
    """That of an entity, or of a word such as a channel's name."""
    return anyone.find(_name(owner))


def open_box(act: Act, owner: Entity | str) -> Entity:
    """Call it as the owner is made. If the first message made the box, an undo of that would find others in it."""
    return box_of(act.actor, owner) or act.spawn("message_box", None, _name(owner))


def messages_in(box: Entity | None, *sorts: str) -> list[Entity]:
    """Oldest first."""
    return [message for message in (box.contents if box else ()) if message.sort in sorts]


def leave(act: Act, box: Entity, sort: str, words: str, most: int, *, spares_unread: bool = False) -> Entity:
    """A message from the actor. About the newest `most` of its sort are kept."""
    author = act.actor.name if act.actor.exists else ""
    message = act.spawn("message", box, sort=sort, author=author, words=words, sent_at=act.tick)
    if len(messages_in(box, sort)) >= most + _SLACK:
        act.intend(clear_old_messages, box, sort=sort, most=most, spares_unread=spares_unread)
    return message


@system.verb()
def clear_old_messages(act: Act, sort: str, most: int, spares_unread: bool) -> None:
    for message in messages_in(act.actor, sort)[:-most]:
        if not spares_unread or message.number <= act.actor.read_upto:
            act.destroy(message)
