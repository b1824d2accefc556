"""Functions of numbers."""

import math
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import is_plain

_SPLITTER = 2.0**27 + 1


@implements(divmod)
def divided(dividend: Any, divisor: Any, /) -> Any:
    return dividend // divisor, dividend % divisor


@implements(pow)
def power(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if exp < 0 or not (is_plain(base, int) and is_plain(exp, int) and is_plain(mod, int)):
        raise ValueError
    result, base = 1 % mod, base % mod
    while exp:
        if exp & 1:
            result = result * base % mod
        base, exp = base * base % mod, exp >> 1
    return result


@implements(math.pow)
def float_power(base: Any, exponent: Any, /) -> Any:
    return _real(base) ** _real(exponent)


def _real(number: Any) -> float:
    if isinstance(number, str):
        raise TypeError
    return float(number)


@implements(math.gcd)
def gcd(*numbers: int) -> int:
    larger = 0
    for number in numbers:
        smaller = abs(number.__index__())
        while smaller:
            larger, smaller = smaller, larger % smaller
    return larger


@implements(math.lcm)
def lcm(*numbers: int) -> int:
    multiple = 1
    for number in numbers:
        divisor = gcd(multiple, number)
        multiple = divisor and abs(multiple // divisor * number.__index__())
    return multiple


@implements(math.isqrt)
def isqrt(number: int, /) -> int:
    square = number.__index__()
    root = int(math.sqrt(square))
    return root - (root * root > square)


@implements(math.factorial)
def factorial(number: int, /) -> int:
    if number < 0:
        raise ValueError
    return math.prod(range(2, number.__index__() + 1))


@implements(math.comb)
def comb(n: int, k: int, /) -> int:
    size, chosen, ways = n.__index__(), k.__index__(), 1
    if size < 0 or chosen < 0:
        raise ValueError
    for i in range(min(chosen, size - chosen)):
        ways = ways * (size - i) // (i + 1)
    return ways if chosen <= size else 0


@implements(math.hypot)
def hypot(*sides: Any) -> float:
    return _length(sides)


@implements(math.dist)
def dist(first: Any, second: Any, /) -> float:
    return _length(_difference(p, q) for p, q in zip(first, second, strict=True))


def _difference(first: Any, second: Any) -> Any:
    if is_plain(first, int) and is_plain(second, int) and max(abs(first), abs(second)) < 2**52:
        return first - second
    return _real(first) - _real(second)


def _length(sides: Any) -> float:
    """Python works with twice the precision, so it rounds correctly unless that is a close call."""
    total = error = 0.0
    for side in sides:
        if is_plain(side, int) and abs(side) < 2**20 and total < 2.0**50 and total == int(total):
            total += side * side
        else:
            square, low = _square(_real(side))
            larger, smaller = max(total, square), min(total, square)
            total += square
            error += low + (larger - total + smaller)
    root = math.sqrt(total)
    if error == 0:
        return root
    square, low = _square(root)
    correction = (total - square - low + error) / (2 * root)
    if root + correction * (1 + 1e-9) != root + correction * (1 - 1e-9):
        raise ArithmeticError
    return root + correction


def _square(number: float) -> tuple[float, float]:
    """Dekker's exact product, as its rounded value and the rest."""
    if number and not 1e-100 < abs(number) < 1e100:
        raise OverflowError
    scaled = number * _SPLITTER
    high = scaled - (scaled - number)
    low, square = number - high, number * number
    return square, high * high - square + 2 * high * low + low * low


@implements(math.isclose)
def is_close(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    gap = abs(_real(a) - _real(b))
    if rel_tol < 0 or abs_tol < 0 or gap == math.inf:
        raise ValueError
    return gap <= rel_tol * max(fabs(a), fabs(b)) or gap <= abs_tol


@implements(float.is_integer)
def is_integer(number: float, /) -> bool:
    return abs(number) < math.inf and number % 1.0 == 0


@implements(math.fabs)
def fabs(number: Any, /) -> float:
    return abs(_real(number))


@implements(math.isfinite)
def is_finite(number: Any, /) -> bool:
    return fabs(number) < math.inf


@implements(math.isinf)
def is_infinite(number: Any, /) -> bool:
    return fabs(number) == math.inf
