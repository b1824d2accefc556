"""Where a search from both ends of a path meets itself.

The start and the goal spread through one field, and each place belongs to whichever is nearer.
If all moves have length 1 and can be reversed, a cheapest path crosses the border between the two
where the distances on either side add up to least (as in Mehlhorn's method for Steiner trees).
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew.grid.paths.padded_grid import NOWHERE, WALL, Field, Frame, Integers

# The bits of a place's arrival: the move, the end that it came from, and a mark on the border.
_MOVE, FROM_START, FROM_GOAL, _CONTACT = 31, 32, 64, -128
OWNER = FROM_START | FROM_GOAL
_NO_MOVE = _MOVE
_WINDOW = 8  # arrivals that are read at once

#: The steps at which windows begin that cover all the moves, and the moves' guards.
Crossing: TypeAlias = tuple[Integers, Integers]


def crossing_of(frame: Frame) -> Crossing:
    windows: list[int] = []
    for step in sorted(frame.steps.tolist()):
        if not windows or step >= windows[-1] + _WINDOW:
            windows.append(step)
    return np.array(windows, np.int64), frame.guards


def first_arrivals(frame: Frame, start: int, goal: int) -> Field:
    """The arrivals before the search. The two ends may touch already."""
    arrivals = np.zeros(frame.size + _WINDOW, np.int8)
    arrivals[start], arrivals[goal] = FROM_START | _NO_MOVE, FROM_GOAL | _NO_MOVE | _CONTACT
    return arrivals


def best_crossing(frame: Frame, field: Field, arrivals: Field) -> tuple[int, int] | None:
    """Find the places on the start's and the goal's side of the best crossing, and clear the marks.

    They are NOWHERE if the sides never met. None means that rounding has mixed up the owners.
    """
    contacts = np.flatnonzero(arrivals < 0)
    near, far = _best_crossing(field, arrivals, frame.steps, frame.guards, contacts)
    arrivals &= _MOVE
    return (near, far) if near or far else None


@inline
def note_contact(
    field: Field, arrivals: Field, steps: Integers, crossing: Crossing, place: int
) -> float:
    """Mark a place if it is close to the other side, and give the least sum across, or infinity."""
    windows, guards = crossing
    around = vector.splat(0, np.int8, _WINDOW)
    for window in range(len(windows)):
        around |= vector.load(arrivals, place + windows[unsigned(window)], _WINDOW)
    strangers = around & (~arrivals[unsigned(place)] & OWNER) != 0
    if not strangers:
        return math.inf
    arrivals[unsigned(place)] |= _CONTACT
    return _across(field, arrivals, steps, guards, place)[0]


@inline
def _across(
    field: Field, arrivals: Field, steps: Integers, guards: Integers, place: int
) -> tuple[float, int]:
    """Give the least sum of a place's distance and one on the other side, and where that is."""
    least, other, walls = math.inf, NOWHERE, 0
    for move in range(len(steps)):
        near = place + steps[unsigned(move)]
        total = field[unsigned(place)] + field[unsigned(near)]
        walls |= (field[unsigned(near)] == WALL) << move
        is_across = arrivals[unsigned(near)] & ~arrivals[unsigned(place)] & OWNER
        if is_across and total < least and not walls & guards[unsigned(move)]:
            least, other = total, near
    return least, other


@kernel
def _best_crossing(
    field: Field, arrivals: Field, steps: Integers, guards: Integers, contacts: NDArray[Any]
) -> tuple[int, int]:
    least, near, far = math.inf, NOWHERE, NOWHERE
    for place in contacts:
        total, other = _across(field, arrivals, steps, guards, place)
        if total < least:
            least = total
            near, far = (place, other) if arrivals[place] & FROM_START else (other, place)
    if least < math.inf:
        for end in (near, far):
            root = end
            while arrivals[root] & _MOVE != _NO_MOVE:
                root -= steps[arrivals[root] & _MOVE]
            if (arrivals[root] ^ arrivals[end]) & OWNER:
                return 0, 0
    return near, far
