"""Which of the things in a holder a search is offered. This is what keeps its cost apart from what else is there.

A search that wants something gets the kinds that could be it, and is led straight to whatever it names by number
or by a word of the thing's own. People, touched things and scattered things each have their own limit, so none can
crowd out another, and no limit applies to what is named.
"""

from libc.math cimport sqrt
from libc.stdint cimport uint16_t, uint32_t

from oldgrowth.entities.audience cimport Audience, Screen
from oldgrowth.entities.scope cimport Scope
from oldgrowth.graph.ideas cimport Path
from oldgrowth.rules.behaviour cimport Behaviour
from oldgrowth.state.state cimport Extra
from oldgrowth.state.table cimport PEOPLE, SCATTERED, THINGS, Sieve, Table

from oldgrowth import limits
from oldgrowth.entities.lexicon import lexicon_of
from oldgrowth.graph import retrievers, senses
from oldgrowth.state import state

# Keys of a search's memo.
ALSO = "also"  # given: the numbers of entities to which it must be led
WAS_CUT = "was cut"  # set: its limit `alike` left something out
HEAPS = "heaps"  # set by a glance: for the number of a thing, how many more just like it were left out

cdef uint16_t OWN_TRAITS = state.OWN_TRAITS, BY_NAME = state.OWN_STATE | state.GIVEN_NAME, TOUCHED = state.TOUCHED
cdef uint16_t GIVEN_NAME = state.GIVEN_NAME, BULKY = state.BULKY, PRESENT = state.READER | state.CONNECTED
cdef Py_ssize_t ALL = retrievers.ALL, MAX_TOUCHED = limits.MAX_NEARBY_TOUCHED, MAX_GLANCED = limits.MAX_GLANCED
cdef Py_ssize_t MAX_UNTOUCHED = limits.MAX_NEARBY_UNTOUCHED
cdef Screen NO_SCREEN = Screen()
cdef str LIFTED = senses.LIFTED

cdef enum:
    OTHER_KINDS = 3
    OTHER_KINDS_M = 100
    OTHER_THINGS = 12
    # Of a glance at more touched things than it can take in:
    NEAREST_GLANCED = 20
    GLANCES = 6
    COMMON = 4
    HEAP_M = 2
    MOST_COUNTED = 200


cdef Selection selection_for(Scope scope, Path path, retriever):
    cdef Selection selection = path.memo.get(Selection)
    if selection is not None and selection.retriever is retriever:
        return selection
    selection = path.memo[Selection] = Selection.__new__(Selection)
    scope.freshen()
    selection.scope, selection.retriever, selection.audience = scope, retriever, path.memo.get(Audience)
    selection.crowd, selection.alike, selection.beyond = retriever.crowd, retriever.alike, retriever.beyond
    selection.is_glance, selection.is_inward = retriever.glance, retriever.inward
    selection.kinds, selection.marks = scope.sieve(retriever), retriever.marks | OWN_TRAITS
    if selection.marks & TOUCHED or selection.beyond:
        selection.kinds, selection.marks = scope.bending_sieve, OWN_TRAITS
        selection.lead_to((retriever.number or selection.beyond,))
    elif words := retriever.words:
        if (named := lexicon_of(scope.state).going_by(words, scope.kind_words)) is None:
            selection.crowd = selection.alike = ALL
        else:
            selection.marks &= ~BY_NAME
            selection.lead_to(named)
    if also := path.memo.get(ALSO):
        selection.lead_to(also)
    return selection


cdef list merged(list hits, list more):
    if not (hits and more):
        return hits or more
    return list({*hits, *more})


cdef class Selection:
    cdef int lead_to(self, numbers) except -1:
        """`leads` has, for each holder, what it holds that is one of these or has one inside."""
        cdef Table table = self.scope.table
        for number in numbers:
            while table.kind(number) and (holder := table.holder(number)):
                if self.leads is None:
                    self.leads = {}
                self.leads.setdefault(holder, set()).add(number)
                number = holder
        return 0

    cdef bint is_past(self, Path path) noexcept:
        while self.beyond and path is not None:
            if path.target.number == self.beyond:
                return True
            path = path.before
        return False

    cdef list inside(self, holder, Path path, Behaviour behaviour):
        """The numbers of what has no coordinates, in order."""
        cdef Table table = self.scope.table
        cdef bint is_past = self.is_past(path)
        cdef list found
        if self.is_glance and self.kinds is None and path.length and behaviour.wears:
            # A look passes over what others have in their grip.
            return [held for held in table.inside(holder) if (<Extra>self.scope.extras[held]).spot == LIFTED]
        # Where things may be disguised, their kinds cannot say what they will answer to.
        cdef bint is_sieved = not (is_past or path.is_disguised or behaviour.may_disguise)
        cdef bytes kinds = self.kinds if is_sieved else None
        cdef Sieve sieve = table.sieve_of(kinds, self.marks)
        if not table.headcount(holder) and (table.load(holder) <= self.alike or not is_sieved):
            found = table.inside(holder, kinds, self.marks)
        else:
            hits = self.things(holder, None, 0, self.alike if is_sieved else ALL, &sieve)
            if len(hits) == self.alike:
                path.memo[WAS_CUT] = True
            found = [hit[1] for hit in hits + self.people(holder, None, 0, &sieve, path, NO_SCREEN)]
            found.sort()
        if self.is_glance and kinds is None and len(found) > MAX_GLANCED:
            if not (behaviour.wears or behaviour.may_disguise or path.is_disguised):
                found = self.thinned(found, path.memo.setdefault(HEAPS, {}))
        if self.leads is not None and (leads := self.leads.get(holder)):
            return sorted({*found, *[number for number in leads if table.point(number) is None]})
        return found

    cdef list thinned(self, list numbers, dict heaps):
        """Leaves a few of each heap of like things, and counts the rest."""
        cdef Scope scope = self.scope
        cdef list kept = [], alike
        cdef dict by_looks = {}
        cdef uint32_t number
        for number in numbers:
            if scope.table.at(number).flags & (OWN_TRAITS | GIVEN_NAME) or scope.table.load(number):
                kept.append(number)
            else:
                looks = scope.table.kind(number), scope.prose(number).label, (<Extra>scope.extras[number]).spot
                by_looks.setdefault(looks, []).append(number)
        for alike in by_looks.values():
            if len(alike) > OTHER_THINGS and not scope.behaviour(alike[0]).bends_searches:
                heaps[alike[0]] = len(alike) - OTHER_THINGS
                del alike[OTHER_THINGS:]
            kept += alike
        kept.sort()
        return kept

    cdef list near(self, holder, tuple point, double range_m, double margin_m, Path path, Screen screen):
        """The distances and numbers of what has its middle within the range and the margin, or is too large to say."""
        cdef Table table = self.scope.table
        cdef bytes kinds = None if self.is_past(path) else self.kinds
        cdef Sieve sieve = table.sieve_of(kinds, self.marks)
        cdef double radius_m = range_m + margin_m
        cdef list hits
        if self.is_glance and kinds is None:
            hits = self.sample(holder, point, radius_m, path)
        else:
            hits = self.things(holder, point, radius_m, min(self.alike, MAX_TOUCHED), &sieve)
            if len(hits) == self.alike:
                path.memo[WAS_CUT] = True
        hits += self.scattered(holder, point, radius_m, kinds)
        if table.headcount(holder):
            hits += self.people(holder, point, range_m if self.audience is not None else radius_m, &sieve, path, screen)
        if range_m > 0 and self.scope.state.bulkiest_m:
            sieve.needing = BULKY
            radius_m = range_m + self.scope.state.bulkiest_m
            hits = merged(hits, table.closest(holder, point, radius_m, MAX_TOUCHED, THINGS | PEOPLE, &sieve))
        if self.leads is not None and (leads := self.leads.get(holder)):
            hits = [hit for hit in hits if hit[1] not in leads]
            for number in leads:
                if (at := table.point(number)) is not None:
                    square = (at[0] - point[0]) ** 2 + (at[1] - point[1]) ** 2 + (at[2] - point[2]) ** 2
                    hits.append((sqrt(square), number))
        return hits

    cdef list things(self, holder, tuple point, double radius_m, Py_ssize_t most, Sieve* sieve):
        return self.scope.table.closest(holder, point, radius_m, most, THINGS, sieve)

    cdef list people(self, holder, tuple point, double range_m, Sieve* sieve, Path path, Screen screen):
        cdef Table table = self.scope.table
        cdef Sieve some = sieve[0]
        if self.audience is not None:
            return self.audience.gather(self.scope, holder, point, range_m, sieve, path, screen)
        if not self.is_glance:
            most = self.crowd if point is None else min(self.crowd, MAX_TOUCHED)
            return table.closest(holder, point, range_m, most, PEOPLE, sieve)
        some.needing = PRESENT
        cdef list present = table.closest(holder, point, range_m, self.crowd + 1, PEOPLE, &some)  # one is the looker
        some.needing, some.without = 0, PRESENT
        return present + table.closest(holder, point, range_m, self.crowd, PEOPLE, &some)

    cdef list sample(self, holder, tuple point, double radius_m, Path path):
        """All the touched things; or of very many, the nearest, the nearest few of each kind, and those with names."""
        cdef Table table = self.scope.table
        cdef Sieve sieve = table.sieve_of(None, 0)
        cdef list hits = table.closest(holder, point, radius_m, MAX_GLANCED, THINGS, &sieve)
        if len(hits) < MAX_GLANCED:
            return hits
        sieve.needing = GIVEN_NAME
        cdef set found = set(table.closest(holder, point, radius_m, MAX_GLANCED, THINGS, &sieve))
        cdef bytearray wanted = bytearray(b"\1" * len(self.scope.specimens))
        cdef bytes kinds
        del hits[NEAREST_GLANCED:]
        found.update(hits)
        for _ in range(GLANCES):
            met = [table.kind(hit[1]) for hit in hits]
            for kind in [kind for kind in set(met) if met.count(kind) >= COMMON] or met:
                wanted[kind] = 0
            kinds = bytes(wanted)
            sieve = table.sieve_of(kinds, 0)
            hits = table.closest(holder, point, radius_m, OTHER_THINGS, THINGS, &sieve)
            found.update(hits)
            if len(hits) < OTHER_THINGS:
                break
        hits = sorted(found)
        self.count_heaps(holder, hits, path)
        return hits

    cdef int count_heaps(self, holder, list hits, Path path) except -1:
        """Where the sample has several of a kind on one spot, it counts those that were left out."""
        cdef Table table = self.scope.table
        cdef dict by_kind = {}
        cdef list alike
        for _, number in hits:
            by_kind.setdefault(table.kind(number), []).append(number)
        for kind, alike in by_kind.items():
            if len(alike) < COMMON:
                continue
            x, y, _ = table.point(alike[0])
            points = [table.point(number) for number in alike]
            sampled = len([at for at in points if abs(at[0] - x) <= HEAP_M and abs(at[1] - y) <= HEAP_M])
            if sampled >= COMMON:
                kinds = bytes(kind) + b"\1" + bytes(len(self.scope.specimens) - kind - 1)
                area = max(0, x - HEAP_M), max(0, y - HEAP_M), x + HEAP_M, y + HEAP_M
                heap = table.within(holder, *area, MOST_COUNTED, True, kinds)
                path.memo.setdefault(HEAPS, {})[alike[0]] = (MOST_COUNTED if heap is None else len(heap)) - sampled
        return 0

    cdef list scattered(self, holder, tuple point, double radius_m, bytes kinds):
        """The nearest; and, lest a litter of one kind hide a forest or a dragon, the nearest few of other kinds."""
        cdef Table table = self.scope.table
        cdef Py_ssize_t most = MAX_UNTOUCHED
        cdef Sieve sieve = table.sieve_of(kinds, self.marks)
        cdef list hits = table.closest(holder, point, radius_m, most, SCATTERED, &sieve), found = hits
        if len(hits) < most:
            return hits
        cdef bytearray wanted = bytearray(kinds or b"\1" * len(self.scope.specimens))
        for _ in range(OTHER_KINDS):
            for _, number in hits:
                wanted[table.kind(number)] = 0
            # However thick they lie, this passes over a bounded number of those already met.
            radius_m, most = min(radius_m, OTHER_KINDS_M, 16 * max(1.0, hits[most - 1][0])), OTHER_THINGS
            kinds = bytes(wanted)
            sieve = table.sieve_of(kinds, self.marks)
            hits = table.closest(holder, point, radius_m, most, SCATTERED, &sieve)
            found = found + hits
            if len(hits) < most:
                break
        return found
