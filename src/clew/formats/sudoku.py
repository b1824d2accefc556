"""Files of sudoku puzzles, of any length, read a block at a time."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew.formats.source import NOT_TEXT, Source, check_swelling, error_at, name_of, open_source
from clew.formats.sudoku_lines import Entry, LineReader
from clew.formats.sudoku_scan import Scanned, scan

_BLOCK = 1 << 22
_LONGEST_LINE = 1 << 16
_LONGEST_GAP = 100_000
_NINE_BY_NINE = re.compile(r"[0-9.]{81}")


@dataclass(frozen=True, repr=False)
class SudokuBlock:
    """The puzzles in one stretch of a file. Lines are counted from 1.

    Attributes:
        lines: the 9 × 9 puzzles, in order, as `sudoku.solve_lines` takes them.
        line_numbers: where each of those starts.
        others: the rest, in order, as pairs of a line number and either a string for
            `sudoku.solve` to take or refuse, or an `InputError` that says what is wrong.
    """

    lines: bytes
    line_numbers: NDArray[np.int64]
    others: list[Entry]

    def __len__(self) -> int:
        return len(self.line_numbers) + len(self.others)

    def __repr__(self) -> str:
        return f"<SudokuBlock of {len(self):,} puzzles>"


def read_sudokus(source: Source, side: int | None = None) -> Iterator[SudokuBlock]:
    """Read puzzles written one a line or as grids. A malformed one does not stop the others.

    `side` is 4, 9, 16 or 25; by default, the first puzzle shows it.

    Raises:
        InputError: the file cannot be read, is not text, has a line over 64 KiB, or holds no
            puzzle, or none for 100,000 lines on end.
    """
    return _blocks(source, LineReader(one_of("side", side, (None, 4, 9, 16, 25))))


def _blocks(source: Source, reader: LineReader) -> Iterator[SudokuBlock]:
    first = gap_start = 1  # the numbers of the next line, and of the first since any puzzle
    for lines, places, others, count in _scanned(source):
        if lines and reader.side is None:
            reader.side = 9
        for place, line in others:
            if len(line) > _LONGEST_LINE:
                raise error_at(name_of(source), first + place, "is over 64 KiB long")
            reader.take(first + place, line.removeprefix(BOM_UTF8))
        reader.skip_to(first + count)
        if found := _gathered(lines, places + first, reader):
            numbers = [*found.line_numbers[-1:], *(number for number, _ in found.others[-1:])]
            gap_start = int(max(numbers)) + 1
            yield found
        first += count
        if first - gap_start > _LONGEST_GAP:
            cause = f"no puzzle follows within the limit of {_LONGEST_GAP:,} lines"
            raise error_at(name_of(source), gap_start, cause)
    if not reader.begun:
        raise InputError(f"{name_of(source)} holds no puzzle")
    reader.finish()
    if found := _gathered(b"", np.empty(0, np.int64), reader):
        yield found


def _scanned(source: Source) -> Iterator[Scanned]:
    with open_source(source) as file:
        for index, block in enumerate(_whole_lines(file)):
            if index == 0 and b"\0" in block[:64]:
                raise error_at(name_of(source), 1, NOT_TEXT)
            check_swelling(source, file)
            yield from scan(block)


def _whole_lines(file: BinaryIO) -> Iterator[bytes]:
    """Blocks that end where a line does, unless that line is far too long."""
    rest = b""
    while block := file.readline() if file.isatty() else file.read(_BLOCK):
        block = rest + block
        if len(block) >= _BLOCK:
            block += file.readline(_LONGEST_LINE)
        # A carriage return at the very end may be half of a line end.
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if len(block) - end > _LONGEST_LINE:
            end = len(block)
        if end:
            yield block[:end]
        rest = block[end:]
    if rest:
        yield rest


def _gathered(lines: bytes, numbers: NDArray[np.int64], reader: LineReader) -> SudokuBlock:
    """Put the reader's 9 × 9 puzzles in their places among the plain ones."""
    entries, reader.entries = reader.entries, []
    nines: dict[int, str] = {}
    others = []
    for number, puzzle in entries:
        if isinstance(puzzle, str) and _NINE_BY_NINE.fullmatch(puzzle):
            nines[number] = puzzle + "\n"
        else:
            others.append((number, puzzle))
    if nines:
        numbers = np.append(numbers, list(nines))
        order = np.argsort(numbers, kind="stable")
        rows = np.frombuffer(lines + "".join(nines.values()).encode(), "V82")
        lines, numbers = rows[order].tobytes(), numbers[order]
    return SudokuBlock(lines, numbers, others)
