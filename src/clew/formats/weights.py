"""Weights to pack: BPPLIB instances, plain lists of numbers, and tables."""

import csv
import re
from decimal import Decimal
from typing import NamedTuple

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew.formats.source import Source, name_of, read_text

Number = int | Decimal
#: A line's number, and its fields.
Row = tuple[int, tuple[str, ...]]

LAYOUTS = ("bpplib", "list")
MOST_BYTES = 32 << 20
MOST_WEIGHTS = 4_000_000
_NUMBER = re.compile(r"\+?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})(e[-+]?\d{1,3})?", re.I | re.A)
_MEANT_AS_NUMBER = re.compile(r"[-+.]?[-+\d.,]+(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.I)
_COMMENT = re.compile(r"(^|\s)#(\s.*|$)|^\s*#.*")
_WEIGHT_TITLES = {"weight", "size", "length", "mass", "volume", "bytes", "duration", "width"}
_SUM_TITLES = {"total", "totals", "grand total", "sum"}
_COUNT_TITLES = {"count", "quantity", "qty", "demand", "copies"}


class Weights(NamedTuple):
    """The weights in a file, exactly as written. It may also give a capacity, or their names."""

    weights: list[Number]
    capacity: Number | None = None
    names: list[str] | None = None


def read_weights(source: Source, layout: str | None = None, column: str | None = None) -> Weights:
    """Read a BPPLIB instance, a list of numbers or a table.

    Args:
        layout: "bpplib" is a count, a capacity, then the weights, or on each line a weight and
            its number of copies. "list" takes every number as a weight. By default a file is a
            list or a table, and is refused if it would read as an instance too.
        column: the title of a table's column of weights, or its number from 1.
    """
    layout = layout and one_of("layout", layout, LAYOUTS)
    text = read_text(source, MOST_BYTES)
    if text.count("\n") > MOST_WEIGHTS:
        raise InputError(f"{name_of(source)} is over the limit of {MOST_WEIGHTS:,} lines")
    try:
        title, rows, separator = _split(text)
        if layout == "bpplib":
            return _instance(rows)
        if layout is None and column is None and not title and _is_instance(rows):
            raise InputError(
                f"line {rows[0][0]}: this may be a count and a capacity, or two weights;"
                " give the layout, bpplib or list"
            )
        if layout == "list" or (column is None and not _is_table(title, rows, separator)):
            return Weights([number(field, f"line {line}") for line, row in rows for field in row])
        return _table(title, rows, column)
    except InputError as error:
        raise InputError(f"{name_of(source)}, {error}") from None


def number(text: str, place: str) -> Number:
    """Read a weight exactly. `place` begins the message if it is none."""
    if text.isascii() and text.isdigit() and len(text) < 20:
        return int(text)
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    advice = "; write decimals with a point, and no thousands separator" * ("," in text)
    raise InputError(f"{place}: {text[:40]!r} is not a number from 0 up{advice}")


def _split(text: str) -> tuple[tuple[str, ...], list[Row], str]:
    """The last line of words before the numbers, the rows from there on, and their separator."""
    lines = [_COMMENT.sub("", line) if "#" in line else line for line in text.split("\n")]
    filled = [(at, line) for at, line in enumerate(lines, 1) if line.strip(" \t,;")]
    if not filled:
        raise InputError("line 1: there are no weights")
    ending = "".join(line.strip() for _, line in filled[len(filled) // 2 :][-20:])
    separator = next((mark for mark in "\t;," if mark in ending), " ")
    rows = [(at, _fields(line, separator, at)) for at, line in filled]
    width = len(rows[-1][1])
    title: tuple[str, ...] = ()
    for first, (_, fields) in enumerate(rows):
        # A row with a slip in it must not pass for one more line of the title.
        is_header = len(title) == width and (width > 1 or title[0].lower() in _WEIGHT_TITLES)
        numeric = width > 1 and any(map(_MEANT_AS_NUMBER.fullmatch, fields))
        lone = len(fields) == 1 and fields[0][:1].isdigit()
        if is_header or numeric or lone or _MEANT_AS_NUMBER.fullmatch(fields[0]):
            return title, rows[first:], separator
        title = fields
    raise InputError(f"line {rows[0][0]}: there is no number here or later")


def _fields(line: str, separator: str, at: int) -> tuple[str, ...]:
    if '"' in line:
        try:
            reader = csv.reader(
                [line.strip(" ")], delimiter=separator, skipinitialspace=True, strict=True
            )
            fields = next(reader)
        except csv.Error:
            raise InputError(f"line {at}: a quoted field does not end as it should") from None
    elif separator == " ":
        return tuple(line.split()) or ("",)
    else:
        fields = line.split(separator)
    fields = [field.strip() for field in fields]
    while len(fields) > 1 and not fields[-1]:
        fields.pop()
    return tuple(fields)


def _is_instance(rows: list[Row]) -> bool:
    if len(rows) < 3 or len(rows[0][1]) != 1 or rows[0][1][0] != str(len(rows) - 2):
        return False
    try:
        weights, capacity, _ = _instance(rows)
    except InputError:
        return False
    return capacity is not None and max(weights, default=0) <= capacity


def _instance(rows: list[Row]) -> Weights:
    fields = [(line, field) for line, row in rows for field in row if field]
    if len(fields) < 2:
        raise InputError("line 1: an instance begins with its count and its capacity")
    (line, stated), rest = fields[0], fields[2:]
    count, capacity = _count(stated, line), number(fields[1][1], f"line {fields[1][0]}")
    if len(rest) == count:
        return Weights([number(field, f"line {at}") for at, field in rest], capacity)
    if len(rest) == 2 * count and all(len(row) == 2 for _, row in rows[-count:]):
        return Weights(_repeated(rows[-count:], 0, 1, None).weights, capacity)
    raise InputError(
        f"line {line}: the count is {count:,}, but {len(rest):,} weights follow the capacity;"
        " a plain list needs its capacity given"
    )


def _is_table(title: tuple[str, ...], rows: list[Row], separator: str) -> bool:
    """Whether the columns differ in meaning, as against a list that runs over several lines."""
    width = max(len(row) for _, row in rows)
    if width < 2:
        return False
    if len(title) == width or not all(map(_MEANT_AS_NUMBER.fullmatch, rows[0][1])):
        return len(rows) > 1 or bool(title) or width == 2
    return len(rows) > 1 and (width == 2 or (separator != " " and len(rows[-1][1]) == width))


def _table(title: tuple[str, ...], rows: list[Row], column: str | None) -> Weights:
    line, first = rows[0]
    width = max(len(first), len(title) if len(title) > len(first) > 1 else 0)
    titles = [name.casefold() for name in title] if len(title) == width else []
    words = [set(re.findall(r"[a-z]+?(?=s?(?![a-z]))", name)) | {name} for name in titles]
    counts = next((at for at, used in enumerate(words) if used & _COUNT_TITLES), None)
    numeric = [at for at, field in enumerate(first) if _MEANT_AS_NUMBER.fullmatch(field)]
    if column is None:
        likely = [at for at, used in enumerate(words) if used & _WEIGHT_TITLES]
        places = likely or [at for at in numeric if at != counts]
    elif column.casefold() in titles:
        places = [titles.index(column.casefold())]
    else:
        places = [at for at in range(width) if str(at + 1) == column]
        if not places:
            raise InputError(f"line {line}: there is no column {column!r}")
    if len(places) != 1:
        raise InputError(
            f"line {line}: the weights could be in more than one column; give the column,"
            " or the layout list if every number is a weight (decimals need a point)"
        )
    for at, row in rows:
        if len(row) > max(width, len(title)):
            raise InputError(f"line {at}: {len(row)} fields, but line {line} has {width}")
    others = (
        at for at, field in enumerate(first) if field and at not in (*numeric, *places, counts)
    )
    if len(rows) > 1 and rows[-1][1][0].casefold().rstrip(":") in _SUM_TITLES:
        rows = rows[:-1]
    return _repeated(rows, places[0], None if counts in places else counts, next(others, None))


def _repeated(rows: list[Row], weight: int, count: int | None, name: int | None) -> Weights:
    """Read the columns at these places, with as many items for each row as its count says."""
    weights: list[Number] = []
    names: list[str] = []
    for line, row in rows:
        fields = dict(enumerate(row))
        copies = 1 if count is None else _count(fields.get(count, ""), line)
        if len(weights) + copies > MOST_WEIGHTS:
            raise InputError(f"line {line}: over {MOST_WEIGHTS:,} weights")
        weights += [number(fields.get(weight, ""), f"line {line}")] * copies
        if name is not None:
            names += [fields.get(name, "")] * copies
    return Weights(weights, None, None if name is None else names)


def _count(text: str, line: int) -> int:
    count = number(text, f"line {line}")
    if count != int(count):
        raise InputError(f"line {line}: a count must be a whole number, not {text}")
    return int(count)
