"""The replay of a backtracking search."""

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.backtrack import Trace
from clew.draw.colours import OUTCOMES
from clew.draw.documents import Replay
from clew.draw.replay.page import packed, page
from clew.draw.text import counted, state_text

_MAX_NODES = 3000


def replay_tree(trace: Trace, *, title: str = "A backtracking search") -> Replay:
    """Play what `backtrack.trace` recorded: the tree grows, and each cut shows what made it.

    Of more than 3,000 states, the smallest subtrees are folded away, and the page says so.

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
    kept = _kept(parents)
    place = np.full(len(visits) + 1, -1)  # the last entry is the parent of a start
    place[kept] = np.arange(len(kept))
    # Each step also accounts for the hidden states that come before the next.
    ends = np.append(kept, len(visits))[1:] - 1
    hidden_goals = np.flatnonzero((outcomes == kinds.index("goal")) & (place[:-1] < 0))
    record = {
        "parents": packed(place[parents[kept]]),
        "outcomes": packed(outcomes[kept]),
        "folded": packed(np.isin(kept, parents[place[:-1] < 0])),
        "hidesGoal": packed(np.isin(np.arange(len(kept)), kept.searchsorted(hidden_goals) - 1)),
        "isBest": packed([visits[node].is_best for node in kept.tolist()]),
        "states": [state_text(visits[node].state) for node in kept.tolist()],
        "kinds": [
            {"colour": colour, "name": name, "counts": packed(np.cumsum(outcomes == kind)[ends])}
            for kind, (colour, name) in enumerate(OUTCOMES.values())
        ],
    }
    notes = []
    if not trace.complete:
        notes.append(f"The record stops after {len(visits):,} states; the search goes on.")
    if len(kept) < len(visits):
        notes.append(f"Thinned: {len(kept):,} states are drawn, and the smallest subtrees are")
        notes.append("folded into triangles. The counts are exact.")
    summary = f"{counted(len(visits), 'state')}, in the order that clew.backtrack met them"
    return page("tree", title, summary, notes, record)


def _kept(parents: NDArray[np.int64]) -> NDArray[np.intp]:
    """The children of the largest subtrees, in order. A state's parent is kept before it is."""
    sizes = [1] * (len(parents) + 1)
    for node, parent in reversed(list(enumerate(parents.tolist()))):
        sizes[parent] += sizes[node]
    return np.sort(np.argsort(-np.array(sizes)[parents], kind="stable")[:_MAX_NODES])
