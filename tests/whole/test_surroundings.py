"""The command with extras missing, streams closed or not UTF-8, and nowhere to keep a cache."""

import os
import subprocess
import sys

import pytest
from PIL import Image

from clew.cli.common.boards import framed

EXTRAS = ("PIL", "cloudpickle", "dask", "distributed", "networkx", "scipy", "yaml")
WITHOUT_EXTRAS = (
    f"import sys; sys.modules.update(dict.fromkeys({EXTRAS})); from clew.cli import main; main()"
)


@pytest.fixture
def run(tmp_path):
    (tmp_path / "maze.txt").write_bytes(b"S#\n.G\n")
    (tmp_path / "map.yaml").write_bytes(b"image: map.png\n")
    (tmp_path / "items.csv").write_bytes("name,weight\n茶,3\ncafé,4\n".encode())
    Image.new("L", (2, 2)).save(tmp_path / "map.png")

    def run(line, **settings):
        command = [sys.executable, "-c", WITHOUT_EXTRAS, *line.split()]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | settings, capture_output=True)

    return run


@pytest.mark.parametrize("line", ["path maze.txt", "path maze.txt --replay out.html"])
def test_text_and_replays_need_no_extra(run, line):
    result = run(line)
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"cost: 2\n" in result.stdout


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("regions map.png", "images"),
        ("regions map.yaml", "images"),
        ("path maze.txt --plot out.png", "images"),
        ("queens 8 --scheduler none://unused", "cluster"),
    ],
)
def test_a_missing_extra_is_named_in_one_line(run, line, extra):
    result = run(line)
    (message,) = result.stderr.decode().splitlines()
    assert result.returncode == 2
    assert "pip install" in message
    assert f"[{extra}]" in message


def test_piped_results_are_utf_8_whatever_the_system_prefers(run):
    result = run("pack items.csv --capacity 7", PYTHONIOENCODING="cp1252")
    assert (result.returncode, result.stderr) == (0, b"")
    assert "茶".encode() in result.stdout
    assert "café".encode() in result.stdout


def test_warming_says_when_nothing_can_be_kept(run):
    result = run("warm", CLEW_CACHE_DIR="maze.txt/cache")
    assert (result.returncode, result.stdout) == (2, b"")
    assert b"CLEW_CACHE_DIR" in result.stderr


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_stream_is_no_fault(stream):
    script = f"import sys; sys.{stream} = None; from clew.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script, "queens", "4"], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


def test_frames_are_ascii_on_a_console_that_lacks_lines(monkeypatch):
    with open(os.devnull, "w", encoding="cp1252") as console:
        monkeypatch.setattr(sys, "stdout", console)
        assert framed(["Q·"]) == "+-----+\n| Q . |\n+-----+"
