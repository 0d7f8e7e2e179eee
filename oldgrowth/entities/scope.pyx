"""What an entity's handle needs to reach (the state, the journal and the rules), with answers kept by kind."""

from oldgrowth.graph.ideas cimport Idea
from oldgrowth.state.journal cimport Journal
from oldgrowth.state.state cimport Extra

from oldgrowth.entities.dealings import Dealings
from oldgrowth.language.naming import prose_of
from oldgrowth.limits import BULKY_M, MAX_SIZE_M
from oldgrowth.state.changes import LEADS_TO
from oldgrowth.state.state import TOUCHED

cdef enum:
    MAX_SIEVES = 2048


cdef class Specimen(Idea):
    def __init__(self, kind, behaviour):
        self.kind, self.behaviour, self.prose = kind, behaviour, prose_of(kind.name, kind.defaults)
        self.defaults, self.classes = dict(kind.defaults), behaviour.classes

    cpdef bint has(self, trait) except -1:
        return trait in self.classes

    cpdef bint answers_to(self, frozenset words) except -1:
        return words <= self.prose.words


cdef class Scope:
    def __init__(self, state, rulebook):
        self.state, self.table, self.extras = state, state.table, state.extras
        self.journal, self.dealings = Journal(state), Dealings()
        self.adopt(rulebook)

    def adopt(self, rulebook):
        self.rulebook, self.kinds_version = rulebook, None

    cdef Specimen specimen(self, number):
        if self.kinds_version is not self.state.kinds_version:
            self.refresh()
        return self.specimens[self.table.kind(number)]

    cpdef behaviour(self, number):
        """Also brings what is kept by kind up to date."""
        cdef Specimen specimen = self.specimen(number)
        cdef Extra extra = self.extras.get(number)
        traits = None if extra is None else extra.own.get("traits")
        return specimen.behaviour if traits is None else self.rulebook.behaviour(traits)

    cdef frozenset classes(self, number):
        cdef Extra extra = self.extras.get(number)
        if extra is None or "traits" not in extra.own:
            return self.specimen(number).classes
        return self.behaviour(number).classes

    cdef prose(self, number):
        cdef Specimen specimen = self.specimen(number)
        cdef Extra extra = self.extras.get(number)
        if extra is None or not extra.own:
            return specimen.prose
        if extra.derived is None or extra.derived[0] is not specimen:
            extra.derived = specimen, prose_of(specimen.kind.name, {**specimen.kind.defaults, **extra.own})
        return extra.derived[1]

    cpdef bytes sieve(self, retriever):
        """A byte for each kind: could a search want it, or go on through it? None: it wants them all."""
        tests = retriever.tests
        if not tests or retriever.marks & TOUCHED:
            return None
        if self.kinds_version is not self.state.kinds_version or len(self.sieves) > MAX_SIEVES:
            self.refresh()
        sieve = self.sieves.get(tests)
        if sieve is None:
            sieve = self.sieves[tests] = bytes([
                specimen.behaviour.bends_searches or all([test(specimen) for test in tests])
                for specimen in self.specimens
            ])
        return sieve

    cdef int freshen(self) except -1:
        if self.kinds_version is not self.state.kinds_version:
            self.refresh()
        return 0

    cdef refresh(self):
        self.sieves = {}
        self.specimens = [
            Specimen(kind, self.rulebook.behaviour(kind.defaults.get("traits", ())))
            for kind in self.state.kinds_by_id
        ]
        self.worn_sieve = bytes([bool(specimen.behaviour.worn_annotators) for specimen in self.specimens])
        self.bending_sieve = bytes([specimen.behaviour.bends_searches for specimen in self.specimens])
        self.partial_sieve = bytes([specimen.behaviour.singles_out_bearer for specimen in self.specimens])
        self.kind_words = frozenset().union(*[specimen.prose.words for specimen in self.specimens])
        kinds = [specimen.kind.defaults for specimen in self.specimens]
        leading = bytes([bool(defaults.get(LEADS_TO)) for defaults in kinds])
        self.leading_sieve = leading if any(leading) else None
        sizes = [defaults.get(key) for defaults in kinds for key in ("width", "depth")]
        self.widest_m = min(MAX_SIZE_M, max([BULKY_M] + [size for size in sizes if type(size) in (int, float)]))
        self.kinds_version = self.state.kinds_version
