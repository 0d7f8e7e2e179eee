"""The conversation before play. Nothing typed here is logged, and no password is echoed back."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from oldgrowth.engine.commands import TOO_LONG
from oldgrowth.language.english import capitalise
from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS, MAX_PLAYER_NAME_CHARS
from service.accounts import accounts
from service.accounts.accounts import Proof
from service.accounts.admission import Admission, Wrong, check_account_name
from service.errors import BadInput
from service.limits import MAX_LOGIN_FAILURES
from service.writing.writer import Writer

HOW = "Type create NAME PASSWORD if you are new here, or connect NAME PASSWORD."
CREATE, CONNECT = "create", "connect"
_WRONG = "Wrong name or password; if you are new here, type create NAME PASSWORD."
_ONE_WORD = (
    "Nothing has been made yet. A name is one word, so yours would be {name}, and all that follows it would be your "
    "password. If that is what you meant, type the same line again. If not, join the parts of your name with a hyphen."
)


class Answer(NamedTuple):
    text: str
    is_secret: bool = False
    is_last: bool = False


def sentence(error: BadInput) -> str:
    text = capitalise(str(error))
    return text if text.endswith((".", "?")) else f"{text}."


class Login:
    """`enter` is given the proof, and anything that the player is to be told once they are in."""

    def __init__(
        self,
        admission: Admission,
        writer: Writer,
        address: str,
        enter: Callable[[Proof, str], Awaitable[None]],
    ) -> None:
        self._admission, self._writer, self._address, self._enter = admission, writer, address, enter
        self._awaiting_password: tuple[str, str] | None = None
        self._doubted: list[str] | None = None
        self._failures = 0

    async def answer(self, line: str) -> Answer | None:
        """None once `enter` has been called."""
        asked, self._awaiting_password = self._awaiting_password, None
        if len(line) > MAX_LINE_CHARS:
            return Answer(TOO_LONG)
        line = plain_line(line).strip()
        if asked is None or not line:
            return await self._command(line)
        # Someone who has not noticed the question starts again. But an old password may be any line at all.
        if not _starts_again(line):
            return await self.attempt(*asked, line)
        if asked[0] == CONNECT and await self.attempt(*asked, line) is None:
            return None
        return (
            await self._command(line) if self._failures < MAX_LOGIN_FAILURES else Answer(_WRONG, is_last=True)
        )

    async def attempt(self, action: str, name: str, password: str, by_form: bool = False) -> Answer | None:
        try:
            if action == CREATE:
                await self._writer.read(lambda _: check_account_name(self._writer.engine.scope, name))
                proof = await self._admission.create(self._address, name, password)
            else:
                proof = await self._admission.connect(self._address, name, password)
            async with self._writer.refusing():
                await self._enter(proof, _made(name, password) if action == CREATE and not by_form else "")
        except Wrong:
            self._failures += 1
            text = "Wrong name or password." if by_form else _WRONG
            return Answer(text, is_last=self._failures >= MAX_LOGIN_FAILURES)
        except BadInput as error:
            return Answer(sentence(error))
        return None

    async def _command(self, line: str) -> Answer | None:
        doubted, self._doubted = self._doubted, None
        action, *rest = line.split(maxsplit=2) or ["help"]
        action = action.lower()
        if action == "quit":
            return Answer("Goodbye.", is_last=True)
        if (
            not rest
            and action not in (CREATE, CONNECT, "help", "look", "who")
            and await self._has_account(line)
        ):
            action, rest = CONNECT, [line]
        if action not in (CREATE, CONNECT) or not rest:
            return Answer(HOW)
        if len(rest) == 1:
            self._awaiting_password = action, rest[0]
            return Answer("Password:", is_secret=True)
        if action == CREATE and rest != doubted and _may_be_a_longer_name(*rest):
            self._doubted = rest
            return Answer(_ONE_WORD.format(name=rest[0][:MAX_PLAYER_NAME_CHARS]))
        return await self.attempt(action, rest[0], rest[1])

    async def _has_account(self, name: str) -> bool:
        try:
            return await self._admission.ask(accounts.password_hash, name) is not None
        except BadInput:  # the database is away, as the attempt will say
            return True


def _starts_again(line: str) -> bool:
    first, *rest = line.lower().split()
    return first in (CREATE, CONNECT) if rest else first in ("quit", "help")


def _may_be_a_longer_name(name: str, password: str) -> bool:
    """As in `Mary Jane`, `Ann de Vere hunter2` or `john smith secret99`; but not `ann correct horse`."""
    *before, last = words = password.split()
    if (
        _is_a_word(name)
        and name[0].isupper()
        and any(_is_a_word(word) and word[0].isupper() for word in words)
    ):
        return True
    return bool(before) and all(map(_is_a_word, before)) and (words[0][0].isupper() or not _is_a_word(last))


def _is_a_word(text: str) -> bool:
    return text.replace("-", "").replace("'", "").replace(".", "").isalpha()


def _made(name: str, password: str) -> str:
    count = len(password.split())
    which = "your password" if count == 1 else f"all {count} words of your password"
    return f"Your name is {name}. To come back, type connect {name}, and then {which}."
