"""Python data copied into words, in the shapes that `tables` found for it."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile.lowering import hashing, int128
from clew._compile.types import tables
from clew._compile.types.shapes import (
    HIGHEST,
    HUGE,
    LONG,
    LOWEST,
    Constant,
    Either,
    Grid,
    Record,
    Ref,
    Scalar,
    Shape,
    fits_long,
    merged,
    width,
)

Words = NDArray[np.int64]


class _Owner(np.ndarray[Any, Any]):
    """An array that keeps alive the arrays that its words point into."""

    blocks: list[NDArray[Any]]


def snapshot(entries: Sequence[tuple[Shape, Any]]) -> tuple[Words, list[NDArray[Any]]]:
    """The words of each value in turn; and all their content without the addresses, to compare."""
    packer = _Packer()
    words = [packer.rows(shape, [value])[0] for shape, value in entries]
    owner = _Owner(sum(map(len, words)) + 1, np.int64)
    owner[:] = np.concatenate([*words, [0]])
    owner.blocks = packer.blocks
    return owner.view(np.ndarray), packer.content


class _Packer:
    def __init__(self) -> None:
        self.blocks: list[NDArray[Any]] = []
        self.content: list[NDArray[Any]] = []

    def _note(self, array: NDArray[Any]) -> NDArray[Any]:
        self.content.append(array)
        return array

    def rows(self, shape: Shape, items: Sequence[Any]) -> Words:
        """One row of words for each item."""
        if not len(items) or isinstance(shape, Constant):
            return np.zeros((len(items), width(shape)), np.int64)
        match shape:
            case Scalar("long"):
                return self._note(int128.to_rows(items))
            case Scalar():
                return self._note(_scalars(shape.kind, items))[:, None]
            case Ref():
                return self._runs(shape.item, items)
            case Grid():
                return np.array([self._grid(item) for item in items], np.int64)
            case Either():
                return self._tagged(shape, items)
        assert isinstance(shape, Record)
        parts: list[list[Any]]
        if shape.family in (dict, *tables.SETS):
            keys = [list(item) for item in items]
            parts = [keys, *hashing.chains(keys)]
            parts += [[list(item.values()) for item in items]] if shape.family is dict else []
        else:
            parts = tables.columns(shape.family, items)
        return np.hstack([np.zeros((len(items), 0), np.int64), *map(self.rows, shape.items, parts)])

    def _keep(self, block: NDArray[Any]) -> int:
        self.blocks.append(block)
        return int(block.__array_interface__["data"][0])

    def _runs(self, item: Shape, runs: Sequence[Any]) -> Words:
        if isinstance(runs[0], np.ndarray):  # a hash index, in words already
            block = np.concatenate(runs)
        elif isinstance(runs[0], str):
            block = self._note(_scalars("char", runs))
        else:
            block = np.ascontiguousarray(self.rows(item, list(chain.from_iterable(runs))))
        lengths = self._note(np.fromiter(map(len, runs), np.int64, len(runs)))
        starts = self._keep(block) + (lengths.cumsum() - lengths) * (8 * width(item))
        return np.column_stack([starts, lengths])

    def _grid(self, item: Any) -> list[int]:
        source = item if isinstance(item, np.ndarray) else np.frombuffer(item, np.uint8)
        block = np.array(source, source.dtype.newbyteorder("="), order="C")
        return [self._keep(self._note(block)), *block.shape]

    def _tagged(self, shape: Either, items: Sequence[Any]) -> Words:
        samples = {_variety(item): item for item in items}
        tag_of = {variety: _tag(shape, sample) for variety, sample in samples.items()}
        rows = np.zeros((len(items), width(shape)), np.int64)
        rows[:, 0] = self._note(np.array([tag_of[_variety(item)] for item in items]))
        for tag, option in enumerate(shape.options):
            chosen = np.flatnonzero(rows[:, 0] == tag).tolist()
            rows[chosen, 1 : 1 + width(option)] = self.rows(option, [items[i] for i in chosen])
        return rows


def _scalars(kind: str, items: Sequence[Any]) -> Words:
    if kind == "char":
        text = "".join(items).encode("utf-32-le", "surrogatepass")
        return np.frombuffer(text, "<u4").astype(np.int64)
    return np.fromiter(items, np.float64 if kind == "float" else np.int64, len(items)).view(
        np.int64
    )


def _variety(item: Any) -> Any:
    """Items of one variety take the same option of an `Either`."""
    if isinstance(item, int | np.unsignedinteger) and not LOWEST <= item <= HIGHEST:
        return LONG if isinstance(item, int) and fits_long(item) else HUGE
    return tables.grid_key(item) if isinstance(item, np.ndarray) else type(item)


def _tag(shape: Either, sample: Any) -> int:
    own = HUGE if _variety(sample) == HUGE else tables.common_shape([sample])
    return [merged(option, own) is not None for option in shape.options].index(True)
