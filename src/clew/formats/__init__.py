"""Files to arrays and back. Every reader takes a path, `-` for standard input, or a `.gz`."""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.formats.graphs import read_edges, read_graph, read_pairs
    from clew.formats.grids import GridFile, read_grid
    from clew.formats.movingai import Scenario, read_scenario
    from clew.formats.saving import save_array
    from clew.formats.sudoku import SudokuBlock, read_sudokus
    from clew.formats.tiles import parse_tile_boards, read_tile_boards
    from clew.formats.weights import Weights, read_weights

__all__ = [
    "GridFile",
    "Scenario",
    "SudokuBlock",
    "Weights",
    "parse_tile_boards",
    "read_edges",
    "read_graph",
    "read_grid",
    "read_pairs",
    "read_scenario",
    "read_sudokus",
    "read_tile_boards",
    "read_weights",
    "save_array",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew.formats.graphs": ["read_edges", "read_graph", "read_pairs"],
        "clew.formats.grids": ["GridFile", "read_grid"],
        "clew.formats.movingai": ["Scenario", "read_scenario"],
        "clew.formats.saving": ["save_array"],
        "clew.formats.sudoku": ["SudokuBlock", "read_sudokus"],
        "clew.formats.tiles": ["parse_tile_boards", "read_tile_boards"],
        "clew.formats.weights": ["Weights", "read_weights"],
    },
)
