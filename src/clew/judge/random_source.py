"""Random sizes, numbers and textures that lean towards the cases programs get wrong."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class RandomSource:
    r"""The source of every random choice in one generated input.

    Counts stay within `size` while `reach` is 0, grow towards the problem's own limits as it
    rises, and are exactly those limits at 1. `cap`, if given, overrides the limits.

    >>> from clew import judge
    >>> queens = judge.find("queens").input_format
    >>> queens.write(queens.random(RandomSource(seed=0, reach=1)))
    '9\n'
    """

    def __init__(
        self, seed: int | Sequence[int], size: int = 8, reach: float = 0, cap: int | None = None
    ) -> None:
        self.rng = np.random.default_rng(seed)
        self.size, self.reach, self.cap = size, reach, cap

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high, endpoint=True))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def choice(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def count(self, low: int, limit: int, power: int = 1) -> int:
        """A number of things; `power` is 2 for things that grow as an area does, and so on."""
        if self.cap is not None:
            limit = max(low, min(limit, self.cap**power))
        if self.reach >= 1:
            return limit
        small = max(low, min(limit, self.size**power), 1)
        high = min(limit, round(small * (limit / small) ** self.reach))
        return max(self.between(low, high) for _ in range(self.between(1, 3)))

    def numbers(self, count: int, low: int, high: int) -> NDArray[np.int64]:
        """Numbers that are small, repeated, middling, extreme or just spread out."""
        span = high - low
        small = min(high, low + 3 * self.size)
        first, last = self.choice(
            [(low, small), (low, high), (low + span // 6, high - span // 2), (low, high)]
        )
        values = self.rng.integers(first, last, count, endpoint=True)
        if count and self.chance(0.3):
            pool = [*values[: self.between(1, 4)], *self.choice([(), (low,), (high,), (low, high)])]
            return self.rng.choice(pool, count)
        return values

    def texture(self, rows: int, columns: int) -> NDArray[np.bool_]:
        """Noise of some density, a uniform field, a chessboard, a snake or a maze."""
        style = self.choice(["noise"] * 7 + ["uniform", "chessboard", "snake", "maze", "maze"])
        if style == "noise":
            return self.rng.random((rows, columns)) < self.choice([0.1, 0.25, 0.35, 0.5, 0.7, 0.9])
        if style == "uniform":
            return np.full((rows, columns), self.chance(0.5))
        if style == "chessboard":
            return np.asarray(np.indices((rows, columns)).sum(axis=0) % 2 == self.between(0, 1))
        draw = self._snake if style == "snake" else self._maze
        walls = draw(rows, columns) if self.chance(0.5) else draw(columns, rows).T
        return walls ^ self.chance(0.2)

    def _snake(self, rows: int, columns: int) -> NDArray[np.bool_]:
        """One corridor that winds through half of the cells."""
        walls = np.zeros((rows, columns), np.bool_)
        walls[1:-1:2] = True
        walls[1::4, -1] = walls[3::4, 0] = False
        return walls

    def _maze(self, rows: int, columns: int) -> NDArray[np.bool_]:
        """Pillars that each grow a wall to one side."""
        walls = np.zeros((rows + 1, columns + 1), np.bool_)
        pillars = np.mgrid[1:rows:2, 1:columns:2].reshape(2, -1)
        sides = self.rng.choice([(0, 1), (1, 0), (0, -1), (-1, 0)], pillars.shape[1]).T
        walls[tuple(pillars)] = walls[tuple(pillars + sides)] = True
        return walls[:rows, :columns]
