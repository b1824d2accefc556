"""The compiled search's transposition table, which serves `memo=True` and `dominance=`."""

from collections.abc import Callable

from clew._core.bits import prefetch, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline
from clew._core.state_table import Table, find_or_add, free_slots, index_nodes
from clew.backtrack.growth import grow_in_place

#: The value of an entry that has just been made. As a float it is a NaN, which dominates nothing.
NEW = -2
LINKS = 2
_ROWS_INDEXED_AT_ONCE = 1 << 18


class Memo:
    """Rows of a key of `words` words, a depth and a value, and the hash table that finds them.

    For `dominance` the value is the bits of a cost. A key is expanded again whenever its cost
    improves, so `LINKS` to the entries of its first children follow, which spare the hash table and
    can be loaded early. Last comes the state that had the cost.
    """

    def __init__(self, rows: Words, words: int) -> None:
        self.size, self.rows, self._words = len(rows), rows, words
        self._indexed = self._to_index = 0
        self._new_slots()

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self._slots.nbytes

    @property
    def table(self) -> Table:
        return Table(self.rows.reshape(-1), self._slots, self._words + 1, self.rows.shape[1], False)

    def copy(self) -> "Memo":
        return Memo(self.rows[: self.size].copy(), self._words)

    def grow(self, check_more: Callable[[int], None]) -> None:
        grow_in_place(self.rows, check_more)
        if len(self.rows) > self._capacity:
            check_more(2 * self._slots.nbytes)
            self._new_slots()

    def is_ready(self) -> bool:
        """Rebuild some of the table, few enough rows for Ctrl-C, and say whether it is whole."""
        if self._indexed < self._to_index:
            last = min(self._to_index, self._indexed + _ROWS_INDEXED_AT_ONCE)
            index_nodes(self.table, self._indexed, last, 0, False)
            self._indexed = last
        return self._indexed == self._to_index

    def _new_slots(self) -> None:
        self._capacity = 2 * len(self.rows)
        self._slots = free_slots(self._capacity)
        self._indexed, self._to_index = 0, self.size


@inline
def look_up(memo: Table, size: int, records: Words, at: int, depth: int) -> tuple[int, int]:
    """Find or add the entry of the key at `records[at]`: the place of its value, and the size."""
    new, width = size * memo.stride, memo.words - 1
    for offset in range(width):
        memo.nodes[unsigned(new + offset)] = records[unsigned(at + offset)]
    memo.nodes[unsigned(new + width)], memo.nodes[unsigned(new + width + 1)] = depth, NEW
    row = find_or_add(memo, size)
    return row * memo.stride + memo.words, size + (row == size)


@inline
def look_up_by_link(
    memo: Table, size: int, records: Words, at: int, depth: int, link: int
) -> tuple[int, int]:
    """Like `look_up`, but first try the entry that `memo.nodes[link]` names, unless `link` is 0."""
    entry = memo.nodes[unsigned(link)] if link else 0
    if entry:
        difference = memo.nodes[unsigned(entry - 1)] ^ depth
        for offset in range(memo.words - 1):
            word = memo.nodes[unsigned(entry - memo.words + offset)]
            difference |= word ^ records[unsigned(at + offset)]
        if difference == 0:
            return entry, size
    entry, new_size = look_up(memo, size, records, at, depth)
    if new_size > size:
        for place in range(entry + 1, entry + 1 + LINKS):
            memo.nodes[unsigned(place)] = 0
    if link:
        memo.nodes[unsigned(link)] = entry
    return entry, new_size


@inline
def prefetch_links(memo: Table, entry: int) -> None:
    """Start to load the entries of a key's children, which may each straddle two cache lines."""
    for place in range(entry + 1, entry + 1 + LINKS):
        prefetch(memo.nodes, memo.nodes[unsigned(place)] - memo.words)
        prefetch(memo.nodes, memo.nodes[unsigned(place)] + LINKS)
