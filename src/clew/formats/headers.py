"""Finding the titles and the header that stand above a table's rows."""

import re
from collections.abc import Callable

from clew.formats.fields import MISSING, NUMBER, TRUTHS, is_number, normalize_name
from clew.formats.table import Table

_SAMPLED_COLUMNS = 32
_UNDERLINE = re.compile(r":?[-=]{3}[-=+:| ]*")  # as in Markdown, or from a database
_QUOTED_ONE = re.compile(rb'"1"[ \t,;]++[-\d]')
_SIZE = re.compile(r"([0-9]{1,9})(?:\s+([0-9]{1,9}))?")


def find_header(table: Table, is_header: Callable[[list[str]], bool] = lambda _: False) -> None:
    """Set aside a row that the caller knows for a header, or else the words above numbers."""
    columns = range(min(table.width, _SAMPLED_COLUMNS))
    numeric, rows = list(filter(table.is_numeric, columns)), [row for _, row in table.sample]
    for index, row in enumerate(rows):
        is_numbered = is_number(row[0]) and _has_row_names(table, index)
        if is_header(row) or is_numbered or _has_corner(table, index):
            return take_header(table, index)
        numerals = sum(
            (_is_numeral if k in numeric else is_number)(it)
            for k, it in zip(columns, row, strict=False)
        )
        least = 1 if table.separator else max(len(numeric) / 2, 1)  # a title may hold a year
        if is_number(row[0]) or (numeric and numerals >= least and is_full(table, row)):
            break
    else:
        return None
    full = [k for k in range(index) if is_full(table, rows[k])]
    if full and len(numeric) < len(columns):
        # Among names, a second full row of words is more likely an item with a mistake in it.
        return take_header(table, full[0])
    if index - 1 in full or (index and _has_row_names(table, index - 1)):
        return take_header(table, index - 1)
    return table.set_aside(index)


def take_header(table: Table, index: int) -> None:
    """Take a row of the sample as the header, and those above it as titles."""
    corner = [""] if _has_row_names(table, index) else []
    table.titles = corner + list(map(normalize_name, table.sample[index][1]))
    table.width = max(table.width, len(table.titles))
    below = "".join(table.sample[index + 1][1]) if table.sample[index + 1 :] else ""
    table.set_aside(index + 1 + bool(_UNDERLINE.fullmatch(below)))


def take_size(table: Table) -> tuple[int, int] | None:
    """Set aside a first line with a matrix's side, or its rows and columns, if it is no row."""
    first = table.sample[0][1] if table.sample[1:] else []
    size = _SIZE.fullmatch(("," if table.separator.strip() else " ").join(first))
    if not size or len(first) == table.width or (not size[2] and int(size[1]) != table.width):
        return None
    table.set_aside(1)
    return int(size[1]), int(size[2] or size[1])


def is_full(table: Table, row: list[str]) -> bool:
    """Whether a row has a field for each column. The rows below may leave their last ones empty."""
    return len(row) == table.width or (len(row) > table.width and bool(table.separator))


def numbers_rows(table: Table, column: int = 0) -> bool:
    """Whether a column counts three or more rows, from 0 or from 1."""
    fields = table.sampled(column)
    return len(fields) > 2 and (counts_from(0, fields) or counts_from(1, fields))


def may_name_rows(table: Table) -> bool:
    """Whether the first column looks like R's row numbers, with no header to prove it.

    They have quotes that the numbers beside them lack, or stand below one word too few.
    """
    is_quoted = _QUOTED_ONE.match(table.document.content, table.start)
    is_titled = bool(table.above) and len(table.above[-1][1]) == table.width - 1
    return not table.titles and numbers_rows(table) and (is_titled or bool(is_quoted))


def _has_row_names(table: Table, index: int) -> bool:
    """Whether a row is a header with no title above the rows' names, as R's `write.table` has."""
    firsts = [table.document.content[at : at + 1] for at, _ in table.sample[index : index + 2]]
    titles, below = table.sample[index][1], [row[0] for _, row in table.sample[index + 1 :]]
    is_repeated = (
        min(len(titles), len(set(below))) > 2 and titles[: len(below)] == below[: len(titles)]
    )
    # Below two titles, three numbers may as well be an edge and its weight.
    is_counted = bool(table.separator) and len(below) > 2 and counts_from(1, below)
    is_counted = is_counted and len(titles) > 1 + table.is_numeric(1)
    is_given_away = firsts == [b'"', b'"'] or is_repeated or is_counted
    return len(titles) == table.width - 1 and (is_given_away or are_default_titles(titles))


def are_default_titles(titles: list[str]) -> bool:
    """Whether these are the titles that R makes up: V1, V2 and so on, or X1, X2."""
    return titles[0] in ("V1", "X1") and counts_from(1, [title[1:] for title in titles])


def _has_corner(table: Table, index: int) -> bool:
    """Whether a row begins empty, and numbers the columns or labels them as the rows below."""
    corner, *labels = table.sample[index][1]
    labels = [it for it in labels if it != "Unnamed: 0"]  # a corner that pandas has read back
    below = [row[0] for _, row in table.sample[index + 1 :]]
    if corner or not below or "" in below or len(set(below)) < len(below):
        return False
    is_from_one = counts_from(1, labels) and counts_from(1, below)
    return is_from_one or counts_from(0, labels) or labels[: len(below)] == below


def counts_from(first: int, fields: list[str]) -> bool:
    return all(field == str(number) for number, field in enumerate(fields, first))


def _is_numeral(field: str) -> bool:
    """Whether a field is a number or stands for one, as `12kg`, `$5`, `n/a` and `TRUE` do."""
    is_priced = not field[:1].isalpha() and is_number(field[1:])
    is_word = field.lower() in TRUTHS or MISSING.fullmatch(field)
    return bool(is_priced or is_word or NUMBER.match(field))
