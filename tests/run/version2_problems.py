"""The problems of the checkpoints in `version2`, which release 0.3.0 saved midway.

Between them they have every layout that version 2 added. Never edit the functions and values here:
their code is fingerprinted.
"""

import dataclasses
import enum

from clew import backtrack, search

ITEMS = tuple((17 + 31 * n % 53, 20 + 47 * n % 71) for n in range(40))


class Turn(enum.Enum):
    LEFT, RIGHT = 1, 2


@dataclasses.dataclass(frozen=True)
class Walker:
    at: complex
    heading: complex
    turn: Turn
    steps: int


def walk(walker):
    if walker.steps < 17:
        for turn in Turn:
            heading = walker.heading * (1j if turn is Turn.LEFT else -1j)
            yield Walker(walker.at + heading, heading, turn, walker.steps + 1)


def pack(state):
    index, room, value = state
    if index < len(ITEMS):
        weight, worth = ITEMS[index]
        if weight <= room:
            yield index + 1, room - weight, value + worth
        yield index + 1, room, value


def pour(cups):
    return [(*cups[:i], cups[i] + 1, *cups[i + 1 :]) for i in range(4) if cups[i] < 20]


def spell(state):
    word, used, last, share, mask = state  # noqa: RUF059
    for digit in range(7):
        if digit not in used:
            yield word + "abcdefg"[digit], used | {digit}, digit, share / 2, mask ^ 1 << 70 + digit


WALKER = Walker(0j, 1 + 0j, Turn.LEFT, 0)
CALLS = {
    "objects": lambda **how: backtrack.count(WALKER, walk, lambda it: it.at == 1j, **how),
    "dominance": lambda **how: backtrack.maximize(
        (0, 400, 0), pack, cost=lambda state: state[2], dominance=lambda state: state[:2], **how
    ),
    "walkers": lambda **how: search.explore(WALKER, walk, **how).sizes,
    "key": lambda **how: search.explore((0, 0, 0, 0), pour, key=sorted, **how).sizes,
    "shapes": lambda **how: search.explore(("", frozenset(), None, 1.0, 0), spell, **how).sizes,
}
