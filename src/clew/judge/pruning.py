"""Search that is only feasible with pruning."""

from collections.abc import Iterator
from math import isqrt

from clew import InputError, backtrack, solvers
from clew.judge.inputs.base import MultipleCases
from clew.judge.inputs.lists import Number, Numbers, Pieces, WeightsAndCapacity
from clew.judge.inputs.puzzles import Sudoku
from clew.judge.problem import Lines, TimeLeft, problem, proved

Cake = tuple[int, int, int, int, int]
"""The layers and the volume still to add, the top layer's radius and height, and the area."""


@problem(WeightsAndCapacity(limit=18, largest=10**8), open_ended=True)
def cable_cars(case: tuple[list[int], int], time_left: TimeLeft) -> Lines:
    """Put cats into the fewest cable cars."""
    weights, capacity = case
    yield len(proved(solvers.packing.pack(weights, capacity, time_limit=time_left())).bins)


@problem(MultipleCases(Sudoku(), limit=5, ending="end"), open_ended=True)
def sudoku(puzzles: list[str], time_left: TimeLeft) -> Lines:
    """Complete sudoku grids."""
    lines = "".join(puzzle + "\n" for puzzle in puzzles).encode()
    solved = solvers.sudoku.solve_lines(lines, limit=2, time_limit=time_left())
    for number, found in enumerate(solved.counts.tolist(), 1):
        if found != 1:
            cause = "several solutions" if found else "no solution"
            raise InputError(f"puzzle {number} has {cause}, but exactly one is promised")
    yield from solved.lines.decode().split()


@problem(MultipleCases(Pieces("piece", limit=64, largest=50), limit=3, ending="0"), open_ended=True)
def sticks(tests: list[list[int]], time_left: TimeLeft) -> Lines:
    """Find the least length of the equal sticks that were cut into pieces."""
    for pieces in tests:
        total = sum(pieces)
        yield next(
            total // count
            for count in range(total // max(pieces), 0, -1)
            if total % count == 0
            and solvers.packing.equal_parts(pieces, count, time_limit=time_left())
        )


def _least_volume(layers: int) -> int:
    """1³ + 2³ + ..., as each layer is at least one wider and one taller than the next."""
    return (layers * (layers + 1) // 2) ** 2


@problem(
    Numbers(Number("N", 1, 10_000, power=4), Number("M", 1, 20), separator="\n"), open_ended=True
)
def cake(case: list[int], time_left: TimeLeft) -> Lines:
    """Stack cylinders of a given volume with the least surface."""
    total, count = case

    def moves(state: Cake) -> Iterator[Cake]:
        layers, volume, radius, height, area = state
        spare = volume - _least_volume(layers - 1)
        for r in range(radius - 1, layers - 1, -1):
            base = r * r if layers == count else 0
            tallest = min(height - 1, spare // (r * r))
            shortest = max(layers, volume // (layers * r * r))  # later layers hold less than this
            if shortest >= height:
                return  # a narrower layer would have to be taller still
            for h in range(tallest, shortest - 1, -1):
                yield layers - 1, volume - r * r * h, r, h, area + base + 2 * r * h

    def least_area(state: Cake) -> int:
        _, volume, radius, _, area = state
        return area + 2 * volume // radius  # a side's area is 2 / r times its layer's volume

    best = backtrack.minimize(
        (count, total, isqrt(total // count) + 1, total + 1, 0),
        moves,
        lambda state: state[0] == 0 and state[1] == 0,
        cost=lambda state: state[4],
        prune=lambda state: state[0] == 0 and state[1] > 0,
        bound=least_area,
        time_limit=time_left(),
    )
    yield 0 if best is None else proved(best).cost
