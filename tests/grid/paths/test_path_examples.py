"""The examples on grids print what their docstrings say that they do."""

import ast
import runpy
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["robot", "marching_units", "touching_nuclei"])
def test_example(name, capsys, monkeypatch, tmp_path):
    example = Path(__file__).parents[3] / "examples" / f"{name}.py"
    docstring = ast.get_docstring(ast.parse(example.read_text(encoding="utf-8")))
    monkeypatch.setattr("sys.argv", [name, str(tmp_path / "picture.png")])
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out.split() == docstring.split("Output:\n")[1].split()
