"""Evennia at its fastest: no throttles, no web server, no Nagle delay, and on this host alone."""

import json
import os
import socket

from evennia.settings_default import *  # noqa: F403
from twisted.internet import tcp

_given = json.loads(os.environ["BENCH_SETTINGS"])

SERVERNAME = "bench"
SECRET_KEY = "only for a benchmark"
TELNET_INTERFACES = ["127.0.0.1"]
TELNET_PORTS = [_given["telnet_port"]]
AMP_HOST = AMP_INTERFACE = "127.0.0.1"
AMP_PORT = _given["amp_port"]
WEBSERVER_ENABLED = WEBCLIENT_ENABLED = WEBSOCKET_CLIENT_ENABLED = False

MAX_COMMAND_RATE = MAX_CONNECTION_RATE = 1_000_000
CREATION_THROTTLE_LIMIT = LOGIN_THROTTLE_LIMIT = None
DELAY_CMD_LOGINSTART = 0.01
IDMAPPER_CACHE_MAXSIZE = None
AUTH_PASSWORD_VALIDATORS = AUTH_USERNAME_VALIDATORS = []
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if _given["postgres"]:
    DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", **_given["postgres"]}}


def _without_delay(connection, peer, *args, _init=tcp.Connection.__init__, **kwargs):
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    _init(connection, peer, *args, **kwargs)


tcp.Connection.__init__ = _without_delay
