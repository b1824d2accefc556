"""`clew path` and `clew distances`."""

import gzip
import json
import math
from pathlib import Path

import click
import numpy as np
import pytest
from click.testing import CliRunner

from clew.cli import main
from clew.cli.common.terminal import Screen, distances_text, route_text

MAZE = "S#G\n...\n"
MOVING_AI = "type octile\nheight 2\nwidth 4\nmap\n..@.\n..@.\n"


def run(*arguments, stdin=MAZE):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin)


def test_a_piped_route_is_plain():
    result = run("path")
    assert result.exit_code == 0
    assert result.stdout == "S#G\n***\ncost: 4\nsteps: 4\ndirections: DRRU\n"


def test_the_shipped_labyrinth_is_solved_unaided():
    result = run("path", Path(__file__).parents[2] / "examples" / "labyrinth.txt")
    assert result.exit_code == 0
    assert f"cost: {result.stdout.count('*') + 1}\n" in result.stdout


def test_moving_ai_maps_have_octile_moves_unless_told_otherwise():
    ends = "path", "--from", "0,0", "--to", "1,1"
    assert run(*ends, stdin=MOVING_AI).stdout.endswith("cells: 0,0 1,1\n")
    found = json.loads(run(*ends, "--json", stdin=MOVING_AI).stdout)
    assert (found["cost"], found["cells"]) == (math.sqrt(2), [[0, 0], [1, 1]])
    assert json.loads(run(*ends, "--json", "--moves", "sides", stdin=MOVING_AI).stdout)["cost"] == 2


def test_no_path_is_status_1():
    result = run("path", "--to", "0,1")
    assert (result.exit_code, result.stdout) == (1, "no path from (0, 0) to (0, 1), a wall\n")
    result = run("path", "--json", stdin="S#G")
    assert (result.exit_code, json.loads(result.stdout)["cost"]) == (1, None)


def test_a_scenario_gives_a_length_a_line(tmp_path):
    scenario = tmp_path / "queries.scen.gz"
    lines = ["version 1", "0 m 4 2 0 0 1 1 1.414", "0 m 4 2 0 0 3 0 9", "0 m 4 2 3 1 3 0 1"]
    scenario.write_bytes(gzip.compress("\n".join(lines).encode()))
    result = run("path", "--scenario", scenario, stdin=MOVING_AI)
    assert (result.exit_code, result.stdout) == (1, "1.41421356237\ninf\n1\n")
    result = run("path", "--scenario", scenario, "--json", stdin=MOVING_AI)
    assert json.loads(result.stdout) == {"lengths": [math.sqrt(2), None, 1]}


def test_costs_come_from_a_file(tmp_path):
    (tmp_path / "cost.csv").write_text("1,1,0.5\n2,0,3\n")
    assert "cost: 5.5\n" in run("path", "--cost", tmp_path / "cost.csv").stdout


def test_distances_as_text_json_and_a_file(tmp_path):
    assert run("distances").stdout == "0 -1 4\n1 2 3\n"
    assert run("distances", "--from", "0,0", "--from", "0,2").stdout == "0 -1 0\n1 2 1\n"
    for moves in "sides", "octile":
        found = json.loads(run("distances", "--json", "--moves", moves).stdout)
        assert found == {"distances": [[0, None, 4], [1, 2, 3]]}
    assert run("distances", "--output", tmp_path / "d.npy").stdout == "reached: 5\nfarthest: 4\n"
    assert np.load(tmp_path / "d.npy").tolist() == [[0, -1, 4], [1, 2, 3]]


def test_three_dimensions(tmp_path):
    cube, corner = tmp_path / "cube.npy", tmp_path / "corner.npy"
    np.save(cube, np.ones((2, 1, 2)))
    np.save(corner, [[[1, 0]], [[0, 0]]])
    assert run("distances", cube, "--sources", corner).stdout == "0 1\n\n1 2\n"
    found = json.loads(run("distances", cube, "--from", "0,0,0", "--json").stdout)
    assert found == {"distances": [[[0, 1]], [[1, 2]]]}
    assert run("path", cube, "--from", "0,0,0", "--to", "1,0,1").stdout.endswith(": FR\n")


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("path --from 0;1", MAZE, "--from must be ROW,COL"),
        ("path --to 2,0", MAZE, "goal (2, 0) is outside the 2 × 3 grid"),
        ("path", "S..", "marks no goal; give --to"),
        ("path --scenario x --from 0,0", MAZE, "cannot be combined"),
        ("path --scenario -", MAZE, "cannot both be standard input"),
        ("distances", "...", "marks no start"),
        ("distances --from 0,0 --from 1", MAZE, "--from must be 2 integers"),
    ],
)
def test_a_mistake_gets_one_line(arguments, stdin, message):
    result = run(*arguments.split(), stdin=stdin)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


class Terminal:
    encoding = "UTF-8"

    def isatty(self):
        return True


def test_a_terminal_gets_lines_and_colour_unless_refused(monkeypatch):
    for name, value in {"TERM": "xterm", "COLUMNS": "6", "NO_COLOR": ""}.items():
        monkeypatch.setenv(name, value)
    passable = np.array([[1, 0, 1], [1, 1, 1]], bool)
    cells = np.array([(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)])
    coloured = route_text(passable, cells, Screen.of(Terminal()))
    monkeypatch.setenv("NO_COLOR", "1")
    screen = Screen.of(Terminal())
    assert "\x1b[" in coloured
    assert click.unstyle(coloured) == route_text(passable, cells, screen) == "S ██G \n╰───╯ "
    assert distances_text(passable, np.array([[0, -1, 4], [1, 2, 3]]), screen) == " 0██ 4\n 1 2 3"
    assert route_text(np.ones((2, 7), bool), cells, screen) is None


OFFICE = Path(__file__).parents[2] / "examples" / "office.yaml"
ACROSS = "path", OFFICE, "--metres", "--from", "-0.45,1.95", "--to", "3.95,1.45"


def test_a_robots_path_is_taken_and_given_in_metres():
    found = json.loads(run(*ACROSS, "--json").stdout)
    assert (found["cells"][0], found["cells"][-1]) == ([5, 5], [10, 49])
    assert (found["points"][0], found["points"][-1]) == ([-0.45, 1.95], [3.95, 1.45])
    assert found["cost"] == pytest.approx(0.1 * (5 + 44))
    assert "\npoints: -0.45,1.95 " in run(*ACROSS).stdout


def test_a_radius_is_in_cells_unless_in_metres(tmp_path):
    in_cells = run("path", OFFICE, "--from", "5,5", "--to", "10,49", "--radius", 2.5, "--json")
    cost = json.loads(in_cells.stdout)["cost"]
    assert cost > 49
    in_metres = json.loads(run(*ACROSS, "--radius", 0.25, "--json").stdout)
    assert in_metres["cost"] == pytest.approx(cost / 10)
    pictures = "--plot", tmp_path / "way.png", "--replay", tmp_path / "way.html"
    smoothed = json.loads(run(*ACROSS, "--radius", 0.25, "--smooth", "--json", *pictures).stdout)
    legs = np.hypot(*np.diff(smoothed["points"], axis=0).T)
    assert len(legs) < 12
    assert legs.sum() == pytest.approx(smoothed["cost"])
    assert f"{cost} steps" in (tmp_path / "way.html").read_text(encoding="utf-8")


def test_waypoints_are_listed():
    result = run("path", "--smooth", stdin="S....\n.....\n.....\n....G\n")
    assert result.stdout.endswith("cost: 5\nlegs: 1\nwaypoints: 0,0 3,4\n")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--from", "-0.95,1.95"], "from (-0.95, 1.95), a wall, to (3.95, 1.45)"),
        (["--to", "3.95,0.05"], "to (3.95, 0.05), unknown space (see --unknown-free)"),
        (["--radius", 0.5], "from (-0.45, 1.95), too near a wall (0.5 from it), to"),
        (["--radius", 0.5, "--from", "0.05,0.45"], "a radius of 0.5 from (0.05, 0.45) to"),
    ],
)
def test_a_blocked_end_is_reported_as_that(options, reason):
    plain, as_json = run(*ACROSS, *options), run(*ACROSS, *options, "--json")
    assert (plain.exit_code, as_json.exit_code) == (1, 1)
    assert reason in plain.stdout
    assert reason in as_json.stderr
    assert set(json.loads(as_json.stdout).values()) == {None}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["path", "--metres"], "--metres needs a ROS map"),
        (["path", OFFICE, "--from", "0.5,1"], "add --metres"),
        ([*ACROSS, "--to", "nan,1"], "--to must be X,Y"),
        ([*ACROSS, "--to", "99,1"], "outside the map"),
        (["path", "--radius", "nan"], "radius must be"),
        (["path", "--smooth", "--scenario", OFFICE], "cannot be combined"),
        (["distances", "--limit", "nan"], "limit must be"),
    ],
)
def test_bad_options_for_robots(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_nearest_source_within_a_limit(tmp_path):
    ask = "distances", "--from", "0,4", "--from", "0,0", "--limit", 1
    assert run(*ask, stdin=".....\n").stdout == "0 1 -1 1 0\n"
    assert run(*ask, "--nearest", stdin=".....\n").stdout == "1 1 -1 0 0\n"
    both = run(*ask, "--nearest", "--json", "--plot", tmp_path / "near.png", stdin=".....\n")
    expected = {"distances": [[0, 1, None, 1, 0]], "nearest": [[1, 1, None, 0, 0]]}
    assert json.loads(both.stdout) == expected
    assert (tmp_path / "near.png").stat().st_size


def test_distances_in_metres(tmp_path):
    ask = "distances", OFFICE, "--metres", "--from", "2,2", "--limit", 0.25, "--json"
    summary = json.loads(run(*ask, "--output", tmp_path / "field.npy").stdout)
    assert summary == {"reached": 13, "farthest": 0.2}
