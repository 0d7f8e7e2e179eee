from oldgrowth.entities.entity cimport Entity
from oldgrowth.state.state cimport State


cpdef list solids_in(Entity zone, tuple area, tuple point)
cpdef list bulky_in(State state, zone, area)
