"""Arrays as spaces: regions, fills, distance fields and paths, in two and three dimensions."""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.grid.paths.any_angle import smooth
    from clew.grid.paths.distances import distances
    from clew.grid.paths.path import Path
    from clew.grid.paths.prepared_map import Map
    from clew.grid.paths.shortest_path import shortest_path
    from clew.grid.paths.trace import Trace, trace
    from clew.grid.paths.tree import ShortestPathTree, shortest_path_tree
    from clew.grid.regions.contacts import Contacts, contacts
    from clew.grid.regions.euclidean import euclidean_distances
    from clew.grid.regions.extrema import Extrema, extrema
    from clew.grid.regions.flood_fill import fill, fill_holes
    from clew.grid.regions.label import label, label_rooms
    from clew.grid.regions.measure import measure
    from clew.grid.regions.result import Regions
    from clew.grid.regions.watershed import watershed

__all__ = [
    "Contacts",
    "Extrema",
    "Map",
    "Path",
    "Regions",
    "ShortestPathTree",
    "Trace",
    "contacts",
    "distances",
    "euclidean_distances",
    "extrema",
    "fill",
    "fill_holes",
    "label",
    "label_rooms",
    "measure",
    "shortest_path",
    "shortest_path_tree",
    "smooth",
    "trace",
    "watershed",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew.grid.paths.distances": ["distances"],
        "clew.grid.regions.euclidean": ["euclidean_distances"],
        "clew.grid.regions.measure": ["measure"],
        "clew.grid.regions.contacts": ["Contacts", "contacts"],
        "clew.grid.regions.watershed": ["watershed"],
        "clew.grid.regions.flood_fill": ["fill", "fill_holes"],
        "clew.grid.regions.label": ["label", "label_rooms"],
        "clew.grid.regions.extrema": ["Extrema", "extrema"],
        "clew.grid.paths.prepared_map": ["Map"],
        "clew.grid.regions.result": ["Regions"],
        "clew.grid.paths.shortest_path": ["shortest_path"],
        "clew.grid.paths.path": ["Path"],
        "clew.grid.paths.any_angle": ["smooth"],
        "clew.grid.paths.tree": ["ShortestPathTree", "shortest_path_tree"],
        "clew.grid.paths.trace": ["Trace", "trace"],
    },
)
