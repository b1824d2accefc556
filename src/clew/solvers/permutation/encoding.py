"""States packed into words, and moves as a few masks and rotations of those words."""

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.hash_table import Words
from clew._core.jit import kernel


class Encoding:
    """Gives each of `length` places the bits that `symbols` different symbols need."""

    def __init__(self, length: int, symbols: int) -> None:
        self._symbol_bits = max(1, (symbols - 1).bit_length())
        self._word_of, field = np.divmod(np.arange(length, dtype=np.int64), 64 // self._symbol_bits)
        self._shift_of = field * self._symbol_bits
        self.bits = length * self._symbol_bits
        self.words = int(self._word_of[-1]) + 1

    def pack(self, state: Words) -> Words:
        """A state as a single row of words."""
        row = np.zeros(self.words, np.int64)
        np.bitwise_or.at(row, self._word_of, state << self._shift_of)
        return row[None]

    def unpack(self, rows: Words) -> Words:
        states: Words = rows[:, self._word_of] >> self._shift_of & (1 << self._symbol_bits) - 1
        return states

    def transfers(self, moves: Words) -> Words:
        """Rows of (word of the successors, word of the state, rotation, mask).

        Symbols that travel the same distance between the same two words share a row.
        """
        targets = np.arange(len(moves))[:, None] * self.words + self._word_of
        turns = (self._shift_of - self._shift_of[moves]) % 64
        routes = (targets * self.words + self._word_of[moves]) * 64 + turns
        routes, group = np.unique(routes.ravel(), return_inverse=True)
        masks = np.zeros(len(routes), np.int64)
        fields = np.int64((1 << self._symbol_bits) - 1) << self._shift_of[moves]
        np.bitwise_or.at(masks, group, fields.ravel())
        return np.column_stack((*np.divmod(routes // 64, self.words), routes % 64, masks))


def successors(states: Words, transfers: Words, moves: int) -> Words:
    """Each state under each move, with one state's successors together."""
    count, words = states.shape
    out = np.zeros((moves * words, count), np.int64)
    _transfer(np.ascontiguousarray(states.T), transfers, out)
    return np.ascontiguousarray(out.T).reshape(count * moves, words)


@kernel
def _transfer(states: Words, transfers: Words, out: Words) -> None:
    """States are columns here, so that each transfer is one loop of vector instructions."""
    for row in range(len(transfers)):
        target, source = out[transfers[row, 0]], states[transfers[row, 1]]
        left, right = unsigned(transfers[row, 2]), unsigned(-transfers[row, 2] & 63)
        mask = transfers[row, 3]
        for state in range(len(source)):
            bits = unsigned(source[unsigned(state)] & mask)
            target[unsigned(state)] |= signed(bits << left | bits >> right)
