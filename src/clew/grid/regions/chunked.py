"""Labelling an array that need not fit in memory, chunk by chunk on Dask's scheduler.

Each chunk is labelled alone, into *pieces*. Only its faces and the first cell of each piece are
kept. Pieces that touch across a seam are merged and numbered by their first cells, which gives each
chunk a table from its pieces to regions. Labels and measures then come from labelling it again.
"""

import math
import mmap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.optional import require
from clew._run.threads import thread_count
from clew.grid.regions.bit_planes import CELLS_PER_THREAD
from clew.grid.regions.connectivity import Step, hops_of
from clew.grid.regions.label import label_cells
from clew.grid.regions.moments import Measures, Moments, moments_of
from clew.grid.regions.ranks import off_thread
from clew.grid.regions.renumber import first_cells, renumber
from clew.grid.regions.result import Regions
from clew.grid.regions.seams import (
    Faces,
    Pairs,
    earlier_chunks,
    merging_table,
    touching_labels,
)
from clew.grid.regions.union_find import Labels

dask, da = require("dask", extra="cluster"), require("dask.array", extra="cluster")

#: With `chunks="auto"`, about how many cells a chunk has, and how thick it is at least.
_AUTO_CELLS, _AUTO_THICKNESS = 2**23, 16
_MOST_PIECES = 2**31 - 2

#: The flat index in the whole array of each piece's first cell.
Firsts = NDArray[np.int64]


def label_in_chunks(
    image: Any, chunks: Any, connectivity: int | None, background: float | None, wrap: Any,
    threads: int | None,
) -> "ChunkedRegions":  # fmt: skip
    """Do what `label` does, for a Dask array or any array that is to be cut into `chunks`."""
    array = _dask_array(image, chunks)
    hops, wrap = hops_of(connectivity, array.ndim), array_checks.wrap(wrap, array.ndim)
    seamed = [axis for axis in range(array.ndim) if array.numblocks[axis] > 1 or wrap[axis]]
    job = _Job(
        array.shape, seamed, hops, background, thread_count(1 if threads is None else threads)
    )
    blocks, places = array.to_delayed(), list(np.ndindex(array.numblocks))
    surveys = {
        place: dask.delayed(job.survey)(blocks[place], corner)
        for place, corner in zip(places, _corners(array), strict=True)
    }
    numbers, seams = {place: number for number, place in enumerate(places)}, []
    for place in places:
        near = earlier_chunks(place, array.numblocks, hops, wrap)
        others = [(direction, numbers[other], surveys[other]) for direction, other in near]
        seams.append(dask.delayed(job.seams)(surveys[place], others))
    found = dask.compute(*seams, traverse=False)
    tables, count = off_thread(lambda: _merge(found), sum(len(firsts) for firsts, _ in found))
    return ChunkedRegions(array, job, tables, count, wrap)


@dataclass(frozen=True)
class _Job:
    """The tasks that run on chunks. `corner` is always the chunk's first cell."""

    shape: tuple[int, ...]
    seamed_axes: list[int]
    hops: int
    background: float | None
    threads: int

    def survey(self, chunk: Any, corner: Step) -> tuple[Firsts, Faces]:
        """Find the first cells of a chunk's pieces, and copy its faces."""
        grid, labels, count = self._pieces(chunk, corner)
        firsts, faces = first_cells(labels, count), {}
        cells = np.add(np.unravel_index(firsts, grid.shape), np.reshape(corner, (-1, 1)))
        for axis in self.seamed_axes:
            step = max(1, grid.shape[axis] - 1)
            faces[axis] = labels[(slice(None),) * axis + (slice(None, None, step),)].copy()
        return np.ravel_multi_index(tuple(cells), self.shape), Faces(faces, grid.ravel()[firsts])

    def seams(
        self, survey: tuple[Firsts, Faces], others: list[tuple[Step, int, tuple[Firsts, Faces]]]
    ) -> tuple[Firsts, list[tuple[int, Pairs]]]:
        """Pair a chunk's pieces with those of other chunks, after which its faces can go."""
        firsts, here = survey
        return firsts, [
            (number, touching_labels(here, there, direction, self.hops))
            for direction, number, (_, there) in others
        ]

    def labels(self, chunk: Any, entry: NDArray[np.object_]) -> Labels:
        """Give a chunk its final labels. `entry` holds its corner and its table."""
        corner, table = entry.item()
        _, labels, _ = self._pieces(chunk, corner, len(table) - 1)
        return renumber(labels, table, labels, self.threads)

    def moments(self, chunk: Any, corner: Step, count: int) -> Moments:
        """Measure a chunk's pieces, in the coordinates of the whole array."""
        sizes, boxes, sums = moments_of(self._pieces(chunk, corner, count)[1], count, self.threads)
        return Moments(
            sizes, boxes + np.array(corner * 2, np.int32), sums + np.outer(sizes, corner)
        )

    def _pieces(
        self, chunk: Any, corner: Step, expected: int | None = None
    ) -> tuple[NDArray[Any], Labels, int]:
        try:
            grid = array_checks.values(chunk, "image")
        except InputError as error:
            raise InputError(f"in the chunk that begins at {corner}, {error}") from None
        parts = thread_count(self.threads, grid.size // CELLS_PER_THREAD)
        labels, count = label_cells(grid, self.hops, self.background, parts)
        if expected not in (None, count):
            raise InputError(f"image has changed since it was labelled, in the chunk at {corner}")
        return grid, labels, count


def _merge(found: Sequence[tuple[Firsts, list[tuple[int, Pairs]]]]) -> tuple[list[Labels], int]:
    """Give each chunk its table from pieces to regions, and count the regions."""
    starts = list(accumulate((len(firsts) for firsts, _ in found), initial=0))
    if starts[-1] > _MOST_PIECES:
        raise InputError(
            f"image's chunks hold {starts[-1]:,} regions; the limit is {_MOST_PIECES:,}"
        )
    nodes = np.empty(starts[-1], np.int32)  # each piece's rank by its first cell, from 1
    order = np.concatenate([firsts for firsts, _ in found]).argsort(kind="stable")
    nodes[order] = np.arange(1, len(nodes) + 1, dtype=np.int32)
    tables = [np.insert(part, 0, 0) for part in np.split(nodes, starts[1:-1])]
    pairs = [
        (table[ones], tables[number][others])
        for table, (_, seams) in zip(tables, found, strict=True)
        for number, (ones, others) in seams
    ]
    regions, count = merging_table(len(nodes), pairs)
    return [regions[table] for table in tables], count


class ChunkedRegions(Regions):
    """`Regions` whose labels are a Dask array. Using the labels or measures reads the image."""

    __slots__ = ("_image", "_job", "_tables")

    def __init__(
        self, image: Any, job: _Job, tables: list[Labels], count: int, wrap: tuple[bool, ...]
    ) -> None:
        self._image, self._job, self._tables = image, job, tables
        self.count, self._wrap, self._measures = count, wrap, None
        entries = np.fromiter(zip(_corners(image), tables, strict=True), object, len(tables))
        by_chunk = da.from_array(entries.reshape(image.numblocks), 1, name=False)
        meta = np.empty((0,) * image.ndim, np.int32)
        self.labels = da.map_blocks(job.labels, image, by_chunk, chunks=image.chunks, meta=meta)

    def _measure(self) -> Measures:
        chunks = zip(
            self._image.to_delayed().flat, _corners(self._image), self._tables, strict=True
        )
        measuring = dask.delayed(self._job.moments)
        tasks = [measuring(chunk, corner, len(table) - 1) for chunk, corner, table in chunks]
        whole = Moments.empty(self.count, self._image.ndim)
        for pieces, table in zip(dask.compute(*tasks, traverse=False), self._tables, strict=True):
            whole.add(pieces, table[1:])
        return whole.with_centroids()

    def _renumbered(self, table: Labels, count: int) -> Regions:
        tables = [table[old] for old in self._tables]
        return ChunkedRegions(self._image, self._job, tables, count, self._wrap)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        return {"text/plain": repr(self)}  # a picture would read the whole image


def _corners(array: Any) -> list[Step]:
    return list(product(*(accumulate(sizes[:-1], initial=0) for sizes in array.chunks)))


def _dask_array(image: Any, chunks: Any) -> Any:
    """Check an image, and give it as a Dask array with no empty chunk."""
    if not hasattr(image, "dtype"):
        image = array_checks.values(image, "image")
    shape = image.shape
    if not 2 <= len(shape) <= 3:
        raise InputError(f"image must have 2 or 3 dimensions, not {len(shape)}")
    if math.isnan(size := math.prod(shape)):
        raise InputError("image has chunks of unknown size; call its compute_chunk_sizes() first")
    if max(shape) >= 2**31 or size * max(shape) >= 2**63:  # boxes or sums would overflow
        raise InputError(f"image is too large to measure: {array_checks.size_text(shape)}")
    given = image.chunks if chunks is None else chunks
    if isinstance(image, np.ndarray) and isinstance(given, str) and given == "auto":
        given = _contiguous_chunks(image)
    try:
        stored = getattr(image, "chunks", None) or None
        chunks = da.core.normalize_chunks(given, shape, _AUTO_CELLS, np.dtype(np.uint8), stored)
        is_valid = not isinstance(given, bool) and all(
            type(size) is int and size >= 0 for sizes in chunks for size in sizes
        )
    except (TypeError, ValueError, ZeroDivisionError):
        is_valid = False
    if not is_valid:
        raise InputError(f"chunks must be 'auto' or the shape of a chunk, not {given!r}")
    chunks = tuple(tuple(filter(None, sizes)) or (0,) for sizes in chunks)
    if isinstance(image, da.Array):
        return image.rechunk(chunks)
    meta = np.empty((0,) * len(shape), image.dtype)
    return da.from_array(_Reader(image), chunks, name=False, asarray=False, meta=meta)


def _contiguous_chunks(image: NDArray[Any]) -> tuple[int, ...]:
    """Choose chunks that lie in long stretches of a file. Cubes take three times as long."""
    sizes, room = [1] * image.ndim, _AUTO_CELLS
    for done, axis in enumerate(np.argsort(np.abs(image.strides)), start=1):
        sizes[axis] = max(1, min(image.shape[axis], room // _AUTO_THICKNESS ** (image.ndim - done)))
        room //= sizes[axis]
    return tuple(sizes)


class _Reader:
    """An array that Dask can only slice. Given a memory map itself, it would copy all of it."""

    def __init__(self, array: Any) -> None:
        self.shape, self.dtype, self.ndim = array.shape, array.dtype, len(array.shape)
        self._array = array
        is_whole_map = isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap)
        self._is_file = is_whole_map and array.mode != "c"  # that mode's changes are in no file

    def __getitem__(self, index: Any) -> Any:
        chunk = np.asanyarray(self._array[index])
        if self._is_file and hasattr(mmap, "MADV_DONTNEED"):
            chunk = np.array(chunk)
            self._array.base.madvise(mmap.MADV_DONTNEED)  # or the file's pages would pile up
        return chunk

    def __reduce__(self) -> tuple[Any, ...]:
        """Send a cluster only the name of a mapped file."""
        array = self._array
        if not self._is_file or array.filename is None:
            return _Reader, (array,)
        order = "C" if array.flags.c_contiguous else "F"
        return _mapped, (array.filename, array.dtype, "r", array.offset, array.shape, order)


def _mapped(*arguments: Any) -> _Reader:
    return _Reader(np.memmap(*arguments))
