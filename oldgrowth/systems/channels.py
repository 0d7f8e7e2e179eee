"""Channels: talk that reaches every player who listens, wherever they are, and of which the latest is kept."""

import re

from oldgrowth import Act, Entity, Refusal, System, Text, Trait
from oldgrowth.systems import ignoring, messages
from oldgrowth.systems.ignoring import ignores
from oldgrowth.systems.messages import box_of, leave, messages_in, open_box
from oldgrowth.toolkit import Word, capitalise, date_of, listed

__all__ = ["TunedIn", "system"]

system = System("channels")
system.use(messages.system, ignoring.system)
MAX_CHANNEL_HISTORY = 30
_LINE = "line"


@system.trait
class TunedIn(Trait):
    """Hears each of its `channels`, but for those in `tuned_out`. The name of each is also a command."""

    channels: tuple[str, ...] = ("chat",)
    tuned_out: tuple[str, ...] = ()

    def check(self, entity: Entity) -> None:
        if not all(isinstance(name, str) and re.fullmatch("[a-z]{1,20}", name) for name in entity.channels):
            raise Refusal("Each channel is one word, of up to 20 small letters.")

    def gained(self, act: Act, entity: Entity) -> None:
        self.check(entity)
        for name in entity.channels:
            open_box(act, f"channel {name}")


system.amend("player", TunedIn)


def _hears(player: Entity, channel: str) -> bool:
    return player.has(TunedIn) and channel in player.channels and channel not in player.tuned_out


def _channel(act: Act, typed: str) -> str:
    known = act.actor.get("channels", TunedIn.channels)
    if typed.lower() not in known:
        raise Refusal("There is no such channel; try {known}.", known=listed(known, "or") or "none")
    return typed.lower()


@system.rewording
def by_its_name(actor: Entity, word: str, rest: str) -> str | None:
    return f"channel {word} {rest}" if word in actor.get("channels", TunedIn.channels) else None


@system.verb("channel {channel} {words}", channel=Word(), words=Text())
def channel_say(act: Act, channel: str, words: str) -> None:
    """Speak on a channel. Its name alone will do: chat hello."""
    speaker, channel = act.actor, _channel(act, channel)
    if channel in speaker.get("tuned_out", ()):
        raise Refusal("You have turned it off. Type {channel} on.", channel=channel)
    if speaker.get("muted"):
        raise Refusal("You have been muted, so nobody would hear.")
    kept = act.keep(words) if act.was_typed(words) else words
    leave(act, open_box(act, f"channel {channel}"), _LINE, kept, MAX_CHANNEL_HISTORY)
    act.broadcast(
        "[{channel}] {name}: {words}",
        lambda reader: _hears(reader, channel) and not ignores(reader, speaker.name),
        channel=channel,
        name=capitalise(speaker.label),
    )


@system.verb("channel {channel}", "channel {channel} history", channel=Word())
def channel_history(act: Act, channel: str) -> None:
    """Read the latest on a channel. Its name alone will do: chat."""
    channel = _channel(act, channel)
    lines = [
        f"[{channel}] {date_of(line.sent_at).rpartition(', year')[0]}, {capitalise(line.author)}: {line.words}"
        for line in messages_in(box_of(act.actor, f"channel {channel}"), _LINE)[-MAX_CHANNEL_HISTORY:]
        if not ignores(act.actor, line.author)
    ]
    act.tell(
        "{lines}", lines="\n".join(lines) or f"Nothing has been said yet. Type {channel} and your words."
    )


@system.verb("channel {channel} on", channel=Word())
def channel_on(act: Act, channel: str) -> None:
    """Hear a channel again: chat on."""
    channel = _channel(act, channel)
    act.actor.tuned_out = [name for name in act.actor.get("tuned_out", ()) if name != channel]
    act.tell("You are listening to {channel}.", channel=channel)


@system.verb("channel {channel} off", channel=Word())
def channel_off(act: Act, channel: str) -> None:
    """Stop hearing a channel: chat off."""
    channel = _channel(act, channel)
    act.actor.tuned_out = sorted({*act.actor.get("tuned_out", ()), channel})
    act.tell("You no longer hear {channel}.", channel=channel)


@system.verb("channels|channel")
def list_channels(act: Act) -> None:
    """List the channels, and say which you hear."""
    known = act.actor.get("channels", ())
    names = [name if _hears(act.actor, name) else f"{name} (off)" for name in known]
    act.tell("Channels: {names}. Type one's name, and your words.", names=listed(names) or "none")


system.synonym("ooc|gossip|global|public {words}", "channel chat {words}")
system.synonym("history", "channel chat")
system.synonym("history {channel}", "channel {channel}")
system.synonym("join {channel}", "channel {channel} on")
system.help_page(
    "channels|chat|ooc",
    "chat hello reaches everyone who is playing. chat alone shows the latest, and chat off silences it.",
    ["list_channels", "channel_say", "channel_history", "channel_on", "channel_off"],
)
