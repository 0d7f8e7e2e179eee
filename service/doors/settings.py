"""A player's own account and screen. These lines may hold secrets, so they never reach the engine or its log."""

import re
from typing import TYPE_CHECKING

from oldgrowth.engine.commands import TOO_LONG
from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS
from oldgrowth.rules.rulebook import Rulebook
from service.accounts import accounts, credentials
from service.accounts.admission import Admission, Wrong
from service.doors.login import Answer, sentence
from service.errors import BadInput

if TYPE_CHECKING:
    from service.doors.sessions import Session

_names_a_setting = re.compile(r"\s*@?(?:password|token|sshkey|colou?r)(?:\s|$)", re.IGNORECASE).match

_QUESTIONS = ("Your password as it is now:", "The new password:", "The new password again:")
PASSWORD_CHANGED = "Your password is changed. Your tokens and other sign-ins have ended; your SSH keys stay."
_WAYS = {"on": True, "off": False, "auto": None}


def is_setting(line: str, rulebook: Rulebook) -> bool:
    return bool(_names_a_setting(line)) and not is_the_worlds_own(line, rulebook)


def is_the_worlds_own(line: str, rulebook: Rulebook) -> bool:
    """A line that fits one of the world's own verbs is the world's, as with every verb that is always on."""
    typed = plain_line(line[:MAX_LINE_CHARS]).strip()
    candidates = rulebook.grammar.get(typed.partition(" ")[0].lower(), ())
    return any(pattern.match(typed) and not verb.is_always_on for pattern, verb in candidates)


class Settings:
    def __init__(self, admission: Admission, session: "Session", name: str) -> None:
        self._admission, self._session, self._name = admission, session, name
        self._passwords: list[str] | None = None  # those typed so far, while it is asking for more

    @property
    def is_asking(self) -> bool:
        return self._passwords is not None

    async def answer(self, line: str) -> Answer:
        typed, self._passwords = self._passwords, None
        if len(line) > MAX_LINE_CHARS:
            return Answer(TOO_LONG)
        line = plain_line(line).strip()
        try:
            if typed is not None:
                return (
                    await self._password([*typed, line]) if line else Answer("Your password stays as it was.")
                )
            word, action, rest, *_ = [*line.removeprefix("@").split(maxsplit=2), "", "", ""]
            word = word.lower()
            if word == "password":
                return await self._password([action, rest, rest] if rest else [])
            if word in ("token", "sshkey"):
                return Answer(await self._credentials(word, action.lower(), rest))
        except BadInput as error:
            return Answer(sentence(error))
        if action.lower() not in _WAYS:
            return Answer("Try 'colour on', 'colour off' or 'colour auto'.")
        self._session.screen.wants_colour = _WAYS[action.lower()]
        return Answer(f"Colour is set to {action.lower()}, for this session.")

    async def _password(self, typed: list[str]) -> Answer:
        if len(typed) < len(_QUESTIONS):
            self._passwords = None if self._session.has_forms else typed
            return Answer(_QUESTIONS[len(typed)], is_secret=True)
        old, new, again = typed
        if new != again:
            return Answer("The two differ, so your password stays as it was.")
        return Answer(await self.change_password(old, new))

    async def change_password(self, old: str, new: str) -> str:
        """Raises BadInput."""
        session, new = self._session, plain_line(new).strip()
        try:
            await self._admission.connect(session.address, self._name, old)
        except Wrong:
            return "That is not your password, so it stays as it was."
        proof, session.proof = session.proof, None  # or the change would end this session too
        try:
            renewed = await self._admission.ask(accounts.set_password, self._name, new, self._name)
            proof = proof and renewed
        finally:
            session.proof = proof
        return PASSWORD_CHANGED

    async def _credentials(self, word: str, action: str, rest: str) -> str:
        ask, name, proof = self._admission.ask, self._name, self._session.proof
        if (word, action) == ("token", "new"):
            secret = await ask(credentials.issue, name, credentials.TOKEN, name, rest, proof)
            return f"Here is your token. It is not kept, so copy it now.\n{secret}"
        if (word, action) == ("sshkey", "add"):
            return f"Added the key {await ask(credentials.add_key, name, rest, name, proof)}."
        if action == "remove":
            await ask(credentials.remove, name, rest, name)
            return "Removed."
        kind, making = (credentials.TOKEN, "new LABEL") if word == "token" else (accounts.SSH_KEY, "add KEY")
        lines = [str(each) for each in await ask(credentials.listed, name) if each.kind == kind]
        return "\n".join(
            [*(lines or [f"You have no {kind}s."]), f"Try '{word} {making}' or '{word} remove ID'."]
        )
