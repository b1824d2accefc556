"""A problem whose states hold a string, a frozenset, an enum and a data class."""

from dataclasses import dataclass, replace
from enum import Enum


class Hand(Enum):
    LEFT, RIGHT = 1, 2


@dataclass(frozen=True)
class Juggler:
    word: str
    held: frozenset
    hand: Hand


START = Juggler("abcde", frozenset(), Hand.LEFT)
TOTAL = 120 * 32 * 2


def juggle(state):
    word = state.word
    yield replace(state, word=word[1:] + word[0])
    yield replace(state, word=word[1] + word[0] + word[2:])
    yield replace(state, held=state.held | {word[0]})
    yield replace(state, hand=Hand.RIGHT if state.hand is Hand.LEFT else Hand.LEFT)
