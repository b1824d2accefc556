"""Labelling and filling, for values of every size."""

import tempfile
from pathlib import Path

import numpy as np

from clew import formats, grid


def warm() -> None:
    for dtype in (np.uint8, np.uint16, np.uint32, np.uint64):
        image = np.eye(2, dtype=dtype)
        grid.fill(image, (0, 0))
        grid.extrema(image).peaks.sizes.sum()
    grid.label(np.eye(256, dtype=bool), connectivity=8)  # two rows at a time
    grid.label(np.eye(512, dtype=bool, order="F"))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "grid.txt")
        file.write_bytes(b"0 1\n" * 1_000_000)
        formats.read_grid(file)
