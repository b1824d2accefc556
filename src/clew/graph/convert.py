"""Reading SciPy's sparse matrices and NetworkX's graphs."""

from collections.abc import Hashable
from itertools import chain
from operator import methodcaller
from typing import Any

import numpy as np

from clew._core.background import interruptibly
from clew._core.errors import InputError
from clew._core.jit import kernel
from clew._core.slabs import CELLS_PER_SLAB, copied
from clew.graph.csr import (
    MAX_ARCS,
    MAX_NODES,
    Adjacency,
    Indices,
    arc_ends,
    as_stored,
    build,
    poll_for_row,
)
from clew.graph.interruptible import in_blocks
from clew.graph.nodes import Nodes
from clew.graph.validate import weight_array

_values = methodcaller("values")


def arcs_of_matrix(matrix: Any, directed: bool, weighted: bool) -> Adjacency:
    """The arcs of a sparse matrix, which depend on its entries and not on their format."""
    if not hasattr(matrix, "tocsr"):
        raise InputError(f"matrix must be a SciPy sparse matrix, not {type(matrix).__name__}")
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"matrix must be square, not of shape {matrix.shape}")
    n, count = matrix.shape[0], matrix.nnz
    if n > MAX_NODES or count > MAX_ARCS:
        raise InputError(f"matrix is over the limit of {MAX_NODES:,} rows or {MAX_ARCS:,} entries")
    if n + count <= CELLS_PER_SLAB:
        rows = _canonical(matrix)
    else:
        rows = interruptibly(lambda _: _canonical(matrix), "clew matrix")
    weights = as_stored(weight_array(rows.data, rows.nnz)) if weighted else None
    arcs = Adjacency(copied(rows.indptr, np.uint32), copied(rows.indices, np.uint32), weights)
    if directed:
        return arcs
    ends = arc_ends(arcs)
    bits = np.empty(0, np.uint64) if weights is None else weights.view(np.uint64)
    kept = _drop_mirrored(*arcs[:2], bits, arcs.offsets.copy(), ends)
    return build(ends[:kept], None if weights is None else weights[:kept], n, True)


def _canonical(matrix: Any) -> Any:
    """A copy in CSR form with sorted rows, no repeated entries and none of a format's padding."""
    try:
        rows = matrix.copy()
        if hasattr(rows, "check_format"):  # SciPy's conversions trust the indices
            rows.check_format(full_check=True)
    except ValueError as error:
        raise InputError(f"matrix is damaged: {error}") from None
    rows = rows.tocsr()
    rows.sum_duplicates()
    if matrix.format == "dia" or (matrix.format == "bsr" and matrix.blocksize != (1, 1)):
        rows.eliminate_zeros()
    return rows


@kernel
def _drop_mirrored(
    offsets: Indices, heads: Indices, weights: Any, cursors: Indices, ends: Any
) -> int:
    """Move to the front the arcs that are not followed by an equal one the other way. Count them.

    Rows are sorted, so each row's cursor passes once over the mirror images in it.
    """
    kept = steps = 0
    for tail in range(len(offsets) - 1):
        steps = poll_for_row(steps, offsets, tail)
        for arc in range(offsets[tail], offsets[tail + 1]):
            head = heads[arc]
            if head > tail:
                mirror = cursors[head] + 0
                while mirror < offsets[head + 1] and heads[mirror] < tail:
                    mirror += 1
                cursors[head] = mirror
                is_mirrored = mirror < offsets[head + 1] and heads[mirror] == tail
                if is_mirrored and (len(weights) == 0 or weights[mirror] == weights[arc]):
                    continue
            ends[kept, 0], ends[kept, 1] = tail, head
            if len(weights):
                weights[kept] = weights[arc]
            kept += 1
    return kept


def arcs_of_network(network: Any, weight: Hashable | None) -> tuple[Adjacency, Nodes]:
    """The arcs and the nodes of a NetworkX graph, in its own order."""
    if not hasattr(network, "adjacency"):
        raise InputError(f"network must be a NetworkX graph, not {type(network).__name__}")
    names = Nodes.of(network)
    rows = list(map(dict(in_blocks(network.adjacency())).__getitem__, names))
    neighbours = in_blocks(chain.from_iterable(rows))
    if not all(type(name) is int and name == place for place, name in enumerate(names)):
        neighbours = map(names._positions.__getitem__, neighbours)
    degrees = np.fromiter(map(len, in_blocks(rows)), np.intp, len(rows))
    tails = np.arange(len(rows), dtype=np.int32).repeat(degrees)
    edges = np.column_stack((tails, np.fromiter(neighbours, np.int32, len(tails))))
    attributes = in_blocks(chain.from_iterable(map(_values, rows)))
    if network.is_multigraph():
        bundles = list(attributes)
        edges = edges.repeat(np.fromiter(map(len, in_blocks(bundles)), np.intp), axis=0)
        attributes = in_blocks(chain.from_iterable(map(_values, bundles)))
    weights = None if weight is None else _weights(list(attributes), weight)
    # NetworkX lists an undirected edge from both ends already, but a self-loop only once.
    if not network.is_directed() and (loops := edges[:, 0] == edges[:, 1]).any():
        edges = edges.repeat(loops + 1, axis=0)
        weights = None if weights is None else weights.repeat(loops + 1)
    return build(edges, weights, len(names), False), names


def _weights(attributes: list[Any], weight: Hashable) -> Any:
    if not isinstance(weight, Hashable):
        raise InputError(f"weight must be the name of an attribute, not {type(weight).__name__}")
    if any(weight in edge for edge in attributes):
        return weight_array([edge.get(weight, 1) for edge in attributes], len(attributes))
    if weight == "weight" or not attributes:
        return None
    known = ", ".join(map(repr, dict.fromkeys(chain.from_iterable(attributes[:1000]))))
    raise InputError(
        f"no edge has the attribute {weight!r}; edges have {known or 'no attributes'}. "
        "Give weight=None for a graph without weights"
    )
