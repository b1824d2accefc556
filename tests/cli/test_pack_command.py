import gzip
import json
from contextlib import suppress
from decimal import Decimal

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError
from clew.cli import main
from clew.formats import read_weights


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("weights") / "w.txt"

    def read(text, **options):
        path.write_bytes(text.encode())
        return read_weights(path, **options)

    return read


def run(text, *options):
    return CliRunner().invoke(main, ["pack", *options], input=text)


@pytest.mark.parametrize(
    "text",
    [
        "5\n4.5\n30",
        "\ufeff5\r\n\r\n4.5 \r\n30\r\n",
        "5 4.5 30\n",
        "5, 4.5, 30,\n",
        "5;4.5;3e1",
        "5\t4.5\t30",
        "# parcels\n5  # the first\n4.5\n30\n",
        "Parcels of 2024\n\nweight\n5\n4.5\n30\n",
        'id,Weight (kg)\n1,5\n2,"4.5"\n3,30\n',
        "Parcels;\nname;kg\na;5\nb;4.5\n;\nc;30\nTotal;39.5\n",
        "a 5\nb 4.5\nc 30\n",
        "Run u120_00 of 2024-01-05, 05.01.2024 at 12:30\n5\n4.5\n30\n",
        'name,weight (up to 40)\n"#1 box",5\n# old,7\nbox #2,4.5\nc,30 #was,20\n',
        "#Exported Jan 5, 2024\nname,kg\na,5\nb,4.5\nc,30\n",
        "part,size in 0.1 mm,note\na,5,bent\nb,4.5,\nc,30,\n",
        "name,load (1000 kg),qty\na,5,1\nb,4.5,1\nc,30,1\n",
        "name,kg\nbox,5\n17,4.5\n18,30\n",
    ],
)
def test_ways_to_write_a_list(read, text):
    assert read(text).weights == [5, Decimal("4.5"), 30]


def test_tables(read):
    assert read('item,qty,length\n"leg, long",2,7\ntop,1,9\n') == (
        [7, 7, 9],
        None,
        ["leg, long", "leg, long", "top"],
    )
    assert read("a,b\n1,2\n3,4\n", column="B", quantity_column="none").weights == [2, 4]
    assert read("name,Week 12\na,5\n", column="week 12").weights == [5]
    assert read("1,2\n3,4\n", column="1", quantity_column=2).weights == [1, 1, 3, 3, 3, 3]
    assert read("1,2\n3,4\n", layout="list").weights == [1, 2, 3, 4]
    assert read("1 2 3\n4 5 6\n").weights == [1, 2, 3, 4, 5, 6]


def test_instances(read, tmp_path):
    assert read("3\r\n10\r\n5\r\n4\r\n4\r\n", layout="bpplib") == ([5, 4, 4], 10, None)
    assert read("2\n10\n5\t1\n4\t2\n", layout="bpplib") == ([5, 4, 4], 10, None)
    (tmp_path / "w.GZ").write_bytes(gzip.compress(b"2 10\n5 4"))
    assert read_weights(tmp_path / "w.GZ", "bpplib") == ([5, 4], 10, None)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no weights"),
        ("5\nx\n", {}, "line 2: 'x' is not a number"),
        ("1O\n5\n", {}, "line 1: '1O'"),
        ("5\n-1\n", {}, "line 2: '-1'"),
        ("nan\n1\n", {}, "line 1: 'nan'"),
        ("weight\nn/a\n1\n", {}, "line 2: 'n/a'"),
        ("name,weight\na,n/a\nb,1\n", {}, "line 2: 'n/a'"),
        ("name,weight\na,1,5\nb,1\n", {}, "line 2"),
        ("1,5\n2,25\n", {}, "column 1 or 2; give --column"),
        ("$12\n7\n", {}, "line 1: .*12' is not a number"),
        ("7\n#N/A\n8\n", {}, "line 2: '#N/A' is not a number"),
        ("a;1,500\nb;2\n", {}, "decimals or thousands"),
        ("2\n10\n5\n4\n", {}, "a count and a capacity"),
        ("Instance A\n2\n10\n5\n4\n", {}, "line 2: .*a count and a capacity"),
        ("about 12\n5\n7\n", {}, "line 1: 'about 12' may be a title or an item"),
        ("Parcels\nca.12\n5\n7\n", {"layout": "list"}, "line 2: .*a title or an item"),
        ("box,12kg\nbag,5\n", {}, "line 1: '12kg' is not a number"),
        ("Order 66\n5 6\n7 8\n", {}, "line 1: 'Order 66' may be a title or an item"),
        ("Weights of 8 parcels\n5 6 7 8\n1 2 3 4\n", {}, "line 1: .*a title or an item"),
        ("Stock\nid,2024\n1,5\n2,6\n", {"column": "2"}, "line 2: .*a title or an item"),
        ("box,n/a\nbag,5\n", {}, "line 1: 'n/a' is not"),
        ("name,weight\nbag,7\n#1 box,5\n", {}, "line 3: .*a comment or an item"),
        ("#1 box 5\nbag 7\n", {}, "line 1: .*a comment or an item"),
        ("box #A 5\nbag 7\n", {}, "line 1: "),
        ("u120_00\n150 3 2\n42\n69\n67\n", {}, "line 2: .*OR-Library"),
        ("1\nu120_00\n150 3 2\n42\n69\n67\n", {"layout": "bpplib"}, "line 3: .*OR-Library"),
        ("1000000000\n10\n5\n", {"layout": "bpplib"}, "count is 1,000,000,000, but 1 "),
        ("1\n10\n5 999999999999\n", {"layout": "bpplib"}, "line 3: over"),
        ("a,b\n1,2\n", {"column": "c"}, "no such column; give one of a, b"),
    ],
)
def test_bad_files(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*'\n\n\n,,; \t"#.-e0123x\0\x0c²', "weight", "qty", "total"])),
    st.sampled_from([{}, {"layout": "bpplib"}, {"layout": "list"}, {"column": "2"}]),
)
def test_any_text_is_read_or_refused(read, pieces, options):
    with suppress(InputError):
        assert all(weight >= 0 for weight in read("".join(pieces), **options).weights)


def test_packing():
    assert run("6\n10\n5\n4\n3\n3\n3\n2\n").output == "2 bins, optimal\n5 3 2\n4 3 3\n"
    assert run("a,0.1\nb,0.2\n", "--capacity", "0.3").output == "1 bin, optimal\na (0.1), b (0.2)\n"
    found = json.loads(run("6 5 4", "--capacity", "10", "--json").output)
    assert found == {"count": 2, "lower_bound": 2, "optimal": True, "bins": [[0, 2], [1]]}


def test_parts():
    assert run("5 5 3 3", "--parts", "2").output == "5 3\n5 3\n"
    result = run("5 5 4", "--parts", "2", "--json")
    assert (result.exit_code, json.loads(result.output)) == (1, {"parts": None})


def test_a_time_limit_still_prints_a_packing():
    pairs = [(380 + 37 * step % 110, 250 + step * step % 53) for step in range(60)]
    text = " ".join(f"{one} {other} {1000 - one - other}" for one, other in pairs)
    result = run(text, "--capacity", "1000", "--time-limit", "0", "--json")
    assert (result.exit_code, json.loads(result.stdout)["optimal"]) == (3, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--capacity", "10"], "item 1 weighs 11"),
        (["--capacity", "ten"], "--capacity"),
        (["--capacity", "20", "--parts", "2"], "not both"),
        ([], "capacity"),
    ],
)
def test_mistakes(options, message):
    result = run("11\n3\n", *options)
    assert result.exit_code == 2
    assert message in result.stderr
