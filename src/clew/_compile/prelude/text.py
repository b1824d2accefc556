"""Strings, as far as mazes and move labels need them. Case beyond ASCII is left to Python."""

from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import as_text, is_plain, parts, refuse, struct

_NOT_WRITABLE = "it applies str() to something other than an integer or a string"
_CASE_GAP = ord("a") - ord("A")


def _ascii(character: str) -> int:
    if ord(character) > 127:
        raise ValueError
    return ord(character)


def _count_between(text: str, first: str, last: str) -> int:
    count = 0
    for character in text:
        count += ord(first) <= _ascii(character) <= ord(last)
    return count


@implements(str.isupper)
def is_upper(text: str, /) -> bool:
    return _count_between(text, "A", "Z") > 0 and _count_between(text, "a", "z") == 0


@implements(str.islower)
def is_lower(text: str, /) -> bool:
    return _count_between(text, "a", "z") > 0 and _count_between(text, "A", "Z") == 0


@implements(str.isalpha)
def is_alphabetic(text: str, /) -> bool:
    return 0 < len(text) == _count_between(text, "a", "z") + _count_between(text, "A", "Z")


@implements(str.isdigit)
def is_digits(text: str, /) -> bool:
    return 0 < len(text) == _count_between(text, "0", "9")


@implements(str.upper)
def upper(text: str, /) -> Any:
    return _shifted(text, "a", "z", -_CASE_GAP)


@implements(str.lower)
def lower(text: str, /) -> Any:
    return _shifted(text, "A", "Z", _CASE_GAP)


def _shifted(text: str, first: str, last: str, gap: int) -> Any:
    def shift(character: str) -> str:
        return chr(ord(character) + gap * (ord(first) <= _ascii(character) <= ord(last)))

    return shift(text[0]) if len(text) == 1 else as_text([shift(each) for each in text])


@implements(str.find)
def find(text: str, part: Any, /) -> int:
    if not isinstance(part, str):
        raise TypeError
    for i in range(len(text) - len(part) + 1):
        if text[i] == part if len(part) == 1 else text[i : i + len(part)] == part:
            return i
    return -1


def is_within(part: Any, text: str) -> bool:
    return find(text, part) >= 0


@implements(str.index)
def index(text: str, part: Any, /) -> int:
    if (at := find(text, part)) < 0:
        raise ValueError
    return at


@implements(str.count)
def count(text: str, part: Any, /) -> int:
    if not isinstance(part, str):
        raise TypeError
    found = i = 0
    while i + len(part) <= len(text):
        is_here = text[i : i + len(part)] == part
        found += is_here
        i += max(1, is_here * len(part))
    return found


@implements(str.zfill)
def zero_filled(text: str, width: int, /) -> str:
    if text[:1] in ("+", "-"):
        raise ValueError
    return "0" * (width - len(text)) + text


@implements(str.join)
def join(separator: str, pieces: Any, /) -> Any:
    characters: list[str] = []
    for i, piece in enumerate(pieces):
        if not isinstance(piece, str):
            raise TypeError
        if i:
            characters.extend(separator)
        characters.extend(piece)
    return as_text(characters)


@implements(str)
def written(value: Any, /) -> Any:
    if isinstance(value, str):
        return value
    if not is_plain(value, int) or isinstance(value, bool):
        refuse(_NOT_WRITABLE)
    rest = abs(value)
    characters = [chr(ord("0") + rest % 10)]
    while rest := rest // 10:
        characters.append(chr(ord("0") + rest % 10))
    if value < 0:
        characters.append("-")
    characters.reverse()
    return as_text(characters)


class BinaryDigits:
    """The family of what `bin` gives. It is only ever asked to count its ones."""

    def count(self, digit: str, /) -> int:
        if digit != "1":
            raise ValueError
        return int(parts(self)[0].bit_count())


implements(BinaryDigits.count)(BinaryDigits.count)


@implements(bin)
def binary_digits(number: int, /) -> Any:
    return struct(BinaryDigits, number.__index__())


@implements(int)
def read(text: Any, /) -> int:
    """Read plain digits. Python decides about spaces, underscores and the rest."""
    digits = text[1:] if text[0] == "-" else text
    if not is_digits(digits):
        raise ValueError
    value = 0
    for digit in digits:
        value = 10 * value + (ord(digit) - ord("0"))
    return -value if text[0] == "-" else value
