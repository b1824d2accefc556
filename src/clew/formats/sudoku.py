"""Files of sudoku puzzles, of any length, read a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew._core.messages import counted
from clew.formats.source import NOT_TEXT, Source, check_swelling, error_at, name_of, open_source
from clew.formats.sudoku_lines import LONGEST_LINE, Entry, LineReader
from clew.formats.sudoku_scan import scan

_BLOCK = 1 << 22


@dataclass(frozen=True, repr=False)
class SudokuBlock:
    """The puzzles in one stretch of a file. Lines are counted from 1.

    Attributes:
        lines: the 9 × 9 puzzles, in order, as `sudoku.solve_lines` takes them.
        line_numbers: where each of those starts.
        others: the rest, in order, as pairs of a line number and either a string for
            `sudoku.solve` to take or refuse, or an `InputError` that says what is wrong.
        side: that of the file's puzzles.
    """

    lines: bytes
    line_numbers: NDArray[np.int64]
    others: list[Entry]
    side: int = 9

    @property
    def description(self) -> str:
        """What was read, such as "3 puzzles, 9 × 9"."""
        return f"{counted(len(self), 'puzzle')}, {self.side} × {self.side}"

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
    return _blocks(source, LineReader(name_of(source), one_of("side", side, (None, 4, 9, 16, 25))))


def _blocks(source: Source, reader: LineReader) -> Iterator[SudokuBlock]:
    first = 1  # the number of the block's first line
    for block in _whole_lines(source):
        if first == 1 and b"\0" in block[:64]:
            raise error_at(reader.name, 1, NOT_TEXT)
        puzzles, is_plain, ends = scan(block)
        if puzzles and reader.side is None:
            reader.side = 9
        is_spacing = np.append(False, is_plain[:-1] & (ends[1:] == ends[:-1] + 1))
        for place in map(int, np.flatnonzero(~is_plain & ~is_spacing)):
            line = block[ends[place - 1] + 1 if place else 0 : ends[place]]
            reader.take(first + place, line.decode(errors="surrogateescape").lstrip("\ufeff"))
        reader.skip_to(first + len(ends))
        if found := _gathered(puzzles, first + np.flatnonzero(is_plain), reader):
            yield found
        first += len(ends)
    if not reader.begun:
        raise InputError(f"{reader.name} holds no puzzle")
    reader.finish()
    if found := _gathered(b"", np.empty(0, np.int64), reader):
        yield found


def _whole_lines(source: Source) -> Iterator[bytes]:
    """Blocks of lines that each end in a line feed. A terminal gives one line at a time."""
    with open_source(source) as file:
        rest = b""
        while block := file.readline() if file.isatty() else file.read(_BLOCK):
            check_swelling(source, file)
            block = rest + block + (b"" if file.isatty() else file.readline(LONGEST_LINE))
            # A carriage return at the very end may be half of a line end.
            end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
            block, rest = block[:end], block[end:]
            if block:
                yield (
                    block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
                )
            if len(rest.rpartition(b"\r")[2]) > 4 * LONGEST_LINE:
                break  # too long even at four bytes a character, so the reader will refuse it
        if rest:
            yield b"\n".join(rest.splitlines()) + b"\n"


def _gathered(lines: bytes, numbers: NDArray[np.int64], reader: LineReader) -> SudokuBlock:
    """Put the reader's 9 × 9 puzzles in their places among the plain ones."""
    entries, reader.entries = reader.entries, []
    nines: dict[int, str] = {}
    others = []
    for number, puzzle in entries:
        if isinstance(puzzle, str) and len(puzzle) == 81 and not puzzle.strip("0123456789."):
            nines[number] = puzzle + "\n"
        else:
            others.append((number, puzzle))
    if nines:
        numbers = np.append(numbers, list(nines))
        order = np.argsort(numbers, kind="stable")
        rows = np.frombuffer(lines + "".join(nines.values()).encode(), "V82")
        lines, numbers = rows[order].tobytes(), numbers[order]
    return SudokuBlock(lines, numbers, others, reader.side or 9)
