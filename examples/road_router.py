"""From a DataFrame of roads to a saved router, and an origin-destination matrix in minutes.

Output:
Router(6 nodes)
          Harbour  Hospital  School
Depot          13        10      12
Hospital        9         0       5
Harbour -> Hospital -> Market -> Bridge -> Depot: 19 minutes
"""

import tempfile
from pathlib import Path

import pandas as pd

from clew import graph

roads = pd.DataFrame(
    [
        ("Depot", "Bridge", 4, False),
        ("Bridge", "Market", 3, False),
        ("Bridge", "Harbour", 9, True),
        ("Market", "Hospital", 3, False),
        ("Market", "School", 5, True),
        ("School", "Hospital", 5, False),
        ("Hospital", "Harbour", 9, False),
    ],
    columns=["from", "to", "minutes", "one_way"],
)
back = roads[~roads["one_way"]].rename(columns={"from": "to", "to": "from"})
arcs = pd.concat([roads, back])
network = graph.Graph.from_pairs(arcs[["from", "to"]], weights=arcs["minutes"])

with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "town.router")
    graph.Router(network).save(file)  # once
    router = graph.Router.load(file)  # in each program that asks
print(router)

origins, destinations = ["Depot", "Hospital"], ["Harbour", "Hospital", "School"]
print(pd.DataFrame(router.matrix(origins, destinations), origins, destinations))

way = router.path("Harbour", "Depot")
print(f"{' -> '.join(way.nodes)}: {way.cost} minutes")
