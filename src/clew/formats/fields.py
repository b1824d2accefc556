"""How people write a line of a table: its separators, comments, numbers and names."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

#: All that an empty row of a table may hold.
MARGIN = ' \t\v\f\xa0,;"'
#: What parts the cells of a board, where each line may choose for itself.
DELIMITER = re.compile(r"[,;\t]")
#: Enough letters together to suggest a title.
WORD = re.compile(r"[^\W\d_]{3}")
#: Anything meant as a number, although a reader may yet refuse it.
NUMBER = re.compile(r"[-+−]?(?:[.,]?\d[\d.,]*+(?:e[-+]?\d++)?|(?:inf|infinity|nan)\b)", re.I)
#: What a spreadsheet writes in a cell that failed. It looks like a comment, but is bad data.
FAILED_CELL = r"#(?:N/A|[A-Z/0]{3,7}[!?])"

#: What stands in a cell for a value that is not known.
MISSING = re.compile(rf"n/?a|null|none|[-?]|{FAILED_CELL}", re.IGNORECASE)

_COMMENT_LINE = re.compile(rf"\s*+(?:(?!{FAILED_CELL})#|```)")
_REMARK = re.compile(rf"\s(?!{FAILED_CELL})#(?!\d)")
_BLANK_SEPARATED = re.compile(r'"((?:[^"]|"")*+)"|([^ \t\v\f]+)')
_WHOLE = re.compile(r"[-+]?[0-9]{1,20}(?:\.[0-9]{0,30}(?:[eE]\+?[0-9]{1,2})?|[eE]\+[0-9]{1,2})")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_UNUSUAL_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
# A mark that can only be a decimal one, as it is not placed like that in 12,500 or 12.500.
_SURELY_DECIMAL = {
    mark: re.compile(rf"[{mark}](?:(?![0-9]{{3}}\b)|(?<=\b0.)|(?<=[0-9]{{4}}.)|(?<![0-9].))")
    for mark in ".,"
}
_SAMPLED_CHARACTERS = 1 << 16


def uncommented(line: str) -> str:
    """Drop a line that begins with `#` or is a Markdown fence, and a remark after ` #`."""
    if "#" not in line and "`" not in line:
        return line
    if _COMMENT_LINE.match(line):
        return ""
    remark = _REMARK.search(line, line.rfind('"') + 1)
    return line[: remark.start()] if remark else line


def split_fields(line: str, separator: str) -> list[str]:
    """A line's fields, without quotes, margins or empty last ones. No separator means blanks.

    >>> split_fields('a, "b,c" ,,d,,', ","), split_fields('"a b"  c', "")
    (['a', 'b,c', '', 'd'], ['a b', 'c'])
    """
    fields = line.split(separator or None)
    if not separator and '"' not in line:
        return fields
    if not separator:
        fields = [quoted or bare for quoted, bare in _BLANK_SEPARATED.findall(line)]
    elif '"' in line:
        with suppress(csv.Error):  # a field of absurd length keeps its quotes
            fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    fields = list(map(str.strip, fields))
    while fields and not fields[-1]:
        fields.pop()
    return fields


def separators(lines: Sequence[str], candidates: str = "\t;,") -> Iterator[str]:
    """The candidates that split at least half of some lines, and then the empty one for blanks."""
    lines = [line[:_SAMPLED_CHARACTERS] for line in lines]
    for separator in candidates:
        rows = [row for line in lines if len(row := split_fields(line, separator)) > 1]
        is_padding = any(row[0].endswith((",", ";")) for row in rows)
        if rows and 2 * len(rows) >= len(lines) and not is_padding:
            yield separator
    yield ""


def is_number(field: str) -> bool:
    return NUMBER.fullmatch(field) is not None


def without_point(word: str) -> str:
    """Undo what pandas and `numpy.savetxt` do to a whole number. Leave other words alone.

    >>> without_point("5.0"), without_point("1.200000e+01"), without_point("5.5")
    ('5', '12', '5.5')
    """
    if _WHOLE.fullmatch(word) and (number := Decimal(word)) == int(number):
        return str(int(number))
    return word


def is_surely_decimal(mark: str, texts: Sequence[str]) -> bool:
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
        return None if is_surely_decimal(",", texts) else (comma, f"a comma {advice}")
    # Those who separate with semicolons write 1.500 beside 12, and would write 1,5 for a fraction.
    if point is not None and separator == ";" and not is_surely_decimal(".", texts):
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
        return name
    return unicodedata.normalize("NFC", _UNUSUAL_SPACE.sub(" ", _INVISIBLE.sub("", name))).strip()
