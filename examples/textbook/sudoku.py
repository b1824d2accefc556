"""Solve sudokus, by backtracking on the cell with the fewest candidates."""

import sys

import clew

UNITS = [(i // 9, 9 + i % 9, 18 + i // 27 * 3 + i % 9 // 3) for i in range(81)]

tokens = iter(sys.stdin.read().split())


def toggle(cell, digit):
    for unit in UNITS[cell]:
        taken[unit] ^= 1 << digit


def complete():
    best, options = -1, 1023
    for cell in range(81):
        if grid[cell] == 0:
            row, column, box = UNITS[cell]
            free = 1022 & ~(taken[row] | taken[column] | taken[box])
            if free.bit_count() < options.bit_count():
                best, options = cell, free
    if best < 0:
        return True
    for digit in range(1, 10):
        if options >> digit & 1:
            grid[best] = digit
            toggle(best, digit)
            if complete():
                return True
            toggle(best, digit)
    grid[best] = 0
    return False


@clew.compiled
def solve():
    for cell, digit in enumerate(grid):
        if digit:
            toggle(cell, digit)
    complete()


while (puzzle := next(tokens)) != "end":
    grid = [int(cell) for cell in puzzle.replace(".", "0")]
    taken = [0] * 27
    solve()
    print(*grid, sep="")
