"""How people write a line of a table: its fields, numbers and names."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain

#: All that an empty row of a table may hold.
MARGIN = ' \t\v\f\xa0,;"'
#: Enough letters together to suggest a title.
WORD = re.compile(r"[^\W\d_]{3}")
#: Anything meant as a number, although a reader may yet refuse it.
NUMBER = re.compile(r"[-+−]?(?:[.,]?\d[\d.,]*+(?:e[-+]?\d++)?|(?:inf|infinity|nan)\b)", re.I)
#: What a spreadsheet writes in a cell that failed. It looks like a comment, but is bad data.
FAILED_CELL = r"#(?:N/A|[A-Z/0]{3,7}[!?])"

#: What stands in a cell for a value that is not known.
MISSING = re.compile(rf"n/?a|null|none|[-?]|{FAILED_CELL}", re.IGNORECASE)

TRUTHS = {"true": "1", "false": "0"}
#: What ends a field that has no separator: all that `str.split` takes for a blank in ASCII.
BLANKS = " \t\v\f\x1c\x1d\x1e\x1f"

_BLANK_SEPARATED = re.compile(f'"((?:[^"]|"")*+)"(?![^{BLANKS}])|([^{BLANKS}]+)')
_WHOLE = re.compile(r"[-+]?(?=\.?[0-9])[0-9]{0,20}(\.[0-9]{0,30}|(?=e[-+]))(e[-+]?\d\d?)?", re.I)
_DECIMAL = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)(e[-+]?\d++)?|\+?inf(inity)?", re.I | re.ASCII)
_INTEGER = re.compile(r"[-+]?[0-9]{1,400}")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_UNUSUAL_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
# A mark that can only be a decimal one, as it is not placed like that in 12,500 or 12.500.
_SURELY_DECIMAL = {
    mark: re.compile(rf"[{mark}](?:(?![0-9]{{3}}\b)|(?<=\b0.)|(?<=[0-9]{{4}}.)|(?<![0-9].))")
    for mark in ".,"
}


def split_fields(line: str, separator: str, following: Iterable[str] = ()) -> list[str]:
    """A line's fields, without quotes, margins or empty last ones. No separator means blanks.

    A quoted field that the line leaves open goes on in the `following` lines.

    >>> split_fields('a, "b,c" ,,d,,', ","), split_fields('"a b"  c', "")
    (['a', 'b,c', '', 'd'], ['a b', 'c'])
    """
    if not separator:
        if '"' not in line and line.isascii():
            return line.split()
        found = _BLANK_SEPARATED.findall(line)
        return [bare or quoted.replace('""', '"') for quoted, bare in found]
    if '"' in line:
        lines = (text + "\n" for text in chain([line], following))
        is_open = bool(following) and line.count('"') % 2 == 1
        fields = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_open))
    else:
        fields = line.split(separator)
    fields = list(map(str.strip, fields))
    while fields and not fields[-1]:
        fields.pop()
    return fields


def is_number(field: str) -> bool:
    return NUMBER.fullmatch(field) is not None


def is_integer(field: str) -> bool:
    return _INTEGER.fullmatch(field) is not None


def parse_number(field: str) -> int | float | None:
    """The value of a decimal number or of `inf`. NaN and what overflows a float are no numbers."""
    if is_integer(field):
        return int(field)
    if not _DECIMAL.fullmatch(field):
        return None
    return None if math.isinf(value := float(field)) and field[-1].isdigit() else value


def without_point(word: str) -> str:
    """Undo what pandas and `numpy.savetxt` do to a whole number. Leave other words alone.

    >>> without_point("5.0"), without_point("1.200000e+01"), without_point("5.5")
    ('5', '12', '5.5')
    """
    if _WHOLE.fullmatch(word) and (number := Decimal(word)) == int(number):
        return str(int(number))
    return word


def _is_surely_decimal(mark: str, texts: Sequence[str]) -> bool:
    """Whether some number in these texts shows that `mark` does not part thousands."""
    return any(mark in text and _SURELY_DECIMAL[mark].search(text) for text in texts)


def doubtful_mark(texts: Sequence[str], separator: str) -> tuple[int, str] | None:
    """The first of these numbers, or lines of them, that could be misread, and why.

    If there is none, then any comma in them is a decimal one.
    """
    comma, point = (
        next((k for k, text in enumerate(texts) if mark in text), None) for mark in ",."
    )
    advice = "before three digits may mark decimals or thousands; write 1.5 or 1500"
    if comma is not None:
        if point is not None:
            return max(comma, point), "numbers have both points and commas; write 1.5 or 1500"
        return None if _is_surely_decimal(",", texts) else (comma, f"a comma {advice}")
    # Those who separate with semicolons write 1.500 beside 12, and would write 1,5 for a fraction.
    if point is not None and separator == ";" and not _is_surely_decimal(".", texts):
        bare = re.compile(r"(?<![0-9.])[0-9]++(?!\.)")
        lengths = {len(number) for text in texts for number in bare.findall(text)}
        if lengths and max(lengths) <= 3:
            return point, f"a point {advice}"
    return None


def normalize_name(name: str) -> str:
    r"""One spelling for all that look alike: accents composed, spaces plain, nothing invisible.

    >>> normalize_name("San\xa0Jose\u0301\u200b\xa0")
    'San José'
    """
    if name.isascii():
        return name.strip()
    return unicodedata.normalize("NFC", _UNUSUAL_SPACE.sub(" ", _INVISIBLE.sub("", name))).strip()
