"""Grids of numbers, written as text."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.fields import MARGIN, NUMBER, doubtful_mark, separators, split_fields
from clew.formats.lines import Lines

_TRUTH = re.compile(r"true|false", re.IGNORECASE)
_DIGITS = {str(digit): digit for digit in range(10)}
_SAMPLED_CHARACTERS = 100_000
_WORTH_A_KERNEL = 1 << 21  # characters


def is_table(lines: Lines) -> bool:
    """Tell numbers from a maze by how the rows begin, by a majority of the last few."""
    rows = [text.strip(MARGIN)[:8] for text in lines.texts[-64:]]
    numeric = sum(_is_value(row) for row in rows)
    drawn = sum(bool(re.match(r"[#.@X+|█SG](?! ?[A-Za-z]{2}|\d)", row)) for row in rows)
    return numeric > drawn


def parse_table(lines: Lines, suffix: str) -> NDArray[Any]:
    """Read rows of separated numbers, or, unless `suffix` promises separators, of packed digits."""
    may_be_packed = suffix not in (".csv", ".tsv")
    lines = lines.uncommented()
    separator = next(separators(lines.texts[-20:]))
    lines = _without_titles(lines, separator)
    if not lines.texts:
        raise InputError(f"{lines.name} holds no grid")
    top = split_fields(lines.texts[0][:_SAMPLED_CHARACTERS], separator)
    if len(top) > 2 and len(lines.texts) > 1 and top == ["", *map(str, range(len(top) - 1))]:
        return _numbers(lines.between(1), separator, False)[:, 1:]  # as pandas labels a table
    size = lines.texts[0].split(None, 2) if len(lines.texts) > 1 else []
    if len(size) == 2 and size[0] == str(len(lines.texts) - 1):
        rows = lines.between(1)
        below = _numbers(rows, next(separators(rows.texts[-20:])), may_be_packed)
        is_plain_pair = size[1] == "2" and len(rows.texts[0].split()) == 2
        if is_plain_pair and len(below) > 2:
            raise lines.error(0, "this may be the size or a row; delete it, or use commas")
        if str(below.shape[1]) == size[1] and not is_plain_pair:
            return below
    numbers = _numbers(lines, separator, may_be_packed)
    if separator == "," and _is_numbered(numbers):
        raise lines.error(0, "this row may number the columns; delete it, or use spaces")
    return numbers


def _is_value(field: str) -> bool:
    return bool(NUMBER.match(field) or _TRUTH.match(field))


def _is_numbered(numbers: NDArray[Any]) -> bool:
    """Whether the first row counts from 0 to beyond all that is below it, as pandas's does."""
    height, width = numbers.shape
    counts = height > 1 and width > 4 and np.array_equal(numbers[0], np.arange(width))
    return counts and numbers[1:].max() < width - 1


def _without_titles(lines: Lines, separator: str) -> Lines:
    """Drop leading lines of words: titles, and the names of the columns."""

    def cells(text: str) -> list[str]:
        fields = split_fields(text[:_SAMPLED_CHARACTERS], separator)
        return list(fields[0]) if is_packed and len(fields) == 1 else fields

    last = lines.texts[-1].strip() if lines.texts else ""
    is_packed = last.isdigit()
    width = len(cells(last))
    for index, text in enumerate(lines.texts):
        numeric = list(map(_is_value, cells(text)))
        # A full row with numbers in it is data with a fault, to be reported later.
        is_full = len(numeric) == width and sum(numeric) >= (1 if separator else width / 2)
        if is_full or NUMBER.fullmatch(re.split(r"[\s,;]", text.strip(MARGIN), maxsplit=1)[0]):
            return lines.between(index)
    return lines.between(len(lines.texts))


def _numbers(lines: Lines, separator: str, may_be_packed: bool) -> NDArray[Any]:
    if may_be_packed and not re.search(r"[-.,;\s]", lines.texts[0].strip()):
        lines = lines.stripped()
        lines.check_widths([len(text) for text in lines.texts])
        return lines.characters(_DIGITS, "a row without separators has one digit for each cell")
    if len(lines.texts) * len(lines.texts[0]) >= _WORTH_A_KERNEL:
        from clew.formats.plain_tables import plain_table

        if (table := plain_table(lines.texts, separator or " ")) is not None:
            return table
    lines = _normalised(lines, separator)
    dtype = np.float64 if lines.has_any(".eEnN") else np.int64
    # Tabs may be mixed with spaces, but two together hold an empty cell.
    is_loose = separator == "\t" and not any("\t\t" in text for text in lines.texts)
    delimiter = None if is_loose else separator or None
    try:
        return _load(lines.texts, dtype, delimiter)
    except ValueError:
        raise _fault(lines, dtype, delimiter) from None


def _normalised(lines: Lines, separator: str) -> Lines:
    """Undo a spreadsheet's habits: empty last columns, TRUE and FALSE, and decimal commas."""
    margin = f" \t{separator}"
    texts = [text.strip().rstrip(margin) for text in lines.texts]
    if lines.has_any("−uUsS"):
        texts = [it.lower().replace("true", "1").replace("false", "0") for it in texts]
        texts = [text.replace("−", "-") for text in texts]
    if separator != "," and (separator == ";" or lines.has_any(",")):
        if doubt := doubtful_mark(texts, separator):
            raise lines.error(*doubt)
        texts = [text.replace(",", ".") for text in texts]
    return lines._replace(texts=texts)


def _load(texts: list[str], dtype: Any, separator: str | None) -> NDArray[Any]:
    return np.loadtxt(texts, dtype, delimiter=separator, comments=None, quotechar='"', ndmin=2)


def _fault(lines: Lines, dtype: Any, separator: str | None) -> InputError:
    """Find what NumPy refused, since its own message does not count the file's lines."""
    lines.check_widths([len(text.split(separator)) for text in lines.texts])
    for index, text in enumerate(lines.texts):
        if not _loads(text, dtype, separator):
            fields, joiner = text.split(separator), separator or " "
            low, high = 0, len(fields)
            while high - low > 1:  # halve, since a row may have millions of cells
                middle = (low + high) // 2
                sound = _loads(joiner.join(fields[low:middle]), dtype, separator)
                low, high = (middle, high) if sound else (low, middle)
            field = fields[low].strip()
            kind = "too large" if re.fullmatch(r'"?[-+]?[0-9]+"?', field) else "not a number"
            return lines.error(index, f"cell {low + 1}, {shown(field)}, is {kind}")
    return InputError(f"{lines.name} is not a table of numbers; check its quotation marks")


def _loads(text: str, dtype: Any, separator: str | None) -> bool:
    try:
        return bool(text.strip()) and _load([text], dtype, separator).size > 0
    except ValueError:
        return False
