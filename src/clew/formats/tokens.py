"""Pieces of a text, each held as one integer, its *span*, and their numbering as names."""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.hash_table import Words, mix
from clew._core.interning import intern
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.formats.numerals import NEWLINE, Text, byte_at, word_at

_LENGTH_BITS = 31  # so a text may be up to 2 GiB


@inline
def span(first: int, stop: int) -> int:
    return first << _LENGTH_BITS | stop - first


@inline
def bounds(piece: int) -> tuple[int, int]:
    """Where a span begins and ends."""
    first = piece >> _LENGTH_BITS
    return first, first + (piece & (1 << _LENGTH_BITS) - 1)


def words_of(text: Text, start: int) -> Words:
    """The spans between blanks and line ends, from `start` on."""
    spans = np.empty(_find_words(text, start, np.empty(0, np.int64)), np.int64)
    _find_words(text, start, spans)
    return spans


def number_tokens(text: Text, spans: Words) -> tuple[NDArray[np.int32], list[str]]:
    """Number tokens as they first appear. Return each one's number, and the distinct ones."""
    codes = np.empty(len(spans), np.int64)
    for seed in count(1):
        _hash_all(text, spans, seed, codes)
        numbers, firsts = intern(codes)
        distinct = spans[firsts]
        if _all_match(text, spans, numbers, distinct):  # else two tokens had the same code
            break
    starts, stops = bounds(distinct)  # type: ignore[arg-type]
    lines = np.empty(np.sum(stops - starts) + len(distinct), np.uint8)
    _copy_lines(text, distinct, lines)
    return numbers, lines.tobytes().decode(errors="surrogateescape").split("\n")[:-1]


@kernel
def _find_words(text: Text, start: int, spans: Words) -> int:
    """Count the words, and write their spans if there is room."""
    found, first, steps = 0, start, 0
    for at in range(start, len(text) + 1):
        byte = byte_at(text, at)
        if byte == 32 or 9 <= byte <= 13:
            if len(spans) and first < at:
                spans[unsigned(found)] = span(first, at)
            found += first < at
            first, steps = at + 1, poll_after(steps + 1)
    return found


@inline
def _word_before(text: Text, at: int, stop: int) -> int:
    """Up to eight bytes from `at`, and none from `stop` on."""
    return signed(unsigned(word_at(text, at)) << unsigned(8 * max(0, at + 8 - stop)))  # type: ignore[no-any-return]


@kernel
def _hash_all(text: Text, spans: Words, seed: int, codes: Words) -> None:
    steps = 0
    for token in range(len(spans)):
        steps = poll_after(steps + 1)
        first, stop = bounds(spans[token])
        code = mix(mix(seed) + stop - first)
        for at in range(first, stop, 8):
            code = mix(code ^ _word_before(text, at, stop))
        codes[token] = code


@kernel
def _all_match(text: Text, spans: Words, numbers: NDArray[np.int32], distinct: Words) -> bool:
    steps = 0
    for token in range(len(spans)):
        steps = poll_after(steps + 1)
        first, stop = bounds(spans[token])
        other, other_stop = bounds(distinct[unsigned(numbers[token])])
        if stop - first != other_stop - other:
            return False
        if stop - first > 8:  # the hash of one word is one to one
            for k in range(0, stop - first, 8):
                if _word_before(text, first + k, stop) != _word_before(text, other + k, other_stop):
                    return False
    return True


@kernel
def _copy_lines(text: Text, spans: Words, lines: Text) -> None:
    size = steps = 0
    for piece in spans:
        steps = poll_after(steps + 1)
        first, stop = bounds(piece)
        for at in range(first, stop):
            lines[unsigned(size + at - first)] = text[unsigned(at)]
        size += stop - first + 1
        lines[size - 1] = NEWLINE
