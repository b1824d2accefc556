"""State-space search: shortest paths where a position is a node."""

from collections.abc import Iterator

from clew import search, solvers
from clew.judge.inputs.lists import Number, Numbers
from clew.judge.inputs.puzzles import Arrangement
from clew.judge.problem import Lines, TimeLeft, problem


@problem(Numbers(Number("N", 0, 10**5, power=2), Number("K", 0, 10**5, power=2)), open_ended=True)
def catch_cow(case: list[int], time_left: TimeLeft) -> Lines:
    """Turn one number into another by adding 1, subtracting 1 and doubling."""
    farmer, cow = case

    def moves(x: int) -> Iterator[int]:
        if x > 0:
            yield x - 1
        if x < cow:
            yield x + 1
            yield 2 * x

    if farmer >= cow:  # only one move leads down
        yield farmer - cow
        return
    path = search.shortest_path(farmer, moves, cow, time_limit=time_left())
    assert path is not None
    yield path.cost


@problem(Arrangement("12345678x"))
def eight_puzzle(tiles: list[str]) -> Lines:
    """Count the moves that solve a 3 by 3 sliding puzzle."""
    numbers = [0 if tile == "x" else int(tile) for tile in tiles]
    solution = solvers.tiles.solve([numbers[:3], numbers[3:6], numbers[6:]])
    yield -1 if solution is None else len(solution.moves)


@problem(Arrangement("12345678"))
def magic_board(target: list[str]) -> Lines:
    """Spell the first shortest way to rearrange a 2 by 4 board."""
    board = solvers.permutation.Puzzle(
        {
            "A": [7, 6, 5, 4, 3, 2, 1, 0],
            "B": [3, 0, 1, 2, 5, 6, 7, 4],
            "C": [0, 6, 1, 3, 4, 2, 5, 7],
        }
    )
    moves = board.solve(sorted(target), target)
    assert moves is not None
    yield len(moves)
    if moves:
        yield "".join(moves)
