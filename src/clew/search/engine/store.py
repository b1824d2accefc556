"""The memory of a compiled search: it grows the set of states, and widens their packing."""

from collections.abc import Iterator
from weakref import WeakSet

import numpy as np

from clew._core.hash_table import Words
from clew._core.state_table import Table, aligned_slots, free_slots, index_nodes, table_length
from clew._run.limits import Budget
from clew._run.threads import in_parallel
from clew.search.engine.state_packing import Layout, bounds_of, joint_bounds
from clew.search.engine.table_growth import spread

_HEADROOM = 64
_CHUNK_WORDS = 1 << 20  # long loops return to Python this often, for Ctrl-C and the time limit
_NODES_PER_THREAD = 1 << 15
# Below this, memory matters less than the time spent growing, and the allocator recycles it.
_SMALL_WORDS = 400_000


class Space:
    """The stores of one search, which share a layout, a budget and threads."""

    def __init__(self, bounds: Words, budget: Budget, threads: int) -> None:
        self.layout, self.budget, self.threads = Layout(bounds), budget, threads
        self.stores: WeakSet[Store] = WeakSet()  # a cycle would hold their memory too long
        self.other_bytes = 0
        self._bounds = bounds

    def reserve(self, more: int) -> None:
        """Raise `LimitReached` unless `more` bytes can be held as well."""
        self.budget.check_memory(self._held() + more)

    def affords(self, more: int) -> bool:
        """Whether `more` bytes could be held as well."""
        return self.budget.affords(self._held() + more)

    def _held(self) -> int:
        return self.other_bytes + sum(each.nodes.nbytes + each.slots.nbytes for each in self.stores)

    def widen(self, rows: Words) -> None:
        """Move to a layout that `rows` fit too, and any earlier ones, which may not be stored."""
        held = [store.bounds(0, store.size) for store in self.stores]
        self._bounds = joint_bounds([self._bounds, bounds_of(rows), *held])
        self.layout = Layout(self._bounds)
        for store in self.stores:
            store.repack(self.layout)


class Store:
    """Nodes, each a packed state and `columns` more words, and the table that finds them.

    With `retired`, a state can have several nodes, and all but its newest are odd in that column.
    """

    def __init__(self, space: Space, columns: int = 0, retired: int | None = None) -> None:
        self._space, self._columns, self._retired = space, columns, retired
        self.layout, self.size = space.layout, 0
        self.nodes = self._node_space = np.empty((0, self.layout.words + columns), np.int64)
        self.slots = self._slot_space = free_slots(0)
        space.stores.add(self)

    @property
    def table(self) -> Table:
        """The store as kernels take it."""
        words = self.layout.words
        direct = words == 1 and self._retired is None
        return Table(self.nodes.ravel(), self.slots, words, words + self._columns, direct)

    def column(self, index: int) -> Words:
        """A view of one of the columns that follow the key."""
        return self.nodes[: self.size, self.layout.words + index]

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

    def grow(self, least: int) -> None:
        """Make room for `least` nodes or more.

        The table is dropped and built again from the nodes, so two are never held at once. Bare
        keys grow by half, which keeps a one-word state under 24 bytes.
        """
        roomy = min(4 * len(self.nodes), self._small(self.layout))
        capacity = max(least, roomy, int(len(self.nodes) * (2 if self._columns else 1.5)))
        while capacity > 1.2 * least and not self._space.affords(self._more(capacity, self.layout)):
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
        self._space.reserve(self._more(capacity, layout))
        old_length, is_in_place = len(self.slots), self._fits_in_place(capacity, layout)
        if not is_in_place:
            self._relocate(capacity, layout)
        self.nodes, self.layout = self._node_space[:capacity], layout
        self.slots = self._slot_space[: table_length(capacity)]
        if is_in_place and self.table.direct:
            self._clear(old_length)
            if spread(self.slots, old_length, self._space.budget):
                return
        self._clear(0)
        self._index(0)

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
        while ample > capacity and not self._space.affords(8 * ample * (stride + 2)):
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

    def rows(self, nodes: slice | Words | list[int]) -> Words:
        """Unpack some nodes' states."""
        return self.layout.unpack(self.nodes[nodes])

    def find(self, row: Words) -> int | None:
        """The first node of a state, by a scan, since a direct table does not know."""
        key = np.empty((1, self.layout.words), np.int64)
        self.layout.pack(row, key)
        if not np.array_equal(self.layout.unpack(key), row):
            return None
        likely = np.flatnonzero(self.nodes[: self.size, 0] == key[0, 0])
        equal = likely[(self.nodes[likely, : self.layout.words] == key).all(axis=1)]
        return int(equal[0]) if len(equal) else None

    def chunks(self, first: int, last: int) -> Iterator[slice]:
        """Cut a range of nodes into parts whose rows take little time and memory."""
        step = max(1, _CHUNK_WORDS // self.layout.width)
        return (slice(start, min(start + step, last)) for start in range(first, last, step))

    def _index(self, first: int) -> None:
        table = self.table
        retired = 0 if self._retired is None else table.words + self._retired
        for part in self._timely(self.chunks(first, self.size)):
            _index_in_parallel(table, part, retired, self._space.threads)

    def _timely(self, parts: Iterator[slice]) -> Iterator[slice]:
        for number, part in enumerate(parts):
            if number:
                self._space.budget.check_time()
            yield part


def _index_in_parallel(table: Table, nodes: slice, retired: int, threads: int) -> None:
    count = nodes.stop - nodes.start
    parts = max(1, min(threads, count // _NODES_PER_THREAD))
    cuts = [nodes.start + count * part // parts for part in range(parts + 1)]
    in_parallel(lambda i: index_nodes(table, cuts[i], cuts[i + 1], retired, parts > 1), parts)
