"""`clew graph` and `clew toposort`."""

import json

import pytest
from click.testing import CliRunner

from clew.cli import main

ROADS = "from,to,km\nOld Town,b,2\nb,c,3\nOld Town,c,9\nd,c,1\n"


def run(*words, given):
    return CliRunner().invoke(main, words, input=given, catch_exceptions=False)


def test_the_summary_is_the_default():
    assert run("graph", given=ROADS).stdout == (
        "nodes: 4\nedges: 4\ndirected: yes\nweights: integer\ncomponents: 1\n"
        "largest component: 4\nstrong components: 4\nlargest strong component: 1\n"
    )
    facts = json.loads(run("graph", "--json", "-", "--undirected", given="").stdout)
    assert (facts["nodes"], facts["directed"], facts["largest_component"]) == (0, False, 0)


@pytest.mark.parametrize(
    ("words", "given", "expected"),
    [
        (["path", "--from", "Old Town", "--to", "c"], ROADS, 'cost: 5\nnodes: "Old Town" b c\n'),
        (["path", "--from", "b", "--to", "c", "--csv"], ROADS, "step,node\n0,b\n1,c\n"),
        (["path", "--from=9", "--to=-4", "--json"], "9 -4\n", '{"cost": 1, "nodes": [9, -4]}\n'),
        (["distances", "--from", "b"], ROADS, "Old Town\t-1\nb\t0\nc\t3\nd\t-1\n"),
        (["distances", "--from", "9", "--csv"], "9 4\n", "node,distance\n4,1\n9,0\n"),
        (["distances", "--from", "4"], "9 4 0.5\n", "4\t0.0\n9\tinf\n"),
        (
            ["distances", "--from", "4", "--json"],
            "9 4 0.5\n",
            '{"nodes": [4, 9], "distances": [0.0, null]}\n',
        ),
        (["components"], "5 7\n8 9\n", "5\t0\n7\t0\n8\t1\n9\t1\n"),
        (
            ["components", "--strong", "--json"],
            "a b\nb a\nb c\n",
            '{"count": 2, "components": [["a", "b"], ["c"]]}\n',
        ),
        (["centroid"], "1 2\n2 3\n3 4\n", "nodes: 2 3\nlargest piece: 2\n"),
        (["centroid", "--csv"], "1 2\n2 3\n", "node,largest_piece\n2,1\n"),
    ],
)
def test_questions_are_answered_in_the_files_own_ids(words, given, expected):
    result = run("graph", *words, given=given)
    assert (result.exit_code, result.stdout) == (0, expected)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["path", "--from", "c", "--to", "b"], 1, "no path from c to b"),
        (["path", "--from", "7", "--to", "b"], 2, "--from 7: the graph has no such node"),
        (["centroid"], 2, "not a tree"),
        (["missing.txt"], 2, "missing.txt: cannot be read"),
    ],
)
def test_failures_have_one_line_and_a_status(words, status, message):
    result = run("graph", *words, given=ROADS)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("options", "given", "expected"),
    [
        ([], b"a b c c d e\ng g\nf g e f\nh h\n", b"a\nc\nd\nh\nb\ne\nf\ng\n"),
        ([], b"", b""),
        ([], b'\xef\xbb\xbf#1\r\n"\xff,\r\n', b'#1\n"\xff,\n'),
        (["--lexicographic"], b"9 b 10 a", b"10\n9\na\nb\n"),
        (["--generations", "--lexicographic"], b"z y a y", b"a z\ny\n"),
        (["--json"], b"a b", b'{"order": ["a", "b"]}\n'),
    ],
)
def test_toposort_reads_as_tsort_does(options, given, expected):
    result = run("toposort", *options, given=given)
    assert (result.exit_code, result.stdout_bytes) == (0, expected)


def test_toposort_prints_a_cycle_and_no_order():
    result = run("toposort", given="x a\na b\nb a\nb c\n")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "clew: there is a cycle: a -> b -> a\n"


def test_toposort_refuses_an_odd_token():
    result = run("toposort", given="a b\nc\n")
    assert result.exit_code == 2
    assert "line 2: the number of tokens is odd: 'c'" in result.stderr
