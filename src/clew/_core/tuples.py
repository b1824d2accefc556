"""Changed copies of tuples, for move functions. They mean the same compiled or not."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def swap(state: Sequence[Item], i: int, j: int) -> tuple[Item, ...]:
    """Return `state` with items `i` and `j` exchanged.

    >>> swap((1, 2, 3), 0, -1)
    (3, 2, 1)
    """
    items = list(state)
    items[i], items[j] = items[j], items[i]
    return tuple(items)


def replace(state: Sequence[Item], i: int, value: Item) -> tuple[Item, ...]:
    """Return `state` with item `i` set to `value`.

    >>> replace((1, 2, 3), 1, 9)
    (1, 9, 3)
    """
    items = list(state)
    items[i] = value
    return tuple(items)


def reverse(state: Sequence[Item], i: int, j: int) -> tuple[Item, ...]:
    """Return `state` with `state[i:j]` turned round.

    >>> reverse((1, 2, 3, 4), 0, 3)
    (3, 2, 1, 4)
    """
    items = list(state)
    items[i:j] = items[i:j][::-1]
    return tuple(items)
