"""Rows of a state and its count, and the adding up of rows with the same state.

A row is `words` words of state, then the count in limbs, the lowest first. Rows are sorted into
buckets by their state's hash, so that each can be added up alone, inside the processor's cache.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.hash_table import Words, hash_words, home_slot
from clew._core.jit import inline, kernel
from clew._core.state_table import Table, find_or_add, free_slots

#: Rows, and where each bucket begins among them.
Partitioned = tuple[Words, Words]

_LIMB_BITS = 56
_FULLEST_TOP_LIMB = 1 << 36  # which leaves room for all that one step adds to a count


def partitioned(rows: Words, words: int, buckets: int) -> Partitioned:
    """Sort rows into buckets."""
    if buckets == 1:
        return rows, np.array([0, len(rows)], np.int64)
    out, starts = np.empty_like(rows), np.zeros(buckets + 2, np.int64)
    _partition(
        rows.ravel(), words, rows.shape[1], np.empty(len(rows), np.int32), starts, out.ravel()
    )
    return out, starts[:-1]


def summed(parts: Sequence[Partitioned], bucket: int, words: int) -> Words:
    """One bucket from every part, with a single row for each state."""
    stride = max(rows.shape[1] for rows, _ in parts)
    rows = np.concatenate(
        [_widened(rows[starts[bucket] : starts[bucket + 1]], stride) for rows, starts in parts]
    )
    rows = rows[: _sum_duplicates(Table(rows.ravel(), free_slots(len(rows)), words, stride, False))]
    return _widened(rows, stride + (rows[:, -1].max(initial=0) > _FULLEST_TOP_LIMB))


def total(rows: Words, words: int) -> int:
    """The sum of the rows' counts."""
    limbs = rows[:, words:].tolist()
    return sum(limb << _LIMB_BITS * place for row in limbs for place, limb in enumerate(row))


def _widened(rows: Words, stride: int) -> Words:
    return rows if rows.shape[1] == stride else np.pad(rows, ((0, 0), (0, stride - rows.shape[1])))


@inline
def copy_row(source: Words, first: int, target: Words, at: int, stride: int) -> None:
    for word in range(stride):
        target[unsigned(at + word)] = source[unsigned(first + word)]


@kernel
def _partition(
    rows: Words, words: int, stride: int, bucket_of: NDArray[np.int32], starts: Words, out: Words
) -> None:
    buckets = len(starts) - 2
    for row in range(len(bucket_of)):
        # The hash's upper bits are kept for the slots within a bucket.
        bucket = home_slot(hash_words(rows, row * stride, words) << 32, buckets)
        bucket_of[row] = bucket
        starts[unsigned(bucket + 2)] += 1
    for bucket in range(2, buckets + 2):
        starts[bucket] += starts[bucket - 1]
    for row in range(len(bucket_of)):
        cursor = unsigned(bucket_of[row] + 1)
        copy_row(rows, row * stride, out, starts[cursor] * stride, stride)
        starts[cursor] += 1


@kernel
def _sum_duplicates(table: Table) -> int:
    """Move the distinct states to the front, with their sums. Return how many there are."""
    rows, words, stride, count = table.nodes, table.words, table.stride, 0
    for new in range(0, len(rows), stride):
        copy_row(rows, new, rows, count * stride, stride)
        old = find_or_add(table, count) * stride
        if old == count * stride:
            count += 1
            continue
        rows[unsigned(old + words)] += rows[unsigned(new + words)]
        for limb in range(words + 1, stride):
            carry = rows[old + limb - 1] >> _LIMB_BITS
            rows[old + limb - 1] -= carry << _LIMB_BITS
            rows[old + limb] += rows[new + limb] + carry
    return count
