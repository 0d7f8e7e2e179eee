"""A crowd of players, by telnet or by the web client's socket. Each checks its replies, and counts the speech."""

import asyncio
import random
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import quantiles

from websockets.frames import Frame, Opcode

PERIOD_S = 3
PATIENCE_S = 60
SPOKEN = b"zqjx"  # a word that only speech has
_HANDSHAKE = (
    b"GET /ws?version=2 HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
# For each verb, what a reply has if it was done; and if it was rightly refused, as when another took the axe.
_DONE = {
    "look": rb"The Commons|Hall|Old Forest",
    "say": rb"You say, ",
    "get": rb"You pick up (?:the|an) axe",
    "drop": rb"You drop (?:the|an) axe",
    "walk": rb"You (?:walk|will walk|make your way)",
}
_BACK = {b"south": b"north", b"east": b"west", b"west": b"east"}
_REFUSED = {"get": rb"holding the axe|out of reach|already have", "walk": rb"You can't get there"}
DONE, REFUSED = ({verb: re.compile(words) for verb, words in each.items()} for each in (_DONE, _REFUSED))


class Player(asyncio.Protocol):
    """`end` is what ends a reply. With none, as for Evennia, a reply ends with the words that are expected of it."""

    def __init__(self, is_web: bool, end: bytes | None) -> None:
        self.is_web, self.end = is_web, b'"secret":' if is_web else end
        self.heard, self.has_axe, self.was_told_busy, self.is_closed, self.bytes = 0, True, False, False, 0
        self._tail = self._reply = b""
        self._then = self._words = self.way_back = None

    def connection_made(self, transport) -> None:
        self.transport = transport
        if self.is_web:
            transport.write(_HANDSHAKE)

    def connection_lost(self, error) -> None:
        self.is_closed = True

    def data_received(self, data: bytes) -> None:
        self.bytes += len(data)
        self.heard += (self._tail + data).count(SPOKEN)
        self._tail = (self._tail + data[-3:])[-3:]
        self.was_told_busy = self.was_told_busy or b"very busy" in data
        if self.is_web and data == b"\x89\x04" + data[2:6]:
            self.transport.write(Frame(Opcode.PONG, data[2:6]).serialize(mask=True))
        if self._then is not None:
            self._reply += data
            if self.end in self._reply if self.end else self._words.search(self._reply):
                then, reply, self._then, self._reply = self._then, self._reply, None, b""
                then(reply)

    @property
    def is_waiting(self) -> bool:
        return self._then is not None

    def send(self, line: bytes, words: re.Pattern, then) -> None:
        self._then, self._words = then, words
        if line:
            self.transport.write(
                Frame(Opcode.TEXT, line).serialize(mask=True) if self.is_web else line + b"\n"
            )

    async def ask(self, line: bytes, words: bytes) -> bytes:
        answered = asyncio.get_running_loop().create_future()
        self.send(line, re.compile(words), answered.set_result)
        return await asyncio.wait_for(answered, PATIENCE_S)


async def log_in(
    port: int, name: str, is_web: bool = False, end: bytes | None = b"\r\n> ", how: str = "connect"
) -> Player:
    player = Player(is_web, end)
    greeted = asyncio.ensure_future(player.ask(b"", b"connect"))
    await asyncio.sleep(0)
    await asyncio.get_running_loop().create_connection(lambda: player, "127.0.0.1", port)
    await greeted
    reply = await player.ask(f"{how} {name} password".encode(), _DONE["look"])
    assert b"Wrong" not in reply and b"full" not in reply, reply
    return player


async def log_all_in(
    doors: Sequence[tuple[int, bool]], count: int, at_once: int = 8, first: int = 0, **more
) -> list[Player]:
    """They go to each of the ports in turn. With each port is whether it is the web's."""
    turns = asyncio.Semaphore(at_once)

    async def one(index: int) -> Player:
        port, is_web = doors[index % len(doors)]
        async with turns:
            return await log_in(port, f"p{index}", is_web, **more)

    return await asyncio.gather(*map(one, range(first, first + count)))


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    outcomes: Counter = field(default_factory=Counter)  # by verb and outcome
    wrong: list[bytes] = field(default_factory=list)

    @property
    def p99_s(self) -> float:
        return quantiles(self.latencies, n=100, method="inclusive")[-1]


def _next_command(player: Player, luck: random.Random, is_outdoors: bool) -> tuple[str, bytes]:
    roll = luck.randrange(100)
    if roll < 30:
        return "look", b"look"
    if roll < 60:
        get = b"get axe" if player.end else b"get 1 axe"  # or Evennia would ask which
        return ("drop", b"drop axe") if player.has_axe else ("get", get)
    if roll < 75 and is_outdoors:
        # Out and back again, and never out by the north, since that way is through the gate.
        way = player.way_back or luck.choice(list(_BACK))
        player.way_back = None if player.way_back else _BACK[way]
        return "walk", way + b" 2"
    return "say", b"say Has anyone seen the %b about here today?" % SPOKEN


async def mingle(
    players: Sequence[Player],
    seconds: float,
    is_outdoors: bool,
    is_checked: bool = True,
    period_s: float = PERIOD_S,
) -> Tally:
    """Each types once in each period, unless it still awaits a reply. Latencies count from when a line was due."""
    tally, luck, began = Tally(), random.Random(len(players)), time.perf_counter()
    order = luck.sample(players, len(players))

    def note(player: Player, verb: str, due: float, reply: bytes) -> None:
        tally.latencies.append(time.perf_counter() - due)
        is_done = not is_checked or bool(DONE[verb].search(reply))
        if not (is_done or (verb in REFUSED and REFUSED[verb].search(reply))):
            tally.wrong.append(reply[-400:])
        tally.outcomes[verb, is_done] += 1
        if is_done and verb in ("get", "drop"):
            player.has_axe = verb == "get"

    for index in range(int(seconds / period_s * len(players))):
        due = began + index * period_s / len(players)
        if (wait_s := due - time.perf_counter()) > 0:
            await asyncio.sleep(wait_s)
        player, due = order[index % len(order)], min(due, time.perf_counter())
        if player.is_waiting:
            tally.outcomes["skipped", False] += 1
        else:
            verb, line = _next_command(player, luck, is_outdoors)
            player.send(line, DONE[verb], lambda reply, p=player, v=verb, d=due: note(p, v, d, reply))
    deadline = time.perf_counter() + PATIENCE_S
    while any(player.is_waiting and not player.is_closed for player in players):
        assert time.perf_counter() < deadline, (
            f"some were never answered: {[each._reply[-200:] for each in players if each.is_waiting][:3]}"
        )
        await asyncio.sleep(0.01)
    return tally


async def check(
    players: Sequence[Player], tally: Tally, heard_before: Sequence[int], may_part: bool = False
) -> None:
    """All speech arrived, once; and the commands did what they should. If they `may_part`, some walk out of earshot."""
    said, deadline = tally.outcomes["say", True], time.perf_counter() + 10
    while (heard := {p.heard - before for p, before in zip(players, heard_before, strict=True)}) != {said}:
        if may_part and max(heard) <= said:
            break
        assert time.perf_counter() < deadline, (
            f"{said} things were said, but players heard {min(heard)} to {max(heard)}"
        )
        await asyncio.sleep(0.05)
    assert not tally.wrong, tally.wrong[:3]
    assert not any(player.is_closed for player in players)
    refused = sum(
        count for (verb, is_done), count in tally.outcomes.items() if not is_done and verb != "skipped"
    )
    assert refused < 0.05 * len(tally.latencies), tally.outcomes
