"""Deques, which are lists that drop their front cheaply, and bytes that can change."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from clew._compile.lowering.library import PRELUDE, implements
from clew._compile.lowering.primitives import (
    frozen,
    is_plain,
    parts,
    shorten,
    splice,
    struct,
    throw,
    version,
)
from clew._compile.prelude.editing import pop
from clew._compile.prelude.iterators import ABSENT
from clew._compile.prelude.text import encoded


@implements(deque)
def new_deque(items: Any = (), /) -> Any:
    return struct(deque, list(items), [0, 0, 0])  # see `append_left`


def _changing(queue: Any) -> Any:
    items, changes = parts(queue)
    changes[0] += 1
    return items


@implements(deque.append)
def append_right(queue: Any, item: Any, /) -> None:
    _changing(queue).append(item)


@implements(deque.appendleft)
def append_left(queue: Any, item: Any, /) -> None:
    """The notes count the changes, and the room in front of the list until it next moves."""
    items, notes = _changing(queue), parts(queue)[1]
    if notes[1] == 0 or notes[2] != version(items):
        spare = len(items) + 4
        splice(items, 0, 0, (item,) * spare)
        shorten(items, spare, 0)
        notes[1], notes[2] = spare, version(items)
    notes[1] -= 1
    shorten(items, -1, 0)
    items[0] = item


@implements(deque.extend)
def extend_right(queue: Any, more: Any, /) -> None:
    for item in more:
        append_right(queue, item)


@implements(deque.pop)
def pop_right(queue: Any, /) -> Any:
    return pop(_changing(queue))


@implements(deque.popleft)
def pop_left(queue: Any, /) -> Any:
    item = pop(_changing(queue), 0)
    parts(queue)[1][1] += 1
    return item


@implements(deque.clear)
def clear(queue: Any, /) -> None:
    _changing(queue).clear()


@implements(deque.copy)
def copied(queue: Any, /) -> Any:
    return new_deque(parts(queue)[0])


@implements(deque.rotate)
def rotate(queue: Any, steps: int = 1, /) -> None:
    if items := _changing(queue):
        cut = -steps % len(items)
        items[:] = items[cut:] + items[:cut]


@implements(deque.__iter__)
def queued(queue: Any, /) -> Iterator[Any]:
    items, changes = parts(queue)
    return _unchanged(items, changes, changes[0])


def _unchanged(items: Any, changes: Any, before: int) -> Iterator[Any]:
    for item in items:
        if changes[0] != before:
            raise RuntimeError
        yield item
    if changes[0] != before:
        raise RuntimeError


@implements(deque.__len__, bytearray.__len__)
def length(wrapper: Any, /) -> int:
    return len(parts(wrapper)[0])


if "__bool__" in vars(deque):
    PRELUDE[vars(deque)["__bool__"]] = lambda queue: length(queue) > 0


@implements(deque.__contains__, bytearray.__contains__)
def holds(wrapper: Any, item: Any, /) -> bool:
    if isinstance(wrapper, bytearray):
        _byte(item)
    return item in parts(wrapper)[0]


@implements(deque.__getitem__)
def item_of(queue: Any, index: int, /) -> Any:
    if not -length(queue) <= index.__index__() < length(queue):
        throw(IndexError)
    return parts(queue)[0][index]


def _byte(number: Any) -> int:
    if not 0 <= number.__index__() < 256:
        raise ValueError
    return int(number)


def _bytes_of(source: Any) -> Any:
    if is_plain(source, int):
        if source < 0:
            raise ValueError
        return [0] * source
    if isinstance(source, (str, np.ndarray)):
        raise TypeError
    return [_byte(number) for number in source]


@implements(bytes)
def new_bytes(source: Any = (), /, encoding: Any = ABSENT) -> Any:
    if encoding is not ABSENT:
        if not isinstance(source, str):
            raise TypeError
        return encoded(source, encoding)
    return frozen(_bytes_of(source), bytes)


@implements(bytearray)
def new_bytearray(source: Any = (), /) -> Any:
    return struct(bytearray, _bytes_of(source))


@implements(bytearray.__getitem__)
def byte_of(array: Any, key: Any, /) -> Any:
    found = parts(array)[0][key]
    return struct(bytearray, found) if isinstance(key, slice) else found


@implements(bytearray.__setitem__)
def set_byte(array: Any, key: Any, value: Any, /) -> None:
    is_slice = isinstance(key, slice)
    parts(array)[0][key] = [_byte(number) for number in value] if is_slice else _byte(value)


@implements(bytearray.append)
def append_byte(array: Any, number: int, /) -> None:
    parts(array)[0].append(_byte(number))


@implements(bytearray.__iter__)
def each_byte(array: Any, /) -> Any:
    return iter(parts(array)[0])
