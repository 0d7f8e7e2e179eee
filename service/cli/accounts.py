"""The `account` command: the operator's way to passwords, roles, tokens, keys and bans."""

import getpass
import logging
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import uvloop
from sqlalchemy import select

from oldgrowth.engine.inputs import ROLES
from oldgrowth.engine.intentions import FROZEN
from oldgrowth.language.durations import split_term
from oldgrowth.language.english import listed
from oldgrowth.language.plain import plain_line
from oldgrowth.log.events import DONE
from oldgrowth.state.positions import ADMIN
from oldgrowth.text import decode
from service.accounts import accounts, address_bans, credentials
from service.accounts.admission import NEWCOMER
from service.cli.console import Console
from service.cli.context import Context
from service.cli.parser import Commands, text
from service.control.remote import reach_writer
from service.control.requests import CheckActor, Do, EnsureActor, Request, SetRole
from service.errors import BadInput
from service.store import Store

log = logging.getLogger("oldgrowth")

_MAX_KEY_FILE_BYTES = 1 << 16


def declare(commands: Commands) -> None:
    parser = commands.add("account", account, runs_rules=True)
    usages = "; ".join(f"{action} {usage}".strip() for action, (usage, _) in _ACTIONS.items())
    parser.add_argument("action", metavar="ACTION", choices=_ACTIONS, help=usages)
    parser.add_argument("words", metavar="ARGUMENT", nargs="*", type=text)


def account(context: Context, args: Namespace) -> None:
    """Look after accounts: passwords, roles, bans, API tokens and SSH keys.

    A password is asked for, or read from standard input. The roles are builder, auditor and admin.
    A ban may be of an address. A REASON that starts like "for 3 days" sets how long a ban, mute or freeze lasts.
    """
    usage, act = _ACTIONS[args.action]
    if not len(usage.split()) - usage.count("[") <= len(args.words) <= len(usage.split()):
        raise BadInput(f"write `{f'oldgrowth account {args.action} {usage}'.strip()}`")
    with context.open() as store:
        is_silent = act(store, context.console, args.action, *args.words)
    if is_silent:
        context.console.emit({"name": args.words[0], "action": args.action}, "Done.")


def _list(store: Store, console: Console, _: str) -> bool:
    names = accounts.names(store.database)
    world = store.state_at(store.log.head().position)
    for name in names:
        values = world.values_of(number) if (number := world.find(name)) else {}
        marks = {key: bool(values.get(key)) for key in ("banned", "muted")} | {
            "frozen": bool(values.get(FROZEN))
        }
        roles = list(values.get("roles", ()))
        shown = " ".join([*roles, *(key for key, is_on in marks.items() if is_on)])
        console.emit({"name": name, "roles": roles, **marks}, f"{name:<24} {shown}".rstrip())
    return False


def _create(store: Store, console: Console, _: str, name: str) -> bool:
    if name.casefold() in (ADMIN, NEWCOMER):
        raise BadInput(f"the name {name!r} is reserved; choose another")
    _ask(store, CheckActor(name))
    accounts.create(store.database, name, _read_password(), ADMIN)
    return True


def _password(store: Store, console: Console, _: str, name: str) -> bool:
    accounts.set_password(store.database, name, _read_password(), ADMIN)
    if credentials.listed(store.database, name):
        log.warning(
            "the SSH keys of %s still work; `oldgrowth account credentials %s` lists them", name, name
        )
    return True


def _role(store: Store, console: Console, action: str, name: str, role: str) -> bool:
    if role not in ROLES:
        raise BadInput(f"there is no role {role!r} to {action}, only {listed(list(ROLES))}")
    _ask(store, SetRole(_player(store, name), role, action == "grant"))
    return True


def _moderate(store: Store, console: Console, action: str, name: str, reason: str = "") -> bool:
    if action in ("ban", "unban") and not {".", ":"}.isdisjoint(name):
        return _moderate_address(store, action, name, reason)
    line = f"@{action} {_player(store, name)} {reason}"
    result = _ask(store, Do(ADMIN, line))
    if result["outcome"] != DONE:
        raise BadInput(result["text"])
    if action == "ban":  # with no server running, nothing else would
        credentials.discard_all(store.database, name, credentials.TICKET, credentials.COOKIE)
    return True


def _moderate_address(store: Store, action: str, address: str, reason: str) -> bool:
    if (network := address_bans.network_of(address)) is None:
        raise BadInput(f"{address!r} is not a player, an address, or a range such as 203.0.113.0/24")
    store.database.check_writable()
    if action == "ban":
        address_bans.ban(store.database, network, ADMIN, *split_term(reason))
    else:
        address_bans.unban(store.database, network, ADMIN)
    return True


def _banned_addresses(store: Store, console: Console, _: str) -> bool:
    for ban in address_bans.in_force(store.database):
        times = {"created": ban.created.isoformat(), "expires": ban.expires and ban.expires.isoformat()}
        console.emit({**ban._asdict(), **times}, str(ban))
    return False


def _token(store: Store, console: Console, _: str, name: str, label: str = "") -> bool:
    secret = credentials.issue(store.database, name, credentials.TOKEN, ADMIN, label)
    console.emit({"name": name, "token": secret}, secret)
    return False


def _sshkey(store: Store, console: Console, _: str, name: str, file: str) -> bool:
    try:
        with sys.stdin.buffer if file == "-" else Path(file).expanduser().open("rb") as source:
            lines = decode(source.read(_MAX_KEY_FILE_BYTES)).splitlines()
    except OSError as error:
        raise BadInput(f"cannot read {file}: {error.strerror}") from None
    for line in [line for line in lines if line.strip() and not line.startswith("#")] or [""]:
        id = credentials.add_key(store.database, name, plain_line(line), ADMIN)
        console.emit({"name": name, "id": id}, f"Added the key {id}.")
    return False


def _credentials(store: Store, console: Console, _: str, name: str) -> bool:
    for each in credentials.listed(store.database, name):
        console.emit({**each._asdict(), "created": each.created.isoformat()}, str(each))
    return False


def _remove_credential(store: Store, console: Console, _: str, name: str, id: str) -> bool:
    credentials.remove(store.database, name, id, ADMIN)
    return True


def _log(store: Store, console: Console, _: str) -> bool:
    query = select(accounts.access_log).order_by(accounts.access_log.c.time)
    with store.database.engine.connect() as connection:
        for time, actor, action in connection.execution_options(yield_per=1_000).execute(query):
            shown = time.astimezone().isoformat(timespec="seconds")
            console.emit({"time": shown, "actor": actor, "action": action}, f"{shown}  {actor} {action}")
    return False


def _player(store: Store, name: str) -> str:
    """Someone who has an account, and has not played yet, joins the world."""
    with store.database.engine.connect() as connection:
        found = accounts.find(connection, name)
    if found is not None:
        _ask(store, EnsureActor(found))
    elif " " in name:
        raise BadInput(f"there is no player named {name!r}")
    return found or name


def _ask(store: Store, request: Request) -> Mapping[str, Any]:
    async def ask() -> Mapping[str, Any]:
        async with reach_writer(store, "account") as ask_writer:
            return await ask_writer(request)

    return uvloop.run(ask())


def _read_password() -> str:
    typed = getpass.getpass() if sys.stdin.isatty() else decode(sys.stdin.buffer.readline())
    return plain_line(typed).strip()


# Each gives whether it has printed nothing of its own.
_ACTIONS: Mapping[str, tuple[str, Callable[..., bool]]] = {
    "list": ("", _list),
    "create": ("NAME", _create),
    "password": ("NAME", _password),
    **dict.fromkeys(("grant", "revoke"), ("NAME ROLE", _role)),
    **dict.fromkeys(("ban", "mute", "freeze", "boot"), ("NAME [REASON]", _moderate)),
    **dict.fromkeys(("unban", "unmute", "unfreeze"), ("NAME", _moderate)),
    "banned-addresses": ("", _banned_addresses),
    "token": ("NAME [LABEL]", _token),
    "sshkey": ("NAME FILE", _sshkey),
    "credentials": ("NAME", _credentials),
    "remove-credential": ("NAME ID", _remove_credential),
    "log": ("", _log),
}
