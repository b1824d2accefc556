"""Arrays as spaces: regions, fills, distance fields and paths, in two and three dimensions."""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.grid.fields import distances
    from clew.grid.filling import fill
    from clew.grid.labelling import label, label_rooms
    from clew.grid.plateaus import Extrema, extrema
    from clew.grid.prepared import Map
    from clew.grid.regions import Regions
    from clew.grid.routes import Path, shortest_path
    from clew.grid.tracing import Trace, trace

__all__ = [
    "Extrema",
    "Map",
    "Path",
    "Regions",
    "Trace",
    "distances",
    "extrema",
    "fill",
    "label",
    "label_rooms",
    "shortest_path",
    "trace",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew.grid.fields": ["distances"],
        "clew.grid.filling": ["fill"],
        "clew.grid.labelling": ["label", "label_rooms"],
        "clew.grid.plateaus": ["Extrema", "extrema"],
        "clew.grid.prepared": ["Map"],
        "clew.grid.regions": ["Regions"],
        "clew.grid.routes": ["Path", "shortest_path"],
        "clew.grid.tracing": ["Trace", "trace"],
    },
)
