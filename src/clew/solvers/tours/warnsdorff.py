"""Tours of small blocks, by Warnsdorff's rule with Pósa's rotations to get out of dead ends."""

from random import Random

from clew.solvers.tours.board import KNIGHT_MOVES

_TURNS_PER_SQUARE = 8


def warnsdorff_tour(length: int, width: int, start: int, closed: bool, random: Random) -> list[int]:
    """The squares of a tour from `start`, in order. There must be one, or this never returns."""
    neighbours = [
        [
            (row + down) * width + column + across
            for down, across in KNIGHT_MOVES
            if 0 <= row + down < length and 0 <= column + across < width
        ]
        for row in range(length)
        for column in range(width)
    ]
    noise = 0
    while True:
        noise = noise % 4 + 1  # the strict rule misses some tours altogether
        path, unvisited = [start], set(range(length * width)) - {start}
        for _ in range(_TURNS_PER_SQUARE * length * width):
            near = neighbours[path[-1]]
            if not unvisited and (start in near or not closed):
                return path
            if onward := [square for square in near if square in unvisited]:
                exits = [len(unvisited.intersection(neighbours[square])) for square in onward]
                ranks = [count + noise * random.random() for count in exits]
                path.append(onward[ranks.index(min(ranks))])
                unvisited.remove(path[-1])
            else:  # step back onto the path, and walk what followed that square in reverse
                pivot = path.index(random.choice(near)) + 1
                path[pivot:] = path[pivot:][::-1]
