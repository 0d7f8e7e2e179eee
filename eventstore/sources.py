"""The sources of rules, kept for ever under their hashes."""

from hashlib import sha256

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from eventstore.errors import StoreError
from eventstore.schema import sources


def store_source(database: Database, data: bytes) -> None:
    statement = insert(sources).values(hash=sha256(data).hexdigest(), data=data)
    with database.engine.begin() as connection:
        connection.execute(statement.on_conflict_do_update(index_elements=["hash"], set_={"data": data}))


def load_source(database: Database, hash: str) -> bytes:
    with database.engine.connect() as connection:
        data: bytes | None = connection.scalar(select(sources.c.data).where(sources.c.hash == hash))
    if data is None or sha256(data).hexdigest() != hash:
        raise StoreError(f"the stored rules {hash[:8]} are missing or altered; name the world's folder again")
    return data
