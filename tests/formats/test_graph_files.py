"""The readers of graph files."""

import csv
import gzip
import io
import math
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, formats, graph
from clew.formats import table


def listed(path, **options):
    ends, weights, names, _ = formats.read_edges(path, **options)
    rows = ends.tolist() if names is None else [[names[a], names[b]] for a, b in ends]
    if weights is not None:
        rows = [[*row, weight] for row, weight in zip(rows, weights.tolist(), strict=True)]
    return [tuple(row) for row in rows]


NUMBERED = [
    "1 2 5\n2 30 7\n",
    "\ufeff1\t2\t5\r\n2\t30\t7",
    "1 2 5\r2 30 7\r",
    "# SNAP\n% KONECT\n\n  1 \t 2   5  \n\n# more\n2 30 7 # a remark\n",
    "1\t2\t5\n2 30 7\n",
    "1 2\t5\n2 30\t7\n",
    "1, 2, 5,\n,,\n2 ,30 ,+7,\n",
    "1,\t2,\t5\n2,\t30,\t7\n",
    "1;2;5\n2;30;7\n",
    "1|2|5\n2|30|7\n",
    '"from","to","cost"\n"1","2","5"\n"2","30","7"\n',
    "A title\n1 2 5\n2 30 7\n",
    "u v km\n1 2 5\n2 30 7\n",
    "From Node\tTo Node\tWeight\n1\t2\t5\n2\t30\t7\n",
    "Weight,Id,Target,Source,Type\n5,0,2,1,Directed\n7,1,30,2,\n",
    ",a,b,w\n0,1,2,5\n1,2,30,7\n",
    "1 2 5 1700000000\n2 30 7 1700000001\n",
    "1 2 {'weight': 5}\n2 30 {'colour': 'red', 'weight': 7}\n",
    "1.0,2.0,5\n2.0,30.0,7\n",
    "1.000000000000000000e+00 2.0e+00 5\n2 3e+01 7\n",
    "1\xa0,2,5\n\u200b2,30,7\n",
    "1 2 5 #first\n2 30 7\n",
    "sep=;\nfrom;to;cost\n1;2;5\n2;30;7\n",
    "Roads,,\nExported on Monday\n,,\nu,v,km\n1,2,5\n2,30,7\n",
    "The roads\nsource target weight\n1 2 5\n2 30 7\n",
    "weight,u,v\n5,1,2\n7,2,30\n",
    "edge_id,u,v,km\n0,1,2,5\n1,2,30,7\n",
    "from,to,line,minutes\n1,2,red,5\n2,30,blue,7\n",
    "# weight source target\n5 1 2\n7 2 30\n",
    "from,\tto,\tkm\n1,\t2,\t5\n2,\t30,\t7\n",
    "from,to,km\n1 2 5\n2 30 7\n",
    "#from,to,time,weight\n1,2,8,5\n2,30,9,7\n",
    "from,to,km,tags\n1,2,5,a;b\n2,30,7,c;d\n",
    'from,to,note,km\r\n1,2,"two\r\n3,4,""lines"",1",5\r\n2,30,"",7\r\n',
    "c DIMACS\np sp 30 2\na 1 2 5\nc between\n\na 2 30 7\n",
    "%%MatrixMarket MATRIX Coordinate integer general\r\n%\r\n30 30 2\r\n1 2 5\r\n2 30 7\r\n",
]


@pytest.mark.parametrize("content", NUMBERED)
def test_one_graph_saved_in_many_ways(saved, content):
    assert listed(saved(content)) == [(1, 2, 5), (2, 30, 7)]
    network = formats.read_graph(saved(gzip.compress(content.encode()), "edges.TXT.GZ"))
    assert graph.shortest_path(network, 1, 30) == graph.Path([1, 2, 30], 12)
    assert network.weight_type is int


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", []),
        ("source,target\n", []),
        ("a b\nb c\n", [("a", "b"), ("b", "c")]),
        ("source,target\nNew York,Köln\n", [("New York", "Köln")]),
        ("New York\tParis, TX\t1.5\n", [("New York", "Paris, TX", 1.5)]),
        ("a\tb\n" * 60 + "New York\tb\n", [("a", "b")] * 60 + [("New York", "b")]),
        ('"New York" "#1"\n', [("New York", "#1")]),
        ('"a,b","5"" nail"\n5" nail,c\n', [("a,b", '5" nail'), ('5" nail', "c")]),
        ("from,to,line\na,b,red\n", [("a", "b")]),
        ("person,friend,km\nann,bo,3\n", [("ann", "bo", 3)]),
        ("start end 4\n", [("start", "end", 4)]),
        ("(0,0) (0,1)\n(0,1) (1,1)\n", [("(0,0)", "(0,1)"), ("(0,1)", "(1,1)")]),
        ("007 8\n", [("007", "8")]),
        ("a;b;1,5\nb;c;2\n", [("a", "b", 1.5), ("b", "c", 2)]),
        ("a b 1,5\n", [("a", "b", 1.5)]),
        ("a;b;1.500\nb;c;0.250\nc;a;2\n", [("a", "b", 1.5), ("b", "c", 0.25), ("c", "a", 2)]),
        ("ann bo\ncy ann\n", [("ann", "bo"), ("cy", "ann")]),
        ("a b\nc d\n", [("a", "b"), ("c", "d")]),
        ("n1 n2\nn3 n4\n", [("n1", "n2"), ("n3", "n4")]),
        ("ann,1\nbo,2\n", [("ann", "1"), ("bo", "2")]),
        ("New\xa0York,bo\xa0\nbo,New York\n", [("New York", "bo"), ("bo", "New York")]),
        ("Jose\u0301 a\n\ufeffa José\n", [("José", "a"), ("a", "José")]),
        ("1 2 {}\n2 3 {'weight': 3}\n", [(1, 2, 1), (2, 3, 3)]),
        ("1 2 {}\n2 3 {'colour': 'red'}\n", [(1, 2), (2, 3)]),
        ('#from,to\n"#a",C#\n# a,b\n', [("#a", "C#")]),
        ("from,to\na&amp;,b\n", [("a&amp;", "b")]),
        ("-5 0\n", [(-5, 0)]),
        (f"1 {2**63 - 1} {2**63 - 1}\n", [(1, 2**63 - 1, 2**63 - 1)]),
        (f"1 {2**63}\n", [("1", str(2**63))]),
        ("1 2 0\n2 3 1e-9\n3 4 inf\n", [(1, 2, 0), (2, 3, 1e-9), (3, 4, math.inf)]),
    ],
)
def test_names_and_weights_come_back_as_written(saved, content, expected):
    assert listed(saved(content)) == expected


BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2\n3\n", "line 2: a node is missing"),
        ("1,2\r\n3,\r\n", "line 2: a node is missing"),
        ("3 2\n1 2 9\n", "line 1: promises 3 nodes and 2 edges"),
        ("a,b\nb,c\nc,d,9\nc,a\n", "line 3: has 3 fields, not 2"),
        ("3\n1 2\n", "line 1: a node is missing"),
        ("1 2 3\n\n2 3 x\n", "line 3: weight 'x' is not a number"),
        ("1 2 3\n2 3 -inf\n", "line 2: weight '-inf' is not a number"),
        ("1 2 nan\n", "line 1: weight 'nan' is not a number"),
        ("1 2 1e999\n", "line 1: weight '1e999'"),
        ("a;b;1,500\n", "line 1: weight '1,500' is unclear: a comma before three digits"),
        ("a;b;12\nb;c;1.500\n", "line 2: weight '1.500' is unclear: a point before three digits"),
        ("a;b;1,5\nb;c;1.500\n", "line 2: .*both points and commas"),
        ("person,friend\nann,bo\nbo,cy\n", "line 1: may be a header or an edge.*--header"),
        ("source,target\na,b\nsource,target\n", "line 1: the header stands below too"),
        ("1 -> 2\n2 -> 3\n", "line 1: this looks like a list of arrows"),
        ("1: 2\n2: 3\n", "an adjacency list"),
        ("(1, 2)\n(2, 3)\n", "a list in brackets"),
        ("0 1 0\n1 0 1\n0 1 0\n", "an adjacency matrix"),
        (",a,b\na,0,1\nb,1,0\n", "an adjacency matrix"),
        ("% bip unweighted\n1 1\n", "line 1: KONECT numbers both sides"),
        ("p max 2 1\nn 1 s\n", "line 1: expected DIMACS's problem line"),
        ("who,whom\na,b\nwho,whom\nb,c\n", "line 1: may be a header or an edge"),
        ("u v\nu a\n", "line 1: may be a header or an edge"),
        ("from,to\n#python,ann\nann,bo\n", "line 2: '#python' may be a name or a comment"),
        ("a,b\n%c,d\n", "line 2: '%c' may be a name or a comment"),
        ("#tea,#milk\n", "line 1: '#tea' may be a name or a comment"),
        ('from,to\na,"b\nc"\n', "line 2: node .* has a line break"),
        ('from,to,note\na,b,"c\nd"\ne\n', "line 4: a node is missing"),
        ('from,to\n"a\nb",c\n', "line 2: node .* has a line break"),
        ("1 2 3 4\n2 4 5\n", "an adjacency list"),
        ("u v\na b\n", "line 1: may be a header or an edge"),
        ("ann,bo,about 5\nbo,cy,3\n", "may be in column about 5"),
        ("ann,bo,n/a\ncy,dee,3\n", "line 1: weight 'n/a'"),
        ("4 2\n1 2\n3 4\n", "line 1: .*numbers of nodes and edges.*--header"),
        ("id,x,y\n0,1,2\n", "line 1: the nodes could be in several columns"),
        ("1 2\n2 3o\n3 4\n", "line 2: node '3o' is not a whole number.*--names"),
        ("u,v\n1,2\nl,3\n3,4\n", "line 3: node 'l' is not a whole number"),
        ("1 2\n2 1.25e+01\n", "line 2: node '1.25e.01' is not a whole number"),
        ("1 2\n02 3\n", "line 2: node '02' may be the same as '2'"),
        ("#N/A,2\n2,3\n", "line 1: node '#N/A' is a spreadsheet's error"),
        ("1,2\n#REF!,2\n2,3\n", "line 2: node '#REF!' is a spreadsheet's error"),
        ("a,b\nb,\xa0\n", "line 2: a node is missing"),
        (f"1 2 {2**63}\n", "line 1: weight .* is over the limit"),
        ('a,b\nc,"d\n', "line 2: a quoted field is not closed"),
        ("a,#b\n#b,c\n", "line 2: '#b' may be a name or a comment"),
        ("start,end\nend,a\n", "line 1: may be a header or an edge"),
        ("from,to,km,minutes\n1,2,3,4\n", "km or minutes; give --weight-column"),
        (b"a b\nb \xe9\n", "line 2: not UTF-8"),
        ("1 2\n".encode("utf-16"), "not UTF-8"),
        ("1 " * 40_000, "line 1: the nodes could be in several columns"),
        ("p sp 2 2\na 1 2 3\n", "line 1: promises 2 edges, but the file has 1"),
        ("p sp 2 1\na 0 2 3\n", "line 2: a node is not a number from 1 to 2"),
        ("p sp 2 1\nx 1 2 3\n", "line 2: expected a line that begins with 'a'"),
        ("p sp 1000000000 0\n", "line 1: 1,000,000,000 nodes are over the limit"),
        (BANNER + "2 2 1000000000\n1 2 1\n", "line 2: promises 1,000,000,000 edges"),
        (BANNER + "2 3 0\n", "line 2: a graph needs a square matrix"),
        (BANNER + "2 2 1\n1 3 1\n", "line 3: a node is not"),
        (BANNER, "expected the size line"),
        (BANNER.replace("coordinate", "array") + "2 2\n1\n", "line 2: promises 4 entries"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_damaged_file_is_refused_with_its_line(saved, content, message):
    with pytest.raises(InputError, match=message):
        formats.read_graph(saved(content))


def test_options_settle_what_a_file_leaves_open(saved):
    assert listed(saved("start,end\nend,a\n"), header=False) == [("start", "end"), ("end", "a")]
    assert listed(saved("person,friend\nann,bo\n"), header=True) == [("ann", "bo")]
    assert listed(saved("ann,bo\ncy,dee\n"), header=False) == [("ann", "bo"), ("cy", "dee")]
    assert listed(saved("4 2\n1 2\n3 4\n"), header=True) == [(1, 2), (3, 4)]
    assert listed(saved("007 7\n7 t\n"), names=True) == [("007", "7"), ("7", "t")]
    assert listed(saved("1 2 -1\n"), weighted=False) == [(1, 2)]
    assert not formats.read_graph(saved("# Undirected graph: dblp\n1 2\n")).directed
    assert not formats.read_graph(saved("p edge 2 1\ne 1 2\n")).directed
    both_ways = formats.read_graph(saved("# Undirected graph\n1 2 4\n"), directed=True)
    assert graph.distances(both_ways, 2).tolist() == [4, 0]


NAMES = st.from_regex(r'x[ab ,;|"é]{0,4}y', fullmatch=True)


@given(st.lists(st.tuples(NAMES, NAMES, st.text('a1 ,;"#\r\n', max_size=6))), st.booleans())
def test_csv_as_the_standard_library_writes_it(saved, rows, all_quoted):
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if all_quoted else csv.QUOTE_MINIMAL)
    writer.writerows([("source", "target", "note"), *rows])
    assert listed(saved(text.getvalue()), weighted=False) == [row[:2] for row in rows]


def test_pairs_that_differ_invisibly_are_refused(saved):
    assert formats.read_pairs(saved("a\xa0b é\n")).names == ["a\xa0b", "é"]
    with pytest.raises(InputError, match=r"line 2: .* looks like"):
        formats.read_pairs(saved("a b\xa0\nb c\n"))


def test_a_huge_id_allocates_nothing_large(saved):
    network = formats.read_graph(saved(f"{10**12} 3\n"))
    assert network.names == [3, 10**12]
    assert graph.toposort(network) == [10**12, 3]


@pytest.mark.parametrize("symmetric", [False, True])
def test_matrix_market_as_scipy_writes_it(saved, symmetric):
    matrix = scipy.sparse.random_array((40, 40), density=0.1, rng=1)
    matrix = matrix + matrix.T if symmetric else matrix
    path = saved("", "matrix.mtx")
    scipy.io.mmwrite(path, matrix, symmetry="symmetric" if symmetric else "general")
    expected = scipy.sparse.csgraph.dijkstra(matrix, indices=0)
    assert np.array_equal(graph.distances(formats.read_graph(path), 1), expected)


@pytest.mark.parametrize(
    ("dtype", "symmetry"),
    [(kind, "general") for kind in (bool, np.int64, np.uint64, float, complex)]
    + [(kind, "symmetric") for kind in (bool, np.int64, complex)]
    + [(float, "skew-symmetric"), (complex, "hermitian")],
)
def test_every_kind_of_matrix_has_the_edges_that_scipy_reads(saved, dtype, symmetry):
    matrix = scipy.sparse.coo_array(np.tril(np.arange(25).reshape(5, 5) % 3, -1).astype(dtype))
    path, field = saved("", "matrix.mtx"), "pattern" if dtype is bool else None
    scipy.io.mmwrite(path, matrix, field=field, symmetry=symmetry)
    entries = scipy.io.mmread(path, spmatrix=False).toarray() != 0
    network = formats.read_graph(path, weighted=False)
    for node, row in enumerate(entries, 1):
        assert np.array_equal(graph.distances(network, node) == 1, row)
    if dtype is complex or symmetry == "skew-symmetric":
        with pytest.raises(InputError, match="cannot be weights"):
            formats.read_graph(path)


def test_dimacs_lines_about_nodes_and_solutions_are_passed_over(saved):
    clique = "p edge 3 2\nn 1 -5\nd 1 L2\nv 0.5\nx MINLENGTH 1\ne 1 2\ne 3 2\ns col 2\nb 2\nl 1 1\n"
    assert listed(saved(clique)) == [(1, 2), (3, 2)]
    with pytest.raises(InputError, match="line 2: expected a line that begins with 'a'"):
        listed(saved("p sp 2 0\nv 1 2 3\n"))


@given(st.integers(-(2**53), 2**53), st.sampled_from(["%.1f", "%.18e", "%.15E", "%.0f."]))
def test_ids_that_were_saved_as_floats(saved, node, form):
    assert listed(saved(f"{form % 0} {form % node}\n")) == [(0, node)]


def test_floats_are_read_to_the_last_bit(saved):
    rng = np.random.default_rng(0)
    values = (rng.random(10_000) * 10.0 ** rng.integers(-60, 60, 10_000)).tolist()
    spelled = [form % value for value in values for form in ("%r", "%.3f", "%.18e", "%.7G")]
    spelled += [f"{2**62 + 512 + 1024 * k + off}.0"[:-1] for k in range(4) for off in (-1, 0, 1)]
    spelled += ["9007199254740993.0", "9007199254740995.0", ".5", "5.", "0e9", "5e-324"]
    spelled += ["1e000000001", "00.5", "9999999999.999999999", "99999999999.999999999"]
    edges = formats.read_edges(saved("".join(f"1 2 {text}\n" for text in spelled)))
    assert edges.weights.tolist() == list(map(float, spelled))


@pytest.mark.parametrize("prefix", ["", "a-rather-long-name-"])
def test_a_large_file_reads_alike_on_any_number_of_threads(saved, prefix):
    pairs = np.random.default_rng(0).integers(0, 30_000, (100_000, 2)) ** 2
    text = "".join(f"{prefix}{a} {prefix}{b}\n" + "# gap\n" * int(a % 9 == 0) for a, b in pairs)
    expected = [f"{prefix}{end}" for end in pairs.ravel()]
    for threads in (1, 3):
        ends, _, names, _ = formats.read_edges(saved(text), threads=threads)
        found = ends if names is None else np.asarray(names)[ends]
        assert list(map(str, found.ravel().tolist())) == expected
    last_line = text.count("\n") + 1
    with pytest.raises(InputError, match=f"line {last_line}:"):
        formats.read_edges(saved(text + "1\n"), threads=3)


PIECES = [*'0127 \t\n\r,;|"#%-+.eaé\0\x1c{}', "99999999999999999999", "from", "to", "weight"]


def damaged(content, data):
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        added = "".join(data.draw(st.lists(st.sampled_from(PIECES), max_size=3)))
        content = content[:at] + added + content[at + data.draw(st.integers(0, 9)) :]
    return content


PLAIN = [
    ("", "1 2\n30 4\n"),
    ("", "1,2,3\r\n4,123456789012345678,6"),
    ("", "1\t2\t.5\n3\t4\t1e3\n5\t6\t10.25\n7\t8\t9\n"),
    ("", "1.0 20.00 1.5E-1\n0.5e+01 1.200000000000000000e+01 2.5e+03\n"),
    ("", '"a b",c,-1.5,x\nc , "d",inf,"y""z"\n'),
    ("source;target;note;km\n", "1;2;;3\n# gap\n4;5;a b;6\n"),
    ("", "a b 1\n" + "12345678 7 20\n" * 9),
    ("", "1,20,300\n" * 12),
    ("p sp 30 4\n", "a 1 2 0\na 30 4 123456789\n"),
    (BANNER + "30 30 4\n", "1 2 0.1234567890123456789\n30 4 2.\n"),
]


@pytest.mark.parametrize("largest", [2**31 - 1, 2**31, 10**18 - 1, 10**18])
def test_ids_of_any_length_in_a_large_file(saved, largest):
    pairs = np.random.default_rng(0).integers(0, largest, (40_000, 2)) >> np.arange(2) * 20
    pairs[-1] = largest
    path = saved("".join(f"{a} {b}\r\n" for a, b in pairs.tolist()))
    assert np.array_equal(formats.read_edges(path).ends, pairs)
    assert formats.read_graph(path).names == np.unique(pairs).tolist()


@pytest.mark.parametrize("width", [1, 3, 700])
@pytest.mark.parametrize(("gap", "end"), [(",", "\r\n"), (" , ", ",\n\n"), ("   ", " \n# c\n ")])
def test_the_kernel_reads_large_tables_of_any_width(saved, width, gap, end):
    values = np.random.default_rng(0).integers(-9, 10**9, (90_000 // width, width))
    values >>= np.arange(len(values))[:, None] // 300 % 30
    path = saved(end.join(gap.join(map(str, row)) for row in values.tolist()), "large.csv")
    with patch.object(table.Table, "_read_strings", None):
        assert np.array_equal(formats.read_grid(path).values, values)


@pytest.mark.parametrize("comment", ["from A to", "weighted from to", "child parent weight"])
def test_a_comment_never_moves_the_nodes_silently(saved, comment):
    path = saved(f"# made today\r\n# {comment}\r\n1 2 7\r\n2 3 8\r\n")
    with pytest.raises(InputError, match="line 2: may give the columns' order"):
        formats.read_edges(path)
    assert formats.read_edges(path, header=False).ends.tolist() == [[1, 2], [2, 3]]


@pytest.mark.parametrize("comment", ["format: from to", "columns: source target", "from to cost"])
def test_a_comment_may_describe_the_usual_columns(saved, comment):
    edges = formats.read_edges(saved(f"# {comment}\n1 2 7\n2 3 8\n"))
    assert (edges.ends.tolist(), edges.weights.tolist()) == ([[1, 2], [2, 3]], [7, 8])


@pytest.mark.parametrize("rows", [1, 20_000])
def test_ids_saved_as_fortran_floats_keep_their_sign(saved, rows):
    ends = formats.read_edges(saved("0.1200E+02 0.5000E+01\n" * rows)).ends
    assert ends.tolist() == [[12, 5]] * rows


@pytest.mark.parametrize("form", ["%.18e", "%.6E", "%.1f"])
def test_a_large_file_from_savetxt(tmp_path, form):
    rng, path = np.random.default_rng(0), tmp_path / "edges.txt"
    ends = rng.integers(0, 10 ** rng.integers(1, 7, (20_000, 2)))
    np.savetxt(path, np.column_stack((ends, 10 ** rng.uniform(-60, 20, 20_000))), form)
    edges = formats.read_edges(path)
    assert np.array_equal(edges.ends, ends)
    assert np.array_equal(edges.weights, np.loadtxt(path)[:, 2])


@settings(max_examples=500)
@given(st.sampled_from(PLAIN), st.data())
def test_the_quick_way_through_plain_rows_changes_nothing(saved, parts, data):
    def outcome():
        try:
            network = formats.read_graph(path)
            return repr((listed(path), network.names.tolist(), graph.components(network).groups()))
        except InputError as error:
            return str(error)

    path = saved("".join(parts) + "\n" + damaged(parts[1], data))
    expected = outcome()
    with patch.object(table, "_KERNEL_FROM", 0):
        assert outcome() == expected


@settings(max_examples=300)
@given(st.sampled_from(NUMBERED), st.data())
def test_nothing_but_input_error_comes_of_damage(saved, content, data):
    content = damaged(content, data)
    for read in (formats.read_graph, formats.read_pairs):
        with suppress(InputError):
            network = read(saved(content))
            assert len(set(network.names)) == len(graph.components(network).labels)
