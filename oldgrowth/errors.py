"""The exceptions that cross the engine's boundary."""


class Refusal(Exception):
    """Raised by a rule to say no: the intention is rolled back and the actor reads `template`.

    `seen` makes the failure visible: it is what onlookers read. `values` fill both templates, and are the
    only safe way to quote what a player wrote.
    """

    # When several verbs fit a line and all refuse it, the player reads the refusal that got furthest.
    closeness = 0
    progress = (0, 0)  # among the splits of one pattern: the slots filled, and how little was left to blame

    def __init__(self, template: str, /, *, seen: str | None = None, **values: object) -> None:
        super().__init__(template)
        self.template = template
        self.seen = seen
        self.values = values


class NotMeant(Refusal):
    """Raised by a verb's `validate`: the line may mean something else, and is refused thus only if it does not."""


class StateError(Exception):
    """A change that the state cannot take: an illegal name, a value that is not JSON, a limit."""


class Misplaced(StateError):
    """A position that a thing cannot have."""


class WorldError(Exception):
    """World files that cannot be loaded or applied. Each argument is one mistake."""

    def __str__(self) -> str:
        mistakes = list(dict.fromkeys(map(str, self.args)))
        return mistakes[0] if len(mistakes) == 1 else "\n  ".join([f"{len(mistakes)} mistakes:", *mistakes])
