"""`clew graph prepare`, `route`, `matrix`, `closeness` and `betweenness`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from clew.cli import main

ROADS = 'from,to,km\nOld Town,b,2\nb,"c, east",3\nOld Town,"c, east",9\nd,"c, east",1\n'


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roads.csv").write_text(ROADS)
    Path("ids.txt").write_text("10 20 0.5\n20 30 1\n")


def run(*words, given=""):
    return CliRunner().invoke(main, ["graph", *words], input=given, catch_exceptions=False)


@pytest.fixture(params=["graph", "router"])
def roads(request):
    if request.param == "graph":
        return "roads.csv"
    assert run("prepare", "roads.csv", "-o", "saved").stdout == "nodes: 4\nhierarchy: yes\n"
    return "saved"


def test_a_matrix_in_each_style(roads):
    words = "matrix", roads, "--from", "c, east", "--from", "Old Town", "--targets", "-"
    given = "b\nc, east\n"
    assert run(*words, given=given).stdout == "source\tb\tc, east\nc, east\t-1\t0\nOld Town\t2\t5\n"
    assert run(*words, "--csv", given=given).stdout == (
        'source,b,"c, east"\n"c, east",-1,0\nOld Town,2,5\n'
    )
    assert json.loads(run(*words, "--json", given=given).stdout) == {
        "sources": ["c, east", "Old Town"],
        "targets": ["b", "c, east"],
        "distances": [[None, 0], [2, 5]],
    }


def test_a_matrix_of_all_nodes_with_floats():
    found = json.loads(run("matrix", "ids.txt", "--json").stdout)
    assert found["distances"] == [[0, 0.5, 1.5], [None, 0, 1], [None, None, 0]]
    assert json.loads(run("matrix", "--json").stdout)["distances"] == []


@pytest.mark.parametrize(
    "listed",
    ["Report\nid\n30.0\n10", "\ufeffDepot id\r\n30\r\n\r\n10\r\n", '# stops\n"30",\n 10 ;\n'],
)
def test_lists_of_nodes_as_people_save_them(listed):
    result = run(
        "matrix", "ids.txt", "--sources", "-", "--to", "30", "--csv", given=listed.encode()
    )
    assert result.stdout == "source,30\n30,0.0\n10,1.5\n"


def test_routes(roads):
    assert run("route", roads, "--from", "Old Town", "--to", "b").stdout == (
        'cost: 2\nnodes: "Old Town" b\n'
    )
    assert run("route", roads, "--from", "b", "--to", "d").exit_code == 1
    pairs = 'from,to\nb,d\nOld Town,"c, east"\n'
    assert run("route", roads, "--pairs", "-", "--csv", given=pairs).stdout == (
        'start,goal,distance\nb,d,-1\nOld Town,"c, east",5\n'
    )
    found = json.loads(
        run("route", "ids.txt", "--pairs", "-", "--json", given="30 10\n10 30").stdout
    )
    assert found == {"starts": [30, 10], "goals": [10, 30], "distances": [None, 1.5]}


def test_centralities():
    assert run("betweenness", "ids.txt", "--csv").stdout == (
        "node,betweenness\n10,0.0\n20,0.5\n30,0.0\n"
    )
    found = json.loads(run("closeness", "ids.txt", "--unweighted", "--json").stdout)
    assert found == {"nodes": [10, 20, 30], "closeness": pytest.approx([0, 0.5, 2 / 3])}


@pytest.mark.parametrize(
    ("words", "given", "status", "message"),
    [
        ("matrix roads.csv --sources -", "Old Twon\nb\n", 2, "line 1: Old Twon"),
        ("matrix ids.txt --sources -", "10\n99\n", 2, "line 2: 99"),
        ("matrix ids.txt --sources -", "10,20\n", 2, "one node a line"),
        ("matrix ids.txt --sources -", "id\n", 2, "lists no nodes"),
        ("matrix ids.txt --sources - --from 10", "10\n", 2, "choose one"),
        ("matrix --sources -", "1 2\n", 2, "standard input"),
        ("matrix ids.txt --time-limit 0", "", 3, "time limit"),
        ("betweenness ids.txt --time-limit 0", "", 3, "time limit"),
        ("route ids.txt --from 10", "", 2, "--pairs"),
        ("route ids.txt --pairs -", "10 99\n", 2, "99"),
        ("prepare ids.txt -o ids.txt", "", 2, "own file"),
        ("prepare ids.txt -o missing/saved", "", 2, "no such folder"),
    ],
)
def test_refusals(words, given, status, message):
    result = run(*words.split(), given=given)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


@pytest.mark.parametrize("option", ["--undirected", "--unweighted"])
def test_a_saved_router_takes_no_options_for_reading(option):
    run("prepare", "ids.txt", "-o", "saved")
    assert "saved router" in run("matrix", "saved", option).stderr
