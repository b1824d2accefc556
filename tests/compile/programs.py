"""Random move functions, as source text. They are well typed, but often overflow or raise."""

import collections
import dataclasses
import enum
import functools
import heapq
import itertools
import math
import random
import re

import numpy as np

import clew

Keys = enum.Flag("Keys", "RED GREEN BLUE")

TABLES = {
    "Keys": Keys,
    "clew": clew,
    "math": math,
    "N": 3,
    "HUGE": 2**62,
    "HALF": 0.5,
    "ROW": (4, -1, 0, 7, 2),
    "RAGGED": [[1], [], [2, 0, -3]],
    "MIXED": [1, 2.5, -3, math.inf],
    "COSTS": {0: 5, 1: -2, 3: 0, 7: 1},
    "CELLS": {(0, 1), (2, 2), (-1, 0)},
    "SMALL": np.array([100, -7, 0, 127], np.int8),
    "WIDE": np.array([[3, 200], [0, 2**40]]),
    "TEXT": "a#bA",
    "LETTERS": np.array([list("a#"), list("bA")]),
    "DOORS": dict(zip(np.array(["a", "ba1", "b"]), (3, -1, 4), strict=True)),
    "FULL": 2**64 - 1,
    "MASKS": (2**63, -(2**90), 5),
    "SMALL_SET": {1, 4},
    "DEFAULTS": collections.defaultdict(lambda: 9, {0: 1, 2: -5}),
    **{
        module.__name__: module
        for module in (collections, dataclasses, functools, heapq, itertools)
    },
}

# A capital in braces stands for an expression: Integer, Boolean, Float, Tuple, List, Generator,
# String, sEt, Mapping, Point, Complex number or Keys. The last six are only in every other program.
# {v} is a new integer variable, which the whole of its template may use.
EXPRESSIONS = {
    "I": """
        ({I} + {I}) ;; ({I} - {I}) ;; ({I} * {I}) ;; ({I} // {D}) ;; ({I} % {D}) ;; (-{I}) ;; (~{I})
        ({I} & {I}) ;; ({I} | {I}) ;; ({I} ^ {I}) ;; ({I} << {I} % 9) ;; ({I} >> {I} % 70)
        ({I} ** ({I} % 4)) ;; abs({I}) ;; min({I}, {I})
        max({I}, {I}, {I}) ;; len({T}) ;; len({L})
        ({I} if {B} else {I}) ;; ({I} or {I}) ;; ({I} and {I})
        ({B} + {I}) ;; int({F}) ;; round({F})
        {T}[{I} % 2] ;; {T}[-1] ;; {L}[0] ;; ROW[{I} % 10 - 5]
        sum({T}) ;; sum({G}) ;; {T}.count({I})
        max({G}, default={I}) ;; min({T} + (9,), key=lambda {v}: {I}) ;; next({G}, {I})
        divmod({I}, {D})[1] ;; COSTS.get({I}, {I}) ;; len(set({G})) ;; int({I}).bit_count()
        math.gcd({I}, {I}) ;; (lambda {v}: {I})(3) ;; helper({I}, {T}) ;; ord(TEXT[{I} % 4])
        SMALL[{I} % 4] ;; WIDE[{I} % 2, {I} % 2] ;; len(range({I} % 9, {I} % 9, {D} % 5 - 2 or 1))
        len(set({T}) & set({L})) ;; len({{{I}: 1, {I}: 2}}) ;; ({T} + (0,)).index(0)
    """,
    "D": "({I} or 1) ;; ({I} or -3) ;; {I}",
    "B": """
        ({I} < {I}) ;; ({I} == {I}) ;; ({I} <= {I} < {I})
        ({I} != {F}) ;; ({F} >= {F}) ;; (not {I})
        ({T} == {T}) ;; ({T} < {T}) ;; ({L} >= {L}) ;; ({I} in {T}) ;; ({I} not in {L}) ;; (not {T})
        ({I} in {{{I}, {I}}}) ;; ({I} not in {{{I}, 2, {B}}})
        ({B} and {B}) ;; ({B} or {B}) ;; ({B} ^ {B}) ;; any({G}) ;; all({G}) ;; ({I} in COSTS)
        (({I}, {I}) in CELLS) ;; ({I} in range(-3, 9, 2)) ;; (({I}, {T}) > ({I}, {T}))
        (set({T}) <= set({T})) ;; (TEXT[{I} % 4] in 'ab')
    """,
    "F": """
        ({I} / {D}) ;; ({F} + {F}) ;; ({F} * {I}) ;; ({I} - {F}) ;; ({F} // 0.3) ;; ({F} % -1.5)
        min({F}, {I}) ;; abs({F}) ;; math.sqrt(abs({I})) ;; MIXED[{I} % 4] ;; ({F} if {B} else {I})
        sum(0.1 * {v} for {v} in {T})
    """,
    "T": """
        ({I}, {I}) ;; ({I},) ;; ({T} + {T}) ;; ({T} + ({I},) + {T}) ;; {T}[{I}:] ;; {T}[:{I}]
        {T}[{I}:{I}] ;; {T}[::-1] ;; {T}[{I}:{I}:{D}] ;; {T}[1:] ;; ({T} * ({I} % 3)) ;; tuple({L})
        tuple({G}) ;; (*{T}, {I}) ;; ({I}, *{L}, *{G}) ;; ({T} if {B} else {T}) ;; ({T} or {T})
        clew.swap({T}, 0, {I} % 2) ;; clew.replace({T}, -1, {I}) ;; clew.reverse({T}, {I}, {I})
        min({T}, {T}) ;; divmod({I}, {D})
    """,
    "L": """
        [{I}, {I}] ;; list({T}) ;; sorted({G}) ;; sorted({T}, key=lambda {v}: {I}, reverse={B})
        [{I} for {v} in {T} if {B}] ;; ({L} + {L}) ;; {L}[{I}:] ;; ([{I}] * ({I} % 4))
        RAGGED[{I} % 3][:] ;; sorted(set({T}) - set({L}) | {{{I}}})
    """,
    "G": """
        ({I} for {v} in {T}) ;; ({I} for {v} in range(N) if {B}) ;; reversed({T}) ;; iter({L})
        ({I} + i for i, {v} in enumerate({T})) ;; ({I} - j for {v}, j in zip({T}, {G}))
        map(abs, {G}) ;; filter(None, {T}) ;; numbers({I}) ;; ({I} for r in RAGGED for {v} in r)
    """,
}
RICHER = {
    "I": """
        len({S}) ;; {S}.find({S}) ;; ord({S}[{I} % 2]) ;; sum({E}) ;; max({E}, default=0) ;; {P}.a
        {M}.get({I}, {I}) ;; {M}[{I} % 3] ;; sum({M}.values()) ;; int({C}.real) ;; DEFAULTS[{I}]
        {K}.value ;; len({K}) ;; sum(each.value ** 2 for each in {K})
        {P}.scaled({I}) ;; depth({I} % 5, {T}) ;; cached({I} % 9, {S}) ;; counter.step({I})
        len(list(itertools.combinations({T}[:5], {I} % 4))) ;; collections.Counter({T})[{I}]
        collections.Counter[int]({T})[{I}] ;; sum(bytes({S}, "ascii")) ;; DOORS.get({S}, {I})
    """,
    "B": """
        ({S} < {S}) ;; ({S} in {S}) ;; ({I} in {E}) ;; ({E} <= {E}) ;; ({P} == {P}) ;; ({P} < {P})
        ({K} in {K}) ;; bool({K}) ;; ({K} is {K})
        ({C} == {C}) ;; ({I} in {M}) ;; ({P} in {{{P}, {P}}}) ;; (({I}, {E}) == (x, members))
    """,
    "T": "tuple(sorted({E})) ;; tuple({M}) ;; tuple(map(ord, {S})) ;; "
    "tuple(walk({I} % 3, {T}[:2]))",
    "S": """
        ({S} + {S}) ;; {S}[{I}:{I}] ;; str({I}) ;; f"{{-x}}:{{word}}"
        {S}.replace({S}, {S}) ;; {S}[::-1]
        {S}.join(map(str, {T})) ;; ({S} if {B} else {S}) ;; {S}.split("a")[-1] ;; min({S}, {S})
        LETTERS[{I} % 2, 1] ;; LETTERS[0, {I} % 2].item() ;; list(DOORS)[{I} % 3]
    """,
    "E": """
        set({G}) ;; frozenset({T}) ;; ({E} | {E}) ;; ({E} - {E}) ;; ({E} & {E}) ;; ({E} ^ {{{I}}})
        {{{I} for {v} in sorted({E})}} ;; set({M}) ;; frozenset[int]({T})
    """,
    "M": "{{{I}: {I}, 1: 2}} ;; {{{v}: {I} for {v} in {T}}} ;; ({M} | {M}) ;; dict(enumerate({G}))",
    "P": "Point({I}, {I}) ;; ({P} + {P}) ;; dataclasses.replace({P}, b={I}) ;; max({P}, {P})",
    "C": "complex({I} % 9, {I} % 9) ;; ({C} * {C}) ;; ({C} - {I} % 9) ;; {C}.conjugate()",
    "K": "Keys({I} % 8) ;; ({K} | {K}) ;; ({K} & {K}) ;; ({K} ^ {K}) ;; (~{K})",
}
RICHER_STATEMENTS = """
    word = {S} ;; members.add({I}) ;; members.discard({I}) ;; members ^= {E} ;; table[{I}] = {I}
    y = table.pop({I}, y) ;; point = {P} ;; heapq.heappush(items, {I}) ;; counter.total += {I}
    x = heapq.heappop(items) ;; assert {B} ;; del table[{I} % 3]
"""
DICT_STATEMENTS = """
    table[{I}] = {I} ;; table.pop({I} % 20, 0) ;; table |= {M} ;; table = {{**given, {I}: {I}}}
    table = dict({M}) ;; table.setdefault({I}, {I}) ;; table.pop(next(iter(table), 0), 0)
"""
DICT_TAIL = """\
    yield 0, state[1], {int(key): int(value) for key, value in table.items()}
    yield 1, state[1], given
"""
HANDLERS = ["except LookupError:", "except (ValueError, ZeroDivisionError):", "except Exception:"]
STATEMENTS = """
    x = {I} ;; y += {I} ;; x, y = {I}, {I} ;; t = {T} ;; t += ({I},) ;; w = {F} ;; items = {L}
    items.append({I}) ;; items[{I} % 2] = {I}
    items[{I}:{I}] = {T} ;; items += {G} ;; alias = items
    alias.append({I}) ;; items.insert({I} % 9 - 4, {I}) ;; items.sort() ;; x, *items = {T}
    x = items.pop() if items else y ;; del items[{I}:{I}:{D}] ;; nested.append(items)
    nested[-1].append({I}) ;; y = len(nested[{I} % len(nested)]) ;; x = next(shared, {I})
    yield {I}, {T} ;; yield {I}, {T} ;; yield from [({I}, t) for {v} in {T}]
"""
BLOCKS = ["if {B}:", "if {B}:", "for {v} in {T}:", "for {v} in range({I} % 4):", "for {v} in {G}:"]
LEAVES = {
    "I": ["x", "x", "y", "y", "N", "0", "1", "2", "-1", "5", "len(t)", "HUGE"],
    "D": ["2", "-1", "3", "N"],
    "B": ["True", "(x > y)", "(x & 1 == 0)"],
    "F": ["w", "HALF", "-2.5"],
    "T": ["t", "t", "t", "ROW", "(x, y)", "(1, 2, 3)"],
    "L": ["items[:]", "[x]"],
    "G": ["iter(t)", "iter(range(y % 4))"],
    "S": ["word", "word", "'a'", "TEXT", "'ba1'"],
    "E": ["members", "SMALL_SET", "{x, y}"],
    "M": ["table", "COSTS"],
    "P": ["point", "ORIGIN"],
    "K": ["Keys.RED", "Keys.BLUE"],
    "C": ["1j", "(2 - 1j)"],
}
LONG_LEAVES = ["FULL", "MASKS[x % 3]", "(1 << y % 70 + 20)", "(x << 60)"]
HEAD = """
def helper(a, row, scale=2):
    for b in row:
        if b > a:
            return b * scale
    return a

def numbers(a):
    yield a
    if a % 2:
        yield from range(3)

@dataclasses.dataclass(frozen=True, order=True)
class Point:
    a: int
    b: int

    def __add__(self, other):
        return Point(self.a + other.b, self.b + other.a)

    def scaled(self, factor):
        return self.b * factor

ORIGIN = Point(0, 1)

class Counter:
    def __init__(self):
        self.total = 0

    def step(self, amount):
        self.total += amount % 5
        return self.total

def depth(n, row):
    return len(row) if n <= 0 else depth(n - 1, row[1:]) + depth(n - 2, row + (n,))

def walk(n, row):
    yield sum(row)
    for i in range(n):
        yield from walk(i, row + (i,))

@functools.cache
def remembered(n, text):
    return len(text) if n < 2 else remembered(n - 1, text[1:]) + remembered(n - 2, text)

def cached(n, text):
    return remembered(int(n), text)

def moves(state):
    x, t = state
    y, w, items, nested, shared = 1, 1.5, [x, 2], [[0]], numbers(x)
    alias = []
"""
RICHER_HEAD = """\
    word, members, table, point, counter = "ab", {x, 2}, {0: x, 2: 1}, Point(x, 2), Counter()
"""
RICHER_TAIL = """\
    yield point.b + counter.total, (*sorted(members), *table, *table.values(), *map(ord, word))
"""
TAIL = "    yield x + y, t + tuple(items) + tuple(alias) + (int(w > 1), sum(map(len, nested)))\n"


class Writer:
    def __init__(self, seed):
        self.dice, self.variables = random.Random(seed), 0
        self.integers = LONG_LEAVES if seed % 4 == 3 else []
        self.is_rich = seed % 4 in (1, 2)

    def pick(self, templates):
        return self.dice.choice([each.strip() for each in re.split(r";;|\n", templates.strip())])

    def fill(self, template, depth, names):
        """Also returns the names that the template's body may use."""
        self.variables += 1
        variable = f"v{self.variables}"
        inner = [*names, variable] if "{v}" in template else names
        binder = template.find("{v}")

        def expand(match):
            if match[1] == "v":
                return variable
            # An iterable is evaluated outside the scope of its own loop's variable.
            is_bound = match[1] in "IB" and "range({I}" not in template and binder >= 0
            return self.expression(match[1], depth - 1, inner if is_bound else names)

        return re.sub(r"\{(\w)\}", expand, template).replace("{{", "{").replace("}}", "}"), inner

    def expression(self, kind, depth, names):
        if depth <= 0 or self.dice.random() < 0.3:
            return self.dice.choice(
                LEAVES[kind] + (3 * names + self.integers if kind == "I" else [])
            )
        is_rich = kind not in EXPRESSIONS or (
            self.is_rich and kind in RICHER and self.dice.random() < 0.4
        )
        return self.fill(self.pick((RICHER if is_rich else EXPRESSIONS)[kind]), depth, names)[0]

    def block(self, indent, names, in_loop=False):
        margin, lines = "    " * indent, []
        for _ in range(self.dice.randint(1, 5 - indent)):
            if indent < 3 and self.is_rich and self.dice.random() < 0.15:
                lines += [margin + "try:", *self.block(indent + 1, names, in_loop)]
                lines += [
                    margin + self.dice.choice(HANDLERS),
                    *self.block(indent + 1, names, in_loop),
                ]
            elif indent < 3 and self.dice.random() < 0.3:
                head, inner = self.fill(self.dice.choice(BLOCKS), 2, names)
                lines += [
                    margin + head,
                    *self.block(indent + 1, inner, in_loop or "for" in head[:3]),
                ]
                if self.dice.random() < 0.3:
                    lines += [margin + "else:", *self.block(indent + 1, names, in_loop)]
            else:
                is_rich = self.is_rich and self.dice.random() < 0.4
                statement = self.pick(RICHER_STATEMENTS if is_rich else STATEMENTS)
                lines.append(margin + self.fill(statement, 3, names)[0])
        if in_loop and self.dice.random() < 0.2:
            lines.append(margin + self.dice.choice(["break", "continue"]))
        return lines


def random_moves(seed):
    """A move function over states like (3, (1, 2)), and its source."""
    writer = Writer(seed)
    body = "\n".join(writer.block(1, [])) + "\n"
    source = HEAD + (RICHER_HEAD + body + RICHER_TAIL if writer.is_rich else body) + TAIL
    return _defined(source, seed), source


def random_dict_moves(seed):
    """A move function over states like (3, (1, 2), {4: 5}), and its source."""
    writer = Writer(seed)
    writer.is_rich, writer.integers = True, []
    body = "\n".join(writer.block(1, []))
    for _ in range(3):
        body += "\n    " + writer.fill(writer.pick(DICT_STATEMENTS), 2, [])[0]
    head = (HEAD + RICHER_HEAD).replace("x, t = state", "x, t, given = state")
    source = f"{head}    table = dict(given)\n{re.sub('yield .*', 'pass', body)}\n{DICT_TAIL}"
    return _defined(source, seed), source


def _defined(source, seed):
    namespace = {**TABLES, "__name__": __name__, "DEFAULTS": TABLES["DEFAULTS"].copy()}
    exec(compile(source, f"<program {seed}>", "exec"), namespace)
    return namespace["moves"]
