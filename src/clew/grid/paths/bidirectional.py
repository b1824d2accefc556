"""Bidirectional Dijkstra: where the searches from the two ends of a path meet.

The start and the goal spread through one field, and each cell belongs to whichever is nearer. A
cheapest path crosses the border between the two where the distances on either side add up to least
(as in Mehlhorn's method for Steiner trees). That needs a path to cost the same both ways, apart
from its ends: so the moves must be symmetric and, where cells have costs, all of one length.
"""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np

from clew._core.bits import unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew.grid.paths.padded_grid import NOWHERE, WALL, Field, Floats, Integers, PaddedGrid
from clew.grid.paths.query import GaveUp
from clew.grid.paths.terrain import Terrain

# The bits of a cell's mark: its parent move, the end that it came from, and whether it has touched
# the other side.
MAX_MOVES = _MOVE = _NO_MOVE = 31
FROM_START, FROM_GOAL, _CONTACT = 32, 64, -128
OWNER = FROM_START | FROM_GOAL
_LANES = 8  # marks that are read at once round a cell
_BLOCK = 64  # marks that are read at once in a pass over all

#: The steps at which vectors begin that cover all the moves; the moves' corner masks; and what each
#: move across the border adds to the distances on its two sides.
Border: TypeAlias = tuple[Integers, Integers, Floats]
NO_BORDER: Border = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)


def border_of(terrain: Terrain) -> Border:
    layout = terrain.layout
    firsts: list[int] = []
    for step in sorted(layout.steps.tolist()):
        if not firsts or step >= firsts[-1] + _LANES:
            firsts.append(step)
    return np.array(firsts, np.int64), layout.corner_masks, layout.lengths * (terrain.cost is None)


def first_marks(layout: PaddedGrid, start: int, goal: int) -> Field:
    """The marks before the search. The two ends may touch already."""
    marks = np.zeros((layout.size + _LANES + _BLOCK) & -_BLOCK, np.int8)
    marks[start], marks[goal] = FROM_START | _NO_MOVE, FROM_GOAL | _NO_MOVE | _CONTACT
    return marks


def best_crossing(field: Field, marks: Field, steps: Integers, border: Border) -> tuple[int, int]:
    """Find the indices on the start's and the goal's side of the best crossing, or NOWHERE.

    The marks are left as plain parent moves.
    """
    near, far, is_sound = _best_crossing(field, marks, steps, border)
    if not is_sound:  # rounding has mixed up the owners
        raise GaveUp
    return near, far


@inline
def note_contact(field: Field, marks: Field, steps: Integers, border: Border, index: int) -> float:
    """Mark a cell if it is close to the other side, and give the least sum across, or infinity."""
    firsts = border[0]
    around = vector.splat(0, np.int8, _LANES)
    for at in range(len(firsts)):
        around |= vector.load(marks, index + firsts[unsigned(at)], _LANES)
    strangers = around & (~marks[unsigned(index)] & OWNER) != 0
    if not strangers:
        return math.inf
    marks[unsigned(index)] |= _CONTACT
    return _across(field, marks, steps, border, index)[0]


@inline
def _across(
    field: Field, marks: Field, steps: Integers, border: Border, index: int
) -> tuple[float, int]:
    """Give the least sum of a cell's distance and one on the other side, and where that is."""
    _, corner_masks, gaps = border
    least, other, walls = math.inf, NOWHERE, 0
    for move in range(len(steps)):
        near = index + steps[unsigned(move)]
        total = field[unsigned(index)] + gaps[unsigned(move)] + field[unsigned(near)]
        walls |= (field[unsigned(near)] == WALL) << move
        is_across = marks[unsigned(near)] & ~marks[unsigned(index)] & OWNER
        if is_across and total < least and not walls & corner_masks[unsigned(move)]:
            least, other = total, near
    return least, other


@kernel
def _best_crossing(
    field: Field, marks: Field, steps: Integers, border: Border
) -> tuple[int, int, bool]:
    least, near, far, work = math.inf, NOWHERE, NOWHERE, 0
    for first in range(0, len(marks), _BLOCK):
        work = poll_after(work + 1)
        if vector.load(marks, first, _BLOCK) < 0:
            work += _BLOCK * len(steps)
            for index in range(first, first + _BLOCK):
                if marks[index] < 0:
                    total, other = _across(field, marks, steps, border, index)
                    if total < least:
                        least = total
                        near, far = (index, other) if marks[index] & FROM_START else (other, index)
    if near == NOWHERE:
        return near, far, True
    for end in (near, far):
        index, owner = end, marks[end] & OWNER
        while marks[index] & _MOVE != _NO_MOVE:
            marks[index] &= _MOVE
            index, work = index - steps[marks[index]], poll_after(work + 1)
        if marks[index] & OWNER != owner:
            return near, far, False
        marks[index] = _NO_MOVE
    return near, far, True
