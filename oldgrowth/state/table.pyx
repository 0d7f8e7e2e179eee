"""The packed table: a 24-byte record for each entity, in pages indexed by its number.

Each holder has three indexes of what it holds: a list of the things with no coordinates, a quadtree of
the touched things that have some, and a quadtree of the untouched ones (scattered, and never changed
since). Keeping the last apart lets a search for people ignore a forest.

A search may bring a sieve: a byte for each kind, and marks. It passes a record whose kind is wanted, that
bears one of the marks, or that holds such a record.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from oldgrowth.state.mixing cimport mix
from oldgrowth.state.quadtree cimport LEVELS, PAGE_BITS, PAGE_SIZE, Grid, Quadtrees, Query, Record
from oldgrowth.state.scatter cimport sow

from array import array

cdef enum:
    PAGES = 524288  # 2**32 numbers
    KINDS = 65536
    COLUMNS = 5
    SIEVE_DEPTH = 8
    LATELY = 16384
    # Flags that a checkpoint keeps. The higher bits are marks, which their owners set again.
    IS_PLACED = 1
    IS_TOUCHED = 2
    HAS_HELD = 0x8000  # the table's own mark: without it, a record holds nothing
    # The three roots in a holder's block.
    INSIDE = 0
    TOUCHED_TREE = 1
    UNTOUCHED_TREE = 2

PAGE_ENTITIES = PAGE_SIZE

cdef struct Sowing:
    void* table
    uint32_t number
    uint32_t holder
    uint16_t kind
    uint32_t strays


cdef inline int root_of(Record* record) noexcept:
    if not record.flags & IS_PLACED:
        return INSIDE
    return TOUCHED_TREE if record.flags & IS_TOUCHED else UNTOUCHED_TREE


cdef inline void put32(uint8_t* out, uint32_t word) noexcept:
    out[0], out[1], out[2], out[3] = word & 255, (word >> 8) & 255, (word >> 16) & 255, word >> 24


cdef inline uint32_t get32(const uint8_t* data) noexcept:
    return data[0] | (data[1] << 8) | (data[2] << 16) | (<uint32_t>data[3] << 24)


cdef bint sift(void* context, uint32_t number) noexcept:
    return (<Table>(<Sieve*>context).table).passes(<Sieve*>context, number, 0)


cdef inline void let_others_run(uint32_t done) noexcept:
    """A long loop must not starve the thread that keeps the writer's lease."""
    if done & 0xFFFF == 0:
        with nogil:
            pass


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
        if not record.flags & IS_TOUCHED:
            self.kinds[record.kind].untouched += step
        self.page_info[number >> PAGE_BITS].dirty = 1

    cdef int enter(self, uint32_t number, Record* record) except -1:
        cdef uint32_t block = self.block_of(record.holder)
        cdef int root = root_of(record)
        if not block:
            block = self.blocks[record.holder] = self.new_block()
            if self.find(record.holder) != NULL:
                self.at(record.holder).flags |= HAS_HELD
        self.account(number, record, True)
        return self.insert(block + root, 0 if root == INSIDE else LEVELS, number)

    cdef int leave(self, uint32_t number, Record* record) except -1:
        cdef uint32_t block = self.block_of(record.holder)
        cdef int root = root_of(record)
        self.account(number, record, False)
        self.erase(block + root, 0 if root == INSIDE else LEVELS, number)
        if not (self.nodes[block].count or self.nodes[block + 1].count or self.nodes[block + 2].count):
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

    def define_kind(self, uint16_t kind, uint64_t salt):
        self.kinds[kind].salt = salt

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
        self.account(number, record, False)
        record.kind = kind
        self.account(number, record, True)

    def set_touched(self, uint32_t number, bint touched):
        cdef Record* record = self.need(number)
        self.leave(number, record)
        record.flags = (record.flags & ~IS_TOUCHED) | (IS_TOUCHED if touched else 0)
        self.enter(number, record)

    cpdef mark(self, uint32_t number, uint16_t marks, bint on):
        cdef Record* record = self.need(number)
        marks &= ~(IS_PLACED | IS_TOUCHED | HAS_HELD)
        record.flags = record.flags | marks if on else record.flags & ~marks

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
        return self.nodes[block].count + self.nodes[block + 1].count + self.nodes[block + 2].count

    cdef bint passes(self, Sieve* sieve, uint32_t number, int depth) noexcept:
        cdef Record* record = self.at(number)
        if sieve.kinds == NULL or record.flags & sieve.marks:
            return True
        if record.kind >= sieve.kind_count or sieve.kinds[record.kind]:
            return True
        cdef uint32_t block = self.block_of(number) if record.flags & HAS_HELD else 0
        if not block:
            return False
        if depth == SIEVE_DEPTH or self.nodes[block + 1].count or self.nodes[block + 2].count:
            return True
        cdef uint32_t held = self.nodes[block].link
        while held:
            if self.passes(sieve, held, depth + 1):
                return True
            held = self.at(held).next
        return False

    cdef Sieve sieve_of(self, bytes kinds, uint16_t marks) noexcept:
        if kinds is None:
            return Sieve(<void*>self, NULL, 0, 0)
        return Sieve(<void*>self, <const uint8_t*>PyBytes_AS_STRING(kinds), len(kinds), marks)

    cpdef list inside(self, uint32_t holder, bytes kinds=None, uint16_t marks=0):
        cdef uint32_t block = self.block_of(holder)
        cdef uint32_t held = self.nodes[block].link if block else 0
        cdef Sieve sieve = self.sieve_of(kinds, marks)
        cdef list found = []
        while held:
            if self.passes(&sieve, held, 0):
                found.append(held)
            held = self.at(held).next
        found.sort()
        return found

    def near(
        self, uint32_t holder, tuple point, double radius_m, Py_ssize_t limit, bint touched,
        bytes kinds=None, uint16_t marks=0,
    ):
        cdef uint32_t block = self.block_of(holder)
        cdef Sieve sieve = self.sieve_of(kinds, marks)
        cdef Py_ssize_t i
        if not block or not radius_m >= 0:
            return []
        if not touched and kinds is not None and not marks & IS_TOUCHED and not self.any_untouched(&sieve):
            return []
        radius_m = min(radius_m, 1 << (LEVELS + 1))
        x, y, z = point
        cdef Query query = Query(x, y, z, <int64_t>(radius_m * radius_m), limit, sift, &sieve)
        self.nearest(block + (TOUCHED_TREE if touched else UNTOUCHED_TREE), &query)
        return [(sqrt(self.hits[i].distance2), self.hits[i].number) for i in range(self.hit_count)]

    def within(
        self, uint32_t holder, int64_t west, int64_t south, int64_t east, int64_t north, Py_ssize_t limit,
        touched=None, bytes kinds=None, uint16_t marks=0,
    ):
        cdef uint32_t block = self.block_of(holder)
        cdef Sieve sieve = self.sieve_of(kinds, marks)
        cdef Query query = Query(0, 0, 0, 0, limit, sift, &sieve)
        cdef Grid grid = Grid(west, south, east, north, 1, 1)
        cdef list found = []
        if block and touched is not False:
            self.collect(block + TOUCHED_TREE, LEVELS, 0, 0, &grid, &query, found)
        if block and touched is not True and (kinds is None or self.any_untouched(&sieve)):
            self.collect(block + UNTOUCHED_TREE, LEVELS, 0, 0, &grid, &query, found)
        found.sort()
        return found if len(found) <= limit else None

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
        return found.tolist()

    cdef bint any_untouched(self, Sieve* sieve) noexcept:
        cdef Py_ssize_t kind
        for kind in range(min(sieve.kind_count, KINDS)):
            if sieve.kinds[kind] and self.kinds[kind].untouched:
                return True
        return False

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
