"""Files to arrays and back. Every reader takes a path, `-` for standard input, or a `.gz`."""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.formats.document import read_text
    from clew.formats.edges import Edges
    from clew.formats.fields import normalize_name
    from clew.formats.graphs import GraphFile, read_edges, read_graph, read_pairs
    from clew.formats.grid_file import GridFile
    from clew.formats.grids import read_grid
    from clew.formats.occupancy import ros_image_path
    from clew.formats.printing import format_rows, write_rows
    from clew.formats.saving import save_array
    from clew.formats.scenarios import Scenario, read_scenario
    from clew.formats.sudoku import SudokuBlock, read_sudokus
    from clew.formats.tiles import TileBoards, parse_tile_boards, read_tile_boards
    from clew.formats.weights import Weights, parse_weight, read_weights

__all__ = [
    "Edges",
    "GraphFile",
    "GridFile",
    "Scenario",
    "SudokuBlock",
    "TileBoards",
    "Weights",
    "format_rows",
    "normalize_name",
    "parse_tile_boards",
    "parse_weight",
    "read_edges",
    "read_graph",
    "read_grid",
    "read_pairs",
    "read_scenario",
    "read_sudokus",
    "read_text",
    "read_tile_boards",
    "read_weights",
    "ros_image_path",
    "save_array",
    "write_rows",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew.formats.document": ["read_text"],
        "clew.formats.edges": ["Edges"],
        "clew.formats.fields": ["normalize_name"],
        "clew.formats.graphs": ["GraphFile", "read_edges", "read_graph", "read_pairs"],
        "clew.formats.grid_file": ["GridFile"],
        "clew.formats.grids": ["read_grid"],
        "clew.formats.occupancy": ["ros_image_path"],
        "clew.formats.printing": ["format_rows", "write_rows"],
        "clew.formats.saving": ["save_array"],
        "clew.formats.scenarios": ["Scenario", "read_scenario"],
        "clew.formats.sudoku": ["SudokuBlock", "read_sudokus"],
        "clew.formats.tiles": ["TileBoards", "parse_tile_boards", "read_tile_boards"],
        "clew.formats.weights": ["Weights", "parse_weight", "read_weights"],
    },
)
