"""Still pictures, checked by their pixels."""

import io
import sys
from decimal import Decimal

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from clew import InputError, draw, grid
from clew.draw import colours
from clew.solvers.packing import Packing

MARGIN, PITCH = 15, 48
RING = np.ones((3, 10), bool)
RING[1, 1:-1] = False


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(bytes(picture))))


def where(picture, colour):
    return (pixels(picture) == colours.rgb(colour)).all(axis=2)


def cells_of(picture, shape):
    """Each cell's square of pixels, in a picture of a small map."""
    body = pixels(picture)[MARGIN:, MARGIN:][: shape[0] * PITCH, : shape[1] * PITCH]
    return body.reshape(shape[0], PITCH, shape[1], PITCH, 3).swapaxes(1, 2)


def centres_of(picture, shape):
    middles = cells_of(picture, shape)[:, :, PITCH // 2, PITCH // 2]
    return np.array([[colours.named(colour) for colour in row] for row in middles])


def test_a_small_map_is_scaled_up_crisply():
    squares = cells_of(draw.path(RING), RING.shape)
    expected = np.where(RING[..., None], colours.rgb(colours.GROUND), colours.rgb(colours.WALL))
    assert (squares == expected[:, :, None, None]).all()


def test_a_route_lies_on_its_cells():
    path = grid.shortest_path(RING, (0, 2), (2, 1))
    expected = np.where(RING, colours.GROUND, colours.WALL)
    expected[tuple(path.cells.T)] = colours.THREAD
    expected[0, 2], expected[2, 1] = colours.START, colours.GOAL
    assert (centres_of(draw.path(RING, path), RING.shape) == expected).all()


def test_a_route_stays_visible_on_a_huge_map_shrunk_to_a_thumbnail():
    cells = np.arange(4096, dtype=np.int32).repeat(2).reshape(-1, 2)
    picture = draw.path(np.ones((4096, 4096), bool), grid.Path(cells, 4095))
    assert max(picture.image.size) < 2300
    small = np.asarray(picture.image.reduce(6)).astype(int)
    is_red = small[..., 0] - small[..., 1] > 100
    assert is_red[15:335].any(axis=1).all()


def test_dear_ground_is_darker_and_infinite_cost_is_a_wall():
    cost = np.ones(RING.shape)
    cost[0, :2] = 9, np.inf
    shown = centres_of(draw.path(RING, cost=cost), RING.shape)[0, :3].tolist()
    assert shown == [colours.DEAREST_GROUND, colours.WALL, colours.GROUND]


def test_each_region_has_its_own_colour():
    regions = grid.label(np.random.default_rng(0).integers(0, 5, (12, 16)))
    shown = centres_of(draw.regions(regions), (12, 16))
    pairs = set(zip(regions.labels.ravel().tolist(), shown.ravel().tolist(), strict=True))
    assert len(pairs) == len(set(shown.ravel())) == regions.count + 1
    assert (0, colours.GROUND) in pairs
    assert len(np.unique(colours.distinct(), axis=0)) == 4093


@pytest.mark.parametrize("cost", [None, np.full((1, 12), 1e-9)])
def test_distances_run_along_the_scale(cost):
    passable = np.array([[1] * 10 + [0, 1]])
    picture = draw.distances(grid.distances(passable, (0, 0), cost=cost), passable)
    *reached, wall, cut_off = centres_of(picture, (1, 12))[0].tolist()
    scale = list(map(colours.named, colours.scale(254)))
    assert np.allclose([scale.index(it) for it in reached], np.linspace(0, 253, 10), atol=1)
    assert wall == colours.WALL
    assert cut_off not in [*scale, wall]
    legend = pixels(picture)[MARGIN + PITCH :].reshape(-1, 3)
    assert len({colours.named(it) for it in legend} & set(scale)) > 200


def test_the_scale_darkens_evenly_in_cielab():
    linear = ((colours.scale(12) / 255 + 0.055) / 1.055) ** 2.4
    steps = np.diff(116 * (linear @ [0.2126, 0.7152, 0.0722]) ** (1 / 3))
    assert steps.max() < 0
    assert steps.min() / steps.max() < 1.5


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 9000), (9000, 2), (2100, 61), (5, 4, 3), (900, 1, 1)]
)
def test_any_shape_is_drawn_at_a_sensible_size(shape):
    passable = np.ones(shape, bool)
    first, last = (0,) * len(shape), tuple(side - 1 for side in shape)
    route = draw.path(passable, grid.shortest_path(passable, first, last))
    assert where(route, colours.GOAL)[:-40].any()
    field = draw.distances(grid.distances(passable, first))
    for picture in (route, field, draw.regions(passable)):
        assert 50 < min(picture.image.size) <= max(picture.image.size) < 2300


@pytest.mark.parametrize("shape", [(0, 0), (0, 4), (4, 0), (0, 2, 2), (2, 0, 2)])
def test_an_empty_grid_is_a_blank_picture(shape):
    for drawer in (draw.path, draw.regions, draw.distances):
        assert not where(drawer(np.zeros(shape, int)), colours.GROUND).any()


def test_sudoku_tells_givens_from_answers():
    puzzle, solution = "1.3. ..1. .1.3 4..1", "1234341221434321"
    assert not where(draw.sudoku(puzzle), colours.BLUE).any()
    board = where(draw.sudoku(puzzle, solution), colours.BLUE)[:240]
    assert ndimage.label(ndimage.binary_dilation(board, iterations=10))[1] == puzzle.count(".")


def test_queens_stand_on_their_squares():
    placement = (0, 4, 7, 5, 2, 6, 1, 3)
    crowns = where(draw.queens(placement), colours.WALL)[MARGIN + 40 :: 64, MARGIN + 32 :: 64]
    assert np.argwhere(crowns).tolist() == [list(it) for it in enumerate(placement)]
    assert where(draw.queens(np.arange(100_000)), colours.WALL).sum() > 900


def test_a_tour_marks_its_ends():
    picture = draw.tour([(0, 0), (1, 2), (2, 4), (0, 5), (1, 7)])
    for colour, cell in [(colours.START, (0, 0)), (colours.GOAL, (1, 7))]:
        middle = np.argwhere(where(picture, colour)[: MARGIN + 192]).mean(axis=0)
        assert tuple((middle - MARGIN) // 64) == cell


def test_bins_show_the_room_left():
    picture = draw.packing(Packing([[0, 1], [2]], 2), [0.1, 0.3, Decimal("0.1")], 0.4)
    room = where(picture, colours.GROUND)[MARGIN : MARGIN + 360].sum(axis=0)
    full, quarter = np.flatnonzero(room > 100)[[0, 2]] + [-60, 0]
    assert room[full] < 5
    assert abs(room[quarter] - 270) < 5
    many = draw.packing(Packing([[item] for item in range(5000)], 1), [1] * 5000, 1)
    assert many.image.width < 1100


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: draw.path([[1]], [(0, 0)]), "must be a grid.Path"),
        (lambda: draw.path([[1]], grid.Path(np.array([[0, 5]]), 0)), "outside the 1 × 1"),
        (lambda: draw.regions([[0.5]]), "whole numbers"),
        (lambda: draw.distances([[np.nan]]), "NaN"),
        (lambda: draw.distances([[1]], [[1, 1]]), "passable is 1 × 2"),
        (lambda: draw.sudoku("2" + "." * 15, "1234341221434321"), r"given at \(0, 0\)"),
        (lambda: draw.queens([0, 2]), "each row's column"),
        (lambda: draw.queens(None), "each row's column"),
        (lambda: draw.tour(None), "cells must be"),
        (lambda: draw.packing(Packing([[0]], 1), [1, 2], 3), "2 weights"),
        (lambda: draw.queens([0]).save("board.jpg"), "must end in .png"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (file := tmp_path / "old.PNG").write_bytes(b"old")
    with pytest.raises(OSError, match="cannot write mode"):
        draw.Picture(Image.new("CMYK", (1, 1))).save(file)
    assert [it.read_bytes() for it in tmp_path.iterdir()] == [b"old"]


def test_without_pillow_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL.Image", None)
    with pytest.raises(ImportError, match=r'pip install ".\[images\]"'):
        draw.path(RING)
    assert "[images]" in grid.label(RING)._repr_mimebundle_()["text/plain"]
    assert draw.replay_path(RING, (0, 0), (2, 0)).html
