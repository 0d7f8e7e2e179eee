"""What an entity's handle needs to reach: the state, the journal and the rules in force."""

from collections.abc import Callable

from oldgrowth.engine.rulebook import Behaviour, Rulebook
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.language.naming import words_of
from oldgrowth.state.changes import TRAITS
from oldgrowth.state.journal import Journal
from oldgrowth.state.state import TOUCHED, Kind, State

_MAX_SIEVES = 2048


class Specimen(Idea):
    """Stands for every entity that is just as its kind made it."""

    def __init__(self, kind: Kind, behaviour: Behaviour) -> None:
        self.kind = kind
        self.behaviour = behaviour

    @property
    def words(self) -> frozenset[str]:
        return words_of(self.kind.name, None, self.kind.defaults)

    def has(self, trait: type) -> bool:
        return trait in self.behaviour.classes


class Scope:
    def __init__(self, state: State, rulebook: Rulebook) -> None:
        self.state = state
        self.table = state.table
        self.journal = Journal(state)
        self.adopt(rulebook)

    def adopt(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self._kinds_version = -1

    def behaviour(self, number: int) -> Behaviour:
        extra = self.state.extras.get(number)
        if extra and TRAITS in extra.own:
            return self.rulebook.behaviour(extra.own[TRAITS])
        if self._kinds_version != self.state.kinds_version:
            self._refresh()
        return self._specimens[self.table.kind(number)].behaviour

    def sieve(self, retriever: Retriever) -> bytes | None:
        """A byte for each kind: could a search want it, or go on through it? None: it wants them all."""
        tests = retriever.tests
        if not tests or retriever.marks & TOUCHED:
            return None
        if self._kinds_version != self.state.kinds_version or len(self._sieves) > _MAX_SIEVES:
            self._refresh()
        sieve = self._sieves.get(tests)
        if sieve is None:
            sieve = self._sieves[tests] = bytes(
                bool(specimen.behaviour.linkers) or all(test(specimen) for test in tests)
                for specimen in self._specimens
            )
        return sieve

    def _refresh(self) -> None:
        self._kinds_version = self.state.kinds_version
        self._sieves: dict[tuple[Callable[[Idea], bool], ...], bytes] = {}
        self._specimens = [
            Specimen(kind, self.rulebook.behaviour(kind.defaults.get(TRAITS, ())))
            for kind in self.state.kinds_by_id
        ]
