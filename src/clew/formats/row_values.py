"""The fields that the kernels leave to Python: names of nodes, and unusual weights."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.hash_table import Words
from clew.formats.document import FOLD, Document
from clew.formats.fields import doubtful_mark, is_number, normalize_name, without_point
from clew.formats.source import NOT_TEXT
from clew.formats.tokens import bounds, number_tokens
from clew.graph.nodes import Nodes, named

_INTEGER = re.compile(r"[-+]?[0-9]{1,200}")
_SAMPLED_EDGES = 500
_AS_NAMES = "correct it, or give --names (names=True) to take every node as written"
_UNWEIGHTED = "to ignore weights, give --unweighted (weighted=False)"


def number_nodes(
    document: Document, spans: Words, may_be_ids: bool
) -> tuple[NDArray[Any], Nodes | None]:
    """Number the nodes and return their names, or return the ids that all of them stand for."""
    numbers, distinct, lines = number_tokens(document.text, spans)
    names = _decoded(document, distinct, lines)
    if (at := lines.find(FOLD)) >= 0:
        raise document.blame(distinct[lines.count(b"\n", 0, at)], "node {} has a line break")
    if b'""' in lines or (
        not lines.isascii() and normalize_name(joined := "|".join(names)) != joined
    ):
        spellings = [
            normalize_name(name.replace('""', '"') if _is_quoted(document, piece) else name)
            for name, piece in zip(names, distinct.tolist(), strict=True)
        ]
        if spellings != names:
            numbers, distinct, names = _merged(numbers, distinct, spellings)
        if "" in names:
            raise document.blame(distinct[names.index("")], "node {} has no visible name")
    if may_be_ids and _are_mostly_integers(numbers, names):
        ids = _ids(document, distinct, names)
        if ids is not None:
            return ids[numbers], None
    return numbers, named(names)


def finish_floats(
    document: Document, weights: Words, separator: str, all_left: bool
) -> NDArray[np.float64]:
    """Read the weights that the kernel left as inverted spans."""
    floats = weights.view(np.float64)
    if weights.min(initial=0) >= 0:
        return floats
    rows = np.flatnonzero(weights < 0)
    numbers, distinct, lines = number_tokens(document.text, ~weights[rows])
    fields = list(map(normalize_name, _decoded(document, distinct, lines)))
    if all_left:  # only the whole column can show what a comma or a point means
        numeric = [field if is_number(field) else "" for field in fields]
        if doubt := doubtful_mark(numeric, separator):
            raise document.blame(distinct[doubt[0]], f"weight {{}}: {doubt[1]}")
        fields = [field.replace(",", ".") for field in fields]
    values = np.fromiter(map(_weight, fields), np.float64, len(fields))
    for bad in np.flatnonzero(~(values >= 0))[:1]:
        cause = "is negative" if values[bad] < 0 else "is not a number such as 12 or 0.5"
        raise document.blame(distinct[bad], f"weight {{}} {cause}; {_UNWEIGHTED}")
    floats[rows] = np.abs(values)[numbers]  # -0.0 is 0
    return floats


def _weight(field: str) -> float:
    """NaN for what is no number, or too large for a float."""
    try:
        value = float(field)
    except ValueError:
        return math.nan
    overflowed = value == math.inf and "inf" not in field.lower()
    return math.nan if overflowed or "_" in field else value


def _decoded(document: Document, distinct: Words, lines: bytes) -> list[str]:
    try:
        return lines.decode().split("\n")[:-1]
    except UnicodeDecodeError as error:
        raise document.blame(distinct[lines.count(b"\n", 0, error.start)], NOT_TEXT) from None


def _is_quoted(document: Document, piece: int) -> bool:
    first, _ = bounds(piece)
    return bool(document.content[first - 1 : first] == b'"')


def _merged(
    numbers: NDArray[np.int32], distinct: Words, names: list[str]
) -> tuple[NDArray[np.int32], Words, list[str]]:
    """Give equal names one number."""
    places: dict[str, int] = {}
    merged = np.array([places.setdefault(name, len(places)) for name in names], np.int32)
    return merged[numbers], distinct[np.unique(merged, return_index=True)[1]], list(places)


def _are_mostly_integers(numbers: NDArray[np.int32], names: list[str]) -> bool:
    """More than half, since a column of ids beside a column of names is no mistake."""
    sample = numbers.reshape(-1, 2)[:: len(numbers) // (2 * _SAMPLED_EDGES) + 1].ravel().tolist()
    integers = sum(bool(_INTEGER.fullmatch(without_point(names[k]))) for k in sample)
    return 2 * integers > len(sample)


def _ids(document: Document, distinct: Words, names: list[str]) -> Words | None:
    """The integer that each name spells, or None if they are codes: padded, signed or huge."""
    wholes = list(map(without_point, names))
    for number, whole in enumerate(wholes):
        if not _INTEGER.fullmatch(whole):
            cause = "node {} is not a whole number, as most are"
            raise document.blame(distinct[number], f"{cause}; {_AS_NAMES}")
    ids = list(map(int, wholes))
    if list(map(str, ids)) == wholes and max(map(abs, ids)) < 2**63:
        return np.array(ids, np.int64)
    firsts: dict[int, int] = {}
    for number, value in enumerate(ids):
        if (first := firsts.setdefault(value, number)) != number:
            cause = f"node {{}} may be the same as {names[first]!r}"
            raise document.blame(distinct[number], f"{cause}; {_AS_NAMES}")
    return None
