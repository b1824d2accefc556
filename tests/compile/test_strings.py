"""Strings and bytes agree with Python, on random arguments."""

import itertools
import math
import os
import random

import numpy as np
import pytest

import clew
from clew._compile.status import DEOPT
from tests.compile.stepping import check, successors

RUNS = int(os.environ.get("CLEW_RANDOM_PROGRAMS", 40)) * 10
NAMES = {
    "itertools": itertools,
    "TABLE": str.maketrans({"a": "bb", "b": None, "1": 65}),
    "DATA": b"ab 1",
}
GROUPS = {
    "searching": """
        s.find(t), s.rfind(t), s.count(t), t in s, s.find(t, i), s.find(t, i, j), s.rfind(t, i, j)
        s.count(t, i, j), s.startswith(t), s.endswith(t), s.startswith((t, 'a'))
        s.startswith(t, i)
        s.count('a'), s.find('ab'), s < t, s == t, max(s, t), s.endswith(('b', '')), 'a' in s
        s.index(t) ;; s.rindex('a') ;; s.index('b', i) ;; s[i] ;; int(s)
    """,
    "changing": """
        s.replace(t, 'xy'), s.replace('a', t), s.replace('a', 'b'), s.replace(t, '', i)
        s[i:j], s[::-1]
        s.translate(TABLE), s.translate(str.maketrans('ab', 'ba', '1')), s.upper(), s.swapcase()
        s.capitalize(), s.zfill(i), s.ljust(i, '.'), s.rjust(j), s * i, s[:i] + '_' + s[i + 1 :] + t
        s.removeprefix(t), s.removesuffix(t), t.join(s), ''.join(sorted(s)), s.lower(), list(s)
    """,
    "splitting": """
        s.split(), s.split(None, i), s.split('a'), s.split('ab', j), s.strip()
        s.strip(t), s.lstrip()
        s.rstrip('a '), s.partition('a'), s.rpartition('ab'), s.replace('1', '\\n').splitlines()
        s.isalpha(), s.isdigit(), s.isalnum(), s.isspace(), s.isupper(), s.islower()
        [(key, len(list(group))) for key, group in itertools.groupby(s)]
    """,
    "formatting": """
        f'{s}{i}:{t!r}', f'{i:03d} {j:4} {abs(i):b} {s:>5} {t:.<4} {i * 99:x}'
        f'{(i, s)}{None}{i > j}'
        '%d %s%% %3d %-3s|%03d' % (i, s, j, t, i), '{} {!r} {:2}'.format(s, t, i)
        '{1}{0}'.format(i, s)
        str([i, (j,), ()]), bin(i), hex(j * 50), oct(i), bin(i).count('1')
        int(bin(abs(i))[2:], 2)
    """,
    "bytes": """
        list(s.encode() + DATA[i:] + b'x'), s.encode() < DATA, s.encode()[::-1].decode()
        97 in DATA[j:], list(bytes(s, 'utf-8')), t.encode('ascii').decode(encoding='utf8')
        list(bytes([abs(i), 200]) * j), DATA.find(t.encode()), s.encode().count(97)
        list(bytearray(DATA)[i:])
    """,
    "combinatorics": """
        list(itertools.combinations(s, abs(i))), list(itertools.permutations(t + 'x', abs(j)))
        list(itertools.combinations_with_replacement(t, abs(i))), list(itertools.permutations(t))
        list(itertools.product(t, repeat=abs(i) % 4)), list(itertools.product(*s.split('a')))
        list(itertools.zip_longest(s, t, fillvalue='-'))
        list(itertools.islice(s, 1, 9, abs(i) + 1))
        list(itertools.takewhile(str.isalpha, s)), list(itertools.dropwhile(str.isalpha, s))
        list(itertools.islice(itertools.cycle(t), 5)), list(itertools.chain(*s.split()))
    """,
}
TEMPLATE = """
    try:
        yield repr(({expression})), '', 0, 0
    except (ValueError, IndexError):
        yield 'raised', '', 0, 0
"""


@pytest.mark.parametrize("group", GROUPS)
def test_each_method_gives_what_python_gives(group):
    lines = GROUPS[group].strip().replace(";;", "\n").splitlines()
    body = "".join(TEMPLATE.format(expression=line.strip()) for line in lines)
    names = dict(NAMES)
    exec(f"def moves(state):\n    s, t, i, j = state{body}", names)
    dice = random.Random(group)

    def text(longest):
        return "".join(dice.choices("aaabbB1- ", k=dice.randint(0, longest)))

    states = [
        (
            text(4 if group == "combinatorics" else 7),
            text(2),
            dice.randint(-4, 4),
            dice.randint(-4, 4),
        )
        for _ in range(RUNS)
    ]
    # The longest result sets the width of the rows, so that they need not be widened many times.
    expected = [list(names["moves"](state)) for state in states]
    longest = max((child for children in expected for child in children), key=lambda c: len(c[0]))
    found = successors(names["moves"], states, like=[longest])
    for state, ours, pythons in zip(states, found, expected, strict=True):
        assert ours == pythons or (ours == DEOPT and group == "searching" and " " in state[0]), (
            state
        )


def test_case_beyond_ascii_is_left_to_python():
    assert successors(lambda s: [s.upper()], ["ab", "éß"]) == [["AB"], DEOPT]


def test_a_label_that_is_looked_into_is_built():
    def moves(x):
        label = f"step {x}"
        labels = [label, f"{x}"]
        return [len(label), int(labels[x % 2] == "step 12"), int(isinstance(label, str))]

    check(moves, [5, 12])


def test_distances_between_floats_are_rounded_as_python_rounds_them():
    dice = random.Random(0)
    points = [
        (dice.uniform(-9, 9) * 10 ** dice.randint(-3, 3), dice.uniform(-9, 9)) for _ in range(RUNS)
    ]
    check(
        lambda p: [
            (math.hypot(*p), math.dist(p, (1, 0.5))),
            (abs(complex(*p)), math.hypot(3, int(p[0]))),
        ],
        points,
    )


def test_a_search_goes_on_compiled_once_its_states_hold_numpys_strings():
    letters = np.array(list("abcdefghijkl"))
    weights = {letter: i % 3 + 1 for i, letter in enumerate(letters)}

    def moves(state):
        last, taken = state
        return [(each, taken | {each}) for each in weights if weights[each] != weights[last]]

    start, stats = ("a", frozenset("a")), clew.Stats()
    found = clew.search.explore(start, moves, stats=stats)
    assert stats.compiled
    assert found.sizes == clew.search.explore(start, moves, compile=False).sizes
