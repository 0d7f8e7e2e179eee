"""Sight lines across open ground. sightlines.pyi describes the members."""

from libc.math cimport M_PI, ceil, cos, fabs, round, sin, sqrt
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport free, llabs, malloc

from oldgrowth.entities.audience cimport Screen
from oldgrowth.entities.entity cimport Entity, handle
from oldgrowth.entities.scope cimport Scope, Specimen, metres_of
from oldgrowth.entities.selection cimport selection_for
from oldgrowth.graph.ideas cimport Idea, Link, Path, make_link
from oldgrowth.space.solids cimport solids_in
from oldgrowth.state.quadtree cimport Record
from oldgrowth.state.regions cimport TOP, Box, Regions
from oldgrowth.state.state cimport Extra
from oldgrowth.state.table cimport IS_PLACED, Table

from oldgrowth import limits
from oldgrowth.rules.traits import Living
from oldgrowth.graph import senses
from oldgrowth.space.nature import visibility
from oldgrowth.state.painting import BLANK, CEILINGS, SURFACES

cdef uint32_t WALL = SURFACES.index("wall"), CAVE = CEILINGS.index("cave")
cdef double STOREY_M = limits.STOREY_M, MAX_SIGHT_M = limits.MAX_SIGHT_M
cdef double LAMPLIGHT_M = limits.LAMPLIGHT_M, STANDING_EYE_M = 1.7
cdef str CONTENTS = senses.CONTENTS

cdef struct Body:
    uint32_t number
    uint32_t top  # what it is in or on, that stands on the ground; or else itself
    double x
    double y
    double z
    double width
    double depth
    double height


class Hidden(senses.Annotation):
    blocks = senses.SIGHT
    reason = "{Thing} {be} out of sight."


cdef inline bint narrows(double start, double run, double low, double high, double* enter, double* leave) noexcept:
    """Cuts the part of a line that is inside a box down to one more pair of its faces."""
    if run == 0:
        return low < start < high
    cdef double a = (low - start) / run, b = (high - start) / run
    enter[0], leave[0] = max(enter[0], min(a, b)), min(leave[0], max(a, b))
    return enter[0] < leave[0]


cdef inline bint covers(Body* box, double x, double y) noexcept:
    return 2 * fabs(x - box.x) < box.width and 2 * fabs(y - box.y) < box.depth


cdef bint pierces(Body* box, double x, double y, double z, double to_x, double to_y, double to_z) noexcept:
    cdef double enter = 0, leave = 1
    return (
        narrows(x, to_x - x, box.x - box.width / 2, box.x + box.width / 2, &enter, &leave)
        and narrows(y, to_y - y, box.y - box.depth / 2, box.y + box.depth / 2, &enter, &leave)
        and narrows(z, to_z - z, box.z - (box.z == 0), box.z + box.height, &enter, &leave)
    )


cdef bint meets_wall(Regions ground, int64_t x, int64_t y, double z, int64_t to_x, int64_t to_y, double to_z) noexcept:
    """Whether a painted wall stands between two squares. Sight slips past one corner, but not between two."""
    cdef int64_t wide = llabs(to_x - x), deep = llabs(to_y - y), done_x = 0, done_y = 0, lean
    cdef int64_t step_x = 1 if to_x > x else -1, step_y = 1 if to_y > y else -1
    cdef bint is_walled
    cdef Box box = Box(min(x, to_x), min(y, to_y), max(x, to_x), max(y, to_y))
    if not ground.has_any(ground.root, TOP, 0, 0, &box, 1 << WALL):
        return False
    while done_x < wide or done_y < deep:
        lean = (1 + 2 * done_x) * deep - (1 + 2 * done_y) * wide
        is_walled = lean == 0 and ground.value_at(x + step_x, y) == WALL == ground.value_at(x, y + step_y)
        if lean <= 0:
            x, done_x = x + step_x, done_x + 1
        if lean >= 0:
            y, done_y = y + step_y, done_y + 1
        is_walled = is_walled or (ground.value_at(x, y) == WALL and (x != to_x or y != to_y))
        if is_walled and z + (to_z - z) * (done_x + done_y) / (wide + deep) < STOREY_M:
            return True
    return False


cdef double measure(dict own, dict defaults, str key, double usual) except? -1:
    value = None if own is None else own.get(key)
    if value is None:
        value = defaults.get(key)
    return metres_of(value, usual)


cdef class Lookout(Screen):
    cdef Scope scope
    cdef Entity zone
    cdef object point, retriever, find_lamps
    cdef Idea subject
    cdef Regions ground, ceiling
    cdef bint is_outward, is_ready
    cdef Body eye  # for a look: `z` is the height of the eye. For a notification: the body of its source.
    cdef double smallest_m, farthest_m, acuity, lit_m, unlit_m
    cdef list lamps  # the point of each, once any is needed
    cdef Body* solids
    cdef Py_ssize_t solid_count
    cdef tuple hidden
    cdef Body usual  # an ordinary player, whose `z` is the height of the eye
    cdef double usual_least_m

    def __init__(self, Entity zone not None, point, Idea subject, retriever, find_lamps):
        self.find_lamps, self.acuity = find_lamps, limits.NOTICE_ACUITY if retriever.outward else limits.ACUITY
        self.scope, self.zone, self.point, self.subject = zone._scope, zone, point, subject
        self.retriever, self.is_outward = retriever, retriever.outward

    def __dealloc__(self):
        free(self.solids)

    cdef int size(self, uint32_t number, Body* body) except -1:
        cdef Specimen specimen = self.scope.specimen(number)
        cdef dict own = self.scope.own(number)
        body.width, body.depth, body.height = specimen.width, specimen.depth, specimen.height
        if own is not None:
            body.width = measure(own, specimen.defaults, "width", 0.3)
            body.depth = measure(own, specimen.defaults, "depth", 0.3)
            body.height = measure(own, specimen.defaults, "height", 0.3)
        return 0

    cdef bint locate(self, uint32_t number, Body* body) except -1:
        """Where a thing is, however it is carried or perched. False: it is not in this zone."""
        cdef Body under
        cdef Record* record = self.scope.table.need(number)
        cdef uint32_t holder = record.holder
        body.number = body.top = number
        self.size(number, body)
        if record.flags & IS_PLACED:
            body.x, body.y, body.z = record.x, record.y, record.z
            return holder == self.zone.number
        if not holder or not self.locate(holder, &under):
            return False
        body.x, body.y, body.z, body.top = under.x, under.y, under.z, under.top
        spot = self.scope.extras[number].spot
        if spot is None or spot == senses.WORN:
            body.z += max(0.0, under.height - body.height)
        else:
            body.z += under.height * (0.6 if spot == senses.CLIMBING else 0.8 if spot == senses.LIFTED else 1)
        return True

    cdef double eye_height(self, number, Body* body) except? -1:
        """One who has a height of their own, and no eye height, has the proportions of their kind."""
        defaults, extra = self.scope.specimen(number).defaults, self.scope.extras.get(number)
        cdef dict own = None if extra is None else extra.own
        cdef double eye = measure(own, defaults, "eye_height", body.height)
        cdef double usual = measure(None, defaults, "height", 0)
        if own and "eye_height" in own:
            return eye
        return min(eye * body.height / usual if usual else eye, body.height)

    cdef int prepare(self) except -1:
        cdef Py_ssize_t i
        self.is_ready, self.hidden = True, (Hidden(self.zone),)
        painting = self.scope.state.paintings.get(self.zone.number, BLANK)
        self.ground = painting.ground if painting.ground.values & (1 << WALL) else None
        self.ceiling = painting.ceiling or None
        number, (x, y, z) = self.subject.number, self.point
        if not (number and self.locate(number, &self.eye) and self.eye.x == x and self.eye.y == y):
            self.eye = Body(0, 0, x, y, z + (0 if self.is_outward else STANDING_EYE_M), 1, 1, STANDING_EYE_M)
        elif not self.is_outward:
            self.eye.z += self.eye_height(number, &self.eye)
        self.lit_m, self.unlit_m = visibility(self.zone, self.point)
        self.smallest_m = self.least_seen(number) if number else 0
        radius = <int64_t>ceil(min(self.farthest_m, MAX_SIGHT_M))
        cdef list solids = solids_in(self.zone, (x - radius, y - radius, x + radius, y + radius), self.point)
        self.solids = <Body*>malloc(max(1, len(solids)) * sizeof(Body))
        if self.solids == NULL:
            raise MemoryError()
        for i in range(len(solids)):
            self.locate(solids[i], &self.solids[i])
        self.solid_count = len(solids)
        return 0

    cdef double least_seen(self, number) except? -1:
        cdef Extra extra = self.scope.extras.get(number)
        own = None if extra is None else extra.own
        return measure(own, self.scope.specimen(number).defaults, "smallest_seen", 0)

    cdef bint is_open(self, Body* eye, Body* thing, double x, double y) noexcept:
        cdef double z = thing.z + thing.height
        cdef Py_ssize_t i
        cdef Body* box
        cdef double run_x = x - eye.x, run_y = y - eye.y
        for i in range(self.solid_count):
            box = &self.solids[i]
            # Most lie well to one side of the line, which can be told with no division.
            if 2 * fabs((box.x - eye.x) * run_y - (box.y - eye.y) * run_x) > (
                box.width * fabs(run_y) + box.depth * fabs(run_x) + 1
            ):
                continue
            if pierces(box, eye.x, eye.y, eye.z, x, y, z) and box.number != thing.top and box.number != eye.top:
                if not (covers(box, eye.x, eye.y) or covers(box, thing.x, thing.y)):
                    return False
        # The square that is aimed at is one that the thing covers.
        x, y = thing.x + <int64_t>(x - thing.x), thing.y + <int64_t>(y - thing.y)
        return self.ground is None or not meets_wall(
            self.ground, <int64_t>eye.x, <int64_t>eye.y, eye.z, <int64_t>x, <int64_t>y, z
        )

    cdef bint is_lamplit(self, Body* thing) except -1:
        cdef Body lamp
        if self.lamps is None:
            numbers = self.find_lamps(self.zone, self.point, 0 if self.is_outward else self.farthest_m)
            self.lamps = [lamp for number in numbers if self.locate(number, &lamp)]
        for lamp in self.lamps:
            lamp.z += lamp.height
            if (lamp.x - thing.x) ** 2 + (lamp.y - thing.y) ** 2 + (lamp.z - thing.z) ** 2 <= LAMPLIGHT_M ** 2:
                if lamp.top == thing.top or self.is_in_line(&lamp, thing, thing.x, thing.y):
                    return True
        return False

    cdef bint sees(self, Body* eye, double smallest_m, Body* thing) except -1:
        cdef double x = min(max(eye.x, thing.x - thing.width / 2), thing.x + thing.width / 2)
        cdef double y = min(max(eye.y, thing.y - thing.depth / 2), thing.y + thing.depth / 2)
        cdef double size = max(thing.width, thing.depth, thing.height), rise = thing.z - eye.z
        cdef double along_m = sqrt((x - eye.x) ** 2 + (y - eye.y) ** 2), away_m = sqrt(along_m ** 2 + rise * rise)
        if size < smallest_m or size * self.acuity < away_m or away_m > self.lit_m:
            return False
        if not self.is_in_line(eye, thing, x, y):
            return False
        if self.unlit_m == 0 or (along_m if fabs(rise) < STOREY_M else away_m) > self.unlit_m:
            return self.is_lamplit(thing)
        if self.ceiling is not None and self.ceiling.value_at(<int64_t>thing.x, <int64_t>thing.y) == CAVE:
            return self.is_lamplit(thing)
        return True

    cdef bint is_in_line(self, Body* eye, Body* thing, double x, double y) noexcept:
        if self.ceiling is not None and (eye.z > STOREY_M) != (thing.z > STOREY_M) and eye.top != thing.top:
            if self.is_roofed(thing if eye.z > STOREY_M else eye):
                return False
        return self.is_open(eye, thing, thing.x, thing.y) or self.is_open(eye, thing, x, y)

    cdef inline bint is_roofed(self, Body* body) noexcept:
        return self.ceiling.value_at(<int64_t>body.x, <int64_t>body.y) != 0

    cdef tuple screen(self, Idea target):
        cdef Body body
        cdef uint32_t number = target.number
        if not number or (self.is_outward and not target.has(Living)):
            return ()
        if not self.is_ready:
            self.prepare()
        if not self.locate(number, &body):
            return ()
        if not self.is_outward:
            return () if self.sees(&self.eye, self.smallest_m, &body) else self.hidden
        body.z += self.eye_height(number, &body)
        return () if self.sees(&body, self.least_seen(number), &self.eye) else self.hidden

    cdef int ready(self, sample) except -1:
        if self.retriever.senses & senses.SIGHT:
            self.farthest_m = self.retriever.range_m
            self.prepare()
            self.size(sample, &self.usual)
            self.usual.number = self.usual.top = sample
            self.usual.z, self.usual_least_m = self.eye_height(sample, &self.usual), self.least_seen(sample)
        return 0

    cdef bint hides(self, int64_t x, int64_t y, int64_t z) except -1:
        cdef Body body = self.usual
        body.x, body.y, body.z = x, y, z + body.z
        return self.is_ready and not self.sees(&body, self.usual_least_m, &self.eye)

    def horizon(self, int rays):
        cdef Body post
        cdef int ray, seen_m, hidden_m, middle_m
        cdef list found = []
        self.farthest_m = self.retriever.range_m
        self.prepare()
        post = Body(0, 0, 0, 0, 0, 0.1, 0.1, min(max(self.eye.z, 0.5), STANDING_EYE_M))
        for ray in range(rays):
            seen_m, hidden_m, middle_m = 0, <int>self.farthest_m + 1, <int>self.farthest_m
            while hidden_m - seen_m > 1:
                post.x = max(0.0, round(self.eye.x + middle_m * cos(2 * M_PI * ray / rays)))
                post.y = max(0.0, round(self.eye.y + middle_m * sin(2 * M_PI * ray / rays)))
                if self.sees(&self.eye, 0, &post):
                    seen_m = middle_m
                else:
                    hidden_m = middle_m
                middle_m = (seen_m + hidden_m) // 2
            found.append(seen_m)
        return tuple(found)

    def links(self, Path path):
        cdef Scope scope = self.scope
        cdef Body body
        cdef Link link
        cdef double distance_m, x = self.point[0], y = self.point[1], z = self.point[2], east, north
        cdef list links = [], found = []
        cdef Table table = scope.table
        retriever = self.retriever
        cdef double range_m = retriever.range_m - path.distance_m
        # The index knows things by their middles, and a thing is as near as its nearest part.
        cdef list near = selection_for(scope, path, retriever).near(
            self.zone.number, self.point, range_m, scope.widest_m / 2 if range_m > 0 else 0, path, self
        )
        for distance_m, number in near:
            self.size(number, &body)
            if body.width >= 2 or body.depth >= 2:
                body.x, body.y, body.z = <tuple>table.point(number)
                east = max(0.0, fabs(body.x - x) - <int64_t>(body.width / 2))
                north = max(0.0, fabs(body.y - y) - <int64_t>(body.depth / 2))
                distance_m = sqrt(east * east + north * north + (body.z - z) ** 2)
            if distance_m <= range_m:
                found.append((distance_m, number))
        found.sort()
        lens = self if retriever.senses & senses.SIGHT else None
        for distance_m, number in found:
            link = make_link(self.zone, handle(scope, number), CONTENTS, distance_m)
            link.lens, self.farthest_m = lens, distance_m
            links.append(link)
        return links
