from libc.stdint cimport uint32_t, uint64_t

ctypedef int (*Drop)(void* context, uint32_t x, uint32_t y) except -1

cdef int sow(uint64_t seed, uint64_t count, tuple area, Drop drop, void* context) except -1
