"""Slow, obvious solutions to the 26 problems, sharing nothing with clew.

As a program: naive.py NAME [OLD NEW] solves standard input, with one mistake planted by
replacing OLD with NEW in this source.
"""

import sys
from itertools import permutations as orderings
from itertools import product
from math import gcd

SIDES = [(1, 0), (0, -1), (0, 1), (-1, 0)]
KING = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
KNIGHT = [(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)]


def ints(tokens, count):
    return [int(next(tokens)) for _ in range(count)]


def packed(tokens, rows):
    return {(r, c): x for r in range(rows) for c, x in enumerate(next(tokens))}


def spaced(tokens, rows, columns):
    return {cell: int(next(tokens)) for cell in product(range(rows), range(columns))}


def around(cell, steps, allowed):
    return [near for a, b in steps if (near := (cell[0] + a, cell[1] + b)) in allowed]


def where(grid, symbols):
    return {cell for cell, symbol in grid.items() if symbol in symbols}


def spread(start, neighbours):
    """Map each reachable state to the first shortest route there."""
    routes, queue = {start: [start]}, [start]
    for state in queue:
        for near in neighbours(state):
            if near not in routes:
                routes[near] = [*routes[state], near]
                queue.append(near)
    return routes


def regions(cells, neighbours):
    left = set(cells)
    while left:
        region = set(spread(left.pop(), neighbours))
        left -= region
        yield region


def walk(free, start, steps=SIDES):
    return spread(start, lambda cell: around(cell, steps, free))


def ponds(tokens):
    water = where(packed(tokens, ints(tokens, 2)[0]), "W")
    yield len(list(regions(water, lambda cell: around(cell, KING, water))))


def castle(tokens):
    codes = spaced(tokens, *ints(tokens, 2))
    walls = {1: (0, -1), 2: (-1, 0), 4: (0, 1), 8: (1, 0)}

    def doors(cell):
        return around(cell, [walls[bit] for bit in walls if not codes[cell] & bit], codes)

    sizes = [len(room) for room in regions(codes, doors)]
    assert len(sizes) >= 2
    yield len(sizes), max(sizes)


def peaks_valleys(tokens):
    height = spaced(tokens, *ints(tokens, 1) * 2)
    peaks = valleys = 0
    for flat in regions(
        height, lambda a: [b for b in around(a, KING, height) if height[a] == height[b]]
    ):
        rises = [height[b] - height[a] for a in flat for b in around(a, KING, height)]
        peaks += all(rise <= 0 for rise in rises)
        valleys += all(rise >= 0 for rise in rises)
    yield peaks, valleys


def maze_reach(tokens):
    for _ in range(*ints(tokens, 1)):
        free = where(packed(tokens, *ints(tokens, 1)), ".")
        start, goal = tuple(ints(tokens, 2)), tuple(ints(tokens, 2))
        yield "YES" if start in free and goal in walk(free, start) else "NO"


def red_black(tokens):
    while rows := ints(tokens, 2)[1]:
        floor = packed(tokens, rows)
        yield len(walk(where(floor, "."), *where(floor, "@")))


def maze_distance(tokens):
    maze = spaced(tokens, *ints(tokens, 2))
    yield len(walk(where(maze, [0]), (0, 0))[max(maze)]) - 1


def maze_path(tokens):
    maze = spaced(tokens, *ints(tokens, 1) * 2)
    yield from reversed(walk(where(maze, [0]), max(maze))[0, 0])


def maze_directions(tokens):
    maze = packed(tokens, ints(tokens, 2)[0])
    route = walk(where(maze, "0"), (0, 0))[max(maze)]
    steps = [(c - a, d - b) for (a, b), (c, d) in zip(route, route[1:], strict=False)]  # noqa: RUF007
    yield "".join("DLRU"[SIDES.index(step)] for step in steps), len(steps)


def knight_jumps(tokens):
    _, height = ints(tokens, 2)
    field = packed(tokens, height)
    (start,), (goal,) = where(field, "K"), where(field, "H")
    yield len(walk(where(field, ".H"), start, KNIGHT)[goal]) - 1


def matrix_distance(tokens):
    matrix = packed(tokens, ints(tokens, 2)[0])
    ones = where(matrix, "1")
    for r, c in matrix:
        yield min(abs(r - a) + abs(c - b) for a, b in ones)


def circuit(tokens):
    for _ in range(*ints(tokens, 1)):
        rows, columns = ints(tokens, 2)
        wires = []
        for (r, c), wire in packed(tokens, rows).items():
            wires += [((r, c), (r + 1, c + 1), wire == "/"), ((r + 1, c), (r, c + 1), wire != "/")]
        wires += [(b, a, turn) for a, b, turn in wires]
        turns, before = {(0, 0): 0}, None
        while turns != before:
            before = dict(turns)
            for a, b, turn in wires:
                if a in turns:
                    turns[b] = min(turns.get(b, rows * columns), turns[a] + turn)
        yield turns.get((rows, columns), "NO SOLUTION")


def catch_cow(tokens):
    n, k = ints(tokens, 2)
    layer, steps = {n}, 0
    while k not in layer:
        layer = {y for x in layer for y in (x - 1, x + 1, 2 * x) if 0 <= y <= n + k + 1}
        steps += 1
    yield steps


def first_shortest(start, goal, moves):
    """The labels of the first shortest way to `goal`, or None."""
    labels, queue = {start: ""}, [start]
    for state in queue:
        if state == goal:
            return labels[state]
        for label, near in moves(state):
            if near not in labels:
                labels[near] = labels[state] + label
                queue.append(near)
    return None


def eight_puzzle(tokens):
    board = "".join(tokens)
    cells = list(product(range(3), repeat=2))
    beside = [[3 * r + c for r, c in around(cell, SIDES, cells)] for cell in cells]

    def moves(state):
        for tile in (state[i] for i in beside[state.index("x")]):
            yield tile, state.replace(tile, "_").replace("x", tile).replace("_", "x")

    tiles = board.replace("x", "")
    if sum(a > b for i, a in enumerate(tiles) for b in tiles[i:]) % 2:
        yield -1
    else:
        yield len(first_shortest(board, "12345678x", moves))


def magic_board(tokens):
    def moves(state):
        a, b, c, d, e, f, g, h = state
        yield "A", state[::-1]
        yield "B", d + a + b + c + f + g + h + e
        yield "C", a + g + b + d + e + c + f + h

    letters = first_shortest("12345678", "".join(tokens), moves)
    yield len(letters), letters


def permutations(tokens):
    yield from orderings(range(1, int(next(tokens)) + 1))


def queens(tokens):
    (n,) = ints(tokens, 1)
    for columns in orderings(reversed(range(n))):
        if all(len({c + slope * r for r, c in enumerate(columns)}) == n for slope in (1, -1)):
            yield from ("".join(".Q"[c == queen] for c in range(n)) for queen in columns)


def knight_tours(tokens):
    def tours(cell, left):
        return sum(tours(near, left - {near}) for near in around(cell, KNIGHT, left)) if left else 1

    for _ in range(*ints(tokens, 1)):
        n, m, x, y = ints(tokens, 4)
        yield tours((x, y), set(product(range(n), range(m))) - {(x, y)})


def word_chain(tokens):
    _, *words, letter = tokens

    def longest(chain):
        last, best = words[chain[-1]], 0
        for i, word in enumerate(words):
            sizes = [k for k in range(1, min(len(last), len(word))) if last[-k:] == word[:k]]
            if sizes and chain.count(i) < 2:
                best = max(best, longest([*chain, i]) - min(sizes))
        return len(last) + best

    yield max(longest([i]) for i, word in enumerate(words) if word[0] == letter)


def partitions(items, allowed):
    """Every division of `items` into groups that are each `allowed`."""
    if not items:
        yield []
        return
    for groups in partitions(items[1:], allowed):
        for i, group in enumerate([*groups, []]):
            if allowed([items[0], *group]):
                yield [*groups[:i], [items[0], *group], *groups[i + 1 :]]


def coprime_groups(tokens):
    numbers = ints(tokens, *ints(tokens, 1))
    yield min(map(len, partitions(numbers, lambda g: all(gcd(g[0], x) == 1 for x in g[1:]))))


def cable_cars(tokens):
    n, capacity = ints(tokens, 2)
    weights = sorted(ints(tokens, n))
    assert weights[-1] <= capacity
    packings = partitions(weights, lambda car: sum(car) <= capacity)
    yield min(map(len, packings))


def sudoku(tokens):
    def unit(i):
        return {("row", i // 9), ("column", i % 9), (i // 27, i % 9 // 3)}

    peers = [[j for j in range(81) if unit(i) & unit(j)] for i in range(81)]

    def solutions(grid):
        options = {
            i: set("123456789") - {grid[j] for j in peers[i]} for i in range(81) if grid[i] == "."
        }
        if not options:
            return [grid]
        i = min(options, key=lambda i: len(options[i]))
        return [s for digit in options[i] for s in solutions(grid[:i] + digit + grid[i + 1 :])]

    for puzzle in iter(tokens.__next__, "end"):
        (only,) = solutions(puzzle)
        yield only


def sticks(tokens):
    while n := int(next(tokens)):
        sums = ({sum(group) for group in groups} for groups in partitions(ints(tokens, n), any))
        yield min(min(lengths) for lengths in sums if len(lengths) == 1)


def cake(tokens):
    n, m = ints(tokens, 2)

    def areas(layers, volume, radius, height):
        if layers == 0 and volume == 0:
            yield 0
        for r in range(layers, radius) if layers else ():
            for h in range(layers, min(height, volume // r**2 + 1)):
                for above in areas(layers - 1, volume - r * r * h, r, h):
                    yield above + 2 * r * h + (r * r if layers == m else 0)

    yield min(areas(m, n, n + 1, n + 1), default=0)


def tree_centroid(tokens):
    (n,) = ints(tokens, 1)
    edges = [ints(tokens, 2) for _ in range(n - 1)]
    edges += [edge[::-1] for edge in edges]

    def largest(gone):
        left = set(range(1, n + 1)) - {gone}
        pieces = regions(left, lambda v: [b for a, b in edges if a == v and b != gone])
        return max(map(len, pieces), default=0)

    yield min(map(largest, range(1, n + 1)))


def graph_levels(tokens):
    n, m = ints(tokens, 2)
    edges = [ints(tokens, 2) for _ in range(m)]
    yield len(spread(1, lambda v: [head for tail, head in edges if tail == v]).get(n, [])) - 1


def toposort(tokens):
    n, m = ints(tokens, 2)
    edges = [ints(tokens, 2) for _ in range(m)]
    order, left = [], set(range(1, n + 1))
    while ready := left - {b for a, b in edges if a in left}:
        order.append(max(ready))
        left.remove(order[-1])
    yield -1 if left else tuple(order)


def solve(name, text):
    rows = globals()[name.replace("-", "_")](iter(text.split()))
    return "".join(" ".join(map(str, r if type(r) is tuple else [r])) + "\n" for r in rows)


if __name__ == "__main__":
    name, *mistake = sys.argv[1:]
    if mistake:
        with open(__file__) as file:
            source = file.read()
        assert source.count(mistake[0]) == 1
        changed = {"__name__": "mistaken"}
        exec(source.replace(*mistake), changed)
        solve = changed["solve"]
    print(solve(name, sys.stdin.read()), end="")
