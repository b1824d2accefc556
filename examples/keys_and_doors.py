"""Leave a maze whose doors need keys and whose mud is slow: Dijkstra's algorithm.

Output:
36 steps cost 52
"""

from collections.abc import Iterator

from clew import search

MAZE = [
    "#############",
    "#@..~~~~a#..#",
    "#.#####.##.b#",
    "#.......A...#",
    "####B########",
    "#...~~.....>#",
    "#############",
]
MUD = 5
#: A row, a column, and a bit for each key held.
Place = tuple[int, int, int]


def moves(place: Place) -> Iterator[tuple[Place, int]]:
    row, column, keys = place
    for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
        cell = MAZE[r][c]
        if "a" <= cell <= "z":
            yield (r, c, keys | 1 << (ord(cell) - ord("a"))), 1
        elif "A" <= cell <= "Z":
            if keys >> (ord(cell) - ord("A")) & 1:
                yield (r, c, keys), 1
        elif cell != "#":
            yield (r, c, keys), MUD if cell == "~" else 1


def is_outside(place: Place) -> bool:
    return MAZE[place[0]][place[1]] == ">"


path = search.shortest_path((1, 1, 0), moves, is_outside, weighted=True)
print(f"{len(path.states) - 1} steps cost {path.cost}")
