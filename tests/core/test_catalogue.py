"""If one of these fails after a change to a kernel or to its arguments, run `make catalogue`."""

import ast
import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import clew
from clew._core import jit
from clew._core.kernels import catalogue

LABYRINTH = Path(__file__).parents[2] / "examples" / "labyrinth.txt"
# Runs a command, and prints the signatures that it used and the catalogue lacks.
UNLISTED = """
import sys
from clew.cli import main
main(sys.argv[1:], standalone_mode=False)
from clew._core import jit
from clew._core.kernels import catalogue
used = {(name, each) for name, kernel in jit.kernels.items() for each in kernel._loaded}
print(sorted(map(str, used - set(catalogue.read()))))
"""


def test_every_kernel_is_listed_and_nothing_else():
    for module in pkgutil.walk_packages(clew.__path__, "clew."):
        import_module(module.name)
    own = {name: kernel for name, kernel in jit.kernels.items() if name.startswith("clew.")}
    listed = catalogue.read()
    assert {each.kernel for each in listed} == own.keys()
    for name, signature in listed:
        assert len(signature) == own[name].py_func.__code__.co_argcount, name
        assert own[name].cache_key(signature)


def test_a_new_process_finds_every_listed_kernel():
    """Else `clew warm` and the wheel would leave it out, as they do the kernels of an extra."""
    program = """
from clew._core.kernels import catalogue
print([each.kernel for each in catalogue.read() if not catalogue._cache_key(each)])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("line", "given"),
    [
        (["path", LABYRINTH], ""),
        (["path", LABYRINTH, "--moves", "octile"], ""),
        (["distances", LABYRINTH], ""),
        (["regions"], "0 1\n1 0\n"),
        (["graph"], "a b 1.5\nb c 2\n"),
        (["graph", "path", "--from", "1", "--to", "3"], "1 2 5\n2 3 2\n"),
        (["sudoku"], "." * 81),
        (["pack", "--capacity", "10"], "5\n4\n3\n3\n3\n2\n"),
        (["queens", "8"], ""),
    ],
)
def test_small_commands_use_only_listed_signatures(line, given):
    command = [sys.executable, "-c", UNLISTED, *line]
    run = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    assert ast.literal_eval(run.stdout.splitlines()[-1]) == []


def test_after_warming_nothing_imports_numba(tmp_path):
    script = """
import sys
from clew._core.kernels import catalogue
wanted = [each for each in catalogue.read() if each.module.startswith("clew.solvers.queens")]
assert list(catalogue.compile_missing(wanted, 1))[-1] == 1
assert set(catalogue.in_cache()) == set(wanted)
from clew.solvers import queens
print(queens.count(8), len(list(queens.solutions(6))), "numba" in sys.modules)
"""
    settings = os.environ | {"CLEW_CACHE_DIR": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True)
    assert (run.stdout.split(), run.stderr) == ([b"92", b"4", b"False"], b"")
