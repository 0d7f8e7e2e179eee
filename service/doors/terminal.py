"""Playing in this terminal."""

import asyncio
import os
import sys
import termios
import threading
from collections.abc import Callable

from service.control.remote import Remote
from service.control.requests import Json
from service.doors.lines import Lines


class Terminal:
    """A `Client` on standard input and output. `closed` is set when the session is over."""

    def __init__(self, print_line: Callable[[str], None] | None = None) -> None:
        """Given `print_line`, it shows each text with that, and no prompt."""
        self._print_line = print_line
        self.closed = asyncio.Event()
        self._is_interactive = print_line is None and sys.stdin.isatty() and sys.stdout.isatty()
        self._at_prompt = self._is_hiding = False
        self._may_read = threading.Event()

    def read(self, feed: Callable[[list[str]], None], finish: Callable[[], None]) -> None:
        """Passes on what is typed, from a thread, since the loop cannot wait on a file."""
        loop, reader = asyncio.get_running_loop(), Lines()

        def deliver(lines: list[str]) -> None:
            self._at_prompt = False
            feed(lines)

        def pump() -> None:
            try:
                while self._may_read.wait() and (data := os.read(sys.stdin.fileno(), 65_536)):
                    if lines := reader.receive(data):
                        self._may_read.clear()
                        loop.call_soon_threadsafe(deliver, lines)
                if lines := reader.finish():
                    loop.call_soon_threadsafe(deliver, lines)
                loop.call_soon_threadsafe(finish)
            except (OSError, RuntimeError):
                pass  # the terminal or the loop has closed

        threading.Thread(target=pump, daemon=True).start()

    def reply(self, text: str, secret: bool = False) -> None:
        if self._is_interactive and secret != self._is_hiding:
            self._hide(secret)
        self._write(text, prompt=True)

    def show(self, text: str, before_reply: bool = False) -> None:
        self._write(text, prompt=self._at_prompt)

    def close(self, farewell: str) -> None:
        if self._is_hiding:
            self._hide(False)
        self._write(farewell, prompt=False)
        self.closed.set()

    def wants_lines(self) -> None:
        self._may_read.set()

    def _hide(self, is_hiding: bool) -> None:
        modes = termios.tcgetattr(sys.stdin)
        modes[3] = modes[3] & ~termios.ECHO | termios.ECHONL if is_hiding else modes[3] | termios.ECHO
        termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)
        self._is_hiding = is_hiding

    def _write(self, text: str, prompt: bool) -> None:
        prompt = prompt and self._is_interactive
        try:
            if self._print_line is not None:
                if text:
                    self._print_line(text)
                return
            sys.stdout.write("\n" * self._at_prompt + (f"{text}\n" if text else "") + "> " * prompt)
            sys.stdout.flush()
        except OSError:
            self.closed.set()
        self._at_prompt = prompt


async def play_by_mail(server: Remote, name: str, world: str | None, terminal: Terminal) -> None:
    """Plays in a server that is running in another process."""
    outgoing: asyncio.Queue[Json] = asyncio.Queue()
    outgoing.put_nowait({"op": "play", "name": name, "world": world})
    terminal.read(
        lambda lines: outgoing.put_nowait({"op": "lines", "lines": lines}),
        lambda: outgoing.put_nowait({"op": "finish"}),
    )

    async def forward() -> None:
        while True:
            await server.send(await outgoing.get())

    calls: dict[str, Callable[[str], None]]
    calls = {"reply": terminal.reply, "show": terminal.show, "close": terminal.close}
    calls["ask"] = lambda text: terminal.reply(text, secret=True)

    async def listen() -> None:
        while not terminal.closed.is_set():
            for message in await server.receive():
                if "text" in message:
                    calls[message["call"]](message["text"])
                else:
                    terminal.wants_lines()

    tasks = asyncio.create_task(listen()), asyncio.create_task(forward())
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
