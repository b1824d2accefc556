"""Compressed sparse rows: edges sorted by their first node, and the counting sort that does it.

An *arc* is one direction of an edge, from its *tail* to its *head*: an undirected edge gives two.
A node is its position.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, signed, unsigned
from clew._core.errors import InputError
from clew._core.jit import inline, kernel
from clew._core.polling import STEPS_PER_POLL, poll, poll_after
from clew._core.slabs import slabs
from clew._core.views import read_only
from clew._run.threads import in_parallel, share, thread_count

Indices: TypeAlias = NDArray[np.uint32]
Flags: TypeAlias = NDArray[np.uint8]
Steps: TypeAlias = NDArray[np.int32]
Costs: TypeAlias = NDArray[Any]

MAX_NODES = 500_000_000
MAX_ARCS = 2**32 - 1
#: Up to so many arcs, a graph stays in the processor's cache.
CACHED_ARCS = 1 << 16

_EDGES_A_THREAD = 1 << 16
_ARCS_TOUCHED_AT_ONCE = 1 << 23
_AHEAD = 8  # nodes between asking for a row of arcs and reading it
_STEPS_A_NODE = 8  # a visit may wait for memory, where an arc seldom does
_NO_WEIGHTS = np.empty(0, np.uint64)


class Adjacency(NamedTuple):
    """The arcs from `node` are `offsets[node]` to `offsets[node + 1]`, in the order given."""

    offsets: Indices
    heads: Indices
    #: None, float64, or uint64, so that the largest cost can mark a node unreached and then read
    #: as -1. Negative integers are held in two's complement: see `as_signed`.
    weights: Any


def as_signed(costs: Costs) -> Costs:
    """Weights or costs as callers know them: int64 or float64."""
    return costs.view(np.int64) if costs.dtype == np.uint64 else costs


def as_stored(costs: Costs) -> Costs:
    """Weights or costs of int64 or float64 as an `Adjacency` holds them."""
    return costs.view(np.uint64) if costs.dtype == np.int64 else costs


@inline
def prefetch_rows(offsets: Indices, heads: Indices, queue: Indices, place: int, end: int) -> int:
    """Start loading what the nodes after `queue[place]` need. Return an arc that is due soon."""
    prefetch(offsets, queue[unsigned(min(place + 2 * _AHEAD, end - 1))])
    arc: int = offsets[queue[unsigned(min(place + _AHEAD, end - 1))]]
    prefetch(heads, arc)
    prefetch(heads, arc + 12)
    return arc


@inline
def poll_for_row(steps: int, offsets: Indices, node: int) -> int:
    """Do `poll_after` for a visit to a node and its arcs."""
    degree = signed(offsets[unsigned(node) + unsigned(1)]) - signed(offsets[unsigned(node)])
    return poll_after(steps + _STEPS_A_NODE + degree)


@inline
def poll_at(turn: int) -> None:
    """Poll now and then in a loop that counts its turns, each of which is one step."""
    if (signed(turn) + 1) & STEPS_PER_POLL - 1 == 0:
        poll()


def build(
    edges: NDArray[Any],
    weights: Costs | None,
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

    def shared_among(parts: int) -> list[NDArray[Any]]:
        cuts = (share(m, part, parts) for part in range(parts))
        return [ends[2 * first : 2 * stop] for first, stop in cuts]

    shares = shared_among(thread_count(threads, m // _EDGES_A_THREAD))
    needed = max(in_parallel(lambda part: _largest(shares[part]), len(shares))) + 1 if m else 0
    if needed > (MAX_NODES if n is None else n):
        raise _bad_end(edges, n)
    n = needed if n is None else n
    if len(shares) * n > m and len(shares) > 1:  # each thread needs a count for every node
        shares = shared_among(max(m // n, 1))
    parts = len(shares)
    counts, offsets = np.zeros((parts, n), np.uint32), np.empty(n + 1, np.uint32)
    in_parallel(lambda part: _count(shares[part], both_ways, counts[part]), parts)
    _prefix_sums(counts, offsets)
    heads = np.empty(arcs, np.uint32)
    given = read_only(_NO_WEIGHTS if weights is None else weights.view(np.uint64))
    placed = _NO_WEIGHTS if weights is None else np.empty(arcs, np.uint64)
    if arcs > _ARCS_TOUCHED_AT_ONCE:
        in_parallel(lambda part: _touch_pages((heads, placed), part, parts), parts)
    in_parallel(
        lambda part: _scatter(
            shares[part], given[share(m, part, parts)[0] :], both_ways, counts[part], heads, placed
        ),
        parts,
    )
    kept = None if weights is None else as_stored(placed.view(weights.dtype))
    return Adjacency(offsets, heads, kept)


def arc_ends(arcs: Adjacency, reverse: bool = False) -> NDArray[np.int32]:
    """Every arc as a row of (tail, head), or with `reverse` of (head, tail)."""
    edges = np.empty((len(arcs.heads), 2), np.int32)
    _list_ends(arcs.offsets, arcs.heads, int(reverse), edges.reshape(-1))
    return edges


def transposed(arcs: Adjacency) -> Adjacency:
    """The arcs into each node."""
    return build(arc_ends(arcs, reverse=True), arcs.weights, len(arcs.offsets) - 1, False)


def grouped(labels: NDArray[np.int32], count: int) -> tuple[Indices, Indices]:
    """Where each of `count` labels begins, and the positions sorted by label."""
    pairs = np.empty((len(labels), 2), np.int32)
    _pair_with_positions(read_only(labels), pairs)
    starts, members, _ = build(pairs, None, max(count, len(labels)), False)
    return starts[: count + 1], members


def _touch_pages(arrays: tuple[NDArray[Any], ...], part: int, parts: int) -> None:
    """Scattered writes would make the system supply all the pages before the first poll."""
    for array in arrays:
        pages = array[slice(*share(len(array), part, parts))]
        for slab in slabs(pages.shape):
            pages[slab][::512] = 0


def _bad_end(edges: NDArray[Any], n: int | None) -> InputError:
    for slab in slabs(edges.shape[:1]):
        outside = (edges[slab] < 0) | (edges[slab] >= (MAX_NODES if n is None else n))
        if outside.any():
            break
    row, column = divmod(int(outside.argmax()), 2)
    row += slab[0].start if slab else 0
    end = int(edges[row, column])
    if end < 0:
        cause = "nodes are numbered from 0"
    elif n is not None:
        cause = f"n is {n}"
    else:
        cause = f"the limit is {MAX_NODES:,} nodes; Graph.from_pairs takes ids with gaps"
    return InputError(f"edges[{row}] has node {end}, but {cause}")


@kernel
def _largest(ends: NDArray[Any]) -> int:
    """The largest end, taken as unsigned so that a negative one is too large."""
    largest = unsigned(0)
    for first in range(0, len(ends), STEPS_PER_POLL):
        block = ends[first : first + STEPS_PER_POLL]
        for end in range(len(block)):
            largest = max(largest, unsigned(block[end]))
        poll_after(len(block))
    return largest  # type: ignore[no-any-return]


@kernel
def _count(ends: NDArray[Any], both_ways: bool, counts: Indices) -> None:
    shift = 0 if both_ways else 1
    for arc in range(len(ends) >> shift):
        poll_at(arc)
        counts[unsigned(ends[unsigned(arc << shift)])] += 1


@kernel
def _prefix_sums(counts: Indices, offsets: Indices) -> None:
    """Turn each share's count for a node into the place of its first arc from that node."""
    total = 0
    for node in range(len(offsets) - 1):
        poll_at(node)
        offsets[node] = total
        counts[0, node], total = total, total + counts[0, node]
        for part in range(1, len(counts)):
            counts[part, node], total = total, total + counts[part, node]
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
    shift = 0 if both_ways else 1
    for step in range(len(ends) >> shift):
        end = step << shift
        poll_at(step)
        tail = unsigned(ends[unsigned(end)])
        arc = places[tail]
        heads[unsigned(arc)] = ends[unsigned(end ^ 1)]
        if len(placed):
            placed[unsigned(arc)] = weights[unsigned(end >> 1)]
        places[tail] = arc + 1


@kernel
def _list_ends(offsets: Indices, heads: Indices, tail_column: int, ends: NDArray[np.int32]) -> None:
    steps = 0
    for node in range(len(offsets) - 1):
        steps = poll_for_row(steps, offsets, node)
        for arc in range(offsets[node], offsets[node + 1]):
            ends[unsigned(2 * arc + tail_column)] = node
            ends[unsigned(2 * arc + 1 - tail_column)] = heads[arc]


@kernel
def _pair_with_positions(labels: NDArray[np.int32], pairs: NDArray[np.int32]) -> None:
    for position in range(len(labels)):
        poll_at(position)
        pairs[position, 0], pairs[position, 1] = labels[position], position
