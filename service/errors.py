class BadInput(Exception):
    """The operator asked for something that cannot be done. The message names the cause and the fix."""


class NotFound(BadInput):
    """A name that nothing has, or had."""


class Paused(BadInput):
    def __init__(self) -> None:
        super().__init__("the world is paused just now; try again in a moment")
