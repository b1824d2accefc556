"""Finding the titles and the header that stand above a table's rows."""

import re
from collections.abc import Callable

from clew.formats.fields import MISSING, NUMBER, TRUTHS, is_number, normalize_name
from clew.formats.table import Table

_SAMPLED_COLUMNS = 32
_SIZE = re.compile(r"([0-9]{1,9})(?:\s+([0-9]{1,9}))?")


def find_header(table: Table, is_header: Callable[[list[str]], bool] = lambda _: False) -> None:
    """Set aside a row that the caller knows for a header, or else the words above numbers."""
    columns = range(min(table.width, _SAMPLED_COLUMNS))
    numeric, rows = list(filter(table.is_numeric, columns)), [row for _, row in table.sample]
    for index, row in enumerate(rows):
        if is_header(row) or _labels_columns(row, [below[0] for below in rows[index + 1 :]]):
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
    table.set_aside(index + 1)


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


def _has_row_names(table: Table, index: int) -> bool:
    """R's `write.table` gives the rows' names no title. Its quotes, or V1, V2, give it away."""
    firsts = [table.document.content[at : at + 1] for at, _ in table.sample[index : index + 2]]
    titles = table.sample[index][1]
    return (firsts == [b'"', b'"'] or are_default_titles(titles)) and len(titles) == table.width - 1


def are_default_titles(titles: list[str]) -> bool:
    """Whether these are the titles that R makes up: V1, V2 and so on, or X1, X2."""
    return titles[0] in ("V1", "X1") and counts_from(1, [title[1:] for title in titles])


def _labels_columns(row: list[str], below: list[str]) -> bool:
    """Whether a row has an empty corner, and numbers the columns or labels them as the rows."""
    corner, *labels = row
    if corner or not below or "" in below or len(set(below)) < len(below):
        return False
    is_from_one = counts_from(1, labels) and counts_from(1, below)
    return is_from_one or counts_from(0, labels) or labels[: len(below)] == below


def counts_from(first: int, fields: list[str]) -> bool:
    return all(field == str(number) for number, field in enumerate(fields, first))


def _is_numeral(field: str) -> bool:
    """Whether a field is a number or stands for one, as `12kg`, `$5`, `n/a` and `TRUE` do."""
    is_priced = not field[:1].isalpha() and is_number(field[1:])
    return (
        is_priced
        or field.lower() in TRUTHS
        or bool(NUMBER.match(field) or MISSING.fullmatch(field))
    )
