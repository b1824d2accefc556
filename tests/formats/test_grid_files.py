"""Reading and saving grids."""

import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from clew import InputError
from clew.formats import document, images, read_grid, read_scenario, save_array

OPEN = [[0, 0, 0, 0], [1, 1, 0, 1], [0, 1, 1, 1]]
MAZE = "####\nS.#G\n#...\n"
MOVINGAI = "type octile\nheight 3\nwidth 4\nmap\n@OTW\n.G@S\nT.B.\n"
SCENARIO = "version 1\n0\tmaps/a b.map\t4\t3\t0\t1\t3\t2\t3.41421\n"
ROS = "image: map.pgm\nresolution: 0.05\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
NUMBERS = "0,0,0,0\n7,-2,0,1\n0,1,30,1\n"

HABITS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "trailing": lambda text: text.replace("\n", " \t\n"),
    "indented": lambda text: "".join(f"  {line}" for line in text.splitlines(keepends=True)),
    "blank": lambda text: "\n" + text.replace("\n", "\n\n") + "  \n",
    "unended": lambda text: text.rstrip(),
    "title": lambda text: "Level one, 2024\n" + text,
    "comments": lambda text: f"# Drawn by hand\n{text}# The end\n",
}


@pytest.fixture
def file(tmp_path):
    def write(content, name="grid"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def encoded(image, kind="PNG", **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("text", [MAZE, MOVINGAI, NUMBERS, "0000\n1101\n0111\n"])
def test_text_as_people_save_it(file, text, habit):
    assert read_grid(file(HABITS[habit](text))).passable.tolist() == OPEN


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize(
    "text",
    [
        SCENARIO,
        SCENARIO.replace("version 1", "version 1.0\nbucket map width height"),
        SCENARIO.removeprefix("version 1\n"),
        SCENARIO.replace("\t", ",").replace("version 1", "version 1,,,"),
        "version 0\n0 a.map 0 1 3 2 3.41421\n",
        "0 maps/a b.map 0 1 3 2 3.41421\n",
    ],
    ids=range(6),
)
def test_scenarios_give_rows_before_columns(file, text, habit):
    found = read_scenario(file(HABITS[habit](text)), (3, 4))
    assert (found.starts.tolist(), found.goals.tolist()) == ([[1, 0]], [[2, 3]])
    assert found.lengths.tolist() == [3.41421]


@pytest.mark.parametrize(
    "text",
    [
        MAZE,
        "3 4\n####\nA.#B\n#...",
        "# # # #\nS . # E\n# . . .",
        "#,#,#,#\ns,.,#,g\n#,.,.,.",
        "████\nS █G\n█   \n",
        "+--+\nS |G\n|   \n",
    ],
)
def test_ways_to_draw_a_maze(file, text):
    maze = read_grid(file(text))
    assert (maze.passable.tolist(), maze.start, maze.goal) == (OPEN, (1, 0), (1, 3))
    assert (maze.kind, maze.moves) == ("maze", "sides")


def test_spaces_are_ground_where_there_are_no_dots(file):
    assert read_grid(file("# # #\n     \n# # #\n")).passable.sum(axis=1).tolist() == [2, 5, 2]
    assert read_grid(file("#######\n#.   .#\n#######")).passable.sum() == 5


def test_a_column_of_numbers_or_rows_of_digits(file):
    assert read_grid(file("10\n25", "a.csv")).values.tolist() == [[10], [25]]
    assert read_grid(file("10\n25", "a.txt")).values.tolist() == [[1, 0], [2, 5]]


def test_several_starts(file):
    maze = read_grid(file("S.S\n"))
    assert (maze.starts, maze.goal) == (((0, 0), (0, 2)), None)
    with pytest.raises(InputError, match="more than one start"):
        _ = maze.start


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1 2\t3\n4   5 6", [[1, 2, 3], [4, 5, 6]]),
        (";;\n1;2,5;\n\n3;4;\n;;", [[1, 2.5], [3, 4]]),
        ("1,5\t2\n3\t4", [[1.5, 2], [3, 4]]),
        ('a,b\n"1", 2\n3,inf # a wall', [[1, 2], [3, np.inf]]),
        ("2 3\n1 2 3\n4 5 6", [[1, 2, 3], [4, 5, 6]]),
        ("2 3\n101\n010", [[1, 0, 1], [0, 1, 0]]),
        (",0,1\n0,5,6\n1,7,8", [[5, 6], [7, 8]]),
        ("V1 V2\n1 5 6\n2 7 8", [[5, 6], [7, 8]]),
        ("2\n5 6\n7 8", [[5, 6], [7, 8]]),
        ("1 2\n3 4", [[1, 2], [3, 4]]),
        ("TRUE,False\nFALSE,True", [[1, 0], [0, 1]]),
        (f"{2**62 + 1} 1e3", [[2.0**62, 1000]]),
        (f"{2**62 + 1} -1", [[2**62 + 1, -1]]),
    ],
)
def test_tables(file, text, values):
    assert read_grid(file(text)).values.tolist() == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no grid"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1", "line 1: .*not read"),
        ("ncols 2\nnrows 1\n1 2\n", "line 1: .*format that is not read"),
        ("east west\n1 0 1\n2 0 0\n3 1 1\n", "line 2: column 1 may number the rows.*--index"),
        ("2 2\n1 0\n0 1\n", "line 1: this may be the size or a row"),
        ("###\n\n#.\n###", "line 3: the width of this row is 2, not 3"),
        ("###\n#?#\n###", "line 2: cell 2 is '\\?'"),
        ("#.foo.#\n#.....#", "line 1: cell 3 is 'f'"),
        ("5 3\n###\n#.#", "line 1: the grid below has 2 rows"),
        ("1 2\n3 x\n", "line 2: cell 2, 'x', is not a number"),
        ("x 2 3\n4 5 6\n", "line 1: cell 1, 'x', is not a number"),
        ("1,2,3\n4,,6\n", "line 2: cell 2, '', is missing"),
        ("1 2\n3 4\n5", "line 3: cell 2, '', is missing"),
        ("1;1,234\n2;3", "decimals or thousands"),
        (f"1 {2**70}", "over the limit"),
        ("12;1.200\n3;4", "line 1: .*a point before three digits"),
        ("about 1,0,3\n1,2,3", "line 1: cell 1, 'about 1', is not a number"),
        ("S001\n0100", "line 1: cell 1 is 'S'"),
        ("1\t\t2\t3\n4\t5\t\t6", "line 1: cell 2, '', is missing"),
        ("0,1,2,3,4\n1,0,1,1,0", "line 1: this row may number the columns"),
        ("3 2\n1 0\n0 1\n1 1", "line 1: this may be the size or a row"),
        ("1,5;2\n3;1.200", "line 2: .*numbers have both points and commas"),
        ("1,2\n#N/A,4\n5,6", "line 2: cell 1, '#N/A', is not a number"),
        ("1 nan", "line 1: cell 2, 'nan', is not a number"),
        (MOVINGAI.replace("height 3", "height 1000000000"), "promises 1,000,000,000 rows"),
        (MOVINGAI.replace("width 4", "width four"), "line 3: the width must be a whole number"),
        (MOVINGAI.replace("octile", "hex"), "must be octile"),
        (MOVINGAI[:-2], "line 7: the width of this row is 3, not 4"),
        (MOVINGAI[:20], "header does not end"),
        (MAZE.encode("utf-16"), "not UTF-8"),
        (npy(np.eye(3))[:-1], "71 bytes follow"),
        (npy(np.zeros(3)), "2 or 3 dimensions"),
        (npy(np.array([[None]])), "must hold numbers"),
        (b"P5 100000 100000 255 ", "over the limit"),
        (encoded(Image.effect_noise((40, 40), 50))[:200], "damaged"),
        (ROS, "map.pgm: cannot be read"),
        (ROS.replace("0.196", "low"), "free_thresh must be a number"),
        (ROS.replace("free_", "fee_"), "needs one value for 'free_thresh'"),
        (ROS + "mode: odd", "mode must be one of"),
        (ROS + "origin: [0, 0", "not YAML"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_files(file, content, message):
    with pytest.raises(InputError, match=message):
        read_grid(file(content))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 m 3 4 0 0 1 1 1", "for a 4 × 3 map"),
        ("version 1\n0 m 4 3 0 3 1 1 1", "line 2: the query leaves"),
        ("0 m 4 3 -1 0 1 1 1", "a coordinate is negative"),
        ("0 m 4 3 0 0 1 1", "9 fields, not 8"),
        ("0 m 4 3 0 0 1 1 far", "length 'far' is not a number"),
        ("0 m 4 0 1 1 1", "leaves a 3 × 4 map"),
        ("version 2\n0 m 4 3 0 0 1 1 1", "must be 0 or 1"),
        ("0 m 4 3 0 0 1 1 1\n0 n 4 3 0 0 1 1 1", "line 2: this query names another map"),
        ("version 1\nno such thing", "holds no queries"),
    ],
)
def test_bad_scenarios(file, text, message):
    with pytest.raises(InputError, match=message):
        read_scenario(file(text), (3, 4))


def test_limits(file, monkeypatch):
    monkeypatch.setattr(document, "MAX_LINES", 2)
    monkeypatch.setattr(images, "MAX_PIXELS", 3)
    for content in MAZE, encoded(Image.new("L", (2, 2))):
        with pytest.raises(InputError, match="over the limit"):
            read_grid(file(content))


def pictures():
    light = np.array(OPEN, np.uint8)
    palette = Image.fromarray(light).convert("P")
    palette.putpalette([0, 0, 90, 255, 255, 0])
    hidden = Image.fromarray(light).convert("P")
    hidden.putpalette([0] * 6)
    turned = Image.Exif()
    turned[0x0112] = 6  # to be shown a quarter turn clockwise
    return {
        "bits": encoded(Image.fromarray(light > 0)),
        "grey": encoded(Image.fromarray(light + 127), "PPM"),
        "deep": encoded(Image.fromarray(light * np.uint16(40_000) + 300)),
        "deep-pgm": b"P2 4 3 1000 " + " ".join(map(str, light.ravel() * np.int32(900))).encode(),
        "float": encoded(Image.fromarray(light * np.float32(0.8)), "TIFF"),
        "palette": encoded(palette, "BMP"),
        "clear-palette": encoded(hidden, transparency=1),
        "clear": encoded(Image.fromarray(np.dstack([light * 0] * 3 + [255 - light * 200]))),
        "turned": encoded(Image.fromarray(np.rot90(light * 255)), exif=turned),
        "npy": npy(np.asfortranarray(light.astype(">f4"))),
    }


@pytest.mark.parametrize("kind", pictures())
def test_pictures_read_as_they_look(file, kind):
    assert read_grid(file(pictures()[kind])).passable.tolist() == OPEN
    assert read_grid(file(gzip.compress(pictures()[kind]), "A.GZ")).passable.tolist() == OPEN


def test_colours_stay_apart_and_pages_are_layers(file):
    colours = Image.fromarray(np.array([[[255, 0, 0], [0, 130, 1]]], np.uint8))
    assert read_grid(file(encoded(colours))).values.tolist() == [[0xFF0000, 0x008201]]
    first, second = (Image.new("L", (3, 1), level) for level in (5, 9))
    stack = read_grid(file(encoded(first, "TIFF", save_all=True, append_images=[second])))
    assert stack.values.tolist() == [[[5] * 3], [[9] * 3]]


def test_a_pictured_maze_has_its_ends_in_the_gaps(file):
    maze = read_grid(file(b"P1 3 3  1 0 1  0 0 1  0 1 1"))
    assert (maze.start, maze.goal) == ((0, 1), (2, 0))


@pytest.mark.parametrize(
    ("change", "unknown_free", "free"),
    [
        (("", ""), False, [0, 0, 0, 1, 1]),
        (("", ""), True, [0, 1, 1, 1, 1]),
        (("0.196", "0.25"), False, [0, 0, 1, 1, 1]),
        (("negate: 0", "negate: true"), False, [1, 0, 0, 0, 0]),
        (("negate: 0", "mode: raw"), False, [1, 0, 0, 0, 0]),
        (("negate: 0", "mode: raw"), True, [1, 0, 1, 1, 1]),
    ],
)
def test_ros_thresholds(file, change, unknown_free, free):
    file(gzip.compress(b"P5\n# saved\n5 1\n255\n" + bytes([0, 100, 205, 254, 255])), "map.pgm.gz")
    found = read_grid(file(ROS.replace(*change), "map.YAML"), unknown_free=unknown_free)
    assert found.passable.tolist() == [free]


@pytest.mark.parametrize(("mode", "free"), [("trinary", 0), ("scale", 0), ("raw", 1)])
def test_ros_heeds_opacity_except_in_raw_mode(file, mode, free):
    file(encoded(Image.new("LA", (1, 1), (0, 254))), "map.pgm")
    settings = ROS.replace("negate: 0", f"negate: on\nmode: {mode}")
    assert read_grid(file(settings)).passable.tolist() == [[free]]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", "<i8", ">f2", "<f8"])
def test_every_version_of_npy(file, version, dtype):
    for array in np.array(OPEN, dtype), np.array([OPEN] * 2, dtype, order="F"):
        np.lib.format.write_array(stream := io.BytesIO(), array, version)
        assert read_grid(file(stream.getvalue())).values.tolist() == array.tolist()


SAMPLES = [
    *(text.encode() for text in (MAZE, MOVINGAI, SCENARIO, ROS, NUMBERS)),
    *pictures().values(),
]
PIECES = [b"\n", b" ", b",", b";", b'"', b"#", b"-", b"9" * 30, b"\0", "²".encode(), b"[", b"3 4\n"]
EDITS = st.tuples(
    st.integers(0, 300), st.integers(0, 9), st.sampled_from(PIECES) | st.binary(max_size=2)
)


@pytest.mark.filterwarnings("ignore:::PIL.Image")
@settings(max_examples=500)
@given(st.sampled_from(SAMPLES), st.lists(EDITS, min_size=1, max_size=4))
def test_damaged_files_raise_input_errors_only(tmp_path_factory, content, edits):
    for place, length, piece in edits:
        place %= len(content) + 1
        content = content[:place] + piece + content[place + length :]
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content)
    for read in read_grid, read_scenario:
        try:
            found = read(path)
        except InputError as error:
            found = error
        assert "\n" not in str(found)


@pytest.mark.parametrize("name", ["a.npy", "a.npy.gz", "a.CSV", "a.tsv", "a.txt", "a.png", "a.tif"])
@pytest.mark.parametrize("values", [[[0, 300], [65535, 2]], [[2, 1], [3, 4], [5, 6]]])
def test_saved_grids_read_back(tmp_path, name, values):
    save_array(tmp_path / name, values)
    assert read_grid(tmp_path / name).values.tolist() == values


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a.png", [[-1]]),
        ("a.png", [[70_000]]),
        ("a.csv", [[[1]]]),
        ("a", [[1]]),
    ],
)
def test_a_lossy_save_is_refused_and_keeps_the_old_file(file, name, values):
    path = file("old", name)
    with pytest.raises(InputError, match=r"\.npy"):
        save_array(path, values)
    assert path.read_text() == "old"


def test_standard_streams_that_hold_only_text(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.setattr("sys.stdout", out := io.StringIO())
    save_array("-", [[1, 2]])
    assert out.getvalue() == "1 2\n"
    with pytest.raises(InputError, match="cannot be opened"):
        read_grid("-")


def test_a_large_npy_grid_outlasts_its_file(file):
    path = file(npy(np.ones((1024, 1024))), "a.npy")
    values = read_grid(path).values
    path.write_bytes(b"")
    assert values.sum() == 2**20
