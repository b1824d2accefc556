"""Weights to pack: BPPLIB instances, plain lists of numbers, and tables."""

import re
from bisect import bisect_left
from decimal import Decimal
from typing import NamedTuple

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew._core.garbage import collection_paused
from clew._core.messages import shown
from clew.formats.fields import (
    MISSING,
    doubtful_mark,
    is_number,
    separators,
    split_fields,
    uncommented,
)
from clew.formats.lines import Lines
from clew.formats.source import Source

Number = int | Decimal
#: A line's number, and its fields.
Row = tuple[int, tuple[str, ...]]

LAYOUTS = ("bpplib", "list")
MOST_BYTES = 32 << 20
MOST_WEIGHTS = 4_000_000
_NUMBER = re.compile(r"\+?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})(e[-+]?\d{1,3})?", re.I | re.A)
# A number among words, unless it is part of a name, a date or a time.
_LOOSE_NUMBER = re.compile(r"(?<![\w/-])(?<!\d[.:])\d++(?![-/:_]\d|\.\d++\.\d)")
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
    lines = Lines.read(source, MOST_BYTES)
    try:
        with collection_paused():
            return _weights(lines, layout, column)
    except InputError as error:
        raise InputError(f"{lines.name}, {error}") from None


def _weights(lines: Lines, layout: str | None, column: str | None) -> Weights:
    (title_line, title), rows, separator = _split(lines.uncommented())
    if layout != "list" and column is None:
        _refuse_orlib_problem(rows)
    if layout == "bpplib":
        return _instance(rows)
    names_weights = any(_words(name) & _WEIGHT_TITLES for name in title)
    if layout is None and column is None and not names_weights and _is_instance(rows):
        raise InputError(
            f"line {rows[0][0]}: this may be a count and a capacity, or two weights;"
            " give the layout, bpplib or list"
        )
    if not _is_sure_header(title, rows[0][1], column) and any(map(_hints_at_weight, title)):
        raise _title_or_item((title_line, title), separator)
    if layout == "list" or (column is None and not _is_table(title, rows, separator)):
        return Weights(_numbers([(line, field) for line, row in rows for field in row], separator))
    if not _column_titles(title, rows[0][1]) and _only_first_has_words(rows):
        raise _title_or_item(rows[0], separator)
    _refuse_hidden_rows(lines.between(bisect_left(lines.numbers, title_line)), separator)
    return _table(title, rows, column, separator)


def _column_titles(title: tuple[str, ...], first: tuple[str, ...]) -> list[str]:
    """The title's fields in lower case, if they fit the first row, whose last may be empty."""
    fits = len(title) == len(first) or len(title) > len(first) > 1
    return [name.casefold() for name in title] if fits else []


def _is_sure_header(title: tuple[str, ...], first: tuple[str, ...], column: str | None) -> bool:
    """Whether the title names a column that is asked for, or that has a usual meaning."""
    titles = _column_titles(title, first)
    is_usual = any(_words(name) & (_WEIGHT_TITLES | _COUNT_TITLES) for name in titles)
    return is_usual or (column is not None and column.casefold() in titles)


def _hints_at_weight(field: str) -> bool:
    return bool(_LOOSE_NUMBER.search(field) or MISSING.fullmatch(field))


def _only_first_has_words(rows: list[Row]) -> bool:
    """As when `Order 66` stands above a list of two numbers a line."""
    has_words = any(field and not is_number(field) for field in rows[0][1])
    return has_words and len(rows) > 1 and all(all(map(is_number, row)) for _, row in rows[1:])


def _title_or_item(row: Row, separator: str) -> InputError:
    return InputError(
        f"line {row[0]}: {shown((separator or ' ').join(row[1]))} may be a title or an item;"
        " begin a title with '# ', call the column 'weight', or write the weight as a bare number"
    )


def _refuse_orlib_problem(rows: list[Row]) -> None:
    """An OR-Library problem begins with a capacity, a count and a best result, not weights."""
    for at, (line, row) in enumerate(rows[:3]):
        if len(row) == 3 and row[1].isascii() and row[1].isdigit() and len(row[1]) < 9:
            after = rows[at + 1 : at + 1 + int(row[1])]
            if 1 < len(after) == int(row[1]) and all(len(each) == 1 for _, each in after):
                raise InputError(
                    f"line {line}: this looks like the head of an OR-Library problem;"
                    " keep one problem's weights alone, and give its capacity"
                )


def _refuse_hidden_rows(lines: Lines, separator: str) -> None:
    """In a table, `#1 box,5` and `box #A,5` are more likely items than comments."""
    for line, text in zip(lines.numbers, lines.texts, strict=True):
        if "#" in text:
            kept = uncommented(text)
            has_weight = any(map(is_number, split_fields(kept, separator)))
            comment = text[len(kept) :].lstrip()
            later = split_fields(comment, separator)[1:]
            if not has_weight and comment[1:2].strip(" \t#") and any(map(is_number, later)):
                raise InputError(
                    f"line {line}: {shown(text)} may be a comment or an item;"
                    " put a space after a comment's #, or quotes round a name"
                )


def parse_weight(text: str, place: str) -> Number:
    """Read a weight exactly. `place` begins the message if it is none."""
    if text.isascii() and text.isdigit() and len(text) < 20:
        return int(text)
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    advice = "; write decimals with a point, and no thousands separator" * ("," in text)
    raise InputError(f"{place}: {shown(text)} is not a number from 0 up{advice}")


def _numbers(fields: list[tuple[int, str]], separator: str) -> list[Number]:
    """Read weights, each given with its line. A table's may have decimal commas."""
    if len(fields) > MOST_WEIGHTS:
        raise InputError(f"line {fields[MOST_WEIGHTS][0]}: over {MOST_WEIGHTS:,} weights")
    if separator and any("," in field or separator == ";" for _, field in fields):
        marked = [field if is_number(field) else "" for _, field in fields]
        if doubt := doubtful_mark(marked, separator):
            raise InputError(f"line {fields[doubt[0]][0]}: {doubt[1]}")
        fields = [(line, field.replace(",", ".")) for line, field in fields]
    read: dict[str, Number] = {}
    for line, field in fields:
        if field not in read:
            read[field] = parse_weight(field, f"line {line}")
    return [read[field] for _, field in fields]


def _split(lines: Lines) -> tuple[Row, list[Row], str]:
    """The last line of words before the numbers, the rows from there on, and their separator."""
    if not lines.texts:
        raise InputError("line 1: there are no weights")
    separator = next(separators(lines.texts[len(lines.texts) // 2 :][-20:]))
    ending = "" if separator else " \t,;"
    fields = [tuple(split_fields(text.rstrip(ending), separator)) or ("",) for text in lines.texts]
    rows = list(zip(lines.numbers, fields, strict=True))
    width = len(rows[-1][1])
    title: tuple[str, ...] = ()
    for first, (_, row) in enumerate(rows):
        # A row with a slip in it must not pass for one more line of the title.
        is_header = len(title) == width and (width > 1 or title[0].lower() in _WEIGHT_TITLES)
        numeric = width > 1 and any(map(is_number, row))
        lone = len(row) == 1 and _is_slip(row[0])
        if is_header or numeric or lone or is_number(row[0]):
            return (rows[first - 1][0] if first else 0, title), rows[first:], separator
        title = row
    raise InputError(f"line {rows[0][0]}: there is no number here or later")


def _is_slip(word: str) -> bool:
    """Whether a word is more a mistyped number, such as `12kg` or `$5`, than a title."""
    return (
        word[:1].isdigit() or word[1:].replace(".", "").isdigit() or bool(MISSING.fullmatch(word))
    )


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
    count, capacity = _count(stated, line), parse_weight(fields[1][1], f"line {fields[1][0]}")
    if len(rest) == count:
        return Weights(_numbers(rest, ""), capacity)
    if len(rest) == 2 * count and all(len(row) == 2 for _, row in rows[-count:]):
        return Weights(_repeated(rows[-count:], 0, 1, None, "").weights, capacity)
    raise InputError(
        f"line {line}: the count is {count:,}, but {len(rest):,} weights follow the capacity;"
        " a plain list needs its capacity given"
    )


def _is_table(title: tuple[str, ...], rows: list[Row], separator: str) -> bool:
    """Whether the columns differ in meaning, as against a list that runs over several lines."""
    width = max(len(row) for _, row in rows)
    if width < 2:
        return False
    if len(title) == width or not all(map(is_number, rows[0][1])):
        return len(rows) > 1 or bool(title) or width == 2
    return len(rows) > 1 and (width == 2 or (separator != "" and len(rows[-1][1]) == width))


def _table(title: tuple[str, ...], rows: list[Row], column: str | None, separator: str) -> Weights:
    line, first = rows[0]
    titles = _column_titles(title, first)
    width = len(titles or first)
    words = list(map(_words, titles))
    counts = next((at for at, used in enumerate(words) if used & _COUNT_TITLES), None)
    numeric = [at for at, field in enumerate(first) if is_number(field)]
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
    counts = None if counts in places else counts
    return _repeated(rows, places[0], counts, next(others, None), separator)


def _words(title: str) -> set[str]:
    """A column's title, and its words in the singular."""
    return {title.casefold(), *re.findall(r"[a-z]+?(?=s?(?![a-z]))", title.casefold())}


def _repeated(
    rows: list[Row], weight: int, count: int | None, name: int | None, separator: str
) -> Weights:
    """Read the columns at these places, with as many items for each row as its count says."""
    weights: list[Number] = []
    names: list[str] = []
    column = [(line, _field(row, weight)) for line, row in rows]
    for (line, row), value in zip(rows, _numbers(column, separator), strict=True):
        copies = 1 if count is None else _count(_field(row, count), line)
        if len(weights) + copies > MOST_WEIGHTS:
            raise InputError(f"line {line}: over {MOST_WEIGHTS:,} weights")
        weights += [value] * copies
        if name is not None:
            names += [_field(row, name)] * copies
    return Weights(weights, None, None if name is None else names)


def _field(row: tuple[str, ...], place: int) -> str:
    return row[place] if place < len(row) else ""


def _count(text: str, line: int) -> int:
    count = parse_weight(text, f"line {line}")
    if count != int(count):
        raise InputError(f"line {line}: a count must be a whole number, not {text}")
    return int(count)
