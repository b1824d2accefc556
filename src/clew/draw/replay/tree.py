"""The replay of a backtracking search."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.messages import counted
from clew.backtrack import Trace
from clew.draw.colours import OUTCOMES
from clew.draw.documents import Replay
from clew.draw.replay.page import packed, page
from clew.draw.text import state_text

_MAX_NODES = 3000
_MAX_BOARD_CELLS = 64 * 64

Board = Callable[[Any], Iterable[Iterable[Any]]]


def replay_tree(
    trace: Trace, *, title: str = "A backtracking search", board: Board | None = None
) -> Replay:
    """Play what `backtrack.trace` recorded: the tree grows, and each cut shows what made it.

    Of more than 3,000 states, some are folded away, and the page says so. The optimum is always
    kept, and so are as many other solutions as fit. `board` turns a state into rows of cells,
    such as strings, which the page draws as a board. All boards must have the same shape.

    >>> from clew import backtrack
    >>> walk = backtrack.trace(7, lambda x: [x - 2, x - 3], 0, prune=lambda x: x < 0)
    >>> replay_tree(walk).html[:15]
    '<!doctype html>'
    """
    if not isinstance(trace, Trace):
        raise InputError(f"trace must be what backtrack.trace returns, not {type(trace).__name__}")
    visits, kinds = trace.visits, list(OUTCOMES)
    parents = np.array([visit.parent for visit in visits], np.int64)
    outcomes = np.array([kinds.index(visit.outcome) for visit in visits], np.int64)
    goals = np.flatnonzero(outcomes == kinds.index("goal")).tolist()
    bests = [node for node, visit in enumerate(visits) if visit.is_best]
    kept = _kept(parents, bests[::-1] + goals)
    place = np.full(len(visits) + 1, -1)  # the last entry is the parent of a start
    place[kept] = np.arange(len(kept))
    # Each step also accounts for the hidden states that come before the next.
    ends = np.append(kept, len(visits))[1:] - 1
    record = {
        "parents": packed(place[parents[kept]]),
        "outcomes": packed(outcomes[kept]),
        "folded": packed(np.isin(kept, parents[place[:-1] < 0])),
        "hidesGoal": packed(np.isin(kept, _folds_over(goals, parents, place >= 0))),
        "isBest": packed([visits[node].is_best for node in kept.tolist()]),
        "states": [state_text(visits[node].state) for node in kept.tolist()],
        "boards": board and _boards(board, [visits[node].state for node in kept.tolist()]),
        "kinds": [
            {"colour": colour, "name": name, "counts": packed(np.cumsum(outcomes == kind)[ends])}
            for kind, (colour, name) in enumerate(OUTCOMES.values())
        ],
    }
    notes = []
    if not trace.complete:
        notes.append(f"The record stops after {len(visits):,} states; the search goes on.")
    if len(kept) < len(visits):
        notes.append(f"Thinned: {len(kept):,} states are drawn, and the others are")
        notes.append("folded into triangles. The counts are exact.")
    summary = f"{counted(len(visits), 'state')}, in the order that clew.backtrack met them"
    verdict = ""
    if not goals and not bests:
        verdict = "There is no solution." if trace.complete else "No solution has been met so far."
    return page("tree", title, summary, notes, record, verdict)


def _kept(parents: NDArray[np.int64], solutions: list[int]) -> NDArray[np.intp]:
    """The states to draw, in order. A state's parent is kept before it is.

    They are the routes to the first `solutions`, and then the children of the largest subtrees.
    """
    parent_of = parents.tolist()
    on_routes: set[int] = set()
    for node in solutions:
        if len(on_routes) > 2 * _MAX_NODES // 3:
            break
        while node >= 0 and node not in on_routes:
            on_routes.add(node)
            node = parent_of[node]
    sizes = [1] * (len(parents) + 1)
    for node, parent in reversed(list(enumerate(parent_of))):
        sizes[parent] += sizes[node]
    ranks = -np.array(sizes)[parents]
    ranks[list(on_routes)] = -sizes[-1] - 1
    return np.sort(np.argsort(ranks, kind="stable")[: max(_MAX_NODES, len(on_routes))])


def _folds_over(goals: list[int], parents: NDArray[np.int64], is_kept: NDArray[np.bool_]) -> Any:
    """The nearest kept ancestor of each goal that is not kept itself."""
    nearest = np.where(is_kept, np.arange(len(is_kept)), np.append(parents, -1))
    while not np.array_equal(further := nearest[nearest], nearest):
        nearest = further
    return nearest[[goal for goal in goals if not is_kept[goal]]]


def _boards(board: Board, states: list[Any]) -> dict[str, Any] | None:
    """Every state's cells, as places in a list of the distinct symbols."""
    symbols: dict[Any, int] = {}
    shape, cells = None, []
    for state in states:
        rows = [[symbols.setdefault(cell, len(symbols)) for cell in row] for row in board(state)]
        shape = shape or (len(rows), len(rows[0]) if rows else 0)
        if list(map(len, rows)) != [shape[1]] * shape[0] or shape[0] * shape[1] > _MAX_BOARD_CELLS:
            raise InputError(
                f"board must give rectangles of one shape and at most {_MAX_BOARD_CELLS:,} cells,"
                f" but does not for {state_text(state)}"
            )
        cells += [cell for row in rows for cell in row]
    if shape is None:
        return None
    names = list(map(state_text, symbols))
    return {"rows": shape[0], "columns": shape[1], "symbols": names, "cells": packed(cells)}
