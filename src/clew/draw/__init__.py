"""Pictures, replays and DOT.

Each call returns an object that shows itself in a notebook and has `save(file)`. Pictures need
the `images` extra; replays and DOT need nothing.
"""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.draw.boards import queens, sudoku, tour
    from clew.draw.charts import packing
    from clew.draw.documents import Dot, Picture, Replay
    from clew.draw.graphviz import dot
    from clew.draw.maps import distances, path, regions, territories
    from clew.draw.replay.grid import replay_path
    from clew.draw.replay.tiles import replay_tiles
    from clew.draw.replay.tree import replay_tree

__all__ = [
    "Dot",
    "Picture",
    "Replay",
    "distances",
    "dot",
    "packing",
    "path",
    "queens",
    "regions",
    "replay_path",
    "replay_tiles",
    "replay_tree",
    "sudoku",
    "territories",
    "tour",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew.draw.boards": ["queens", "sudoku", "tour"],
        "clew.draw.charts": ["packing"],
        "clew.draw.documents": ["Dot", "Picture", "Replay"],
        "clew.draw.graphviz": ["dot"],
        "clew.draw.maps": ["distances", "path", "regions", "territories"],
        "clew.draw.replay.grid": ["replay_path"],
        "clew.draw.replay.tiles": ["replay_tiles"],
        "clew.draw.replay.tree": ["replay_tree"],
    },
)
