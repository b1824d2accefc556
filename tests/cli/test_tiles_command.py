"""`clew tiles` and its reader."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, draw
from clew.cli import main
from clew.cli.common.boards import framed
from clew.formats import parse_tile_boards
from clew.solvers import tiles

BOARD = [[1, 2, 3], [0, 4, 6], [7, 5, 8]]


def run(content, *options):
    result = CliRunner().invoke(main, ["tiles", *options], input=content)
    return result.exit_code, result.stdout


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3\n0 4 6\n7 5 8",
        "Board one\n\n1\t2\t3\n\nx\t4\t6  # the blank\n\n7\t5\t8",
        "1,2,3\n,4,6\n7,5,8\n,,",
        "1;2;3;\n0;4;6;\n7;5;8;",
        "1,2,3,\n0,4,6,\n7,5,8,",
        "1 2 3 _ 4 6 7 5 8",
        "123046758",
        "```\n1.0,2.0,3.0\n,4.0,6.0\n7e+00,5.0,8.0\n```",
        "1 2 3 / . 4 6 / 7 5 8",
        str(BOARD),
        framed([[str(tile) for tile in row] for row in BOARD]),
        "+---+\n|1|2|3|\n|0|4|6|\n|7|5|8|\n+---+",
        ",0,1,2\n0,1,2,3\n1,0,4,6\n2,7,5,8",
        '"V1" "V2" "V3"\n"1" 1 2 3\n"2" 0 4 6\n"3" 7 5 8',
        '"V1","V2","V3"\n1,2,3\nNA,4,6\n7,5,8',
        'id,Tiles,optimal\n7,"1,2,3,0,4,6,7,5,8",3',
    ],
)
def test_every_form_reads_alike(text):
    assert [board.tolist() for board in parse_tile_boards(text)] == [BOARD]
    assert [board.tolist() for board in parse_tile_boards(f"{text}\n{text}\n")] == [BOARD] * 2


def test_numbered_lines():
    numbers = " ".join(map(str, range(16)))
    boards = parse_tile_boards(f"15  {numbers}\n16  {numbers}\n17  {numbers}")
    assert [board.ravel().tolist() for board in boards] == [list(range(16))] * 3


def test_a_board_whose_first_rows_look_whole():
    assert parse_tile_boards("0 1 2 3\n4 5 6 7\n8 9 10 11")[0].shape == (3, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no board"),
        ("1 2 3\n4 0", "line 2: a row of 2"),
        ("1 2\n2 0", "line 2: the board has 2 twice"),
        ("1 2\n3 4", "has 4 but no blank"),
        ("1 2\n3 q", "line 2: expected a tile's number, not 'q'"),
        ("1 2 3\n4 5 0\nnan 7 8", "line 3: expected a tile's number"),
        ("1 2 3 4 5 0", "no square"),
        ("tiles,goal\n1230,0123", "give --goal"),
        ("first: 123046758\n123456780", "line 1: this may be a title or a board"),
    ],
)
def test_bad_files_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_tile_boards(text)


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*'0123 \n\n,;/x"[]#-²\0', "id,tiles\n"]), max_size=14).map("".join)
)
def test_fuzzed_text_gives_boards_or_an_input_error(text):
    try:
        boards = parse_tile_boards(text)
    except InputError:
        return
    assert all(sorted(board.ravel()) == list(range(board.size)) for board in boards)


def test_the_command():
    assert run("\ufeff123046758\r\n213456780\r\n123456780") == (1, "3 RDR\nno solution\n0\n")
    assert run("102345678", "--goal", "blank-first") == (0, "1 L\n")
    assert run("123840765", "--goal", "1 2 3 / 8 0 4 / 7 6 5") == (0, "1 L\n")
    assert run("1 2 3 0 5 4", "--shape", "3x2") == (0, "1 D\n")
    assert json.loads(run("123046758", "--json")[1]) == {"cost": 3, "moves": "RDR"}
    assert run("123046758", "--time-limit", "0")[0] == 3
    assert run("123046758", "--goal", "1230") == run("1 1") == (2, "")


@pytest.mark.parametrize("offered", [None, tiles.Solution("RLR", optimal=False)])
def test_an_unproved_solution_is_marked(offered, monkeypatch, tmp_path):
    def run_out(*_, **__):
        cut = tiles.NotProved("time is up", 1)
        cut.solution = offered
        raise cut

    monkeypatch.setattr(tiles, "solve", run_out)
    words, page = ["tiles", "--time-limit", "1"], tmp_path / "page.html"
    result = CliRunner().invoke(main, [*words, "--replay", page], input="1 2 / 0 3")
    line = "unfinished: at least 1 moves" + "; unproved: 3 RLR" * bool(offered)
    assert (result.exit_code, result.stdout) == (3, line + "\n")
    assert ("not proved shortest" if offered else "Time ran out") in page.read_text("utf-8")
    answer = json.loads(CliRunner().invoke(main, [*words, "--json"], input="1 2 / 0 3").stdout)
    unproved = offered and {"cost": 3, "moves": "RLR"}
    assert answer == {"cost": None, "moves": None, "at_least": 1, "unproved": unproved}


def test_a_replay_says_when_the_board_is_not_solved(tmp_path):
    page, board = tmp_path / "page.html", [[1, 2], [0, 3]]
    page.write_text("an earlier page")
    assert CliRunner().invoke(main, ["tiles", "--replay", page], input="2 1 / 3 0").exit_code == 1
    assert "has no solution" in page.read_text("utf-8")
    other = [[0, 2], [1, 3]]
    assert "do not solve" in draw.replay_tiles(board, "U").html
    assert "do not solve" not in draw.replay_tiles(board, "U", goal=other).html
    assert "do not solve" not in draw.replay_tiles(board, tiles.solve(board, other)).html
