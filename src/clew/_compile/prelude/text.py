"""The methods of strings. Case, digits and white space beyond ASCII are left to Python."""

from typing import Any

from clew._compile.lowering.library import PRELUDE, implements
from clew._compile.lowering.primitives import (
    frozen,
    holds_characters,
    is_character,
    is_plain,
    leave_to_python,
    selected,
    throw,
)

_CASE_GAP = ord("a") - ord("A")


def ascii_code(character: str) -> int:
    if ord(character) > 127:
        leave_to_python("it asks about the case or class of a character beyond ASCII")
    return ord(character)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _is_between(character: str, first: str, last: str) -> bool:
    return (ord(first) <= ascii_code(character)) & (ord(character) <= ord(last))


def _count_between(text: str, first: str, last: str) -> int:
    count = 0
    for character in text:
        count += _is_between(character, first, last)
    return count


def _count_letters(text: str) -> int:
    return _count_between(text, "a", "z") + _count_between(text, "A", "Z")


def is_blank(character: str) -> bool:
    return _is_between(character, "\t", "\r") or _is_between(character, "\x1c", " ")


@implements(str.isupper)
def is_upper(text: str, /) -> bool:
    return _count_between(text, "A", "Z") > 0 and _count_between(text, "a", "z") == 0


@implements(str.islower)
def is_lower(text: str, /) -> bool:
    return _count_between(text, "a", "z") > 0 and _count_between(text, "A", "Z") == 0


@implements(str.isalpha)
def is_alphabetic(text: str, /) -> bool:
    return 0 < len(text) == _count_letters(text)


@implements(str.isalnum)
def is_alphanumeric(text: str, /) -> bool:
    return 0 < len(text) == _count_letters(text) + _count_between(text, "0", "9")


@implements(str.isdigit, str.isdecimal, str.isnumeric)
def is_digits(text: str, /) -> bool:
    return 0 < len(text) == _count_between(text, "0", "9")


@implements(str.isspace)
def is_space(text: str, /) -> bool:
    return len(text) > 0 and all(is_blank(character) for character in text)


@implements(str.upper)
def upper(text: str, /) -> Any:
    return _recased(text, True, False)


@implements(str.lower, str.casefold)
def lower(text: str, /) -> Any:
    return _recased(text, False, True)


@implements(str.swapcase)
def swap_case(text: str, /) -> Any:
    return _recased(text, True, True)


@implements(str.capitalize)
def capitalised(text: str, /) -> Any:
    return upper(text[:1]) + lower(text[1:])


def _recased(text: str, raises: bool, lowers: bool) -> Any:
    def recase(character: str) -> str:
        up, down = (
            raises & _is_between(character, "a", "z"),
            lowers & _is_between(character, "A", "Z"),
        )
        return chr(ord(character) + _CASE_GAP * (down - up))

    if is_character(text):
        return recase(text)
    return frozen([recase(each) for each in text], str)


def _is_at(text: Any, part: Any, at: int) -> bool:
    return bool(text[at] == part if is_character(part) else text[at : at + len(part)] == part)


def _starts(text: Any, part: Any, start: Any, end: Any) -> Any:
    """The places at which a part might begin."""
    first, count, _ = selected(slice(start, end), len(text))
    is_void = start is not None and (
        start > len(text) or (count == 0 and _is_crossed(text, start, end))
    )
    return range(first, first if is_void else first + count - len(part) + 1)


def _is_crossed(text: Any, start: int, end: Any) -> bool:
    return end is not None and len(text[:end]) < len(text[:start])


@implements(str.find)
def find(text: str, part: Any, start: Any = None, end: Any = None, /) -> int:
    for i in _starts(text, _text(part), start, end):
        if _is_at(text, part, i):
            return i  # type: ignore[no-any-return]
    return -1


@implements(str.rfind)
def find_last(text: str, part: Any, start: Any = None, end: Any = None, /) -> int:
    for i in reversed(_starts(text, _text(part), start, end)):
        if _is_at(text, part, i):
            return i  # type: ignore[no-any-return]
    return -1


def is_within(part: Any, text: str) -> bool:
    return find(text, part) >= 0


def _found(at: int) -> int:
    if at < 0:
        throw(ValueError)
    return at


@implements(str.index)
def index(text: str, part: Any, start: Any = None, end: Any = None, /) -> int:
    return _found(find(text, part, start, end))


@implements(str.rindex)
def last_index(text: str, part: Any, start: Any = None, end: Any = None, /) -> int:
    return _found(find_last(text, part, start, end))


@implements(str.count)
def count(text: str, part: Any, start: Any = None, end: Any = None, /) -> int:
    places = _starts(text, _text(part), start, end)
    found, i = 0, places.start
    while i < places.stop:
        is_here = _is_at(text, part, i)
        found += is_here
        i += max(1, is_here * len(part))
    return found


@implements(str.startswith)
def starts_with(text: str, parts: Any, start: int = 0, /) -> bool:
    if isinstance(parts, tuple):
        return any(starts_with(text, _text(part), start) for part in parts)
    return start <= len(text) and text[start:][: len(_text(parts))] == parts


@implements(str.endswith)
def ends_with(text: str, parts: Any, /) -> bool:
    if isinstance(parts, tuple):
        return any(ends_with(text, _text(part)) for part in parts)
    return len(_text(parts)) <= len(text) and text[len(text) - len(parts) :] == parts


@implements(str.removeprefix)
def without_prefix(text: str, part: str, /) -> str:
    return text[len(part) * starts_with(text, _text(part)) :]


@implements(str.removesuffix)
def without_suffix(text: str, part: str, /) -> str:
    return text[: len(text) - len(part) * ends_with(text, _text(part))]


@implements(str.replace)
def replaced(text: str, old: Any, new: Any, count: int = -1, /) -> Any:
    if is_character(old) and is_character(new) and count < 0:
        changed = list(text)
        for i in range(len(changed)):
            changed[i] = chr(ord(changed[i]) + (changed[i] == old) * (ord(new) - ord(old)))
        return frozen(changed, str)
    characters: list[str] = []
    i, left = 0, count.__index__()
    _text(new)
    while i <= len(text):
        is_here = left != 0 and i + len(_text(old)) <= len(text) and _is_at(text, old, i)
        if is_here:
            characters += new
            i, left = i + len(old), left - 1
        if not (is_here and old):
            characters += text[i : i + 1]
            i += 1
    return frozen(characters, str)


@implements(str.translate)
def translated(text: str, table: Any, /) -> Any:
    characters: list[str] = []
    for character in text:
        new = _entry(table, ord(character))
        if isinstance(new, str):
            characters += new
        elif new is not None:
            characters.append(chr(new))
    return frozen(characters, str)


def _entry(table: Any, code: int) -> Any:
    if type(table) is dict:
        return table.get(code, code)
    return table[code]


@implements(str.maketrans)
def translation_table(old: Any, new: Any = None, dropped: str = "", /) -> Any:
    if new is None:
        return {ord(key) if isinstance(key, str) else key: value for key, value in old.items()}
    table: Any = {ord(a): ord(b) for a, b in zip(_text(old), _text(new), strict=True)}
    for character in _text(dropped) if len(dropped) else ():
        table[ord(character)] = None
    return table


def _is_stripped(character: str, characters: Any) -> bool:
    return is_blank(character) if characters is None else character in _text(characters)


@implements(str.lstrip)
def stripped_left(text: str, characters: Any = None, /) -> str:
    start = 0
    while start < len(text) and _is_stripped(text[start], characters):
        start += 1
    return text[start:]


@implements(str.rstrip)
def stripped_right(text: str, characters: Any = None, /) -> str:
    end = len(text)
    while end and _is_stripped(text[end - 1], characters):
        end -= 1
    return text[:end]


@implements(str.strip)
def stripped(text: str, characters: Any = None, /) -> str:
    return stripped_right(stripped_left(text, characters), characters)


@implements(str.split)
def split(text: str, /, sep: Any = None, maxsplit: int = -1) -> list[str]:
    if sep is None:
        return _words(text, maxsplit)
    if not _text(sep):
        raise ValueError
    pieces: list[str] = []
    start = i = 0
    while i + len(sep) <= len(text):
        if _is_at(text, sep, i) and len(pieces) != maxsplit:
            pieces.append(text[start:i])
            start = i = i + len(sep)
        else:
            i += 1
    pieces.append(text[start:])
    return pieces


def _words(text: str, most_splits: int) -> list[str]:
    words: list[str] = []
    rest = stripped_left(text)
    while rest:
        end = len(rest) if len(words) == most_splits else 0
        while end < len(rest) and not is_blank(rest[end]):
            end += 1
        words.append(rest[:end])
        rest = stripped_left(rest[end:])
    return words


@implements(str.splitlines)
def lines_of(text: str, /) -> list[str]:
    if any(ascii_code(character) < 32 and character not in "\t\n" for character in text):
        raise ValueError
    lines = split(text, "\n")
    if not lines[-1]:
        lines.pop()
    return lines


@implements(str.partition)
def partitioned(text: str, separator: str, /) -> Any:
    if not separator:
        raise ValueError
    at = find(text, separator)
    start, end = (len(text), len(text)) if at < 0 else (at, at + len(separator))
    return text[:start], text[start:end], text[end:]


@implements(str.rpartition)
def partitioned_last(text: str, separator: str, /) -> Any:
    if not separator:
        raise ValueError
    at = find_last(text, separator)
    start, end = (0, 0) if at < 0 else (at, at + len(separator))
    return text[:start], text[start:end], text[end:]


@implements(str.ljust)
def justified_left(text: str, width: int, fill: str = " ", /) -> str:
    return text + chr(ord(fill)) * (width - len(text))


@implements(str.rjust)
def justified_right(text: str, width: int, fill: str = " ", /) -> str:
    return chr(ord(fill)) * (width - len(text)) + text


@implements(str.zfill)
def zero_filled(text: str, width: int, /) -> str:
    signs = int(text[:1] in ("+", "-"))
    return text[:signs] + "0" * (width - len(text)) + text[signs:]


@implements(str.join)
def join(separator: str, pieces: Any, /) -> Any:
    if holds_characters(pieces) and not separator:
        return frozen(list(pieces), str)
    characters: list[str] = []
    for i, piece in enumerate(pieces):
        if i:
            characters += separator
        characters += _text(piece)
    return frozen(characters, str)


def _check_encoding(name: str) -> None:
    if _text(name) not in ("utf-8", "utf8", "UTF-8", "ascii", "latin-1"):
        leave_to_python("it uses an encoding other than UTF-8, ASCII or Latin-1")


@implements(str.encode)
def encoded(text: str, /, encoding: str = "utf-8") -> Any:
    _check_encoding(encoding)
    return frozen([ascii_code(character) for character in text], bytes)


@implements(bytes.decode)
def decoded(data: Any, /, encoding: str = "utf-8") -> Any:
    _check_encoding(encoding)
    return frozen([chr(ascii_code(chr(number))) for number in data], str)


def _latin(data: Any) -> Any:
    """Bytes, or one byte, as a string, so as to search them as one."""
    if is_plain(data, int):
        if not 0 <= data < 256:
            raise ValueError
        return chr(data)
    if not isinstance(data, (bytes, bytearray)):
        raise TypeError
    return frozen([chr(number) for number in data], str)


def is_within_bytes(part: Any, data: Any) -> bool:
    return find(_latin(data), _latin(part)) >= 0


PRELUDE.update(
    {
        bytes.find: lambda data, part, /: find(_latin(data), _latin(part)),
        bytes.index: lambda data, part, /: index(_latin(data), _latin(part)),
        bytearray.index: lambda data, part, /: index(_latin(data), _latin(part)),
        bytes.count: lambda data, part, /: count(_latin(data), _latin(part)),
    }
)
