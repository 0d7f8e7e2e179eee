"""Bucketed quadtrees over the table's records, all drawing their nodes from one pool.

A tree has 20 levels, so its smallest cell is one metre square. Below that, a full cell goes on splitting by
its records' numbers, so ten thousand things on one spot cost no more than they would in a line. A bucket is a list
threaded through the records themselves: the index costs four bytes a record and a few nodes.

Each node has the tags of all that is under it, so a search for deer passes over a square of nothing but stumps.
Tags are added at once, and dropped only when a search finds them out of date. They and the shape of a tree depend
on its past, so they decide only how quick an answer is: it is sorted by distance and then by number.
"""

from libc.stdlib cimport free, realloc

cdef enum:
    BUCKET = 32
    BLOCK = 4


cdef inline int quadrant(Record* record, uint32_t number, int level) noexcept:
    if level <= 0:
        return (number >> (30 + 2 * level)) & 3
    return ((record.x >> (level - 1)) & 1) | (((record.y >> (level - 1)) & 1) << 1)


cdef inline int64_t side_of(int level) noexcept:
    return <int64_t>1 << max(level, 0)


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

    cdef Tags tags_of(self, uint32_t number) noexcept:
        return Tags(0, 0)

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
            self.nodes[block + i] = Node(0, 0, 0, Tags(0, 0))
        return block

    cdef void drop_block(self, uint32_t block) noexcept:
        self.nodes[block].link = self.free_block
        self.free_block = block

    cdef int insert(self, uint32_t root, int level, uint32_t number, Tags tags) except -1:
        """Adds a record under `root`. A tree whose root is at level 0 takes no notice of coordinates."""
        cdef Record* record = self.at(number)
        cdef Node* node = &self.nodes[root]
        while True:
            node.count += 1
            node.tags = joined(node.tags, tags)
            if not node.is_branch:
                break
            node = &self.nodes[node.link + quadrant(record, number, level)]
            level -= 1
        record.next = node.link
        node.link = number
        return self._split(node - self.nodes, level)

    cdef void add_tags(self, uint32_t root, int level, uint32_t number, Tags tags) noexcept:
        cdef Node* node = &self.nodes[root]
        while True:
            node.tags = joined(node.tags, tags)
            if not node.is_branch:
                return
            node = &self.nodes[node.link + quadrant(self.at(number), number, level)]
            level -= 1

    cdef void retag(self, uint32_t node) noexcept:
        """Works out one node's tags afresh, from its children or its records."""
        cdef uint32_t link = self.nodes[node].link
        cdef Tags tags = Tags(0, 0)
        cdef int i
        if self.nodes[node].is_branch:
            for i in range(BLOCK):
                tags = joined(tags, self.nodes[link + i].tags)
        else:
            while link:
                tags = joined(tags, self.tags_of(link))
                link = self.at(link).next
        self.nodes[node].tags = tags

    cdef int _split(self, uint32_t node, int level) except -1:
        if self.nodes[node].count <= BUCKET:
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
            child = &self.nodes[block + quadrant(record, number, level)]
            record.next = child.link
            child.link = number
            child.count += 1
            child.tags = joined(child.tags, self.tags_of(number))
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
            node = self.nodes[node].link + quadrant(record, number, level)
            level -= 1
        cdef uint32_t* link = &self.nodes[node].link
        while link[0] != number:
            link = &self.at(link[0]).next
        link[0] = record.next
        self.nodes[node].count -= 1
        if not self.nodes[node].count:
            self.nodes[node].tags = Tags(0, 0)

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

    cdef int visit(self, uint32_t node, int level, int64_t x0, int64_t y0, uint32_t first, Query* query) except -1:
        """Offers the accepted records to `hits`, which keeps the nearest. None has a number lower than `first`."""
        if not overlap(self.nodes[node].tags, query.wanted):
            return 0
        cdef int64_t size = side_of(level)
        cdef int64_t dx = gap(query.x, x0, size), dy = gap(query.y, y0, size), dz
        cdef Hit bound = self.hits[0] if self.hit_count == query.limit else Hit(query.radius2, 0xFFFFFFFFU)
        if farther(Hit(dx * dx + dy * dy, first), bound):
            return 0
        cdef uint32_t link = self.nodes[node].link
        cdef int64_t half = size >> 1
        cdef uint32_t home, child
        cdef int i
        cdef bint is_spurned = False, is_wanted = False
        cdef Record* record
        cdef Hit hit
        if self.nodes[node].is_branch:
            home = (query.x >= x0 + half) | ((query.y >= y0 + half) << 1)
            for i in range(BLOCK):
                if level > 0:
                    child = home ^ i
                    self.visit(link + child, level - 1, x0 + half * (child & 1), y0 + half * (child >> 1), 0, query)
                else:
                    self.visit(link + i, level - 1, x0, y0, first | (<uint32_t>i << (30 + 2 * level)), query)
            self.retag(node)
            return 0
        while link:
            record = self.at(link)
            dx, dy, dz = record.x - query.x, record.y - query.y, record.z - query.z
            hit = Hit(dx * dx + dy * dy + dz * dz, link)
            if not farther(hit, bound):
                if query.accept(query.context, link):
                    self._offer(hit, query.limit)
                    is_wanted = True
                else:
                    is_spurned = True
            link = record.next
        if is_spurned and not is_wanted:
            self.retag(node)
        return 0

    cdef void sort_hits(self) noexcept:
        """Nearest first."""
        cdef Py_ssize_t last
        cdef Hit moved
        for last in range(self.hit_count - 1, 0, -1):
            moved = self.hits[last]
            self.hits[last] = self.hits[0]
            self._sift_down(moved, last)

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
        while limit != NO_LIMIT and i and farther(hit, self.hits[(i - 1) >> 1]):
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

    cdef bint any_accepted(self, uint32_t node, Query* query) noexcept:
        cdef uint32_t link = self.nodes[node].link
        cdef int i
        if not overlap(self.nodes[node].tags, query.wanted):
            return False
        if self.nodes[node].is_branch:
            for i in range(BLOCK):
                if self.any_accepted(link + i, query):
                    return True
        else:
            while link:
                if query.accept(query.context, link):
                    return True
                link = self.at(link).next
        self.retag(node)
        return False

    cdef int collect(
        self, uint32_t node, int level, int64_t x0, int64_t y0, Grid* grid, Query* query, list found
    ) except -1:
        """Adds the accepted records in a rectangle to `found`, and stops once it has more than the limit."""
        cdef int64_t half = side_of(level) >> 1
        cdef uint32_t link = self.nodes[node].link
        cdef Py_ssize_t had = len(found)
        cdef int i
        if not overlap(self.nodes[node].tags, query.wanted) or had > query.limit:
            return 0
        if not meets(grid, x0, y0, side_of(level)):
            return 0
        if self.nodes[node].is_branch:
            for i in range(BLOCK):
                self.collect(link + i, level - 1, x0 + half * (i & 1), y0 + half * (i >> 1), grid, query, found)
        else:
            while link:
                if meets(grid, self.at(link).x, self.at(link).y, 1) and query.accept(query.context, link):
                    found.append(link)
                link = self.at(link).next
        if len(found) == had:
            self.retag(node)
        return 0

    cdef void tally(self, uint32_t node, int level, int64_t x0, int64_t y0, Grid* grid, uint32_t* counts) noexcept:
        cdef int64_t size = side_of(level), half = size >> 1, cell = cell_of(grid, x0, y0)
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
