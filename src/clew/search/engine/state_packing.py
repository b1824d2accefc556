"""Packs rows of integers, one word each, into as few words as their values allow.

A layout gives each field an offset and a number of bits. It is a guess from the values seen so
far: packing reports a row that does not fit, and the search then moves to a wider layout.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

from clew._core.bits import signed, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._core.state_table import aligned_slots

#: Fields are handled this many at once, so a buffer of rows needs as many spare words at its end.
LANES = 8
# A group of up to LANES neighbouring fields of one packed word is described by these entries.
_FIELD, _WORD, _ENDS_WORD, _LOWS, _MASKS, _SHIFTS, _EXCESS, _GROUP = 0, 1, 2, 8, 16, 24, 32, 40
_LEAST, _MOST = -(1 << 63), (1 << 63) - 1
_LONG_ROW = 256


class Layout:
    """Where each field lies in a packed state, given the bounds of each field's values.

    The first `key_width` fields tell states apart, and have the first `key_words` to themselves.
    """

    def __init__(self, bounds: Words, key_width: int) -> None:
        lows, highs = bounds.reshape(2, -1).tolist()
        self.width, self.key_width = len(lows), key_width

        def word_count(bits: Sequence[int]) -> int:
            return len(_fields_by_word(bits, key_width))

        needs = [_bits(low, high) for low, high in zip(lows, highs, strict=True)]
        self.words = word_count(needs)
        # Fields tend to be alike, as in a permutation, so let each take any value if it can.
        alike = [_bits(min(lows), max(highs))] * self.width
        if word_count(alike) == self.words:
            needs, lows, highs = alike, [min(lows)] * self.width, [max(highs)] * self.width
        if self.width <= _LONG_ROW:  # spare bits go to the narrowest fields first
            floor = bisect_right(
                range(1, 65), self.words, key=lambda low: word_count([max(n, low) for n in needs])
            )
            needs = [max(need, floor) for need in needs]
        groups, words = [], _fields_by_word(needs, key_width)
        self.key_words = 1 + sum(fields.start < key_width for fields in words[1:])
        for word, fields in enumerate(words):
            spare, odd = divmod(64 - sum(needs[field] for field in fields), len(fields))
            shift = 0
            for place, field in enumerate(fields):
                lane = place % LANES
                if lane == 0:
                    groups.append(
                        [field, word, int(place + LANES >= len(fields))] + [0] * (_GROUP - 3)
                    )
                bits = needs[field] + spare + (place >= len(fields) - odd)
                mask = -1 if bits == 64 else (1 << bits) - 1
                offset = _offset(lows[field], highs[field], bits)
                groups[-1][_LOWS + lane :: LANES] = offset, mask, shift, ~mask
                shift += bits
        self.groups = aligned_slots(len(groups) * _GROUP)
        self.groups[:] = np.array(groups, np.int64).ravel()

    def pack(self, rows: Words, nodes: Words) -> None:
        """Pack each row, which must fit, at the start of a row of `nodes`."""
        padded = np.concatenate([rows.ravel(), np.zeros(LANES, np.int64)])
        _convert(True, self.groups, padded, self.width, nodes)

    def unpack(self, nodes: Words) -> Words:
        """Return the row of each node."""
        padded = np.empty(len(nodes) * self.width + LANES, np.int64)
        _convert(False, self.groups, padded, self.width, nodes)
        return padded[:-LANES].reshape(-1, self.width)

    def repack(self, old: "Layout", old_nodes: Words, nodes: Words) -> None:
        """Like `pack`, for states that another layout has packed."""
        _repack(old.groups, old_nodes, np.empty(self.width + LANES, np.int64), self.groups, nodes)

    def bounds(self, nodes: Words) -> Words:
        """What `bounds_of` gives for the rows of some nodes."""
        ends = np.empty((2, self.width + LANES), np.int64)
        _find_bounds(self.groups, nodes, *ends)
        return ends[:, : self.width].ravel()


def bounds_of(rows: Words) -> Words:
    """The least value of each field, and then the greatest of each."""
    if not len(rows):
        return np.repeat([_MOST, _LEAST], rows.shape[1])
    return np.concatenate([rows.min(axis=0), rows.max(axis=0)], dtype=np.int64)


def joint_bounds(bounds: Sequence[Words]) -> Words:
    """The bounds that take in all of these."""
    ends = np.array(bounds).reshape(len(bounds), 2, -1)
    return np.concatenate([ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)])


def spread_to_similar(held: Words, offered: Words, widenings: int) -> Words:
    """The joint bounds, for the widening with this number.

    The fields of a long row may outgrow their bits one by one, and each time all is packed again.
    So after a few times, what one field gains is given to all that had as many bits as it had.
    """
    bounds = joint_bounds([held, offered])
    if widenings <= 2 + _LONG_ROW // (1 + len(held) // 2):
        return bounds
    ends, has_grown = bounds.reshape(2, -1), (bounds != held).reshape(2, -1).any(axis=0)
    bits = np.array(list(map(_bits, *held.reshape(2, -1).tolist())))
    for size in set(bits[has_grown].tolist()):
        lows, highs = ends[:, has_grown & (bits == size)]
        ends[0, bits == size] = np.minimum(ends[0, bits == size], lows.min())
        ends[1, bits == size] = np.maximum(ends[1, bits == size], highs.max())
    if np.count_nonzero(has_grown) < len(bits) // 16:  # a few counters, which will grow again
        is_small = has_grown & (ends[1] > 0) & (ends[1] < 1 << 24)
        ends[1, is_small] <<= 8
    return bounds


def _bits(low: int, high: int) -> int:
    return max(1, (high - low).bit_length())


def _offset(low: int, high: int, bits: int) -> int:
    """The least value that a field can hold: zero if possible, else with room on both sides."""
    if bits == 64 or (low >= 0 and high >> bits == 0):
        return 0
    return max(_LEAST, low - ((1 << bits) - 1 - (high - low)) // 2)


def _fields_by_word(bits: Sequence[int], key_width: int) -> list[range]:
    words, first, used = [], 0, 0
    for field, size in enumerate(bits):
        if used + size > 64 or field == key_width > 0:
            words.append(range(first, field))
            first, used = field, 0
        used += size
    return [*words, range(first, len(bits))]


@inline
def pack(groups: Words, rows: Words, row: int, keys: Words, key: int) -> int:
    """Pack the fields from `rows[row]` on into `keys[key:]`. Nonzero if they do not fit."""
    nothing = vector.splat(0, np.int64, LANES)
    word = excess = nothing
    for group in range(0, len(groups), _GROUP):
        fields = vector.load(rows, row + groups[unsigned(group + _FIELD)], LANES)
        fields -= vector.load(groups, group + _LOWS, LANES)
        excess |= fields & vector.load(groups, group + _EXCESS, LANES)
        fields &= vector.load(groups, group + _MASKS, LANES)
        word |= fields << vector.load(groups, group + _SHIFTS, LANES)
        if groups[unsigned(group + _ENDS_WORD)]:
            keys[unsigned(key + groups[unsigned(group + _WORD)])] = vector.total(word)
            word = nothing
    overflow: int = signed(excess != 0)
    return overflow


@inline
def _shifted(groups: Words, group: int, rows: Words, at: int, word: Any, seen: Any) -> Any:
    """Add one group of a row's fields to `word`, each in its own lane, and to `seen` unshifted."""
    fields = vector.load(rows, at, LANES) - vector.load(groups, group + _LOWS, LANES)
    kept = fields & vector.load(groups, group + _MASKS, LANES)
    return word | kept << vector.load(groups, group + _SHIFTS, LANES), seen | fields


@inline
def _paired(first: Any, second: Any) -> Any:
    """Merge neighbouring lanes: those of `first` make the lower half, and of `second` the upper."""
    both, even = vector.join(first, second), vector.lane_numbers(np.uint64, LANES) * 2
    return vector.shuffle(both, even) | vector.shuffle(both, even + 1)


@inline
def pack_many(
    groups: Words, rows: Words, record: int, first: int, last: int, keys: Words, words: int
) -> int:
    """Like `pack`, for a range of rows. Merging the lanes of eight at once takes fewer steps."""
    excess = nothing = vector.splat(0, np.int64, LANES)
    while first + LANES <= last:
        a = b = c = d = e = f = g = h = nothing
        for group in range(0, len(groups), _GROUP):
            at = first * record + groups[unsigned(group + _FIELD)]
            a, seen = _shifted(groups, group, rows, at, a, nothing)
            b, seen = _shifted(groups, group, rows, at + record, b, seen)
            c, seen = _shifted(groups, group, rows, at + 2 * record, c, seen)
            d, seen = _shifted(groups, group, rows, at + 3 * record, d, seen)
            e, seen = _shifted(groups, group, rows, at + 4 * record, e, seen)
            f, seen = _shifted(groups, group, rows, at + 5 * record, f, seen)
            g, seen = _shifted(groups, group, rows, at + 6 * record, g, seen)
            h, seen = _shifted(groups, group, rows, at + 7 * record, h, seen)
            excess |= seen & vector.load(groups, group + _EXCESS, LANES)
            if groups[unsigned(group + _ENDS_WORD)]:
                low = _paired(_paired(a, b), _paired(c, d))
                merged = _paired(low, _paired(_paired(e, f), _paired(g, h)))
                if words == 1:
                    vector.store(keys, first, merged)
                else:
                    key = first * words + groups[unsigned(group + _WORD)]
                    for row in range(LANES):
                        keys[unsigned(key + row * words)] = vector.lane(merged, row)
                a = b = c = d = e = f = g = h = nothing
        first += LANES
    overflow: int = signed(excess != 0)
    for row in range(first, last):
        overflow |= pack(groups, rows, row * record, keys, row * words)
    return overflow


@inline
def _fields(groups: Words, group: int, keys: Words, key: int) -> Any:
    """The vector of one group's fields."""
    word = keys[unsigned(key + groups[unsigned(group + _WORD)])]
    fields = word >> vector.load(groups, group + _SHIFTS, LANES)
    fields &= vector.load(groups, group + _MASKS, LANES)
    return fields + vector.load(groups, group + _LOWS, LANES)


@inline
def unpack(groups: Words, keys: Words, key: int, rows: Words, row: int) -> None:
    """Undo `pack`. It may overwrite the LANES words after the row."""
    for group in range(0, len(groups), _GROUP):
        fields = _fields(groups, group, keys, key)
        vector.store(rows, row + groups[unsigned(group + _FIELD)], fields)


@kernel
def _convert(packing: bool, groups: Words, rows: Words, width: int, nodes: Words) -> None:
    for node in range(len(nodes)):
        if packing:
            pack(groups, rows, node * width, nodes[node], 0)
        else:
            unpack(groups, nodes[node], 0, rows, node * width)


@kernel
def _repack(old_groups: Words, old_nodes: Words, row: Words, groups: Words, nodes: Words) -> None:
    for node in range(len(nodes)):
        unpack(old_groups, old_nodes[node], 0, row, 0)
        pack(groups, row, 0, nodes[node], 0)


@kernel
def _find_bounds(groups: Words, nodes: Words, lows: Words, highs: Words) -> None:
    for group in range(0, len(groups), _GROUP):
        low, high = vector.splat(_MOST, np.int64, LANES), vector.splat(_LEAST, np.int64, LANES)
        for node in range(len(nodes)):
            fields = _fields(groups, group, nodes[node], 0)
            low, high = vector.minimum(low, fields), vector.maximum(high, fields)
        vector.store(lows, groups[group + _FIELD], low)
        vector.store(highs, groups[group + _FIELD], high)
