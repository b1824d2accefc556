"""Count and measure the nuclei in a micrograph, though some of them touch.

Output:
    4 bright blobs
    6 whole nuclei
    nucleus 1: 128 square microns, brightness 148
    nucleus 2: 107 square microns, brightness 197
    nucleus 3: 105 square microns, brightness 176
    nucleus 4: 152 square microns, brightness 119
    nucleus 5: 126 square microns, brightness 139
    nucleus 6: 91 square microns, brightness 216
    touching: [[1, 2], [3, 5], [5, 6]]
"""

import numpy as np

from clew import grid

MICRONS = 0.5  # the side of a pixel
# Each nucleus: its row, its column, its radius in pixels, and how brightly it is stained.
NUCLEI = [(25, 25, 13, 150), (30, 47, 12, 200), (75, 35, 14, 120), (60, 90, 12, 180),
          (78, 101, 13, 140), (80, 123, 11, 220), (4, 100, 12, 160)]  # fmt: skip


def micrograph():
    """Stained discs with dark nucleoli, among noise. `formats.read_grid` would read a real one."""
    rows, columns = np.indices((100, 140))
    image = np.full(rows.shape, 20.0)
    for row, column, radius, stain in NUCLEI:
        distance = np.hypot(rows - row, columns - column)
        image[distance < radius] = stain
        image[distance < 2] = 40
    return image + np.random.default_rng(0).normal(0, 20, image.shape)


image = micrograph()
blobs = grid.label(grid.fill_holes(image > 70)).keep(min_size=30)
print(blobs.count, "bright blobs")

# A nucleus is thicker than the neck between two, so each has its own core. Flooding outwards from
# the cores parts the nuclei at their necks.
depth = grid.euclidean_distances(blobs.labels, MICRONS)
cores = grid.label(depth > 4.5, connectivity=8)
nuclei = grid.label(grid.watershed(-depth, cores, mask=blobs.labels)).keep(border=False)
print(nuclei.count, "whole nuclei")

table = grid.measure(nuclei, image, MICRONS)
for label, area, mean in zip(table["label"], table["area"], table["intensity_mean"], strict=True):
    print(f"nucleus {label}: {area:.0f} square microns, brightness {mean:.0f}")
print("touching:", grid.contacts(nuclei).pairs.tolist())
