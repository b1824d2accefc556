"""Reading: what is refused, with which words, and what is taken however it was saved."""

import gzip
import json
import subprocess
import sys
from contextlib import suppress
from itertools import islice

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, judge
from clew.cli import main
from clew.judge.random_source import RandomSource


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ponds", " \n", "line 1: the input is empty"),
        ("ponds", "3 2\nWW\n..\n", "line 3: the input ends before row 3 of 3"),
        ("ponds", "1000000000 2\nWW", "line 2: the input ends before row 2 of 1000000000"),
        ("ponds", "2 x", "line 1: the number of columns must be a whole number, not 'x'"),
        ("ponds", "2 2\r\nWW\r\nW", "line 3: row 2 must have 2 cells, not 1"),
        ("ponds", "1 2\nWé", "line 2: row 1, column 2 must be one of . W, not 'é'"),
        ("ponds", "1 1\nW\nW", "line 3: unexpected 'W' after the input is complete"),
        ("ponds", "-1 1", "line 1: the number of rows must be at least 1, not '-1'"),
        ("castle", "1 2\n15 16", "line 2: code 2 must be from 0 to 15, not '16'"),
        ("castle", "2 1\n15\n13", "line 2: codes 1 and 2 disagree on the wall between them"),
        ("peaks-valleys", "1\n" + "9" * 5000, "line 2: height 1 must be from 0 to 9999"),
        ("peaks-valleys", "1\n1_0", "line 2: height 1 must be a whole number"),
        ("maze-reach", "1\n1\n.\n0 0 0 1", "line 4: the goal's column must be from 0 to 0"),
        ("red-black", "1 1\n@\n", "line 2: the input ends without the closing '0 0'"),
        ("red-black", "1 2\n@\n@\n0 0", "line 3: the grid must hold one @, not 2"),
        ("maze-distance", "1 3\n0 1 0", "the grid has no route"),
        ("knight-jumps", "2 1\nKH", "the grid has no route"),
        ("matrix-distance", "1 1\n0", "the grid has no 1"),
        ("eight-puzzle", "1 2 3 4 5 6 7 1 x", "line 1: tiles 1 and 8 are both 1"),
        ("magic-board", "12 3", "line 1: tile 1 must be one of"),
        ("permutations", "1000000000", "line 1: n must be from 1 to"),
        ("word-chain", "1\nab\nb", "no word begins with the starting letter b"),
        ("cable-cars", "2 10\n3\n11", "line 3: weight 2 must be from 1 to 10, not '11'"),
        ("sudoku", "123 end", "line 1: a puzzle must have 81 cells, not 3"),
        ("sudoku", "." * 81 + " end", "puzzle 1 has several solutions"),
        ("sudoku", "55" + "." * 79 + " end", "puzzle 1"),
        ("tree-centroid", "3\n1 2\n2 1", "the edges do not form a tree"),
        ("toposort", "2 1\n1 3", "line 2: edge end 2 must be from 1 to 2, not '3'"),
        ("pond", "", "the problem must be one of"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_gets_one_line_and_status_2(name, text, message):
    result = CliRunner().invoke(main, ["judge", name], input=text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"clew: {message}")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("name", judge.NAMES)
def test_what_is_written_reads_back_however_it_is_saved(name):
    problem = judge.find(name)
    input_format = problem.input_format
    for seed in range(5):
        case = input_format.random(RandomSource(seed))
        for text in map(input_format.write, [case, *islice(input_format.simpler(case), 3)]):
            saved = "\ufeff\r\n" + text.replace(" ", " \t").replace("\n", " \r\n\r\n").rstrip()
            with suppress(InputError):  # a simpler grid may have lost its start
                assert input_format.write(problem.read(saved)) == text
        assert input_format.write(problem.read(input_format.write(case))) == input_format.write(
            case
        )


@settings(max_examples=300)
@given(
    st.sampled_from(judge.NAMES),
    st.integers(0, 20),
    st.integers(0, 40),
    st.integers(0, 3),
    st.text("0129 \n-+.#@W\0\x1cé", max_size=3) | st.sampled_from(["9" * 18, "9" * 30, "\ud800"]),
)
def test_damaged_input_is_read_or_refused(name, seed, at, lost, added):
    problem = judge.find(name)
    text = problem.input_format.write(problem.input_format.random(RandomSource(seed, size=3)))
    try:
        case = problem.read(text[:at] + added + text[at + lost :])
    except InputError as error:
        assert str(error).startswith("line ")  # noqa: PT017
    else:
        assert problem.input_format.write(case)


def test_the_command_lists_the_problems():
    lines = CliRunner().invoke(main, ["judge"]).stdout.splitlines()
    assert tuple(line.split()[0] for line in lines) == judge.NAMES
    assert len(lines) == 26


def test_the_command_reads_a_file_and_prints_json(tmp_path):
    file = tmp_path / "case.in.gz"
    file.write_bytes(gzip.compress(b"4 7"))
    result = CliRunner().invoke(main, ["judge", "catch-cow", str(file), "--json"])
    assert json.loads(result.stdout) == {"problem": "catch-cow", "lines": ["2"]}


def test_a_problem_loads_only_its_own_family():
    script = (
        "import sys; from clew import judge; judge.solve('catch-cow', '4 7'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "clew.judge.states" in loaded
    assert not {"clew.judge.flood", "clew.grid", "clew.stress", "scipy"} & set(loaded)


def test_bytes_are_not_text():
    with pytest.raises(InputError, match="must be a str"):
        judge.solve("queens", b"4")
