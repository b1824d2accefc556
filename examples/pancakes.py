"""How many flips does the worst stack of nine pancakes need? Explore them all.

Output:
5804 of 362880 stacks need 10 flips
for example (1, 2, 5, 8, 3, 6, 9, 4, 7)
"""

from collections.abc import Iterator

import clew
from clew import search

Stack = tuple[int, ...]


def flips(stack: Stack) -> Iterator[Stack]:
    for count in range(2, len(stack) + 1):
        yield clew.reverse(stack, 0, count)


stacks = search.explore(tuple(range(1, 10)), flips)
worst = len(stacks.sizes) - 1
print(f"{stacks.sizes[worst]} of {stacks.total} stacks need {worst} flips")
print("for example", min(stacks.layer(worst)))
