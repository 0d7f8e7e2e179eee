cpdef object freeze(object value)
cpdef object refreeze(object value)
cpdef bint same(object a, object b) except -1
