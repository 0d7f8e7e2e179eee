"""What a call to the engine gives back."""

from dataclasses import dataclass, field

from oldgrowth.log.events import DONE, Event


@dataclass(slots=True)
class Output:
    """What a call produced. For a command, `text` is what its actor read and `messages` the rest."""

    events: list[Event] = field(default_factory=list)
    messages: list[tuple[str, str]] = field(default_factory=list)
    outcome: str = DONE
    text: str = ""
    seen: list[str] | None = None
    request: str | None = None  # QUIT or RELOAD, which only the service can do

    def heard(self) -> dict[str, str]:
        """The messages, gathered by reader."""
        heard: dict[str, str] = {}
        for reader, text in self.messages:
            heard[reader] = f"{heard[reader]}\n{text}" if reader in heard else text
        return heard
