"""Enlarges a direct hash table in place, without looking at the nodes.

Its slots are hash codes, and a code's bucket rises with the code. So working down from the top,
every code moves up into room that is already vacated, and memory is met in order.
"""

import numpy as np
from numpy.typing import NDArray

from clew._core import cancellation
from clew._core.bits import unsigned
from clew._core.hash_table import Words, home_slot
from clew._core.jit import inline, kernel
from clew._core.state_table import BUCKET

_BUCKETS_AT_ONCE = 1 << 18
_MOST_STRAYS = 1 << 12


def enlarge_in_place(slots: Words, old_length: int) -> bool:
    """Turn the table in `slots[:old_length]`, which zeros follow, into one of all `slots`.

    If that fails, as only hashes that crowd together can make it, the slots hold rubbish.
    """
    slots[old_length - 1], slots[-1] = 0, slots[old_length - 1]
    filled = np.zeros(len(slots) // BUCKET, np.uint8)
    strays, count = np.empty(_MOST_STRAYS + BUCKET, np.int64), 0
    for end in range(old_length // BUCKET, 0, -_BUCKETS_AT_ONCE):
        count = _move_up(slots, filled, max(0, end - _BUCKETS_AT_ONCE), end, strays, count)
        if count > _MOST_STRAYS:
            return False
        cancellation.check()
    return True


@inline
def _place(slots: Words, filled: NDArray[np.uint8], bucket: int, code: int) -> bool:
    """Put a code in the first bucket with room, from `bucket` to the end, if there is one."""
    while bucket < len(filled):
        taken = filled[unsigned(bucket)]
        if taken < BUCKET:
            slots[unsigned(BUCKET * bucket + taken)] = code
            filled[unsigned(bucket)] = taken + 1
            return True
        bucket += 1
    return False


@kernel
def _move_up(
    slots: Words, filled: NDArray[np.uint8], first: int, end: int, strays: Words, count: int
) -> int:
    """Empty some old buckets, and return the new `count` of strays.

    Those are codes that would land among the old buckets still in use. They are placed last.
    """
    for bucket in range(end - 1, first - 1, -1):
        for slot in range(BUCKET * bucket, BUCKET * (bucket + 1)):
            code, slots[unsigned(slot)] = slots[unsigned(slot)], 0
            if code == 0:
                break
            home = home_slot(code, len(filled))
            if home <= bucket or not _place(slots, filled, home, code):
                strays[count] = code
                count += 1
        if count > _MOST_STRAYS:
            return count
    for stray in range(count if first == 0 else 0):
        if not _place(slots, filled, home_slot(strays[stray], len(filled)), strays[stray]):
            _place(slots, filled, 0, strays[stray])
    return count
