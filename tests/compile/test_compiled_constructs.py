"""Code as people write it compiles, and gives what Python gives.

PYTEST_DONT_REWRITE, since an `assert` here is compiled.
"""

import bisect
import functools
import itertools
import math
from collections import defaultdict, deque, namedtuple
from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

import clew
from tests.compile.stepping import check

CASES = []
NUMBERS = [-7, -1, 0, 1, 2, 3, 5, 12]
PAIRS = [(0, 0), (1, 2), (2, 1), (-1, 3), (3, -2), (7, 7)]
ROWS = [(3, 1, 0, 2, 5, 4), (0, 1, 2, 3, 4, 5), (2, 2, 1, 0, 0, -1)]
GROWING = [(), (4,), (1, 3), (2, 0, 2, 5, 1)]

SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))
MAZE = ["#a.B", ".@.#", "b.A."]
RAGGED = [[1, 2], [], [0, 1, 3], [2]]
EDGES = {0: [(1, 2.5), (2, 1)], 1: [], 2: [(0, 3)], 12: [(5, math.inf)]}
WALLS = {(0, 1), (2, 2), (7, 8)}
NAMED = {"up": (-1, 0), "down": (1, 0), "x": (0, 0)}
WEIGHTS = np.array([[1, 20, 3], [40, 5, 6]], np.int32)
OPEN = np.array([[True, False, True], [False, True, True]])
SPARSE = [3, None, 1.5, (1, 2), "ab", 2**70]
LETTERS = np.array([list(".#"), list("é.")])
DISTANCES = [[0, 3, math.inf], [3, 0, 2], [1, math.inf, 0]]
GOAL = (1, 2)
BIG = 10**30
SETTINGS = SimpleNamespace(size=3, wraps=True)
Point = namedtuple("Point", "x y")


class Jugs(NamedTuple):
    small: int
    large: int
    is_open: bool = False

    def total(self):
        return self.small + self.large

    @property
    def gap(self):
        return self.large - self.small


@dataclass
class Item:
    weight: int
    value: float


ITEMS = [Item(2, 1.5), Item(3, 4.0)]


def case(states):
    def register(moves):
        CASES.append(pytest.param(moves, states, id=moves.__name__))
        return moves

    return register


@case(NUMBERS)
def arithmetic(x):
    yield from (x - 1, 2 * x, x // 3, x % 3, x // -2, x % -5, x // 4, x % 8, -x, ~x, +x, abs(x))
    yield from (x**2, x**3, x << 3, x >> 1, x >> 99, x & 6, x | 6, x ^ 6, (x > 1) + (x > 2))
    yield from divmod(17, x)
    yield 2 ** abs(x) + (-1) ** (x * x * 99) + pow(x, 5, 7)


@case(NUMBERS)
def integer_functions(x):
    yield x.bit_count() + 10 * bin(x * 77).count("1") + 100 * x.bit_length()
    yield math.gcd(x, 18) + math.lcm(x, 4) + math.comb(9, abs(x)) + math.factorial(abs(x))
    yield math.isqrt(x * x * 7) + math.prod((x, 2, x)) + min(x, 2, -x) * max(x, 1)


@case(NUMBERS)
def floats(x):
    half = x / 2
    yield from (int(half), round(half), math.floor(half), math.ceil(half), int(half // 0.75))
    yield int(1000 * (half % -0.75)) + int(1e6 * math.sqrt(abs(x))) + int(1e6 * abs(half) ** 0.3)
    yield int(1e9 * math.hypot(x, 3)) + int(1e9 * math.log(abs(x) + 1)) + (half == x // 2)
    best = math.inf if x > 0 else float("inf")
    for y in range(x):
        best = min(best, y - 2)
    yield int(best) if math.isfinite(best) else -99
    yield int(1e17 * sum([0.1] * 10 + [x, -x, -1.0]))


@case(PAIRS)
def grid_moves(state):
    row, column = state
    for down, right in SIDES:
        r, c = row + down, column + right
        if 0 <= r < len(MAZE) and 0 <= c < len(MAZE[0]) and MAZE[r][c] != "#":
            yield r, c
    for cell in [(row + 1, column), (row, column + 1)]:
        if cell not in WALLS and cell != GOAL:
            yield cell


@case([(1, 1, 0), (0, 2, 2), (2, 1, 1), (0, 2, 0)])
def keys_and_doors(state):
    r, c, keys = state
    for dr, dc in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        if not (0 <= r + dr < 3 and 0 <= c + dc < 4):
            continue
        cell = MAZE[r + dr][c + dc]
        if cell in "abc":
            yield r + dr, c + dc, keys | 1 << ord(cell) - ord("a")
        elif cell.isupper():
            if keys >> "abc".index(cell.lower()) & 1:
                yield r + dr, c + dc, keys
        elif cell not in ("#", "~"):
            yield r + dr, c + dc, keys


@case(ROWS)
def slices(s):
    for k in range(-8, 9):
        yield s[:k][::-1] + s[k:]
        yield s[k:] + s[:k]
    yield s[::2] + s[1::2]
    yield s[::-1]
    yield (*s[1:], s[0])


@case(GROWING)
def slices_with_steps(s):
    for start in (None, -9, -2, 0, 1, 9):
        for step in (-3, -1, 1, 2):
            yield s[start::step] + s[:start:step] + s[start : len(s) - 1 : step]


@case(ROWS)
def edits(s):
    blank = s.index(0)
    for other in (blank - 1, (blank + 2) % 6):
        cells = list(s)
        cells[blank], cells[other] = cells[other], cells[blank]
        yield tuple(cells)
        cells[0] += 7
        yield tuple(cells)
        yield clew.swap(s, blank, other)
        yield clew.replace(s, other, 9)
        yield clew.reverse(s, other, 5)
        yield clew.reverse(s, 1, other)


@case(GROWING)
def list_methods(s):
    items = [*s, 1, 2]
    items.insert(-1, 8)
    items.insert(99, 9)
    items.extend(x * x for x in s)
    items += items
    yield tuple(items)
    last, first, second = items.pop(), items.pop(0), items.pop(-2)
    yield last, first, second
    items.remove(8)
    del items[1], items[::3]
    items[1:2] = s
    items.reverse()
    yield tuple(items + [0] * 2)
    items[::2] = items[::2][::-1]
    items.sort(reverse=True, key=lambda x: x % 3)
    yield (*items.copy(), items.count(2), bisect.bisect(sorted(items), 2))
    items.clear()
    yield tuple(items)


@case(GROWING)
def queens(placed):
    row = len(placed)
    return [
        placed + (column,)  # noqa: RUF005
        for column in range(6)
        if all(column != c and abs(column - c) != row - r for r, c in enumerate(placed))
    ]


@case(GROWING)
def folds(s):
    yield sum(s), sum(x for x in s if x > 1), len(s), s.count(2), int(any(s)), int(5 in s)
    yield tuple(a - b for a, b in zip(s, s[2:], strict=False)) + tuple(reversed(s))
    yield tuple(map(abs, filter(None, s))) + tuple(map(lambda a, b: a * b, s, range(3)))
    yield tuple(sorted(s, key=lambda x: (-(x % 2), x)))
    yield max(s, default=-1), next((i for i, x in enumerate(s, 1) if x > 2), 0)
    yield min(s), max(range(len(s)), key=lambda i: s[i]), functools.reduce(max, s)


@case(GROWING)
def tuples_built_in_loops(s):
    result = ()
    for x in s:
        result += (x,) * (x % 3)
    yield result
    first, *middle, last = s
    yield (last, *middle, first)


@case([((3, 2, 1), (), ()), ((3,), (2,), (1,))])
def hanoi(pegs):
    for a, b in itertools.permutations(range(3), 2):
        if pegs[a] and (not pegs[b] or pegs[a][-1] < pegs[b][-1]):
            piles = [list(peg) for peg in pegs]
            piles[b].append(piles[a].pop())
            yield tuple(tuple(pile) for pile in piles)


@case([((1, 2, 3), (4, 0, 5)), ((0, 1, 2), (3, 4, 5))])
def boards(board):
    r, c = next((r, c) for r, row in enumerate(board) for c, x in enumerate(row) if x == 0)
    cells = [list(row) for row in board]
    cells[r][c], cells[r - 1][c] = cells[r - 1][c], 0
    yield tuple(map(tuple, cells))
    yield tuple(zip(*zip(*board, strict=True), strict=True))[::-1]


@case([((1, 1), ((1, 2), (3, 3))), ((2, 3), ((1, 2), (3, 3)))])
def sokoban(state):
    (r, c), boxes = state
    for dr, dc in SIDES:
        ahead, beyond = (r + dr, c + dc), (r + 2 * dr, c + 2 * dc)
        if ahead not in boxes:
            yield ahead, boxes
        elif beyond not in WALLS:
            yield ahead, tuple(sorted(set(boxes) - {ahead} | {beyond}))


@case(PAIRS)
def local_flood_fill(start):
    seen, queue, steps = {start}, deque([start]), {start: 0}
    while queue:
        r, c = queue.popleft()
        for near in ((r + 1, c), (r, c + 1), (r - 1, c)):
            if max(near) < 8 and min(near) > -3 and near not in seen and near not in WALLS:
                seen.add(near)
                steps[near] = steps[r, c] + 1
                queue.append(near)
    seen.discard((4, 4))
    yield len(seen), sum(steps.values()) + steps.get((5, 5), -1)
    yield min(seen)
    yield int(seen >= {(5, 5), (6, 6)}), int(frozenset(steps) == seen)


@case([Jugs(0, 0), Jugs(3, 1, True)])
def named_tuples(s):
    yield s._replace(small=3, is_open=not s.is_open)
    yield Jugs(large=s.total(), small=s.gap)
    yield Jugs(*Point(s[1], s.small), s == (0, 0, False))


@case(NUMBERS)
def tables(x):
    for y, cost in EDGES.get(x, ()):
        yield y + (cost > 2)
    for name, (down, _) in NAMED.items():
        yield len(name) + down + (name < "e") + NAMED["up"][0]
    yield sum(int(item.value) * item.weight for item in ITEMS) + (x in {1, 2, 3}) + (x < BIG)
    yield x % SETTINGS.size if SETTINGS.wraps else print("never")
    yield from RAGGED[x]


@case([(0, 1, 0), (2, 5, 7)])
def salesman(state):
    city, seen, cost = state
    for other, distance in enumerate(DISTANCES[city]):
        if not seen >> other & 1 and distance < math.inf:
            yield other, seen | 1 << other, cost + distance + sum({city, other})


@case(range(5))
def mixed_table(i):
    entry = SPARSE[i]
    if entry is None:
        yield -1
    else:
        yield len(entry) if isinstance(entry, (tuple, str)) else int(entry)


@case(PAIRS)
def arrays(state):
    r, c = state
    if OPEN[r, c] or not OPEN[state]:
        yield WEIGHTS[r][c] + r, WEIGHTS.shape[1]
    yield sum(w > 3 for w in WEIGHTS[r]), int(WEIGHTS[-1, -1]) << 40
    yield sum(WEIGHTS[r, c:]), len(WEIGHTS[r:]) + WEIGHTS[0, 0].item()


@case(NUMBERS)
def nested_functions(x):
    count = 0

    def bump(by: int = 2, *more: tuple[int, ...]) -> int | None:
        nonlocal count
        count += by + len(more)
        return count

    def evens(limit):
        yield from range(0, limit, 2)
        return limit

    def relay():
        yield (yield from evens(x))

    yield from [bump(), bump(by=x), bump(1, 2, 3)]
    yield from relay()
    for operation in (lambda y: y + count, abs, functools.reduce and bump):
        yield operation(x)
    late = [y for y in range(3) if (z := y + x) > 1]
    yield z + len(late)


@case(NUMBERS)
def control_flow(x):
    while x > 1:
        x = x // 2 if x % 2 == 0 else 3 * x + 1
        if x == 4:
            break
    else:
        yield -1
    found = None
    for y in reversed(range(x, 9, 3)):
        if y % 2:
            found = y
    yield found or 0
    assert x != -7, f"no {x!r:>4}"
    yield sum(range(9, x, -2)) + (x in range(-1, 9, 2)) + range(2, 20, 3)[x] + len(range(x)[1:])


@case(NUMBERS)
def combinatorics(x):
    for a, b in itertools.product((-1, 0, 1), repeat=2):
        yield a * x + b
    for a, b in itertools.combinations(range(x), 2):
        yield a - b
    for a, b in itertools.pairwise(itertools.chain(range(x), [4])):
        yield a * b
    yield from itertools.accumulate(itertools.islice(itertools.count(x), 1, 4), initial=2)
    yield sum(itertools.chain.from_iterable(RAGGED)) + len(sum(((y, x) for y in range(x)), ()))


@case(NUMBERS)
def strings(x):
    for label, y in ((f"add {x}", x + 1), ("double", 2 * x), ("h" + str(x), x // 2)):  # noqa: B007
        yield y
    for label in (f"{x:+03d}", "%d to %s" % (x, (x, 1)), "{} {:.1f}".format(x, x / 2)):  # noqa: B007, UP031, UP032
        yield int(LETTERS[x % 2, 1] == "#")
    digits = str(abs(x) * 1234).zfill(4)
    yield int(digits[::-1]) + digits.count("4") + ("23" in digits) + int("".join(sorted(digits)))


class Puzzle:
    limit = 4

    def __init__(self, size):
        self.size, self.links = size, defaultdict(list, {1: [2, 3]})

    @property
    def last(self):
        return self.size - 1

    @staticmethod
    def twice(x, *, extra=1):
        return 2 * x + extra

    def moves(self, x):
        yield from (min(self.twice(x), self.last), self.limit, *self.links.get(x, []))

    def __call__(self, x):
        return self.moves(x + 1)


CASES.append(pytest.param(Puzzle(9).moves, NUMBERS, id="method"))
CASES.append(pytest.param(Puzzle(5), NUMBERS, id="callable"))
CASES.append(pytest.param(RAGGED.__getitem__, NUMBERS, id="built-in method"))
CASES.append(
    pytest.param(functools.partial(lambda a, x, b: [a * x, b], 3, b=4), NUMBERS, id="partial")
)


@pytest.mark.parametrize(("moves", "states"), CASES)
def test_compiled_code_gives_what_python_gives(moves, states):
    check(moves, list(states))


@pytest.mark.parametrize(("moves", "states"), [(slices, ROWS), (edits, ROWS), (queens, GROWING)])
def test_processors_without_masked_loads_agree(moves, states, monkeypatch):
    monkeypatch.setattr("clew._compile.lowering.vectors.HAS_MASKS", False)
    monkeypatch.setattr("clew._compile.runtime.program._kept", [])
    check(moves, states)
