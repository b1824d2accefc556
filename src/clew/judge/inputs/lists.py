"""Formats made of a few numbers, or of a counted list of numbers or words."""

from __future__ import annotations

import string
from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from clew._core.messages import shown
from clew.judge.inputs.base import InputFormat, line, lower, replaced, shorter
from clew.judge.random_source import RandomSource
from clew.judge.tokens import LARGEST, Tokens


class Number(NamedTuple):
    name: str
    low: int
    limit: int
    power: int = 1
    """How fast it grows with the size of a generated input."""
    ceiling: int = LARGEST
    """The most that is read."""


class Numbers(InputFormat[list[int]]):
    """A fixed row of numbers."""

    def __init__(self, *fields: Number, separator: str = " ") -> None:
        self.fields, self.separator = fields, separator

    def read(self, tokens: Tokens) -> list[int]:
        return [tokens.integer(field.name, field.low, field.ceiling) for field in self.fields]

    def write(self, case: list[int]) -> str:
        return self.separator.join(map(str, case)) + "\n"

    def random(self, source: RandomSource) -> list[int]:
        case = [source.count(field.low, field.limit, field.power) for field in self.fields]
        if len(case) > 1 and source.chance(0.7):  # lopsided, or the limits would be just one case
            i = source.between(0, len(case) - 1)
            case[i] = source.choice([self.fields[i].low, *lower(case[i], self.fields[i].low)][:3])
        return case

    def simpler(self, case: list[int]) -> Iterator[list[int]]:
        for i, field in enumerate(self.fields):
            yield from (replaced(case, i, value) for value in lower(case[i], field.low))


class Board(InputFormat[list[int]]):
    """Rows, columns, and a square counted from 0. Generated boards have at most `area` squares."""

    def __init__(self, limit: int, area: int) -> None:
        self.limit, self.area = limit, area

    def read(self, tokens: Tokens) -> list[int]:
        rows = tokens.integer("the number of rows", 1)
        columns = tokens.integer("the number of columns", 1)
        return [rows, columns, *read_cell(tokens, "start", rows, columns)]

    def write(self, case: list[int]) -> str:
        return line(case)

    def random(self, source: RandomSource) -> list[int]:
        side = source.between(1, source.count(1, self.limit))
        # Plain search takes seconds on the largest boards, so an input seldom holds several.
        area = self.area if source.chance(0.25) else self.area - 3
        other = source.count(1, min(self.limit, area // side))
        rows, columns = source.choice([(side, other), (other, side)])
        return [rows, columns, source.between(0, rows - 1), source.between(0, columns - 1)]

    def simpler(self, case: list[int]) -> Iterator[list[int]]:
        for i, low in enumerate([1, 1, 0, 0]):
            for value in lower(case[i], low):
                rows, columns, row, column = replaced(case, i, value)
                yield [rows, columns, min(row, rows - 1), min(column, columns - 1)]


def read_cell(tokens: Tokens, name: str, rows: int, columns: int) -> tuple[int, int]:
    row = tokens.integer(f"the {name}'s row", 0, rows - 1)
    return row, tokens.integer(f"the {name}'s column", 0, columns - 1)


class Items(InputFormat[list[int]]):
    """A count of at most `limit`, then that many numbers from 1 to `largest`."""

    def __init__(self, noun: str, limit: int, largest: int) -> None:
        self.noun, self.limit, self.largest = noun, limit, largest

    def read(self, tokens: Tokens) -> list[int]:
        count = tokens.integer(f"the count of {self.noun}s", 1)
        values: list[int] = tokens.integers(count, self.noun, 1).tolist()
        return values

    def write(self, case: list[int]) -> str:
        return f"{len(case)}\n{line(case)}"

    def random(self, source: RandomSource) -> list[int]:
        values: list[int] = source.numbers(source.count(1, self.limit), 1, self.largest).tolist()
        return values

    def simpler(self, case: list[int]) -> Iterator[list[int]]:
        yield from shorter(case)
        for i, j in combinations(range(len(case)), 2):
            if case[i] + case[j] <= self.largest:  # keeps the total, on which a fault may hang
                yield replaced(case[:j] + case[j + 1 :], i, case[i] + case[j])
        for i, value in enumerate(case):
            yield from (replaced(case, i, less) for less in _far_lower(value))


def _far_lower(value: int) -> Iterator[int]:
    """Only bold steps: values that depend on one another would creep down a unit at a time."""
    return islice(lower(value, 1), 3)


class Products(Items):
    """Items that are usually products of small primes, and so share factors in many ways."""

    PRIMES = (2, 3, 5, 7, 11, 13, 17, 19)

    def random(self, source: RandomSource) -> list[int]:
        values = super().random(source)
        if source.chance(0.3):
            return values
        factors = source.rng.choice([1, *self.PRIMES[: source.between(2, 8)]], (len(values), 3))
        products: list[int] = factors[:, : source.between(2, 3)].prod(axis=1).tolist()
        return products

    def simpler(self, case: list[int]) -> Iterator[list[int]]:
        yield from shorter(case)
        for i, value in enumerate(case):
            divided = [value // prime for prime in self.PRIMES if value % prime == 0]
            yield from (replaced(case, i, less) for less in [*divided, *range(1, min(value, 16))])


class Pieces(Items):
    """Items that are usually made by cutting up sticks of one length."""

    def random(self, source: RandomSource) -> list[int]:
        count = source.count(1, self.limit)
        if count <= 24 and source.chance(0.3):  # more pieces than that defeat most correct programs
            values: list[int] = source.numbers(count, 1, self.largest).tolist()
            return values
        if source.chance(0.2):  # long sticks that are still easy to rule on
            return [source.between(1, self.largest)] + [source.between(1, self.largest)] * (
                count - 1
            )
        return _cut(source, count, source.between(min(count, 4), self.largest))


def _cut(source: RandomSource, count: int, length: int) -> list[int]:
    """`count` shuffled pieces of a few whole sticks, each stick `length` long."""
    sticks = max(-(-count // length), count // source.between(2, 4))
    pieces: list[int] = []
    for stick in range(sticks):
        cuts = source.rng.choice(length - 1, len(range(stick, count, sticks)) - 1, replace=False)
        pieces += np.diff([0, *np.sort(cuts + 1), length]).tolist()
    source.rng.shuffle(pieces)
    return pieces


class WeightsAndCapacity(InputFormat[tuple[list[int], int]]):
    """A count and a capacity, then weights that are each within the capacity."""

    def __init__(self, limit: int, largest: int) -> None:
        self.limit, self.largest = limit, largest

    def read(self, tokens: Tokens) -> tuple[list[int], int]:
        count = tokens.integer("the count of weights", 1)
        capacity = tokens.integer("the capacity", 1)
        return tokens.integers(count, "weight", 1, capacity).tolist(), capacity

    def write(self, case: tuple[list[int], int]) -> str:
        weights, capacity = case
        return "".join(map(line, [(len(weights), capacity), *zip(weights, strict=True)]))

    def random(self, source: RandomSource) -> tuple[list[int], int]:
        count = source.count(1, self.limit)
        capacity = source.between(1, source.choice([4 * source.size, 100, self.largest]))
        capacity = self.largest if source.reach >= 1 else capacity
        if source.chance(0.4):  # a perfect fit, which greedy packing tends to miss
            return _cut(source, count, capacity), capacity
        return source.numbers(count, 1, capacity).tolist(), capacity

    def simpler(self, case: tuple[list[int], int]) -> Iterator[tuple[list[int], int]]:
        weights, capacity = case
        for less in [*range(1, min(capacity, 30)), *_far_lower(capacity)]:
            yield [max(1, weight * less // capacity) for weight in weights], less
        for other in Items("weight", self.limit, capacity).simpler(weights):
            yield other, capacity
        for less in _far_lower(capacity):
            yield [min(weight, less) for weight in weights], less


class Words(InputFormat[tuple[list[str], str]]):
    """A count, that many words, and a letter."""

    def __init__(self, limit: int, longest: int) -> None:
        self.limit, self.longest = limit, longest

    def read(self, tokens: Tokens) -> tuple[list[str], str]:
        words = tokens.words(tokens.integer("the count of words", 1), "word")
        for at, word in enumerate(words, tokens.position - len(words)):
            if not word.isalpha():
                tokens.fail(f"a word must be all letters, not {shown(word)}", at)
        letter = tokens.word("the starting letter")
        if len(letter) != 1 or not letter.isalpha():
            tokens.fail(f"the starting letter must be one letter, not {shown(letter)}")
        return words, letter

    def write(self, case: tuple[list[str], str]) -> str:
        words, letter = case
        return "\n".join([str(len(words)), *words, letter, ""])

    def random(self, source: RandomSource) -> tuple[list[str], str]:
        count = source.count(1, self.limit)
        # As in the original, long lists overlap sparsely: dense ones are beyond plain search.
        variety = source.between(1, 3) if count <= 4 else source.between(count - 1, count + 2)
        letters = source.choice([string.ascii_lowercase, "aAbBcCdDeEfFgGhHiIjJkK"])[:variety]
        lengths = [source.count(1, self.longest) for _ in range(count)]
        words = ["".join(source.rng.choice(list(letters), length)) for length in lengths]
        return words, source.choice(words)[0]

    def simpler(self, case: tuple[list[str], str]) -> Iterator[tuple[list[str], str]]:
        words, letter = case
        for fewer in shorter(words):
            yield fewer, letter
            yield fewer, fewer[0][0]
        for i, word in enumerate(words):
            for letters in shorter(list(word)):
                yield replaced(words, i, "".join(letters)), letter
