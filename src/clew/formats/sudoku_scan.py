"""Pick out the lines of a sudoku file that plainly hold one 9 × 9 puzzle: nearly all of them."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, trailing_zeros
from clew._core.jit import inline, kernel
from clew._core.simd import vector

Text: TypeAlias = NDArray[np.uint8]
Numbers: TypeAlias = NDArray[np.int64]

_PADDING = b"\n" * 128  # ends the last line, and lets vectors reach past it
_LF, _CR, _TAB, _SPACE, _COMMA, _SEMICOLON, _QUOTE, _DOT, _ZERO, _SMALL_A = b'\n\r\t ,;".0a'
_LONGEST_ID = 12
_MOST_OTHERS = 1 << 16  # each becomes several Python objects


class Scanned(NamedTuple):
    """A stretch of whole lines, which are counted from 0."""

    puzzles: bytes  # the plain ones, each with a line end
    places: Numbers  # their lines
    others: list[tuple[int, bytes]]  # the other lines, but for empty ones after a puzzle
    lines: int


def scan(block: bytes) -> Iterator[Scanned]:
    """Sort whole lines into plain puzzles and the rest."""
    text = np.frombuffer(block + _PADDING, np.uint8)
    most = len(block) // 81
    puzzles, spans = np.empty(82 * most, np.uint8), np.empty((_MOST_OTHERS, 3), np.int64)
    at = 0
    while at < len(block):
        places = np.empty(most, np.int64)
        at, lines, plain, other = _scan(text, at, len(block), puzzles, places, spans)
        others = [(place, block[start:end]) for place, start, end in spans[:other].tolist()]
        yield Scanned(puzzles[: 82 * plain].tobytes(), places[:plain], others, lines)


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
    return not strays and blanks != 0 and (after in (_LF, _CR) or _is_separator(after))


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
        skipped = trailing_zeros(signed(part == _LF) | signed(part == _CR) | 1 << 32)
        at += skipped
    return at


@kernel
def _scan(
    text: Text, start: int, size: int, puzzles: Text, places: Numbers, spans: Numbers
) -> tuple[int, int, int, int]:
    """Return where the scan stopped, and the numbers of lines, plain puzzles and others."""
    line = plain = other = 0
    follows_puzzle = False
    while start < size and other < len(spans):
        at = _find_puzzle(text, start)
        end = _line_end(text, start if at < 0 else at + 81)
        if at >= 0:
            for offset in (0, 17):
                vector.store(puzzles, 82 * plain + offset, vector.load(text, at + offset, 64))
            puzzles[82 * plain + 81], places[plain] = _LF, line
            plain, follows_puzzle = plain + 1, True
        elif end > start or not follows_puzzle:
            spans[other, 0], spans[other, 1], spans[other, 2] = line, start, end
            other, follows_puzzle = other + 1, False
        start, line = end + 1 + (text[end] == _CR and text[end + 1] == _LF), line + 1
    return start, line, plain, other
