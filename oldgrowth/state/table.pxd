cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from oldgrowth.state.quadtree cimport Quadtrees, Record

cdef struct KindInfo:
    uint64_t salt
    uint32_t count
    uint32_t untouched

cdef struct PageInfo:
    uint16_t count
    uint16_t dirty

cdef struct Lately:
    uint32_t holder
    uint32_t block  # 0: not known

cdef struct Sieve:
    void* table
    const uint8_t* kinds
    Py_ssize_t kind_count
    uint16_t marks


@cython.final
cdef class Table(Quadtrees):
    cdef KindInfo* kinds
    cdef PageInfo* page_info
    cdef uint32_t page_end
    cdef dict blocks  # by holder: the first of its three roots
    cdef Lately* lately  # those of `blocks` that were lately wanted, by the low bits of the holder
    cdef Py_ssize_t size
    cdef uint64_t sum_low, sum_high

    cdef Record* find(self, uint32_t number) noexcept
    cdef Record* need(self, uint32_t number) except NULL
    cdef uint32_t block_of(self, uint32_t holder) noexcept
    cdef void account(self, uint32_t number, Record* record, bint adding) noexcept
    cdef int enter(self, uint32_t number, Record* record) except -1
    cdef int leave(self, uint32_t number, Record* record) except -1
    cdef int put(self, uint32_t number, Record record) except -1
    cdef Record located(self, Record record, uint32_t holder, tuple point) except *
    cdef bint passes(self, Sieve* sieve, uint32_t number, int depth) noexcept
    cdef Sieve sieve_of(self, bytes kinds, uint16_t marks) noexcept
    cdef bint any_untouched(self, Sieve* sieve) noexcept

    cpdef remove(self, uint32_t number)
    cpdef move(self, uint32_t number, uint32_t holder, tuple point)
    cpdef mark(self, uint32_t number, uint16_t marks, bint on)
    cpdef uint16_t kind(self, uint32_t number) noexcept
    cpdef holder(self, uint32_t number)
    cpdef tuple point(self, uint32_t number)
    cpdef uint32_t load(self, uint32_t holder) noexcept
    cpdef list inside(self, uint32_t holder, bytes kinds=*, uint16_t marks=*)
