"""The options of `serve` and `console` that say how their doors open."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import suppress
from urllib.parse import urlsplit

from service.cli.parser import Setting, text, whole
from service.doors.opening import DoorOptions
from service.limits import MAX_CONNECTIONS, MAX_CONNECTIONS_PER_ADDRESS

_PORTS = {"telnet": 4000, "http": 4001, "ssh": 4002, "tls": 4003}


def with_doors(parser: ArgumentParser, only_web: bool = False) -> None:
    parser.register("action", None, Setting)
    add = parser.add_argument_group("doors").add_argument
    add("--host", default="127.0.0.1", type=text, help="the address to listen on (127.0.0.1)")
    for door in ["http"] if only_web else _PORTS:
        port = _PORTS[door]
        add(f"--{door}-port", metavar="PORT", type=whole(0, 65_535), default=port, help=f"0 for any ({port})")
    telnet = "" if only_web else ", and adds telnet over TLS"
    add("--tls-cert", metavar="FILE", help=f"a PEM chain: turns HTTP into HTTPS{telnet}")
    add("--tls-key", metavar="FILE", help="its private key, unless that is in the same file")
    add("--origin", metavar="URL", type=_origin, action="append", help="the address of a web proxy in front")
    if not only_web:
        add(
            "--negotiate-first",
            action=BooleanOptionalAction,
            default=True,
            help="offer telnet options before the greeting, or wait for a sign that the client knows telnet",
        )
    add(
        "--connections-per-address",
        metavar="N",
        type=whole(1, MAX_CONNECTIONS),
        help=f"over all the doors ({MAX_CONNECTIONS_PER_ADDRESS})",
    )


def _origin(argument: str) -> str:
    with suppress(ValueError):
        url = urlsplit(text(argument).lower())
        if url.scheme in ("http", "https") and url.netloc and url.path in ("", "/"):
            return f"{url.scheme}://{url.netloc}"
    raise ArgumentTypeError(f"{argument!r} is not an origin; write one like https://mud.example.org")


def door_options(args: Namespace) -> DoorOptions:
    given = vars(args)
    return DoorOptions(
        args.host,
        {door: given[f"{door}_port"] for door in _PORTS if f"{door}_port" in given},
        args.tls_cert,
        args.tls_key,
        args.origin or (),
        args.connections_per_address,
        given.get("negotiate_first", False),
    )
