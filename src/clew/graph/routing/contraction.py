"""Building a contraction hierarchy (Geisberger, Sanders, Schultes and Delling).

Contracting a node removes it, and adds the shortcuts that keep all other distances. Each round
contracts, on all threads, unimportant nodes of which no two are neighbours, and then rebuilds the
graph that remains. The arcs that a node has when it goes all lead to more important nodes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.cancellation import checking
from clew._core.hash_table import mix
from clew._core.jit import kernel
from clew._run.blocks import for_each_block
from clew._run.limits import Budget
from clew.graph.model import Graph
from clew.graph.routing import witness_search
from clew.graph.routing.arcs import (
    IN,
    ORIGINAL,
    OUT,
    ArcList,
    Arcs,
    Floats,
    Numbers,
    arcs_of,
    rebuilt,
    tails_of,
)
from clew.graph.routing.hierarchy import Hierarchy, Upward, core_size

Mask = NDArray[np.bool_]

_CANDIDATE_SHARE = 0.5
_PAIRS_PER_BLOCK = 1 << 12
_BYTES_PER_ARC, _BYTES_PER_NODE = 24, 120
_SCRATCH_BYTES_PER_NODE = 16  # for each thread

_SAMPLE = 256
# The arcs that a witness search may scan, for each arc that an average node has.
_RATING_SCANS, _CONTRACTING_SCANS = 30, 200

# The size of a graph is its nodes and arcs. It has no useful hierarchy if even the candidates are
# rated this badly before it has shrunk to this share of its size, as in a social network,
_MAX_RATING, _SHRUNK = 5, 0.25
# or if the pairs of neighbours, those of a few hubs aside, or the work done come to be so many
# times its size.
_MAX_PAIRS, _HUBS, _MAX_WORK = 16, 32, 4000
_MIN_SIZE = 1 << 13
_MAX_ARCS = 1 << 27  # with their shortcuts, they are numbered in 31 bits


def build_hierarchy(
    graph: Graph, threads: int, budget: Budget, max_work: int = _MAX_WORK
) -> Hierarchy | None:
    """Contract a graph, or return None if it has no useful hierarchy. `threads` change nothing.

    Distances are held as floats, so integer weights also give None if a sum might be inexact.
    """
    n, (offsets, heads, weights) = graph.node_count, graph._arcs
    alone = _BYTES_PER_NODE * n + 4 * _BYTES_PER_ARC * len(heads)
    threads = budget.affordable_threads(
        threads, lambda count: alone + (count - 1) * _SCRATCH_BYTES_PER_NODE * n
    )
    costs = np.ones(len(heads)) if weights is None else weights.astype(np.float64)
    heaviest = float(costs.max(initial=0, where=costs < np.inf))
    if graph.weight_type is float:
        is_too_heavy = heaviest * 8 * n == np.inf
    else:
        is_too_heavy = min(heaviest * n, costs.sum()) > 2**52
    if is_too_heavy or len(heads) > _MAX_ARCS:
        return None
    middles = np.full(len(heads), ORIGINAL, np.int32)
    edges = ArcList(tails_of(offsets), heads.copy(), costs, middles, np.ones(len(heads)))
    with checking(budget.check_time):
        left = _Remaining(arcs_of(n, edges), threads, budget, min(max_work, _MAX_WORK))
        del edges, costs, middles
        while remaining := len(left.names):
            done = 1 - (remaining / n) ** 0.25  # the last nodes take far longer than the first
            budget.show(lambda: f"contracting, {remaining:,} nodes left", done)
            if not left.contract_some():
                return None
        return left.hierarchy(n)


class _Remaining:
    """The nodes not contracted yet, numbered from 0. `names` has their numbers in the graph."""

    def __init__(self, arcs: Arcs, threads: int, budget: Budget, max_work: int) -> None:
        n = len(arcs.offsets) // 2
        self.arcs, self.names = arcs, np.arange(n, dtype=np.int32)
        self._size = max(n + len(arcs.ends), _MIN_SIZE)
        self._work_left = max_work * self._size
        self._threads, self._budget = threads, budget
        self._scratch: dict[int, witness_search.Scratch] = {}
        # A low guess, by which only nodes of high degree wait for their first rating.
        degrees = np.diff(arcs.offsets).reshape(-1, 2)
        self._levels, self._ratings = np.zeros(n), np.minimum(*degrees.T) / 4
        self._is_stale = np.ones(n, np.bool_)
        #: For each round: its nodes, the lengths of their rows, and the rows' arcs.
        self._rounds: list[tuple[Numbers, NDArray[Any], Arcs]] = []
        self._held, self._max_hops = _BYTES_PER_NODE * n, 2 * n

    def contract_some(self) -> bool:
        """Do a round, or return false if the graph turns out to have no useful hierarchy."""
        degrees = np.diff(self.arcs.offsets).astype(np.int64).reshape(-1, 2)
        pairs = degrees[:, OUT] * degrees[:, IN]
        chosen = None if self._is_hopeless(pairs) else self._choose(pairs)
        if chosen is None:
            return False
        shortcuts = self._shortcuts(chosen, pairs)
        lengths = degrees[chosen].ravel()
        final = Arcs.empty(0, int(lengths.sum()))
        _retire(self.arcs, chosen, self.names, self._levels, self._is_stale, final)
        self._rounds.append((self.names[chosen], lengths, final))
        self._held += 2 * _BYTES_PER_ARC * len(final.ends)
        coming = 2 * len(self.arcs.ends) + 4 * len(shortcuts.tails)
        self._budget.check_memory(self._held + _BYTES_PER_ARC * coming)
        self._work_left -= coming
        kept = ~chosen
        self.arcs, self.names = rebuilt(self.arcs, kept, shortcuts), self.names[kept]
        self._levels, self._ratings = self._levels[kept], self._ratings[kept]
        self._is_stale = self._is_stale[kept]
        return True

    def hierarchy(self, n: int) -> Hierarchy:
        rounds = [*self._rounds[::-1], (self.names, self.arcs.offsets[:0], self.arcs)]
        order, lengths, parts = zip(*rounds, strict=True)
        _, ends, weights, middles, _ = map(np.concatenate, zip(*parts, strict=True))
        nodes, ranks = np.concatenate(order), np.full(n + 1, -1, np.int32)  # ORIGINAL stays -1
        ranks[nodes] = np.arange(n)
        offsets = np.concatenate(([0], *lengths)).cumsum().astype(np.uint32)
        self._budget.check_memory(2 * self._held + 8 * core_size(n) ** 2)
        arcs = Upward(offsets, ranks[ends].view(np.uint32), weights)
        return Hierarchy.of(nodes, arcs, ranks[middles])

    def _is_hopeless(self, pairs: NDArray[np.int64]) -> bool:
        ordinary = np.partition(pairs, -_HUBS)[:-_HUBS] if len(pairs) > _HUBS else pairs[:0]
        return bool(
            ordinary.sum(dtype=np.float64) > _MAX_PAIRS * self._size
            or self._work_left < 0
            or self.arcs.hops.max(initial=0) > self._max_hops  # round cycles of zero weight
        )

    def _choose(self, pairs: NDArray[np.int64]) -> Mask | None:
        """An independent set of the least important nodes, as judged from a sample."""
        sample = np.arange(0, len(pairs), max(8, len(pairs) // _SAMPLE))
        self._rate(sample[self._is_stale[sample]], pairs)
        share = int(_CANDIDATE_SHARE * len(sample))
        is_large = len(self.arcs.ends) > _SHRUNK * self._size
        if is_large and np.sort(self._ratings[sample])[share] > _MAX_RATING:
            return None
        # A rating seldom falls, so a node whose old one is over the cutoff can wait for a new one.
        cutoff = np.sort(self._priorities()[sample])[share]
        self._rate(np.flatnonzero((self._priorities() <= cutoff) & self._is_stale), pairs)
        priorities, chosen = self._priorities(), np.empty(len(pairs), np.bool_)
        priorities[priorities > cutoff] = np.inf
        _local_minima(self.arcs, priorities, self.names, chosen)
        return chosen

    def _priorities(self) -> Floats:
        """The level keeps the hierarchy shallow, and the rating keeps it sparse."""
        priorities: Floats = self._levels + self._ratings
        return priorities

    def _rate(self, nodes: NDArray[np.int64], pairs: NDArray[np.int64]) -> None:
        blocks = _blocks(nodes, pairs)
        work, scans = [0] * len(blocks), self._scans(_RATING_SCANS)
        nobody = np.zeros(len(pairs), np.bool_)

        def rate(block: int, thread: int) -> None:
            work[block] = witness_search.rate(
                self.arcs, blocks[block], nobody, scans, self._scratch_of(thread), self._ratings
            )

        for_each_block(rate, len(blocks), self._threads, self._budget)
        self._work_left -= sum(work)
        self._is_stale[nodes] = False

    def _scans(self, factor: int) -> int:
        return min(factor * (1 + len(self.arcs.ends) // len(self.names)), witness_search.MAX_SCANS)

    def _shortcuts(self, chosen: Mask, pairs: NDArray[np.int64]) -> ArcList:
        blocks = _blocks(np.flatnonzero(chosen), pairs)
        self._budget.check_memory(self._held + 2 * _BYTES_PER_ARC * int(pairs[chosen].sum()))
        scans = self._scans(_CONTRACTING_SCANS)
        found, work = [ArcList.empty(0)] * len(blocks), [0] * len(blocks)

        def search(block: int, thread: int) -> None:
            room = ArcList.empty(int(pairs[blocks[block]].sum()))
            count, work[block] = witness_search.list_shortcuts(
                self.arcs, blocks[block], self.names, chosen, scans, self._scratch_of(thread), room
            )
            found[block] = ArcList._make(column[:count] for column in room)

        for_each_block(search, len(blocks), self._threads, self._budget)
        self._work_left -= sum(work)
        return ArcList._make(map(np.concatenate, zip(*found, strict=True)))

    def _scratch_of(self, thread: int) -> witness_search.Scratch:
        if thread not in self._scratch:
            self._scratch[thread] = witness_search.Scratch.for_nodes(len(self.names))
        return self._scratch[thread]


def _blocks(nodes: NDArray[np.int64], pairs: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """Cut `nodes` into blocks of about a millisecond."""
    count = 1 + int(pairs[nodes].sum()) // _PAIRS_PER_BLOCK
    return np.array_split(nodes, max(1, min(count, len(nodes))))


@kernel
def _local_minima(arcs: Arcs, priorities: Floats, names: Numbers, chosen: Mask) -> None:
    """Choose the nodes of finite priority that come before all their neighbours.

    A hash breaks ties, since in numerical order a long chain would lose one node a round.
    """
    for node in range(len(chosen)):
        own, is_least = priorities[node], priorities[node] < np.inf
        for arc in range(arcs.offsets[2 * node], arcs.offsets[2 * node + 2 * is_least]):
            end = arcs.ends[arc]
            is_tied = (priorities[end] == own) & (mix(names[end]) <= mix(names[node]))
            is_least &= (priorities[end] >= own) & (not is_tied)
        chosen[node] = is_least


@kernel
def _retire(
    arcs: Arcs, chosen: Mask, names: Numbers, levels: Floats, is_stale: Mask, final: Arcs
) -> None:
    """Copy out the chosen nodes' arcs, and put their neighbours on a higher level."""
    place = unsigned(0)
    for node in range(len(chosen)):
        for arc in range(arcs.offsets[2 * node], arcs.offsets[2 * node + 2 * chosen[node]]):
            end = arcs.ends[arc]
            levels[end], is_stale[end] = max(levels[end], levels[node] + 1), True
            final.ends[place], final.weights[place] = names[end], arcs.weights[arc]
            final.middles[place], final.hops[place] = arcs.middles[arc], arcs.hops[arc]
            place += unsigned(1)
