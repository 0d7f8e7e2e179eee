"""What an entity's handle needs to reach (the state, the journal and the rules), with answers kept by kind."""

from libc.stdint cimport uint16_t, uint32_t

from oldgrowth.graph.ideas cimport Idea
from oldgrowth.rules.behaviour cimport Behaviour
from oldgrowth.state.journal cimport Journal
from oldgrowth.state.quadtree cimport Record
from oldgrowth.state.state cimport Extra

from oldgrowth.entities.dealings import Dealings
from oldgrowth.entities.refrains import Refrains
from oldgrowth.language.naming import prose_of
from oldgrowth.limits import BULKY_M, MAX_SIZE_M
from oldgrowth.state.changes import ENTITY, KIND, LEADS_TO
from oldgrowth.state.state import OWN_STATE, OWN_TRAITS, TOUCHED

cdef uint16_t HAS_STATE = OWN_STATE, HAS_TRAITS = OWN_TRAITS
cdef double MOST_M = MAX_SIZE_M

cdef enum:
    MAX_SIEVES = 2048


cdef double metres_of(value, double usual) except? -1:
    return min(max(<double>value, 0), MOST_M) if type(value) is int or type(value) is float else usual


cdef class Specimen(Idea):
    def __init__(self, kind, behaviour):
        self.kind, self.behaviour, self.prose = kind, behaviour, prose_of(kind.name, kind.defaults)
        self.defaults = dict(kind.defaults)
        self.width, self.depth, self.height = [
            metres_of(self.defaults.get(key), 0.3) for key in ("width", "depth", "height")
        ]

    cpdef bint has(self, trait) except -1:
        return trait in self.behaviour.classes

    cpdef bint answers_to(self, frozenset words) except -1:
        return words <= self.prose.words


cdef class Scope:
    def __init__(self, state, rulebook):
        self.state, self.table, self.extras = state, state.table, state.extras
        self.journal, self.dealings, self.refrains = Journal(state), Dealings(), Refrains()
        self.adopt(rulebook)

    def adopt(self, rulebook):
        self.rulebook, self.kinds_version = rulebook, None

    cdef Specimen specimen(self, uint32_t number):
        if self.kinds_version is not self.state.kinds_version:
            self.refresh()
        return <Specimen>self.specimens[self.table.kind(number)]

    cdef dict own(self, uint32_t number):
        """The keys in which it differs from its kind, or None."""
        cdef Record* record = self.table.find(number)
        return (<Extra>self.extras[number]).own if record != NULL and record.flags & HAS_STATE else None

    cpdef Behaviour behaviour(self, uint32_t number):
        """Also brings what is kept by kind up to date."""
        cdef Specimen specimen = self.specimen(number)
        cdef Record* record = self.table.find(number)
        if record == NULL or not record.flags & HAS_TRAITS:
            return specimen.behaviour
        return self.rulebook.behaviour(self.own(number)["traits"])

    cdef prose(self, uint32_t number):
        cdef Specimen specimen = self.specimen(number)
        cdef Record* record = self.table.find(number)
        if record == NULL or not record.flags & HAS_STATE:
            return specimen.prose
        cdef Extra extra = self.extras[number]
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

    def stacks_in(self, list changes):
        cdef list found = None
        cdef bint is_stack
        cdef str key
        self.freshen()
        for change in changes if self.stack_kinds else ():
            key = (<tuple>change)[2]
            if key == ENTITY:
                is_stack = (change.before or change.after)["kind"] in self.stack_kinds
            elif key == KIND:
                is_stack = change.before in self.stack_kinds or change.after in self.stack_kinds
            else:
                is_stack = key[0] != "$" and self.specimen((<tuple>change)[0]).behaviour.stacks
            if is_stack:
                found = found or []
                found.append(change)
        return found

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
        self.stack_kinds = frozenset([each.kind.name for each in self.specimens if each.behaviour.stacks])
        kinds = [specimen.kind.defaults for specimen in self.specimens]
        leading = bytes([bool(defaults.get(LEADS_TO)) for defaults in kinds])
        self.leading_sieve = leading if any(leading) else None
        sizes = [defaults.get(key) for defaults in kinds for key in ("width", "depth")]
        self.widest_m = min(MAX_SIZE_M, max([BULKY_M] + [size for size in sizes if type(size) in (int, float)]))
        self.kinds_version = self.state.kinds_version
