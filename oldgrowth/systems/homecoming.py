"""Arriving and coming back: a newcomer's welcome, and a few lines on what happened while a player was away."""

from oldgrowth import Act, Entity, Refusal, System, Trait, days, hours
from oldgrowth.systems import messages
from oldgrowth.systems.messages import box_of, leave, messages_in, open_box
from oldgrowth.toolkit import counted, render, report, stories

__all__ = ["Homecoming", "ago", "inform", "is_away", "system"]

system = System("homecoming")
system.use(messages.system)
system.happening("homecoming")
MAX_TIDINGS = 20
_TIDINGS = "tidings"
_TOLD_AT_ONCE = 6
_LONG_ABSENCE = days(7)


@system.trait
class Homecoming(Trait):
    """A newcomer reads `welcome`. `left_at` is the tick at which its player went away, until they come back."""

    welcome: str = ""
    left_at: int | None = None

    def gained(self, act: Act, entity: Entity) -> None:
        open_box(act, entity)
        if act.verb == "rules" and not entity.get("connected"):  # it was here before these rules were
            entity.left_at = act.tick


system.amend("player", Homecoming)


def is_away(entity: Entity) -> bool:
    """Whether its player has left the game. A character that only scripts have played never has."""
    return entity.has(Homecoming) and entity.left_at is not None


def ago(act: Act, tick: int) -> str:
    return f"{_span(act.tick - tick)} ago" if act.tick - tick >= hours(1) else "just now"


def _span(ticks: int) -> str:
    count, unit = (ticks // days(1), "day") if ticks >= days(1) else (ticks // hours(1), "hour")
    return counted(count, unit, f"{unit}s")


def inform(act: Act, player: Entity, template: str, /, **values: object) -> None:
    """Notes something for a player to be told on their return. It does nothing if they are connected."""
    if player.exists and player.has(Homecoming) and not player.get("connected"):
        box, text = open_box(act, player), render(template, {**act.roles, **values}, player)
        if all(each.words != text or each.number <= box.told_upto for each in messages_in(box, _TIDINGS)):
            leave(act, box, _TIDINGS, text, MAX_TIDINGS)


def _note(verb: str, role: str, template: str) -> None:
    def note(act: Act, player: Entity) -> None:
        if player != act.actor:
            inform(act, player, template)

    system.when(verb, Homecoming, role=role)(note)


_note("give", "other", "{Actor} gave you {a thing}.")
_note("hit", "foe", "{Actor} hit you.")
_note("shoot", "target", "{Actor} shot at you.")
_note("lift", "other", "{Actor} picked you up.")


@system.when("die", Homecoming, role="victim")
def note_death(act: Act, player: Entity) -> None:
    how = "{Killer} killed you." if act.roles["killer"] else "You died."
    inform(act, player, f"{how} What you carried was left on your body.")


@system.when("disconnect", Homecoming)
def note_leaving(act: Act, player: Entity) -> None:
    player.left_at = act.tick


@system.when("connect", Homecoming)
def come_home(act: Act, player: Entity) -> None:
    box, left_at = open_box(act, player), player.left_at
    del player.left_at
    if left_at is None and player.welcome:
        act.tell("\n{welcome}", welcome=player.welcome)
    elif left_at is not None and act.tick - left_at >= hours(6):
        act.tell("\nWelcome back. You have been away for {span}.", span=_span(act.tick - left_at))
    tidings = [each.words for each in messages_in(box, _TIDINGS) if each.number > box.told_upto]
    if len(tidings) > _TOLD_AT_ONCE:
        tidings = [*tidings[1 - _TOLD_AT_ONCE :], "There was more: type recap."]
    if tidings:
        act.tell("While you were away:\n  {lines}", lines="\n  ".join(tidings))
    act.happen("homecoming")
    box.told_upto = max([box.told_upto, *(each.number for each in box.contents)])
    if left_at is not None:
        _make_news(act, player, left_at)


def _make_news(act: Act, player: Entity, left_at: int) -> None:
    name, absence = player.label, act.tick - left_at
    if absence >= _LONG_ABSENCE:
        letter = f"about {name}, who has come back just as I had got used to the quiet"
        subline = f"Had Only Popped Out for {_span(absence).title()}"
        report(act, "return", f"{name} Seen Again", subline, letter=letter, importance=6, about=[name])
    is_named = any(name == each for story in stories(player) for each, _ in story.elements)
    if absence >= _LONG_ABSENCE or (absence >= hours(6) and is_named):
        act.tell("Your name is in the newspaper.")


@system.verb("recap")
def recap(act: Act) -> None:
    """Read what has lately happened to you, and to what you made, while you were away."""
    tidings = messages_in(box_of(act.actor, act.actor), _TIDINGS)[-MAX_TIDINGS:]
    if not tidings:
        raise Refusal("Nothing has happened to you while you were away.")
    act.tell("{lines}", lines="\n".join(f"{each.words} ({ago(act, each.sent_at)})" for each in tidings))


system.synonym("what happened", "recap")
system.synonym("what did i miss", "recap")
