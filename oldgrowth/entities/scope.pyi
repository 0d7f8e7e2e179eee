from typing import Any

from oldgrowth.entities.bustle import Bustle
from oldgrowth.entities.dealings import Dealings
from oldgrowth.entities.refrains import Refrains
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.rules.behaviour import Behaviour
from oldgrowth.rules.rulebook import Rulebook
from oldgrowth.state.changes import Change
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
    widest_m: float  # nothing is wider or deeper, but for what is marked BULKY
    bending_sieve: bytes  # the kinds that every search must go through
    kind_words: frozenset[str]  # all that any kind answers to
    stack_kinds: frozenset[str]
    dealings: Dealings
    refrains: Refrains
    bustle: Bustle | None  # if small deeds in a crowd are to be summed up
    repeats: dict[Any, Any] | None  # while one line is being done to many things; see `engine/delivery.py`
    reads: set[int | str] | None  # if it is set: the entities, and the keys and members, that have been read

    def __init__(self, state: State, rulebook: Rulebook) -> None: ...
    def adopt(self, rulebook: Rulebook) -> None: ...
    def behaviour(self, number: int) -> Behaviour: ...
    def stacks_in(self, changes: list[Change]) -> list[Change] | None:
        """Those that make, end or change a stack."""

    def sieve(self, retriever: Retriever) -> bytes | None: ...
