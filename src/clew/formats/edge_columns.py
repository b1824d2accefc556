"""Which columns of an edge list hold the two nodes and the weight."""

import re
import shlex
from dataclasses import dataclass
from typing import Literal

from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.headers import may_name_rows, numbers_rows
from clew.formats.table import Table

# The titles of the two nodes. The first two pairs outrank the others, which may well be times.
_SOURCES = ["source", "u", "from", "src", "origin", "parent", "start", "tail"]
_TARGETS = ["target", "v", "to", "dst", "destination", "child", "end", "head", "dest", "tgt"]
_AFFIX = "(?:node|vertex|id|name)*"
_ENDS = [re.compile(f"{_AFFIX}({'|'.join(it)}){_AFFIX}") for it in (_SOURCES, _TARGETS)]
_PAIRS = list(zip(_SOURCES, _TARGETS, strict=False))
_UNIT = "m|km|miles|metres|meters|minutes|hours"
# The titles of a weight. One of the second kind counts only if there is none of the first.
_WEIGHTS = [
    re.compile("(edge)?weights?"),
    re.compile(
        f"(edge|reverse)?(w|weight|cost|length|dist|distance|value)({_UNIT})?|(?!m$)({_UNIT})"
    ),
]
_AMOUNT = re.compile(r"[$€£¥]?-?\d[\d.,:]*+ ?(?:[a-z]{1,7}\.?|[%€])?")  # $5, 5 min or 0:05
_TIME = re.compile(r"(1\d|[6-9])\d{8}(\.\d*)?")
_LABEL = re.compile("|index|unnamed0|id|key|label|(edge|link|row)(id|no|number)")

UNWEIGHTED = "--unweighted (weighted=False)"
_SAY_NODES = "give --source-column and --target-column (source_column=, target_column=)"


class UnclearWeights(InputError):
    """The edges of a file can be read, but not its weights."""


@dataclass(frozen=True)
class Choices:
    """What the caller has said about a file, as `read_graph` documents it."""

    format: str | None
    source_column: str | int | None
    target_column: str | int | None
    weight_column: str | int | None
    weighted: bool | None
    header: bool | None
    names: bool
    threads: int | None
    directed: bool | None = None
    ids: Literal["ids", "short ids"] = "ids"

    @property
    def columns(self) -> list[str | int]:
        given = (self.source_column, self.target_column, self.weight_column)
        return [column for column in given if column is not None]


def key_of(title: str) -> str:
    """A title in lower case, without punctuation or what it says in brackets."""
    return re.sub(r"\([^()]*\)|[\W_]", "", title.lower())


def titled_ends(titles: list[str]) -> tuple[list[int], list[int]]:
    """The columns whose titles name a source, and those whose titles name a target."""
    keys = list(map(key_of, titles))
    for source, target in _PAIRS[:2]:
        if keys.count(source) == keys.count(target) == 1:
            return [keys.index(source)], [keys.index(target)]
    sources, targets = ([k for k, key in enumerate(keys) if it.fullmatch(key)] for it in _ENDS)
    if not (sources and targets) and len(keys) > 1:
        if _are_paired(keys[0], keys[1], [_PAIRS[0], *_PAIRS[2:6], ("1", "2")]):
            return [0], [1]
        if _are_paired(keys[1], keys[0], [_PAIRS[0], *_PAIRS[2:6]]):
            return [1], [0]
    return sources, targets


def lists_nodes(titles: list[str]) -> bool:
    """Whether titles begin as those of Gephi's other table do."""
    return list(map(key_of, titles[:2])) == ["id", "label"]


def _are_paired(first: str, second: str, pairs: list[tuple[str, str]]) -> bool:
    """Whether two keys differ as fromcity and tocity do, or gene1 and gene2."""
    return any(
        cut(first, one) == (stem := cut(second, other)) not in (first, second)
        and re.fullmatch("[a-z]{3,}", stem)
        for one, other in pairs
        for cut in (str.removeprefix, str.removesuffix)
    )


def titled_weights(titles: list[str]) -> list[int]:
    """The columns whose titles have the best claim to the weight."""
    found = ([k for k, it in enumerate(titles) if kind.fullmatch(key_of(it))] for kind in _WEIGHTS)
    return next(filter(None, found), [])


def node_columns(table: Table, choices: Choices) -> list[int]:
    """The columns of the source and the target."""
    given = {"--source-column": choices.source_column, "--target-column": choices.target_column}
    ends = [None if it is None else table.column(it, option) for option, it in given.items()]
    if None in ends:
        taken = [table.column(it, "--weight-column") for it in choices.columns]
        found = _titled_nodes(table, taken) if table.titles else _untitled_nodes(table, taken)
        if ends != [None, None]:  # the other node is the one that is left
            found = [k for k in found if k not in ends]
            found = found * 2 if len(found) == 1 else []
        if len(found) != 2:
            at = table.above[-1][0] if table.titles and table.above else table.start
            raise table.document.error(at, f"the nodes could be in several columns; {_SAY_NODES}")
        ends = [column if end is None else end for end, column in zip(ends, found, strict=True)]
    if ends[0] == ends[1]:
        raise InputError("the source and the target must be different columns")
    return [int(end or 0) for end in ends]


def _titled_nodes(table: Table, taken: list[int]) -> list[int]:
    titles, keys = table.titles, list(map(key_of, table.titles))
    sources, targets = titled_ends(titles)
    if len(titles) < table.width or len(sources) > 1 or len(targets) > 1:
        return []
    if sources and targets:
        return sources + targets
    if lists_nodes(titles):
        return []
    # Beside untitled nodes, `id` may be one of them.
    labels = [k for k, key in enumerate(keys) if key != "id" and _LABEL.fullmatch(key)]
    spare = list(range(len(keys)))
    for others in (taken, titled_weights(titles), labels):
        if len(fewer := [k for k in spare if k not in others]) >= 2:
            spare = fewer
    if len(spare) > 2 and keys.count("a") == keys.count("b") == 1:
        return [keys.index("a"), keys.index("b")]
    if re.fullmatch(r"([a-z]+)1 \1[2]", " ".join(keys[k] for k in spare[:2])):
        return spare[:2]  # too short to show a header, as n1 and n2 are, but this is one
    if [k for k in spare if not table.is_numeric(k)] == spare[:2]:
        spare = spare[:2]
    is_reversed = keys[spare[0]] in ("target", "to") or keys[spare[1]] in ("source", "from")
    is_weight = not taken and titled_weights([titles[k] for k in spare])
    return [] if is_reversed or is_weight else spare


def _untitled_nodes(table: Table, taken: list[int]) -> list[int]:
    """The first two, unless the rest suggests otherwise."""
    spare = [k for k in _filled(table) if k not in taken]
    numeric = list(map(table.is_numeric, spare[:3]))
    if taken or len(spare) < 3:
        is_plain = True
    elif len(spare) == 3:
        # The rows may be numbered, or have a relation between their nodes, as in Cytoscape's SIF.
        left, middle, right = (set(table.sampled(k)) for k in spare)
        is_triple = left & right and not left & middle and not (numeric[1] or numeric[2])
        is_plain = numeric != [True, False, False] and not (is_triple or may_name_rows(table))
    else:  # KONECT adds a time after the weight
        is_plain = len(spare) == 4 and numeric[2] and not numbers_rows(table)
    return spare[:2] if is_plain else []


def _filled(table: Table) -> list[int]:
    """The columns that hold anything, as those between doubled tabs do not."""
    return sorted({k for _, row in table.sample for k, it in enumerate(row[: table.width]) if it})


def weight_column(table: Table, ends: list[int], choices: Choices) -> int | None:
    """The column of the weights, if they are wanted and there is one."""
    if choices.weight_column is not None:
        if (column := table.column(choices.weight_column, "--weight-column")) in ends:
            raise InputError("the weights cannot be in a column of nodes")
        return column
    if choices.weighted is False:
        return None
    columns = range(table.width) if table.titles else _filled(table)
    others = [k for k in columns if k not in ends]
    if not table.titles and ends == columns[:2] and 0 < len(others) <= 2:
        # SNAP and KONECT add a Unix time to the nodes, or to the weight.
        times = [k for k in others if all(map(_TIME.fullmatch, table.sampled(k)))]
        if others[0] not in times and not set(filter(table.is_numeric, others[1:])) - {*times}:
            return others[0]
    titles = [table.titles[k] if k < len(table.titles) else str(k + 1) for k in others]
    amounts = set() if titled_weights(titles) else _amounts(table, others)
    numeric = [title for k, title in zip(others, titles, strict=True) if k in amounts]
    found = _chosen_weight(titles, numeric, table.document.name)
    return None if found is None else others[found]


def _amounts(table: Table, columns: list[int]) -> set[int]:
    """The columns that hold mostly numbers, perhaps with units, or perhaps only further down."""
    fields = {k: table.sampled(k) for k in columns}
    if empty := [k for k in columns if not fields[k]]:
        for k, cells in zip(empty, table.read([([k], "text") for k in empty]), strict=True):
            fields[k] = list(filter(None, cells.texts))
    counts = {k: sum(bool(_AMOUNT.fullmatch(it)) for it in fields[k]) for k in columns}
    return {k for k in columns if table.is_numeric(k) or 2 * counts[k] >= len(fields[k]) > 0}


def _chosen_weight(titles: list[str], numeric: list[str], name: str) -> int | None:
    """The one title that names a weight. With none, no other column may hold numbers."""
    found = titled_weights(titles)
    doubtful = [titles[k] for k in found] or [
        it for it in numeric if not _LABEL.fullmatch(key_of(it))
    ]
    if len(found) == 1 or not doubtful:
        return next(iter(found), None)
    example = shlex.quote(doubtful[0][:40]) if len(doubtful) == 1 else "and one of those"
    raise UnclearWeights(
        f"{name}: the weights may be in column {shown(' or '.join(doubtful), str, 200)};"
        f" give --weight-column {example} (weight_column=), or {UNWEIGHTED}"
    )


def weight_attribute(
    keys: list[str], numeric: list[str], name: str, choices: Choices
) -> str | None:
    """Like `weight_column`, for edges that carry named attributes."""
    if choices.weight_column is None:
        found = None if choices.weighted is False else _chosen_weight(keys, numeric, name)
        return None if found is None else keys[found]
    for key in sorted(keys, key=lambda it: it != choices.weight_column):
        if key.casefold() == str(choices.weight_column).casefold():
            return key
    known = shown(", ".join(keys), str, 200) or "none"
    raise InputError(
        f"{name}: no edge has the attribute {choices.weight_column!r}; they have {known}"
    )
