"""The conversation before play. Nothing typed here is logged or echoed back."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from oldgrowth.engine.commands import TOO_LONG
from oldgrowth.language.english import capitalise
from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS
from service.accounts.admission import Admission, Wrong, check_account_name
from service.errors import BadInput
from service.limits import MAX_LOGIN_FAILURES
from service.writing.writer import Writer

HOW = "Type create NAME PASSWORD if you are new here, or connect NAME PASSWORD."


class Answer(NamedTuple):
    text: str
    is_secret: bool = False
    is_last: bool = False


def sentence(error: BadInput) -> str:
    text = capitalise(str(error))
    return text if text.endswith((".", "?")) else f"{text}."


class Login:
    def __init__(
        self, admission: Admission, writer: Writer, address: str, enter: Callable[[str], Awaitable[None]]
    ) -> None:
        self._admission, self._writer, self._address, self._enter = admission, writer, address, enter
        self._awaiting_password: tuple[str, str] | None = None
        self._failures = 0

    async def answer(self, line: str) -> Answer | None:
        """None once `enter` has been called with the player's name."""
        asked, self._awaiting_password = self._awaiting_password, None
        if len(line) > MAX_LINE_CHARS:
            return Answer(TOO_LONG)
        line = plain_line(line).strip()
        words = [*asked, line] if asked else line.split(maxsplit=2)
        action = words[0].lower() if words else "help"
        if action == "quit":
            return Answer("Goodbye.", is_last=True)
        if len(words) == 1 and action not in ("create", "connect", "help", "look", "who"):
            action, words = "connect", ["connect", line]
        if action not in ("create", "connect") or len(words) < 2:
            return Answer(HOW)
        if len(words) == 2:
            self._awaiting_password = action, words[1]
            return Answer("Password:", is_secret=True)
        try:
            if action == "create":
                await self._writer.read(lambda _: check_account_name(self._writer.engine.scope, words[1]))
            check = self._admission.create if action == "create" else self._admission.connect
            name = await check(self._address, words[1], words[2])
            async with self._writer.refusing():
                await self._enter(name)
        except Wrong:
            self._failures += 1
            text = "Wrong name or password; if you are new here, type create NAME PASSWORD."
            return Answer(text, is_last=self._failures >= MAX_LOGIN_FAILURES)
        except BadInput as error:
            return Answer(sentence(error))
        return None
