"""Count the black tiles that can be reached, by depth-first flood fill."""

import sys

import clew

SIDES = [(1, 0), (0, -1), (0, 1), (-1, 0)]

tokens = iter(sys.stdin.read().split())


@clew.compiled
def count_from(row, column):
    floor[row][column] = "#"
    count = 1
    for dr, dc in SIDES:
        r, c = row + dr, column + dc
        if 0 <= r < height and 0 <= c < width and floor[r][c] == ".":
            count += count_from(r, c)
    return count


while width := int(next(tokens)):
    height = int(next(tokens))
    rows = [next(tokens) for _ in range(height)]
    floor = [list(row) for row in rows]
    print(count_from(*divmod("".join(rows).index("@"), width)))
