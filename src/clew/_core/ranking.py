"""Perfect ranking: the arrangements of some symbols, numbered from 0 in alphabetical order.

Symbols are small numbers from 0, and may repeat. The number of arrangements times their length
must fit in a word. `tally` is scratch space with an entry for each symbol.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import inline

Symbols = NDArray[np.int64]


def arrangements(counts: Iterable[int]) -> int:
    """How many arrangements there are of symbols that occur this often.

    >>> arrangements([1, 4, 4, 2])  # MISSISSIPPI
    34650
    """
    total, length = 1, 0
    for count in counts:
        length += count
        total *= math.comb(length, count)
    return total


@inline
def rank(symbols: Symbols, tally: Symbols) -> int:
    """The number of an arrangement."""
    for symbol in range(len(tally)):
        tally[symbol] = 0
    number, tails = 0, 1  # `tails` counts the arrangements of what follows
    for length in range(1, len(symbols) + 1):
        symbol = symbols[unsigned(len(symbols) - length)]
        tally[unsigned(symbol)] += 1
        smaller = 0
        for other in range(len(tally)):
            smaller += tally[unsigned(other)] * (other < symbol)
        before, tails = tails * smaller, tails * length
        copies = tally[unsigned(symbol)]
        if copies > 1:
            before, tails = before // copies, tails // copies
        number += before
    return number


@inline
def unrank(number: int, total: int, counts: Symbols, tally: Symbols, symbols: Symbols) -> None:
    """Write the arrangement with this number, of the `total` that `counts` allow, to `symbols`."""
    for symbol in range(len(tally)):
        tally[symbol] = counts[symbol]
    for place in range(len(symbols)):
        left = len(symbols) - place
        symbol, scaled = 0, number * left  # scaled, so that no trial needs a division
        while scaled >= total * tally[symbol]:
            scaled -= total * tally[symbol]
            symbol += 1
        symbols[place] = symbol
        number, total = scaled // left, total * tally[symbol] // left
        tally[symbol] -= 1
