"""Notice boards, where anyone may pin a few words, and signs, on which their owner may write."""

from oldgrowth import Act, Entity, Number, Physical, Refusal, System, Text, Trait, in_sight, within_reach
from oldgrowth.systems import homecoming, ignoring
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.homecoming import ago
from oldgrowth.systems.ignoring import ignores
from oldgrowth.systems.messages import box_of, leave, messages_in, open_box
from oldgrowth.toolkit import APPROACH_M, approach, capitalise, counted

__all__ = ["Inscribable", "Noticeboard", "system"]

system = System("notices")
system.use(homecoming.system, ignoring.system)
MAX_NOTICES = 20
MAX_NOTICES_EACH = 3
MAX_NOTICE_CHARS = 500
_NOTICE = "notice"


@system.trait
class Noticeboard(Trait):
    def gained(self, act: Act, entity: Entity) -> None:
        open_box(act, entity)

    def describe(self, entity: Entity) -> str | None:
        count = len(_notices(entity))
        return f"It has {counted(count, 'notice', 'notices')} on it, which you can read." if count else None


@system.trait
class Inscribable(Trait):
    """Its `owner` may write on it; or anyone may, if it has none."""

    inscription: str = ""
    owner: str = ""

    def describe(self, entity: Entity) -> str | None:
        return f'It reads, "{entity.inscription}"' if entity.inscription else "Nothing is written on it yet."


system.kind(
    "noticeboard",
    Physical,
    Fixed,
    Noticeboard,
    noun="notice board",
    aliases=["notices", "bulletin"],
    height=2,
    width=1.5,
    weight=40,
    description="Anyone may pin a notice here.",
)

_BOARD = within_reach(Noticeboard, range_m=APPROACH_M)


def _notices(board: Entity) -> list[Entity]:
    return messages_in(box_of(board, board), _NOTICE)[-MAX_NOTICES:]


def _kept(act: Act, words: str) -> str:
    if len(words) > MAX_NOTICE_CHARS:
        raise Refusal("There is room for {most} letters at most.", most=MAX_NOTICE_CHARS)
    return act.keep(words[1:-1] if len(words) > 2 and words[0] == words[-1] == '"' else words)


@system.verb("read {board}", board=in_sight(Noticeboard))
def read_notices(act: Act, board: Entity) -> None:
    """Read a notice board."""
    lines = [
        f"{number}. {capitalise(notice.author)}, {ago(act, notice.sent_at)}: {notice.words}"
        for number, notice in enumerate(_notices(board), 1)
        if not ignores(act.actor, notice.author)
    ]
    act.tell("{lines}", lines="\n".join(lines) or "It is bare. To put something up, type pin WORDS on board.")


@system.verb(
    "pin|write|post {words} on {board}", "pin|write|post on {board} {words}", words=Text(), board=_BOARD
)
def pin_notice(act: Act, words: str, board: Entity) -> None:
    """Put up a notice for anyone to read."""
    if sum(notice.author == act.actor.name for notice in _notices(board)) >= MAX_NOTICES_EACH:
        raise Refusal(
            "You have {most} notices there already; unpin one by its number.", most=MAX_NOTICES_EACH
        )
    approach(act, board)
    leave(act, open_box(act, board), _NOTICE, _kept(act, words), MAX_NOTICES)
    act.notify("{Actor} {pin} a notice on {board}.")


@system.verb("unpin {number} from {board}", number=Number(1, MAX_NOTICES), board=_BOARD)
def unpin_notice(act: Act, number: int, board: Entity) -> None:
    """Take down a notice of yours, by its number. An admin may take down anybody's."""
    if number > len(notices := _notices(board)):
        raise Refusal("There is no such notice.")
    if notices[number - 1].author != act.actor.name and "admin" not in act.actor.get("roles", ()):
        raise Refusal("That one is not yours.")
    act.destroy(notices[number - 1])
    act.notify("{Actor} {take} a notice down from {board}.")


@system.verb(
    "write|carve|inscribe {words} on {sign}",
    "write|carve|inscribe on {sign} {words}",
    words=Text(),
    sign=within_reach(Inscribable, range_m=APPROACH_M, prefer=lambda actor, sign: sign.owner == actor.name),
)
def inscribe(act: Act, words: str, sign: Entity) -> None:
    """Write on a sign of yours, in place of whatever it said."""
    if sign.owner not in ("", act.actor.name):
        raise Refusal("{Sign} {be} not yours to write on.")
    approach(act, sign)
    sign.inscription = _kept(act, words)
    act.notify("{Actor} {write} on {sign}.")


@system.when("destruction", Noticeboard, role="thing")
def clear_board(act: Act, board: Entity) -> None:
    if (box := box_of(board, board)) is not None:
        for thing in [*box.contents, box]:
            act.destroy(thing)


system.synonym("unpin {number}", "unpin {number} from noticeboard")
system.synonym("read notice {number}", "read noticeboard")
system.synonym("pin {words}", "pin {words} on noticeboard")
system.synonym("board|notices|noticeboard", "read noticeboard")
system.help_page(
    "notices|boards|signs|writing",
    "What you write stays for others to read.",
    ["read_notices", "pin_notice", "unpin_notice", "inscribe"],
)
