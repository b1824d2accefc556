"""Every operation on every container agrees with Python, wherever the container came from.

Each move function here applies a list of operations that it reads from the state, so one
compilation serves many random lists. The sizes lie on both sides of every threshold at which a
container changes its form: scanned or indexed, first room outgrown, insertion sort or merging.
"""

import heapq  # noqa: F401  # these are for the operations
import os
import random
from collections import Counter, OrderedDict, defaultdict, deque  # noqa: F401
from dataclasses import dataclass
from enum import Enum

import pytest

from tests.compile.stepping import check

SIZES = (0, 1, 2, 6, 7, 11, 12, 13, 23, 24, 25, 32, 33, 70)
KEY_COUNT = 80
RUNS = int(os.environ.get("CLEW_RANDOM_PROGRAMS", 40)) * 5


@dataclass(frozen=True)
class Cell:
    row: int
    name: str


Colour = Enum("Colour", [f"c{i}" for i in range(KEY_COUNT)])
COLOURS = list(Colour)

KEYS = {
    "integers": lambda n: n * 64 - 640,
    "pairs": lambda n: (n % 9 - 4, n // 9),
    "strings": lambda n: "ab"[n % 2] * (n % 3) + str(n),
    "frozensets": lambda n: frozenset((n % 9, 10 + n // 9)),
    "complex": lambda n: n % 9 - n // 9 * 1j,
    "dataclasses": lambda n: Cell(n // 2, "ab"[n % 2]),
    "enums": lambda n: COLOURS[n],
}

SET_OPERATIONS = """
    a.add(k) ;; a.discard(k) ;; a.remove(k) ;; a.update(b) ;; a.update([k], b) ;; a.clear()
    a |= b ;; a &= b ;; a -= b ;; a ^= b ;; a = b | a ;; a = a - b ;; a = b & a ;; a = a ^ b
    a = set(b | {k}) ;; a = a.copy() ;; a = a.union([k], b) ;; a = a.difference([k], b)
    a = a.intersection(list(b), b) ;; a.intersection_update(b) ;; a.difference_update(b)
    a.symmetric_difference_update(b) ;; a = set(frozenset(a) - {k}) ;; a.add(a.pop())
    seen = a <= b ;; seen = b < a ;; seen = a == b ;; seen = a.isdisjoint(b) ;; seen = k in b
    seen = frozenset(a) != b ;; seen = a.issuperset([k]) ;; a = set().union(*[a, {k}, a][: n % 4])
"""
DICT_OPERATIONS = """
    a[k] = n ;; a[k] += 1 ;; del a[k] ;; seen = a.pop(k, -1) ;; seen = a.pop(k) ;; a.clear()
    seen = a.setdefault(k, n) ;; seen = a.get(k, -2) ;; seen = a.popitem()[1] ;; a.update(b)
    [a.pop(key) for key in list(a)[n % 3 :: 2]] ;; a.update((key_of(i), i) for i in range(n))
    a.update([(k, 3)]) ;; a |= b ;; a = b | a ;; a = {**a, k: 5} ;; a = a.copy() ;; a = dict(b)
    a = dict.fromkeys(a, n) ;; seen = a == b ;; seen = k in b.keys() ;; seen = n in a.values()
    seen = len(a.keys() & b.keys()) ;; a = {key: 1 for key in reversed(a)} ;; seen = b[k]
"""
SUBCLASS_OPERATIONS = """
    a[k] = n ;; a[k] += 1 ;; del a[k] ;; seen = a[k] ;; seen = k in a ;; a.update(b) ;; a.clear()
    seen = a.get(k, -2) ;; seen = a.setdefault(k, n) ;; seen = len(a) + bool(a)
"""
COUNTER_OPERATIONS = """
    a.update([k, k]) ;; a.subtract(b) ;; a = a + Counter(b) ;; a -= Counter([k]) ;; a = +a
    seen = a.total() ;; seen = sum(count for _, count in a.most_common(3)) ;; a = a.copy()
"""
LIST_OPERATIONS = """
    a.append(k) ;; a.insert(n - 40, k) ;; a.remove(k) ;; a.pop() ;; a.pop(0) ;; a.pop(n % 7 - 3)
    a.extend(b) ;; a += a[:9] ;; a = b + a ;; a = list(b) ;; a = a[n % 9 :] ;; a = a[::-2]
    a.clear()
    a[n % 5 : n % 11] = b ;; del a[n % 9 :: 3] ;; a[n % 30] = k ;; a.reverse() ;; a *= n % 3
    a.sort(key=number) ;; a = sorted(a, key=number, reverse=True) ;; a = a.copy() ;; seen = a == b
    seen = a.index(k) ;; seen = a.count(k) ;; seen = k in b ;; a = [*a[:20], k, *b[:20]]
"""
HEAP_OPERATIONS = """
    heapq.heappush(a, k) ;; heapq.heappop(a) ;; heapq.heapify(a) ;; heapq.heapreplace(a, k)
    heapq.heappushpop(a, k) ;; a = heapq.nsmallest(n, a) ;; a.sort() ;; a.extend(b) ;; seen = a < b
"""
DEQUE_OPERATIONS = """
    a.append(k) ;; a.appendleft(k) ;; a.pop() ;; a.popleft() ;; a.extend(b) ;; a.rotate(n - 40)
    [a.appendleft(key) for key in b] ;; [a.popleft() for _ in range(n % 9)]
    a.clear() ;; seen = k in a ;; seen = number(a[n % 7 - 3]) ;; seen = len(a) + bool(a)
    c = a.copy(); c.append(k); seen = number(c.popleft()) + len(c)
"""
OBSERVATIONS = {
    set: "sum(number(key) ** 2 for key in a), sum(i for i in range(KEY_COUNT) if key_of(i) in a)",
    dict: "digest(number(key) * 99 + a[key] for key in a), "
    "sum(key_of(i) in a for i in range(KEY_COUNT))",
    list: "digest(map(number, a)), 0",
}
TEMPLATE = """
def digest(numbers):
    total = 0
    for each in numbers:
        total = (total * 31 + each) % 1000003
    return total

def number(key):
    return NUMBERS[key]

def moves(state):
    size, is_copied, operations = state
    if is_copied:
        a = {make}(TABLES[size])
    else:
        a = {make}({made})
    for operation, n in operations:
        k, b, seen = key_of(n), TABLES[n % len(TABLES)], 0
        try:
            {operations}
        except LookupError:
            seen = -7
        except ValueError:
            seen = -8
        yield len(a), False, ((int(seen), 0), ({observation}))
"""


def check_operations(base, make, operations, keys, made):
    key_of = KEYS[keys]
    statements = [each.strip() for line in operations.splitlines() for each in line.split(";;")]
    statements = list(filter(None, statements))
    branches = (f"if operation == {i}: {each}" for i, each in enumerate(statements))
    source = TEMPLATE.format(
        make=make,
        made=made,
        operations="\n            el".join(branches),
        observation=OBSERVATIONS[base],
    )
    dice = random.Random(len(source))
    samples = [dice.sample(range(KEY_COUNT), size) for size in SIZES]
    names = {
        **globals(),
        "key_of": key_of,
        "NUMBERS": {key_of(n): n for n in range(KEY_COUNT)},
        "TABLES": [
            {key_of(n): n % 5 for n in sample} if base is dict else base(map(key_of, sample))
            for sample in samples
        ],
        "with_default": lambda pairs: defaultdict(int, pairs),
    }
    exec(compile(source, "<operations>", "exec"), names)

    def random_state():
        chosen = [(dice.randrange(len(statements)), dice.randrange(KEY_COUNT)) for _ in range(8)]
        return dice.randrange(len(SIZES)), dice.random() < 0.5, tuple(chosen[dice.randrange(7) :])

    check(names["moves"], [random_state() for _ in range(RUNS)])


def some(operations, step):
    """Other keys change only hashing and equality, so a part of the operations will do."""
    return ";;".join(operations.replace("\n", ";;").split(";;")[1::step])


MADE_KEYS = "key_of(i) for i in range(SIZES[size])"
MADE_PAIRS = "{key_of(i): i for i in range(SIZES[size])}"


@pytest.mark.parametrize("keys", KEYS)
def test_sets(keys):
    operations = (
        SET_OPERATIONS if keys == "integers" else some(SET_OPERATIONS, 9) + ";; a.discard(k)"
    )
    check_operations(set, "set", operations, keys, MADE_KEYS)


@pytest.mark.parametrize("keys", ["integers", "strings"])
def test_dicts(keys):
    operations = DICT_OPERATIONS if keys == "integers" else some(DICT_OPERATIONS, 2)
    check_operations(dict, "dict", operations, keys, MADE_PAIRS)


@pytest.mark.parametrize("make", ["with_default", "OrderedDict", "Counter"])
def test_the_dicts_of_collections(make):
    operations = SUBCLASS_OPERATIONS + COUNTER_OPERATIONS * (make == "Counter")
    check_operations(dict, make, operations, "integers", MADE_PAIRS)


@pytest.mark.parametrize("keys", ["integers", "frozensets"])
def test_lists(keys):
    operations = LIST_OPERATIONS if keys == "integers" else some(LIST_OPERATIONS, 3)
    check_operations(list, "list", operations, keys, MADE_KEYS)


def test_heaps():
    check_operations(list, "list", HEAP_OPERATIONS, "pairs", MADE_KEYS)


def test_deques():
    check_operations(list, "deque", DEQUE_OPERATIONS, "integers", MADE_KEYS)
