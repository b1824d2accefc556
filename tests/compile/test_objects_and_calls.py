"""Classes, exceptions, recursion and caches compile, and give what Python gives.

PYTEST_DONT_REWRITE, since an `assert` here is compiled.
"""

import bisect
import copy
import functools
import heapq
import operator
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, namedtuple
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pytest

from clew import Stats, search
from clew._compile.status import DEOPT, Uncompilable
from tests.compile.stepping import check, successors

CASES = []


def case(moves):
    CASES.append(pytest.param(moves, id=moves.__name__))
    return moves


class Node:
    made = "by hand"

    def __init__(self, state, parent=None, **more):
        self.__dict__.update(state=state, parent=parent, **more)
        self.depth = parent.depth + 1 if parent else 0

    def __len__(self):
        return 1 if self.parent is None else 1 + len(self.parent)

    def __lt__(self, other):
        return self.state % 3 < other.state % 3


@case
def temporary_objects(x):
    root = Node(x, cost=2)
    child = Node(x + 1, root)
    child.state += root.cost
    yield child.state + child.depth + len(child) + len(Node.made + child.made)
    yield (
        hasattr(child, "cost")
        + 2 * (child.parent is root)
        + 4 * (child == root)
        + getattr(root, "z", 8)
    )


@case
def objects_in_containers(x):
    nodes = [Node(x * i) for i in range(5)]
    nodes[1].state += 7
    alias = nodes[x % 5]
    alias.depth = 9
    heap = []
    for i, node in enumerate(nodes):
        heapq.heappush(heap, (i // 3, node))
    yield from (heapq.heappop(heap)[1].state for _ in nodes)
    yield sum(node.depth * i for i, node in enumerate(sorted(nodes))) + nodes.index(alias)
    yield len({*nodes, alias}) + {alias: 5}.get(nodes[0], 0)


class Shape(ABC):
    def __init__(self, size):
        self._size = size

    @abstractmethod
    def corners(self): ...

    @property
    def size(self):
        return self._size

    @size.setter
    def size(self, value):
        self._size = abs(value)

    @classmethod
    def unit(cls):
        return cls(1)

    @staticmethod
    def double(n):
        return 2 * n

    @functools.cached_property
    def perimeter(self):
        return self.size * self.corners()


class Square(Shape):
    def corners(self):
        return 4

    def __iter__(self):
        yield from [self.size] * self.corners()

    def __call__(self, n):
        return n * self.size


class Triangle(Square):
    def __init__(self, size):
        super().__init__(size + 1)

    def corners(self):
        return super().corners() - 1


SHAPES = [Square(2), Triangle(5), Square(7)]
BIG_SQUARE = Square(100)


@case
def inheritance(x):
    made = Triangle.unit() if x % 2 else Square(x)
    made.size -= 9
    for shape in (made, SHAPES[x % 3], BIG_SQUARE):
        yield (
            sum(shape)
            + shape.double(shape(x))
            + isinstance(shape, Triangle)
            + (type(shape) is Square)
        )
    yield SHAPES[x % 3].corners() + Square(x).perimeter + isinstance(made, Iterable)


@functools.total_ordering
class Money:
    def __init__(self, cents):
        self.cents = cents

    def __add__(self, other):
        return Money(self.cents + other.cents) if isinstance(other, Money) else NotImplemented

    def __radd__(self, other):
        return Money(self.cents + other)

    def __eq__(self, other):
        return self.cents % 5 == other.cents % 5

    def __lt__(self, other):
        return self.cents % 5 < other.cents % 5

    def __bool__(self):
        return self.cents > 2

    def __getitem__(self, i):
        return self.cents >> i & 1

    def __contains__(self, n):
        return n < self.cents


@case
def special_methods(x):
    coins = [Money(x), Money(3), Money(8)]
    total = sum(coins)
    total += coins[0]
    yield total.cents + total[1] + (4 in total) + bool(coins[0]) + max(coins).cents
    yield (coins[0] >= coins[1]) + 2 * (coins[0] != coins[2]) + 4 * coins.count(Money(13))
    yield int((1, coins[0]) <= (1, coins[1]))


@dataclass
class Move:
    start: int
    end: int = 0
    via: list = field(default_factory=list)


@case
def dataclass_copies(x):
    move = Move(x)
    move.via.append(3)
    deep, shallow = copy.deepcopy(move), copy.copy(move)
    move.via.append(x)
    shallow.end = 4
    yield len(deep.via) + 10 * len(shallow.via) + move.end + (deep == Move(x, 0, [3]))
    rows = copy.deepcopy([[x, 1], [2]])
    rows[0].append(5)
    yield sum(map(sum, rows))


class Grid(dict):
    def __init__(self, rows, default=None):
        super().__init__({(i, j): c for i, row in enumerate(rows) for j, c in enumerate(row)})
        self.default = default

    def __missing__(self, key):
        if self.default is KeyError:
            raise KeyError(key)
        return self.default

    def neighbours(self, cell):
        return [near for near in ((cell[0] + 1, cell[1]), (cell[0], cell[1] + 1)) if near in self]


class Stack(list):
    def top(self):
        return self[-1]


LENIENT, STRICT = Grid(["ab", "cd"], "#"), Grid(["ab", "cd"], KeyError)
LEVELS = [Grid(["a"], "x"), Grid(["bb"], "y")]


@case
def subclasses_of_containers(x):
    yield ord(LENIENT[x, 1]) + len(LENIENT.neighbours((0, x))) + ord(LEVELS[x % 2][0, x])
    try:
        yield ord(STRICT[x, 0]) + isinstance(STRICT, Mapping)
    except KeyError:
        yield -1
    own, stack = Grid(["e" * x], "?"), Stack([x])
    stack.append(len(own))
    yield ord(own[0, 2]) + stack.top() + len(stack)


EDGES = defaultdict(list, {1: [2, 3]})
NESTED = defaultdict(lambda: defaultdict(lambda: 99))
NESTED[1][2], NESTED[2][2] = 5, 6
TALLY = Counter("banana")


@case
def missing_keys(x):
    yield from EDGES[x]
    yield NESTED[x][2] + TALLY["abcn"[x % 4]]
    groups = defaultdict(list)
    for i in range(x):
        groups[i % 2].append(i)
    yield len(groups) + len(groups[1])


class OffBoardError(Exception):
    pass


def checked(x):
    if x > 3:
        raise OffBoardError(f"{x} is too far")
    return 10 // x


@case
def exceptions(x):
    log = [0]
    try:
        try:
            log.append(checked(x))
            log.append((4, 5)[x])
        except ZeroDivisionError:
            log.append(-1)
        else:
            log.append(-2)
        finally:
            log.append(-3)
    except (OffBoardError, IndexError) as error:
        log.append(isinstance(error, LookupError) + 50)
    yield from log
    numbers = iter(range(x % 3))
    while True:
        try:
            yield next(numbers)
        except StopIteration:
            break
    try:
        assert x % 2, "even"
        yield sum(checked(i) for i in range(1, x))
    except Exception:
        yield -4


def flatten(items):
    for item in items:
        if isinstance(item, tuple):
            yield from flatten(item)
        else:
            yield item


def partitions(n, largest):
    return (
        [()]
        if n == 0
        else [(k, *rest) for k in range(1, min(n, largest) + 1) for rest in partitions(n - k, k)]
    )


def walks(path, banned):
    yield path
    for step in (1, 2):
        if (end := path[-1] + step) < 7 and end not in banned:
            yield from walks([*path, end], banned)


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


class Sets:
    def __init__(self, size):
        self.parents, self.merges = list(range(size)), 0

    def find(self, i):
        if self.parents[i] != i:
            self.parents[i] = self.find(self.parents[i])
        return self.parents[i]

    def unite(self, i, j):
        self.parents[self.find(i)] = self.find(j)
        self.merges += 1


@case
def recursion(x):
    yield from flatten((x, (1, (2, (3, x))), ()))
    yield sum(len(each) for each in partitions(x, x)) + is_even(x)
    yield sum(map(sum, walks([x], {4})))
    sets = Sets(9)
    for i in range(x):
        sets.unite(i, i + 1)
    yield sets.find(0) + sets.merges


@case
def recursion_that_shares_variables(x):
    seen, count = set(), 0

    def visit(n, path=()):
        nonlocal count
        if n in seen or n > 40:
            return None
        seen.add(n)
        count += len(path)
        return visit(2 * n, (*path, n)) or visit(n + 3, path) or (n if n % 11 == 0 else None)

    yield visit(x + 1) or -1
    yield count + len(seen)


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@functools.lru_cache(maxsize=None)  # noqa: UP033
def splits(text, free=frozenset()):
    return [text] + [
        text[0] + "," + rest for rest in (splits(text[1:], free | {1}) if text[1:] else ())
    ]


@case
def caches(x):
    @functools.cache
    def ways(n):
        return 1 if n < 2 else ways(n - 1) + ways(n - 2) + x

    yield fibonacci(70 + x) + ways(60)
    yield sum(map(len, splits("abcdefgh"[x:])))


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords)

    return wrapper


@logged
def scaled(a, b=1, *rest, by=2):
    return (a + b + sum(rest)) * by


OPERATIONS = {"+": operator.add, "*": lambda a, b: a * b, "m": max}
SECOND = operator.itemgetter(1)


@case
def ways_of_calling(x):
    import math
    from itertools import chain

    numbers = list(range(1, x % 3 + 2))
    yield (
        scaled(x, by=3) + scaled(x, 1, 2) + math.gcd(*numbers, 4) + len(list(chain(*[numbers] * x)))
    )
    yield OPERATIONS["+*m"[x % 3]](x, 3) + SECOND((x, 4)) + functools.partial(scaled, by=x)(2)
    yield Triangle(*numbers[:1])(*numbers[-1:]) + len(range(*numbers))


ACTIONS = {"a": BIG_SQUARE.double, "b": BIG_SQUARE.__call__, "c": functools.partial(scaled, 5)}
BLOCK = np.arange(12, dtype=np.int8).reshape(3, 4)


@case
def everyday_idioms(x):
    yield ACTIONS["abc"[x % 3]](x) + isinstance(x, str | int) + isinstance(x, str | list | tuple)
    yield from (b for _, b, _ in zip(*map(reversed, BLOCK.tolist()), strict=True))
    yield int(np.abs(x - 3)) + bisect.bisect_left((1, -2, 4, -6), x, 1, 3, key=abs)


@pytest.mark.parametrize("moves", CASES)
def test_compiled_code_gives_what_python_gives(moves):
    check(moves, list(range(8)))


Stock = namedtuple("Stock", "a b c d e f g h i j", defaults=(7, 8))


@dataclass
class Shelf:
    low: int
    high: int = 5


def test_a_class_takes_any_number_of_unpacked_arguments():
    def moves(count):
        yield sum(Stock(*range(count + 7))) + Shelf(*range(count)).high

    check(moves, [0, 1, 2, 3, 4])
    check(lambda count: [Stock(*range(count)).j], [8, 10])


def test_a_defaultdict_whose_keys_are_looked_at_is_left_to_python_on_a_miss():
    table = defaultdict(int, {1: 5})
    assert successors(lambda x: [table[x] + len(table)], [1, 2]) == [[6], DEOPT]


def test_the_default_of_an_outside_defaultdict_cannot_be_changed():
    table = defaultdict(list)

    def moves(x):
        table[0].append(x)
        return [len(table[0])] * (x < 3)

    with pytest.raises(Uncompilable, match="side effect"):
        successors(moves, [0])


def test_a_recursion_too_deep_for_the_stack_is_left_to_python():
    def depth(n):
        return 0 if n == 0 else max(depth(n - 1), depth(0)) + 1

    assert successors(lambda n: [depth(n)], [300, 10**7]) == [[300], DEOPT]


def test_a_recursive_generator_that_undoes_its_changes_runs_in_step_with_its_consumer():
    def paths(path):
        yield path
        if len(path) < 3:
            path.append(0)
            yield from paths(path)
            path.pop()

    assert successors(lambda x: [sum(map(len, paths([x] * x)))], [3, 1]) == [[3], [6]]


def test_a_generator_that_has_raised_is_not_resumed():
    def moves(x):
        numbers = map(checked, range(x, 3))
        try:
            next(numbers)
        except ZeroDivisionError:
            yield -1
        yield next(numbers)

    assert successors(moves, [1, 0]) == [[5], DEOPT]


def test_threads_share_cached_results():
    def moves(x):
        return [(x + fibonacci(x % 80) + len(splits(str(x % 999)))) % 50021, (2 * x + 1) % 50021]

    stats = Stats()
    found = search.explore(0, moves, compile=True, threads=4, stats=stats)
    assert stats.compiled
    assert found.sizes == search.explore(0, moves, compile=False).sizes


def test_a_change_to_a_class_is_seen(monkeypatch):
    def moves(x):
        return [Square(x).corners()]

    check(moves, [1])
    monkeypatch.setattr(Square, "corners", lambda self: 40)
    check(moves, [1])
