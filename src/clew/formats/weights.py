"""Weights to pack: BPPLIB instances, plain lists of numbers, and tables."""

import re
from decimal import Decimal
from typing import NamedTuple

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew._core.garbage import collection_paused
from clew._core.messages import counted, shown
from clew.formats.document import Document, is_decoded
from clew.formats.fields import doubtful_mark, is_number, split_fields
from clew.formats.headers import counts_from, find_header, is_full, may_name_rows
from clew.formats.source import NOT_TEXT, Source, name_of, read_content
from clew.formats.table import Row, Table

Number = int | Decimal

MOST_BYTES = 32 << 20
MOST_WEIGHTS = 4_000_000
_NUMBER = re.compile(r"\+?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})(e[-+]?\d{1,3})?", re.I | re.A)
# A number among words, unless it is part of a name, a date or a time.
_LOOSE_NUMBER = re.compile(r"(?<![\w/-])(?<!\d[.:])\d++(?![-/:_]\d|\.\d++\.\d)")
_COUNT = re.compile(r"[x×]? ?\d+(?:\.0)? ?(?:[x×]|pcs?\.?|pieces?|off|ea|each)?", re.IGNORECASE)
_WEIGHT_TITLES = {"weight", "size", "length", "mass", "volume", "bytes", "duration", "width"}
_QUANTITY_TITLES = {"count", "quantity", "qty", "demand", "copies"}
_LABEL_TITLES = {"", "id", "index", "name", "label"}
_TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|sum):?", re.IGNORECASE)
_FRACTION = re.compile(r"\d+/(2|4|8|16|32|64)\W?")


class _Items(NamedTuple):
    weights: list[Number]
    capacity: Number | None = None
    names: list[str] | None = None


class Weights(_Items):
    """The weights in a file, exactly as written. It unpacks as its first three attributes.

    Attributes:
        weights: one for each item, as `int` or `Decimal`.
        capacity: that of a BPPLIB instance, or None.
        names: the items' names, if a table gives them.
        column: the title or the number of the table's column of weights.
        quantity_column: likewise, if one repeated the rows.
    """

    column: str | None = None
    quantity_column: str | None = None

    @property
    def description(self) -> str:
        """What was read, such as "6 items, weights from column length"."""
        facts = {
            "capacity": self.capacity,
            "weights from column": self.column,
            "quantities from column": self.quantity_column,
        }
        known = (f"{what} {fact}" for what, fact in facts.items() if fact is not None)
        return ", ".join([counted(len(self.weights), "item"), *known])


def read_weights(
    source: Source,
    layout: str | None = None,
    column: str | int | None = None,
    *,
    quantity_column: str | int | None = None,
) -> Weights:
    r"""Read a BPPLIB instance, a list of numbers or a table.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "file.csv")).write_text("cut,times\n50,2")
    ...     read_weights(file, quantity_column="times").weights
    [50, 50]

    Args:
        layout: "bpplib" is a count, a capacity, then the weights, or on each line a weight and
            its number of copies. "list" takes every number as a weight. By default a file is a
            list or a table, and is refused if it would read as an instance too.
        column: the title of a table's column of weights, or its number from 1.
        quantity_column: likewise for the column that repeats its rows, or "none".
    """
    given = [str(it).casefold() for it in (column, quantity_column) if it not in (None, "none")]
    if one_of("layout", layout, (None, "bpplib", "list")) and given:
        raise InputError(f"the layout {layout} has no columns to choose")
    table = Table(Document(read_content(source, MOST_BYTES), name_of(source)))

    def is_header(fields: list[str]) -> bool:
        is_usual = any(_words(it) & (_WEIGHT_TITLES | _QUANTITY_TITLES) for it in fields)
        is_asked = any(it.casefold() in given for it in fields if not it.isdigit())
        is_usual = is_usual and is_full(table, fields) and not any(map(is_number, fields))
        return is_asked or (is_usual and table.width > 1)

    find_header(table, is_header)
    with collection_paused():
        rows = list(table.rows())
        if not table.separator and re.search(rb"[,;]", table.document.content):
            rows = [(at, [field.rstrip(",;") for field in row]) for at, row in rows]
        if not any(is_number(field) for _, row in rows[:100] for field in row):
            raise InputError(f"{table.document.name}: there are no weights")
        if layout != "list" and not given:
            _refuse_orlib_problem(table, rows)
        if layout == "bpplib":
            return _instance(table, rows)
        is_titled = any(_words(it) & _WEIGHT_TITLES for it in table.titles)
        is_titled = is_titled and not any(map(is_number, table.titles))
        if not (layout or given or is_titled) and _is_instance(table, rows):
            cause = "this may be a count and a capacity, or two weights"
            raise table.error(0, f"{cause}; give --layout bpplib or --layout list (layout=)")
        # A title with a number in it, or a first row with a word, may be either.
        for at, title in [] if is_titled or is_header(table.titles) else table.above[-1:]:
            if any(map(_LOOSE_NUMBER.search, title)):
                raise _title_or_item(table, (at, title))
        if layout == "list" or not (given or _is_table(table, rows)):
            return Weights(_numbers(table, rows))
        return _table(table, rows, column, quantity_column)


def parse_weight(text: str, place: str = "weight") -> Number:
    """Read a number that is not negative, exactly. `place` begins the message if it is none.

    >>> parse_weight("12"), parse_weight("0.1")
    (12, Decimal('0.1'))
    """
    if text.isascii() and text.isdigit() and len(text) < 20:
        return int(text)
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    advice = "; write decimals with a point, and no thousands separator" * ("," in text)
    cause = "is negative" if _NUMBER.fullmatch(text[1:]) and text[0] == "-" else "is not a number"
    raise InputError(f"{place}: {shown(text)} {cause}{advice}")


def _numbers(table: Table, rows: list[Row], whole: bool = False) -> list[Number]:
    """Read every field of these rows. Between separators, numbers may have decimal commas."""
    fields = [field for _, row in rows for field in row]
    if len(fields) > MOST_WEIGHTS:
        raise InputError(f"{table.document.name} has over {MOST_WEIGHTS:,} weights")
    texts, read, point = list(dict.fromkeys(fields)), {}, "." if table.separator else ","

    def blame(text: str, cause: str) -> InputError:
        return table.document.error(next(at for at, row in rows if text in row), cause)

    doubt = doubtful_mark([it * is_number(it) for it in texts], table.separator)
    if doubt and table.separator:
        raise blame(texts[doubt[0]], doubt[1])
    for text in texts:
        try:
            read[text] = value = parse_weight(text.replace(",", point), "")
        except InputError as error:
            raise blame(text, str(error).removeprefix(": ")) from None
        if whole and value != int(value):
            raise blame(text, f"a count must be whole, not {shown(text)}")
    return list(map(read.__getitem__, fields))


def _title_or_item(table: Table, row: Row) -> InputError:
    return table.document.error(
        row[0],
        f"{shown((table.separator or ' ').join(row[1]))} may be a title or an item;"
        " begin a title with '# ', call the column 'weight', or write the weight as a bare number",
    )


def _refuse_orlib_problem(table: Table, rows: list[Row]) -> None:
    """An OR-Library problem begins with a capacity, a count and a best result, not weights."""
    for index, (at, row) in enumerate(rows[:3]):
        if len(row) == 3 and re.fullmatch("[0-9]{1,8}", row[1]):
            after = rows[index + 1 : index + 1 + int(row[1])]
            if 1 < len(after) == int(row[1]) and all(len(each) == 1 for _, each in after):
                advice = "keep one problem's weights alone, and give its capacity"
                raise table.document.error(at, f"this looks like an OR-Library problem; {advice}")


def _is_instance(table: Table, rows: list[Row]) -> bool:
    if len(rows) < 3 or rows[0][1] != [str(len(rows) - 2)]:
        return False
    try:
        weights, capacity, _ = _instance(table, rows)
    except InputError:
        return False
    return capacity is not None and max(weights, default=0) <= capacity


def _instance(table: Table, rows: list[Row]) -> Weights:
    fields = [(at, [field]) for at, row in rows for field in row if field]
    if len(fields) < 2:
        raise table.error(0, "an instance begins with its count and its capacity")
    count, rest = int(_numbers(table, fields[:1], whole=True)[0]), fields[2:]
    (capacity,) = _numbers(table, fields[1:2])
    if len(rest) == count:
        return Weights(_numbers(table, rest), capacity)
    if len(rest) == 2 * count and all(len(row) == 2 for _, row in rows[-count:]):
        return Weights(_repeated(table, rows[-count:], 0, 1, None).weights, capacity)
    cause = f"the count is {count:,}, but {len(rest):,} weights follow the capacity"
    raise table.error(0, f"{cause}; a plain list needs its capacity given")


def _is_table(table: Table, rows: list[Row]) -> bool:
    """Whether the columns differ in meaning, as against a list that runs over several lines."""
    width = max(len(row) for _, row in rows)
    if width < 2:
        return False
    if len(table.titles) >= width or may_name_rows(table) or not all(map(is_number, rows[0][1])):
        return len(rows) > 1 or bool(table.titles) or width == 2
    return len(rows) > 1 and (width == 2 or (table.separator != "" and len(rows[-1][1]) == width))


def _table(
    table: Table, rows: list[Row], column: str | int | None, quantity_column: str | int | None
) -> Weights:
    first, width = rows[0][1], len(table.titles) or table.width
    has_words = not table.titles and rows[1:] and not all(map(is_number, first))
    if has_words and all(all(map(is_number, row)) for _, row in rows[1:]):
        raise _title_or_item(table, rows[0])
    for at, row in rows:
        if len(row) > width:
            raise table.document.error(at, f"has {len(row)} fields, not {width}")
    for at, comment in table.comments.items():  # `#1 box,5` is more likely an item
        later = split_fields(comment[:2000], table.separator)[1:]
        is_preamble = table.titles and at < table.start
        if comment[1:2].strip(" \t#") and any(map(is_number, later)) and not is_preamble:
            cause = f"{shown(comment)} may be a comment or an item; put a space after a comment's #"
            raise table.document.error(at, f"{cause}, or quotes round a name")
    if rows[1:] and _TOTAL.fullmatch(rows[-1][1][0]):
        rows = rows[:-1]
    weight, quantity = _roles(table, rows, column, quantity_column)
    texts = (k for k, field in enumerate(first) if field and not is_number(field))
    name = next((k for k in texts if k not in (weight, quantity)), None)
    items = _repeated(table, rows, weight, quantity, name)
    _check_items(table, rows, items, name)
    items.column = table.label(weight)
    items.quantity_column = None if quantity is None else table.label(quantity)
    return items


def _check_items(table: Table, rows: list[Row], items: Weights, name: int | None) -> None:
    """Refuse a row that may be no item, or whose weight is not what its column alone says."""
    error, (*others, last) = table.document.error, items.weights or [0]
    for at, (text,) in [] if name is None else _column(rows, name):
        if _FRACTION.fullmatch(text):
            raise error(at, f"{shown(text)} may be part of the weight; write it with a point")
        # Among a few named items, one may well weigh as much as the rest.
        least = 5 if text and not text.lower().startswith("total") else 2
        is_sum = at == rows[-1][0] and len(others) >= least and last == sum(others)
        if is_sum or _TOTAL.fullmatch(text):
            raise error(at, "this may be a total; delete it if so, or else rename it or move it up")
    for column, title in enumerate(map(str.lower, table.titles)):
        fields = _column(rows, column) if title in ("unit", "enabled") else []
        for at, (text,) in fields:
            if title == "enabled" and text.lower() == "false":
                raise error(at, "this row is not enabled; delete it, or the column that says so")
            if title == "unit" and text.casefold() != fields[0][1][0].casefold():
                raise error(at, "the rows have different units; give all the weights in one")


def _roles(
    table: Table, rows: list[Row], column: str | int | None, quantity_column: str | int | None
) -> tuple[int, int | None]:
    """The column of the weights, and that of the quantities if there is one."""

    def titled(words: set[str]) -> list[int]:
        return [k for k, title in enumerate(table.titles) if _words(title) & words]

    def names(columns: list[int]) -> str:
        return shown(" or ".join(map(table.label, columns)), str, 200)

    # `#` may stand above a row's number or above a quantity.
    labels = titled(_LABEL_TITLES) + [k for k in titled({"#"}) if counts_from(1, table.sampled(k))]
    numeric = [k for k in range(table.width) if table.is_numeric(k) and k not in labels]
    quantities = titled(_QUANTITY_TITLES)
    if quantity_column not in (None, "none"):
        quantities = [table.column(quantity_column or "", "--quantity-column")]
    kinds = (titled({"weight"}), titled(_WEIGHT_TITLES), numeric)
    weights = next(filter(None, ([k for k in kind if k not in quantities] for kind in kinds)), [])
    weights = weights if column is None else [table.column(column, "--column")]
    if len(weights) != 1:
        advice = "give --column (column=), or --layout list if every number is a weight"
        raise table.error(0, f"the weights could be in column {names(weights) or 'none'}; {advice}")
    if quantity_column == "none":
        return weights[0], None
    if quantity_column is not None and quantities == weights:
        raise InputError("the weights and the quantities must be different columns")
    quantities = [k for k in quantities if k not in weights]
    others = set(range(table.width)) - {*weights, *labels, *titled(_WEIGHT_TITLES)}
    doubtful = [k for k in sorted(others) if _may_count(table, rows, k)]
    if quantities and column is None and weights[0] in titled({"total"}):
        cause = f"column {names(weights)} may be the weight of all a row's items"
        raise table.error(0, f"{cause}; give --column (column=) if it is that of one")
    if len(quantities) > 1 or (doubtful and not quantities):
        advice = "give --quantity-column with its title or number, or none (quantity_column=)"
        raise table.error(
            0, f"column {names(quantities or doubtful)} may hold quantities; {advice}"
        )
    return weights[0], next(iter(quantities), None)


def _may_count(table: Table, rows: list[Row], column: int) -> bool:
    """Whether a column is mostly whole numbers, and would change anything by counting items."""
    if not any(map(_COUNT.fullmatch, table.sampled(column))):
        return False
    counts = {field.removesuffix(".0") or "1" for _, (field,) in _column(rows, column)}
    return counts != {"1"} and 2 * sum(bool(_COUNT.fullmatch(it)) for it in counts) >= len(counts)


def _words(title: str) -> set[str]:
    """A column's title, and its words in the singular."""
    return {title.casefold(), *re.findall(r"[a-z]+?(?=s?(?![a-z]))", title.casefold())}


def _repeated(
    table: Table, rows: list[Row], weight: int, count: int | None, name: int | None
) -> Weights:
    """Read the columns at these places, with as many items for each row as its count says."""
    values = _numbers(table, _column(rows, weight))
    counts = [1] * len(rows) if count is None else _numbers(table, _column(rows, count), whole=True)
    weights: list[Number] = []
    names: list[str] = []
    for (at, row), value, copies in zip(rows, values, counts, strict=True):
        if len(weights) + copies > MOST_WEIGHTS:
            raise table.document.error(at, f"over {MOST_WEIGHTS:,} weights")
        weights += [value] * int(copies)
        if name is not None:
            if not is_decoded(text := "".join(row[name : name + 1])):
                raise table.document.error(at, NOT_TEXT)
            names += [text] * int(copies)
    return Weights(weights, None, None if name is None else names)


def _column(rows: list[Row], place: int) -> list[Row]:
    return [(at, row[place : place + 1] or [""]) for at, row in rows]
