"""What every reader of a graph's file returns, and how fields become its nodes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.messages import counted, shown
from clew.formats.edge_columns import UNWEIGHTED, Choices, UnclearWeights
from clew.formats.fields import FAILED_CELL, is_integer, without_point
from clew.formats.table import Strings, Table
from clew.graph import Nodes

MAX_DECLARED_NODES = 100_000_000
#: What R, pandas, Python and databases write for a missing value.
NO_NODE = r"(?:NA|<NA>|N/A|n/a|nan|NaN|None|null|NULL|\\N|\{\}|-+)"

_SAMPLED_EDGES = 500
_AS_NAMES = "correct it, or give --names (names=True) to take every node as written"


@dataclass(frozen=True, eq=False)
class Edges:
    """The edges of a file, in its order. It unpacks as its first four attributes.

    Attributes:
        ends: an (m, 2) array of positions in `names`, or of the file's ids if `names` is None.
        weights: one for each edge, or None.
        names: the nodes, unless they are just the ids in `ends`.
        directed: false if the file says so.
        weight_column: the title or the number of the column that gave the weights, if one did.
        weight_doubt: why there are no weights, if `weighted=None` found them unclear.
    """

    ends: NDArray[Any]
    weights: NDArray[Any] | None
    names: Nodes | None
    directed: bool = True
    weight_column: str | None = None
    weight_doubt: str | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.ends, self.weights, self.names, self.directed))

    @property
    def description(self) -> str:
        """What was read, such as "684 undirected edges, weights from column Weight"."""
        edges = counted(len(self.ends), "directed edge" if self.directed else "undirected edge")
        if self.weights is None:
            return f"{edges}, {'unclear weights left out' if self.weight_doubt else 'no weights'}"
        return f"{edges}, weights" + f" from column {self.weight_column}" * bool(self.weight_column)


def both_ways(edges: Edges, which: Any = True) -> Edges:
    """Directed edges, with the reverse of those that a mask picks, unless they are self-loops."""
    ends, weights, _, _ = edges
    which = which & (ends[:, 0] != ends[:, 1])
    weights = None if weights is None else np.concatenate((weights, weights[which]))
    ends = np.concatenate((ends, ends[which, ::-1]))
    return replace(edges, ends=ends, weights=weights, directed=True)


def with_undirected(edges: Edges, which: NDArray[np.bool_]) -> Edges:
    """Make undirected the edges that a mask picks. If only some, each of those becomes two."""
    return replace(edges, directed=False) if which.all() else both_ways(edges, which)


def weights_of(table: Table, cells: Any) -> NDArray[Any]:
    """One column of `Table.read` as weights."""
    try:
        return table.numbers(
            cells, "weight {text}", f"; to ignore weights, give {UNWEIGHTED}"
        ).ravel()
    except InputError as error:
        raise UnclearWeights(str(error)) from None


def nodes_of(table: Table, cells: Any, as_names: bool) -> tuple[NDArray[Any], Nodes | None]:
    """The ends as positions among their names, or as ids if nearly all the names are integers."""
    if not isinstance(cells, Strings):
        return cells, None
    codes, names = cells
    if "" in names:
        raise table.blame(cells, names.index(""), "a node is missing")
    joined = "\0".join(["", *names])
    flaws = {"\n": "has a line break"}
    if not as_names:
        flaws[" # "] = f"may end in a remark; {_AS_NAMES}"
        flaws[f"\0{NO_NODE}(?![^\0])"] = f"may stand for no node; {_AS_NAMES}"
        flaws[f"\0{FAILED_CELL}"] = "is a spreadsheet's error"
    for pattern, flaw in flaws.items():
        if found := re.search(pattern, joined):
            code = joined.count("\0", 1, found.start() + 1)
            raise table.blame(cells, code, f"node {{text}} {flaw}")
    # More than half, since a column of ids beside a column of names is no mistake.
    sample = codes[:: len(codes) // _SAMPLED_EDGES + 1].ravel().tolist()
    integers = sum(is_integer(without_point(names[code])) for code in sample)
    if as_names or 2 * integers <= len(sample):
        return codes, Nodes.of(names)
    firsts: dict[int, int] = {}
    wholes = list(map(without_point, names))
    for code, whole in enumerate(wholes):
        if not is_integer(whole):
            flaw = "is not a whole number, as most are"
        elif wholes[first := firsts.setdefault(int(whole), code)] != whole:
            flaw = f"may be the same as {shown(names[first])}"
        else:
            continue
        raise table.blame(cells, code, f"node {{text}} {flaw}; {_AS_NAMES}")
    ids = _plain_ids(wholes)
    return (codes, Nodes.of(names)) if ids is None else (np.array(ids, np.int64)[codes], None)


def named_edges(nodes: Iterable[str], pairs: Iterable[str], choices: Choices) -> Edges:
    """The edges of a format that lists its nodes, from each source and target in turn.

    Nodes that are integers are put in ascending order.
    """
    names = list(dict.fromkeys(nodes))
    ids = None if choices.names else _plain_ids(names)
    names = names if ids is None else sorted(names, key=int)
    positions = {name: position for position, name in enumerate(names)}
    ends = np.fromiter((positions[name] for name in pairs), np.int64)
    return Edges(ends.reshape(-1, 2), None, Nodes.of(names if ids is None else sorted(ids)))


def _plain_ids(names: list[str]) -> list[int] | None:
    """The integers that names spell, unless any is padded, has a plus sign or is too large."""
    ids = list(map(int, names)) if all(map(is_integer, names)) else []
    return ids if list(map(str, ids)) == names and max(map(abs, ids), default=0) < 2**63 else None


def declared_nodes(table: Table, at: int, first: int, n: int) -> Nodes:
    """The `n` nodes, counted from `first`, that the line at `at` promises."""
    if n > MAX_DECLARED_NODES:
        raise table.document.error(at, f"{n:,} nodes are over the limit of {MAX_DECLARED_NODES:,}")
    return Nodes.of(range(first, first + n))
