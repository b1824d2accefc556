"""Reading shortest paths off a finished field of distances.

A step is *tight* if the distance at its start plus its cost equals the distance at its end. The
shortest paths are the chains of tight steps.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import select, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.grid.paths.padded_grid import (
    WALL,
    Field,
    Geometry,
    Integers,
    MoveTable,
    Wrapping,
    flat_index,
    is_among,
    wrap_shifts,
)
from clew.grid.paths.terrain import Terrain

#: The distances, the costs, the geometry, the moves and their corner masks; the least distance
#: that means "not reached"; and the factor by which two sums may differ and still be a tie.
Solved: TypeAlias = tuple[Field, NDArray[Any], Geometry, MoveTable, Integers, float, float]

#: The parent move of a cell that has none yet.
UNCLAIMED = -1


def solved(terrain: Terrain, field: Field, beyond: float) -> Solved:
    """Lengths such as √2 round differently in each order of steps, so their ties get some slack."""
    layout = terrain.layout
    slack = 1.0 if all(map(float.is_integer, terrain.moves.lengths)) else 1 + 1e-12
    tables = layout.geometry, layout.move_table, layout.corner_masks
    return field, terrain.flat_costs, *tables, float(beyond), slack


@inline
def _step(search: Solved, wrapping: Wrapping, index: int, flat: int, move: int) -> tuple[int, bool]:
    """Give where a move from a reached cell leads, and whether it is tight if no corner bars it."""
    field, cost, geometry, (steps, cost_steps, lengths), _, beyond, slack = search
    shift, cost_shift = wrap_shifts(index, move, 1, geometry, wrapping)
    near = index + steps[unsigned(move)] + shift
    paid = min(unsigned(flat + cost_steps[unsigned(move)] + cost_shift), unsigned(len(cost) - 1))
    before, after = field[unsigned(index)], field[unsigned(near)]
    total = before + lengths[unsigned(move)] * cost[paid]
    is_tie = (total == after) | (before < after) & (total <= after * slack)
    return near, bool(is_tie & (after >= 0) & (after < beyond))


@kernel
def claim_for_sources(
    search: Solved, wrapping: Wrapping, sources: Integers, are_roots: NDArray[np.bool_],
    parent_moves: Field, nearest: NDArray[np.int32], queue: NDArray[np.uint32],
) -> None:  # fmt: skip
    """Let each root in turn claim all that its tight steps reach, breadth first.

    So of equally near sources the first wins, and the parents form a forest even at no cost.
    """
    field, _, geometry, (steps, _, _), corner_masks, _, _ = search
    work = 0
    for number, source in enumerate(sources):
        work = poll_after(work + 1)
        if not are_roots[number] or parent_moves[source] != UNCLAIMED:
            continue
        parent_moves[source], queue[0] = len(steps), source
        head, tail = 0, 1
        while head < tail:
            index = signed(queue[unsigned(head)])
            head, work = head + 1, poll_after(work + len(steps))
            nearest[unsigned(index)] = number
            flat, walls = flat_index(index, geometry), 0
            for move in range(len(steps)):
                near, is_tight = _step(search, wrapping, index, flat, move)
                old = parent_moves[unsigned(near)]
                is_new = is_tight & (old == UNCLAIMED) & (walls & corner_masks[unsigned(move)] == 0)
                walls |= (field[unsigned(near)] == WALL) << (move & 63)
                parent_moves[unsigned(near)] = select(is_new, move, old)
                queue[unsigned(tail)] = near
                tail += is_new


@kernel
def list_predecessors(search: Solved, wrapping: Wrapping, index: int, found: Integers) -> int:
    """List the other cells from which a tight step leads to an index, and count them."""
    field, _, geometry, (steps, _, _), corner_masks, beyond, _ = search
    count = walls = 0
    for move in range(len(steps)):
        before = index - steps[move] + wrap_shifts(index, move, -1, geometry, wrapping)[0]
        # A diagonal brushes the same cells from either end.
        walls |= (field[before] == WALL) << (move & 63)
        if before != index and 0 <= field[before] < beyond and not walls & corner_masks[move]:
            found[count] = before
            count += _step(search, wrapping, before, flat_index(before, geometry), move)[1]
    return count


@kernel
def first_in_order(
    search: Solved, wrapping: Wrapping, index: int, goals: Integers, parent_moves: Field
) -> int:
    """Follow tight steps depth first, in the order of the moves, and give the first goal met.

    One of the goals must lie ahead, and no move may have a corner mask.
    """
    _, _, geometry, (steps, _, _), _, _, _ = search
    parent_moves[index] = len(steps)
    move = work = 0
    while not is_among(index, goals):
        work = poll_after(work + 4)
        if move == len(steps):
            move = parent_moves[index]
            index += wrap_shifts(index, move, -1, geometry, wrapping)[0] - steps[move]
        else:
            near, is_tight = _step(search, wrapping, index, flat_index(index, geometry), move)
            if is_tight and parent_moves[near] == UNCLAIMED:
                parent_moves[near] = move
                index, move = near, -1
        move += 1
    return index
