"""Build the longest chain of overlapping words, by backtracking."""

import sys

import clew

tokens = iter(sys.stdin.read().split())
n = int(next(tokens))
words = [next(tokens) for _ in range(n)]
letter = next(tokens)
used = [0] * n
best = 0


def added(first, second):
    """How many letters the second word adds to the first, or 0 if it cannot follow."""
    for k in range(1, min(len(first), len(second))):
        if first.endswith(second[:k]):
            return len(second) - k
    return 0


def extend(gain, last, length):
    global best
    best = max(best, length)
    used[last] += 1
    for i in range(n):
        if gain[last][i] and used[i] < 2:
            extend(gain, i, length + gain[last][i])
    used[last] -= 1


@clew.compiled
def search():
    gain = [[added(first, second) for second in words] for first in words]
    for i, word in enumerate(words):
        if word[0] == letter:
            extend(gain, i, len(word))


search()
print(best)
