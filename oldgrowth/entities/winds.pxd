from libc.stdlib cimport labs

cdef enum:
    NO_WIND = -1


cdef inline int wind_of(long east, long north) noexcept:
    """As `compass.bearing`, but counted clockwise from north."""
    if 29 * labs(east) <= 12 * labs(north):
        return NO_WIND if not north else 0 if north > 0 else 4
    if 29 * labs(north) <= 12 * labs(east):
        return 2 if east > 0 else 6
    return (1 if north > 0 else 3) if east > 0 else (7 if north > 0 else 5)
