"""Accounts: names and argon2 password hashes. They span timelines, and never enter the log.

Every function here blocks, so the server calls them from a thread.
"""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import Column, DateTime, MetaData, Table, Text, func, select
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from service.errors import BadInput
from service.limits import MAX_PASSWORD_CHARS

accounts = Table(
    "accounts",
    MetaData(),
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("password_hash", Text, nullable=False),
    Column("created", DateTime(timezone=True), nullable=False, server_default=func.now()),
)

# Argon2id with 19 MiB and two passes, on one thread so that a login leaves the other cores to the world.
_hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)


def create(database: Database, name: str, password: str) -> None:
    statement = insert(accounts).values(key=_key(name), name=name, password_hash=_hash(password))
    with database.engine.begin() as connection:
        if connection.execute(statement.on_conflict_do_nothing().returning(accounts.c.key)).first() is None:
            raise BadInput(f"the name {name!r} is taken; choose another")


def set_password(database: Database, name: str, password: str) -> None:
    statement = accounts.update().where(accounts.c.key == _key(name)).values(password_hash=_hash(password))
    with database.engine.begin() as connection:
        if not connection.execute(statement).rowcount:
            raise BadInput(f"there is no account {name!r}; `oldgrowth account create` makes one")


def authenticate(database: Database, name: str, password: str) -> str | None:
    """The account's name as it was first written, if the password is right."""
    with database.engine.connect() as connection:
        row = connection.execute(select(accounts).where(accounts.c.key == _key(name))).first()
    try:
        return row.name if row and _hasher.verify(row.password_hash, _normal(password)) else None
    except (VerificationError, InvalidHashError):
        return None


def names(database: Database) -> list[str]:
    with database.engine.connect() as connection:
        return list(connection.scalars(select(accounts.c.name).order_by(accounts.c.key)))


def _key(name: str) -> str:
    return _normal(name).casefold()


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _hash(password: str) -> str:
    if not 0 < len(password) <= MAX_PASSWORD_CHARS:
        raise BadInput(f"a password has from 1 to {MAX_PASSWORD_CHARS} characters")
    return _hasher.hash(_normal(password))
