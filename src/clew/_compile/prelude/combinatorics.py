"""Products, combinations and permutations, of a size that is written in the code."""

import itertools
from collections.abc import Iterator
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import is_constant, refuse
from clew._compile.prelude.iterators import prepended

_VARYING_SIZE = "the size of a product, combination or permutation is not written in the code"


@implements(itertools.product)
def product(*sources: Any, repeat: int = 1) -> Iterator[Any]:
    return _product(_pools(sources) * _size(repeat))


def _pools(sources: Any) -> Any:
    return prepended(_pool(sources[0]), _pools(sources[1:])) if sources else ()


def _pool(iterable: Any) -> Any:
    return iterable if isinstance(iterable, range) else tuple(iterable)


def _size(size: int) -> int:
    if not is_constant(size):
        refuse(_VARYING_SIZE)
    if size < 0:
        raise ValueError
    return size


def _product(pools: Any) -> Iterator[Any]:
    if not pools:
        yield ()
        return
    for item in pools[0]:
        for rest in _product(pools[1:]):
            yield prepended(item, rest)


@implements(itertools.combinations)
def combinations(iterable: Any, r: int) -> Iterator[Any]:
    return _combinations(_pool(iterable), _size(r), 0, 1)


@implements(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Any, r: int) -> Iterator[Any]:
    return _combinations(_pool(iterable), _size(r), 0, 0)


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
    return _permutations(pool, _size(len(pool) if r is None else r), ())


def _permutations(pool: Any, size: int, taken: Any) -> Iterator[Any]:
    if size == 0:
        yield ()
        return
    for i in range(len(pool)):
        if i not in taken:
            for rest in _permutations(pool, size - 1, prepended(i, taken)):
                yield prepended(pool[i], rest)
