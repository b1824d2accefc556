"""Iterators made from others, and unpacking."""

import itertools
from collections.abc import Iterator
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import is_iterator, refuse

ABSENT: Any = object()
_STEPPED = "it calls `islice` with a step"
_NOT_SEQUENCES = "it applies `zip(*...)` to dicts"
_NOT_REVERSIBLE = "it reverses a set or dict"


@implements(next)
def next_of(iterator: Any, default: Any = ABSENT, /) -> Any:
    if not is_iterator(iterator):
        raise TypeError
    for item in iterator:
        return item
    if default is ABSENT:
        raise StopIteration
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
    return _columns(tuple(sources), strict)


def _columns(rows: Any, strict: bool) -> Iterator[Any]:
    for row in rows:
        if isinstance(row, dict):
            refuse(_NOT_SEQUENCES)
    if strict and any(len(row) != len(rows[0]) for row in rows):
        raise ValueError
    for i in range(min([len(row) for row in rows], default=0)):
        yield tuple([row[i] for row in rows])


@implements(map)
def mapped(function: Any, first: Any, /, *others: Any) -> Iterator[Any]:
    for row in zipped(*prepended(first, others)):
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
    if isinstance(items, (set, frozenset, dict)):
        refuse(_NOT_REVERSIBLE)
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
    if len(rest) > 1:
        refuse(_STEPPED)
    if start < 0 or (stop is not None and stop < start):
        raise ValueError
    if stop != 0:
        for i, item in enumerate(items):
            if i >= start.__index__():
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


def call_unpacked(function: Any, arguments: Any, count: int) -> Any:
    return function(*unpacked(arguments, count))
