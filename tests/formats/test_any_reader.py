"""What holds for every reader: only `InputError` comes of bad files, and limits come at once."""

import gzip
import io
import random
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from clew import InputError, formats, judge
from clew.formats import source

PUZZLE = "4...3.......6..8..........1....5..9..8....6...7.2........1.27..5.3....4.9........"


def sudokus(path):
    return list(formats.read_sudokus(path))


def saved_by(save):
    save(stream := io.BytesIO())
    return stream.getvalue()


def picture(kind, mode):
    image = Image.fromarray(np.uint8([[0, 255, 9], [200, 0, 0]])).convert(mode)
    return saved_by(lambda stream: image.save(stream, kind))


SAMPLES = {
    formats.read_graph: [
        "Roads\nfrom;to;km\n1.0;2.0;1,5\n2.0;3.0;2\n",
        'person,friend,km\n"Ann, B",José,3\nJosé,cy,4.5\n',
        "1 2\n2 3\n3 1 # back\n",
        "a b {'weight': 2}\nb c {'weight': 3}\n",
        "3 2\n1 2 .5\n2 3 1\n",
        "Source,Target,Type,Id\na,b,Undirected,0\n",
        "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1\n0\n",
        '<graphml><graph edgedefault="directed"><edge source="a" target="b"/></graph></graphml>',
        "c x\np sp 3 1\na 1 2 5\n",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n2 1 .5\n",
    ],
    lambda path: formats.read_graph(path, format="adjacency"): ["a: b, c\n", "1\t2,5\t3,9\n2\n"],
    lambda path: formats.read_graph(path, format="matrix"): [",a,b\na,0,1\nb,2,0\n", "0 1\n1 0"],
    lambda path: formats.read_grid(path, wall="1", start_mark="s"): ["s,1\n0,0\n", "s01\n110\n"],
    formats.read_pairs: ["a b\nb é\n"],
    formats.read_grid: [
        "3 4\n####\nS.#G\n#...\n",
        "type octile\nheight 2\nwidth 2\nmap\n@.\nT.\n",
        ",0,1\n0,5,6\n1,7,8\n",
        "a;b\n1,5;2\n3;TRUE\n",
        "AAB\nCCB\n",
        "2 3\n010\n110\n",
        "1\t2.5\n3\t4\n",
        "image: map.pgm\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
        "P2 # c\n2 1 15\n0 15\n",
        saved_by(lambda stream: np.save(stream, np.eye(2))),
        *(picture("PPM", mode) for mode in ("1", "L", "RGB")),
        *(picture(kind, "P") for kind in ("PNG", "GIF", "BMP", "TIFF")),
    ],
    formats.read_scenario: ["version 1\n0\ta.map\t4\t3\t0\t1\t3\t2\t3.41421\n"],
    sudokus: [
        f"id,puzzle\n1,{PUZZLE}\n{PUZZLE}\n",
        "Grid 1\n" + "\n".join(",".join(PUZZLE[k : k + 9]) for k in range(0, 81, 9)),
    ],
    formats.read_tile_boards: ["1 2 3\n4 0 5\n\n1 2 / x 3\n", 'id,tiles\n1,"1 2 3 0"\n'],
    formats.read_weights: ["12\n7.5\n3\n", 'name;weight;qty\n"a b";1,5;2\nTotal;3;2\n'],
    lambda path: formats.read_weights(path, "bpplib"): ["2\n10\n5 2\n6 1\n", "2\n10\n5\n6\n"],
    lambda path: judge.solve("ponds", formats.read_text(path, 1000)): ["2 2\nW.\n.W\n"],
}
PIECES = [
    *(piece.encode() for piece in '0129 \t\n\r,;|"#%-+./:eExé\0\x1c\x85{[(\xa0\ufeff²٣−'),
    *(b"\xff", b"9" * 20, b"9" * 5000, b"e+99", b"nan", b"#N/A", b"weight", b"id", b"\n\n"),
]


def refusal(read, path):
    try:
        read(path)
    except InputError as error:
        return str(error)
    return ""


def damaged(content, dice):
    for _ in range(dice.randint(1, 4)):
        at = dice.randrange(len(content) + 1)
        added = b"".join(dice.choices(PIECES, k=dice.randrange(3)))
        removed = dice.choice([0, 1, len(added), len(added), dice.randrange(30)])
        content = content[:at] + added + content[at + removed :]
    return content


@pytest.mark.filterwarnings("ignore:::PIL.Image")
@pytest.mark.parametrize("read", SAMPLES)
def test_only_input_error_comes_of_damage(tmp_path, read):
    (tmp_path / "map.pgm").write_bytes(picture("PPM", "L"))
    dice, path = random.Random(0), tmp_path / "file"
    for sample in SAMPLES[read]:
        content = sample.encode() if isinstance(sample, str) else sample
        path.write_bytes(content)
        read(path)
        for _ in range(60):
            path.write_bytes(damaged(content, dice))
            message = refusal(read, path)
            assert "\n" not in message
            assert len(message) < 500


@pytest.mark.parametrize("read", SAMPLES)
def test_what_is_no_file(tmp_path, read):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"1 2\n" * 99)[:-9])
    (tmp_path / "wide").write_text("1 2\n", "utf-16-le")
    for name in ("", "missing", "cut.gz", "wide", "a\0b"):
        with pytest.raises(InputError):
            read(tmp_path / name)
    with pytest.raises(InputError, match="expected a file name"):
        read(3)


@pytest.mark.parametrize("read", SAMPLES)
def test_a_gzip_bomb_is_refused_in_little_memory(tmp_path, monkeypatch, read):
    monkeypatch.setattr(source, "_FREELY_UNPACKED", 2**20)
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"\n" * 2**20) * 3000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"(over|within) the limit"):
            read(tmp_path / "bomb.gz")
        assert tracemalloc.get_traced_memory()[1] < 50 * 2**20
    finally:
        tracemalloc.stop()


def test_a_sudoku_file_cannot_run_on_without_puzzles(tmp_path):
    (tmp_path / "file").write_text(PUZZLE + "\n" * 300_000)
    with pytest.raises(InputError, match="no puzzle follows"):
        sudokus(tmp_path / "file")
