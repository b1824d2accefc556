"""Checking the `sources` of a distance field or a tree."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.checks import not_negative
from clew._core.errors import InputError
from clew._core.problem import AnyOf
from clew.grid.paths.padded_grid import Floats

SourcesLike: TypeAlias = ArrayLike | Iterable[array_checks.Cell] | Mapping[Any, float] | AnyOf

_SCALARS = (int, float, np.generic)


class Sources(NamedTuple):
    #: A boolean mask of the grid's shape, or a `(k, ndim)` array of cells.
    cells: NDArray[Any]
    starting_costs: Floats | None = None
    #: Whether the starting costs were all given as integers.
    are_whole: bool = True

    @property
    def is_mask(self) -> bool:
        return self.cells.dtype.kind == "b"


def checked_sources(sources: Any, shape: array_checks.Shape) -> Sources:
    if isinstance(sources, Mapping):
        costs = [_checked_starting_cost(*source) for source in sources.items()]
        are_whole = all(isinstance(cost, numbers.Integral) for cost in sources.values())
        cells = [array_checks.cell(cell, shape, "sources") for cell in sources]
        return Sources(array_checks.cells(cells, shape, "sources"), np.array(costs), are_whole)
    if isinstance(sources, tuple) and sources and isinstance(sources[0], _SCALARS):
        return _one_source(sources, shape)
    if isinstance(sources, AnyOf):
        sources = [array_checks.cell(cell, shape, "sources") for cell in sources]
    elif isinstance(sources, Iterable) and not isinstance(sources, list | tuple):
        sources = sources if hasattr(sources, "__array__") else _listed(sources, shape)
    given = array_checks.as_array(sources, "sources")
    if given.dtype.kind == "b":
        if given.shape != shape:
            sizes = array_checks.size_text(given.shape), array_checks.size_text(shape)
            raise InputError(f"the sources mask is {sizes[0]}, but passable is {sizes[1]}")
        return Sources(array_checks.mask(given, "sources"))
    if given.shape == shape and given.size and not _may_list_cells(given):
        raise InputError("a sources mask must be boolean; write sources != 0")
    if given.ndim == 1 and given.size:
        return _one_source(given.tolist(), shape)
    return Sources(
        array_checks.cells(sources if type(sources) is tuple else given, shape, "sources")
    )


def _one_source(cell: array_checks.Cell, shape: array_checks.Shape) -> Sources:
    return Sources(np.array([array_checks.cell(cell, shape, "sources")], np.int64))


def _listed(sources: Iterable[Any], shape: array_checks.Shape) -> list[Any]:
    """A set holds cells, never the coordinates of one, since it has no order."""
    if isinstance(sources, set | frozenset):
        return [array_checks.cell(cell, shape, "sources") for cell in sources]
    return list(sources)


def _may_list_cells(given: NDArray[Any]) -> bool:
    """On a grid of two columns, a list of cells can have its shape. Only four hold just 0 and 1."""
    return given.shape[1:] == (2,) and (len(given) <= 4 or not np.isin(given, (0, 1)).all())


def _checked_starting_cost(cell: object, given: float) -> float:
    cost = not_negative(f"the starting cost of {cell}", given)
    if cost == math.inf:
        raise InputError(f"the starting cost of {cell} is infinite; leave that source out")
    return cost + 0.0  # without the sign of -0.0
