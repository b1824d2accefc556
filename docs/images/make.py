"""Make the manual's pictures. From the repository's root: `python -m docs.images.make`.

It needs the `test` extra, and Chromium on PATH.
"""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import grids
from benchmarks.browser import chromium
from clew import backtrack, draw, grid
from clew.solvers import packing, queens, sudoku, tours

HERE = Path(__file__).parent
SUDOKU = "4.....8.5.3..........7......2.....6.....8.4......1.......6.3.7.5..2.....1.4......"


def searches():
    shape = 108, 135
    start, goal = (58, 44), (46, 104)
    land = grids.terrain(shape, 9, seed=3) < 0.72
    rows, columns = np.indices(shape)
    marsh = 1 + 3 * np.clip(2 - np.hypot((rows - 50) / 8, (columns - 74) / 7), 0, 1)
    return draw.replay_path(land, start, goal, "octile", marsh)


def coins():
    """The fewest coins that make 20. A state is the sum so far, and the number of coins."""
    walk = backtrack.trace(
        (0, 0),
        lambda state: [(state[0] + coin, state[1] + 1) for coin in (7, 5, 5, 2)],
        lambda state: state[0] == 20,
        cost=lambda state: state[1],
        bound=lambda state: state[1] + (20 - state[0]) // 7,
        prune=lambda state: state[0] > 20,
        canonical=lambda state: state,
        memo=True,
    )
    return draw.replay_tree(walk, title="The fewest coins that make 20")


def screenshot(browser, replay, parts):
    """The page at its last step, from the top of one part to the bottom of another."""
    with tempfile.TemporaryDirectory() as folder:
        replay.save(file := Path(folder, "replay.html"))
        page = browser.new_page(viewport={"width": 1100, "height": 760}, device_scale_factor=1.5)
        page.goto(file.as_uri())
        page.wait_for_selector("[data-ready]")
        page.keyboard.press("End")
        first, last = (page.locator(part).bounding_box() for part in parts)
        top, bottom = first["y"], last["y"] + last["height"]
        clip = {"x": 12, "y": top - 10, "width": 1076, "height": bottom - top + 18}
        return Image.open(io.BytesIO(page.screenshot(clip=clip)))


def shelves(*rows, width=1400):
    """Scale each row's pictures to one height, so that the row fills the width."""
    placed, top = [], 0
    for row in rows:
        height, left = int(width / sum(it.image.width / it.image.height for it in row)), 0
        for picture in row:
            size = height * picture.image.width // picture.image.height, height
            placed.append((picture.image.resize(size, Image.Resampling.LANCZOS), (left, top)))
            left += size[0]
        top += height
    sheet = Image.new("RGB", (width, top), "white")
    for image, corner in placed:
        sheet.paste(image, corner)
    return sheet


def maps():
    maze = np.pad(grids.maze((25, 25), seed=4), 1)
    caves = grids.terrain((200, 200), 12, seed=2) < 0.62
    return shelves(
        [
            draw.path(maze, grid.shortest_path(maze, (1, 1), (25, 25))),
            draw.regions(grid.label(~caves)),
            draw.distances(grid.distances(caves, (100, 100), "octile"), caves),
        ]
    )


def puzzles():
    weights = np.random.default_rng(1).integers(15, 70, 20)
    return shelves(
        [
            draw.sudoku(SUDOKU, sudoku.solve(SUDOKU)),
            draw.queens(next(queens.solutions(8))),
            draw.tour(tours.first(6, 6, (0, 0))),
            draw.packing(packing.pack(weights, 100), weights, 100),
        ]
    )


def main():
    images = {"maps": maps(), "puzzles": puzzles()}
    with chromium() as browser:
        images["searches"] = screenshot(browser, searches(), ["#stage", "#legend"])
        images["tree"] = screenshot(browser, coins(), ["header", "nav"])
    for name, image in images.items():
        image.convert("RGB").save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
