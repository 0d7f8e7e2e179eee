from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.rules.behaviour import Behaviour
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.journal import Journal
from oldgrowth.state.state import Kind, State
from oldgrowth.state.table import Table

class Specimen(Idea):
    """Stands for every entity that is just as its kind made it."""

    kind: Kind
    behaviour: Behaviour

    def __init__(self, kind: Kind, behaviour: Behaviour) -> None: ...

class Scope:
    state: State
    table: Table
    journal: Journal
    rulebook: Rulebook
    leading_sieve: bytes | None  # the kinds that lead somewhere, if any do
    widest_m: float  # nothing is wider or deeper, but for `state.bulky`

    def __init__(self, state: State, rulebook: Rulebook) -> None: ...
    def adopt(self, rulebook: Rulebook) -> None: ...
    def behaviour(self, number: int) -> Behaviour: ...
    def sieve(self, retriever: Retriever) -> bytes | None: ...
