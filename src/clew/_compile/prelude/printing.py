"""Values to strings, and strings to integers."""

from typing import Any

from clew._compile.lowering.library import PRELUDE, implements
from clew._compile.lowering.primitives import (
    frozen,
    is_constant,
    is_integer,
    is_plain,
    parts,
    refuse,
    require_plain_string,
    special_method,
    throw,
    underlying,
)
from clew._compile.prelude.text import ascii_code
from clew._compile.types.values import Internal

_DIGITS = "0123456789abcdef"


def _digits(number: int, base: int, prefix: str = "") -> Any:
    rest = abs(number.__index__())
    first = size = int(number < 0) + len(prefix)
    higher = rest
    while higher := higher // base:
        size += 1
    characters = ["-"] * (size + 1)
    for i in range(size, first - 1, -1):
        characters[i], rest = _DIGITS[rest % base], rest // base
    for i in range(len(prefix)):
        characters[first - len(prefix) + i] = prefix[i]
    return frozen(characters, str)


PRELUDE.update(
    {
        bin: lambda number, /: _digits(number, 2, "0b"),
        oct: lambda number, /: _digits(number, 8, "0o"),
        hex: lambda number, /: _digits(number, 16, "0x"),
    }
)


class BinaryDigits(Internal):
    """The family of what `bin` gives until strings must be built. It can count its ones."""

    def count(self, digit: str, /) -> int:
        raise NotImplementedError


@implements(BinaryDigits.count)
def _count_ones(digits: Any, digit: str, /) -> Any:
    if not is_constant(digit) or digit != "1":
        refuse("it counts other digits than ones", "count in `str(...)` of it")
    return parts(digits)[0].__index__().bit_count()


@implements(str)
def written(value: Any = "", /) -> Any:
    if (method := special_method(value, "__str__")) is not None:
        return method(value)
    if isinstance(value, str):
        return underlying(value)
    return _digits(value, 10) if is_integer(value) else represented(value)


@implements(repr)
def represented(value: Any, /) -> Any:
    if (method := special_method(value, "__repr__")) is not None:
        return method(value)
    if value is None or is_plain(value, bool):
        return "None" if value is None else "True" if value else "False"
    if is_plain(value, int):
        return _digits(value, 10)
    if isinstance(value, str):
        require_plain_string("takes the `repr` of")
        return _quoted(value)
    if not isinstance(value, (tuple, list)):
        refuse(
            "it makes a string of a value that is not an integer, a string or a sequence of them",
            "keep the value itself, in a tuple",
        )
    inner = ", ".join([represented(item) for item in value])
    return (
        "[" + inner + "]"
        if isinstance(value, list)
        else "(" + inner + "," * (len(value) == 1) + ")"
    )


def _quoted(text: str) -> Any:
    quote = '"' if "'" in text and '"' not in text else "'"
    characters = [quote]
    for each in text:
        if each in (quote, "\\", "\n"):
            characters.append("\\")
        elif not 32 <= ascii_code(each) < 127:
            raise ValueError
        characters.append("n" if each == "\n" else each)
    characters.append(quote)
    return frozen(characters, str)


def formatted(fields: Any) -> Any:
    """Join the fields of a format. Each is the arguments of `field`."""
    characters: list[str] = []
    _append_fields(characters, fields)
    return frozen(characters, str)


def _append_fields(characters: list[str], fields: Any) -> None:
    if fields:
        characters += field(*fields[0])
        _append_fields(characters, fields[1:])


def field(value: Any, writer: Any, base: int, width: int, fill: str, align: str) -> Any:
    text = writer(value) if base == 10 else _digits(value, base)
    if width == 0:
        return text
    if align == "=":
        return text.zfill(width)
    return text.ljust(width, fill) if align == "<" else text.rjust(width, fill)


@implements(int)
def read(text: Any, /, base: int = 10) -> int:
    """Read a sign and digits. Python decides about spaces, underscores and prefixes."""
    if not (isinstance(text, str) and 2 <= base <= 36):
        raise TypeError
    digits = text[1:] if text[:1] in ("-", "+") else text
    if not digits:
        throw(ValueError)
    value = 0
    for character in digits:
        code = ascii_code(character)
        digit = (
            code - 48 if 48 <= code <= 57 else (code | 32) - 87 if 97 <= code | 32 <= 122 else 36
        )
        if digit >= base:
            if base != 10 or code <= 32 or character == "_":
                raise ValueError
            throw(ValueError)
        value = base * value + digit
    return -value if text[0] == "-" else value
