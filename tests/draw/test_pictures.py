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


def test_several_paths_have_their_own_colours_and_unknown_cells_are_grey():
    paths = [grid.shortest_path(RING, (row, 1), (row, 8)) for row in (0, 2)]
    unknown = np.eye(3, 10, 3, bool) & ~RING
    shown = centres_of(draw.path(RING, [*paths, None], unknown=unknown), RING.shape)
    assert shown[[0, 2], 4].tolist() == [colours.THREAD, colours.BLUE]
    assert shown[[0, 2]][:, [1, 8]].tolist() == [[colours.START, colours.GOAL]] * 2
    assert shown[1, 4] not in (colours.WALL, colours.GROUND)
    assert shown[1, 5] == colours.WALL


def test_waypoints_are_dots_wider_than_their_legs():
    cells = np.array([(1, 0), (1, 4), (1, 9)])
    red = where(draw.path(np.ones((3, 10)), grid.Path(cells, 9)), colours.THREAD)
    at_leg, at_waypoint = red[:, MARGIN + PITCH // 2 :: PITCH].sum(axis=0)[[2, 4]]
    assert 0 < 1.5 * at_leg < at_waypoint


def test_a_path_that_wraps_is_not_drawn_across_the_map():
    path = grid.shortest_path(RING, (0, 1), (0, 8), wrap=True)
    shown = centres_of(draw.path(RING, path), RING.shape)[0]
    assert (shown[0], shown[5], shown[9]) == (colours.THREAD, colours.GROUND, colours.THREAD)


def test_layers_are_separated_and_numbered():
    body = pixels(draw.path(np.zeros((2, 4, 4))))[MARGIN:-45, 150:270]
    is_wall = (body == colours.rgb(colours.WALL)).all(axis=2)
    assert ndimage.label(is_wall)[1] == 2
    under = pixels(draw.path(np.zeros((2, 4, 4))))[MARGIN + 4 * PITCH :][:PITCH]
    assert (under == 255).mean() > 0.99
    assert (under != 255).any()


@pytest.mark.parametrize("reverse", [False, True])
def test_a_tree_shows_its_territories_and_which_way_its_paths_lead(reverse):
    passable = np.array([[1] * 8 + [0, 1]])
    tree = grid.shortest_path_tree(passable, [(0, 0), (0, 7)], reverse=reverse)
    squares = cells_of(draw.territories(tree, passable), (1, 10))[0]
    grounds = [colours.named(square[1, 1]) for square in squares]
    assert [grounds.index(it) for it in grounds] == [0, 0, 0, 0, 4, 4, 4, 4, 8, 9]
    assert grounds[8] == colours.WALL
    ink = (squares[2] != squares[2, 1, 1]).any(axis=2).sum(axis=0)
    assert (ink[: PITCH // 2].sum() > ink[PITCH // 2 :].sum()) == reverse  # the head is heavier
    assert list(tree._repr_mimebundle_()) == ["image/png"]
