class BadInput(Exception):
    """The operator asked for something that cannot be done. The message names the cause and the fix."""


class NotFound(BadInput):
    """A name that nothing has, or had."""
