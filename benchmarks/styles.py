"""Move functions in the styles that people write, and a plain Python loop that explores them.

This imports neither clew nor NumPy, so that a script which uses it starts as plain Python would.
"""

import dataclasses
import enum
import functools
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))


def string_board():
    def moves(board):
        rows = [list(line) for line in board.split("/")]
        r, c = next((r, line.index("_")) for r, line in enumerate(rows) if "_" in line)
        for dr, dc in SIDES:
            if 0 <= r + dr < 3 and 0 <= c + dc < 3:
                tile = rows[r + dr][c + dc]
                yield board.replace("_", "?").replace(tile, "_").replace("?", tile)

    return "123/456/78_", moves


def frozenset_of_boxes():
    floor = {(r, c) for r in range(5) for c in range(6)}

    def moves(state):
        (r, c), boxes = state
        for dr, dc in SIDES:
            ahead, beyond = (r + dr, c + dc), (r + 2 * dr, c + 2 * dc)
            if ahead in floor and ahead not in boxes:
                yield ahead, boxes
            elif ahead in boxes and beyond in floor and beyond not in boxes:
                yield ahead, boxes - {ahead} | {beyond}

    return ((0, 0), frozenset([(2, 2), (2, 3), (1, 2), (3, 3)])), moves


def frozensets_of_names():
    people = frozenset(f"{name} {i}" for name in ("actor", "agent") for i in range(7))

    def moves(state):
        near, boat = state
        for size in (1, 2):
            for group in combinations(near if boat == "near" else people - near, size):
                yield near ^ frozenset(group), "far" if boat == "near" else "near"

    return (people, "near"), moves


class Point(NamedTuple):
    x: int
    y: int

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)


class Heading(enum.Enum):
    EAST, SOUTH, WEST, NORTH = Point(1, 0), Point(0, 1), Point(-1, 0), Point(0, -1)


@dataclasses.dataclass(frozen=True)
class Cart:
    at: Point
    heading: Heading
    run: int = 0


class Grid(dict):
    def __missing__(self, key):
        return "#"


def dataclass_on_a_grid():
    grid = Grid({Point(x, y): ".#"[x * y % 11 == 3] for x in range(150) for y in range(150)})

    def moves(cart):
        for heading in Heading:
            ahead = cart.at + heading.value
            run = cart.run + 1 if heading is cart.heading else 1
            if grid[ahead] != "#" and run <= 3:
                yield dataclasses.replace(cart, at=ahead, heading=heading, run=run)

    return Cart(Point(0, 0), Heading.EAST), moves


def complex_positions():
    cells = {x + y * 1j: ".#"[x * y % 11 == 3] for x in range(300) for y in range(300)}
    grid = defaultdict(lambda: "#", cells)

    def moves(state):
        at, heading = state
        for turned in (heading, heading * 1j, heading * -1j):
            if grid[at + turned] != "#":
                yield at + turned, turned

    return (0, 1), moves


def mixed_actions():
    sizes = (23, 31, 41, 47)

    def actions(levels):
        jugs = range(len(levels))
        return (
            [("fill", i) for i in jugs if levels[i] < sizes[i]]
            + [("empty", i) for i in jugs if levels[i]]
            + [("pour", i, j) for i in jugs for j in jugs if i != j and levels[i]]
        )

    def result(levels, action):
        new, (kind, i, *rest) = list(levels), action
        if kind == "pour":
            amount = min(new[i], sizes[rest[0]] - new[rest[0]])
            new[i] -= amount
            new[rest[0]] += amount
        else:
            new[i] = sizes[i] if kind == "fill" else 0
        return tuple(new)

    return (0, 0, 0, 0), lambda levels: [result(levels, action) for action in actions(levels)]


def cached_helper():
    @functools.cache
    def steps(n):
        return 0 if n == 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)

    def moves(n):
        for step in (1, 2, 3, steps(n % 5000 + 1)):
            try:
                yield (n + (3, 5, 7)[step % 4] * step) % 500_009
            except IndexError:
                yield n // 2

    return 0, moves


STYLES = {
    style.__name__.replace("_", "-"): style
    for style in (
        *(string_board, frozenset_of_boxes, frozensets_of_names, dataclass_on_a_grid),
        *(complex_positions, mixed_actions, cached_helper),
    )
}


def count_states(start, moves):
    seen, queue = {start}, [start]
    for state in queue:
        for child in moves(state):
            if child not in seen:
                seen.add(child)
                queue.append(child)
    return len(seen)
