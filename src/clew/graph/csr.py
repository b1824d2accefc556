"""Edges sorted by their first node into flat arrays, and the counting sort that does it.

An *arc* is one direction of an edge: an undirected edge gives two. A node is its position.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, select, signed, unsigned
from clew._core.errors import InputError
from clew._core.jit import inline, kernel
from clew._run.threads import in_parallel, thread_count

Indices: TypeAlias = NDArray[np.uint32]
Flags: TypeAlias = NDArray[np.uint8]
Steps: TypeAlias = NDArray[np.int32]

MAX_NODES = 500_000_000
MAX_ARCS = 2**32 - 1

_EDGES_A_THREAD = 1 << 16
#: Up to so many arcs, a graph stays in the processor's cache.
CACHED_ARCS = 1 << 16
_BLOCK = 4000  # ends that are checked, and then counted while still in the cache
_AHEAD = 8  # nodes between asking for a row of arcs and reading it
_NO_WEIGHTS = np.empty(0, np.uint64)


class Adjacency(NamedTuple):
    """The arcs from `node` are `offsets[node]` to `offsets[node + 1]`, in the order given."""

    offsets: Indices
    heads: Indices
    #: None, or an array of float64, or of uint64, whose largest value reads as -1 when signed.
    weights: Any


@inline
def look_ahead(offsets: Indices, heads: Indices, queue: Indices, place: int, end: int) -> int:
    """Start loading what the nodes after `queue[place]` need. Return an arc that is due soon."""
    if end - place == 1:  # as along a chain: all that is left is to guess that rows are alike
        prefetch(heads, queue[unsigned(place)] * unsigned(len(heads)) // unsigned(len(offsets)))
    prefetch(offsets, queue[unsigned(min(place + 2 * _AHEAD, end - 1))])
    arc: int = offsets[queue[unsigned(min(place + _AHEAD, end - 1))]]
    prefetch(heads, arc)
    prefetch(heads, arc + 12)
    return arc


def build(
    edges: NDArray[Any],
    weights: NDArray[Any] | None,
    n: int | None,
    both_ways: bool,
    threads: int | None = None,
) -> Adjacency:
    """Sort contiguous edges into an adjacency, checking that their ends are nodes."""
    m = len(edges)
    arcs = m << both_ways
    if arcs > MAX_ARCS:
        raise InputError(f"{m:,} edges are over the limit of {MAX_ARCS >> both_ways:,}")
    ends = read_only(edges.reshape(-1))
    # Guessing n from a sample spares a pass over the edges; a wrong guess only repeats one.
    room = _guess_room(ends) if n is None else n
    parts = thread_count(threads, m // max(_EDGES_A_THREAD, room))
    shares = [ends[m * part // parts * 2 : m * (part + 1) // parts * 2] for part in range(parts)]
    counts, needed = _count_all(shares, both_ways, room)
    if needed > (MAX_NODES if n is None else n):
        raise _bad_end(edges, n)
    if needed > room:
        counts, _ = _count_all(shares, both_ways, needed)
    offsets = np.empty((needed if n is None else n) + 1, np.uint32)
    _lay_out(counts, offsets)
    heads = np.empty(arcs, np.uint32)
    given = read_only(_NO_WEIGHTS if weights is None else weights.view(np.uint64))
    placed = _NO_WEIGHTS if weights is None else np.empty(arcs, np.uint64)
    in_parallel(
        lambda part: _scatter(
            shares[part], given[m * part // parts :], both_ways, counts[part], heads, placed
        ),
        parts,
    )
    return Adjacency(offsets, heads, None if weights is None else placed.view(_kept_type(weights)))


def from_rows(
    n: int, starts: NDArray[Any], heads: NDArray[Any], weights: NDArray[Any] | None
) -> Adjacency:
    """Copy a sparse matrix's compressed rows, which SciPy does not check by default."""
    rising = len(starts) == n + 1 and (starts[:-1] <= starts[1:]).all()
    if not (rising and starts[0] == 0 and starts[-1] == len(heads)):
        raise InputError("matrix is damaged: its indptr does not divide its entries into rows")
    if len(heads) and not 0 <= heads.min() <= heads.max() < n:
        raise InputError(f"matrix is damaged: its indices are not all from 0 to {n - 1}")
    kept = None if weights is None else weights.view(_kept_type(weights)).copy()
    return Adjacency(starts.astype(np.uint32), heads.astype(np.uint32), kept)


def _kept_type(weights: NDArray[Any]) -> type[np.generic]:
    return np.float64 if weights.dtype.kind == "f" else np.uint64


def turned_edges(arcs: Adjacency) -> NDArray[np.int32]:
    """Every arc as a row of (head, tail)."""
    edges = np.empty((len(arcs.heads), 2), np.int32)
    _list_turned(arcs.offsets, arcs.heads, edges.reshape(-1))
    return edges


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that has one type in Numba's eyes, whether or not the array is writeable."""
    view = array.view()
    view.setflags(False)  # type: ignore[call-arg]
    return view


def _guess_room(ends: NDArray[Any]) -> int:
    sample = ends[:: len(ends) // 1024 | 1]  # an odd step meets both tails and heads
    largest = max(sample.item(sample.argmax()), 0) if len(ends) else 0
    return min(largest + largest // 16 + 1, len(ends))


def _count_all(shares: list[NDArray[Any]], both_ways: bool, room: int) -> tuple[Indices, int]:
    """Count each share's arcs by tail, and find how many nodes they need."""
    counts = np.zeros((len(shares), room + 1), np.uint32)
    largest = in_parallel(lambda part: _count(shares[part], both_ways, counts[part]), len(shares))
    return counts, max(largest) + 1 if len(shares[-1]) else 0


def _bad_end(edges: NDArray[Any], n: int | None) -> InputError:
    outside = (edges < 0) | (edges >= (MAX_NODES if n is None else n))
    row, column = divmod(int(outside.argmax()), 2)
    end = int(edges[row, column])
    if end < 0:
        cause = "nodes are numbered from 0"
    elif n is not None:
        cause = f"n is {n}"
    else:
        cause = f"the limit is {MAX_NODES:,} nodes; Graph.from_pairs takes ids with gaps"
    return InputError(f"edges[{row}] has node {end}, but {cause}")


@kernel
def _count(ends: NDArray[Any], both_ways: bool, counts: Indices) -> int:
    """Return the largest end, taken as unsigned. If it has no place, the counts are of no use."""
    largest, shift = unsigned(0), 0 if both_ways else 1
    for first in range(0, len(ends), _BLOCK):
        block = ends[first : first + _BLOCK]
        for end in range(len(block)):
            largest = max(largest, unsigned(block[end]))
        if largest >= unsigned(len(counts) - 1):
            continue
        # Files often list a node's edges together. Four streams need not wait for the same count.
        tails = len(block) >> shift
        quarter = tails // 4
        for tail in range(quarter):
            for stream in range(4):
                counts[unsigned(block[unsigned(tail + stream * quarter << shift)])] += 1
        for tail in range(4 * quarter, tails):
            counts[unsigned(block[tail << shift])] += 1
    return largest  # type: ignore[no-any-return]


@kernel
def _lay_out(counts: Indices, offsets: Indices) -> None:
    """Turn each share's count for a node into the place of its first arc from that node."""
    total = 0
    for node in range(len(offsets) - 1):
        offsets[node] = total
        counts[0, node], total = total, total + counts[0, node]
        for part in range(1, len(counts)):
            count = counts[part, node]
            counts[part, node] = total
            total += count
    offsets[-1] = total


@kernel
def _scatter(
    ends: NDArray[Any],
    weights: NDArray[np.uint64],
    both_ways: bool,
    places: Indices,
    heads: Indices,
    placed: NDArray[np.uint64],
) -> None:
    if both_ways or len(placed) or len(heads) > 4 * CACHED_ARCS:
        _place(ends, weights, both_ways, places, heads, placed, len(heads) > 4 * CACHED_ARCS)
    else:  # constants leave a loop of half the length
        _place(ends, weights, False, places, heads, placed[:0], False)


@inline
def _place(
    ends: NDArray[Any],
    weights: NDArray[np.uint64],
    both_ways: bool,
    places: Indices,
    heads: Indices,
    placed: NDArray[np.uint64],
    large: bool,
) -> None:
    prefetching_until = len(ends) - 128 if large else 0
    spare = last = unsigned(len(places) - 1)
    arc = 0
    for step in range(len(ends) if both_ways else len(ends) // 2):
        end = step if both_ways else 2 * step
        if end < prefetching_until:
            prefetch(places, ends[unsigned(end + 128)])
            soon = places[unsigned(ends[unsigned(end + 64)])]
            prefetch(heads, soon)
            if len(placed):
                prefetch(placed, soon)
        tail = unsigned(ends[unsigned(end)])
        # Within a run of one node's edges, reading back the place just written would be a wait.
        arc = select(tail == last, arc, signed(places[select(tail == last, spare, tail)]))
        heads[unsigned(arc)] = ends[unsigned(end ^ 1)]
        if len(placed):
            placed[unsigned(arc)] = weights[unsigned(end >> 1)]
        places[tail], last = (arc := arc + 1), tail


@kernel
def _list_turned(offsets: Indices, heads: Indices, ends: NDArray[np.int32]) -> None:
    for node in range(len(offsets) - 1):
        for arc in range(offsets[node], offsets[node + 1]):
            ends[unsigned(2 * arc)] = heads[arc]
            ends[unsigned(2 * arc + 1)] = node
