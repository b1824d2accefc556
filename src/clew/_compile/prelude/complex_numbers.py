"""Complex numbers, which stand for positions and directions in the plane."""

from typing import Any

from clew._compile.lowering.builtin import c_hypot
from clew._compile.lowering.library import PRELUDE, implements
from clew._compile.lowering.primitives import is_plain, refuse, struct

_HIGHEST_EXACT_POWER = 100  # up to which Python multiplies


@implements(complex)
def new_complex(real: Any = 0, imag: Any = 0) -> Any:
    if isinstance(real, complex):
        if imag:
            raise ValueError
        return real
    if isinstance(real, str) or isinstance(imag, str):
        raise ValueError
    return struct(complex, float(real), float(imag))


def _operand(number: Any) -> Any:
    if isinstance(number, (tuple, list, str)) or number is None:
        raise TypeError
    if not (is_plain(number, int) or is_plain(number, float) or is_plain(number, complex)):
        refuse(
            "it combines a complex number with another kind of value", "convert it with complex()"
        )
    return number if isinstance(number, complex) else struct(complex, float(number), 0.0)


@implements(complex.__add__, complex.__radd__)
def add(left: Any, other: Any, /) -> Any:
    right = _operand(other)
    return struct(complex, left.real + right.real, left.imag + right.imag)


@implements(complex.__sub__)
def subtract(left: Any, other: Any, /) -> Any:
    right = _operand(other)
    return struct(complex, left.real - right.real, left.imag - right.imag)


@implements(complex.__mul__, complex.__rmul__)
def multiply(left: Any, other: Any, /) -> Any:
    right = _operand(other)
    real = left.real * right.real - left.imag * right.imag
    return struct(complex, real, left.real * right.imag + left.imag * right.real)


@implements(complex.__truediv__)
def divide(left: Any, other: Any, /) -> Any:
    """Smith's method, as in CPython."""
    a, b, c, d = left.real, left.imag, _operand(other).real, _operand(other).imag
    if abs(c) >= abs(d):
        ratio = d / c
        return struct(complex, (a + b * ratio) / (c + d * ratio), (b - a * ratio) / (c + d * ratio))
    ratio = c / d
    return struct(complex, (a * ratio + b) / (c * ratio + d), (b * ratio - a) / (c * ratio + d))


@implements(complex.__pow__)
def power(base: Any, exponent: int, /) -> Any:
    if not 0 <= exponent.__index__() <= _HIGHEST_EXACT_POWER:
        raise ValueError
    result = struct(complex, 1.0, 0.0)
    while exponent:
        if exponent & 1:
            result = multiply(result, base)
        base, exponent = multiply(base, base), exponent >> 1
    c_hypot(result.real, result.imag)  # Python refuses an infinite result
    return result


@implements(complex.__eq__)
def equals(left: Any, other: Any, /) -> Any:
    if isinstance(other, complex):
        return left.real == other.real and left.imag == other.imag
    return left.imag == 0 and left.real == other


def _unordered(_left: Any, _right: Any, /) -> Any:
    raise TypeError


PRELUDE.update(
    {
        complex.__rsub__: lambda right, left, /: subtract(_operand(left), right),
        complex.__rtruediv__: lambda right, left, /: divide(_operand(left), right),
        complex.__ne__: lambda left, right, /: not equals(left, right),
        complex.__neg__: lambda z, /: struct(complex, -z.real, -z.imag),
        complex.__pos__: lambda z, /: z,
        complex.__abs__: lambda z, /: c_hypot(z.real, z.imag),
        complex.__bool__: lambda z, /: z.real != 0 or z.imag != 0,
        complex.conjugate: lambda z, /: struct(complex, z.real, -z.imag),
        **{vars(complex)[f"__{name}__"]: _unordered for name in ("lt", "le", "gt", "ge")},
    }
)
