"""Functions of numbers."""

import math
import operator
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import is_plain, refuse

_EXACT_SQUARES = 2**40
_FLOAT_DISTANCE = "`hypot` and `dist` compile only for integers; math.sqrt compiles for floats"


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
    if not numbers:
        return 0
    larger, smaller = abs(numbers[0].__index__()), gcd(*numbers[1:])
    while smaller:
        larger, smaller = smaller, larger % smaller
    return larger


@implements(math.lcm)
def lcm(first: int, second: int, /) -> int:
    divisor = gcd(first, second)
    return divisor and abs(first.__index__() // divisor * second.__index__())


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
    """Python's is correctly rounded for small integers, and so is the root of their exact sum."""
    return _length(sides)


@implements(math.dist)
def dist(first: Any, second: Any, /) -> float:
    return _length(_whole(p) - _whole(q) for p, q in zip(first, second, strict=True))


def _length(sides: Any) -> float:
    square = 0
    for side in sides:
        square += _whole(side) ** 2
    if square > _EXACT_SQUARES:
        raise OverflowError
    return math.sqrt(square)


def _whole(number: Any) -> int:
    if is_plain(number, float):
        refuse(_FLOAT_DISTANCE)
    return operator.index(number)


@implements(math.fabs)
def fabs(number: Any, /) -> float:
    return abs(_real(number))


@implements(math.isfinite)
def is_finite(number: Any, /) -> bool:
    return fabs(number) < math.inf


@implements(math.isinf)
def is_infinite(number: Any, /) -> bool:
    return fabs(number) == math.inf
