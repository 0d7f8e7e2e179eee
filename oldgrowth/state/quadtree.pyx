"""Bucketed quadtrees over the table's records, all drawing their nodes from one pool.

A tree has 20 levels, so its smallest cell is one metre square. A bucket is a list threaded through the
records themselves: the index costs four bytes a record and a few nodes. The shape of a tree depends on
the order in which it grew, so every answer is sorted by distance and then by number.
"""

from libc.stdlib cimport free, realloc

cdef enum:
    BUCKET = 32
    BLOCK = 4


cdef inline int quadrant(Record* record, int level) noexcept:
    return ((record.x >> (level - 1)) & 1) | (((record.y >> (level - 1)) & 1) << 1)


cdef inline bint farther(Hit a, Hit b) noexcept:
    return a.distance2 > b.distance2 or (a.distance2 == b.distance2 and a.number > b.number)


cdef inline int64_t gap(int64_t point, int64_t low, int64_t size) noexcept:
    if point < low:
        return low - point
    return point - (low + size - 1) if point >= low + size else 0


cdef inline bint meets(Grid* grid, int64_t x0, int64_t y0, int64_t size) noexcept:
    return x0 <= grid.east and y0 <= grid.north and x0 + size > grid.west and y0 + size > grid.south


cdef inline int64_t cell_of(Grid* grid, int64_t x, int64_t y) noexcept:
    if not meets(grid, x, y, 1):
        return -1
    return (y - grid.south) // grid.step * grid.columns + (x - grid.west) // grid.step


cdef class Quadtrees:
    def __cinit__(self):
        self.node_count = BLOCK  # block 0 means "none"

    def __dealloc__(self):
        free(self.nodes)
        free(self.hits)

    cdef uint32_t new_block(self) except 0:
        """Four empty buckets, side by side. May move `nodes`."""
        cdef uint32_t block = self.free_block
        cdef uint32_t capacity
        cdef Node* grown
        cdef int i
        if block:
            self.free_block = self.nodes[block].link
        else:
            if self.node_count + BLOCK > self.node_capacity:
                capacity = self.node_capacity + self.node_capacity // 4 + 256
                grown = <Node*>realloc(self.nodes, capacity * sizeof(Node))
                if grown == NULL:
                    raise MemoryError()
                self.nodes, self.node_capacity = grown, capacity
            block = self.node_count
            self.node_count += BLOCK
        for i in range(BLOCK):
            self.nodes[block + i] = Node(0, 0, 0)
        return block

    cdef void drop_block(self, uint32_t block) noexcept:
        self.nodes[block].link = self.free_block
        self.free_block = block

    cdef int insert(self, uint32_t root, int level, uint32_t number) except -1:
        """Adds a record under `root`. At level 0 the root is a plain list, which never splits."""
        cdef Record* record = self.at(number)
        cdef uint32_t node = root
        while self.nodes[node].is_branch:
            self.nodes[node].count += 1
            node = self.nodes[node].link + quadrant(record, level)
            level -= 1
        record.next = self.nodes[node].link
        self.nodes[node].link = number
        self.nodes[node].count += 1
        return self._split(node, level)

    cdef int _split(self, uint32_t node, int level) except -1:
        if level == 0 or self.nodes[node].count <= BUCKET:
            return 0
        cdef uint32_t block = self.new_block()
        cdef uint32_t number = self.nodes[node].link
        cdef uint32_t following
        cdef Record* record
        cdef Node* child
        cdef int i
        while number:
            record = self.at(number)
            following = record.next
            child = &self.nodes[block + quadrant(record, level)]
            record.next = child.link
            child.link = number
            child.count += 1
            number = following
        self.nodes[node].link = block
        self.nodes[node].is_branch = 1
        for i in range(BLOCK):
            self._split(block + i, level - 1)
        return 0

    cdef void erase(self, uint32_t root, int level, uint32_t number) noexcept:
        """Takes out a record that is under `root`, merging branches that have grown thin."""
        cdef Record* record = self.at(number)
        cdef uint32_t node = root
        cdef uint32_t head = 0
        while self.nodes[node].is_branch:
            if self.nodes[node].count <= BUCKET // 2:
                self._gather(node, &head)
                self.nodes[node].link = head
                self.nodes[node].is_branch = 0
                break
            self.nodes[node].count -= 1
            node = self.nodes[node].link + quadrant(record, level)
            level -= 1
        cdef uint32_t* link = &self.nodes[node].link
        while link[0] != number:
            link = &self.at(link[0]).next
        link[0] = record.next
        self.nodes[node].count -= 1

    cdef void _gather(self, uint32_t node, uint32_t* head) noexcept:
        """Threads every record under `node` onto `head`, and frees the nodes below it."""
        cdef uint32_t link = self.nodes[node].link
        cdef uint32_t following
        cdef int i
        if self.nodes[node].is_branch:
            for i in range(BLOCK):
                self._gather(link + i, head)
            self.drop_block(link)
            return
        while link:
            following = self.at(link).next
            self.at(link).next = head[0]
            head[0] = link
            link = following

    cdef int nearest(self, uint32_t root, Query* query) except -1:
        """Leaves the `limit` nearest accepted records in `hits`, nearest first."""
        cdef Py_ssize_t last
        cdef Hit moved
        self.hit_count = 0
        if query.limit > 0:
            self._visit(root, LEVELS, 0, 0, query)
        for last in range(self.hit_count - 1, 0, -1):
            moved = self.hits[last]
            self.hits[last] = self.hits[0]
            self._sift_down(moved, last)
        return 0

    cdef int _visit(self, uint32_t node, int level, int64_t x0, int64_t y0, Query* query) except -1:
        if self.nodes[node].count == 0:
            return 0
        cdef int64_t size = (<int64_t>1) << level
        cdef int64_t dx = gap(query.x, x0, size), dy = gap(query.y, y0, size), dz
        cdef int64_t bound = self.hits[0].distance2 if self.hit_count == query.limit else query.radius2
        if dx * dx + dy * dy > bound:
            return 0
        cdef uint32_t link = self.nodes[node].link
        cdef int64_t half = size >> 1
        cdef int home, i, child
        cdef Record* record
        cdef Hit hit
        if self.nodes[node].is_branch:
            home = (query.x >= x0 + half) | ((query.y >= y0 + half) << 1)
            for i in range(BLOCK):
                child = home ^ i
                self._visit(link + child, level - 1, x0 + half * (child & 1), y0 + half * (child >> 1), query)
            return 0
        while link:
            record = self.at(link)
            dx, dy, dz = record.x - query.x, record.y - query.y, record.z - query.z
            hit = Hit(dx * dx + dy * dy + dz * dz, link)
            if hit.distance2 <= bound and query.accept(query.context, link):
                self._offer(hit, query.limit)
            link = record.next
        return 0

    cdef int _offer(self, Hit hit, Py_ssize_t limit) except -1:
        """`hits` is a heap with the farthest on top, so a full one trades that for a nearer hit."""
        cdef Py_ssize_t i = self.hit_count
        cdef Hit* grown
        if i == limit:
            if farther(self.hits[0], hit):
                self._sift_down(hit, i)
            return 0
        if i == self.hit_capacity:
            grown = <Hit*>realloc(self.hits, (2 * i + 64) * sizeof(Hit))
            if grown == NULL:
                raise MemoryError()
            self.hits, self.hit_capacity = grown, 2 * i + 64
        while i and farther(hit, self.hits[(i - 1) >> 1]):
            self.hits[i] = self.hits[(i - 1) >> 1]
            i = (i - 1) >> 1
        self.hits[i] = hit
        self.hit_count += 1
        return 0

    cdef void _sift_down(self, Hit hit, Py_ssize_t size) noexcept:
        cdef Py_ssize_t i = 0, child = 1
        while child < size:
            if child + 1 < size and farther(self.hits[child + 1], self.hits[child]):
                child += 1
            if not farther(self.hits[child], hit):
                break
            self.hits[i] = self.hits[child]
            i, child = child, 2 * child + 1
        self.hits[i] = hit

    cdef int collect(
        self, uint32_t node, int level, int64_t x0, int64_t y0, Grid* grid, Query* query, list found
    ) except -1:
        """Adds the accepted records in a rectangle to `found`, and stops once it has more than the limit."""
        cdef int64_t half = (<int64_t>1 << level) >> 1
        cdef uint32_t link = self.nodes[node].link
        cdef int i
        if not self.nodes[node].count or len(found) > query.limit or not meets(grid, x0, y0, <int64_t>1 << level):
            return 0
        if self.nodes[node].is_branch:
            for i in range(BLOCK):
                self.collect(link + i, level - 1, x0 + half * (i & 1), y0 + half * (i >> 1), grid, query, found)
            return 0
        while link:
            if meets(grid, self.at(link).x, self.at(link).y, 1) and query.accept(query.context, link):
                found.append(link)
            link = self.at(link).next
        return 0

    cdef void tally(self, uint32_t node, int level, int64_t x0, int64_t y0, Grid* grid, uint32_t* counts) noexcept:
        cdef int64_t size = <int64_t>1 << level, half = size >> 1, cell = cell_of(grid, x0, y0)
        cdef uint32_t link = self.nodes[node].link
        cdef int i
        if not self.nodes[node].count or not meets(grid, x0, y0, size):
            return
        if cell >= 0 and cell == cell_of(grid, x0 + size - 1, y0 + size - 1):
            counts[cell] += self.nodes[node].count
        elif self.nodes[node].is_branch:
            for i in range(BLOCK):
                self.tally(link + i, level - 1, x0 + half * (i & 1), y0 + half * (i >> 1), grid, counts)
        else:
            while link:
                cell = cell_of(grid, self.at(link).x, self.at(link).y)
                if cell >= 0:
                    counts[cell] += 1
                link = self.at(link).next
