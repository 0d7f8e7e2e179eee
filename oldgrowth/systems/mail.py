"""Letters between players, and tells and whispers that wait for one who is away."""

from contextlib import suppress

from oldgrowth import Act, Entity, Number, Refusal, System, Text
from oldgrowth.systems import homecoming, ignoring
from oldgrowth.systems.homecoming import Homecoming, ago, is_away
from oldgrowth.systems.ignoring import check_heard, ignores
from oldgrowth.systems.messages import box_of, leave, messages_in, open_box
from oldgrowth.toolkit import Word, capitalise, counted, find_player, listed

__all__ = ["system"]

system = System("mail")
system.use(homecoming.system, ignoring.system)
MAX_LETTERS_KEPT = 30
MAX_UNREAD = 100
MAX_UNREAD_FROM_ONE = 10
_LETTER, _TELL, _HEARD = "letter", "tell", "heard"
_FRESH_TICKS = 600  # for so long, whoever last spoke to a player may be the one to whom they reply
_SHOWN_AT_ONCE = 10
_TELLS_AT_HOMECOMING = 5


def post_of(player: Entity) -> list[Entity]:
    """But for the messages of anyone whom they now ignore."""
    found = messages_in(box_of(player, player), _LETTER, _TELL)
    return [message for message in found if not ignores(player, message.author)]


def unread_of(player: Entity) -> list[Entity]:
    box = box_of(player, player)
    return [each for each in messages_in(box, _LETTER, _TELL) if box and each.number > box.read_upto]


def _deliver(act: Act, other: Entity, sort: str, words: str) -> None:
    waiting = [each for each in unread_of(other) if not ignores(other, each.author)]
    if sum(each.author == act.actor.name for each in waiting) >= MAX_UNREAD_FROM_ONE:
        raise Refusal("{Other} {have} yet to read your last {most} messages.", most=MAX_UNREAD_FROM_ONE)
    if len(waiting) >= MAX_UNREAD:
        raise Refusal("{Other's} mailbox is full.")
    leave(act, open_box(act, other), sort, act.keep(words), MAX_LETTERS_KEPT, spares_unread=True)


def _recipient(act: Act, name: str) -> Entity:
    other = find_player(act, name)
    if other is None or not other.has(Homecoming):
        raise Refusal("There is no player named '{name}', so nothing was sent.", name=name.strip(",:"))
    check_heard(act, other)
    if act.actor.get("muted"):
        raise Refusal("You have been muted, so you can send nothing.")
    act.involve(other=other)
    return other


@system.verb("mail {player} {words}", "mail {player}", player=Word(), words=Text())
def send_mail(act: Act, player: str, words: str = "") -> None:
    """Send a player a letter, which waits until they read it. With no words, you are asked for them."""
    other = _recipient(act, player)
    if not words:
        return act.ask(
            "What does your letter to {other} say? One line; or cancel.", finish_mail, to=other.name
        )
    _deliver(act, other, _LETTER, words)
    if other != act.actor:
        act.tell("A letter has come from {actor}. Type mail to read it.", to=other)
    return act.tell("Your letter is sent, and will wait for {other}.")


@system.verb()
def finish_mail(act: Act, answer: str, to: str) -> None:
    if answer.lower() == "cancel" or act.actor.get("muted"):
        return act.tell("You send nothing.")
    return send_mail.apply(act, player=to, words=answer)


@system.verb("reply {words}", words=Text())
def reply_by_mail(act: Act, words: str) -> None:
    """Answer a tell, or the last letter that you read. If there is any doubt, put the name first."""
    unread, box = unread_of(act.actor), open_box(act, act.actor)
    writers = [each.author for each in post_of(act.actor) if each not in unread]
    speakers = [each.author for each in messages_in(box, _HEARD) if act.tick - each.sent_at <= _FRESH_TICKS]
    is_letter_fresh = not speakers or act.tick - box.read_at <= _FRESH_TICKS
    likely = list(dict.fromkeys([*speakers, *writers[-1:] * is_letter_fresh]))
    if not likely:
        raise Refusal("You have nothing to reply to. To write to someone, type mail NAME.")
    named = find_player(act, (rest := words.removeprefix("to ")).split()[0])
    if named is not None and named.name in (*speakers, *writers):
        likely, words = [named.name], "".join(rest.split(maxsplit=1)[1:])
    elif named is not None and rest != words:
        raise Refusal("You have heard nothing from {named}. To write, type mail NAME.", named=named)
    if len(likely) > 1:
        names = listed([*map(capitalise, likely)], "or")
        raise Refusal("To {names}? Nothing was sent; type reply, the name, and your words.", names=names)
    other = _recipient(act, likely[0])
    if not (words and other.name in speakers and other.get("connected")):
        return send_mail.apply(act, player=other.name, words=words)
    for reader in (act.actor, other):
        act.tell('{Actor} {tell} {other}, "{said}"', to=reader, said=words)
    return _note_speaker(act, open_box(act, other))


def _shown(act: Act, message: Entity, number: int) -> str:
    how = "From" if message.sort == _LETTER else "Said by"
    return f"{number}. {how} {capitalise(message.author)}, {ago(act, message.sent_at)}: {message.words}"


@system.verb("mail", "read mail|letter|letters|messages")
def read_mail(act: Act) -> None:
    """Read your new mail. For all that you have kept, type mail all."""
    post, unread = post_of(act.actor), unread_of(act.actor)
    fresh = [each for each in post if each in unread]
    if not fresh:
        kept = f" Type mail all for the {len(post)} that you have read." if post else ""
        return act.tell("You have no new mail.{kept} To write, type mail NAME and your words.", kept=kept)
    shown = fresh[:_SHOWN_AT_ONCE]
    box = open_box(act, act.actor)
    box.read_upto, box.read_at = shown[-1].number, act.tick
    act.tell("{lines}", lines="\n".join(_shown(act, each, post.index(each) + 1) for each in shown))
    if len(fresh) > len(shown):
        return act.tell("Type mail again for {count} more.", count=len(fresh) - len(shown))
    return act.tell("To answer {name}, type reply and your words.", name=capitalise(shown[-1].author))


_NUMBER = Number(1, MAX_UNREAD + 4 * MAX_LETTERS_KEPT)


@system.verb("mail all|list", "mail {number}", "read mail|letter {number}", number=_NUMBER)
def reread_mail(act: Act, number: int | None = None) -> None:
    """Read all the mail that you have kept, or one letter."""
    post = post_of(act.actor)
    lines = [_shown(act, each, index) for index, each in enumerate(post, 1) if number in (None, index)]
    act.tell(
        "{lines}", lines="\n".join(lines) or ("You have no such letter." if post else "You have no mail.")
    )


@system.verb("mail delete {number}", "delete mail|letter {number}", number=_NUMBER)
def delete_mail(act: Act, number: int) -> None:
    """Throw a letter away, by its number."""
    if number > len(post := post_of(act.actor)):
        raise Refusal("You have no such letter.")
    act.tell("You throw away the letter from {name}.", name=capitalise(post[number - 1].author))
    act.destroy(post[number - 1])


def promise_to_wait(act: Act, player: Entity) -> None:
    if player == act.actor:
        act.roles["if_away"] = "{Other} {be} away, and will get your words on coming back."


def wait_for_the_absent(act: Act, speaker: Entity) -> None:
    other, words = act.roles["other"], act.roles["words"]
    if not other.has(Homecoming) or not act.was_typed(words):
        return None
    if other.get("connected"):
        return _note_speaker(act, open_box(act, other))
    if is_away(other):
        return _deliver(act, other, _TELL, words)
    with suppress(Refusal):  # a script's character, who may well have heard
        _deliver(act, other, _TELL, words)
    return None


def _note_speaker(act: Act, box: Entity) -> None:
    """For `reply`. The words are not kept, and a run of them is noted once."""
    noted = (each for each in messages_in(box, _HEARD) if each.author == act.actor.name)
    if all(act.tick - each.sent_at > _FRESH_TICKS // 2 for each in noted):
        leave(act, box, _HEARD, "", _SHOWN_AT_ONCE)


for _verb in ("tell", "whisper"):
    system.offer(_verb, Homecoming)(promise_to_wait)
    system.when(_verb, Homecoming)(wait_for_the_absent)


@system.when("homecoming", Homecoming)
def tell_of_mail(act: Act, player: Entity) -> None:
    """A few tells are read out. Letters wait to be asked for."""
    unread = [each for each in unread_of(player) if not ignores(player, each.author)]
    if unread and len(unread) <= _TELLS_AT_HOMECOMING and all(each.sort == _TELL for each in unread):
        for each in unread:
            line = '{name} said to you, {when}: "{words}"'
            act.tell(line, name=capitalise(each.author), when=ago(act, each.sent_at), words=each.words)
        open_box(act, player).read_upto = unread[-1].number
    elif unread:
        names = list(dict.fromkeys(capitalise(each.author) for each in unread))
        act.tell(
            "You have {count} waiting, from {names}. Type mail.",
            count=counted(len(unread), "message", "messages"),
            names=listed([*names[:3], "others"] if len(names) > 4 else names),
        )


for _phrase in ("inbox|mailbox|letters|messages|msgs", "check|open|get mail|messages", "check|read my mail"):
    system.synonym(_phrase, "mail")
for _phrase in (
    "write|send|leave|post note|letter|message|mail to|for {rest}",
    "write|send|leave|post a note|letter|message to|for {rest}",
    "write|send to {rest}",
    "send|note|letter|message|email {rest}",
):
    system.synonym(_phrase, "mail {rest}")
for _phrase in ("note|letter|send|message", "write note|letter|message"):
    system.hint(_phrase, "To leave a player a note, type mail, their name and your words.")
system.help_page(
    "mail|letters|notes|friends",
    "Mail waits for a player for as long as they are away, and so does a tell.",
    ["send_mail", "read_mail", "reply_by_mail", "reread_mail", "delete_mail", "recap"],
)
