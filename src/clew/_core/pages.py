"""Large results on recycled memory.

The C library maps each large array afresh, and the system then clears every page of it, which
can take longer than the work that fills it. So the pages of the last large result to be dropped
are kept for the next of its size. They are marked as free meanwhile: the system takes them back
when it is short. Where it cannot be told so, nothing is kept.
"""

import math
import mmap
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

#: Below the first size the C library recycles memory itself.
_LEAST_BYTES, _MOST_BYTES = 16 * 2**20, 512 * 2**20
_HUGE_PAGE = 2 * 2**20
_FREE = getattr(mmap, "MADV_FREE", None)

_spare: deque[mmap.mmap] = deque(maxlen=1)


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Like `np.empty`, for a result that may be large and is about to be written whole."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if _FREE is None or not _LEAST_BYTES <= size <= _MOST_BYTES:
        return np.empty(shape, dtype)
    return np.asarray(_Loan(_pages(size + -size % _HUGE_PAGE), shape, np.dtype(dtype)))


def release() -> None:
    """Give the kept pages back now."""
    _spare.clear()


def _pages(size: int) -> mmap.mmap:
    with suppress(IndexError):
        if len(pages := _spare.pop()) == size:
            return pages
        del pages
    try:
        pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    except OSError as error:
        raise MemoryError(f"cannot allocate {size:,} bytes") from error
    with suppress(AttributeError, OSError):
        pages.madvise(getattr(mmap, "MADV_HUGEPAGE"))  # noqa: B009  # Linux only
    return pages


class _Loan:
    """The base of a result and of all its views, so it dies only when the last of them has."""

    def __init__(self, pages: mmap.mmap, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._pages = pages
        self.__array_interface__ = np.ndarray(shape, dtype, pages).__array_interface__

    # The defaults outlive the module's globals, which may be gone when Python exits.
    def __del__(self, free: Any = _FREE, keep: Any = _spare.append) -> None:
        try:
            self._pages.madvise(free)
        except OSError:
            return
        keep(self._pages)
