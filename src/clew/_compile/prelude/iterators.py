"""Iterators made from others, and unpacking."""

import itertools
from collections.abc import Iterator, MappingView
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import (
    call_with_tuple,
    is_iterator,
    throw,
    unshared,
)

ABSENT: Any = object()


@implements(next)
def next_of(iterator: Any, default: Any = ABSENT, /) -> Any:
    if not is_iterator(iterator):
        raise TypeError
    for item in iterator:
        return item
    if default is ABSENT:
        throw(StopIteration)
    return default


@implements(enumerate)
def numbered(iterable: Any, start: int = 0) -> Iterator[Any]:
    number = start.__index__()
    for item in iterable:
        yield number, item
        number += 1


@implements(zip)
def zipped(*sources: Any, strict: bool = False) -> Iterator[Any]:
    if not sources:
        return
    others = _iterators(sources[1:])
    for item in sources[0]:
        if (rest := _next_row(others)) is None:
            if strict:
                raise ValueError
            return
        yield prepended(item, rest)
    if strict and _has_more(others):
        raise ValueError


def _has_more(iterators: Any) -> bool:
    return bool(iterators) and (_next_row(iterators[:1]) is not None or _has_more(iterators[1:]))


def _iterators(sources: Any) -> Any:
    return prepended(iter(sources[0]), _iterators(sources[1:])) if sources else ()


def _next_row(iterators: Any) -> Any:
    if not iterators:
        return ()
    for item in iterators[0]:
        rest = _next_row(iterators[1:])
        return None if rest is None else prepended(item, rest)
    return None


def prepended(item: Any, rest: Any) -> Any:
    return (item,) + rest  # noqa: RUF005  # unpacking would go through a list, and mix the types


def transposed(sources: Any, *, strict: bool = False) -> Iterator[Any]:
    """`zip(*sources)`, for any number of sequences."""
    return _columns(tuple([_indexable(source) for source in sources]), strict)


def _indexable(source: Any) -> Any:
    """`zip` would read an iterator only as far as the shortest goes, which nobody may see."""
    return source if isinstance(source, (tuple, str)) else tuple(unshared(source))


def _columns(rows: Any, strict: bool) -> Iterator[Any]:
    if strict and any(len(row) != len(rows[0]) for row in rows):
        raise ValueError
    for i in range(min([len(row) for row in rows], default=0)):
        yield tuple([row[i] for row in rows])


@implements(map)
def mapped(function: Any, first: Any, /, *others: Any) -> Iterator[Any]:
    for row in zip(*prepended(first, others)):  # noqa: B905
        yield function(*row)


@implements(filter)
def filtered(test: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


@implements(reversed)
def backwards(items: Any, /) -> Iterator[Any]:
    if isinstance(items, range):
        last = items.start + (len(items) - 1) * items.step
        return iter(range(last, items.start - items.step, -items.step))
    if isinstance(items, (set, frozenset)) or is_iterator(items):
        raise TypeError
    if isinstance(items, (dict, MappingView)):
        return reversed(tuple(items))  # type: ignore[arg-type]
    return _from_the_end(items, len(items))


def _from_the_end(items: Any, size: int) -> Iterator[Any]:
    for i in range(size - 1, -1, -1):
        yield items[i]


@implements(itertools.chain)
def chained(*sources: Any) -> Iterator[Any]:
    return flattened(sources)


@implements(itertools.chain.from_iterable)
def flattened(sources: Any, /) -> Iterator[Any]:
    for source in sources:
        for item in source:  # noqa: UP028  # `yield from` would claim the source
            yield item


@implements(itertools.islice)
def window(items: Any, first: Any, /, *rest: Any) -> Iterator[Any]:
    start, stop = (0 if first is None else first, rest[0]) if rest else (0, first)
    step = 1 if len(rest) < 2 or rest[1] is None else rest[1].__index__()
    if start < 0 or step < 1 or len(rest) > 2 or (stop is not None and stop < start):
        raise ValueError
    if stop != 0:
        for i, item in enumerate(items):
            if i >= start.__index__() and (i - start) % step == 0:
                yield item
            if stop is not None and i + 1 == stop.__index__():
                return


@implements(itertools.accumulate)
def running(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    total = ABSENT
    for item in iterable if initial is None else chained((initial,), iterable):
        total = item if total is ABSENT else total + item if func is None else func(total, item)
        yield total


@implements(itertools.pairwise)
def neighbours(items: Any, /) -> Iterator[Any]:
    before = ABSENT
    for item in items:
        if before is not ABSENT:
            yield before, item
        before = item


@implements(itertools.count)
def counting(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start += step


@implements(itertools.repeat)
def repeating(value: Any, times: int | None = None) -> Iterator[Any]:
    for _ in counting() if times is None else range(times):
        yield value


@implements(itertools.cycle)
def cycling(items: Any, /) -> Iterator[Any]:
    saved = []
    for item in items:
        saved.append(item)
        yield item
    while saved:
        for item in saved:
            yield item


@implements(itertools.takewhile)
def taken_while(test: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


@implements(itertools.dropwhile)
def dropped_while(test: Any, items: Any, /) -> Iterator[Any]:
    is_dropping = True
    for item in items:
        if not (is_dropping := is_dropping and bool(test(item))):
            yield item


@implements(itertools.filterfalse)
def filtered_out(test: Any, items: Any, /) -> Iterator[Any]:
    return (item for item in items if not (item if test is None else test(item)))


@implements(itertools.compress)
def compressed(data: Any, selectors: Any) -> Iterator[Any]:
    return (item for item, is_kept in zipped(data, selectors) if is_kept)


@implements(itertools.starmap)
def star_mapped(function: Any, rows: Any, /) -> Iterator[Any]:
    return (function(*row) for row in rows)


@implements(itertools.zip_longest)
def zipped_longest(first: Any, second: Any, /, *, fillvalue: Any = None) -> Iterator[Any]:
    others = iter(second)
    for item in first:
        yield item, next(others, fillvalue)
    for item in others:
        yield fillvalue, item


@implements(itertools.groupby)
def grouped(iterable: Any, key: Any = None) -> Iterator[Any]:
    """Each group is read ahead, and is emptied when the next begins, as Python's is."""
    items = tuple(iterable)
    keys = items if key is None else tuple([key(item) for item in items])
    current, start = [0], 0

    def group(first: int, end: int) -> Iterator[Any]:
        for i in range(first, end):
            if current[0] != first:
                return
            yield items[i]

    while start < len(items):
        end = start + 1
        while end < len(items) and keys[start] == keys[end]:
            end += 1
        yield keys[start], group(start, end)
        start = current[0] = end


def first_items(items: Any, count: int) -> Any:
    """The first items of a sequence, held apart. `count` is a constant."""
    return first_items(items, count - 1) + (items[count - 1],) if count else ()  # noqa: RUF005


def unpacked(iterable: Any, count: int) -> Any:
    items = tuple(iterable)
    if len(items) != count:
        raise ValueError
    return first_items(items, count)


def unpacked_with_star(iterable: Any, before: int, after: int) -> Any:
    items = tuple(iterable)
    if len(items) < before + after:
        raise ValueError
    end = len(items) - after
    rest = prepended(list(items[before:end]), first_items(items[end:], after))
    return first_items(items, before) + rest


def call_unpacked(function: Any, arguments: Any, least: int, most: int, /, **keywords: Any) -> Any:
    """Call with as many arguments as there turn out to be. The limits are constants."""
    items = tuple(arguments)
    if len(items) == most:
        return function(*first_items(items, most), **keywords)
    if most <= least:
        raise TypeError
    return call_unpacked(function, items, least, most - 1, **keywords)


def call_with_rest(function: Any, arguments: Any, count: int, /, **keywords: Any) -> Any:
    """Call a function that has `count` parameters before its `*arguments`."""
    items = tuple(arguments)
    return call_with_tuple(function, first_items(items, count), items[count:], keywords)
