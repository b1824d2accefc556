"""`--plot`, `--replay`, `clew graph dot` and the commands' progress line."""

import io
import sys
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from clew import draw, grid
from clew.cli import main
from clew.cli.common import progress

MAZE = "S#G\n...\n"
PASSABLE = [[1, 0, 1], [1, 1, 1]]
SUDOKU = "4.....8.5.3..........7......2.....6.....8.4......1.......6.3.7.5..2.....1.4......\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, stdin=MAZE):
    return CliRunner().invoke(main, line.split(), input=stdin)


@pytest.mark.parametrize(
    ("line", "stdin", "option"),
    [
        ("path", MAZE, "--plot out.png"),
        ("path --json", "S#G\n", "--plot out.png"),
        ("path", MAZE, "--replay out.html"),
        ("regions --csv", MAZE, "--plot out.png"),
        ("distances", MAZE, "--plot out.png"),
        ("sudoku", SUDOKU, "--plot out.png"),
        ("sudoku", "1.3.3.1..1.34..1\n", "--plot out.png"),
        ("queens 6 --first", "", "--plot out.png"),
        ("queens 4 --all", "", "--replay out.html"),
        ("pack --capacity 10", "5 4 3 3\n", "--plot out.png"),
        ("tiles", "1 2 / 0 3\n", "--replay out.html"),
    ],
)
def test_a_drawing_is_saved_and_the_output_is_unchanged(line, stdin, option):
    plain, drawn = run(line, stdin), run(f"{line} {option}", stdin)
    assert (drawn.exit_code, drawn.output) == (plain.exit_code, plain.output)
    (file,) = Path().iterdir()
    assert file.read_bytes().startswith(b"\x89PNG" if "png" in option else b"<!doctype html>")


def test_the_command_draws_what_the_library_does():
    run("path --plot out.png")
    path = grid.shortest_path(PASSABLE, (0, 0), (0, 2))
    assert Path("out.png").read_bytes() == bytes(draw.path(PASSABLE, path))


def test_a_file_name_stays_text():
    Path("a&b'.txt").write_text(MAZE)
    run("path a&b'.txt --replay out.html")
    assert "on a&amp;b&#x27;.txt</h1>" in Path("out.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "stdin", "message"),
    [
        ("path --plot out.jpg", MAZE, "must end in .png"),
        ("path --replay out.png", MAZE, "must end in .html"),
        ("path --plot missing/out.png", MAZE, "no such folder"),
        ("path --plot out.png --scenario any", MAZE, "cannot go with --scenario"),
        ("regions --plot out.png --output out.png", MAZE, "would overwrite"),
        ("sudoku --plot out.png", SUDOKU * 2, "just one"),
        ("tiles --replay out.html", "1 2 / 0 3\n" * 2, "one board"),
        ("queens 8 --plot out.png", "", "give --first"),
        ("queens 99 --replay out.html", "", "up to 32"),
        ("pack --parts 2 --plot out.png", "1 1", "--parts"),
        ("graph dot --from a", "a b\n", "both --from and --to"),
    ],
)
def test_bad_options_are_refused_before_any_work(line, stdin, message):
    result = run(line, stdin)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize("source", ["map.png", "./map.png", "map.yaml"])
def test_a_plot_never_replaces_its_own_input(source):
    Image.new("L", (4, 4), 255).save("map.png")
    Path("map.yaml").write_text("image: map.png\nfree_thresh: 0.2\noccupied_thresh: 0.6\n")
    before = Path("map.png").read_bytes()
    assert "would overwrite" in run(f"regions {source} --plot map.png").stderr
    assert Path("map.png").read_bytes() == before


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL.Image", None)
    result = run("path --plot out.png")
    assert result.exit_code == 2
    assert 'pip install ".[images]"' in result.stderr


def test_a_graph_as_dot():
    result = run("graph dot --from a --to b", "a b\nb c\n")
    assert result.stdout.startswith("digraph {")
    assert result.stdout.count("penwidth") == 3
    assert run("graph dot --from c --to a", "a b\nb c\n").exit_code == 1


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.has_line = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "searching" in text:
            self.has_line.set()
        return super().write(text)


def test_long_work_shows_progress_only_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.working("searching"):
        assert terminal.has_line.wait(60)
    assert terminal.getvalue().endswith("\x1b[2K")  # the line is erased
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with progress.working("searching") as work:
        assert not work.is_shown
