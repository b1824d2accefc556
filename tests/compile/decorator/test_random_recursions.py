"""Random recursive programs that change their surroundings, against the undecorated function."""

import random
import re

import pytest

from clew._compile.decorator import resuming
from tests.compile.decorator.comparing import check

OUTSIDE = """
class Holder:
    def __init__(self):
        self.number, self.items = 1, [4]
holder, total, latest = Holder(), 0, None
row = list(range({size}))
grid = [row, [5, 6], {third}]
members, table, queue = set(row), {{k: -k for k in row}}, deque([1, 2])
groups, array, marks, records = defaultdict(list), np.arange(6), bytearray(5), []
"""
LISTS = [
    "row",
    "given",
    "grid[0]",
    "grid[{n} % len(grid)]",
    "holder.items",
    "groups[{n} % 3]",
    "own",
]
NUMBERS = [
    *("depth", "x", "total % 7", "holder.number % 5", "len({l})", "sum({l}) % 9", "len(members)"),
    *("table.get({n}, 2)", "int({n} in members)", "int(array[{n} % 6])", "marks[{n} % 5]"),
    *("len(queue)", "({n} + {n})", "({n} * 3 - 1)", "int({l} is {l})", "int({l} == {l})"),
]
STATEMENTS = [
    *("total += {n}", "holder.number = {n}", "latest = ({n}, str({n}))", "latest = {l}", "x = {n}"),
    *("{l}.append({n})", "{l}.extend([{n}, 1])", "{l}.reverse()", "{l}.sort()", "{l}[:1] = [{n}]"),
    *("members.add({n})", "members.discard({n})", "table[{n}] = {n}", "table.pop({n}, 0)"),
    *("queue.appendleft({n})", "queue.append({n})", "queue and queue.popleft()"),
    *("grid.append({l})", "grid[1] = {l}", "holder.items = {l}", "own = {l}[:2] + [{n}]"),
    *("array[{n} % 6] = {n} % 100", "marks[{n} % 5] = {n} % 256", "print({n}, {l}[:3])"),
    *("records.append((tuple({l}[-2:]), {l}))", "x += walk(depth - 1, {l}, {n} % 50)"),
    *("x += walk(depth - 1, {l}, {n} % 50)", "if {n} % 2: return {n}"),
]
RAISING = ["{l}.pop()", "x //= {n} % 4", "members.remove({n})"]


def filled(template, rng, depth=0):
    while "{l}" in template or "{n}" in template:
        template = template.replace("{l}", rng.choice(LISTS), 1)
        number = rng.choice(NUMBERS) if depth < 4 else str(rng.randrange(20))
        template, depth = template.replace("{n}", number, 1), depth + 1
    return template


def program(seed):
    rng = random.Random(seed)
    templates = rng.choices(STATEMENTS, k=6) + rng.sample(RAISING, seed % 4 == 0)
    templates.insert(rng.randrange(6), "x += walk(depth - 1, {l}, x % 50)")
    body = "".join(f"    {filled(template, rng)}\n" for template in templates)
    outside = OUTSIDE.format(size=rng.choice([1, 12, 13, 40]), third=rng.choice(["row", "[]"]))
    return f"""{outside}
@compiled
def walk(depth, given, x):
    global total, latest
    own = [x]
    if depth <= 0:
        return x
{body}    return x % 1000
results = walk(3, {rng.choice(["row", "[7]", "holder.items"])}, 1), walk(2, grid[1], 2)
"""


def generator_program(seed):
    """The consumer looks at the outside after each item, and sometimes changes it."""
    rng = random.Random(seed)
    usable = [each for each in STATEMENTS if not re.search("array|= {l}|append.*{l}", each)]
    templates = [
        *rng.choices(usable, k=4),
        "yield {n}, {l}[:2]",
        "x += walk(depth - 1, row, x % 9)",
    ]
    rng.shuffle(templates)
    body = "".join(f"    {filled(template, rng)}\n" for template in templates)
    body = body.replace("+= walk(", "+= yield from walk(").replace("array[", "(3, 1, 4, 1, 5, 9)[")
    body = body.replace("groups[", "grid[")
    meddling = rng.choice(["pass", "pass", "row.append(3)", "total = 4", "table[0] = 9"])
    consumer = rng.choice(["", "@compiled"])
    return f"""{OUTSIDE.format(size=rng.choice([1, 13]), third="[2]")}
@compiled
def walk(depth, given, x):
    global total, latest
    own = [x]
    if depth <= 0:
        return x
{body}    return x % 1000
{consumer}
def consume():
    global total
    for i, item in enumerate(walk(4, row, 1)):
        print(item, total, len(members), len(queue), row[-3:], holder.number, len(table))
        if i == 2:
            {meddling}
consume()
"""


def test_random_generators_do_what_python_does(monkeypatch):
    monkeypatch.setattr(resuming, "_MOST_SECONDS_LOST", float("inf"))
    assert sum(check(generator_program(seed), compiles=None) for seed in range(6)) >= 4


@pytest.mark.parametrize("first", range(0, 16, 8))
def test_random_programs_leave_what_python_leaves(first):
    ran_compiled = [check(program(seed), compiles=None) for seed in range(first, first + 8)]
    assert sum(ran_compiled) >= 5


@pytest.mark.parametrize(
    ("start", "results"),
    [
        ("[1]", ["given", "[*given, n]", "given[1:] or given", "(given.append(n), given)[1]"]),
        ("'ab'", ["given", "given + str(n)", "given[1:] or 'c'", "(given + 'xy')[n % 3 :]"]),
        (
            "{1: (2,)}",
            ["given", "{n: given[max(given)] + (n,)}", "given.update({n: (n,)}) or given"],
        ),
    ],
)
def test_results_outlast_the_memory_that_calls_hand_back(start, results):
    """Each call overwrites what earlier ones freed, and returns an old value or a new one."""
    cases = " else ".join(f"({each}) if n % 5 == {i}" for i, each in enumerate(results))
    check(f"""
        @compiled
        def walk(given, depth, n):
            scratch = [str(n) * k for k in range(9)]
            if depth == 0:
                return {cases} else given
            first = walk(given, depth - 1, 3 * n % 17)
            second = walk(first, depth - 1, (n + len(scratch[n % 9])) % 19)
            print(len(first), len(second), sorted(second)[-2:])
            return second if n % 3 else first
        result = walk({start}, 7, 1)
    """)
