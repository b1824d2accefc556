"""Reach a target board in the fewest moves, by breadth-first search."""

import sys
from collections import deque

import clew

tokens = iter(sys.stdin.read().split())


def moves(s):
    yield "A", s[::-1]
    yield "B", s[3] + s[:3] + s[5:] + s[4]
    yield "C", s[0] + s[6] + s[1] + s[3] + s[4] + s[2] + s[5] + s[7]


@clew.compiled
def shortest(start, goal):
    before = {start: (start, "-")}
    queue = deque([start])
    while goal not in before:
        board = queue.popleft()
        for letter, after in moves(board):
            if after not in before:
                before[after] = board, letter
                queue.append(after)
    letters = []
    while goal != start:
        goal, letter = before[goal]
        letters.append(letter)
    return "".join(reversed(letters))


route = shortest("12345678", "".join(tokens))
print(len(route))
if route:
    print(route)
