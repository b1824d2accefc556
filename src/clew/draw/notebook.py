"""What each kind of result looks like in a notebook."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clew import draw
from clew._core.errors import MissingExtra
from clew._core.messages import counted
from clew.draw import colours
from clew.draw.canvas import captioned
from clew.draw.text import figure, state_text

_MAX_LINKS = 40
_MAX_EDGES = 300


def bundle(result: Any, drawer: str, *parts: Any) -> dict[str, Any]:
    """The forms of a result, by media type. Without any, a notebook shows its `repr`."""
    try:
        drawing = _DRAWERS[drawer](*parts)
    except MissingExtra as missing:
        return {"text/plain": f"{result!r}\n(No picture: {missing})"}
    if isinstance(drawing, draw.Picture):
        return {"image/png": bytes(drawing)}
    if isinstance(drawing, draw.Replay):
        return {"text/html": drawing._repr_html_()}
    if isinstance(drawing, draw.Dot):
        return {"image/svg+xml": svg} if (svg := drawing._repr_svg_()) else {}
    return {} if drawing is None else {"text/html": drawing}


def _grid_path(path: Any, ground: Any) -> Any:
    """The path on its map, unless that is gone or has been changed so as to block it."""
    if ground is not None and ground[tuple(path.cells.T)].all():
        return draw.path(ground, path)
    bare = draw.path(np.broadcast_to(True, path.cells.max(axis=0) + 1), path)
    return captioned(bare.image, "Its map is gone or changed: use clew.draw.path(passable, path).")


def _packing(packing: Any, problem: Any) -> Any:
    return None if problem is None else draw.packing(packing, *problem)


def _tiles(solution: Any, board: Any) -> Any:
    return None if board is None else draw.replay_tiles(board, solution)


def _graph(graph: Any) -> Any:
    return draw.dot(graph) if graph.node_count + graph.edge_count <= 2 * _MAX_EDGES else None


def _exploration(found: Any) -> Any:
    from clew.draw.charts import bars

    cut_short = "" if found.complete else ", cut short"
    return bars(found.sizes, f"{counted(found.total, 'state')}, by distance{cut_short}")


def _components(parts: Any) -> Any:
    from clew.draw.charts import bars

    caption = f"nodes in each of {counted(parts.count, 'component')}"
    return bars(parts.sizes.tolist(), caption)


def _chain(states: Sequence[Any], moves: Sequence[Any] | None, cost: Any) -> str:
    """States in boxes, joined by arrows. The middle of a long path is left out."""
    style = f"border: 1.5px solid {colours.THREAD}; border-radius: 6px; padding: 2px 7px"

    def link(at: int) -> str:
        box = (
            f'<span style="{style}; white-space: pre">{html.escape(state_text(states[at]))}</span>'
        )
        move = f"<sup>{html.escape(state_text(moves[at - 1]))}</sup>" if moves and at else ""
        return f"{move}→ {box}" if at else box

    count, half = len(states), _MAX_LINKS // 2
    if count <= _MAX_LINKS:
        links = list(map(link, range(count)))
    else:
        gap = f"→ … {count - _MAX_LINKS:,} more …"
        links = [*map(link, range(half)), gap, *map(link, range(count - half, count))]
    price = html.escape(figure(cost) if isinstance(cost, float) else str(cost))
    # These classes keep Jupyter from reading dollar signs in a state as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="line-height: 2.2">'
        f"{' '.join(links)} &nbsp; <b>cost {price}</b></div>"
    )


_DRAWERS: dict[str, Callable[..., Any]] = {
    "backtracking trace": lambda trace: draw.replay_tree(trace),
    "chain": _chain,
    "components": _components,
    "exploration": _exploration,
    "graph": _graph,
    "graph tree": lambda tree: _graph(tree.graph) and draw.dot(tree),
    "grid path": _grid_path,
    "grid tree": lambda tree, passable: draw.territories(tree, passable),
    "map": lambda passable, cost: draw.path(passable, cost=cost),
    "packing": _packing,
    "regions": lambda regions: draw.regions(regions),
    "tiles": _tiles,
}
