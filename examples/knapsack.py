"""The 0-1 knapsack by branch and bound: the most value that fits in the bag."""

import clew
from clew import backtrack

CAPACITY = 300
ITEMS = [(17 + 31 * n % 53, 20 + 47 * n % 71) for n in range(30)]  # weight, value
ITEMS.sort(key=lambda item: item[1] / item[0], reverse=True)


def moves(state):
    """Take the next item if it fits, or leave it."""
    index, room, value = state
    if index < len(ITEMS):
        weight, worth = ITEMS[index]
        if weight <= room:
            yield index + 1, room - weight, value + worth
        yield index + 1, room, value


def at_most(state):
    """No packing beats one that may take part of an item."""
    index, room, value = state
    for weight, worth in ITEMS[index:]:
        if weight > room:
            return value + worth * room // weight
        room, value = room - weight, value + worth
    return value


stats = clew.Stats()
best = backtrack.maximize((0, CAPACITY, 0), moves, cost=lambda s: s[2], bound=at_most, stats=stats)
print(f"value {best.cost}, weight {CAPACITY - best.state[1]}")
print(f"{stats.visited} states visited, {stats.cuts['bound']} branches cut by the bound")
