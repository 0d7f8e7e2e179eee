"""Accounts: names and argon2 password hashes. They span timelines, and never enter the log.

Every function here blocks, so the server calls them from a thread.
"""

import unicodedata
from datetime import timedelta
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Index,
    LargeBinary,
    MetaData,
    Table,
    Text,
    func,
    select,
)
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from oldgrowth.language.lookalikes import skeleton
from service.errors import BadInput
from service.limits import MAX_PASSWORD_CHARS, RECEIPT_HOURS

metadata = MetaData()
SSH_KEY = "key"

accounts = Table(
    "accounts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("skeleton", Text, nullable=False, unique=True),
    Column("password_hash", Text, nullable=False),
    Column("created", DateTime(timezone=True), nullable=False, server_default=func.now()),
)
credentials = Table(
    "credentials",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("account", Text, ForeignKey(accounts.c.key), primary_key=True),
    Column("kind", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("created", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Column("expires", DateTime(timezone=True)),
    Index("credentials_by_account", "account"),
)
# The uses of power that change no world, and so are not events: changing a credential, and reading history.
access_log = Table(
    "access_log",
    metadata,
    Column("time", DateTime(timezone=True), primary_key=True),
    Column("actor", Text, primary_key=True),
    Column("action", Text, primary_key=True),
)
host_keys = Table(
    "host_keys",
    metadata,
    Column("algorithm", Text, primary_key=True),
    Column("key", LargeBinary, nullable=False),
)
# The commands that came by the API with an idempotency key.
receipts = Table(
    "receipts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("actor", Text, nullable=False),
    Column("line_hash", Text),
    Column("after", BigInteger, nullable=False),
    Column("answer", LargeBinary),
    Column("created", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Index("receipts_by_age", "created"),
)
IS_OLD_RECEIPT = receipts.c.created < func.now() - timedelta(hours=RECEIPT_HOURS)

# Argon2id with 19 MiB and two passes, on one thread so that a login leaves the other cores to the world.
_hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)


class Proof(NamedTuple):
    """What a login rests on. It holds while the password is the same, and the credential is still there."""

    name: str  # as it was first written
    password_hash: str  # it is salted, and so differs whenever the password has been set
    digest: str | None = None  # of the ticket, token or key, if there is one


def create(database: Database, name: str, password: str, by: str | None = None) -> Proof:
    hashed = _hash(password)
    row = {"key": key_of(name), "name": name, "skeleton": skeleton(name), "password_hash": hashed}
    statement = insert(accounts).values(row).on_conflict_do_nothing().returning(accounts.c.key)
    with database.engine.begin() as connection:
        if connection.execute(statement).first() is None:
            raise BadInput(f"the name {name!r} is taken, or looks like one that is; choose another")
        note(connection, by or name, f"created the account {name}")
    return Proof(name, hashed)


def set_password(database: Database, name: str, password: str, by: str) -> Proof:
    """Whatever the old password may have been exchanged for goes with it: every token, and every sign-in."""
    hashed, key = _hash(password), key_of(name)
    with database.engine.begin() as connection:
        name = require(connection, name)
        connection.execute(accounts.update().where(accounts.c.key == key).values(password_hash=hashed))
        theirs = credentials.c.account == key
        connection.execute(credentials.delete().where(theirs, credentials.c.kind != SSH_KEY))
        note(connection, by, f"set the password of {name}")
    return Proof(name, hashed)


def authenticate(database: Database, name: str, password: str) -> Proof | None:
    with database.engine.connect() as connection:
        row = connection.execute(select(accounts).where(accounts.c.key == key_of(name))).first()
    try:
        is_right = row is not None and _hasher.verify(row.password_hash, _normal(password))
    except (VerificationError, InvalidHashError):
        return None
    return Proof(row.name, row.password_hash) if row and is_right else None


def password_hash(database: Database, name: str) -> str | None:
    """None, if there is no such account."""
    with database.engine.connect() as connection:
        found: str | None = connection.scalar(
            select(accounts.c.password_hash).where(accounts.c.key == key_of(name))
        )
    return found


def forget_old_receipts(database: Database) -> None:
    with database.engine.begin() as connection:
        connection.execute(receipts.delete().where(IS_OLD_RECEIPT))


def names(database: Database) -> list[str]:
    with database.engine.connect() as connection:
        return list(connection.scalars(select(accounts.c.name).order_by(accounts.c.key)))


def find(connection: Connection, name: str) -> str | None:
    """The account's name as it was first written."""
    found: str | None = connection.scalar(select(accounts.c.name).where(accounts.c.key == key_of(name)))
    return found


def require(connection: Connection, name: str) -> str:
    if (found := find(connection, name)) is None:
        raise BadInput(f"there is no account {name!r}; `oldgrowth account create` makes one")
    return found


def note(connection: Connection, actor: str, action: str, each: str = "microsecond") -> None:
    """Adds to the access log, once in `each` unit of time at most."""
    row = {"time": func.date_trunc(each, func.now()), "actor": actor, "action": action}
    connection.execute(insert(access_log).values(row).on_conflict_do_nothing())


def key_of(name: str) -> str:
    return _normal(name).casefold()


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _hash(password: str) -> str:
    if not 0 < len(password) <= MAX_PASSWORD_CHARS:
        raise BadInput(f"a password has from 1 to {MAX_PASSWORD_CHARS} characters")
    return _hasher.hash(_normal(password))
