"""Pick out the lines of a sudoku file that plainly hold one 9 × 9 puzzle: nearly all of them."""

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, trailing_zeros
from clew._core.jit import inline, kernel
from clew._core.simd import vector

Text = NDArray[np.uint8]

_PADDING = b"\n" * 128  # lets vectors reach past the last line
_LF, _TAB, _SPACE, _COMMA, _SEMICOLON, _QUOTE, _DOT, _ZERO, _SMALL_A = b'\n\t ,;".0a'
_LONGEST_ID = 12


def scan(block: bytes) -> tuple[bytes, NDArray[np.bool_], NDArray[np.int32]]:
    """The plain puzzles, with a line end each. For each line, whether it has one, and its end."""
    text, size = np.frombuffer(block + _PADDING, np.uint8), len(block)
    puzzles, is_plain = np.empty(size, np.uint8), np.empty(size, bool)
    ends = np.empty(size, np.int32)
    used, lines = _scan(text, size, puzzles, is_plain, ends)
    return puzzles[:used].tobytes(), is_plain[:lines], ends[:lines]


@inline
def _is_separator(byte: int) -> bool:
    return byte in (_TAB, _SPACE, _COMMA, _SEMICOLON, _QUOTE)


@inline
def _is_puzzle(text: Text, at: int) -> bool:
    """Whether 81 cells start here. A full grid is left alone: it may be a solution column."""
    strays = blanks = 0
    for offset in (0, 17):
        part = vector.load(text, at + offset, 64)
        dots = signed(part == _DOT)
        strays |= signed(part - _ZERO > 9) & ~dots
        blanks |= signed(part == _ZERO) | dots
    after = text[at + 81]
    return not strays and blanks != 0 and (after == _LF or _is_separator(after))


@inline
def _past_separators(text: Text, at: int) -> int:
    while _is_separator(text[at]):
        at += 1
    return at


@inline
def _find_puzzle(text: Text, start: int) -> int:
    """Where a line's one puzzle is, at its start or after a short name; or -1."""
    at = start
    if not _is_puzzle(text, at):
        for _ in range(_LONGEST_ID):
            at += _ZERO <= text[at] <= _ZERO + 9 or _SMALL_A <= text[at] <= _SMALL_A + 25
        if not _is_separator(text[at]):
            return -1
        at = _past_separators(text, at)
        if not _is_puzzle(text, at):
            return -1
    return -1 if _is_puzzle(text, _past_separators(text, at + 81)) else at


@inline
def _line_end(text: Text, at: int) -> int:
    skipped = 32
    while skipped == 32:
        part = vector.load(text, at, 32)
        skipped = trailing_zeros(signed(part == _LF) | 1 << 32)
        at += skipped
    return at


@kernel
def _scan(
    text: Text, size: int, puzzles: Text, is_plain: NDArray[np.bool_], ends: NDArray[np.int32]
) -> tuple[int, int]:
    start = used = line = 0
    while start < size:
        at = _find_puzzle(text, start)
        if at >= 0:
            for offset in (0, 17):
                vector.store(puzzles, used + offset, vector.load(text, at + offset, 64))
            puzzles[used + 81], used = _LF, used + 82
        is_plain[line], ends[line] = at >= 0, _line_end(text, start if at < 0 else at + 81)
        start, line = ends[line] + 1, line + 1
    return used, line
