"""How large states are, and so whether rows of machine words are a wasteful way to hold them."""

import gc
from collections.abc import Iterable, Sequence

from clew._core.problem import State

_FREE_WORDS, _WORDS_PER_ITEM = 128, 16
_DEEPEST_ITEMS, _SAMPLED = 6, 32

PADDING = "a few long states would make every compiled state as long"


def may_be_padded(width: int) -> bool:
    """Whether rows of so many words are long enough to be worth a look."""
    return width > _FREE_WORDS


def is_mostly_padding(width: int, samples: Iterable[Sequence[State]]) -> bool:
    """Whether rows of so many words are far longer than the states of each sample need."""
    spare = width - _FREE_WORDS
    return spare > 0 and spare > _WORDS_PER_ITEM * max(map(mean_items, samples))


def spread(count: int) -> slice:
    """A few places, evenly spaced among so many."""
    return slice(0, count, 1 + count // _SAMPLED)


def mean_items(states: Sequence[State]) -> float:
    """How many numbers, characters and other parts a state has, on average."""
    items, parts = 0, states
    for _ in range(_DEEPEST_ITEMS):
        items += len(parts) + sum(len(part) for part in parts if isinstance(part, str | bytes))
        parts = [part for part in gc.get_referents(*parts) if not isinstance(part, type)]
    return items / max(1, len(states))
