"""Browsers' sign-ins: in the database, or in memory at a door that may not write."""

import secrets
import time
from typing import NamedTuple, Protocol

from service.accounts import accounts, credentials
from service.accounts.accounts import Proof
from service.accounts.admission import Admission, Unknown
from service.accounts.credentials import COOKIE
from service.limits import MAX_CREDENTIALS, SIGN_IN_DAYS


class SignIns(Protocol):
    # A browser shares cookies between the ports of a host, so each sort has a name of its own.
    cookie_name: str

    async def begin(self, proof: Proof) -> str:
        """A new secret."""

    async def holder_of(self, secret: str) -> str:
        """Raises Unknown."""

    async def end(self, secret: str) -> None: ...


class StoredSignIns:
    cookie_name = "oldgrowth"

    def __init__(self, admission: Admission) -> None:
        self._admission = admission

    async def begin(self, proof: Proof) -> str:
        return await self._admission.ask(credentials.issue, proof.name, COOKIE, proof.name, proof=proof)

    async def holder_of(self, secret: str) -> str:
        return (await self._admission.holder_of(COOKIE, secret)).name

    async def end(self, secret: str) -> None:
        await self._admission.ask(credentials.discard, COOKIE, secret)


class _SignIn(NamedTuple):
    name: str
    password_hash: str
    expires_at: float


class RememberedSignIns:
    """Like stored ones, they end when the password changes, and the oldest gives way to a new one."""

    cookie_name = "oldgrowth-console"

    def __init__(self, admission: Admission) -> None:
        self._admission = admission
        self._by_secret: dict[str, _SignIn] = {}

    async def begin(self, proof: Proof) -> str:
        (name, password_hash, _), secret = proof, secrets.token_urlsafe(32)
        self._by_secret[secret] = _SignIn(name, password_hash, time.time() + SIGN_IN_DAYS * 86_400)
        theirs = [each for each, sign_in in self._by_secret.items() if sign_in.name == name]
        for spare in theirs[:-MAX_CREDENTIALS]:
            del self._by_secret[spare]
        return secret

    async def holder_of(self, secret: str) -> str:
        found = self._by_secret.get(secret)
        if (
            found is None
            or found.expires_at < time.time()
            or found.password_hash != await self._admission.ask(accounts.password_hash, found.name)
        ):
            raise Unknown(COOKIE)
        return found.name

    async def end(self, secret: str) -> None:
        self._by_secret.pop(secret, None)
