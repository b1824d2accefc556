"""Arrays that grow while a search runs."""

from collections.abc import Callable

from clew._core.hash_table import Words

_LARGE_STEP = 1 << 24  # bytes


def grow_in_place(rows: Words, check_more: Callable[[int], None]) -> None:
    """Add rows to a 2-D array that has no views, once `check_more` has allowed their bytes.

    A small array doubles. A large one grows by less, since Ctrl-C must not be kept waiting.
    """
    more = min(rows.nbytes, max(_LARGE_STEP, rows.nbytes // 64))
    check_more(more)
    added = max(64, more // (rows.shape[1] * rows.itemsize))
    rows.resize((len(rows) + added, rows.shape[1]), refcheck=False)
