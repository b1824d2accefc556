"""Grids as their usual writers save them, and the options that say what their cells mean."""

import io
import math
import os

import numpy as np
import pandas as pd
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from clew import InputError, grid
from clew.formats import read_grid, save_array

NUMBERS = np.random.default_rng(0).integers(0, 9, (7, 4))
VOLUME = np.random.default_rng(0).integers(0, 200, (5, 6, 7), np.uint8)


def png(pixels):
    Image.fromarray(np.uint8(pixels)).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def tiff(pixels, **options):
    tifffile.imwrite(stream := io.BytesIO(), pixels, **options)
    return stream.getvalue()


@pytest.mark.parametrize("rows", [1, 3000])
@pytest.mark.parametrize("scale", [1, 0.25])
@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (None, {}),
        (None, {"sep": "\t", "lineterminator": "\r\n"}),
        (None, {"header": False, "index": False}),
        (None, {"sep": " "}),
        (list("wxyz"), {"index": False, "sep": ";", "decimal": ","}),
        (list("wxyz"), {"quoting": 2}),
        (list("wxyz"), {"index_label": "id"}),
    ],
)
def test_tables_from_pandas(tmp_path, rows, scale, columns, options):
    values = np.tile(NUMBERS, (rows, 1)) * scale
    pd.DataFrame(values, columns=columns).to_csv(tmp_path / "g", **options)
    found = read_grid(tmp_path / "g").values
    assert (found.dtype, found.tolist()) == (values.dtype, values.tolist())


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
def test_numbers_that_may_be_labels_are_settled_by_options(tmp_path, header, index):
    pd.DataFrame(cells := NUMBERS % 2).to_csv(file := tmp_path / "g", header=header, index=index)
    assert np.array_equal(read_grid(file, header=header, index=index).values, cells)
    if header != index:
        with pytest.raises(InputError, match="--header" if header else "--index"):
            read_grid(file)
    if not (header and index):
        kept = read_grid(file, header=False, index=False).values
        assert np.array_equal(kept, np.loadtxt(file, delimiter=","))


def test_a_table_that_was_saved_twice(tmp_path, saved):
    pd.DataFrame(NUMBERS).to_csv(file := tmp_path / "g")
    pd.read_csv(file).to_csv(file)
    assert np.array_equal(read_grid(file).values, NUMBERS)
    from_r = saved('"","X","V1","V2"\n"1",1,5,0\n"2",2,0,7\n"3",3,4,4\n')
    with pytest.raises(InputError, match="column 2 may number the rows"):
        read_grid(from_r)
    assert read_grid(from_r, index=True).values.tolist() == [[5, 0], [0, 7], [4, 4]]


def test_a_large_table_of_distances_reads_back(tmp_path):
    values = np.random.default_rng(0).normal(size=(200, 200))
    values[values > 1] = np.inf
    save_array(tmp_path / "g.csv", values)
    assert np.array_equal(read_grid(tmp_path / "g.csv").values, values)


@pytest.mark.parametrize(
    "content",
    [
        '"","V1","V2"\n"1",5,0\n"2",0,7\n',
        '"V1" "V2"\n"1" 5 0\n"2" 0 7\n',
        "x,a,b\ntop,5,0\nlow,0,7",
    ],
)
def test_the_names_of_rows_are_no_cells(saved, content):
    found = read_grid(saved(content))
    assert found.values.tolist() == [[5, 0], [0, 7]]
    assert (
        found.description
        == "2 × 2 table, without its header, without its first column, 0 is a wall"
    )


@pytest.mark.parametrize(
    ("content", "options", "passable", "ends"),
    [
        ("%%%\n%P.\n", {"wall": "%", "start_mark": "P"}, [[0, 0, 0], [0, 1, 1]], ((1, 1), None)),
        ("Level\n~~T\nS.G\n", {"wall": ["~", "T"]}, [[0, 0, 0], [1, 1, 1]], ((1, 0), (1, 2))),
        ("~~T\nS.G\n", {"open": "."}, [[0, 0, 0], [1, 1, 1]], ((1, 0), (1, 2))),
        ("# s #\n# - #\n", {"wall": "#"}, [[0, 1, 0], [0, 1, 0]], ((0, 1), None)),
        ("ABE\nAAC\n", {"open": "A"}, [[1, 0, 0], [1, 1, 0]], (None, None)),
        ("S.G\n#F#\n", {"goal_mark": "F"}, [[1, 1, 1], [0, 1, 0]], ((0, 0), (1, 1))),
        ("-1,5\n-1,0\n", {"open": -1}, [[1, 0], [1, 0]], (None, None)),
        ("1 2 3\n4 5 6\n", {"wall": "1..3,6"}, [[0, 0, 0], [1, 1, 0]], (None, None)),
        (
            "s,1\n0,f\n",
            {"wall": 1, "start_mark": "s", "goal_mark": "f"},
            [[1, 0], [1, 1]],
            ((0, 0), (1, 1)),
        ),
        (
            "s01\n10f\n",
            {"wall": 1, "start_mark": "s", "goal_mark": "f"},
            [[1, 1, 0], [0, 1, 1]],
            ((0, 0), (1, 2)),
        ),
        (
            "2 1 0\n0 0 3\n",
            {"open": 0, "start_mark": 2, "goal_mark": 3},
            [[1, 0, 1], [1, 1, 1]],
            ((0, 0), (1, 2)),
        ),
        ("P2 3 1 9 1 2 9", {"wall": 9}, [[1, 1, 0]], (None, None)),
        (png([[0, 255, 99]]), {"open": "0xffffff"}, [[0, 1, 0]], (None, None)),
        (
            png([[[255, 0, 0]] * 3 + [[0, 0, 0], [0, 0, 255]]]),
            {"wall": "#000000", "start_mark": 0xFF0000, "goal_mark": "0x0000ff"},
            [[1, 1, 1, 0, 1]],
            ((0, 1), (0, 4)),
        ),
        ("type octile\nheight 1\nwidth 3\nmap\n.W@", {"wall": "@"}, [[1, 1, 0]], (None, None)),
    ],
    ids=lambda value: "",
)
def test_walls_and_marks_can_be_given(saved, content, options, passable, ends):
    found = read_grid(saved(content), **options)
    assert (found.passable.tolist(), (found.start, found.goal)) == (passable, ends)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("-1,5\n-1,5\n", {}, "Tiled.*--wall or --open"),
        ("#s#\n#-#\n", {}, "- may be a wall or ground.*--wall"),
        ("AAC\nCDD\n", {}, "line 1: cell 3 is 'C'.*--wall"),
        ("s,0\n1,0\n", {}, "line 1: cell 1, 's', is not a number.*--start-mark"),
        ("W,W,W\n0,1,0\n1,1,0\n", {}, "line 1: this may be a row of walls"),
        ("1.0,1.0\n,\n1.0,1.0\n", {}, "line 2: this row's cells are empty"),
        ("voxel 4 4 4\n1 1 1\n1 2 1\n", {}, "line 1: .*not read; the formats are mazes"),
        ("0 1 0\n# 1 #\n0 1 0\n", {}, "line 2: this may be a row of walls"),
        ("1 1 # 0\n0 1 # 1\n", {}, "cell 3, '#', is not a number"),
        ("x,y,value\n0,0,1\n0,1,0\n", {}, "a list of points.*--header"),
        ('"1" 5 0\n"2" 0 7\n"3" 4 4\n', {}, "column 1 may number the rows.*--index"),
        ("P1 1 1 0", {"header": True}, "is no table"),
        ("1\n0\n", {"index": True}, "holds no grid"),
        ("1 0\n", {"wall": 1, "open": 0}, "not both"),
        ("1 0\n", {"wall": "#"}, "--wall takes numbers"),
        ("S.G\n", {"start_mark": "SS"}, "one character"),
        ("1 0\n", {"channel": 1}, "is for TIFF files"),
    ],
)
def test_a_doubt_is_refused_with_the_way_to_settle_it(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        _ = read_grid(saved(content), **options).passable


@pytest.mark.parametrize("content", ["AAC\nACC\n", "Garden\nA A C\nA C C", "A,A,C\r\nA,C,C\r\n"])
def test_each_letter_is_a_value(saved, content):
    found = read_grid(saved(content))
    assert (found.kind, found.values.tolist()) == ("letters", [[65, 65, 67], [65, 67, 67]])


MAZE = np.array(
    [[it == "." for it in row] for row in ["#.###", "#...#", "###.#", "#...#", "#.###"]]
)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("scale", [1, 3, 4])
@pytest.mark.parametrize("margin", [0, 2])
def test_a_pictured_maze_is_walked_from_gap_to_gap(saved, turns, scale, margin):
    light = np.pad(
        np.kron(np.rot90(MAZE, turns), np.ones((scale, scale))), margin, constant_values=1
    )
    maze = read_grid(file := saved(png(255 * light)))
    cells = grid.shortest_path(maze.passable, maze.start, maze.goal).cells
    assert margin == cells.min() or cells.max() == len(light) - 1 - margin
    assert ((cells >= margin) & (cells < len(light) - margin)).all()
    assert len(cells) > 6 * scale
    assert np.array_equal(read_grid(file, entrances=False).passable, light)


def test_an_obstacle_on_a_white_page_is_no_maze(saved):
    light = np.pad(~np.eye(5, dtype=bool), 1, constant_values=True)
    found = read_grid(saved(png(255 * light)))
    assert (found.starts, found.passable.tolist()) == ((), light.tolist())


def test_a_pgm_keeps_its_own_numbers_as_costs(saved):
    found = read_grid(saved("P2 3 1 9 1 2 9"))
    assert (found.costs.tolist(), found.values.tolist()) == ([[1, 2, 9]], [[28, 57, 255]])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "lzw"},
        {"compression": "zlib", "tile": (16, 16), "byteorder": ">"},
        {"bigtiff": True, "metadata": None},
        {"imagej": True, "metadata": {"axes": "ZYX"}},
        {"imagej": True, "truncate": True, "metadata": {"axes": "TYX"}},
        {"truncate": True},
        {"ome": True, "metadata": {"axes": "ZYX"}},
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_stacks_from_tifffile(saved, options, dtype):
    content = tiff(VOLUME.astype(dtype), **options)
    assert np.array_equal(read_grid(saved(content)).values, VOLUME)
    with pytest.raises(InputError):
        read_grid(saved(content[: len(content) // 3]))


def test_a_hyperstack_needs_its_channel(saved):
    stack = np.stack([VOLUME, VOLUME + 1], axis=1)
    file = saved(tiff(stack, imagej=True, metadata={"axes": "ZCYX"}))
    assert np.array_equal(read_grid(file, channel=2).values, VOLUME + 1)
    for channel, message in (None, "2 channels.*--channel"), (3, "no channel 3"), ("all", "ZCYX"):
        with pytest.raises(InputError, match=message):
            read_grid(file, channel=channel)
    assert np.array_equal(read_grid(saved(tiff(VOLUME, imagej=True)), channel="all").values, VOLUME)


def test_masks_and_thumbnails_are_no_layers(saved):
    with tifffile.TiffWriter(stream := io.BytesIO()) as writer:
        writer.write(VOLUME[0], metadata=None)
        writer.write(VOLUME[0] > 0, subfiletype=4, photometric="mask", metadata=None)
        writer.write(VOLUME[0, ::2, ::2], subfiletype=1, metadata=None)
    assert np.array_equal(read_grid(saved(stream.getvalue())).values, VOLUME[0])


@pytest.mark.parametrize("name", ["a.tif", "a.tif.gz"])
@pytest.mark.parametrize("scale", [np.uint8(1), np.int32(-9), 2**40, 0.1])
@pytest.mark.parametrize("shape", [np.s_[:], np.s_[:3], np.s_[..., :3], np.s_[:, :1], 0])
def test_volumes_are_saved_as_tiff(tmp_path, name, scale, shape):
    volume = VOLUME[shape] * np.array(scale)
    save_array(tmp_path / name, volume)
    assert np.array_equal(read_grid(tmp_path / name).values, volume)


def test_a_read_only_file_is_not_replaced(tmp_path):
    (file := tmp_path / "a.npy").write_text("old")
    file.chmod(0o444)
    with pytest.raises(PermissionError):
        save_array(file, [[1]])
    assert (file.read_text(), os.listdir(tmp_path)) == ("old", ["a.npy"])


def ros_map(saved, mode="trinary", origin="[-1, 2, 0]"):
    saved("P2 3 2 255  255 128 0  255 255 255", "map.pgm")
    settings = f"mode: {mode}\nresolution: 0.5\norigin: {origin}\n"
    return read_grid(saved(f"image: map.pgm\n{settings}occupied_thresh: 0.65\nfree_thresh: 0.25\n"))


def test_a_ros_map_keeps_its_unknown_cells_and_its_frame(saved):
    level = ros_map(saved)
    assert (level.resolution, level.origin) == (0.5, (-1, 2, 0))
    assert (level.passable[0].tolist(), level.unknown[0].tolist()) == ([1, 0, 0], [0, 1, 0])
    assert level.to_metres([(1, 0), (0, 2)]).tolist() == [[-0.75, 2.25], [0.25, 2.75]]
    assert level.to_cells((-1, 2)).tolist() == [1, 0]
    with pytest.raises(InputError, match=r"\(0.5, 2\) is outside"):
        level.to_cells([(0, 2), (0.5, 2)])
    turned = ros_map(saved, origin=f"[0, 0, {math.pi / 2}]")
    assert turned.to_metres((1, 2)) == pytest.approx([-0.25, 1.25])
    with pytest.raises(InputError, match="only a ROS map"):
        read_grid(saved("1 0")).to_metres((0, 0))


@given(st.floats(-7, 7), st.floats(-1e6, 1e6))
def test_cells_and_metres_are_inverse(saved, yaw, x):
    level, cells = ros_map(saved, origin=f"[{x}, 3, {yaw}]"), np.argwhere(np.ones((2, 3)))
    assert np.array_equal(level.to_cells(level.to_metres(cells)), cells)


def test_in_scale_mode_grey_is_a_cost(saved):
    level = ros_map(saved, "scale")
    assert (level.passable[0].tolist(), level.unknown.any()) == ([1, 1, 0], False)
    assert level.costs[0].tolist() == [1, 62, 100]
