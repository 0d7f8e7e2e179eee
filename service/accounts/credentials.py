"""What stands in for a password: tokens and SSH keys. Only their SHA-256 is kept. Every function blocks."""

import base64
import binascii
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

import orjson
from sqlalchemy import Connection, func, or_, select
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from service.accounts.accounts import SSH_KEY, Proof, accounts, credentials, key_of, note, require
from service.errors import BadInput
from service.limits import MAX_CREDENTIALS, SIGN_IN_DAYS

TOKEN = "token"  # for the API; it lasts until it is revoked
COOKIE = "cookie"  # a browser's sign-in to the API
TICKET = "ticket"  # lets the web client take up its character again, and nothing else
_LASTING = (TOKEN, SSH_KEY)
_ID_DIGITS = 8
_MAX_LABEL_CHARS = 80
_KEY_TYPES = ("ssh-ed25519", "ssh-ed448", "ssh-rsa", "ecdsa-sha2-", "sk-ssh-ed25519", "sk-ecdsa-sha2-")
# With its own password hash, each proof that no longer holds. Thousands cost less as one JSON value than as arrays.
_LAPSED = sql("""
    SELECT p.n - 1, a.password_hash FROM jsonb_array_elements(CAST(:proofs AS jsonb)) WITH ORDINALITY p (proof, n)
    LEFT JOIN accounts a ON a.key = p.proof ->> 0
    WHERE a.password_hash IS DISTINCT FROM p.proof ->> 1 OR p.proof ->> 2 IS NOT NULL AND NOT EXISTS (
        SELECT FROM credentials c
        WHERE c.digest = p.proof ->> 2 AND c.account = a.key AND (c.expires IS NULL OR c.expires > now())
    )
""")


class Credential(NamedTuple):
    id: str
    kind: str
    label: str
    created: datetime

    def __str__(self) -> str:
        return f"{self.id}  {self.kind:<5}  {self.created:%Y-%m-%d}  {self.label}".rstrip()


def issue(
    database: Database, name: str, kind: str, by: str, label: str = "", proof: Proof | None = None
) -> str:
    """A new secret, which cannot be had again. Given a `proof`, it is made only if that still holds."""
    secret = f"og_{secrets.token_urlsafe(32)}"
    _add(database, name, kind, digest_of(secret), label, by, proof)
    return secret


def add_key(database: Database, name: str, text: str, by: str, proof: Proof | None = None) -> str:
    """Takes a public key as OpenSSH writes it, and returns its id."""
    if "PRIVATE KEY" in text:
        raise BadInput("that is a private key, which you should keep to yourself; give the .pub file")
    type, encoded, comment, *_ = [*text.split(maxsplit=2), "", "", ""]
    try:
        blob = base64.b64decode(encoded, validate=True)
    except (binascii.Error, ValueError):
        blob = b""
    if not (type.startswith(_KEY_TYPES) and _fields(blob)[:1] == [type.encode()]):
        raise BadInput("that is not a public key; give the one line of a file like ~/.ssh/id_ed25519.pub")
    return _add(database, name, SSH_KEY, digest_of(blob), comment.strip(), by, proof)


def holder(database: Database, kind: str, secret: str | bytes, name: str | None = None) -> Proof | None:
    """Whose it is. Several accounts may have one SSH key, so that needs the `name`."""
    c = credentials.c
    query = select(accounts.c.name, accounts.c.password_hash, c.digest).join_from(accounts, credentials)
    query = query.where(c.digest == digest_of(secret), c.kind == kind)
    query = query.where(or_(c.expires.is_(None), c.expires > func.now()))
    with database.engine.connect() as connection:
        row = connection.execute(query.where(c.account == key_of(name)) if name else query).first()
    return None if row is None else Proof(*row)


def lapsed(database: Database, proofs: Sequence[Proof]) -> dict[Proof, bool]:
    """Those that no longer hold, each with whether that is because the password has been set."""
    with database.engine.connect() as connection:
        return _lapsed(connection, proofs)


def _lapsed(connection: Connection, proofs: Sequence[Proof]) -> dict[Proof, bool]:
    keyed = orjson.dumps([(key_of(name), hashed, digest) for name, hashed, digest in proofs]).decode()
    rows = connection.execute(_LAPSED, {"proofs": keyed})
    return {proofs[index]: hashed != proofs[index].password_hash for index, hashed in rows}


def listed(database: Database, name: str) -> list[Credential]:
    c = credentials.c
    query = select(func.left(c.digest, _ID_DIGITS), c.kind, c.label, c.created).order_by(c.created)
    with database.engine.connect() as connection:
        require(connection, name)
        rows = connection.execute(query.where(c.account == key_of(name), c.kind.in_(_LASTING)))
        return [Credential(*row) for row in rows]


def remove(database: Database, name: str, id: str, by: str) -> None:
    c = credentials.c
    theirs = credentials.delete().where(c.account == key_of(name), func.left(c.digest, _ID_DIGITS) == id)
    with database.engine.begin() as connection:
        if (kind := connection.scalar(theirs.returning(c.kind))) is None:
            raise BadInput(f"{name} has no token or key with that id")
        note(connection, by, f"removed the {kind} {id} of {name}")


def discard_all(database: Database, name: str, *kinds: str) -> None:
    c = credentials.c
    with database.engine.begin() as connection:
        connection.execute(credentials.delete().where(c.account == key_of(name), c.kind.in_(kinds)))


def discard(database: Database, kind: str, secret: str) -> None:
    c = credentials.c
    with database.engine.begin() as connection:
        connection.execute(credentials.delete().where(c.digest == digest_of(secret), c.kind == kind))


def _add(
    database: Database, name: str, kind: str, digest: str, label: str, by: str, proof: Proof | None
) -> str:
    id, key, is_lasting = digest[:_ID_DIGITS], key_of(name), kind in _LASTING
    row = {"digest": digest, "account": key, "kind": kind, "label": label[:_MAX_LABEL_CHARS]}
    expires = None if is_lasting else func.now() + timedelta(days=SIGN_IN_DAYS)
    with database.engine.begin() as connection:
        name = require(connection, name)
        connection.execute(select(accounts.c.key).where(accounts.c.key == key).with_for_update())
        if proof is not None and _lapsed(connection, [proof]):
            raise BadInput("your sign-in has ended; sign in again")
        _make_room(connection, key, kind)
        connection.execute(insert(credentials).values(**row, expires=expires).on_conflict_do_nothing())
        if is_lasting:
            note(connection, by, f"gave {name} the {kind} {id}")
    return id


def _make_room(connection: Connection, key: str, kind: str) -> None:
    """The oldest sign-in gives way to a new one. A token or a key never goes unasked."""
    c = credentials.c
    theirs = select(c.digest).where(c.account == key, c.kind == kind).order_by(c.created.desc())
    if spare := list(connection.scalars(theirs.offset(MAX_CREDENTIALS - 1))):
        if kind in _LASTING:
            raise BadInput(f"an account may have {MAX_CREDENTIALS} {kind}s at most; remove one first")
        connection.execute(credentials.delete().where(c.digest.in_(spare)))


def _fields(blob: bytes) -> list[bytes]:
    """A key is its type and then its numbers, each after its length. One that is cut short has no fields."""
    fields = []
    while blob:
        end = 4 + int.from_bytes(blob[:4])
        if end > len(blob):
            return []
        fields.append(blob[4:end])
        blob = blob[end:]
    return fields if len(fields) > 1 else []


def digest_of(secret: str | bytes) -> str:
    return sha256(secret if isinstance(secret, bytes) else secret.encode(errors="replace")).hexdigest()
