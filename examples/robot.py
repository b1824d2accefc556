"""Drive a round robot across a ROS map: a path that it fits through, as a few waypoints in metres.

The nearer door is too narrow for it. Give a file name to save a picture.

Output:
59 cells, 6.26 m
10 waypoints, 5.96 m
-0.45 1.95
0.35 1.65
0.55 0.65
0.75 0.55
1.05 0.55
1.15 0.75
1.25 1.35
1.45 1.45
2.65 1.55
3.95 1.45
"""

import sys
from pathlib import Path

from clew import draw, formats, grid

RADIUS = 0.25  # metres
START, GOAL = (-0.45, 1.95), (3.95, 1.45)

office = formats.read_grid(Path(__file__).with_name("office.yaml"))
start, goal = office.to_cells([START, GOAL])
size = {"spacing": office.resolution, "radius": RADIUS}

path = grid.shortest_path(office.passable, start, goal, "octile", **size)
waypoints = grid.smooth(office.passable, path, **size)
print(f"{len(path.cells)} cells, {path.cost:.2f} m")
print(f"{len(waypoints.cells)} waypoints, {waypoints.cost:.2f} m")
for x, y in office.to_metres(waypoints.cells):
    print(f"{x:.2f} {y:.2f}")

for file in sys.argv[1:2]:
    draw.path(office.passable, [path, waypoints], unknown=office.unknown).save(file)
