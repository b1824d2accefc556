"""DIMACS and Matrix Market, whose files state their sizes and number the nodes from 1."""

import re
from dataclasses import replace

import numpy as np

from clew._core.messages import shown
from clew.formats.adjacency import entries
from clew.formats.document import Document
from clew.formats.edge_columns import UNWEIGHTED, Choices, UnclearWeights
from clew.formats.edges import Edges, declared_nodes, weights_of
from clew.formats.table import Group, Table

DIMACS_COMMENTS = "cC#%"

_PROBLEM_LINE = re.compile(r"p\s+(sp|edges?|col)\s+(\d{1,30})\s+(\d{1,30})", re.ASCII | re.I)
# Lines of the clique and colouring format that describe nodes, the generator or a solution.
_DIMACS_EXTRAS = "ndvxsbl"
# SciPy adds unsigned integers to the standard's fields.
_VALUES_AN_ENTRY = {"pattern": 0, "complex": 2} | dict.fromkeys(
    ("integer", "unsigned-integer", "real", "double"), 1
)


def first_line(document: Document, signs: str = "") -> tuple[int, str, int]:
    """The place and the text of the first line that is no comment, and the place of the next."""
    lines = ((at, text) for at, line in document.lines() if (text := line.strip()))
    end = len(document.content)
    at, line = next(((at, text) for at, text in lines if text[0] not in signs), (end, ""))
    return at, line, next(lines, (end,))[0]


def read_dimacs(document: Document, choices: Choices) -> Edges:
    """Read the format of the shortest-path challenge, or that of cliques and colouring."""
    at, line, start = first_line(document, DIMACS_COMMENTS)
    if not (problem := _PROBLEM_LINE.fullmatch(line)):
        raise document.error(at, "expected DIMACS's problem line, 'p sp N M' or 'p edge N M'")
    directed = problem[1].lower() == "sp"
    signs, tag = (DIMACS_COMMENTS, "a") if directed else (DIMACS_COMMENTS + _DIMACS_EXTRAS, "e")
    table = Table(document, start, separator="", signs=signs, tag=tag)
    table.width = 2 + directed
    return _read_rows(table, at, int(problem[2]), int(problem[3]), directed, choices)


def read_matrix_market(document: Document, choices: Choices) -> Edges:
    """Read a square matrix, in coordinates or as a dense array."""
    at, banner, _ = first_line(document)
    words = banner.lower().lstrip("%").split()
    if len(words) != 5 or words[:2] != ["matrixmarket", "matrix"]:
        raise document.error(at, "expected '%%MatrixMarket matrix coordinate FIELD SYMMETRY'")
    form, field, symmetry = words[2:]
    values, is_dense = _VALUES_AN_ENTRY.get(field), form == "array"
    is_known = symmetry in ("general", "symmetric", "skew-symmetric", "hermitian")
    if values is None or not is_known or not (is_dense * values or form == "coordinate"):
        raise document.error(at, f"Matrix Market has no {shown(' '.join(words[2:]))} matrices")
    if choices.weighted is not False and values and (values > 1 or symmetry == "skew-symmetric"):
        cause = f"{field} {symmetry} entries cannot be weights; give {UNWEIGHTED}"
        raise UnclearWeights(str(document.error(at, cause)))
    at, line, start = first_line(document, "%")
    if not re.fullmatch("[0-9]{1,30}" + r"\s+[0-9]{1,30}" * (2 - is_dense), line):
        raise document.error(
            at, f"expected the size line, 'ROWS COLUMNS{' ENTRIES' * (not is_dense)}'"
        )
    n, columns, *m = map(int, line.split())
    if n != columns:
        raise document.error(at, f"a graph needs a square matrix, not {n} × {columns}")
    table = Table(document, start, separator="", signs="%#")
    table.width = values + 2 * (not is_dense)
    if is_dense:
        edges = _read_dense(table, at, n, symmetry, choices)
    else:
        edges = _read_rows(table, at, n, m[0], symmetry == "general", choices)
    is_float = edges.weights is not None and field in ("real", "double")
    return replace(edges, weights=np.asarray(edges.weights, float)) if is_float else edges


def _read_rows(table: Table, at: int, n: int, m: int, directed: bool, choices: Choices) -> Edges:
    """Read rows whose numbers of nodes and edges were promised by the line at `at`."""
    names = declared_nodes(table, at, 1, n)
    groups: list[Group] = [([0, 1], choices.ids), ([2], "numbers")]
    is_weighted = table.width > 2 and choices.weighted is not False
    cells = table.read(groups[: 1 + is_weighted], choices.threads)
    numbers = table.numbers(cells[0], "node {text}")
    if numbers.size and (numbers.dtype.kind == "f" or numbers.min() < 1 or numbers.max() > n):
        is_wrong = ((numbers < 1) | (numbers > n) | (numbers != np.floor(numbers))).any(axis=1)
        if is_wrong.any():
            raise table.error(int(is_wrong.argmax()), f"a node is not a number from 1 to {n}")
    # Some colouring instances count each edge from both ends, but list it once.
    if m != len(numbers) and (table.tag != "e" or m != 2 * len(numbers)):
        raise table.document.error(at, f"promises {m:,} edges, but the file has {len(numbers):,}")
    ends = numbers.astype(np.int64) if numbers.dtype.kind == "f" else numbers
    ends -= 1
    return Edges(ends, weights_of(table, cells[1]) if is_weighted else None, names, directed)


def _read_dense(table: Table, at: int, n: int, symmetry: str, choices: Choices) -> Edges:
    """Entries run down the columns; with any symmetry, down their parts below the diagonal."""
    is_skew = symmetry == "skew-symmetric"
    (cells,) = table.read([(list(range(table.width)), "numbers")], choices.threads)
    values = table.numbers(cells, "entry {text}")
    promised = n * n if symmetry == "general" else n * (n + 1) // 2 - n * is_skew
    if len(values) != promised:
        cause = f"promises {promised:,} entries, but the file has {len(values):,}"
        raise table.document.error(at, cause)
    values = values[:, 0] if table.width == 1 else np.hypot(*values.T)
    columns = values.reshape(n, n) if symmetry == "general" else np.zeros((n, n), values.dtype)
    if symmetry != "general":
        columns[np.triu_indices(n, is_skew)] = values
    ends, weights = entries(columns.T)
    names = declared_nodes(table, at, 1, n)
    return Edges(ends, None if choices.weighted is False else weights, names, symmetry == "general")
