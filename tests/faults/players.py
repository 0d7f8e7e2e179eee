"""Players who never stop typing, by three doors, and who write all that they read in one ledger."""

import itertools
import json
import re
import threading
import time
from contextlib import suppress

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.faults.ledger import DEEDS
from tests.support import PATIENCE_S

_VERBS = ("mark", "mark", "peek", "peek", "sow", "call")
_THINK_S = 0.08
# Players tire until the next fault, or a slow machine would have ever more history to check, and grow slower.
_EAGER_S, _TIRED_THINK_S = 1.5, 1
_GIVE_UP_S, _RETRY_S = 2, 0.05
_READ = re.compile(r"\[(tally|done) (\d+) ?(\d*)\]")
_NOTICE = re.compile("holds still|moves again")
_tokens = itertools.count(1)


class Player(threading.Thread):
    def __init__(self, ledger, dice):
        super().__init__(daemon=True)
        self.answers, self.roused = 0, threading.Event()
        self.haste = 0  # how many more lines it types with no pause for thought
        self.awaited = None  # the deed that it has had no answer to
        self.notice = None  # the last that it was told of a pause
        self._ledger, self._dice = ledger, dice
        self.start()

    def _play(self, ask):
        """Goes on until `ask`, given a line and its token, says that no answer will come."""
        eager_until = time.monotonic() + _EAGER_S
        while True:
            think_s = _THINK_S if time.monotonic() < eager_until else _TIRED_THINK_S
            if self.haste:
                self.haste -= 1
            elif self.roused.wait(self._dice.random() * think_s):
                self.roused.clear()
                eager_until = time.monotonic() + _EAGER_S
            verb, token = self.awaited = self._dice.choice(_VERBS), next(_tokens)
            self._ledger.sent.add(self.awaited)
            if not ask(f"{verb} {token}", token):
                return
            if verb in DEEDS:
                self._ledger.acknowledged.add(self.awaited)
            self.awaited = None
            self.answers += 1

    def _read(self, text, token):
        """Whether it has the answer to the line with that token."""
        assert "Something went wrong" not in text, f"the rule for {self.awaited} failed"
        if notices := _NOTICE.findall(text):
            self.notice = notices[-1]
        found = _READ.findall(text)
        self._ledger.sightings.update((int(a), int(b)) for what, a, b in found if what == "tally")
        return ("done", str(token), "") in found


class TelnetPlayer(Player):
    """Plays until its connection closes."""

    def __init__(self, client, ledger, dice):
        self._socket = client.socket
        self._socket.settimeout(None)
        super().__init__(ledger, dice)

    def run(self):
        def ask(line, token):
            self._socket.sendall(f"{line}\r\n".encode())
            return any(self._read(each.decode("latin-1"), token) for each in lines)

        with suppress(OSError), self._socket, self._socket.makefile("rb") as lines:
            self._play(ask)


class SocketPlayer(Player):
    """Plays as the web client does, until its WebSocket closes."""

    def __init__(self, port, headers, ledger, dice):
        self._url, self._headers = f"ws://127.0.0.1:{port}/ws", headers
        super().__init__(ledger, dice)

    def run(self):
        def ask(line, token):
            socket.send(line)
            return any(self._read(json.loads(frame).get("text", ""), token) for frame in socket)

        options = {"proxy": None, "open_timeout": PATIENCE_S, "ping_interval": None}
        with (
            suppress(ConnectionClosed),
            connect(self._url, additional_headers=self._headers, **options) as socket,
        ):
            self._play(ask)


class ApiPlayer(Player):
    """Outlives servers: it sends each command again, with the same key, to whichever has `port`, until one answers."""

    def __init__(self, port, headers, ledger, dice):
        self.port = port  # None while there is no server
        self.recovered = set()  # the deeds whose answers died with a server, and were found in the log
        self._headers, self._is_stopped = headers, False
        super().__init__(ledger, dice)

    def stop(self):
        self._is_stopped = True
        self.roused.set()

    def run(self):
        def ask(line, token):
            while not self._is_stopped:
                if (answer := self._post(http, line, token)) and answer.status_code != 503:
                    result = answer.raise_for_status().json()
                    assert result["outcome"] == "done", result
                    if not self._read(result["text"], token):
                        assert (result["text"], answer.headers["Idempotent-Replayed"]) == ("", "true"), result
                        self.recovered.add(self.awaited)
                    return True
                time.sleep(_RETRY_S)
            return False

        with httpx.Client(headers=self._headers, timeout=_GIVE_UP_S, trust_env=False) as http:
            self._play(ask)

    def _post(self, http, line, token):
        with suppress(httpx.TransportError):
            if port := self.port:
                url = f"http://127.0.0.1:{port}/api/v1/commands"
                return http.post(url, json={"command": line}, headers={"Idempotency-Key": str(token)})
        return None
