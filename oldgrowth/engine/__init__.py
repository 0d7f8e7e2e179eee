"""The tick cycle. The engine has no sockets, SQL or wall clock: it is driven by two calls.

`Engine.advance(ticks)` passes time and `Engine.submit(input)` takes a command or some other input. Both
return events, to be stored, and messages, to be sent once the events are safe.

All that happens is an **intention** (`intentions`), and every one goes through the same four steps (`cycle`).

A tick starts with state frozen, while due timers and deciding agents propose intentions. Those resolve one
at a time, by priority and then by entity number, and then their follow-ups do, generation by generation.
Commands resolve between ticks, as they arrive. A tick with nothing due is skipped, not run.
"""
