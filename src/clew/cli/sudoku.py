"""`clew sudoku`."""

import json
import math
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from clew import draw, formats, solvers
from clew._core.errors import InputError
from clew._core.messages import counted
from clew.cli import BAD_INPUT, NO_SOLUTION
from clew.cli.common import options
from clew.cli.common.boards import framed
from clew.cli.common.drawing import plot_option
from clew.cli.common.progress import printing, say_read

if TYPE_CHECKING:
    from clew.formats import SudokuBlock

_MOST_DRAWN = 4  # more boards than this would scroll off a terminal
_LINE = 82

# A puzzle's line, its solution, and how many it has (2 for several) or what is wrong with it.
Answer = tuple[int, str | None, int | InputError]


@click.command("sudoku")
@options.file_argument
@click.option(
    "--any", "any_will_do", is_flag=True, help="Skip the check that a solution is unique."
)
@click.option(
    "--side", type=click.Choice([4, 9, 16, 25]), help="Of the grids [default: as the first]."
)
@plot_option("a single puzzle and its solution")
@options.json_option
@options.threads_option
@options.time_limit_option
@options.scheduler_option
def command(
    file: str,
    any_will_do: bool,
    side: int | None,
    plot: str | None,
    as_json: bool,
    threads: int | None,
    time_limit: float | None,
    scheduler: str | None,
) -> None:
    """Solve the puzzles in FILE, and print one solution a line, in order.

    A puzzle is a line of 81 cells or a grid of 9 lines, with . or 0 for a blank. One that is
    malformed or unsolvable gets the line "malformed" or "no solution". Those, and puzzles with
    several solutions, are named on standard error.
    """
    name = "standard input" if file == "-" else file
    printer = _Printer(name, as_json, checks_uniqueness=not any_will_do)
    blocks = formats.read_sudokus(file, side)
    with options.connected(scheduler) as client, ExitStack() as progress:
        solver = _Solver(1 if any_will_do else 2, threads, time_limit, client)
        done, work = 0, None
        for block in blocks if plot is None else [_only_block(blocks)]:
            if not done:
                printer.draws = sys.stdout.isatty() and len(block) <= _MOST_DRAWN
            else:  # a long file has one progress line, in place of one for each block
                work = work or progress.enter_context(printing())
                work.text, solver.shows_progress = f"{done:,} puzzles", not work.is_shown
            in_bulk = not (as_json or printer.draws or plot)
            for answer in solver.answers(block, in_bulk):
                printer.show(answer)
                if plot is not None and isinstance(answer, tuple):
                    _save_plot(block, answer, plot)
            done += len(block)
    say_read(file, f"{counted(done, 'puzzle')}, {block.side} × {block.side}")
    raise click.exceptions.Exit(printer.status)


def _only_block(blocks: Iterator["SudokuBlock"]) -> "SudokuBlock":
    filled = list(islice(filter(None, blocks), 2))
    if sum(map(len, filled)) != 1:
        raise InputError("--plot draws one puzzle, so the file must hold just one")
    return filled[0]


def _save_plot(block: "SudokuBlock", answer: Answer, file: str) -> None:
    _, solution, count = answer
    if not isinstance(count, InputError):
        puzzle = block.lines.decode().strip() or str(block.others[0][1])
        draw.sudoku(puzzle, solution).save(file)


class _Solver:
    """Solves block after block under one time limit."""

    def __init__(
        self, limit: int, threads: int | None, time_limit: float | None, client: Any
    ) -> None:
        self._limit, self._threads, self._client = limit, threads, client
        self.shows_progress = True
        self._deadline = None if time_limit is None else time.perf_counter() + time_limit

    def answers(self, block: "SudokuBlock", in_bulk: bool) -> Iterator[Answer | memoryview]:
        """The answers in order. `in_bulk` leaves each run of unique solutions as its lines."""
        solved = solvers.sudoku.solve_lines(
            block.lines, self._limit, client=self._client, **self._options()
        )
        numbers, text = block.line_numbers, memoryview(solved.lines)
        singled = np.flatnonzero(solved.counts != 1) if in_bulk else np.arange(len(numbers))
        stops = [(int(numbers[index]), index, None) for index in singled.tolist()]
        others = [
            (number, int(numbers.searchsorted(number)), puzzle) for number, puzzle in block.others
        ]
        done = 0
        for number, index, puzzle in sorted([*stops, *others], key=lambda stop: stop[0]):
            if index > done:
                yield text[done * _LINE : index * _LINE]
            done = index + (puzzle is None)
            if puzzle is None:
                line = solved.lines[index * _LINE : index * _LINE + 81].decode()
                count = int(solved.counts[index])
                # With no solution the line is still the puzzle, whose givens may clash.
                yield (number, line, count) if count else self._alone(number, line, unsolvable=True)
            else:
                yield self._alone(number, puzzle)
        yield text[done * _LINE :]

    def _alone(self, number: int, puzzle: str | InputError, unsolvable: bool = False) -> Answer:
        if isinstance(puzzle, InputError):
            return number, None, puzzle
        try:
            count = solvers.sudoku.count(
                puzzle, 0 if unsolvable else self._limit, **self._options()
            )
            return number, solvers.sudoku.solve(puzzle, **self._options()) if count else None, count
        except InputError as error:
            return number, None, InputError(str(error).removeprefix("puzzle").lstrip(": "))

    def _options(self) -> dict[str, Any]:
        left = None if self._deadline is None else max(self._deadline - time.perf_counter(), 0)
        return {"threads": self._threads, "time_limit": left, "progress": self.shows_progress}


class _Printer:
    """Writes answers and notices, and works out the exit status."""

    def __init__(self, name: str, as_json: bool, checks_uniqueness: bool) -> None:
        self._name, self._as_json = name, as_json
        self._one = "unique" if checks_uniqueness else "solved"
        self.draws = False
        self.status = 0

    def show(self, answer: Answer | memoryview) -> None:
        if isinstance(answer, memoryview):
            sys.stdout.buffer.write(answer)
            sys.stdout.buffer.flush()
            return
        number, solution, count = answer
        if isinstance(count, InputError):
            verdict, notice, self.status = "malformed", str(count), BAD_INPUT
        elif count == 0:
            verdict, notice = "no solution", "the puzzle has no solution"
            self.status = max(self.status, NO_SOLUTION)
        elif count > 1:
            verdict, notice = "not unique", "the solution is not unique"
        else:
            verdict, notice = self._one, ""
        if notice:
            click.echo(f"clew: {self._name}, line {number}: {notice}", err=True)
        line = solution or verdict
        if self._as_json:
            line = json.dumps({"line": number, "status": verdict, "solution": solution})
        elif self.draws and solution:
            side = math.isqrt(len(solution))
            rows = [solution[start : start + side] for start in range(0, len(solution), side)]
            line = framed(rows, math.isqrt(side))
        sys.stdout.buffer.write(line.encode(sys.stdout.encoding, "replace") + b"\n")
