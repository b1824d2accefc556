"""Find the least length of the sticks that were cut up, by backtracking with pruning."""

import sys

import clew

tokens = iter(sys.stdin.read().split())


def build(left, length, room, first):
    if room == 0:
        return left == 1 or build(left - 1, length, length, 0)
    failed = 0
    for i in range(first, n):
        if used[i] or pieces[i] > room or pieces[i] == failed:
            continue
        used[i] = True
        if build(left, length, room - pieces[i], i + 1):
            return True
        used[i], failed = False, pieces[i]
        if room == length or room == pieces[i]:
            break
    return False


@clew.compiled
def least_length():
    total, length = sum(pieces), pieces[0]
    while total % length or not build(total // length, length, length, 0):
        length += 1
    return length


while n := int(next(tokens)):
    pieces = sorted((int(next(tokens)) for _ in range(n)), reverse=True)
    used = [False] * n
    print(least_length())
