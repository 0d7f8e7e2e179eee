"""A simulation that keeps its events, for tests of the engine itself."""

from oldgrowth.log import codec
from oldgrowth.log.fold import fold
from oldgrowth.state import snapshot
from oldgrowth.state.state import State
from oldgrowth.testing import Simulation


def everything(state):
    """All that a checkpoint would hold: counters and packing too, which the digest leaves out."""
    parts = {name: data for name, data in snapshot.changed_parts(state, 0, everything=True).items() if data}
    return parts, state.digest()


class Recorded(Simulation):
    def __init__(self, *args, **options):
        self.events = []
        super().__init__(*args, **options)
        self.state = self._engine.state

    def _take(self, output):
        self.events += output.events
        return super()._take(output)

    def folded(self):
        state = State()
        for event in self.events:
            fold(state, codec.decode(codec.encode_body(event, 0)))
        return state

    def deeds(self, since=0):
        return [(event.actor, event.verb, event.outcome) for event in self.events[since:]]
