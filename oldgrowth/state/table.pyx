"""The packed table: a 24-byte record for each entity, in pages indexed by its number.

Each holder has four indexes of what it holds: the things with no coordinates, the touched things that have some, the
untouched ones (scattered, and never changed since), and the people. Keeping them apart lets a search give each
its own limit, so that neither a forest nor a crowd can hide anything else.

A search may bring a sieve: a byte for each kind, and marks. It passes a record whose kind is wanted, that
bears one of the marks, or that holds such a record.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from oldgrowth.state.mixing cimport mix
from oldgrowth.state.quadtree cimport (
    LEVELS, NO_LIMIT, PAGE_BITS, PAGE_SIZE, Grid, Quadtrees, Query, Record, Tags, joined
)
from oldgrowth.state.scatter cimport sow

from array import array

cdef enum:
    PAGES = 524288  # 2**32 numbers
    KINDS = 65536
    COLUMNS = 5
    SIEVE_DEPTH = 8
    LATELY = 16384
    HAS_HELD = 0x8000  # the table's own mark: without it, a record holds nothing
    KIND_TAGS = 112  # the other 16 tags are the flags
    ROOTS = 4

PAGE_ENTITIES = PAGE_SIZE

cdef struct Sowing:
    void* table
    uint32_t number
    uint32_t holder
    uint16_t kind
    uint32_t strays


cdef inline void put32(uint8_t* out, uint32_t word) noexcept:
    out[0], out[1], out[2], out[3] = word & 255, (word >> 8) & 255, (word >> 16) & 255, word >> 24


cdef inline uint32_t get32(const uint8_t* data) noexcept:
    return data[0] | (data[1] << 8) | (data[2] << 16) | (<uint32_t>data[3] << 24)


cdef bint sift(void* context, uint32_t number) noexcept:
    cdef Sieve* sieve = <Sieve*>context
    cdef uint16_t flags = (<Table>sieve.table).at(number).flags
    if (flags & IS_PLACED != 0) != sieve.is_placed or flags & sieve.without:
        return False
    return (not sieve.needing or flags & sieve.needing) and (<Table>sieve.table).passes(sieve, number)


cdef bint sift_held(void* context, uint32_t number) noexcept:
    return (<Table>(<Sieve*>context).table).passes(<Sieve*>context, number)


cdef inline void let_others_run(uint32_t done) noexcept:
    """A long loop must not starve the thread that keeps the writer's lease."""
    if done & 0xFFFF == 0:
        with nogil:
            pass


cdef inline Tags kind_tag(Py_ssize_t kind) noexcept:
    kind %= KIND_TAGS
    return Tags(<uint64_t>1 << kind, 0) if kind < 64 else Tags(0, <uint64_t>1 << (kind - 64))


cdef inline Tags flag_tags(uint16_t flags) noexcept:
    return Tags(0, <uint64_t>flags << (KIND_TAGS - 64))


cdef inline int level_of(int root) noexcept:
    return 0 if root == INSIDE else LEVELS


cdef inline Query query_for(Sieve* sieve, Py_ssize_t limit) noexcept:
    return Query(0, 0, 0, 0, limit, flag_tags(sieve.needing) if sieve.needing else sieve.tags, sift, sieve)


cdef int plant(void* context, uint32_t x, uint32_t y) except -1:
    cdef Sowing* s = <Sowing*>context
    let_others_run(s.number)
    s.number += 1
    return (<Table>s.table).put(s.number - 1, Record(x, y, s.holder, 0, 0, s.kind, s.kind, IS_PLACED))


cdef int survey(void* context, uint32_t x, uint32_t y) except -1:
    cdef Sowing* s = <Sowing*>context
    let_others_run(s.number)
    cdef Record* r = (<Table>s.table).find(s.number)
    s.number += 1
    if r == NULL or r.kind != s.kind or r.holder != s.holder or not r.flags & IS_PLACED:
        s.strays += 1
    elif r.x != x or r.y != y or r.z:
        s.strays += 1
    return 0


@cython.final
cdef class Table(Quadtrees):
    def __cinit__(self):
        # The system gives zeroed memory a page at a time, so the unused parts of these cost nothing.
        self.pages = <Record**>calloc(PAGES, sizeof(Record*))
        self.page_info = <PageInfo*>calloc(PAGES, sizeof(PageInfo))
        self.kinds = <KindInfo*>calloc(KINDS, sizeof(KindInfo))
        self.lately = <Lately*>calloc(LATELY, sizeof(Lately))
        if self.pages == NULL or self.page_info == NULL or self.kinds == NULL or self.lately == NULL:
            raise MemoryError()
        self.blocks = {}

    def __dealloc__(self):
        cdef uint32_t page
        for page in range(self.page_end):
            free(self.pages[page])
        free(self.pages)
        free(self.page_info)
        free(self.kinds)
        free(self.lately)

    def __len__(self):
        return self.size

    cdef Record* find(self, uint32_t number) noexcept:
        if self.pages[number >> PAGE_BITS] == NULL or self.at(number).kind == 0:
            return NULL
        return self.at(number)

    cdef Record* need(self, uint32_t number) except NULL:
        cdef Record* record = self.find(number)
        if record == NULL:
            raise KeyError(number)
        return record

    cdef uint32_t block_of(self, uint32_t holder) noexcept:
        cdef Lately* known = &self.lately[holder % LATELY]
        if known.holder != holder or not known.block:
            known.holder, known.block = holder, self.blocks.get(holder, 0)
        return known.block

    cdef void account(self, uint32_t number, Record* record, bint adding) noexcept:
        """Adds a record to the digest and the counts, or takes it out of them."""
        cdef uint64_t who = number | (<uint64_t>record.holder << 32)
        cdef uint64_t where = record.x | (<uint64_t>record.y << 20) | (<uint64_t>record.z << 40)
        where |= <uint64_t>(record.flags & IS_PLACED) << 56
        cdef uint64_t kind = self.kinds[record.kind].salt, born = self.kinds[record.born].salt
        cdef uint64_t low = mix(mix(mix(who ^ kind) ^ where) ^ born)
        cdef uint64_t high = mix(mix(mix(where ^ born) ^ who) ^ kind)
        cdef int step = 1 if adding else -1
        if adding:
            self.sum_low += low
            self.sum_high += high + (self.sum_low < low)
        else:
            self.sum_high -= high + (self.sum_low < low)
            self.sum_low -= low
        self.kinds[record.kind].count += step
        self.page_info[number >> PAGE_BITS].dirty = 1

    cdef int root_of(self, Record* record) noexcept:
        if record.flags & IS_TOUCHED and self.kinds[record.kind].is_person:
            return PEOPLE_TREE
        if not record.flags & IS_PLACED:
            return INSIDE
        return TOUCHED_TREE if record.flags & IS_TOUCHED else UNTOUCHED_TREE

    cdef Tags held_tags(self, uint32_t block) noexcept:
        cdef Tags tags = Tags(0, 0)
        cdef int root
        for root in range(ROOTS if block else 0):
            tags = joined(tags, self.nodes[block + root].tags)
        return tags

    cdef Tags tags_of(self, uint32_t number) noexcept:
        """Its kind and its marks, and those of all that it holds."""
        cdef Record* record = self.at(number)
        cdef Tags tags = joined(kind_tag(record.kind), flag_tags(record.flags))
        return joined(tags, self.held_tags(self.block_of(number))) if record.flags & HAS_HELD else tags

    cdef void spread(self, uint32_t number, Tags tags) noexcept:
        """Gives a record's new tags to the nodes above it, and so on out through its holders."""
        cdef Record* record
        cdef uint32_t block
        cdef Tags had
        while (record := self.find(number)) != NULL:
            block = self.block_of(record.holder)
            had = self.held_tags(block)
            self.add_tags(block + self.root_of(record), level_of(self.root_of(record)), number, tags)
            if not (tags.low & ~had.low or tags.high & ~had.high):
                return
            number = record.holder

    cdef int enter(self, uint32_t number, Record* record) except -1:
        cdef uint32_t block = self.block_of(record.holder)
        cdef int root = self.root_of(record)
        if not block:
            block = self.blocks[record.holder] = self.new_block()
            if self.find(record.holder) != NULL:
                self.at(record.holder).flags |= HAS_HELD
        self.account(number, record, True)
        cdef Tags tags = self.tags_of(number), had = self.nodes[block + root].tags
        self.insert(block + root, level_of(root), number, tags)
        if tags.low & ~had.low or tags.high & ~had.high:
            self.spread(record.holder, tags)
        return 0

    cdef int leave(self, uint32_t number, Record* record) except -1:
        cdef uint32_t block = self.block_of(record.holder)
        cdef int root = self.root_of(record)
        self.account(number, record, False)
        self.erase(block + root, level_of(root), number)
        if not self.nodes[block + root].count and not self.load(record.holder):
            self.drop_block(block)
            del self.blocks[record.holder]
            self.lately[record.holder % LATELY].block = 0
        return 0

    cdef int put(self, uint32_t number, Record record) except -1:
        cdef uint32_t page = number >> PAGE_BITS
        if number == 0 or record.kind == 0 or self.find(number) != NULL:
            raise ValueError(f"entity {number} cannot be added")
        if self.pages[page] == NULL:
            self.pages[page] = <Record*>calloc(PAGE_SIZE, sizeof(Record))
            if self.pages[page] == NULL:
                raise MemoryError()
            self.page_end = max(self.page_end, page + 1)
        if record.flags & IS_TOUCHED and number in self.blocks:  # what it holds was loaded before it
            record.flags |= HAS_HELD
        self.at(number)[0] = record
        self.page_info[page].count += 1
        self.size += 1
        return self.enter(number, self.at(number))

    cdef Record located(self, Record record, uint32_t holder, tuple point) except *:
        record.holder = holder
        if point is None:
            record.x = record.y = record.z = 0
            record.flags &= ~IS_PLACED
        else:
            record.x, record.y, record.z = point
            record.flags |= IS_PLACED
            if (record.x | record.y) >> LEVELS:
                raise ValueError(f"{point} is outside the world")
        return record

    def define_kind(self, uint16_t kind, uint64_t salt, bint is_person=False):
        self.kinds[kind].salt, self.kinds[kind].is_person = salt, is_person
        self.kind_end = max(self.kind_end, kind + 1)

    def add(self, uint32_t number, uint16_t kind, uint16_t born, uint32_t holder, tuple point):
        self.put(number, self.located(Record(0, 0, 0, 0, 0, kind, born, IS_TOUCHED), holder, point))

    cpdef remove(self, uint32_t number):
        cdef Record* record = self.need(number)
        cdef uint32_t page = number >> PAGE_BITS
        self.leave(number, record)
        record[0] = Record(0, 0, 0, 0, 0, 0, 0, 0)
        self.size -= 1
        self.page_info[page].count -= 1
        if self.page_info[page].count == 0:
            free(self.pages[page])
            self.pages[page] = NULL

    cpdef move(self, uint32_t number, uint32_t holder, tuple point):
        cdef Record* record = self.need(number)
        cdef Record moved = self.located(record[0], holder, point)
        self.leave(number, record)
        record[0] = moved
        self.enter(number, record)

    def set_kind(self, uint32_t number, uint16_t kind):
        cdef Record* record = self.need(number)
        if kind == 0:
            raise ValueError("0 is not a kind")
        self.leave(number, record)
        record.kind = kind
        self.enter(number, record)

    def set_touched(self, uint32_t number, bint touched):
        cdef Record* record = self.need(number)
        self.leave(number, record)
        record.flags = (record.flags & ~IS_TOUCHED) | (IS_TOUCHED if touched else 0)
        self.enter(number, record)

    cpdef set_marks(self, uint32_t number, uint16_t which, uint16_t marks):
        cdef Record* record = self.need(number)
        which &= ~(IS_PLACED | IS_TOUCHED | HAS_HELD)
        cdef uint16_t gained = marks & which & ~record.flags
        record.flags = (record.flags & ~which) | (marks & which)
        if gained:
            self.spread(number, flag_tags(gained))

    cpdef bint is_person(self, uint32_t number) noexcept:
        return self.kinds[self.kind(number)].is_person

    def scatter(self, uint32_t first, uint32_t count, uint16_t kind, uint32_t holder, area, uint64_t seed):
        cdef Sowing sowing = Sowing(<void*>self, first, holder, kind, 0)
        sow(seed, count, tuple(area), plant, &sowing)

    def strays(self, uint32_t first, uint32_t count, uint16_t kind, uint32_t holder, area, uint64_t seed):
        cdef Sowing sowing = Sowing(<void*>self, first, holder, kind, 0)
        sow(seed, count, tuple(area), survey, &sowing)
        return sowing.strays

    def remove_range(self, uint32_t first, uint32_t count):
        cdef uint32_t i
        for i in range(count):
            let_others_run(i)
            self.remove(first + i)

    cpdef uint16_t kind(self, uint32_t number) noexcept:
        cdef Record* record = self.find(number)
        return 0 if record == NULL else record.kind

    def born(self, uint32_t number):
        return self.need(number).born

    cpdef holder(self, uint32_t number):
        return self.need(number).holder

    cpdef tuple point(self, uint32_t number):
        cdef Record* record = self.need(number)
        return (record.x, record.y, record.z) if record.flags & IS_PLACED else None

    def count(self, uint16_t kind):
        return self.kinds[kind].count

    cpdef uint32_t load(self, uint32_t holder) noexcept:
        cdef uint32_t block = self.block_of(holder)
        if not block:
            return 0
        cdef uint32_t count = 0
        cdef int root
        for root in range(ROOTS):
            count += self.nodes[block + root].count
        return count

    cdef Py_ssize_t headcount(self, uint32_t holder) noexcept:
        cdef uint32_t block = self.block_of(holder)
        return self.nodes[block + PEOPLE_TREE].count if block else 0

    cdef bint passes(self, Sieve* sieve, uint32_t number) noexcept:
        cdef Record* record = self.at(number)
        if sieve.kinds == NULL or record.flags & sieve.marks:
            return True
        return record.kind >= sieve.kind_count or sieve.kinds[record.kind] or self.holds_any(sieve, number)

    cdef bint holds_any(self, Sieve* sieve, uint32_t number) noexcept:
        cdef uint32_t block = self.block_of(number) if self.at(number).flags & HAS_HELD else 0
        if not block:
            return False
        if sieve.depth == SIEVE_DEPTH:
            return True
        cdef Query query = Query(0, 0, 0, 0, 0, sieve.tags, sift_held, sieve)
        cdef int root = 0
        sieve.depth += 1
        while root < ROOTS and not self.any_accepted(block + root, &query):
            root += 1
        sieve.depth -= 1
        return root < ROOTS

    cdef Sieve sieve_of(self, bytes kinds, uint16_t marks) noexcept:
        """It points into `kinds`, which must outlive it."""
        if kinds is None:
            return Sieve(<void*>self, NULL, 0, 0, 0, 0, False, Tags(~<uint64_t>0, ~<uint64_t>0), 0)
        cdef const uint8_t* wanted = <const uint8_t*>PyBytes_AS_STRING(kinds)
        cdef Py_ssize_t kind, count = len(kinds)
        cdef Tags tags = flag_tags(marks)
        for kind in range(1, self.kind_end):
            if wanted[kind] if kind < count else self.kinds[kind].count:
                tags = joined(tags, kind_tag(kind))
        return Sieve(<void*>self, wanted, count, marks, 0, 0, False, tags, 0)

    cdef int find_near(
        self, uint32_t holder, tuple point, double radius_m, Py_ssize_t limit, int among, Sieve* sieve
    ) except -1:
        """Leaves in `hits` the nearest to a point, unsorted; or with no point, the first that have no coordinates."""
        cdef uint32_t block = self.block_of(holder)
        cdef Query query = query_for(sieve, limit)
        cdef int root
        self.hit_count, sieve.is_placed = 0, point is not None
        if not (block and limit and radius_m >= 0):
            return 0
        if point is None:
            among &= PEOPLE | (1 << INSIDE)
        else:
            radius_m, among = min(radius_m, 1 << (LEVELS + 1)), among & ~(1 << INSIDE)
            query.x, query.y, query.z = point
            query.radius2 = <int64_t>(radius_m * radius_m)
        for root in range(ROOTS):
            if among >> root & 1:
                self.visit(block + root, level_of(root), 0, 0, 0, &query)
        return 0

    cdef list closest(self, uint32_t holder, tuple point, double radius_m, Py_ssize_t limit, int among, Sieve* sieve):
        """As `near`."""
        cdef Py_ssize_t i
        self.find_near(holder, point, radius_m, limit, among, sieve)
        self.sort_hits()
        return [(sqrt(self.hits[i].distance2), self.hits[i].number) for i in range(self.hit_count)]

    cpdef list inside(self, uint32_t holder, bytes kinds=None, uint16_t marks=0):
        cdef Sieve sieve = self.sieve_of(kinds, marks)
        cdef Py_ssize_t i
        self.find_near(holder, None, 0, NO_LIMIT, THINGS | PEOPLE, &sieve)
        cdef list found = [self.hits[i].number for i in range(self.hit_count)]
        found.sort()
        return found

    def near(
        self, uint32_t holder, tuple point not None, double radius_m, Py_ssize_t limit, bint touched,
        bytes kinds=None, uint16_t marks=0,
    ):
        cdef Sieve sieve = self.sieve_of(kinds, marks)
        return self.closest(holder, point, radius_m, max(limit, 0), THINGS | PEOPLE if touched else SCATTERED, &sieve)

    def within(
        self, uint32_t holder, int64_t west, int64_t south, int64_t east, int64_t north, Py_ssize_t limit,
        touched=None, bytes kinds=None, uint16_t marks=0,
    ):
        cdef uint32_t block = self.block_of(holder)
        cdef Sieve sieve = self.sieve_of(kinds, marks)
        cdef Query query = query_for(&sieve, limit)
        cdef Grid grid = Grid(west, south, east, north, 1, 1)
        cdef list found = []
        sieve.is_placed = True
        if block and touched is not False:
            self.collect(block + TOUCHED_TREE, LEVELS, 0, 0, &grid, &query, found)
            self.collect(block + PEOPLE_TREE, LEVELS, 0, 0, &grid, &query, found)
        if block and touched is not True:
            self.collect(block + UNTOUCHED_TREE, LEVELS, 0, 0, &grid, &query, found)
        found.sort()
        return found if len(found) <= limit else None

    def count_people(self, uint32_t holder, tuple point, int64_t radius_m, Py_ssize_t limit, uint16_t needing,
                     uint16_t without=0):
        cdef Sieve sieve = self.sieve_of(None, 0)
        sieve.needing, sieve.without = needing, without
        self.find_near(holder, point, radius_m, limit, PEOPLE, &sieve)
        return self.hit_count

    def density(self, uint32_t holder, int64_t west, int64_t south, int64_t step_m, int64_t columns, int64_t rows):
        if min(step_m, columns, rows) < 1:
            raise ValueError("a grid needs at least one cell")
        found = array("I", bytes(4 * columns * rows))
        cdef uint32_t[::1] counts = found
        cdef uint32_t block = self.block_of(holder)
        cdef Grid grid = Grid(west, south, west + columns * step_m - 1, south + rows * step_m - 1, step_m, columns)
        if block:
            self.tally(block + TOUCHED_TREE, LEVELS, 0, 0, &grid, &counts[0])
            self.tally(block + UNTOUCHED_TREE, LEVELS, 0, 0, &grid, &counts[0])
            self.tally(block + PEOPLE_TREE, LEVELS, 0, 0, &grid, &counts[0])
        return found.tolist()

    def digest(self):
        return (<object>self.sum_high << 64) | self.sum_low

    def used_pages(self):
        return [page for page in range(self.page_end) if self.pages[page] != NULL]

    def take_dirty_pages(self):
        cdef uint32_t page
        dirty = [page for page in range(self.page_end) if self.page_info[page].dirty]
        for page in dirty:
            self.page_info[page].dirty = 0
        return dirty

    def numbers(self, uint32_t page, bytes kinds=None, bint only_touched=False):
        cdef list found = []
        cdef int i
        cdef Record* record
        if page >= self.page_end or self.pages[page] == NULL:
            return found
        for i in range(PAGE_SIZE):
            record = &self.pages[page][i]
            if record.kind == 0 or (only_touched and not record.flags & IS_TOUCHED):
                continue
            if kinds is None or kinds[record.kind]:
                found.append((page << PAGE_BITS) | i)
        return found

    def dump_page(self, uint32_t page):
        cdef Py_ssize_t rows = PAGE_SIZE, i
        if page >= self.page_end or self.pages[page] == NULL:
            return b""
        cdef Record* records = self.pages[page]
        while records[rows - 1].kind == 0:
            rows -= 1
        cdef bytes data = PyBytes_FromStringAndSize(NULL, rows * COLUMNS * 4)
        cdef uint8_t* out = <uint8_t*>PyBytes_AS_STRING(data)
        cdef Record r
        for i in range(rows):
            r = records[i]
            put32(out + 4 * i, r.x)
            put32(out + 4 * (rows + i), r.y)
            put32(out + 4 * (2 * rows + i), r.holder)
            put32(out + 4 * (3 * rows + i), r.kind | (<uint32_t>r.born << 16))
            put32(out + 4 * (4 * rows + i), r.z | (<uint32_t>(r.flags & (IS_PLACED | IS_TOUCHED)) << 16))
        return data

    def load_page(self, uint32_t page, bytes data):
        cdef Py_ssize_t rows = len(data) // (COLUMNS * 4), i
        cdef const uint8_t* source = <const uint8_t*>PyBytes_AS_STRING(data)
        cdef uint32_t kinds, rest
        cdef Record r
        if page >= PAGES or rows > PAGE_SIZE or rows * COLUMNS * 4 != len(data):
            raise ValueError(f"page {page} has the wrong size")
        for i in range(rows):
            kinds, rest = get32(source + 4 * (3 * rows + i)), get32(source + 4 * (4 * rows + i))
            r.x, r.y = get32(source + 4 * i), get32(source + 4 * (rows + i))
            r.holder, r.next = get32(source + 4 * (2 * rows + i)), 0
            r.kind, r.born = kinds & 0xFFFF, kinds >> 16
            r.z, r.flags = rest & 0xFFFF, (rest >> 16) & (IS_PLACED | IS_TOUCHED)
            if (r.x | r.y) >> LEVELS:
                raise ValueError(f"page {page} holds a point outside the world")
            if r.kind:
                self.put((page << PAGE_BITS) | i, r)
