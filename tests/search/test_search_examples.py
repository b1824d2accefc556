"""Each example of `clew.search` prints what its docstring says that it does."""

import ast
import runpy
from pathlib import Path

import pytest

EXAMPLES = [
    path
    for path in sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
    if "from clew import search" in path.read_text(encoding="utf-8")
]


@pytest.mark.filterwarnings("error::clew.CompileWarning")
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example(example, capsys):
    docstring = ast.get_docstring(ast.parse(example.read_text(encoding="utf-8")))
    _, expected = docstring.split("Output:\n")
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out.split() == expected.split()
