"""Bans by address. An address tells of a person, so these are in a table that can forget, and never in the log.

Every function that takes the database blocks, so the server calls it from a thread.
"""

import ipaddress
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Column, DateTime, Table, Text, func, select
from sqlalchemy.dialects.postgresql import insert

from eventstore.database import Database
from service.accounts.accounts import metadata, note
from service.errors import BadInput
from service.limits import MAX_ADDRESS_BANS

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_LONGEST_S = 100 * 365 * 86_400

address_bans = Table(
    "address_bans",
    metadata,
    Column("network", Text, primary_key=True),
    Column("actor", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("created", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Column("expires", DateTime(timezone=True)),
)
_HAS_LAPSED = address_bans.c.expires < func.now()


class AddressBan(NamedTuple):
    network: str
    actor: str
    reason: str
    created: datetime
    expires: datetime | None

    def __str__(self) -> str:
        end = self.expires and f" until {self.expires.astimezone().isoformat(sep=' ', timespec='seconds')}"
        return f"{self.network}  by {self.actor}{end or ''}  {self.reason}".rstrip()


def network_of(text: str) -> Network | None:
    """None, if it is no address or range. One IPv6 subscriber has a whole /64."""
    try:
        network = ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None
    if isinstance(network, ipaddress.IPv4Network) or network.prefixlen <= 64:
        return network
    mapped = network.network_address.ipv4_mapped
    return ipaddress.IPv4Network(mapped) if mapped else network.supernet(new_prefix=64)


def covers(networks: Iterable[Network], address: str) -> bool:
    theirs = network_of(address)
    return theirs is not None and any(
        each.version == theirs.version and each.overlaps(theirs) for each in networks
    )


def ban(database: Database, network: Network, by: str, seconds: int | None, reason: str) -> None:
    expires = None if seconds is None else func.now() + timedelta(seconds=min(seconds, _LONGEST_S))
    values = {"actor": by, "reason": reason, "created": func.now(), "expires": expires}
    statement = insert(address_bans).values(network=str(network), **values)
    with database.engine.begin() as connection:
        connection.execute(address_bans.delete().where(_HAS_LAPSED))
        connection.execute(statement.on_conflict_do_update(index_elements=["network"], set_=values))
        if connection.execute(select(func.count()).select_from(address_bans)).scalar_one() > MAX_ADDRESS_BANS:
            raise BadInput(
                f"there may be {MAX_ADDRESS_BANS:,} bans of addresses at most; lift some, or ban a range"
            )
        note(connection, by, "banned an address")


def unban(database: Database, network: Network, by: str) -> None:
    with database.engine.begin() as connection:
        connection.execute(address_bans.delete().where(_HAS_LAPSED))
        if not connection.execute(
            address_bans.delete().where(address_bans.c.network == str(network))
        ).rowcount:
            raise BadInput(f"there is no ban of {network}; a ban of a range is lifted by naming that range")
        note(connection, by, "lifted the ban of an address")


def in_force(database: Database) -> list[AddressBan]:
    query = select(address_bans).where(_HAS_LAPSED.is_not(True)).order_by(address_bans.c.created)
    with database.engine.connect() as connection:
        return [AddressBan(*row) for row in connection.execute(query)]
