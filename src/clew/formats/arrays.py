"""Grids of numbers: `.npy` files, and tables written as text."""

import io
import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats.grid_text import Lines

MAX_NPY_BYTES, MAX_PACKED_NPY_BYTES = 4 * 2**30, 2**30

_MARGIN = ' \t,;"'
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*(e[-+]?\d+)?|[.,]\d+(e[-+]?\d+)?|inf(inity)?|nan)", re.I)
_TRUTH = re.compile(r"true|false", re.IGNORECASE)
# A spreadsheet's error, such as #N/A or #DIV/0!, is a bad cell and no comment.
_COMMENT = re.compile(r"(?:^|\s)#(?!N/A|[A-Z/0]+[!?])")
_DIGITS = {str(digit): digit for digit in range(10)}


def parse_npy(content: bytes, name: str) -> NDArray[Any]:
    """Read a `.npy` file, comparing its header with its length before anything is allocated."""
    stream, npy = io.BytesIO(content), np.lib.format
    try:
        old = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(stream)
    except Exception as error:  # the header is Python source, which can fail in many ways
        raise InputError(f"{name} is not a .npy file, or its header is damaged") from error
    if dtype.kind not in "biufc":
        raise InputError(f"{name} must hold numbers, not values of type {dtype}")
    promised, present = math.prod(shape) * dtype.itemsize, len(content) - stream.tell()
    if promised != present or not all(0 <= length < 2**31 for length in shape):
        raise InputError(f"{name}: the header gives shape {shape}, but {present:,} bytes follow")
    if not 2 <= len(shape) <= 3:
        raise InputError(f"{name} must have 2 or 3 dimensions, not {len(shape)}")
    items = np.frombuffer(content, dtype, offset=stream.tell())
    return items.reshape(shape, order="F" if fortran else "C")


def is_table(lines: Lines) -> bool:
    """Tell numbers from a maze by how the rows begin, by a majority of the last few."""
    rows = [text.strip(_MARGIN)[:8] for text in lines.texts[-64:]]
    numeric = sum(bool(_NUMBER.match(row) or _TRUTH.match(row)) for row in rows)
    drawn = sum(bool(re.match(r"[#.@X+|█SG](?! ?[A-Za-z]{2}|\d)", row)) for row in rows)
    return numeric > drawn


def parse_table(lines: Lines, suffix: str) -> NDArray[Any]:
    """Read rows of separated numbers, or, unless `suffix` promises separators, of packed digits."""
    may_be_packed = suffix not in (".csv", ".tsv")
    texts = [_uncommented(text).strip() for text in lines.texts]
    lines = lines._replace(texts=texts).where([text.strip(_MARGIN) for text in texts])
    lines = _without_titles(lines)
    size = lines.texts[0].split(None, 2) if len(lines.texts) > 1 else []
    if len(size) == 2 and size[0] == str(len(lines.texts) - 1) and size[1] != "2":
        below = _numbers(lines.between(1), may_be_packed)
        if str(below.shape[1]) == size[1]:
            return below
    return _numbers(lines, may_be_packed)


def _uncommented(text: str) -> str:
    return _COMMENT.split(text, 1)[0] if "#" in text else text


def _without_titles(lines: Lines) -> Lines:
    """Drop leading lines of words: titles, and the names of the columns."""
    width = len(_words(lines.texts[-1])) if lines.texts else 0
    for index, text in enumerate(lines.texts):
        numeric = [bool(_NUMBER.match(word) or _TRUTH.fullmatch(word)) for word in _words(text)]
        # A full row with few words in it is data with a fault, to be reported later.
        if numeric[:1] == [True] or (len(numeric) == width and 2 * sum(numeric) >= width):
            return lines.between(index)
    return lines.between(len(lines.texts))


def _words(text: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', text[:100_000])


def _numbers(lines: Lines, may_be_packed: bool) -> NDArray[Any]:
    if not lines.texts:
        raise InputError(f"{lines.name} holds no grid")
    first = lines.texts[0]
    if ";" in first:
        separator = ";"
    elif "," in first and not re.search(r"[^,]\t", first):
        separator = ","
    else:
        separator = None
    if may_be_packed and not re.search(r"[-.,;\s]", first):
        lines.check_widths([len(text) for text in lines.texts])
        return lines.characters(_DIGITS, "a row without separators has one digit for each cell")
    lines = _normalised(lines, separator)
    whole = not any(mark in text for text in lines.texts for mark in ".eEnN")
    dtype = np.int64 if whole else np.float64
    try:
        return _load(lines.texts, dtype, separator)
    except ValueError:
        raise _fault(lines, dtype, separator) from None


def _normalised(lines: Lines, separator: str | None) -> Lines:
    """Undo a spreadsheet's habits: empty last columns, TRUE and FALSE, and decimal commas."""
    texts = [text.rstrip(f" \t{separator or ''}").replace("−", "-") for text in lines.texts]
    if _TRUTH.search(texts[0]):
        texts = [text.lower().replace("true", "1").replace("false", "0") for text in texts]
    commas = [index for index, text in enumerate(texts) if separator != "," and "," in text]
    if commas:
        if not any(re.search(r",(?!\d{3}\b)|\b0,", texts[index]) for index in commas):
            cause = "a comma before three digits may mark decimals or thousands; write 1.5 or 1500"
            raise lines.error(commas[0], cause)
        for index, text in enumerate(texts):
            if "." in text:
                raise lines.error(index, "a point among decimal commas; write 1,5 or 1500")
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
            return lines.error(index, f"cell {low + 1}, {field[:30]!r}, is {kind}")
    return InputError(f"{lines.name} is not a table of numbers; check its quotation marks")


def _loads(text: str, dtype: Any, separator: str | None) -> bool:
    try:
        return bool(text.strip()) and _load([text], dtype, separator).size > 0
    except ValueError:
        return False
