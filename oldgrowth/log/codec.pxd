cimport cython

cdef Py_ssize_t _FORMAT, _TIME, _CHANGES, _WORDS, _FIELDS, _CHANGE_FIELDS
cdef list _NO_WORDS


@cython.locals(fields=list, changes=list, index=Py_ssize_t)
cpdef decode(body, words=*)
