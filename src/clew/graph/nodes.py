"""Sequences of nodes' names, and the way from a name to its position."""

import operator
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.garbage import collection_paused
from clew.graph.interruptible import blocks, in_blocks, listed, taken
from clew.graph.validate import fits_int64

_SHOWN = 10
_FEW = 16  # so many names are quicker to find one by one


class Nodes(Sequence[Any]):
    """A read-only sequence of distinct nodes, which equals the list of them.

    It is held as an array, so a million nodes cost no million objects: `np.asarray` gives that
    array, of integers for a numbered graph, and `tolist` a list. An array of positions or a
    mask picks several nodes at once.

    >>> from clew.graph import Graph
    >>> names = Graph.from_pairs([("a", "b"), ("b", "c")]).names
    >>> names, names.index("c"), names[[2, 0]] == ["c", "a"]
    (Nodes(['a', 'b', 'c']), 2, True)
    """

    def __init__(self, array: NDArray[Any]) -> None:
        array.setflags(write=False)
        self._array = array

    @staticmethod
    def of(names: Iterable[Hashable]) -> "Nodes":
        """Hold names that are known to be distinct, so that `Graph.from_edges` need not check them.

        A rising `range` makes no Python objects.

        >>> Nodes.of(["a", "b"]), Nodes.of(range(1, 4))
        (Nodes(['a', 'b']), Nodes([1, 2, 3]))
        """
        if isinstance(names, range) and names.step > 0 and max(-names.start, names.stop) < 2**62:
            return SortedIds(np.arange(names.start, names.stop, names.step))
        return Nodes(np.fromiter(in_blocks(names), object))

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, where: Any) -> Any:
        if isinstance(where, int | np.integer):
            return self._array.item(operator.index(where))
        return Nodes(self._array[where])

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._array[block].tolist() for block in blocks(len(self)))

    def __contains__(self, name: object) -> bool:
        return self._find(name) >= 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Nodes | list | tuple | range):
            return self.tolist() == list(other)
        return NotImplemented

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._array, dtype, copy=copy)

    def __repr__(self) -> str:
        more = f", ... {len(self):,} in all" if len(self) > _SHOWN else ""
        return f"Nodes([{', '.join(map(repr, self[:_SHOWN]))}{more}])"

    def tolist(self) -> list[Any]:
        """The names as a list."""
        return listed(self._array)

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """The position of a node. After the first call, it takes constant time."""
        position = self._find(value)
        if position < 0 or position not in range(len(self))[start:stop]:
            raise ValueError(f"{value!r} is not among the nodes")
        return position

    def _find(self, name: Any) -> int:
        """The position of `name`, or -1."""
        try:
            return self._positions.get(name, -1)
        except TypeError:  # what cannot be hashed is no name
            return -1

    def _find_all(self, names: Iterable[Any]) -> NDArray[np.int64]:
        return np.fromiter(map(self._find, names), np.int64)

    def _pick(self, positions: NDArray[Any]) -> "Nodes":
        """The names at `positions`, an array that the result may keep."""
        return Nodes(taken(self._array, positions))

    def _list(self, positions: NDArray[Any]) -> list[Any]:
        return listed(taken(self._array, positions))

    def _split(self, positions: NDArray[Any], starts: NDArray[Any]) -> list[list[Any]]:
        """The lists of the names at `positions`, from each of `starts` to the next."""
        names = self._list(positions)
        with collection_paused():
            return [names[first:stop] for first, stop in pairwise(listed(starts))]

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return dict(zip(self, count()))


class SortedIds(Nodes):
    """Names that are integers in ascending order, and so need no dictionary."""

    def _find(self, name: Any) -> int:
        try:
            number = operator.index(name)
        except TypeError:
            return -1
        return self._place(number)

    def _find_all(self, names: Iterable[Any]) -> NDArray[np.int64]:
        if isinstance(names, list) and len(names) > _FEW:
            with suppress(OverflowError, TypeError):
                names = np.fromiter(map(operator.index, in_blocks(names)), np.int64)
        if isinstance(names, np.ndarray) and names.ndim == 1 and fits_int64(names) and len(self):
            positions = np.empty(len(names), np.int64)
            for block in blocks(len(names)):
                positions[block] = self._places(names[block].astype(np.int64))
            return positions
        return super()._find_all(names)

    def _places(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        positions = self._array.searchsorted(numbers)
        return np.where(self._array.take(positions, mode="clip") == numbers, positions, -1)

    def _place(self, number: int) -> int:
        if not len(self) or not self[0] <= number <= self[-1]:
            return -1
        position = int(self._array.searchsorted(number))
        return position if self[position] == number else -1


class NodeRange(SortedIds):
    """The names 0 to n - 1, each of which is its own position."""

    def __init__(self, n: int) -> None:
        self._n = n

    def __len__(self) -> int:
        return self._n

    @cached_property
    def _array(self) -> NDArray[Any]:  # type: ignore[override]
        return Nodes(np.arange(self._n, dtype=np.int32))._array

    def __getitem__(self, where: Any) -> Any:
        is_position = type(where) is int and 0 <= where < self._n
        return where if is_position else super().__getitem__(where)

    def _place(self, number: int) -> int:
        return number if 0 <= number < self._n else -1

    def _places(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.where(numbers < self._n, numbers, -1)

    def _pick(self, positions: NDArray[Any]) -> Nodes:
        return Nodes(positions.view(np.int32))

    def _list(self, positions: NDArray[Any]) -> list[Any]:
        return listed(positions)
