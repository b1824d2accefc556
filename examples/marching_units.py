"""March 200 units to two camps while a gate shuts and opens: a flow field, and a prepared map.

One tree gives every unit its next step, so the army needs a new search only when the map changes.
A messenger, who is not slowed by mud, asks the prepared map for the way between the camps.

Output:
gate open: 125 go east and 75 south; the messenger's way is 161
gate shut: 65 go east and 134 south; the messenger's way is 183
gate open: 80 go east and 120 south; the messenger's way is 161
200 of 200 have arrived
"""

import numpy as np

from clew import grid

CAMPS = [(20, 120), (110, 10)]
GATE = [(row, 64) for row in range(28, 34)]

rows, columns = np.indices((128, 128))
passable = (columns != 64) | (rows > 120)  # a wall, with a gap at its far end
passable[tuple(np.transpose(GATE))] = True
mud = np.where((rows // 16 + columns // 16) % 3 == 0, 4, 1)
units = np.argwhere((rows < 50) & (rows % 5 == 0) & (columns < 60) & (columns % 3 == 0))
level = grid.Map(passable)

for is_open, turns in (True, 30), (False, 20), (True, 200):
    passable[tuple(np.transpose(GATE))] = is_open
    level.update(GATE, is_open)
    flow = grid.shortest_path_tree(passable, CAMPS, "octile", mud, reverse=True)
    bound_for = np.bincount(flow.nearest[tuple(units.T)] + 1, minlength=3)[1:]
    print(
        f"gate {'open' if is_open else 'shut'}: {bound_for[0]} go east and {bound_for[1]} south;"
        f" the messenger's way is {level.path(*CAMPS).cost:.0f}"
    )
    for _ in range(turns):
        ahead = flow.parents[tuple(units.T)]  # -1 in a camp, or in the shut gate
        units = np.where(ahead < 0, units, ahead)

print(f"{sum(tuple(unit) in CAMPS for unit in units.tolist())} of {len(units)} have arrived")
