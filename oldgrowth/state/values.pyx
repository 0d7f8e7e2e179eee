"""Values in state: plain JSON that reads back exactly as it was written, and cannot be changed in place."""

from libc.math cimport isfinite

from oldgrowth.errors import StateError
from oldgrowth.limits import MAX_VALUE_DEPTH, MAX_VALUE_SIZE


class FrozenDict(dict):
    __slots__ = ()

    def _refuse(self, *args, **kwargs):
        raise StateError("a value in state cannot be changed in place; assign a new one")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self):
        return FrozenDict, (dict(self),)


cdef str checked_text(str text, Py_ssize_t* room):
    cdef Py_UCS4 letter
    room[0] -= len(text)
    for letter in text:
        if letter == 0 or 0xD800 <= <int>letter <= 0xDFFF:
            raise StateError(f"text in state cannot hold the character U+{<int>letter:04X}")
    return text


cdef object checked(object value, int depth, Py_ssize_t* room):
    kind = type(value)
    room[0] -= 1
    if value is None or kind is bool:
        pass
    elif kind is str:
        checked_text(value, room)
    elif kind is int:
        if not -0x8000000000000000 <= value <= 0x7FFFFFFFFFFFFFFF:
            raise StateError("a whole number in state must fit in 64 bits")
    elif kind is float:
        if not isfinite(value):
            raise StateError(f"{value} is not a JSON number")
    elif depth == MAX_VALUE_DEPTH:
        raise StateError(f"a value in state may be nested {MAX_VALUE_DEPTH} deep at most")
    elif kind is list or kind is tuple:
        value = tuple([checked(item, depth + 1, room) for item in value])
    elif kind is dict or kind is FrozenDict:
        for key in value:
            if type(key) is not str:
                raise StateError(f"the keys of a value in state must be text, not {type(key).__name__}")
            checked_text(key, room)
        value = FrozenDict([(key, checked(value[key], depth + 1, room)) for key in sorted(value)])
    else:
        raise StateError(f"state holds plain JSON, not {kind.__name__} (for an entity, store its name)")
    if room[0] < 0:
        raise StateError(f"a value in state may hold {MAX_VALUE_SIZE:,} items and characters at most")
    return value


cpdef object freeze(object value):
    cdef Py_ssize_t room = MAX_VALUE_SIZE
    return checked(value, 0, &room)


cpdef object refreeze(object value):
    if type(value) is list:
        return tuple([refreeze(item) for item in <list>value])
    if type(value) is dict:
        return FrozenDict([(key, refreeze(item)) for key, item in (<dict>value).items()])
    return value


cpdef bint same(object a, object b) except -1:
    if a is b:
        return True
    if isinstance(a, (list, tuple)):
        if not isinstance(b, (list, tuple)) or len(a) != len(b):
            return False
        for left, right in zip(a, b):
            if not same(left, right):
                return False
        return True
    if isinstance(a, dict):
        if not isinstance(b, dict) or len(a) != len(b):
            return False
        for key in a:
            if key not in b or not same(a[key], b[key]):
                return False
        return True
    return type(a) is type(b) and a == b
