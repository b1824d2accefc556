"""The methods that change lists, sorting and bisection."""

import bisect
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import is_plain, selected, shorten, splice, throw
from clew._compile.prelude.folds import index_of
from clew._compile.prelude.sets import in_any_order

_LONGEST_INSERTED = 32


@implements(list.extend, list.__init__)
def extend(items: Any, more: Any = (), /) -> None:
    if isinstance(more, (tuple, list, str)):
        splice(items, len(items), 0, more)
    else:
        for item in more:
            items.append(item)


def extended(items: Any, more: Any) -> Any:
    extend(items, more)
    return items


def multiplied(items: Any, times: int) -> Any:
    items[:] = tuple(items) * times
    return items


@implements(list.insert)
def insert(items: Any, index: int, item: Any, /) -> None:
    splice(items, selected(slice(index.__index__(), None), len(items))[0], 0, (item,))


@implements(list.pop)
def pop(items: Any, index: int = -1, /) -> Any:
    position = index.__index__()
    if not -len(items) <= position < len(items):
        throw(IndexError)
    item = items[position]
    if position == -1:
        shorten(items, 0, 1)
    elif position == 0:
        shorten(items, 1, 0)
    else:
        splice(items, position + len(items) if position < 0 else position, 1, ())
    return item


@implements(list.remove)
def remove(items: Any, item: Any, /) -> None:
    splice(items, index_of(items, item), 1, ())


@implements(list.clear)
def clear(items: Any, /) -> None:
    shorten(items, 0, len(items))


def assign_slice(items: Any, key: slice, new: Any) -> None:
    replacement = tuple(new)
    first, count, step = selected(key, len(items))
    if step == 1:
        splice(items, first, count, replacement)
    elif count != len(replacement):
        raise ValueError
    else:
        for i in range(count):
            items[first + i * step] = replacement[i]


def delete_slice(items: Any, key: slice) -> None:
    first, count, step = selected(key, len(items))
    if step == 1:
        splice(items, first, count, ())
    else:
        for i in range(count):  # each deletion moves the later items down
            splice(items, first + i * (step - 1 if step > 0 else step), 1, ())


@implements(list.reverse)
def reverse(items: Any, /) -> None:
    last = len(items) - 1
    for i in range(len(items) // 2):
        items[i], items[last - i] = items[last - i], items[i]


@implements(list.sort)
def sort(items: Any, /, *, key: Any = None, reverse: bool = False) -> None:
    try:
        if key is None:
            _sort(items, None, reverse)
            return
        held = list(items)
        clear(items)  # which is how Python shows the list to `key`
        _sort(held, [key(item) for item in held], reverse)
    except BaseException:  # Python decides in what order an exception leaves the list
        raise
    if items:
        raise ValueError
    extend(items, held)


@implements(sorted)
def sorted_copy(iterable: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    items = list(in_any_order(iterable) if key is None else iterable)
    _sort(items, None if key is None else [key(item) for item in items], reverse)
    return items


def _sort(items: Any, keys: Any, reverse: bool) -> None:
    """Sort short runs by insertion, then merge them. Both are stable. Any `keys` move along."""
    if not is_plain(reverse, int):
        raise TypeError
    size, ranks = len(items), items if keys is None else keys
    for end in range(1, size):
        item, rank, i = items[end], ranks[end], end
        while i % _LONGEST_INSERTED and _precedes(rank, ranks[i - 1], reverse):
            items[i] = items[i - 1]
            if keys is not None:
                keys[i] = keys[i - 1]
            i -= 1
        items[i] = item
        if keys is not None:
            keys[i] = rank
    if size > _LONGEST_INSERTED:
        _merge_runs(items, keys, reverse)


def _merge_runs(items: Any, keys: Any, reverse: bool) -> None:
    size, run = len(items), _LONGEST_INSERTED
    while run < size:
        old = list(items)
        ranks = old if keys is None else list(keys)
        left = middle = right = end = 0
        for i in range(size):
            if i == end:
                left, middle, end = i, min(i + run, size), min(i + 2 * run, size)
                right = middle
            if left == middle or (right < end and _precedes(ranks[right], ranks[left], reverse)):
                taken, right = right, right + 1
            else:
                taken, left = left, left + 1
            items[i] = old[taken]
            if keys is not None:
                keys[i] = ranks[taken]
        run *= 2


def _precedes(rank: Any, other: Any, reverse: bool) -> Any:
    return other < rank if reverse else rank < other


@implements(bisect.bisect_left)
def bisect_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
    return _bisect(a, x, False, lo, hi, key)


@implements(bisect.bisect_right)
def bisect_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
    return _bisect(a, x, True, lo, hi, key)


def _bisect(
    items: Any, wanted: Any, after_equals: bool, start: int = 0, end: Any = None, key: Any = None
) -> int:
    low, high = start.__index__(), len(items) if end is None else end.__index__()
    if low < 0 or high < 0:
        raise ValueError
    while low < high:
        middle = (low + high) // 2
        item = items[middle] if key is None else key(items[middle])
        if not wanted < item if after_equals else item < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@implements(bisect.insort_right)
def insert_in_order(items: Any, item: Any, /) -> None:
    insert(items, _bisect(items, item, True), item)
