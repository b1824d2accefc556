"""`clew sudoku` and its reader, on files as people write them."""

import gzip
import json
import re

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from clew.cli import main
from clew.cli.common.boards import framed
from clew.formats import sudoku as reader
from clew.solvers import sudoku

A = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
B = ".........439....8.56.7.9....9.3.....6.4...9.1..1..8..........9.....9756.....651.4"
SOLVED_A, SOLVED_B = sudoku.solve_many([A, B])
UNSOLVABLE = "12345678." + "........9" + "." * 63


def run(content, *options):
    return CliRunner().invoke(main, ["sudoku", *options], input=content)


def rows(puzzle, side=9):
    return [puzzle[start : start + side] for start in range(0, len(puzzle), side)]


def grid(puzzle, gap="", blank="."):
    return "".join(
        gap.join(cell.replace(".", blank) for cell in row) + "\n" for row in rows(puzzle)
    )


def ruled(puzzle):
    lines = framed(rows(puzzle), 3).split("\n")
    return "".join(
        line.replace("│", "|") + "\n" if "│" in line else ":-------+-------.\n" for line in lines
    )


def simple(puzzle, bar):
    lines = [bar.join(rows(row, 3)) + "\n" for row in rows(puzzle)]
    return f"---{bar}---{bar}---\n".join(map("".join, rows(lines, 3)))


def labelled(puzzle, gap, blank, corner):
    lines = grid(puzzle, gap, blank).splitlines()
    header = corner + gap.join(f'"V{k}"' for k in range(1, 10))
    return header + "".join(f'\n"{k}"{gap}{line}' for k, line in enumerate(lines, 1)) + "\n"


FORMS = {
    "plain": f"{A}\n{B}\n",
    "windows": f"\ufeff{A}\r\n\r\n{B}",
    "old mac": f"{A}\r{B}\r",
    "zeros": f"{A}\n{B}\n".replace(".", "0"),
    "other blanks": f"{A.replace('.', '_')}\n{B.replace('.', '-')}\nend\n",
    "comments": f"# two\n{A}  # hard\n// {B}\n#{A}\n  {B}  \n",
    "table": f"id,puzzle,solution\n1,{A},{SOLVED_A}\n2,{B},{SOLVED_B}\n",
    "solution first": f'Title\n"solution";"puzzle"\n"{SOLVED_A}";"{A}"\n{SOLVED_B};{B}\n',
    "grids": grid(A) + grid(B),
    "titled grids": f"Grid 01\n{grid(A, blank='0')}Grid 02\n{grid(B, blank='0')}",
    "double spaced": (grid(A, " ") + grid(B, " ")).replace("\n", "\n\n"),
    "rules": ruled(A) + "\n" + ruled(B),
    "drawn": framed(rows(A), 3) + "\n" + framed(rows(B), 3),
    "spreadsheet": grid(A, ",", "") + ",,,,,,,,\n" + grid(B, ",", ""),
    "trailing commas": grid(A, ",", "").replace("\n", ",\n") + grid(B),
    "spreadsheet zeros": ",,,,,,,,\n" + grid(A, "\t", "0") + grid(B, ";", "0"),
    "floats": re.sub(r"\d", r"\g<0>.0", grid(A, ",", ""))
    + re.sub(r"\d", r"\g<0>.000e+00", grid(B, " ", "0")),
    "fenced": f"```text\n{A}\n{B}\n```\n",
    "commas": ",".join(A) + "\n" + " ".join(B),
    "csv lines": ",".join(A) + "\n" + ";".join(B.replace(".", "0")),
    "named and rated": f"00015097c6c3 {A}  7.2\nb {B} 1.5\n",
    "SudoCue": f"#AAuthor\n#B03-08-2006\n#Uhttp://example.org/\n{grid(A)}#LEasy\n{grid(B)}",
    "SadMan": f"[Puzzle]\n{grid(A)}[State]\n{grid(SOLVED_A)}[PencilMarks]\n,12,,5\n"
    f"[Puzzle]\n{grid(B)}",
    "Simple Sudoku": simple(A, "|") + "\n" + simple(B, "!"),
    "Simple Sudoku, framed": f"*-----------*\n{simple(A, '|')}*-----------*\n{B}",
    "Simple Sudoku, older": grid(A, blank="X") + B.replace(".", "x"),
    "R": labelled(A, " ", "NA", "") + labelled(B, ",", "NA", '"",'),
    "labels, then none": labelled(A, ",", "", ",").lower() + grid(B, ",", "0").replace("\n", ",\n"),
    "nested lists": f"{[[int(it) for it in row] for row in rows(A.replace('.', '0'))]}\n{B}",
    "mixed": grid(A) + B,
}


@pytest.mark.parametrize("block", [7, 100, 1 << 22])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(form, block, monkeypatch):
    monkeypatch.setattr(reader, "_BLOCK", block)
    result = run(FORMS[form])
    assert (result.exit_code, result.stdout, result.stderr) == (0, f"{SOLVED_A}\n{SOLVED_B}\n", "")


@pytest.mark.parametrize("block", [50, 1 << 22])
def test_faults_are_named_and_lose_nothing(block, monkeypatch):
    monkeypatch.setattr(reader, "_BLOCK", block)
    faulty = [
        A[1:],
        "55" + "." * 79,
        UNSOLVABLE,
        "no puzzle here",
        "x" + A[1:],
        f"{A[1:]},{SOLVED_A}",
    ]
    result = run("\r\n".join(line for fault in faulty for line in (A, fault)) + f"\r\n{B}")
    lines = result.stdout.splitlines()
    assert lines[::2] == [SOLVED_A] * 6 + [SOLVED_B]
    assert lines[1::2] == ["malformed"] * 2 + ["no solution"] + ["malformed"] * 3
    causes = ["80 cells", "(0, 0) and (0, 1)", "no solution", "words", "holds 'X'", "80 cells"]
    for index, (notice, cause) in enumerate(zip(result.stderr.splitlines(), causes, strict=True)):
        assert f"line {2 * index + 2}:" in notice
        assert cause in notice
    assert result.exit_code == 2


def test_a_second_puzzle_on_a_line_is_not_dropped_silently():
    assert "line 1: has several puzzles" in run(f"{A} {B}").stderr


def test_the_header_of_pandas_is_not_solved_as_a_row():
    result = run("0,1,2,3,4,5,6,7,8\n" + grid(A, ",", "0"))
    assert result.stdout.split() == ["malformed", SOLVED_A]
    assert "line 1: may be a header" in result.stderr


def test_a_grid_of_candidates_is_refused():
    result = run("2 679 6789 1 46789 5 469 9 3\n" * 9)
    assert (set(result.stdout.split()), result.exit_code) == ({"malformed"}, 2)


def test_broken_grids_do_not_spill_into_the_next():
    result = run(grid(A)[10:] + "\n" + grid(B) + grid(A)[1:] + grid(B))
    assert result.stdout.splitlines() == ["malformed", SOLVED_B] * 2
    assert "line 1: the grid has 8 rows" in result.stderr
    assert "line 19 has 8 cells" in result.stderr


def test_uniqueness_is_reported():
    result = run("." * 81)
    assert (result.exit_code, result.stdout) == (0, sudoku.solve("." * 81) + "\n")
    assert "line 1: the solution is not unique" in result.stderr
    assert run("." * 81, "--any").stderr == ""
    assert run(UNSOLVABLE).exit_code == 1


def test_json():
    assert list(map(json.loads, run(f"{A}\n\n{UNSOLVABLE}", "--json").stdout.splitlines())) == [
        {"line": 1, "status": "unique", "solution": SOLVED_A},
        {"line": 3, "status": "no solution", "solution": None},
    ]


def test_other_sizes():
    assert (
        run("1.3...1..1.34..1").stdout
        == run("1.3.\n..1.\n.1.3\n4..1").stdout
        == "1234341221434321\n"
    )
    full = sudoku.solve("." * 256)
    puzzle = "".join("." if cell % 7 == 0 else symbol for cell, symbol in enumerate(full))
    numbers = [[str(int(s.replace(".", "0"), 17)) for s in row] for row in rows(puzzle, 16)]
    for text in (puzzle, "\n".join(rows(puzzle, 16)), "\n".join(map(" ".join, numbers))):
        assert run(text).stdout == full + "\n"


def test_a_compressed_file(tmp_path):
    (tmp_path / "p.TXT.GZ").write_bytes(gzip.compress(FORMS["plain"].encode()))
    assert run("", str(tmp_path / "p.TXT.GZ")).stdout == f"{SOLVED_A}\n{SOLVED_B}\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(A.encode("utf-16"), "not UTF-8"), (b"1" * 10**7, "64 KiB"), (b"hello\n", "no puzzle")],
    ids=["utf-16", "endless line", "words"],
)
def test_files_that_are_no_sudoku_files(content, cause):
    result = run(content)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


PIECES = [
    A,
    A[:9],
    "\n",
    "\n",
    "\r",
    ",",
    ",,,,,,,,",
    "#",
    "1",
    "word",
    "--",
    " ",
    '"',
    "1.3.",
    "²",
    "G",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3), max_size=30))
def test_fuzzed_files_never_crash(pieces):
    result = run(b"".join(pieces))
    assert result.exception is None or isinstance(result.exception, SystemExit)
    assert result.exit_code == 0 or result.stderr
