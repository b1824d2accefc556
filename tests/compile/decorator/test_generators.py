"""Decorated and recursive generators, beside the same programs undecorated."""

import sys
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clew
from clew._compile.decorator import resuming
from tests.compile.decorator.comparing import check

QUEENS = """
        columns, board, found, steps, n = set(), [], {}, 0, 6
        def is_free(row, c):
            return c not in columns and all(abs(c - d) != row - r for r, d in enumerate(board))
        @compiled
        def place(row):
            global steps
            steps += 1
            if row == n:
                found[len(found)] = steps
                print(*board)
                yield board[:]
                return 1
            count = 0
            for c in range(n):
                if is_free(row, c):
                    columns.add(c), board.append(c)
                    count += yield from place(row + 1)
                    columns.remove(c), board.pop()
            return count
"""

TO_THE_END = {
    "marks that the consumer sees": QUEENS
    + """
        seen = [(each, sorted(columns), board[:], steps, dict(found)) for each in place(0)]
    """,
    "two at once, and a result": """
        @compiled
        def leaves(depth, path):
            if not depth:
                yield path
                return 1
            return (yield from leaves(depth - 1, path + "l")) + (yield from leaves(0, path + "r"))
        def counted(depth):
            yield (yield from leaves(depth, ""))
        pairs = list(zip(counted(5), counted(6)))
    """,
    "lazily, from an endless recursion": """
        @compiled
        def orders(items):
            if not items:
                yield []
            for i, item in enumerate(items):
                for rest in orders(items[:i] + items[i + 1 :]):
                    yield [item] + rest
        first = [each for each, _ in zip(orders(list(range(30))), range(7))]
        first[0].reverse()
    """,
    "an outside list itself, from a method": """
        class Bits:
            def __init__(self):
                self.bits, self.count = [0] * 3, 0
            @compiled
            def fill(self, i=0):
                if i == len(self.bits):
                    self.count += 1
                    yield self.bits
                    return
                for self.bits[i] in (0, 1):
                    yield from self.fill(i + 1)
        bits = Bits()
        seen = [(each, each[:], bits.count) for each in bits.fill()]
    """,
    "a compiled consumer that sees and changes the marks": QUEENS
    + """
        @compiled
        def consume():
            global n
            seen = []
            for each in place(0):
                seen.append((len(columns), steps, each))
                n = 7
            return seen
        seen = consume()
    """,
    "mutual recursion on nested lists and a closure": """
        @compiled
        def walk(rows):
            visits = 0
            def even(i):
                nonlocal visits
                visits += 1
                if i < len(rows):
                    yield visits, 1 << 70, 0.5, rows[i][0] > 1
                    yield from odd(i + 1)
            def odd(i):
                rows[i - 1].append(visits)
                yield from even(i + 1)
            yield from even(0)
        rows = [[k] for k in range(12)]
        seen = list(walk(rows))
    """,
}

TAKEN_OVER = {
    "an exception after some items": """
        trail = []
        @compiled
        def down(n):
            trail.append(n), print(n)
            yield 12 // n
            yield from down(n - 1)
        seen = []
        for each in down(5):
            seen.append(each)
    """,
    "a list that the generator goes on using": """
        @compiled
        def grow(n):
            yield n
            path = [0]
            for k in range(n):
                yield path
                path.append(k + path[0])
        seen = []
        for each in grow(4):
            if each != 4:
                each[0] += 1
            seen.append(each)
    """,
    "a row replaced by an equal one": """
        rows = [[0], [0]]
        @compiled
        def bump():
            for k in range(4):
                rows[0][0] += 1
                yield k
        for k in bump():
            old, rows[0] = rows[0], rows[0][:]
    """,
    "a value that is sent": """
        @compiled
        def total():
            so_far = 0
            while True:
                so_far += (yield so_far) or 1
        adder = total()
        seen = [next(adder), next(adder), adder.send(10), next(adder)]
        del adder
    """,
    "a built-in that is hidden meanwhile": """
        @compiled
        def sizes():
            for k in range(4):
                yield abs(-k)
        seen = []
        for each in sizes():
            seen.append(each)
            abs = str
    """,
}


@pytest.fixture
def takeovers(monkeypatch):
    monkeypatch.setattr(resuming, "_MOST_SECONDS_LOST", float("inf"))
    catch_up = resuming.GeneratorRun.catch_up
    with mock.patch.object(resuming.GeneratorRun, "catch_up", autospec=True) as spy:
        spy.side_effect = catch_up
        yield spy


@pytest.mark.parametrize("name", TO_THE_END)
def test_compiled_to_the_end(name, takeovers):
    check(TO_THE_END[name])
    assert not takeovers.called


@pytest.mark.parametrize("name", TAKEN_OVER)
def test_python_takes_over(name, takeovers):
    check(TAKEN_OVER[name], compiles=None)
    assert takeovers.called


MEDDLING = (
    *("pass", "n = 5", "steps = 0.5", "columns.add(5)", "columns.discard(1)", "board[0] = 3"),
    *("found.clear()", "found[0] = True", "each.clear()", "board = board[:]", "del found", "break"),
)


@settings(max_examples=12)
@given(st.lists(st.sampled_from(MEDDLING), min_size=3, max_size=3))
def test_a_consumer_may_change_anything_between_items(changes):
    body = "".join(f"\n            if i == {i}: {change}" for i, change in enumerate(changes))
    loop = (
        "        for i, each in enumerate(place(0)):\n            print(each, steps, len(columns))"
    )
    check(QUEENS + loop + body, compiles=None)


def test_dense_items_are_left_to_python_and_stay_in_order():
    @clew.compiled
    def numbers(low, high):
        if high - low == 1:
            yield low
        else:
            yield from numbers(low, (low + high) // 2)
            yield from numbers((low + high) // 2, high)

    assert list(numbers(0, 20_000)) == list(range(20_000))


@pytest.mark.filterwarnings("ignore::clew.CompileWarning")
@pytest.mark.parametrize("helper", [abs, lambda n: sys.getswitchinterval() and n])
def test_a_deep_generator(helper):
    @clew.compiled
    def bottom(n):
        yield from bottom(helper(n) - 1) if n else "ab"

    limit = sys.getrecursionlimit()
    assert list(bottom(120_000)) == ["a", "b"]
    assert next(bottom(5000)) == "a"
    assert sys.getrecursionlimit() == limit


def test_what_python_could_not_follow_is_explained():
    @clew.compiled
    def members(items):
        yield from set(items)

    assert [each.cause for each in clew.explain(members, [1])] == [
        "it is a generator that loops over a set"
    ]
