"""What a call to the engine gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from oldgrowth.log.events import DONE, Event
from oldgrowth.log.kept import OPENING, events_in

# Who is to read it, and the text. A list has the names of a company: some of a crowd, who all read the same.
Message = tuple[str | list[str], str]


class LateLook(str):
    """In place of a view that a busy tick had no time for. The server shows it in the reader's own turn."""


class ChannelLine(NamedTuple):
    """A broadcast again, for clients that keep each channel apart. Its readers include the talker."""

    readers: list[str]
    channel: str
    talker: str
    text: str


@dataclass(slots=True)
class Output:
    """What a call produced. For a command, `text` is what its actor read and `messages` the rest."""

    events: list[Event] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    outcome: str = DONE
    text: str = ""
    seen: list[str] | None = None
    request: object = None  # for the service: QUIT, RELOAD, an Inquiry, a Showing, or a reload's Plan
    channel_lines: tuple[ChannelLine, ...] = ()

    def take_reply(self, actor: str) -> None:
        """Moves all that one reader is to read from `messages` to `text`."""
        own, others = [], list[Message]()
        for readers, text in self.messages:
            if readers == actor:
                own.append(text)
            elif type(readers) is list and actor in readers:
                own.append(text)
                others.append(([name for name in readers if name != actor], text))
            else:
                others.append((readers, text))
        self.text, self.messages = "\n".join(own), others

    def add_to_reply(self, text: str) -> None:
        self.text = "\n".join(filter(None, [self.text, text]))

    def kept_events(self) -> set[int]:
        """The positions of the events whose words it refers to."""
        texts = [text for _, text in self.messages if OPENING in text]
        return events_in([self.text, *texts]) if texts or OPENING in self.text else set()

    def revealed(self, reveal: Callable[[str], str]) -> "Output":
        return replace(
            self,
            text=reveal(self.text),
            messages=[(readers, reveal(text)) for readers, text in self.messages],
            channel_lines=tuple(line._replace(text=reveal(line.text)) for line in self.channel_lines),
        )

    def heard(self) -> dict[str, str]:
        """The messages, gathered by reader."""
        heard: dict[str, str] = {}
        for readers, text in self.messages:
            if type(text) is LateLook:
                continue
            for reader in [readers] if isinstance(readers, str) else sorted(readers):
                heard[reader] = f"{heard[reader]}\n{text}" if reader in heard else text
        return heard
