"""`@banip` and `@unbanip`. These lines hold addresses, so they never reach the engine or its log."""

import re

from oldgrowth.engine.inputs import player_named
from oldgrowth.language.durations import duration_text, split_term
from oldgrowth.language.plain import plain_line
from oldgrowth.limits import MAX_LINE_CHARS
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.positions import ADMIN
from service.accounts import address_bans
from service.accounts.address_bans import Network, covers, network_of
from service.doors.hub import Hub
from service.doors.login import Answer, sentence
from service.doors.settings import is_the_worlds_own
from service.errors import BadInput

# No player's name has a dot or a colon, so `@ban 203.0.113.7` is taken as `@banip`.
_is_about_addresses = re.compile(
    r"\s*@(?:un)?ban(?:ip(?:\s|$)|\s+[0-9a-f]*[.:][0-9a-f.:])", re.IGNORECASE
).match


def is_about_addresses(line: str, rulebook: Rulebook) -> bool:
    return bool(_is_about_addresses(line)) and not is_the_worlds_own(line, rulebook)


async def answer(hub: Hub, name: str, own_address: str, line: str) -> Answer:
    verb, typed, rest, *_ = [*plain_line(line[:MAX_LINE_CHARS]).split(maxsplit=2), "", ""]
    ask = hub.admission.ask
    try:
        if name != ADMIN and "admin" not in await hub.admission.roles_of(name):
            return Answer("Only an admin can do that.")
        if not typed:
            return Answer("\n".join(map(str, await ask(address_bans.in_force))) or "No address is banned.")
        network = _network_meant(hub, typed)
        if verb.lower().startswith("@unban"):
            await ask(address_bans.unban, network, name)
            done = f"{network} may come in again."
        elif covers([network], own_address):
            return Answer(f"Your own address is in {network}, so that would shut you out too.")
        else:
            seconds, reason = split_term(rest)
            await ask(address_bans.ban, network, name, seconds, reason)
            done = f"You ban {network}{'' if seconds is None else f' for {duration_text(seconds)}'}."
    except BadInput as error:
        return Answer(sentence(error))
    await hub.enforce_address_bans()
    return Answer(done)


def _network_meant(hub: Hub, typed: str) -> Network:
    if player := player_named(hub.writer.engine.scope, typed):
        if not (network := network_of(hub.last_addresses.get(player.name, ""))):
            raise BadInput(
                f"{player.name} has not connected since the server started, so has no known address"
            )
    elif not (network := network_of(typed)):
        raise BadInput(f"{typed!r} is not a player, an address, or a range such as 203.0.113.0/24")
    return network
