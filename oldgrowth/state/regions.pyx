"""A region quadtree: a small number for every square metre of the world. regions.pyi describes its members.

A node is a leaf, which is one value over its whole square, or a branch of four. Branches never change, and
equal ones are stored once. So the long edge of a rectangle, which is the same few squares over and over, costs a
few nodes a level whatever its length; and since four equal leaves are always one leaf, the same picture has the
same shape and the same digest, in whatever order it was painted.
"""

from libc.stdlib cimport calloc, free, realloc

from oldgrowth.state.mixing cimport mix

import sys
from array import array

cdef uint32_t LEAF = 0x80000000U


cdef inline Box within(Box box, int64_t x0, int64_t y0, int64_t size) noexcept:
    """The part of a box in a square, measured from that square's corner."""
    return Box(
        max(box.west - x0, 0), max(box.south - y0, 0), min(box.east - x0, size - 1), min(box.north - y0, size - 1)
    )


cdef inline bint is_empty(Box box) noexcept:
    return box.west > box.east or box.south > box.north


cdef list joined(list first, list second, int64_t seam, int axis):
    """Two lists of patches, with those that meet edge to edge at the seam made one."""
    cdef dict ends = {}
    cdef list found = []
    for patch in first:
        if patch[axis + 2] == seam - 1:
            ends[patch[1 - axis], patch[3 - axis], patch[4]] = patch
        else:
            found.append(patch)
    for patch in second:
        other = ends.pop((patch[1 - axis], patch[3 - axis], patch[4]), None) if patch[axis] == seam else None
        found.append(patch if other is None else (other[0], other[1], patch[2], patch[3], patch[4]))
    found.extend(ends.values())
    return found


cdef class Regions:
    def __cinit__(self):
        self.root, self.count = LEAF, 1  # branch 0 means "none"

    def __dealloc__(self):
        free(self.branches)
        free(self.slots)

    def __len__(self):
        return self.count - 1

    def __bool__(self):
        return self.root != LEAF

    cdef uint32_t child_of(self, uint32_t node, int index) noexcept:
        return node if node & LEAF else self.branches[node].child[index]

    cdef uint32_t values_of(self, uint32_t node) noexcept:
        return 1U << min(node ^ LEAF, 31U) if node & LEAF else self.branches[node].values

    cdef uint32_t value_at(self, int64_t x, int64_t y) noexcept:
        cdef uint32_t node = self.root
        cdef int level = TOP
        while not node & LEAF:
            level -= 1
            node = self.branches[node].child[((x >> level) & 1) | (((y >> level) & 1) << 1)]
        return node ^ LEAF

    cdef bint has_any(self, uint32_t node, int level, int64_t x0, int64_t y0, Box* box, uint32_t values) noexcept:
        """Whether one of the values is within a box, under a node whose square has this corner."""
        cdef int64_t size = <int64_t>1 << level, half = size >> 1
        cdef int i
        if x0 > box.east or y0 > box.north or x0 + size <= box.west or y0 + size <= box.south:
            return False
        if node & LEAF or not self.values_of(node) & values:
            return self.values_of(node) & values != 0
        for i in range(4):
            if self.has_any(self.child_of(node, i), level - 1, x0 + half * (i & 1), y0 + half * (i >> 1), box, values):
                return True
        return False

    cdef int clear_level(self, int64_t x, int64_t y, uint32_t values) noexcept:
        """The level of the largest square round a point that has none of the values; -1 if the point has one."""
        cdef uint32_t node = self.root
        cdef int level = TOP
        while self.values_of(node) & values:
            if node & LEAF:
                return -1
            level -= 1
            node = self.branches[node].child[((x >> level) & 1) | (((y >> level) & 1) << 1)]
        return level

    cdef uint32_t* slot_for(self, uint32_t* child) noexcept:
        cdef uint64_t at = mix(mix(child[0] | <uint64_t>child[1] << 32) ^ (child[2] | <uint64_t>child[3] << 32))
        cdef uint32_t* slot
        cdef uint32_t* has
        while True:
            slot = &self.slots[at & (2 * self.capacity - 1)]
            has = self.branches[slot[0]].child
            if not slot[0] or (has[0] == child[0] and has[1] == child[1] and has[2] == child[2] and has[3] == child[3]):
                return slot
            at += 1

    cdef int grow(self) except -1:
        cdef uint32_t capacity = max(64U, 2 * self.capacity), node
        cdef Branch* grown = <Branch*>realloc(self.branches, capacity * sizeof(Branch))
        if grown == NULL:
            raise MemoryError()
        self.branches = grown
        cdef uint32_t* slots = <uint32_t*>calloc(2 * capacity, sizeof(uint32_t))
        if slots == NULL:
            raise MemoryError()
        free(self.slots)
        self.slots, self.capacity = slots, capacity
        for node in range(1, self.count):
            self.slot_for(self.branches[node].child)[0] = node
        return 0

    cdef uint32_t join(self, uint32_t* child) except? 0:
        if child[0] & LEAF and child[0] == child[1] == child[2] == child[3]:
            return child[0]
        if self.count >= self.capacity:
            self.grow()
        cdef uint32_t* slot = self.slot_for(child)
        if slot[0]:
            return slot[0]
        cdef Branch* branch = &self.branches[self.count]
        cdef uint32_t node
        cdef int i
        branch.values, branch.low, branch.high = 0, 1, 2
        for i in range(4):
            node = branch.child[i] = child[i]
            branch.values |= self.values_of(node)
            branch.low = mix(branch.low ^ (node if node & LEAF else self.branches[node].low))
            branch.high = mix(branch.high + (node if node & LEAF else self.branches[node].high))
        slot[0] = self.count
        self.count += 1
        return slot[0]

    cdef uint32_t painted(self, uint32_t node, int level, Box box, uint32_t leaf, dict memo) except? 0:
        cdef int64_t size = <int64_t>1 << level, half = size >> 1
        cdef bint is_wide = box.east - box.west == size - 1, is_deep = box.north - box.south == size - 1
        cdef uint32_t child[4]
        cdef int i
        if node == leaf or is_empty(box):
            return node
        if is_wide and is_deep:
            return leaf
        key = (node, level, box.west, box.south, box.east, box.north) if is_wide or is_deep else None
        if key is not None and key in memo:
            return memo[key]
        for i in range(4):
            child[i] = self.painted(
                self.child_of(node, i), level - 1, within(box, half * (i & 1), half * (i >> 1), half), leaf, memo
            )
        node = self.join(child)
        if key is not None:
            memo[key] = node
        return node

    def paint(self, int64_t west, int64_t south, int64_t east, int64_t north, uint32_t value):
        if value & LEAF:
            raise ValueError(f"{value} is too large for a region")
        cdef Box box = within(Box(west, south, east, north), 0, 0, 1 << TOP)
        self.root = self.painted(self.root, TOP, box, value | LEAF, {})
        if self.count > 2 * self.kept + 16384:
            self.load(self.dump())

    def get(self, int64_t x, int64_t y):
        return self.value_at(x, y)

    @property
    def values(self):
        return self.values_of(self.root)

    cdef list patches_of(self, uint32_t node, int level, Box box, Py_ssize_t limit, dict memo):
        if node == LEAF or is_empty(box):
            return []
        if node & LEAF:
            return [(box.west, box.south, box.east, box.north, node ^ LEAF)]
        key = (node, level, box.west, box.south, box.east, box.north)
        if key in memo:
            return memo[key]
        cdef int64_t half = <int64_t>1 << (level - 1), x0, y0
        cdef list parts = []
        cdef int i
        for i in range(4):
            x0, y0 = half * (i & 1), half * (i >> 1)
            part = self.patches_of(self.branches[node].child[i], level - 1, within(box, x0, y0, half), limit, memo)
            parts.append([(w + x0, s + y0, e + x0, n + y0, value) for w, s, e, n, value in part] if i else part)
        found = memo[key] = joined(joined(parts[0], parts[1], half, 0), joined(parts[2], parts[3], half, 0), half, 1)
        if len(found) > limit:
            raise OverflowError("too many patches")
        return found

    def patches(self, int64_t west, int64_t south, int64_t east, int64_t north, Py_ssize_t limit):
        return sorted(self.patches_of(self.root, TOP, within(Box(west, south, east, north), 0, 0, 1 << TOP), limit, {}))

    cdef void approach(self, uint32_t node, int level, int64_t x0, int64_t y0, Nearest* query) noexcept:
        if not self.values_of(node) & query.values:
            return
        cdef int64_t size = <int64_t>1 << level, half = size >> 1
        cdef int64_t x = min(max(query.x, x0), x0 + size - 1), y = min(max(query.y, y0), y0 + size - 1)
        cdef int64_t distance2 = (x - query.x) * (x - query.x) + (y - query.y) * (y - query.y)
        cdef int home = (query.x >= x0 + half) | ((query.y >= y0 + half) << 1), i, child
        if distance2 >= query.distance2:
            return
        if node & LEAF:
            query.distance2, query.found_x, query.found_y = distance2, x, y
            return
        for i in range(4):
            child = home ^ i
            self.approach(
                self.branches[node].child[child], level - 1, x0 + half * (child & 1), y0 + half * (child >> 1), query
            )

    def nearest(self, uint32_t value, int64_t x, int64_t y, int64_t radius_m):
        cdef Nearest query = Nearest(x, y, 1U << min(value, 31U), radius_m * radius_m + 1, -1, -1)
        self.approach(self.root, TOP, 0, 0, &query)
        return None if query.found_x < 0 else (query.found_x, query.found_y)

    def sample(self, int64_t west, int64_t south, int64_t step_m, Py_ssize_t columns, Py_ssize_t rows):
        cdef bytearray found = bytearray(columns * rows)
        cdef Py_ssize_t column, row
        cdef int64_t x, y
        for row in range(rows):
            for column in range(columns):
                x, y = west + column * step_m + step_m // 2, south + row * step_m + step_m // 2
                if not (x | y) >> TOP:
                    found[row * columns + column] = self.value_at(x, y) & 255
        return bytes(found)

    def digest(self):
        if self.root & LEAF:
            return self.root ^ LEAF
        return (<object>self.branches[self.root].high << 64) | self.branches[self.root].low

    cdef uint32_t number(self, uint32_t node, uint32_t* numbers, uint32_t* out, uint32_t* count) noexcept:
        """Writes out a branch after its children, and gives its place in that order."""
        cdef uint32_t child[4]
        cdef int i
        if node & LEAF:
            return node
        if not numbers[node]:
            for i in range(4):
                child[i] = self.number(self.branches[node].child[i], numbers, out, count)
            for i in range(4):
                out[1 + 4 * count[0] + i] = child[i]
            count[0] += 1
            numbers[node] = count[0]
        return numbers[node]

    def dump(self):
        words, places = array("I", bytes(16 * self.count)), array("I", bytes(4 * self.count))
        cdef uint32_t[::1] out = words, numbers = places
        cdef uint32_t count = 0
        out[0] = self.number(self.root, &numbers[0], &out[0], &count)
        words = words[:1 + 4 * count]
        if sys.byteorder == "big":
            words.byteswap()
        return words.tobytes()

    def load(self, bytes data):
        if len(data) % 16 != 4:
            raise ValueError("a region has the wrong size")
        words = array("I", data)
        if sys.byteorder == "big":
            words.byteswap()
        cdef uint32_t[::1] source = words
        cdef uint32_t node
        cdef int i
        free(self.slots)
        self.slots, self.capacity, self.count, self.root = NULL, 0, 1, LEAF
        for node in range(1, len(data) // 16 + 1):
            for i in range(4 * node - 3, 4 * node + 1):
                if not (source[i] & LEAF or 0 < source[i] < node):
                    raise ValueError("a region has a branch before its children")
            if self.join(&source[4 * node - 3]) != node:
                raise ValueError("a region has a branch twice")
        if not (source[0] & LEAF or 0 < source[0] < self.count):
            raise ValueError("a region has no root")
        self.root, self.kept = source[0], self.count
