"""The options that say how to read a file, and the line that says what was read."""

import io
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from clew.cli import main
from clew.cli.common.progress import say_read

YEARS = "from,to,year\na,b,1999\nb,c,2001\n"
WATER = "type octile\nheight 1\nwidth 4\nmap\nWW..\n"
MARGIN = "P1 5 7  00000 01010 01010 01010 01010 01010 00000"
SOLVED = "123456789456789123789123456234567891567891234891234567345678912678912345912345678"
ROWS = [SOLVED[9 * k : 10 * k] + "." + SOLVED[10 * k + 1 : 9 * k + 9] for k in range(9)]


def run(command, given):
    return CliRunner().invoke(main, command.split(), input=given, catch_exceptions=False)


@pytest.mark.parametrize(
    ("command", "given", "expected"),
    [
        ("graph", YEARS, "weights: unclear"),
        ("graph components", YEARS, "c\t0"),
        ("graph path --from a --to c --weight-column year", YEARS, "cost: 4000"),
        ("graph path --from a --to c --unweighted", YEARS, "cost: 2"),
        ("graph --source-column 3 --target-column 4", "X,1,A,B\nY,2,B,C\n", "nodes: 3"),
        ("graph --format matrix", "0,1,0\n1,0,1\n0,1,0\n", "edges: 4"),
        ("graph --format adjacency", "a b c d\nb c\n", "edges: 4"),
        ("path --wall % --start-mark P --goal-mark o", "%%%%%\n%P o%\n", "cost: 2"),
        ("path --wall 1 --start-mark s --goal-mark f", "s,0,1\n1,0,1\n1,0,f\n", "cost: 4"),
        ("path --from 0,0 --to 0,1", WATER, "cost: 1"),
        ("path", MARGIN, "cost: 4"),
        ("path --from 0,0 --to 6,0", MARGIN, "cost: 6"),
        ("distances --from 0,0 --from 0,3 --moves sides", WATER, "0 1 1 0"),
        ("distances --open -1 --from 0,0", "-1,-1,5\n", "0 1 -1"),
        ("regions --count --binary --background 9", "129\n999\n345\n", "2\n"),
        ("regions --count --wall 9", "129\n999\n345\n", "2\n"),
        ("regions --count", "AAC\nCDD\n", "4\n"),
        ("regions --count", "AAB\nABB\n", "2\n"),
        ("regions --count --background C", "AAC\nCDD\n", "2\n"),
        ("regions --count --binary", "-1,0,5\n", "2\n"),
        ("pack --capacity 200 --quantity-column times", "cut;times\n150;1\n50;2\n", "2 bins"),
        (
            "pack --capacity 200 --column cut --quantity-column none",
            "cut;n\n150;1\n50;2\n",
            "1 bin",
        ),
        ("pack --capacity 1000 --kerf 3", "500\n500\n", "2 bins"),
        ("pack --capacity 1000.3 --kerf 0.3", "500\n500\n", "1 bin, optimal\n500 500"),
        ("sudoku", "\n".join(ROWS).replace(".", "-"), SOLVED),
        ("sudoku", "\n".join(f"! {' '.join(row)} !" for row in ROWS), SOLVED),
        (
            "sudoku",
            ",1,2,3,4,5,6,7,8,9\n"
            + "\n".join(f"{k},{','.join(it)}".replace(".", "") for k, it in enumerate(ROWS, 1)),
            SOLVED,
        ),
        ("tiles", "2\n1 2\n0 3\n", "1 R"),
        ("tiles", "2 3\n1 2 3\n4 0 5\n", "1 R"),
    ],
)
def test_the_commands_take_the_readers_options(command, given, expected):
    result = run(command, given)
    assert (result.exit_code, result.stderr) == (0, "")
    assert expected in result.stdout


@pytest.mark.parametrize(
    ("command", "given", "status", "message"),
    [
        ("graph path --from a --to c", YEARS, 2, "--weight-column year"),
        ("path --from 0,0 --to 0,2", "-1,5,-1\n", 2, "--wall or --open"),
        ("path --from 0,0 --to 0,3", WATER, 1, "no path"),
        ("pack --capacity 200 --column cut", "cut;times\n150;1\n50;2\n", 2, "--quantity-column"),
        ("pack --capacity 2400", "name,length,width,qty\nrail,900,40,2\n", 2, "--column"),
        ("pack --parts 2 --kerf 1", "1\n1\n", 2, "not with --parts"),
        ("tiles", "1 0 " + " ".join(map(str, range(2, 16))), 1, "--goal blank-first"),
    ],
)
def test_a_refusal_names_the_option(command, given, status, message):
    result = run(command, given)
    assert (result.exit_code, message in result.output) == (status, True)


def test_a_scenario_crosses_water_and_says_which_lengths_differ(tmp_path):
    (tmp_path / "s").write_text("version 1\n0 m 4 1 0 0 1 0 1.00\n0 m 4 1 2 0 3 0 1.5\n")
    result = CliRunner().invoke(main, ["path", "--scenario", str(tmp_path / "s")], input=WATER)
    assert (result.exit_code, result.stdout) == (0, "1\n1\n")
    assert "1 of 2 lengths differ from the scenario's own: query 2 has 1, not 1.5" in result.stderr


def test_a_terminal_is_told_what_was_read(monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := io.StringIO())
    say_read("folder/a.csv", "unseen")
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    say_read("folder/a.csv", "weights from column \x1b[2Jkm")
    assert terminal.getvalue() == "a.csv: weights from column ?[2Jkm\n"


@pytest.mark.parametrize(
    ("command", "files", "lines"),
    [
        ("tiles a --goal b", ["1203\n1230", "12/30"], ["2 boards, 2 × 2", "1 board, 2 × 2"]),
        ("sudoku a", ["1.3...1..1.34..1"], ["1 puzzle, 4 × 4"]),
        ("toposort a", ["x y z z"], ["3 tokens, 1 pair"]),
        ("distances a --cost b", ["S.", "1,2"], ["1 × 2 maze", "1 × 2 table, 0 is a wall"]),
        ("path a --scenario b", [WATER, "0 m 4 1 0 0 1 0 1"], ["Moving AI map", "of 1 path"]),
    ],
)
def test_a_command_says_what_each_file_held(tmp_path, monkeypatch, command, files, lines):
    monkeypatch.chdir(tmp_path)
    for name, text in zip("ab", files, strict=False):
        (tmp_path / name).write_text(text)
    monkeypatch.setattr("sys.stderr", terminal := io.StringIO())
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    main(command.split(), standalone_mode=False)
    for name, line in zip("ab", lines, strict=False):
        assert re.search(f"{name}: [^\n]*{line}\n", terminal.getvalue())


def test_text_files_need_no_other_library(tmp_path):
    for name, text in {"graph": YEARS, "grid": "1,0\n", "maze": "S.G\n", "weights": "1\n"}.items():
        (tmp_path / name).write_text(text)
    program = (
        "import sys; from clew import formats as f; f.read_edges('graph', weighted=False);"
        "f.read_grid('grid'); f.read_grid('maze'); f.read_weights('weights'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    libraries = {"pandas", "PIL", "networkx", "tifffile", "imagecodecs", "scipy", "yaml", "numba"}
    assert libraries.isdisjoint(modules.split())
