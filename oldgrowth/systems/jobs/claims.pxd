from oldgrowth.entities.index cimport Index


cpdef bint is_taken(Index index, number, by_other_than) except -1
