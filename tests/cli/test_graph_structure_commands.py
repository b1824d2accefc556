"""The subcommands of `clew graph` on structure, lists of paths, and shortest-path trees."""

import json
import shlex

import pytest
from click.testing import CliRunner

from clew.cli import main

ROADS = "from,to,km\nOld Town,b,2\nb,c,3\nOld Town,c,9\nd,c,1\n"
RING = "1 2\n2 3\n3 1\n2 1\n"
DOWNHILL = "1 2 -1\n3 1 4\n"


def run(line, given):
    words = ["graph", *shlex.split(line)]
    return CliRunner().invoke(main, words, input=given, catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "given", "expected"),
    [
        ("bridges", ROADS, "d\tc\n"),
        ("bridges --csv", "1 2\n2 1\n", "source,target\n"),
        ("bridges --merge-parallel --json", "1 2\n2 1\n", {"bridges": [[1, 2]]}),
        ("articulation-points --csv", ROADS, "node\nc\n"),
        ("articulation-points --json", RING, {"nodes": []}),
        ("bipartition --csv", "1 2\n3 2\n", "node,side\n1,0\n2,1\n3,0\n"),
        ("bipartition --json", "a b\nc b\nc a2\n", {"sides": [["a", "c"], ["b", "a2"]]}),
        ("longest-path", ROADS, 'cost: 9\nnodes: "Old Town" c\n'),
        ("longest-path --unweighted --csv", ROADS, "step,node\n0,Old Town\n1,b\n2,c\n"),
        ("ancestors --of b", ROADS, "Old Town\n"),
        ("descendants --of 3 --json", RING, {"nodes": [1, 2]}),
        (
            "shortest-paths --from 'Old Town' --to c -k 5",
            ROADS,
            '5: "Old Town" b c\n9: "Old Town" c\n',
        ),
        (
            "shortest-paths --from b --to c -k 1 --csv",
            ROADS,
            "path,cost,step,node\n0,3,0,b\n0,3,1,c\n",
        ),
        (
            "shortest-paths --from b --to c -k 1 --json",
            ROADS,
            {"paths": [{"cost": 3, "nodes": ["b", "c"]}]},
        ),
        ("simple-paths --from 2 --to 1", RING, "2 3 1\n2 1\n"),
        (
            "simple-paths --from 2 --to 1 --to 3 --max-edges 1 --json",
            RING,
            {"paths": [[2, 3], [2, 1]]},
        ),
        ("simple-cycles", RING, "1 2\n1 2 3\n"),
        ("simple-cycles --first 1 --csv", RING, "cycle,step,node\n0,0,1\n0,1,2\n"),
        ("path --from 'Old Town' --to c --to b", ROADS, 'cost: 2\nnodes: "Old Town" b\n'),
        ("path --from 3 --to 2 --json", DOWNHILL, {"cost": 3, "nodes": [3, 1, 2]}),
        ("distances --from 1", DOWNHILL, "1\t0\n2\t-1\n3\t\n"),
        ("distances --from c --reverse --limit 3", ROADS, "Old Town\t-1\nb\t3\nc\t0\nd\t1\n"),
        (
            "distances --from b --from d --nearest --csv",
            ROADS,
            "node,distance,nearest\nOld Town,-1,\nb,0,b\nc,1,d\nd,0,d\n",
        ),
        (
            "distances --from 1 --limit 1.5 --nearest --json",
            RING,
            {"nodes": [1, 2, 3], "distances": [0, 1, None], "nearest": [1, 1, None]},
        ),
    ],
)
def test_answers(line, given, expected):
    result = run(line, given)
    printed = result.stdout if isinstance(expected, str) else json.loads(result.stdout)
    assert (result.exit_code, printed) == (0, expected)


def test_a_long_list_is_one_json_value():
    complete = "".join(f"{a} {b}\n" for a in range(7) for b in range(7) if a != b)
    assert len(json.loads(run("simple-cycles --json", complete).stdout)["cycles"]) == 2365


@pytest.mark.parametrize(
    ("line", "given", "status", "message"),
    [
        ("bipartition --json", RING, 1, "odd length"),
        ("simple-cycles --json", ROADS, 1, "no such cycle"),
        ("simple-paths --from c --to b", ROADS, 1, "no such path from c to b"),
        ("shortest-paths --from c --to b -k 2", ROADS, 1, "no path from c to b"),
        ("longest-path", RING, 2, "has a cycle"),
        ("path --from 1 --to 2 --undirected", DOWNHILL, 2, "negative cycle: 1 -> 2 -> 1"),
        ("distances --from 1 --limit -1", RING, 2, "not a number from 0 up"),
        ("ancestors --of x", ROADS, 2, "--of x: the graph has no such node"),
    ],
)
def test_no_answer(line, given, status, message):
    result = run(line, given)
    assert (result.exit_code, message in result.stderr) == (status, True)
