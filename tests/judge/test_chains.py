"""`word-chain`, and the assignments that bound it."""

import random
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from clew import judge
from clew.judge.hungarian import best_assignment


def test_no_assignment_is_better():
    rng = np.random.default_rng(0)
    for n in [*range(1, 7)] * 20:
        gains = rng.integers(-3, rng.choice([2, 50]), (n, n))
        rows = best_assignment(gains)
        assert sorted(rows) == [*range(n)]
        totals = gains[[*permutations(range(n))], range(n)].sum(axis=1)
        assert gains[rows, range(n)].sum() == totals.max()


def word_by_word(words):
    @cache
    def after(last, uses):
        best = 0
        for i, word in enumerate(words):
            shared = [k for k in range(1, min(len(last), len(word))) if last[-k:] == word[:k]]
            if shared and uses.count(i) < 2:
                best = max(best, len(word) - shared[0] + after(word, tuple(sorted((*uses, i)))))
        return best

    starts = [(i, word) for i, word in enumerate(words) if word[0] == words[0][0]]
    return max(len(word) + after(word, (i,)) for i, word in starts)


def solve(words):
    return int(judge.solve("word-chain", f"{len(words)} {' '.join(words)} {words[0][0]}"))


@pytest.mark.parametrize(("count", "letters"), [(6, "ab"), (8, "abcd"), (12, "abcdefgh")])
def test_agrees_with_adding_a_word_at_a_time(count, letters):
    source = random.Random(count)
    for _ in range(60):
        words = ["".join(source.choices(letters, k=source.randint(1, 6))) for _ in range(count)]
        assert solve(words) == word_by_word(words), words


def test_twenty_words_in_two_tangles_with_no_way_back():
    ends = ["aa", "ab", "ba", "bb"] * 2 + ["bc", "bc"] + ["cc", "cd", "dc", "dd"] * 2 + ["ee"] * 2
    words = [first + "x" * 18 + last for first, last in ends]
    # All of the first tangle but one way back from b to a, one crossing, and all of the second.
    assert solve(words) == 1 + 19 * (15 + 1 + 16)
