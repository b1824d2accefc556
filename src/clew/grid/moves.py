"""The kinds of move, as tables of offsets and lengths, and the properties that searches go by."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
import operator
from collections.abc import Mapping
from typing import TypeAlias

from clew._core import array_checks
from clew._core.checks import not_negative
from clew._core.errors import InputError

Offset: TypeAlias = tuple[int, ...]

NAMES = ("sides", "king", "octile", "knight")

#: The side moves as (layer, row, column), in alphabetical order. B and F change the layer.
LETTERS = {
    "B": (-1, 0, 0),
    "D": (0, 1, 0),
    "F": (1, 0, 0),
    "L": (0, 0, -1),
    "R": (0, 0, 1),
    "U": (0, -1, 0),
}

_METRICS = {"taxicab": "sides", "chessboard": "king", "octile": "octile"}


@dataclasses.dataclass(frozen=True, eq=False)
class Moves:
    """A checked kind of move. Offsets always have three coordinates: the layer is 0 in 2-D."""

    name: str
    ndim: int
    offsets: tuple[Offset, ...]
    lengths: tuple[float, ...]
    #: Whether distances count steps. That follows from the arguments' types, not from the lengths.
    is_unit: bool
    #: Whether a diagonal needs the cells beside it free. Those moves then come before it.
    avoids_corners: bool = False
    #: Whether these moves are taken backwards, so that a step pays for the cell that it leaves.
    is_reversed: bool = False

    @functools.cached_property
    def reversed(self) -> Moves:
        """The moves of a search that runs from the end of each path to its beginning."""
        return dataclasses.replace(
            self, offsets=tuple(map(_opposite, self.offsets)), is_reversed=not self.is_reversed
        )

    @functools.cached_property
    def length_of(self) -> dict[Offset, float]:
        return dict(zip(self.offsets, self.lengths, strict=True))

    @functools.cached_property
    def shortest(self) -> float:
        """The least length other than 0."""
        return min(filter(None, self.lengths), default=1.0)

    @functools.cached_property
    def metric(self) -> str | None:
        """The metric that these moves give on open ground, in units of the `shortest` step.

        It is "taxicab", "chessboard", "octile" or, for any other, None.
        """
        for metric, name in _METRICS.items():
            model = _named(name, self.ndim, False).length_of
            if model.keys() == self.length_of.keys() and all(
                math.isclose(length, self.shortest * model[offset], rel_tol=1e-15)
                for offset, length in self.length_of.items()
            ):
                return metric
        return None

    @functools.cached_property
    def is_symmetric(self) -> bool:
        """Whether each move can be undone by one of the same length."""
        return self.length_of == self.reversed.length_of

    @functools.cached_property
    def reach(self) -> tuple[int, ...]:
        """The most cells that one move covers along each of the grid's axes."""
        return tuple(
            max((abs(offset[axis]) for offset in self.offsets), default=0)
            for axis in range(-self.ndim, 0)
        )

    @functools.cached_property
    def slides_along_edges(self) -> bool:
        """Whether no move jumps, and each is still a move, no longer, with any axis left out."""
        return max(self.reach) <= 1 and all(
            self.length_of.get(part, math.inf) <= length
            for offset, length in self.length_of.items()
            for part in itertools.product(*((0, step) for step in offset))
            if any(part)
        )


def checked(
    moves: array_checks.MoveKind, ndim: int, cut_corners: bool, spacing: array_checks.Spacing = None
) -> Moves:
    """Check a `moves=` argument, and the `spacing=` that gives its steps their true lengths.

    >>> len(checked("king", 3, False).offsets), checked([(0, 2)], 2, False, (1, 3)).length_of
    (26, {(0, 0, 2): 6.0})
    """
    if isinstance(moves, str):
        found = _named(moves, ndim, bool(cut_corners))
    elif isinstance(moves, Mapping):
        if spacing is not None:
            raise InputError("a dict of moves gives each step's length, so leave out spacing")
        lengths = tuple(_checked_length(*move) for move in moves.items())
        found = _listed(ndim, _checked_offsets(moves, ndim), lengths)
    else:
        found = _listed(ndim, _checked_offsets(moves, ndim), None)
    return found if spacing is None else _spaced(found, array_checks.spacing(spacing, ndim))


def is_beside(near: Offset, diagonal: Offset) -> bool:
    """Tell whether a step along `diagonal` brushes the cell at `near`."""
    return near != diagonal and all(a in (0, b) for a, b in zip(near, diagonal, strict=True))


@functools.cache
def _named(name: str, ndim: int, cut_corners: bool) -> Moves:
    if name not in NAMES:
        raise InputError(f"{_expected(ndim)}, not {name!r}")
    offsets: list[Offset] = list(LETTERS.values())
    box = list(itertools.product(range(-2, 3), repeat=3))
    if name == "knight":
        offsets = [offset for offset in box if sorted(map(abs, offset)) == [0, 1, 2]]
    elif name != "sides":
        for shape in ([0, 1, 1], [1, 1, 1]):
            offsets += [offset for offset in box if sorted(map(abs, offset)) == shape]
    offsets = [offset for offset in offsets if ndim == 3 or not offset[0]]
    lengths = tuple(math.hypot(*offset) if name == "octile" else 1.0 for offset in offsets)
    avoids_corners = name in ("king", "octile") and not cut_corners
    return Moves(name, ndim, tuple(offsets), lengths, name != "octile", avoids_corners)


@functools.lru_cache(maxsize=32)
def _listed(ndim: int, offsets: tuple[Offset, ...], lengths: tuple[float, ...] | None) -> Moves:
    table = dict(zip(offsets, lengths or itertools.repeat(1.0), strict=False))
    table.pop((0, 0, 0), None)
    return Moves("listed", ndim, tuple(table), tuple(table.values()), is_unit=lengths is None)


@functools.lru_cache(maxsize=32)
def _spaced(moves: Moves, spacing: tuple[float, ...]) -> Moves:
    lengths = tuple(
        math.hypot(*map(operator.mul, offset[-moves.ndim :], spacing)) for offset in moves.offsets
    )
    return dataclasses.replace(moves, lengths=lengths, is_unit=False)


def _checked_offsets(moves: array_checks.MoveKind, ndim: int) -> tuple[Offset, ...]:
    try:
        offsets = [tuple(map(operator.index, offset)) for offset in moves]  # type: ignore[arg-type]
    except TypeError:
        raise InputError(_expected(ndim)) from None
    for offset in offsets:
        if len(offset) != ndim:
            raise InputError(f"{_expected(ndim)}, but it holds {offset}")
    return tuple((0,) * (3 - ndim) + offset for offset in offsets)


def _checked_length(offset: object, given: float) -> float:
    length = not_negative(f"the cost of the move {offset}", given)
    if length == math.inf:
        raise InputError(f"the cost of the move {offset} is infinite; leave that move out")
    return length


def _opposite(offset: Offset) -> Offset:
    return tuple(-step for step in offset)


def _expected(ndim: int) -> str:
    return (
        f"moves must be {', '.join(map(repr, NAMES))}, a list of offsets of {ndim} integers"
        " or a dict that gives each offset a cost"
    )
