from libc.stdint cimport int64_t, uint16_t, uint32_t, uint64_t

cdef enum:
    PAGE_BITS = 13
    PAGE_SIZE = 8192
    LEVELS = 20
    NO_LIMIT = -1

cdef struct Record:
    uint32_t x
    uint32_t y
    uint32_t holder
    uint32_t next  # the next record in the same bucket
    uint16_t z
    uint16_t kind  # 0: no such entity
    uint16_t born  # the kind that it was created as, which its name keeps
    uint16_t flags

cdef struct Tags:  # a bit for each kind, which some share, and one for each mark
    uint64_t low
    uint64_t high

cdef struct Node:
    uint32_t link  # a branch: the first of its four children; a bucket: its first record
    uint32_t count
    uint32_t is_branch
    Tags tags  # of all that is under it, and perhaps of some that has left

cdef struct Hit:
    int64_t distance2
    uint32_t number

ctypedef bint (*Accept)(void* context, uint32_t number) noexcept

cdef struct Query:
    int64_t x
    int64_t y
    int64_t z
    int64_t radius2
    Py_ssize_t limit  # NO_LIMIT: all are kept, in no order
    Tags wanted  # a record with none of these would not be accepted
    Accept accept
    void* context

cdef struct Grid:
    int64_t west
    int64_t south
    int64_t east
    int64_t north
    int64_t step
    int64_t columns


cdef inline Tags joined(Tags a, Tags b) noexcept:
    return Tags(a.low | b.low, a.high | b.high)


cdef inline bint overlap(Tags a, Tags b) noexcept:
    return ((a.low & b.low) | (a.high & b.high)) != 0


cdef class Quadtrees:
    cdef Record** pages
    cdef Node* nodes
    cdef uint32_t node_count, node_capacity, free_block
    cdef Hit* hits
    cdef Py_ssize_t hit_count, hit_capacity

    cdef inline Record* at(self, uint32_t number) noexcept:
        return &self.pages[number >> PAGE_BITS][number & (PAGE_SIZE - 1)]

    cdef Tags tags_of(self, uint32_t number) noexcept
    cdef uint32_t new_block(self) except 0
    cdef void drop_block(self, uint32_t block) noexcept
    cdef int insert(self, uint32_t root, int level, uint32_t number, Tags tags) except -1
    cdef void add_tags(self, uint32_t root, int level, uint32_t number, Tags tags) noexcept
    cdef void retag(self, uint32_t node) noexcept
    cdef void erase(self, uint32_t root, int level, uint32_t number) noexcept
    cdef int _split(self, uint32_t node, int level) except -1
    cdef void _gather(self, uint32_t node, uint32_t* head) noexcept
    cdef int visit(self, uint32_t node, int level, int64_t x0, int64_t y0, uint32_t first, Query* query) except -1
    cdef void sort_hits(self) noexcept
    cdef int _offer(self, Hit hit, Py_ssize_t limit) except -1
    cdef void _sift_down(self, Hit hit, Py_ssize_t size) noexcept
    cdef bint any_accepted(self, uint32_t node, Query* query) noexcept
    cdef int collect(
        self, uint32_t node, int level, int64_t x0, int64_t y0, Grid* grid, Query* query, list found
    ) except -1
    cdef void tally(self, uint32_t node, int level, int64_t x0, int64_t y0, Grid* grid, uint32_t* counts) noexcept
