"""Arrays as spaces: regions, fills, distance fields and paths, in two and three dimensions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clew.grid.fields import distances as distances
    from clew.grid.filling import fill as fill
    from clew.grid.labelling import label as label
    from clew.grid.labelling import label_rooms as label_rooms
    from clew.grid.plateaus import Extrema as Extrema
    from clew.grid.plateaus import extrema as extrema
    from clew.grid.prepared import Map as Map
    from clew.grid.regions import Regions as Regions
    from clew.grid.routes import Path as Path
    from clew.grid.routes import shortest_path as shortest_path
    from clew.grid.tracing import trace as trace

_HOMES = {
    "Extrema": "plateaus",
    "Map": "prepared",
    "Path": "routes",
    "Regions": "regions",
    "distances": "fields",
    "extrema": "plateaus",
    "fill": "filling",
    "label": "labelling",
    "label_rooms": "labelling",
    "shortest_path": "routes",
    "trace": "tracing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    globals()[name] = getattr(import_module(f"clew.grid.{_HOMES[name]}"), name)
    return globals()[name]
