"""What every input format can do, and the formats that hold several tests."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from clew.judge.random_source import RandomSource
from clew.judge.tokens import Tokens

T = TypeVar("T")


class InputFormat(ABC, Generic[T]):
    """An input format whose parsed form is a `T`.

    The limits that a format is given are the original problem's. They bind `random` and `simpler`;
    `read` goes beyond them.
    """

    @abstractmethod
    def read(self, tokens: Tokens) -> T:
        """Parse one case, or raise `InputError`."""

    @abstractmethod
    def write(self, case: T) -> str:
        """Lay a case out as the judge would."""

    @abstractmethod
    def random(self, source: RandomSource) -> T:
        """Make up a case. It may break a promise that only solving it can check."""

    @abstractmethod
    def simpler(self, case: T) -> Iterator[T]:
        """Yield cases that are a step smaller or plainer, the boldest steps first."""


class MultipleCases(InputFormat[list[T]]):
    """Up to `limit` tests, either counted beforehand or closed by the tokens of `ending`."""

    def __init__(self, test: InputFormat[T], limit: int, ending: str | None = None) -> None:
        self.test, self.limit, self.ending = test, limit, ending

    def read(self, tokens: Tokens) -> list[T]:
        if self.ending is None:
            return [self.test.read(tokens) for _ in range(tokens.integer("the number of tests"))]
        tests = []
        while not tokens.closes(self.ending):
            tests.append(self.test.read(tokens))
        return tests

    def write(self, case: list[T]) -> str:
        tests = "".join(map(self.test.write, case))
        return f"{len(case)}\n{tests}" if self.ending is None else f"{tests}{self.ending}\n"

    def random(self, source: RandomSource) -> list[T]:
        return [self.test.random(source) for _ in range(source.count(1, self.limit))]

    def simpler(self, case: list[T]) -> Iterator[list[T]]:
        yield from shorter(case)
        for i, test in enumerate(case):
            yield from (replaced(case, i, other) for other in self.test.simpler(test))


def line(values: Iterable[object]) -> str:
    return " ".join(map(str, values)) + "\n"


def spans(length: int, spare: int = 1) -> Iterator[slice]:
    """Halves, then quarters, and so on down to single items; none leaves fewer than `spare`.

    >>> [(span.start, span.stop) for span in spans(3)]
    [(0, 2), (2, 3), (0, 1), (1, 2), (2, 3)]
    """
    width = length - spare
    while width > 0:
        yield from (slice(at, min(at + width, length)) for at in range(0, length, width))
        width = (width + 1) // 2 if width > 1 else 0


def shorter(items: list[T]) -> Iterator[list[T]]:
    return (items[: span.start] + items[span.stop :] for span in spans(len(items)))


def replaced(items: list[T], index: int, item: T) -> list[T]:
    return [*items[:index], item, *items[index + 1 :]]


def lower(value: int, low: int) -> Iterator[int]:
    """Numbers from `low` up to just under `value`, halving the gap each time.

    >>> list(lower(17, 1))
    [1, 9, 13, 15, 16]
    """
    gap = value - low
    while gap > 0:
        yield value - gap
        gap //= 2
