"""The memory of a compiled search: it grows the set of states, and widens their packing."""

from collections.abc import Iterator, Sequence
from typing import Self
from weakref import WeakSet

import numpy as np

from clew._core import cancellation
from clew._core.hash_table import Words
from clew._core.jit import kernel
from clew._core.state_table import (
    Table,
    aligned_slots,
    free_slots,
    hash_key,
    index_nodes,
    locate,
    node_in,
    table_length,
)
from clew._run.threads import in_parallel, share
from clew.search.engine.base import NO_NODE
from clew.search.engine.kernel_program import Context
from clew.search.engine.state_packing import Layout, bounds_of, joint_bounds, spread_to_similar
from clew.search.engine.table_growth import enlarge_in_place

_HEADROOM = 64
_CHUNK_WORDS = 1 << 20  # long loops return to Python this often, for Ctrl-C and the time limit
_NODES_PER_THREAD = 1 << 15
# Below this, memory matters less than the time spent growing, and the allocator recycles it.
_SMALL_WORDS = 400_000


class StoreGroup:
    """The stores of one search, which share a layout and a budget."""

    def __init__(self, context: Context, bounds: Words) -> None:
        self.budget, self.threads = context.budget, context.threads
        self.layout, self._bounds = Layout(bounds, context.code.key_width), bounds
        self.members: WeakSet[Store] = WeakSet()  # a cycle would hold their memory too long
        self._other_bytes: dict[str, int] = {}
        self._widenings = 0

    @classmethod
    def for_rows(cls, context: Context, blocks: Sequence[Words] | None = None) -> Self:
        """A group whose layout fits these blocks of rows, by default the starts and goals."""
        blocks = blocks or [context.rows(context.problem.starts + context.problem.goals)]
        return cls(context, joint_bounds([bounds_of(block) for block in blocks]))

    def reserve(self, more: int) -> None:
        """Raise `LimitReached` unless `more` bytes can be held as well."""
        self.budget.check_memory(self._held() + more)

    def affords(self, more: int) -> bool:
        """Whether `more` bytes could be held as well."""
        return self.budget.affords(self._held() + more)

    def set_aside(self, purpose: str, size: int) -> None:
        """Reserve bytes for an engine's own arrays, which replace the last for that purpose."""
        self.reserve(size)
        self._other_bytes[purpose] = size

    def _held(self) -> int:
        in_stores = sum(store.nodes.nbytes + store.slots.nbytes for store in self.members)
        return in_stores + sum(self._other_bytes.values())

    def widen(self, rows: Words) -> None:
        """Move to a layout that `rows` fit too, and any earlier ones, which may not be stored."""
        held = joint_bounds([self._bounds, *(each.bounds(0, each.size) for each in self.members)])
        self._widenings += 1
        self._bounds = spread_to_similar(held, bounds_of(rows), self._widenings)
        self.layout = Layout(self._bounds, self.layout.key_width)
        for store in self.members:
            store.repack(self.layout)


class Store:
    """Nodes, each a packed state and `columns` more words, and the table that finds them.

    With a `stale` column, a state can have several nodes, and all but one are odd in that column.
    """

    def __init__(self, group: StoreGroup, columns: int = 0, stale: int = 0) -> None:
        self._group, self._columns, self._stale = group, columns, stale
        self.layout, self.size = group.layout, 0
        self.nodes = self._node_space = np.empty((0, self.layout.words + columns), np.int64)
        self.slots = self._slot_space = free_slots(0)
        self._is_indexed = True  # it is not if a limit has cut its growth short
        group.members.add(self)

    @property
    def table(self) -> Table:
        """The store as kernels take it."""
        words = self.layout.key_words
        direct = words == 1 and not self._stale
        return Table(self.nodes.ravel(), self.slots, words, self.nodes.shape[1], direct)

    def column(self, index: int) -> Words:
        """A view of one of the columns, which are counted from the end."""
        return self.nodes[: self.size, index]

    def add(self, rows: Words, *columns: int) -> None:
        """Append states that are new and fit the layout, with one value for each column."""
        first, last = self.size, self.size + len(rows)
        if last > len(self.nodes):
            self.grow(last)
        for part in self.chunks(first, last):
            self.layout.pack(rows[part.start - first : part.stop - first], self.nodes[part])
        self.nodes[first:last, self.layout.words :] = columns
        self.size = last
        self._index(first)

    def clear(self) -> None:
        """Drop all nodes, and keep the memory."""
        self.size = 0
        self._clear(0)

    def grow(self, least: int) -> None:
        """Make room for `least` nodes or more.

        The table is dropped and built again from the nodes, so two are never held at once. Bare
        keys grow by half, which keeps a one-word state under 24 bytes.
        """
        roomy = min(4 * len(self.nodes), self._small(self.layout))
        capacity = max(least, roomy, int(len(self.nodes) * (2 if self._columns else 1.5)))
        while capacity > 1.2 * least and not self._group.affords(self._more(capacity, self.layout)):
            capacity = (capacity + least) // 2
        self._move(capacity, self.layout)

    def repack(self, layout: Layout) -> None:
        """Pack every state again."""
        self._move(len(self.nodes), layout)

    def _small(self, layout: Layout) -> int:
        """How many nodes are few. For bare keys it is fewer, since their memory is promised."""
        return _SMALL_WORDS // (layout.words + (self._columns or 3))

    def _fits_in_place(self, capacity: int, layout: Layout) -> bool:
        return layout is self.layout and capacity <= len(self._node_space)

    def _more(self, capacity: int, layout: Layout) -> int:
        """By how many bytes a move raises what this store holds, at its peak."""
        nodes, beside = capacity * (layout.words + self._columns), table_length(capacity)
        if not self._fits_in_place(capacity, layout):
            beside = max(beside, self.nodes.size)
        return 8 * (nodes + beside) - self.nodes.nbytes - self.slots.nbytes

    def _move(self, capacity: int, layout: Layout) -> None:
        self._group.reserve(self._more(capacity, layout))
        self._is_indexed = False
        old_length, is_in_place = len(self.slots), self._fits_in_place(capacity, layout)
        if not is_in_place:
            self._relocate(capacity, layout)
        self.nodes, self.layout = self._node_space[:capacity], layout
        self.slots = self._slot_space[: table_length(capacity)]
        self._clear(old_length if is_in_place and self.table.direct else 0)
        if not (is_in_place and self.table.direct):
            self._index(0)
        elif not enlarge_in_place(self.slots, old_length):
            self._clear(0)
            self._index(0)
        self._is_indexed = True

    def _clear(self, first: int) -> None:
        starts = range(first, len(self.slots), _CHUNK_WORDS)
        for part in self._timely(slice(start, start + _CHUNK_WORDS) for start in starts):
            self.slots[part] = 0

    def _relocate(self, capacity: int, layout: Layout) -> None:
        """Move to address space with room to grow in, since fresh pages cost more than probes.

        Until it is written to, that room takes no memory.
        """
        self.slots = self._slot_space = free_slots(0)
        stride, ample = layout.words + self._columns, _HEADROOM * capacity
        if capacity <= self._small(layout):
            ample = min(ample, self._small(layout))
        while ample > capacity and not self._group.affords(8 * ample * (stride + 2)):
            ample = max(capacity, ample // 2)
        nodes = np.empty((ample, stride), np.int64)
        for part in self._timely(self.chunks(0, self.size)):
            if layout is self.layout:
                nodes[part] = self.nodes[part]
            else:
                layout.repack(self.layout, self.nodes[part], nodes[part])
                nodes[part, layout.words :] = self.nodes[part, self.layout.words :]
        self.nodes, self.layout, self._node_space = nodes, layout, nodes
        # Not zeros: an allocator that recycles memory would write to all of it.
        self._slot_space = aligned_slots(table_length(ample), cleared=False)

    def bounds(self, first: int, last: int) -> Words:
        """The least and the greatest value of each field in some nodes."""
        parts = self.chunks(first, last) if first < last else [slice(0)]
        return joint_bounds([self.layout.bounds(self.nodes[part]) for part in parts])

    def rows(self, nodes: slice | Words | Sequence[int]) -> Words:
        """Unpack some nodes' states."""
        return self.layout.unpack(self.nodes[nodes])

    def find(self, row: Words) -> int | None:
        """The newest node with the key of a row."""
        layout, packed = self.layout, np.empty((1, self.layout.words), np.int64)
        layout.pack(row, packed)
        if (layout.unpack(packed) != row)[:, : layout.key_width].any():
            return None
        if self._is_indexed and not (table := self.table).direct:
            return None if (node := _node_with(table, packed[0])) == NO_NODE else node
        keys = self.nodes[: self.size, : layout.key_words]
        likely = np.flatnonzero(keys[:, 0] == packed[0, 0])
        equal = likely[(keys[likely] == packed[:, : layout.key_words]).all(axis=1)]
        return int(equal[-1]) if len(equal) else None

    def chunks(self, first: int, last: int) -> Iterator[slice]:
        """Cut a range of nodes into parts whose rows take little time and memory."""
        step = max(1, _CHUNK_WORDS // self.layout.width)
        return (slice(start, min(start + step, last)) for start in range(first, last, step))

    def _index(self, first: int) -> None:
        table = self.table
        stale = self._stale and table.stride + self._stale
        for part in self._timely(self.chunks(first, self.size)):
            _index_in_parallel(table, part, stale, self._group.threads)

    def _timely(self, parts: Iterator[slice]) -> Iterator[slice]:
        for number, part in enumerate(parts):
            if number:
                cancellation.check()
            yield part


def _index_in_parallel(table: Table, nodes: slice, stale: int, threads: int) -> None:
    count = nodes.stop - nodes.start
    parts = max(1, min(threads, count // _NODES_PER_THREAD))

    def index(part: int) -> None:
        first, last = share(count, part, parts)
        index_nodes(table, nodes.start + first, nodes.start + last, stale, parts > 1)

    in_parallel(index, parts)


@kernel
def _node_with(table: Table, key: Words) -> int:
    slot = locate(table, key, 0, hash_key(table, key, 0))
    return node_in(table.slots, slot) if slot >= 0 else NO_NODE
