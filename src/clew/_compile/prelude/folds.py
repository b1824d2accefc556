"""Functions that read a whole iterable and give one answer."""

import functools
import math
import sys
from typing import Any

from clew._compile.lowering.comparisons import position_by_vectors
from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import is_plain, selected, throw
from clew._compile.prelude.iterators import ABSENT
from clew._compile.prelude.sets import in_any_order

# Python's sum keeps track of its rounding error: for floats since 3.12, for integers since 3.14.
_COMPENSATES = sys.version_info >= (3, 12)
_COMPENSATES_INTEGERS = sys.version_info >= (3, 14)


@implements(list)
def listed(items: Any, /) -> Any:
    return [item for item in items]  # noqa: C416


@implements(tuple)
def tupled(items: Any, /) -> Any:
    return tuple(listed(items))


@implements(any)
def is_any(items: Any, /) -> bool:
    for item in in_any_order(items):  # noqa: SIM110
        if item:
            return True
    return False


@implements(all)
def are_all(items: Any, /) -> bool:
    for item in in_any_order(items):  # noqa: SIM110
        if not item:
            return False
    return True


@implements(sum)
def total_of(items: Any, /, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError
    if _COMPENSATES:
        return _compensated_total(items, start)
    for item in items:
        start = start + item
    return start


def _compensated_total(items: Any, total: Any) -> Any:
    error = 0.0
    for item in items:
        if not is_plain(total, float):
            total = total + item
        elif is_plain(item, float) or (_COMPENSATES_INTEGERS and is_plain(item, int)):
            term = float(item)
            larger, smaller = (total, term) if abs(total) >= abs(term) else (term, total)
            total += term
            if math.isfinite(total):
                error += (larger - total) + smaller
        elif is_plain(item, int):
            total += item
        else:
            total = (total + error if error else total) + item
    return total + error if is_plain(total, float) and error else total


@implements(math.prod)
def product_of(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@implements(functools.reduce)
def reduced(function: Any, items: Any, result: Any = ABSENT, /) -> Any:
    for item in items:
        result = item if result is ABSENT else function(result, item)
    if result is ABSENT:
        raise TypeError
    return result


@implements(min)
def least(*arguments: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(arguments, key, default, False)


@implements(max)
def greatest(*arguments: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(arguments, key, default, True)


def _extreme(arguments: Any, key: Any, default: Any, is_greatest: bool) -> Any:
    if not arguments or (len(arguments) > 1 and default is not ABSENT):
        raise TypeError
    items = arguments if len(arguments) > 1 else arguments[0]
    best = best_rank = ABSENT
    for item in in_any_order(items) if key is None else items:
        rank = item if key is None else key(item)
        if best is ABSENT or (rank > best_rank if is_greatest else rank < best_rank):
            best, best_rank = item, rank
    if best is ABSENT and default is ABSENT:
        throw(ValueError)
    return default if best is ABSENT else best


def is_among(wanted: Any, items: Any) -> bool:
    if (at := position_by_vectors(items, wanted)) is not None:
        return at >= 0  # type: ignore[no-any-return]
    for item in items:  # noqa: SIM110
        if item == wanted:
            return True
    return False


@implements(tuple.index, list.index, range.index)
def index_of(items: Any, wanted: Any, start: int = 0, stop: int = sys.maxsize, /) -> int:
    first, count, _ = selected(slice(start.__index__(), stop.__index__()), len(items))
    for i in range(first, first + count):
        if items[i] == wanted:
            return i
    return throw(ValueError)  # type: ignore[no-any-return]


@implements(tuple.count, list.count)
def count_of(items: Any, wanted: Any, /) -> int:
    count = 0
    for item in items:
        count += bool(item == wanted)
    return count


@implements(range.__contains__)
def is_in_range(numbers: range, wanted: Any, /) -> bool:
    if (
        isinstance(wanted, (tuple, list, str, set, frozenset))
        or wanted is None
        or int(wanted) != wanted
    ):
        return False
    offset = int(wanted) - numbers.start
    return offset % numbers.step == 0 and 0 <= offset // numbers.step < len(numbers)


def range_item(numbers: range, index: Any) -> Any:
    if isinstance(index, slice):
        first, count, step = selected(index, len(numbers))
        start, stride = numbers.start + first * numbers.step, step * numbers.step
        return range(start, start + count * stride, stride)
    position = index.__index__() + (len(numbers) if index < 0 else 0)
    if not 0 <= position < len(numbers):
        raise IndexError
    return numbers.start + position * numbers.step
