from libc.stdint cimport uint64_t


cdef inline uint64_t mix(uint64_t value) noexcept:
    # The SplitMix64 finaliser. Digests and scatters are built on it, so it is part of the stored format.
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL
    return value ^ (value >> 31)
