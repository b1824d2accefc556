"""Products, combinations and permutations.

Of a small size that is written in the code, they are nested loops. Otherwise a list of indices
counts through them.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import is_constant, is_held_apart
from clew._compile.prelude.iterators import prepended

_MOST_LOOPS = 4


@implements(itertools.product)
def product(*sources: Any, repeat: int = 1) -> Iterator[Any]:
    if is_held_apart(sources) and _is_small(repeat) and _is_small(len(sources) * repeat):
        return _product(_pools(sources) * repeat)
    return _counted_product(tuple([tuple(source) for source in sources]) * _checked(repeat))


def _pools(sources: Any) -> Any:
    return prepended(_pool(sources[0]), _pools(sources[1:])) if sources else ()


def _pool(iterable: Any) -> Any:
    return iterable if isinstance(iterable, range) else tuple(iterable)


def _is_small(size: int) -> bool:
    return bool(is_constant(size)) and 0 <= size <= _MOST_LOOPS


def _checked(size: int) -> int:
    if size.__index__() < 0:
        raise ValueError
    return size


def _counted_product(pools: Any) -> Iterator[Any]:
    indices = [0] * len(pools)
    place = 0 if all(pools) else -1
    while place >= 0:
        yield tuple([pools[i][indices[i]] for i in range(len(pools))])
        place = len(pools) - 1
        while place >= 0 and indices[place] == len(pools[place]) - 1:
            indices[place] = 0
            place -= 1
        if place >= 0:
            indices[place] += 1


def _counted_combinations(pool: Any, size: int, gap: int) -> Iterator[Any]:
    """Each index is at least `gap` above the one before."""
    indices = [i * gap for i in range(_checked(size))]
    place = 0 if size == 0 or indices[-1] < len(pool) else -1
    while place >= 0:
        yield tuple([pool[i] for i in indices])
        place = size - 1
        while place >= 0 and indices[place] == len(pool) - 1 - (size - 1 - place) * gap:
            place -= 1
        if place >= 0:
            first = indices[place] + 1
            for i in range(place, size):
                indices[i] = first + (i - place) * gap


def _counted_permutations(pool: Any, size: int) -> Iterator[Any]:
    """With the unused indices falling, the next whole permutation changes the used ones."""
    order = [i for i in range(len(pool))]  # noqa: C416
    place = 0 if _checked(size) <= len(pool) else -1
    while place >= 0:
        yield tuple([pool[order[i]] for i in range(size)])
        _reverse_from(order, size)
        place = len(order) - 2
        while place >= 0 and order[place] > order[place + 1]:
            place -= 1
        if place >= 0:
            larger = len(order) - 1
            while order[larger] < order[place]:
                larger -= 1
            order[place], order[larger] = order[larger], order[place]
            _reverse_from(order, place + 1)


def _reverse_from(items: Any, first: int) -> None:
    last = len(items) - 1
    while first < last:
        items[first], items[last] = items[last], items[first]
        first, last = first + 1, last - 1


def _product(pools: Any) -> Iterator[Any]:
    if not pools:
        yield ()
        return
    for item in pools[0]:
        for rest in _product(pools[1:]):
            yield prepended(item, rest)


@implements(itertools.combinations)
def combinations(iterable: Any, r: int) -> Iterator[Any]:
    pool = _pool(iterable)
    return _combinations(pool, r, 0, 1) if _is_small(r) else _counted_combinations(pool, r, 1)


@implements(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Any, r: int) -> Iterator[Any]:
    pool = _pool(iterable)
    return _combinations(pool, r, 0, 0) if _is_small(r) else _counted_combinations(pool, r, 0)


def _combinations(pool: Any, size: int, first: int, gap: int) -> Iterator[Any]:
    if size == 0:
        yield ()
        return
    for i in range(first, len(pool)):
        for rest in _combinations(pool, size - 1, i + gap, gap):
            yield prepended(pool[i], rest)


@implements(itertools.permutations)
def permutations(iterable: Any, r: int | None = None) -> Iterator[Any]:
    pool = _pool(iterable)
    size = len(pool) if r is None else r
    return _permutations(pool, size, ()) if _is_small(size) else _counted_permutations(pool, size)


def _permutations(pool: Any, size: int, taken: Any) -> Iterator[Any]:
    if size == 0:
        yield ()
        return
    for i in range(len(pool)):
        if i not in taken:
            for rest in _permutations(pool, size - 1, prepended(i, taken)):
                yield prepended(pool[i], rest)
