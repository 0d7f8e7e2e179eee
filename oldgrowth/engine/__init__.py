"""The tick cycle. The engine has no sockets, SQL or wall clock: it is driven by two calls.

`Engine.advance(ticks)` passes time and `Engine.submit(input)` takes a command or some other input. Both
return events, to be stored, and messages, to be sent once the events are safe.

All that happens is an **intention**, and every intention resolves in the same four steps:

1. **validate**, with state frozen: do the actor and the things named exist, and are they within reach?
2. **offer**: the things involved, the place and the zone may refuse it, change it or add to it;
3. **apply**: its rule changes state, through the journal;
4. **notify**: those who perceive it get a message, and those with a handler get an intention of their own.

A refusal or an exception at any step rolls the journal back and drops the messages. Either way the
intention ends as at most one event.

A tick starts with state frozen, while due timers and deciding agents propose intentions. Those resolve one
at a time, by priority and then by entity number, and then their follow-ups do, generation by generation.
Commands resolve between ticks, as they arrive. A tick with nothing due is skipped, not run.
"""
